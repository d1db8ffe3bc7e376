#include <vulkan/vk_layer.h>

#include <string_view>

#include "layer/activity/hooks.h"
#include "layer/create/report.h"
#include "layer/device.h"
#include "layer/hook.h"
#include "layer/instance.h"
#include "layer/object_hooks.h"
#include "layer/pipeline_hooks.h"
#include "store/background.h"

// The table of the calls that the layer takes. All others go straight from the loader to the next layer.
namespace vkgraft::layer {
namespace {

constexpr uint32_t kLoaderInterfaceVersion = 2;

template <auto kWait, typename Handle, typename... Arguments>
VkResult wait(Handle handle, Arguments... arguments) {
  const Device& device = device_of(handle);
  return note_wait(device, (device.next.*kWait)(handle, arguments...));
}

template <auto kGet>
void get_features(VkPhysicalDevice physical_device, VkPhysicalDeviceFeatures2* features) {
  const std::shared_ptr<Instance> instance = instance_of(physical_device);
  (instance->next.*kGet)(physical_device, features);
  hide_features(*instance, physical_device, *features);
}

#define WAIT_HOOK(name) VKGRAFT_HOOK(vk##name, wait<&DeviceFunctions::name>),
#define CREATE_HOOK(name, map) VKGRAFT_HOOK(vk##name, create_object<&DeviceFunctions::name, &Device::map>)
#define DESTROY_HOOK(name, map) VKGRAFT_HOOK(vk##name, destroy_object<&DeviceFunctions::name, &Device::map>)

PFN_vkVoidFunction get_instance_function(VkInstance instance, const char* name);
PFN_vkVoidFunction get_device_function(VkDevice handle, const char* name);

const Hook kInstanceHooks[] = {
    VKGRAFT_HOOK(vkGetInstanceProcAddr, get_instance_function),
    VKGRAFT_HOOK(vkGetDeviceProcAddr, get_device_function),
    VKGRAFT_HOOK(vkCreateInstance, create_instance),
    VKGRAFT_HOOK(vkDestroyInstance, destroy_instance),
    VKGRAFT_HOOK(vkEnumerateDeviceExtensionProperties, enumerate_device_extensions),
    VKGRAFT_HOOK(vkCreateDevice, create_device),
};

const Hook kOptionalInstanceHooks[] = {
    VKGRAFT_HOOK(vkGetPhysicalDeviceFeatures2, get_features<&InstanceFunctions::GetPhysicalDeviceFeatures2>),
    VKGRAFT_HOOK(vkGetPhysicalDeviceFeatures2KHR, get_features<&InstanceFunctions::GetPhysicalDeviceFeatures2KHR>),
};

const Hook kWaitHooks[] = {VKGRAFT_WAITING_FUNCTIONS(WAIT_HOOK)};

const Hook kDeviceHooks[] = {
    VKGRAFT_HOOK(vkGetDeviceProcAddr, get_device_function),
    VKGRAFT_HOOK(vkDestroyDevice, destroy_device),
    CREATE_HOOK(CreateShaderModule, modules),
    DESTROY_HOOK(DestroyShaderModule, modules),
    CREATE_HOOK(CreateSampler, samplers),
    DESTROY_HOOK(DestroySampler, samplers),
    CREATE_HOOK(CreateDescriptorSetLayout, set_layouts),
    DESTROY_HOOK(DestroyDescriptorSetLayout, set_layouts),
    CREATE_HOOK(CreatePipelineLayout, pipeline_layouts),
    DESTROY_HOOK(DestroyPipelineLayout, pipeline_layouts),
    CREATE_HOOK(CreateRenderPass, render_passes),
    CREATE_HOOK(CreateRenderPass2, render_passes),
    CREATE_HOOK(CreateRenderPass2KHR, render_passes),
    DESTROY_HOOK(DestroyRenderPass, render_passes),
    VKGRAFT_HOOK(vkCreateComputePipelines, create_compute_pipelines),
    VKGRAFT_HOOK(vkCreateGraphicsPipelines, create_graphics_pipelines),
    VKGRAFT_HOOK(vkCreateRayTracingPipelinesKHR, create_ray_tracing_pipelines),
    VKGRAFT_HOOK(vkDestroyPipeline, destroy_pipeline),
    VKGRAFT_HOOK(vkGetPipelineKeyKHR, get_pipeline_key),
    VKGRAFT_HOOK(vkGetPipelineExecutableInternalRepresentationsKHR, get_internal_representations),
};

// A hook stands in only for a function that exists.
PFN_vkVoidFunction hooked(const Session& session, PFN_vkVoidFunction next, std::string_view name) {
  if (!next) return nullptr;
  for (const auto hooks :
       std::initializer_list<std::span<const Hook>>{kOptionalInstanceHooks, kWaitHooks, kDeviceHooks}) {
    if (const PFN_vkVoidFunction hook = find_hook(hooks, name)) return hook;
  }
  const PFN_vkVoidFunction hook = session.watches_commands() ? find_activity_hook(name) : nullptr;
  return hook ? hook : next;
}

PFN_vkVoidFunction get_instance_function(VkInstance instance, const char* name) {
  if (const PFN_vkVoidFunction hook = find_hook(kInstanceHooks, name)) return hook;
  const std::shared_ptr<Instance> known = instance ? instance_of(instance) : nullptr;
  return known ? hooked(known->session, known->next.find(instance, name), name) : nullptr;
}

PFN_vkVoidFunction get_device_function(VkDevice handle, const char* name) {
  if (std::string_view(name) == store::kObserveFunction) return reinterpret_cast<PFN_vkVoidFunction>(observe);
  if (std::string_view(name) == store::kLastWordsFunction) return store::ExitAction::run_all;
  if (!is_known(handle)) return nullptr;
  const Device& device = device_of(handle);
  return device.added_extensions.brings(name) ? nullptr
                                              : hooked(device.session(), device.next.find(handle, name), name);
}

}  // namespace
}  // namespace vkgraft::layer

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  using namespace vkgraft::layer;
  if (pVersionStruct->loaderLayerInterfaceVersion < kLoaderInterfaceVersion) return VK_ERROR_INITIALIZATION_FAILED;
  pVersionStruct->loaderLayerInterfaceVersion = kLoaderInterfaceVersion;
  pVersionStruct->pfnGetInstanceProcAddr = Guarded<PFN_vkGetInstanceProcAddr, get_instance_function>::call;
  pVersionStruct->pfnGetDeviceProcAddr = Guarded<PFN_vkGetDeviceProcAddr, get_device_function>::call;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
