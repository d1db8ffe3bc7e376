#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>
#include <vector>

namespace vkgraft::layer {

// VK_KHR_pipeline_binary and what it depends on, where the program has not enabled them itself.
class AddedExtensions {
 public:
  AddedExtensions() = default;
  AddedExtensions(const VkDeviceCreateInfo& info, uint32_t api_version);

  const std::vector<const char*>& names() const { return names_; }

  // The program did not ask for this function, and must not find it.
  bool brings(std::string_view function) const;

 private:
  std::vector<const char*> names_;
  std::vector<std::string_view> functions_;
};

}  // namespace vkgraft::layer
