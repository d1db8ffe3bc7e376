#pragma once

#include <vulkan/vulkan_core.h>

#include "layer/chain.h"

namespace vkgraft::layer {

// Which of the states that affect code are dynamic. Their values in the create info must not be read.
struct DynamicState {
  bool vertex_input = false;
  bool topology = false;
  bool polygon_mode = false;
  bool line_mode = false;
  bool rasteriser_discard = false;
  bool shading_rate = false;
  bool samples = false;
  bool alpha_to_coverage = false;
  bool alpha_to_one = false;
  bool blending = false;  // Enables, equations or write masks.
};

DynamicState read_dynamic_state(const VkPipelineDynamicStateCreateInfo* info, Obstacle& obstacle);

}  // namespace vkgraft::layer
