#include "samples/offscreen/compute.h"

namespace vkgraft::offscreen {
namespace {

bool offers_subgroup_size(const Device& device, uint32_t size) {
  VkPhysicalDeviceVulkan13Properties core13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &core13};
  vkGetPhysicalDeviceProperties2(device.gpu(), &properties);
  return size >= core13.minSubgroupSize && size <= core13.maxSubgroupSize;
}

}  // namespace

ComputeLayout make_compute_layout(Device& device, const std::vector<Resource>& resources, uint32_t push_bytes) {
  VkDescriptorSetLayout set_layout = make_set_layout(device, resources, VK_SHADER_STAGE_COMPUTE_BIT);
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes};
  return {device.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                        {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout,
                         push_bytes ? 1U : 0U, &range}),
          make_set(device, resources, set_layout)};
}

VkPipeline make_compute_pipeline(Device& device, const ComputeLayout& layout, std::span<const uint32_t> spirv,
                                 std::span<const uint32_t> constants, uint32_t subgroup_size) {
  VkShaderModule module =
      device.create(vkCreateShaderModule, vkDestroyShaderModule,
                    {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, spirv.size_bytes(), spirv.data()});
  std::vector<VkSpecializationMapEntry> entries(constants.size());
  for (uint32_t id = 0; id < entries.size(); ++id) entries[id] = {id, id * 4, 4};
  const VkSpecializationInfo specialisation{static_cast<uint32_t>(entries.size()), entries.data(),
                                            constants.size_bytes(), constants.data()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, subgroup_size};
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                   offers_subgroup_size(device, subgroup_size) ? &size : nullptr, 0,
                                                   VK_SHADER_STAGE_COMPUTE_BIT, module, "main", &specialisation},
                                         .layout = layout.handle};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateComputePipelines");
  device.on_release([&device, pipeline] { vkDestroyPipeline(device.handle(), pipeline, nullptr); });
  return pipeline;
}

}  // namespace vkgraft::offscreen
