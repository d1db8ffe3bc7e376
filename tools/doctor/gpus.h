#pragma once

#include <string>
#include <vector>

#include "store/confirmations.h"
#include "tools/doctor/findings.h"

namespace vkgraft::tools::doctor {

// When this is set, `vkgraft doctor` is the child process that only calls open_devices.
inline constexpr const char* kOpenDevicesVariable = "_VKGRAFT_OPEN_DEVICES";

// Creates a device with every feature on each GPU, so that the layer runs all of its probes and logs its verdict.
// Prints a line for each: its ids as Mesa's device selection takes them, then its name.
void open_devices();

// One that has passed its probes.
struct UsableGpu {
  store::Pairing pairing;
  std::string ids;
  bool needs_confirmation = false;
};

// A GPU that vkgraft cannot serve is a fault only if it can serve none.
std::vector<UsableGpu> check_gpus(unsigned timeout_seconds, Findings& findings);

}  // namespace vkgraft::tools::doctor
