#pragma once

#include <vulkan/vulkan_core.h>

#include "compiler/radv/state.h"

namespace vkgraft::layer {

// The features that the program enabled, as far as they affect code or what the layer may call.
struct Features {
  radv::Robustness robustness = radv::Robustness::none;
  bool counts_primitives = false;
  bool smooth_lines = false;
  bool descriptor_buffers = false;
  bool module_identifiers = false;
  // Without these the driver has not set up its prologs or epilogs, and a draw that needs one crashes.
  bool prologs = false;
  bool epilogs = false;
};

Features read_features(const VkDeviceCreateInfo& info);

}  // namespace vkgraft::layer
