#pragma once

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"

namespace vkgraft::opt {

// Rewrites what the hardware lacks in terms of what compiler/backend/backend.h lists. It must run exactly once, since
// frcp, frsq and fsqrt of doubles are accurate before it and estimates after it. Legal IR costs one look at each
// instruction.
void legalise(ir::Function& function, ir::Switches switches);

}  // namespace vkgraft::opt
