#pragma once

#include <string>

#include "compiler/radv/target.h"
#include "layer/driver/driconf.h"

namespace vkgraft::layer {

// What RADV's variables and per-game options mean for vkgraft.
struct DriverOptions {
  radv::Workarounds workarounds;
  bool has_fmask = true;
  bool compute_wave32 = false;
  bool units_are_masked = false;
  std::string bars_everything;  // The option that the layer cannot even read binaries under.
  std::string bars_compiling;   // The option that only the driver's compiler can honour.
  std::string bars_graphics;    // The same, for graphics pipelines alone.
};

DriverOptions read_driver_options(Application application);

}  // namespace vkgraft::layer
