#pragma once

#include "compiler/backend/allocate/allocate.h"
#include "compiler/backend/backend.h"
#include "compiler/backend/final/final.h"

namespace vkgraft::backend {

// Puts in the physical registers, expands the pseudo-instructions, and starts the wave.
FinalProgram lower(const Program& program, const Allocation& allocation, const Options& options);

// The VGPRs that each lane has for itself. Shared ones start here.
unsigned own_vgprs(const Program& program, const Allocation& allocation, const Options& options);

}  // namespace vkgraft::backend
