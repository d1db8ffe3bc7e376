#pragma once

#include "compiler/backend/mir.h"

namespace vkgraft::backend {

// Removes what selection made and then absorbed into other instructions.
void remove_dead_code(Program& program);

struct ExecUses {
  std::vector<bool> is_dead_write;  // By instruction: a write to exec that nothing sees.
  bool needed_on_entry = false;
};

// Call it after spilling, whose code reads exec.
ExecUses find_exec_uses(const Program& program);

}  // namespace vkgraft::backend
