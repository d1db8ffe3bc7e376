#pragma once

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"

// The single passes that passes.cpp puts in order. Those that give a bool tell whether they changed the function.
// All but remove_dead_code may leave dead code behind.
namespace vkgraft::opt {

// Turns into values the locals that no access indexes dynamically.
bool promote_locals(ir::Function& function, ir::Switches switches);

// Removes dynamic indices of locals: by a table in constant_data, a chain of selects, or scratch memory.
bool lower_indexed_locals(ir::Function& function, ir::Switches switches);

// Turns breaks into plain branches where it can; the code that a remaining break skips follows its branch.
bool simplify_control_flow(ir::Function& function, ir::Switches switches);

// Wants simplified control flow.
bool unroll_loops(ir::Function& function, ir::Switches switches);

// Marks as exact all that feeds an invariant output. Wants no locals.
bool has_invariant_output(const ir::Function& function);
void propagate_invariance(ir::Function& function);

}  // namespace vkgraft::opt
