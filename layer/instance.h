#pragma once

#include <memory>

#include "layer/dispatch.h"
#include "layer/driver/gpu.h"
#include "layer/handle_map.h"
#include "layer/session.h"

namespace vkgraft::layer {

struct Instance {
  VkInstance handle;
  InstanceFunctions next;
  uint32_t api_version;  // What the driver was told.
  Application application;
  DriverOptions driver_options;
  Session session;
  HandleMap<VkPhysicalDevice, const Gpu> gpus;

  std::shared_ptr<const Gpu> gpu(VkPhysicalDevice physical_device);
};

// The instance of an instance's or a physical device's handle.
std::shared_ptr<Instance> instance_of(const void* dispatchable);

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator, VkInstance* handle);
void destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator);
VkResult enumerate_device_extensions(VkPhysicalDevice physical_device, const char* layer, uint32_t* count,
                                     VkExtensionProperties* extensions);

// Turns off the features of the extensions that the program is not shown.
void hide_features(Instance& instance, VkPhysicalDevice physical_device, VkPhysicalDeviceFeatures2& features);

}  // namespace vkgraft::layer
