#pragma once

#include <volk.h>

#include <vector>

#include "tools/foz/records.h"

namespace vkgraft::tools {

// The extensions and features with which to replay on one GPU.
class Features {
 public:
  Features(VkPhysicalDevice gpu, const VkPhysicalDeviceFeatures2& recorded);

  const VkPhysicalDeviceFeatures2& chain() const { return chain_.as<VkPhysicalDeviceFeatures2>(); }
  const std::vector<const char*>& extensions() const { return extensions_; }

 private:
  foz::Record chain_;
  std::vector<const char*> extensions_;
};

}  // namespace vkgraft::tools
