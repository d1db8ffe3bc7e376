#pragma once

#include "compiler/ir/builder.h"

namespace vkgraft::opt {

// The 24-bit form of a b32 imul whose operands fit; else the value itself. The algebraic rules know only imul.
ir::Value narrow_multiply(ir::Builder& b, ir::Value product);

}  // namespace vkgraft::opt
