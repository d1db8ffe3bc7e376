#include <vulkan/vk_layer.h>

#include <span>
#include <string_view>
#include <type_traits>

#include "layer/create/report.h"
#include "layer/device.h"
#include "layer/instance.h"
#include "layer/object_hooks.h"
#include "layer/pipeline_hooks.h"

// The table of the calls that the layer takes. All others go straight from the loader to the next layer.
namespace vkgraft::layer {
namespace {

constexpr uint32_t kLoaderInterfaceVersion = 2;

// No exception may reach the program. The only ones that arise say that memory or another resource ran out.
template <typename Function, Function kFunction>
struct Guarded;

template <typename Result, typename... Parameters, Result (*kFunction)(Parameters...)>
struct Guarded<Result (*)(Parameters...), kFunction> {
  static VKAPI_ATTR Result VKAPI_CALL call(Parameters... arguments) {
    try {
      return kFunction(arguments...);
    } catch (const std::exception&) {
      if constexpr (std::is_same_v<Result, VkResult>)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
      else
        return Result();
    }
  }
};

struct Hook {
  std::string_view name;
  PFN_vkVoidFunction function;
};

#define HOOK(name, ...) \
  { #name, reinterpret_cast < PFN_vkVoidFunction>(Guarded <PFN_##name, __VA_ARGS__>::call) }
#define CREATE_HOOK(name, map) HOOK(vk##name, create_object<&DeviceFunctions::name, &Device::map>)
#define DESTROY_HOOK(name, map) HOOK(vk##name, destroy_object<&DeviceFunctions::name, &Device::map>)

PFN_vkVoidFunction get_instance_function(VkInstance instance, const char* name);
PFN_vkVoidFunction get_device_function(VkDevice handle, const char* name);

const Hook kInstanceHooks[] = {
    HOOK(vkGetInstanceProcAddr, get_instance_function),
    HOOK(vkGetDeviceProcAddr, get_device_function),
    HOOK(vkCreateInstance, create_instance),
    HOOK(vkDestroyInstance, destroy_instance),
    HOOK(vkEnumerateDeviceExtensionProperties, enumerate_device_extensions),
    HOOK(vkCreateDevice, create_device),
};

const Hook kDeviceHooks[] = {
    HOOK(vkGetDeviceProcAddr, get_device_function),
    HOOK(vkDestroyDevice, destroy_device),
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
    HOOK(vkCreateComputePipelines, create_compute_pipelines),
    HOOK(vkCreateGraphicsPipelines, create_graphics_pipelines),
    HOOK(vkCreateRayTracingPipelinesKHR, create_ray_tracing_pipelines),
    HOOK(vkDestroyPipeline, destroy_pipeline),
    HOOK(vkGetPipelineKeyKHR, get_pipeline_key),
    HOOK(vkGetPipelineExecutableInternalRepresentationsKHR, get_internal_representations),
};

PFN_vkVoidFunction find_hook(std::span<const Hook> hooks, std::string_view name) {
  for (const Hook& hook : hooks) {
    if (hook.name == name) return hook.function;
  }
  return nullptr;
}

// A hook stands in only for a function that exists.
PFN_vkVoidFunction hooked(PFN_vkVoidFunction next, std::string_view name) {
  const PFN_vkVoidFunction hook = next ? find_hook(kDeviceHooks, name) : nullptr;
  return hook ? hook : next;
}

PFN_vkVoidFunction get_instance_function(VkInstance instance, const char* name) {
  if (const PFN_vkVoidFunction hook = find_hook(kInstanceHooks, name)) return hook;
  const std::shared_ptr<Instance> known = instance ? instance_of(instance) : nullptr;
  return known ? hooked(known->next.GetInstanceProcAddr(instance, name), name) : nullptr;
}

PFN_vkVoidFunction get_device_function(VkDevice handle, const char* name) {
  if (std::string_view(name) == store::kObserveFunction) return reinterpret_cast<PFN_vkVoidFunction>(observe);
  const Device& device = device_of(handle);
  return device.added_extensions.brings(name) ? nullptr : hooked(device.next.GetDeviceProcAddr(handle, name), name);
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
