#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <string>
#include <vector>

#include "compiler/radv/profile/chip.h"
#include "compiler/radv/profile/profile.h"
#include "layer/driver/options.h"

namespace vkgraft::layer {

struct Instance;

// Shaders that come through these never pass pipeline creation, or use another ABI.
struct BypassingExtension {
  const char* name;
  VkStructureType features;
  size_t feature_count;
};
inline constexpr BypassingExtension kBypassingExtensions[] = {
    {VK_EXT_SHADER_OBJECT_EXTENSION_NAME, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, 1},
    {"VK_EXT_descriptor_heap", static_cast<VkStructureType>(1000135009), 2}};  // Newer than the headers.

// The bytes that each kind of descriptor takes in a set.
struct DescriptorSizes {
  uint32_t buffer;  // Also texel buffers and acceleration structures.
  uint32_t sampler;
  uint32_t storage_image;
  uint32_t sampled_image;  // Also input attachments.
  uint32_t combined;       // The sampler is at its end.
};

// One physical device, as far as it can be judged without creating a device on it.
struct Gpu {
  std::string name;
  std::string driver;
  uint32_t device_id = 0;
  uint32_t api_version = 0;  // The lower of the device's and the instance's.
  std::vector<VkExtensionProperties> extensions;
  bool wants_statistics = false;  // The layer may have no profile that fits, and then logs the driver's own.

  std::string unusable;  // Why the layer must leave it alone. If empty, all that follows is set.
  std::shared_ptr<const radv::Profile> profile;
  bool profile_is_proven = false;  // It is built in, and the driver has the very version that it was tested with.
  const radv::Chip* chip = nullptr;
  DescriptorSizes descriptors{};
  DriverOptions options;
  std::vector<std::string> hidden_extensions;

  bool has_extension(std::string_view extension) const;
  bool hides(std::string_view extension) const;
};

Gpu examine_gpu(Instance& instance, VkPhysicalDevice physical_device);

}  // namespace vkgraft::layer
