// Another layer, which takes the creation of compute pipelines as a recorder does. The variable STAND_IN can make it
// replace their handles, lose the device, or change the driver's key or binaries as a patched Mesa might.
#include <algorithm>
#include <cstdlib>
#include <string>

#include "layer/loader_link.h"

namespace {

using vkgraft::layer::take_loader_link;

PFN_vkGetInstanceProcAddr next_for_instance;
PFN_vkGetDeviceProcAddr next_for_device;

#define NEXT(name) reinterpret_cast<PFN_##name>(next_for_device(device, #name))

bool behaves(std::string_view behaviour) {
  const char* chosen = std::getenv("STAND_IN");
  return chosen && behaviour == chosen;
}

// Its own inverse.
VkPipeline disguise(VkPipeline pipeline) {
  const uintptr_t mask = pipeline && behaves("replace-handles") ? uintptr_t{1} << 62 : 0;
  return reinterpret_cast<VkPipeline>(reinterpret_cast<uintptr_t>(pipeline) ^ mask);
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
  next_for_instance =
      take_loader_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
          ->pfnNextGetInstanceProcAddr;
  return reinterpret_cast<PFN_vkCreateInstance>(next_for_instance(nullptr, "vkCreateInstance"))(info, allocator,
                                                                                                instance);
}

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkDevice* device) {
  next_for_device = take_loader_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
                        ->pfnNextGetDeviceProcAddr;
  return reinterpret_cast<PFN_vkCreateDevice>(next_for_instance(nullptr, "vkCreateDevice"))(gpu, info, allocator,
                                                                                            device);
}

VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                          const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                          VkPipeline* pipelines) {
  const VkResult result = NEXT(vkCreateComputePipelines)(device, cache, count, infos, allocator, pipelines);
  std::transform(pipelines, pipelines + count, pipelines, disguise);
  return result;
}

void destroy_pipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  NEXT(vkDestroyPipeline)(device, disguise(pipeline), allocator);
}

VkResult get_binary_data(VkDevice device, const VkPipelineBinaryDataInfoKHR* info, VkPipelineBinaryKeyKHR* key,
                         size_t* size, void* data) {
  const VkResult result = NEXT(vkGetPipelineBinaryDataKHR)(device, info, key, size, data);
  // As if the precomputed registers began four bytes later.
  auto* bytes = static_cast<char*>(data);
  if (bytes && behaves("move-registers")) std::rotate(bytes + 992, bytes + 1164, bytes + 1168);
  return result;
}

VkResult get_key(VkDevice device, const VkPipelineCreateInfoKHR* info, VkPipelineBinaryKeyKHR* key) {
  const VkResult result = NEXT(vkGetPipelineKeyKHR)(device, info, key);
  if (behaves("another-build")) key->key[0] ^= 1;
  return result;
}

bool is_lost = false;

// It stands in for calls with any parameters.
VkResult lose_device() {
  is_lost = true;
  return VK_ERROR_DEVICE_LOST;
}

VkResult get_event_status(VkDevice device, VkEvent event) {
  return is_lost ? VK_ERROR_DEVICE_LOST : NEXT(vkGetEventStatus)(device, event);
}

template <typename Function>
PFN_vkVoidFunction any(Function function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction device_function(VkDevice device, const char* text) {
  const std::string_view name = text;
  if (name == "vkGetDeviceProcAddr") return any(device_function);
  if (name == "vkCreateComputePipelines") return any(create_pipelines);
  if (behaves(std::string("lose-device-in-") + text)) return any(lose_device);
  if (name == "vkGetEventStatus" && behaves("lose-device-in-vkQueueSubmit")) return any(get_event_status);
  if (name == "vkGetPipelineKeyKHR") return any(get_key);
  if (name == "vkDestroyPipeline") return any(destroy_pipeline);
  if (name == "vkGetPipelineBinaryDataKHR") return any(get_binary_data);
  return next_for_device(device, text);
}

PFN_vkVoidFunction instance_function(VkInstance instance, const char* text) {
  const std::string_view name = text;
  if (name == "vkGetInstanceProcAddr") return any(instance_function);
  if (name == "vkCreateInstance") return any(create_instance);
  if (name == "vkCreateDevice") return any(create_device);
  return next_for_instance(instance, text);
}

}  // namespace

extern "C" __attribute__((visibility("default"))) VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* pVersionStruct) {
  pVersionStruct->pfnGetInstanceProcAddr = instance_function;
  pVersionStruct->pfnGetDeviceProcAddr = device_function;
  return VK_SUCCESS;
}
