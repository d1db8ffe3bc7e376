#pragma once

#include <vulkan/vulkan_core.h>

#include "layer/describe/objects.h"
#include "layer/device.h"
#include "store/attempt.h"

// The calls that create and destroy what pipelines refer to. They reach the driver unchanged.
namespace vkgraft::layer {

inline Module describe_object(const Device& device, const VkShaderModuleCreateInfo& info, VkShaderModule handle) {
  return describe_module(device, info, handle);
}
inline Sampler describe_object(const Device&, const VkSamplerCreateInfo& info, VkSampler) {
  return describe_sampler(info);
}
inline SetLayout describe_object(const Device& device, const VkDescriptorSetLayoutCreateInfo& info,
                                 VkDescriptorSetLayout) {
  return describe_set_layout(device, info);
}
inline PipelineLayout describe_object(const Device& device, const VkPipelineLayoutCreateInfo& info, VkPipelineLayout) {
  return describe_pipeline_layout(device, info);
}
template <typename Info>
RenderPass describe_object(const Device&, const Info& info, VkRenderPass) {
  return describe_render_pass(info);
}

// Without memory for its description, the object stays unknown and its pipelines go to the driver.
template <auto kCreate, auto kMap, typename Info, typename Handle>
VkResult create_object(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator, Handle* object) {
  Device& device = device_of(handle);
  const VkResult result = (device.next.*kCreate)(handle, info, allocator, object);
  if (result != VK_SUCCESS) return result;
  const bool known = store::attempt([&] {
    auto description = describe_object(device, *info, *object);
    (device.*kMap).insert(*object, std::make_shared<decltype(description)>(std::move(description)));
  });
  if (!known) warn_once("out of memory: some pipelines are left to the driver");
  return VK_SUCCESS;
}

template <auto kDestroy, auto kMap, typename Handle>
void destroy_object(VkDevice handle, Handle object, const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  (device.*kMap).take(object);
  (device.next.*kDestroy)(handle, object, allocator);
}

}  // namespace vkgraft::layer
