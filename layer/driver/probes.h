#pragma once

#include <string>

#include "compiler/radv/profile/probe_checks.h"
#include "layer/dispatch.h"
#include "layer/driver/gpu.h"

namespace vkgraft::layer {

// Has the driver compile the shaders in layer/probes, and checks the GPU's profile against its binaries. Returns what
// is wrong, or nothing.
std::string run_probes(VkDevice device, const DeviceFunctions& next, const Gpu& gpu, bool with_graphics,
                       radv::ProbeFindings& findings);

}  // namespace vkgraft::layer
