#pragma once

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"

// The single passes that passes.cpp puts in order. Those that give a bool tell whether they changed the function,
// and may then have left dead code behind.
namespace vkgraft::opt {

enum class Change : uint8_t { none, clean, with_dead_code };

// Moves a fragment shader's plain inputs to its start, so that branches share them. move_code() sinks them again.
bool gather_inputs(ir::Function& function, ir::Switches switches);

// Marks the loads from the buffers and images that the shader does not write as read-only.
bool infer_readonly(ir::Function& function, ir::Switches switches);

// Takes a common factor out of a sum of two products.
bool take_out_factors(ir::Function& function, ir::Switches switches);

// Turns into values the locals that no access indexes dynamically.
bool promote_locals(ir::Function& function, ir::Switches switches);

// Removes dynamic indices of locals: by a table in constant_data, a chain of selects, or scratch memory.
bool lower_indexed_locals(ir::Function& function, ir::Switches switches);

// Turns breaks into plain branches where it can; the code that a remaining break skips follows its branch.
bool simplify_control_flow(ir::Function& function, ir::Switches switches);

// Wants simplified control flow.
bool unroll_loops(ir::Function& function, ir::Switches switches);

// Lets one lane do the integer atomics that all lanes do on one address.
bool combine_atomics(ir::Function& function, ir::Switches switches);

// Turns short branches into selects, and a branch around a kill into the kill's condition.
bool convert_branches(ir::Function& function, ir::Switches switches);

// Splits each address into a varying part, which neighbouring accesses then share, and a constant.
// Multiplications, most of which are in addresses, are narrowed on the way.
bool split_addresses(ir::Function& function, ir::Switches switches);

// Merges neighbouring loads, and neighbouring stores. Wants split addresses.
Change merge_accesses(ir::Function& function, ir::Switches switches);

// Does two like 16-bit operations with one packed one, where each of its operands comes from one register.
bool pair_halves(ir::Function& function, ir::Switches switches);

// Hoists work out of loops and sinks values towards their uses. Leaves no dead code if it finds none.
bool move_code(ir::Function& function, ir::Switches switches);

}  // namespace vkgraft::opt
