#pragma once

#include "layer/create/creation.h"

namespace vkgraft::layer {

// Like create_pipeline, on a device whose commands are watched. In an A/B test the program gets side A's pipeline, and
// the layer keeps a twin from side B.
VkResult create_watched_pipeline(Device& device, Request& request, const Arguments& arguments, Clock::time_point start,
                                 VkPipeline* pipeline);

}  // namespace vkgraft::layer
