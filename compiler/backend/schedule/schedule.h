#pragma once

#include "compiler/backend/mir.h"
#include "compiler/backend/register_budget.h"

namespace vkgraft::backend {

// Reorders each block: first to need few vector registers, then to issue loads as early as the registers that cost
// no waves allow.
void schedule(Program& program, const RegisterBudget& budget);

}  // namespace vkgraft::backend
