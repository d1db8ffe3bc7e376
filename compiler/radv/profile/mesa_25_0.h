#pragma once

#include "compiler/radv/profile/profile.h"

namespace vkgraft::radv {

Profile mesa_25_0_x86_64();

}  // namespace vkgraft::radv
