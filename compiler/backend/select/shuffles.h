#pragma once

#include "compiler/backend/select/context.h"

// Ways to read a vector register in another lane.
namespace vkgraft::backend {

inline constexpr unsigned kRow = 16;
inline constexpr unsigned kHalfWave = 32;

// Keeps the last instruction, which made `result`, with the lanes that are active now.
inline Operand bound_to_lanes(Context& context, Operand result) {
  context.last().order = Order::lanes;
  return result;
}

// With a value from isa::dpp. Inactive lanes can be read too.
isa::Modifiers swizzle(uint32_t control);
Operand swizzled(Context& context, Operand value, uint32_t control);

Operand read_lane(Context& context, Operand value, Operand lane);

// Of the present instruction's first operand, which is `value`.
Operand select_shuffle(Context& context, Operand value);

}  // namespace vkgraft::backend
