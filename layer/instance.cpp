#include "layer/instance.h"

#include <algorithm>

#include "layer/loader_link.h"
#include "layer/process.h"

namespace vkgraft::layer {
namespace {

constexpr std::string_view kLayerName = "VK_LAYER_VKGRAFT_compiler";

// Never destroyed: a game's threads may still call while it exits.
HandleMap<const void*, Instance>& instances() {
  static auto& map = *new HandleMap<const void*, Instance>;
  return map;
}

void remember_instance(VkInstance handle, const InstanceFunctions& next, const VkApplicationInfo& info) {
  const std::shared_ptr<Instance> instance(new Instance{handle, next, info.apiVersion});
  instance->application = {.executable = instance->session.program(),
                           .name = info.pApplicationName ? info.pApplicationName : "",
                           .version = info.applicationVersion,
                           .engine = info.pEngineName ? info.pEngineName : "",
                           .engine_version = info.engineVersion};
  // The driver has just read them, and the program may change its variables later.
  instance->driver_options = read_driver_options(instance->application);
  instances().insert(dispatch_key(handle), instance);
}

}  // namespace

std::shared_ptr<const Gpu> Instance::gpu(VkPhysicalDevice physical_device) {
  std::shared_ptr<const Gpu> known = gpus.find(physical_device);
  if (!known) {
    known = std::make_shared<Gpu>(examine_gpu(*this, physical_device));
    gpus.insert(physical_device, known);
  }
  return known;
}

std::shared_ptr<Instance> instance_of(const void* dispatchable) { return instances().find(dispatch_key(dispatchable)); }

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator, VkInstance* handle) {
  const auto* link =
      take_loader_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetInstanceProcAddr find = link->pfnNextGetInstanceProcAddr;

  // Pipeline binaries need Vulkan 1.1. The loader has loaded the drivers by now, so a machine without RADV is spared.
  VkInstanceCreateInfo passed = *info;
  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  if (info->pApplicationInfo) application = *info->pApplicationInfo;
  if (application.apiVersion < VK_API_VERSION_1_1 && !library_named("vulkan_radeon").empty()) {
    application.apiVersion = VK_API_VERSION_1_1;
    passed.pApplicationInfo = &application;
  }

  const VkResult result =
      reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(&passed, allocator, handle);
  if (result != VK_SUCCESS) return result;
  const InstanceFunctions next{find, *handle};
  try {
    remember_instance(*handle, next, application);
  } catch (...) {
    next.DestroyInstance(*handle, allocator);
    throw;
  }
  return VK_SUCCESS;
}

void destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator) {
  if (handle) instances().take(dispatch_key(handle))->next.DestroyInstance(handle, allocator);
}

VkResult enumerate_device_extensions(VkPhysicalDevice physical_device, const char* layer, uint32_t* count,
                                     VkExtensionProperties* extensions) {
  if (layer && layer == kLayerName) {
    *count = 0;
    return VK_SUCCESS;
  }
  const std::shared_ptr<Instance> instance = instance_of(physical_device);
  const std::shared_ptr<const Gpu> gpu = layer && *layer ? nullptr : instance->gpu(physical_device);
  if (!gpu || gpu->hidden_extensions.empty()) {
    return instance->next.EnumerateDeviceExtensionProperties(physical_device, layer, count, extensions);
  }

  std::vector<VkExtensionProperties> shown = gpu->extensions;
  std::erase_if(shown, [&](const VkExtensionProperties& extension) { return gpu->hides(extension.extensionName); });
  if (!extensions || *count > shown.size()) *count = shown.size();
  if (extensions) std::copy_n(shown.begin(), *count, extensions);
  return *count < shown.size() ? VK_INCOMPLETE : VK_SUCCESS;
}

void hide_features(Instance& instance, VkPhysicalDevice physical_device, VkPhysicalDeviceFeatures2& features) {
  for (auto* node = static_cast<VkBaseOutStructure*>(features.pNext); node; node = node->pNext) {
    for (const BypassingExtension& extension : kBypassingExtensions) {
      if (node->sType != extension.features || !instance.gpu(physical_device)->hides(extension.name)) continue;
      std::fill_n(reinterpret_cast<VkBool32*>(node + 1), extension.feature_count, VK_FALSE);
    }
  }
}

}  // namespace vkgraft::layer
