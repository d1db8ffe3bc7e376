#pragma once

#include <vector>

#include "compiler/backend/mir.h"
#include "compiler/backend/register_budget.h"

namespace vkgraft::backend {

// A virtual register keeps one physical register for its whole life, so no edge of the control flow needs moves
// beyond its phis' own copies.
struct Allocation {
  std::vector<uint16_t> registers;  // By virtual register: the number within its file.
  unsigned vector_count = 0;
  unsigned scalar_count = 0;  // Without vcc.
};

// Adds spill code where the registers do not suffice.
Allocation allocate_registers(Program& program, const RegisterBudget& budget, ir::Switches switches);

// Throws ir::InternalError if a write can destroy a value that is still needed. It does not use Liveness.
void check_allocation(const Program& program, const Allocation& allocation);

}  // namespace vkgraft::backend
