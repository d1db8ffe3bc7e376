#pragma once

#include "compiler/ir/builder.h"

// The legaliser's expansions. Each emits only legal instructions, and none takes or gives a b8.
namespace vkgraft::opt {

// legalise_integers.cpp
ir::Value resize_integer(ir::Builder& b, ir::Op extension, ir::Type to, ir::Value x);
ir::Value expand_64_bit(ir::Builder& b, ir::Op op, ir::Values operands);
// An operation on integers of `bits` bits, whose operands have been extended to b32 as its sign asks.
ir::Value expand_narrow(ir::Builder& b, ir::Op op, unsigned bits, ir::Values operands);

// legalise_division.cpp: udiv, urem, sdiv, srem and smod of b32 and b64, extended from so many bits.
ir::Value expand_division(ir::Builder& b, ir::Op op, ir::Value dividend, ir::Value divisor, unsigned bits);

// legalise_floats.cpp
ir::Value expand_double(ir::Builder& b, ir::Op op, ir::Values operands);  // fdiv, frcp, frsq and fsqrt.
ir::Value float_to_integer(ir::Builder& b, ir::Op op, ir::Type to, ir::Value x);
ir::Value integer_to_float(ir::Builder& b, ir::Op op, ir::Type to, ir::Value x);
ir::Value resize_float(ir::Builder& b, ir::Type to, ir::Value x);

// legalise_lanes.cpp
ir::Value expand_lane_move(ir::Builder& b, ir::Op op, ir::Values operands, uint64_t payload);  // Of b1 and b64.
// `type` is the original one; a b8 comes and goes as a b32.
ir::Value expand_reduction(ir::Builder& b, ir::Reduction reduction, ir::Type type, ir::Value x);

constexpr bool is_min_or_max(ir::Op op) {
  return op == ir::Op::imin || op == ir::Op::imax || op == ir::Op::umin || op == ir::Op::umax;
}

}  // namespace vkgraft::opt
