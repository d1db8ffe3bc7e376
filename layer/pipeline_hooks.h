#pragma once

#include <vulkan/vulkan_core.h>

namespace vkgraft::layer {

VkResult create_compute_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                                  VkPipeline* pipelines);
VkResult create_graphics_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                   const VkGraphicsPipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                                   VkPipeline* pipelines);
VkResult create_ray_tracing_pipelines(VkDevice device, VkDeferredOperationKHR operation, VkPipelineCache cache,
                                      uint32_t count, const VkRayTracingPipelineCreateInfoKHR* infos,
                                      const VkAllocationCallbacks* allocator, VkPipeline* pipelines);
void destroy_pipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks* allocator);

// The driver's keys, mixed with ours: a program that stores binaries then drops them when our code would differ.
VkResult get_pipeline_key(VkDevice device, const VkPipelineCreateInfoKHR* info, VkPipelineBinaryKeyKHR* key);

// The driver crashes when it is asked for the text of an imported shader, so the layer answers with its disassembly.
VkResult get_internal_representations(VkDevice device, const VkPipelineExecutableInfoKHR* executable, uint32_t* count,
                                      VkPipelineExecutableInternalRepresentationKHR* representations);

}  // namespace vkgraft::layer
