#include "layer/create/driver_call.h"

#include <algorithm>

namespace vkgraft::layer {
namespace {

bool has_identifier(const VkPipelineShaderStageCreateInfo& stage) {
  return find_in_chain(stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
}

// An identifier is valid only beside a flag that binaries forbid. The rest of a stage's chain only guides a compiler.
void drop_identifier(VkPipelineShaderStageCreateInfo& stage) {
  if (has_identifier(stage)) stage.pNext = nullptr;
}

template <typename Struct>
void copy_struct(const void* from, VkStructureType type, ChainEditor& to) {
  if (const Struct* found = find_struct<Struct>(from, type)) to.put(*found);
}

VkResult create(const Device& device, const Arguments& call, const VkComputePipelineCreateInfo& info,
                VkPipeline* pipeline) {
  return device.next.CreateComputePipelines(device.handle, call.cache, 1, &info, call.allocator, pipeline);
}

VkResult create(const Device& device, const Arguments& call, const VkGraphicsPipelineCreateInfo& info,
                VkPipeline* pipeline) {
  return device.next.CreateGraphicsPipelines(device.handle, call.cache, 1, &info, call.allocator, pipeline);
}

}  // namespace

VkPipelineLibraryCreateInfoKHR library_info(std::span<const VkPipeline> libraries) {
  return {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, static_cast<uint32_t>(libraries.size()),
          libraries.data()};
}

std::span<const VkPipelineShaderStageCreateInfo> Arguments::stages() const {
  if (const auto* compute = std::get_if<VkComputePipelineCreateInfo>(&info)) return {&compute->stage, 1};
  const auto& graphics = std::get<VkGraphicsPipelineCreateInfo>(info);
  return {graphics.pStages, graphics.stageCount};
}

DriverCall::DriverCall(const Device& device, const Arguments& arguments)
    : device_(device),
      arguments_(arguments),
      chain_(std::visit([](const auto& info) { return info.pNext; }, arguments.info)),
      original_flags_(
          std::visit([](const auto& info) { return pipeline_flags(info.flags, info.pNext); }, arguments.info)),
      flags_(original_flags_) {
  // If its base failed, it is a derivative no more.
  if (!std::visit([](const auto& info) { return info.basePipelineHandle; }, arguments.info)) {
    remove_flags(VK_PIPELINE_CREATE_2_DERIVATIVE_BIT);
  }
}

DriverCall::~DriverCall() {
  for (VkShaderModule module : modules_) device_.next.DestroyShaderModule(device_.handle, module, nullptr);
}

void DriverCall::supply(std::span<const VkPipelineBinaryKHR> binaries) {
  chain_.put(VkPipelineBinaryInfoKHR{VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, nullptr,
                                     static_cast<uint32_t>(binaries.size()), binaries.data()});
  arguments_.cache = VK_NULL_HANDLE;
  remove_flags(VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);

  if (const auto given = arguments_.stages(); std::none_of(given.begin(), given.end(), has_identifier)) return;
  for (VkPipelineShaderStageCreateInfo& stage : edit_stages()) drop_identifier(stage);
}

std::span<VkPipelineShaderStageCreateInfo> DriverCall::edit_stages() {
  if (auto* compute = std::get_if<VkComputePipelineCreateInfo>(&arguments_.info)) return {&compute->stage, 1};
  auto& graphics = std::get<VkGraphicsPipelineCreateInfo>(arguments_.info);
  if (stages_.empty()) stages_.assign(graphics.pStages, graphics.pStages + graphics.stageCount);
  graphics.pStages = stages_.data();
  return stages_;
}

VkResult DriverCall::replace_code(VkShaderStageFlagBits stage, std::span<const uint32_t> words) {
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, words.size_bytes(),
                                      words.data()};
  VkShaderModule& module = modules_.emplace_back();
  if (const VkResult result = device_.next.CreateShaderModule(device_.handle, &code, nullptr, &module);
      result != VK_SUCCESS) {
    modules_.pop_back();
    return result;
  }
  for (VkPipelineShaderStageCreateInfo& info : edit_stages()) {
    if (info.stage != stage) continue;
    // The rest of the chain is about the code that goes.
    ChainEditor& chain = stage_chains_.emplace_front(nullptr);
    copy_struct<VkPipelineRobustnessCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO, chain);
    copy_struct<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
        info.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, chain);
    info.pNext = chain.head();
    info.module = module;
  }
  return VK_SUCCESS;
}

void DriverCall::replace_libraries(std::span<const VkPipeline> libraries) { chain_.put(library_info(libraries)); }

// The struct for wide flags must not be empty, so it is there only where the narrow ones will not do.
VkPipelineCreateFlags DriverCall::place_flags() {
  constexpr VkStructureType kWide = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO;
  chain_.remove(kWide);
  if (flags_ <= VK_PIPELINE_CREATE_FLAG_BITS_MAX_ENUM && !find_in_chain(chain_.head(), kWide)) return flags_;
  chain_.put(VkPipelineCreateFlags2CreateInfo{kWide, nullptr, flags_});
  return 0;
}

VkResult DriverCall::run(VkPipeline* pipeline) {
  if (flags_ & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR) arguments_.cache = VK_NULL_HANDLE;
  return std::visit(
      [&](auto& info) {
        if (flags_ != original_flags_) info.flags = place_flags();
        info.pNext = chain_.head();
        return create(device_, arguments_, info, pipeline);
      },
      arguments_.info);
}

}  // namespace vkgraft::layer
