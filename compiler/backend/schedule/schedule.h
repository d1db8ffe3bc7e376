#pragma once

#include "compiler/backend/mir.h"
#include "compiler/backend/register_budget.h"

namespace vkgraft::backend {

// Reorders each block: first to need few vector registers, then to issue loads as early as the registers allow that
// cost no waves, or fewer than they gain.
void schedule(Program& program, const RegisterBudget& budget);

}  // namespace vkgraft::backend
