#pragma once

#include "compiler/ir/ir.h"

namespace vkgraft::ir {

// Checks nesting, the table of constructs, reachability, phis, dominance and operand types. Throws InternalError, whose
// text shows the first instruction at fault.
void validate(const Function& function);

// The part that looks at one instruction's types. Gives the fault, or null.
const char* find_type_fault(const Function& function, const Instruction& instruction);

}  // namespace vkgraft::ir
