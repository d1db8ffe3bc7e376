#pragma once

#include <vulkan/vulkan_core.h>

// The functions of the next layer, or of the driver, that this layer calls. Those of an extension that is not enabled
// are null. They are all fetched at creation: later, the loader answers with the first layer's.
namespace vkgraft::layer {

#define VKGRAFT_INSTANCE_FUNCTIONS(X)       \
  X(DestroyInstance)                        \
  X(EnumerateDeviceExtensionProperties)     \
  X(GetPhysicalDeviceProperties)            \
  X(GetPhysicalDeviceQueueFamilyProperties) \
  X(GetPhysicalDeviceToolPropertiesEXT)     \
  X(GetPhysicalDeviceProperties2)

#define VKGRAFT_DEVICE_FUNCTIONS(X)                  \
  X(DestroyDevice)                                   \
  X(DeviceWaitIdle)                                  \
  X(QueueWaitIdle)                                   \
  X(WaitForFences)                                   \
  X(WaitSemaphores)                                  \
  X(WaitSemaphoresKHR)                               \
  X(CreateShaderModule)                              \
  X(DestroyShaderModule)                             \
  X(GetShaderModuleIdentifierEXT)                    \
  X(GetShaderModuleCreateInfoIdentifierEXT)          \
  X(CreateSampler)                                   \
  X(DestroySampler)                                  \
  X(GetDescriptorEXT)                                \
  X(CreateDescriptorSetLayout)                       \
  X(DestroyDescriptorSetLayout)                      \
  X(CreatePipelineLayout)                            \
  X(DestroyPipelineLayout)                           \
  X(CreateRenderPass)                                \
  X(CreateRenderPass2)                               \
  X(CreateRenderPass2KHR)                            \
  X(DestroyRenderPass)                               \
  X(CreateComputePipelines)                          \
  X(CreateGraphicsPipelines)                         \
  X(CreateRayTracingPipelinesKHR)                    \
  X(DestroyPipeline)                                 \
  X(GetPipelineExecutableStatisticsKHR)              \
  X(GetPipelineExecutablePropertiesKHR)              \
  X(GetPipelineExecutableInternalRepresentationsKHR) \
  X(GetPipelineKeyKHR)                               \
  X(CreatePipelineBinariesKHR)                       \
  X(DestroyPipelineBinaryKHR)                        \
  X(GetPipelineBinaryDataKHR)

#define VKGRAFT_DECLARE(name) PFN_vk##name name = nullptr;
#define VKGRAFT_LOAD(name) name = reinterpret_cast<PFN_vk##name>(find(handle, "vk" #name));

struct InstanceFunctions {
  InstanceFunctions(PFN_vkGetInstanceProcAddr find, VkInstance handle)
      : GetInstanceProcAddr(find){VKGRAFT_INSTANCE_FUNCTIONS(VKGRAFT_LOAD)}

        PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
  VKGRAFT_INSTANCE_FUNCTIONS(VKGRAFT_DECLARE)
};

struct DeviceFunctions {
  DeviceFunctions(PFN_vkGetDeviceProcAddr find, VkDevice handle)
      : GetDeviceProcAddr(find){VKGRAFT_DEVICE_FUNCTIONS(VKGRAFT_LOAD)}

        PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
  VKGRAFT_DEVICE_FUNCTIONS(VKGRAFT_DECLARE)
};

#undef VKGRAFT_DECLARE
#undef VKGRAFT_LOAD

// The loader keeps its table's address at the start of each dispatchable object. A physical device has its instance's.
inline const void* dispatch_key(const void* handle) { return *static_cast<const void* const*>(handle); }

}  // namespace vkgraft::layer
