#pragma once

#include <vulkan/vulkan_core.h>

#include <string>
#include <vector>

#include "compiler/radv/profile/profile.h"
#include "layer/driver/options.h"

namespace vkgraft::layer {

struct Instance;

// One physical device, as far as it can be judged without creating a device on it.
struct Gpu {
  std::string name;
  std::string driver;
  uint32_t device_id = 0;
  uint32_t api_version = 0;  // The lower of the device's and the instance's.
  std::vector<VkExtensionProperties> extensions;

  std::string unusable;  // Why the layer must leave it alone. If empty, all that follows is set.
  const radv::Profile* profile = nullptr;
  const radv::Chip* chip = nullptr;
  DriverOptions options;
  std::vector<std::string> hidden_extensions;

  bool has_extension(std::string_view extension) const;
};

Gpu examine_gpu(Instance& instance, VkPhysicalDevice physical_device);

}  // namespace vkgraft::layer
