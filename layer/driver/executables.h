#pragma once

#include <forward_list>
#include <span>
#include <vector>

#include "layer/chain.h"
#include "layer/dispatch.h"
#include "store/records.h"

// The driver's own statistics, through VK_KHR_pipeline_executable_properties. They stand in for ours where the layer
// cannot read the driver's binaries.
namespace vkgraft::layer {

// A copy of a batch of create infos, with the flag that makes the driver keep statistics.
template <typename Info>
class CapturingBatch {
 public:
  explicit CapturingBatch(std::span<const Info> infos) : infos_(infos.begin(), infos.end()) {
    for (Info& info : infos_) add_flag(info);
  }

  std::span<const Info> infos() const { return infos_; }

 private:
  void add_flag(Info& info) {
    constexpr VkStructureType kWide = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO;
    const VkPipelineCreateFlags2 flags = pipeline_flags(info.flags, info.pNext);
    // The program keeps these pipelines' binaries under keys that it got without the flag.
    if ((flags & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR) ||
        find_in_chain(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR)) {
      return;
    }
    if (!find_in_chain(info.pNext, kWide)) {
      info.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
      return;
    }
    ChainEditor& chain = chains_.emplace_front(info.pNext);
    chain.put(
        VkPipelineCreateFlags2CreateInfo{kWide, nullptr, flags | VK_PIPELINE_CREATE_2_CAPTURE_STATISTICS_BIT_KHR});
    info.pNext = chain.head();
  }

  std::vector<Info> infos_;
  std::forward_list<ChainEditor> chains_;
};

std::vector<VkPipelineExecutablePropertiesKHR> list_executables(const DeviceFunctions& next, VkPipeline pipeline);

// The pipeline must have that flag. Whatever the driver fails to give is left out.
std::vector<store::ExecutableRecord> read_executables(const DeviceFunctions& next, VkPipeline pipeline);

}  // namespace vkgraft::layer
