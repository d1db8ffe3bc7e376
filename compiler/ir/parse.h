#pragma once

#include <string_view>

#include "compiler/ir/ir.h"

namespace vkgraft::ir {

// Reads the form that print() writes, for tests. Nothing is folded, and the result is not validated. Values may have
// any name after their `%`, constants may be decimal, and `#` starts a comment. A marker needs its `construct` only if
// a break names it. Throws InvalidInput, naming the line.
Function parse(std::string_view text);

}  // namespace vkgraft::ir
