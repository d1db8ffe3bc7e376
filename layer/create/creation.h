#pragma once

#include <chrono>

#include "layer/create/driver_call.h"
#include "layer/describe/request.h"

namespace vkgraft::layer {

using Clock = std::chrono::steady_clock;

// Creates one pipeline on a device where the layer is active, and logs it. `start` is when the program began to wait.
// The rules may give it to another side. `provenance` may be null.
VkResult create_pipeline(Device& device, const Side& side, Request& request, const Arguments& arguments,
                         Clock::time_point start, VkPipeline* pipeline, Provenance* provenance);

// Destroys a pipeline, with what the layer keeps of it.
void destroy(Device& device, VkPipeline pipeline, const VkAllocationCallbacks* allocator);

// Logs a pipeline that the driver has created from the program's own call.
void note_unchanged_pipeline(Device& device, Request& request, VkPipeline pipeline, Clock::duration waited);

}  // namespace vkgraft::layer
