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

VkResult create(const Device& device, const Arguments& call, const VkComputePipelineCreateInfo& info,
                VkPipeline* pipeline) {
  return device.next.CreateComputePipelines(device.handle, call.cache, 1, &info, call.allocator, pipeline);
}

VkResult create(const Device& device, const Arguments& call, const VkGraphicsPipelineCreateInfo& info,
                VkPipeline* pipeline) {
  return device.next.CreateGraphicsPipelines(device.handle, call.cache, 1, &info, call.allocator, pipeline);
}

}  // namespace

DriverCall::DriverCall(const Device& device, const Arguments& arguments)
    : device_(device),
      arguments_(arguments),
      chain_(std::visit([](const auto& info) { return info.pNext; }, arguments.info)),
      original_flags_(
          std::visit([](const auto& info) { return pipeline_flags(info.flags, info.pNext); }, arguments.info)),
      flags_(original_flags_) {}

void DriverCall::supply(std::span<const VkPipelineBinaryKHR> binaries) {
  chain_.put(VkPipelineBinaryInfoKHR{VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, nullptr,
                                     static_cast<uint32_t>(binaries.size()), binaries.data()});
  arguments_.cache = VK_NULL_HANDLE;
  remove_flags(VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);

  if (auto* compute = std::get_if<VkComputePipelineCreateInfo>(&arguments_.info))
    return drop_identifier(compute->stage);
  auto& graphics = std::get<VkGraphicsPipelineCreateInfo>(arguments_.info);
  const std::span stages(graphics.pStages, graphics.stageCount);
  if (std::none_of(stages.begin(), stages.end(), has_identifier)) return;
  stages_.assign(stages.begin(), stages.end());
  std::for_each(stages_.begin(), stages_.end(), drop_identifier);
  graphics.pStages = stages_.data();
}

VkPipeline DriverCall::gather_libraries() {
  constexpr VkPipelineCreateFlags2 kOfTheLinkAlone = VK_PIPELINE_CREATE_2_LINK_TIME_OPTIMIZATION_BIT_EXT |
                                                     VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                                                     VK_PIPELINE_CREATE_2_DERIVATIVE_BIT;
  const auto& link = std::get<VkGraphicsPipelineCreateInfo>(arguments_.info);
  VkPipelineLibraryCreateInfoKHR libraries =
      *find_struct<VkPipelineLibraryCreateInfoKHR>(link.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  libraries.pNext = nullptr;
  const VkPipelineCreateFlags2CreateInfo flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, &libraries,
                                               (flags_ & ~kOfTheLinkAlone) | VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR |
                                                   VK_PIPELINE_CREATE_2_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &flags,
                                          .layout = link.layout,
                                          .basePipelineIndex = -1};
  if (create(device_, {.allocator = arguments_.allocator}, info, &gathered_) != VK_SUCCESS) return VK_NULL_HANDLE;
  chain_.put(VkPipelineLibraryCreateInfoKHR{libraries.sType, nullptr, 1, &gathered_});
  return gathered_;
}

VkResult DriverCall::run(VkPipeline* pipeline) {
  if (flags_ != original_flags_) {
    chain_.put(
        VkPipelineCreateFlags2CreateInfo{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr, flags_});
  }
  if (flags_ & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR) arguments_.cache = VK_NULL_HANDLE;
  return std::visit(
      [&](auto& info) {
        info.pNext = chain_.head();
        // Vulkan ignores these beside the wide flags, but a layer may not.
        if (flags_ != original_flags_) info.flags = static_cast<VkPipelineCreateFlags>(flags_) & info.flags;
        return create(device_, arguments_, info, pipeline);
      },
      arguments_.info);
}

}  // namespace vkgraft::layer
