#pragma once

#include <span>
#include <string>
#include <vector>

#include "layer/dispatch.h"
#include "layer/driver/gpu.h"
#include "layer/driver/probe_table.h"

namespace vkgraft::layer {

using ProbeBinaries = std::vector<std::vector<std::string>>;  // For each stage of each probe.

// Has the driver compile the probes. Returns what went wrong, or nothing.
std::string compile_probes(VkDevice device, const DeviceFunctions& next, std::span<const Probe> probes,
                           ProbeBinaries& binaries);

// Returns the first thing in the binaries that the checker's profile does not explain, or nothing.
std::string check_probes(std::span<const Probe> probes, const ProbeBinaries& binaries, radv::ProbeChecker& checker);

// Both, for the GPU's profile.
std::string run_probes(VkDevice device, const DeviceFunctions& next, const Gpu& gpu, const Features& features,
                       bool with_graphics, radv::ProbeFindings& findings);

}  // namespace vkgraft::layer
