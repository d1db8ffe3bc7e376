#pragma once

#include "compiler/radv/state.h"
#include "layer/describe/dynamic_state.h"
#include "layer/describe/objects.h"

namespace vkgraft::layer {

// The samples, sample shading and the two alpha settings. The rest keeps its defaults.
radv::FragmentState read_multisample_state(const VkGraphicsPipelineCreateInfo& info, const DynamicState& dynamic,
                                           Obstacle& obstacle);

// The same, and what becomes of each colour.
radv::FragmentState read_output_state(const VkGraphicsPipelineCreateInfo& info, const DynamicState& dynamic,
                                      const Subpass& subpass, Obstacle& obstacle);

}  // namespace vkgraft::layer
