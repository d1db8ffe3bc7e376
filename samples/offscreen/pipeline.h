#pragma once

#include "samples/offscreen/pass.h"

namespace vkgraft::offscreen {

VkPipeline create_pipeline(Device& device, const Pass& pass, VkPipelineLayout layout);

}  // namespace vkgraft::offscreen
