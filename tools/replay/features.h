#pragma once

#include <volk.h>

#include <vector>

#include "tools/foz/records.h"

namespace vkgraft::tools {

// The extensions and features with which to replay on one GPU.
class Features {
 public:
  Features(VkPhysicalDevice gpu, const VkPhysicalDeviceFeatures2& recorded);

  const std::vector<const char*>& extensions() const { return extensions_; }
  const VkPhysicalDeviceFeatures2& chain() const { return chain_.as<VkPhysicalDeviceFeatures2>(); }

  // With one queue of the family.
  VkResult create_device(uint32_t queue_family, VkDevice& device) const;

 private:
  VkPhysicalDevice gpu_;
  foz::Record chain_;
  std::vector<const char*> extensions_;
};

}  // namespace vkgraft::tools
