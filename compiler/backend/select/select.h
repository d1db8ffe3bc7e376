#pragma once

#include "compiler/backend/backend.h"
#include "compiler/backend/mir.h"

namespace vkgraft::backend {

// Chooses instructions, branches and exec masks. It leaves some instructions whose results nothing reads.
Program select_instructions(const ir::Function& function, const Options& options);

}  // namespace vkgraft::backend
