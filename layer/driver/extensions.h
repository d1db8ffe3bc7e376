#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>
#include <vector>

namespace vkgraft::layer {

struct Gpu;

// What the layer enables on a device where the program has not: VK_KHR_pipeline_binary and what it depends on, and
// VK_KHR_pipeline_executable_properties where the layer may have to do without a profile.
class AddedExtensions {
 public:
  AddedExtensions(const VkDeviceCreateInfo& info, const Gpu& gpu);

  // Creates the device with them and their features.
  VkResult create(PFN_vkCreateDevice next, VkPhysicalDevice physical_device, VkDeviceCreateInfo info,
                  const VkAllocationCallbacks* allocator, VkDevice* device) const;

  bool gives_statistics() const { return gives_statistics_; }

  // The program did not ask for this function, and must not find it.
  bool brings(std::string_view function) const;

 private:
  bool gives_binaries_;
  bool gives_statistics_;
  std::vector<const char*> names_;
  std::vector<std::string_view> functions_;
};

}  // namespace vkgraft::layer
