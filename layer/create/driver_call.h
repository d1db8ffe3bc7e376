#pragma once

#include <span>
#include <variant>
#include <vector>

#include "layer/chain.h"
#include "layer/device.h"

namespace vkgraft::layer {

// One pipeline of the program's batch, as it asked for it.
struct Arguments {
  std::variant<VkComputePipelineCreateInfo, VkGraphicsPipelineCreateInfo> info;
  VkPipelineCache cache;
  const VkAllocationCallbacks* allocator;

  // Vulkan ignores them unless the pipeline has a stage that is not from a library.
  std::span<const VkPipelineShaderStageCreateInfo> stages() const;
};

// The creation of one pipeline by the driver. Each change leaves the call valid Vulkan.
class DriverCall {
 public:
  DriverCall(const Device& device, const Arguments& arguments);
  ~DriverCall();
  DriverCall(const DriverCall&) = delete;
  DriverCall& operator=(const DriverCall&) = delete;

  VkPipelineCreateFlags2 flags() const { return flags_; }
  void add_flags(VkPipelineCreateFlags2 flags) { flags_ |= flags; }
  void remove_flags(VkPipelineCreateFlags2 flags) { flags_ &= ~flags; }

  // The driver then compiles nothing. The handles must last until `run`.
  void supply(std::span<const VkPipelineBinaryKHR> binaries);

  // The handles must last until `run`.
  void replace_libraries(std::span<const VkPipeline> libraries);

  // Gives one of the call's own stages other code.
  VkResult replace_code(VkShaderStageFlagBits stage, std::span<const uint32_t> words);

  VkResult run(VkPipeline* pipeline);

 private:
  std::span<VkPipelineShaderStageCreateInfo> edit_stages();
  VkPipelineCreateFlags place_flags();

  const Device& device_;
  Arguments arguments_;
  ChainEditor chain_;
  VkPipelineCreateFlags2 original_flags_;
  VkPipelineCreateFlags2 flags_;
  std::vector<VkPipelineShaderStageCreateInfo> stages_;
  std::forward_list<ChainEditor> stage_chains_;
  std::vector<VkShaderModule> modules_;
};

VkPipelineLibraryCreateInfoKHR library_info(std::span<const VkPipeline> libraries);

}  // namespace vkgraft::layer
