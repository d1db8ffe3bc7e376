#pragma once

#include "compiler/backend/mir.h"

namespace vkgraft::backend {

// Removes what selection made and then absorbed into other instructions.
void remove_dead_code(Program& program);

}  // namespace vkgraft::backend
