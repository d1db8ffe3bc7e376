#pragma once

#include <vulkan/vulkan_core.h>

#include <vector>

// The functions of the next layer, or of the driver, that this layer calls. Those of an extension that is not enabled
// are null. They are all fetched at creation: later, the loader answers with the first layer's.
namespace vkgraft::layer {

#define VKGRAFT_INSTANCE_FUNCTIONS(X)       \
  X(DestroyInstance)                        \
  X(EnumerateDeviceExtensionProperties)     \
  X(GetPhysicalDeviceFeatures2)             \
  X(GetPhysicalDeviceFeatures2KHR)          \
  X(GetPhysicalDeviceProperties)            \
  X(GetPhysicalDeviceQueueFamilyProperties) \
  X(GetPhysicalDeviceToolPropertiesEXT)     \
  X(GetPhysicalDeviceProperties2)

// Those that tell of a lost device, but for submits and presents.
#define VKGRAFT_WAITING_FUNCTIONS(X) \
  X(DeviceWaitIdle)                  \
  X(QueueWaitIdle)                   \
  X(WaitForFences)                   \
  X(GetFenceStatus)                  \
  X(WaitSemaphores)                  \
  X(WaitSemaphoresKHR)               \
  X(GetSemaphoreCounterValue)        \
  X(GetSemaphoreCounterValueKHR)     \
  X(GetEventStatus)                  \
  X(GetQueryPoolResults)             \
  X(AcquireNextImageKHR)             \
  X(AcquireNextImage2KHR)            \
  X(WaitForPresentKHR)

#define VKGRAFT_DEVICE_FUNCTIONS(X)                  \
  VKGRAFT_WAITING_FUNCTIONS(X)                       \
  X(DestroyDevice)                                   \
  X(CreateEvent)                                     \
  X(DestroyEvent)                                    \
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

// A member of a struct that starts with `find` and `handle`.
#define VKGRAFT_LOAD(name) PFN_vk##name name = reinterpret_cast<PFN_vk##name>(find(handle, "vk" #name));

struct InstanceFunctions {
  PFN_vkGetInstanceProcAddr find;
  VkInstance handle;
  VKGRAFT_INSTANCE_FUNCTIONS(VKGRAFT_LOAD)
};

struct DeviceFunctions {
  PFN_vkGetDeviceProcAddr find;
  VkDevice handle;
  VKGRAFT_DEVICE_FUNCTIONS(VKGRAFT_LOAD)
};

// Asks for a count, and then for that many items, which start as `blank`. None if the function is absent or fails.
template <typename Item, typename Function, typename... Arguments>
std::vector<Item> enumerate(const Item& blank, Function function, Arguments... arguments) {
  uint32_t count = 0;
  if (!function || function(arguments..., &count, nullptr) != VK_SUCCESS || count == 0) return {};
  std::vector<Item> items(count, blank);
  const VkResult result = function(arguments..., &count, items.data());
  items.resize(result < VK_SUCCESS ? 0 : count);
  return items;
}

// The loader keeps its table's address at the start of each dispatchable object. A physical device has its instance's.
inline const void* dispatch_key(const void* handle) { return *static_cast<const void* const*>(handle); }

}  // namespace vkgraft::layer
