#pragma once

#include <span>

#include "compiler/ir/ir.h"

namespace vkgraft::opt {

// Puts each instruction just before its place, which is an instruction that is its own place, or Value::none for the
// front. Those with one place keep their order. Markers, breaks and phis do not move, and no phi is another's place.
void reorder(ir::Function& function, std::span<const ir::Value> places);

}  // namespace vkgraft::opt
