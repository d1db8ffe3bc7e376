#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "compiler/ir/ir.h"

namespace vkgraft::ir {

constexpr uint64_t bit_mask(Type type) {
  return bit_size(type) >= 64 ? UINT64_MAX : (uint64_t{1} << bit_size(type)) - 1;
}

constexpr int64_t sign_extend(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

constexpr bool has_float_flags(Op op) { return op >= Op::fadd && op <= Op::u2f; }
constexpr bool is_integer_comparison(Op op) { return op >= Op::ieq && op <= Op::uge; }
constexpr bool is_comparison(Op op) { return is_integer_comparison(op) || (op >= Op::feq && op <= Op::fordered); }

// A pure operation on constants.
struct Computation {
  Op op = Op::nop;
  Type type = Type::none;
  Type operand_type = Type::none;  // Of the first.
  std::array<uint64_t, 3> operands = {};
  uint64_t payload = 0;
};

// The bits that the hardware gives, or nothing where they are undefined or depend on the lane. The functions that the
// hardware estimates (frcp, fexp2 and the like) come out correctly rounded, and a NaN is the default one.
std::optional<uint64_t> evaluate(const Computation& computation, FloatMode mode);

}  // namespace vkgraft::ir
