#pragma once

#include <string>

#include "compiler/ir/ir.h"

namespace vkgraft::ir {

// One instruction a line, indented by nesting, with constants in place. parse() reads the same form:
//
//   %7 = b32 load %3, _ [offset=16 space=buffer readonly alignment=4]
//   %9 = b32 iadd %7, b32:0x10
std::string print(const Function& function);
std::string print(const Function& function, Value value);

}  // namespace vkgraft::ir
