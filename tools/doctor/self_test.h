#pragma once

#include "tools/doctor/gpus.h"

namespace vkgraft::tools::doctor {

// Runs each sample with the driver's compiler and with vkgraft's, and compares. It stops at the first fault, since a
// GPU that has hung is best left alone. Returns whether all agree.
bool self_test(const UsableGpu& gpu, unsigned timeout_seconds, Findings& findings);

}  // namespace vkgraft::tools::doctor
