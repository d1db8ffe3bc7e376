#pragma once

#include "tools/doctor/findings.h"
#include "tools/launch/launch.h"

// The checks that need no Vulkan device.
namespace vkgraft::tools::doctor {

void check_loader(Findings& findings);
// The layer's files, and whether the loader finds them without `vkgraft run`.
void check_installation(Findings& findings);
void check_settings(const LaunchOptions& options, Findings& findings);
void check_folders(Findings& findings);

}  // namespace vkgraft::tools::doctor
