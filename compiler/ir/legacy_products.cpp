// In Direct3D 9, zero times anything is zero. DXVK writes each such product as (y == 0 ? 0 : x) * (x == 0 ? 0 : y),
// and the hardware has it as one instruction. The factors may be negated or absolute in any way, so this is no rule.

#include "compiler/ir/float_bits.h"
#include "compiler/ir/simplify.h"

namespace vkgraft::ir {
namespace {

struct GuardedFactor {
  Value factor;
  Value guard = Value::none;  // Where this is zero, so is the factor.
};

Value without_sign(const Builder& b, Value value) {
  if (b.op(value) == Op::fneg) value = b.operand(value, 0);
  return b.op(value) == Op::fabs ? b.operand(value, 0) : value;
}

bool is_float_zero(const Builder& b, Value value) {
  return b.is_constant(value) && decode_float(Type::b32, b.function()[value].payload) == 0;
}

GuardedFactor find_guard(const Builder& b, Value value) {
  if (b.op(value) != Op::select || !b.is_constant(b.operand(value, 1), 0)) return {value};
  const Value test = b.operand(value, 0);
  if (b.op(test) != Op::feq || b.type(b.operand(test, 1)) != Type::b32) return {value};
  if (!is_float_zero(b, b.operand(test, 1))) return {value};
  return {b.operand(value, 2), without_sign(b, b.operand(test, 0))};
}

// A test of a constant has been folded away.
bool is_zero_where_other_is(const Builder& b, const GuardedFactor& own, const GuardedFactor& other) {
  if (own.guard != Value::none) return own.guard == without_sign(b, other.factor);
  return b.is_constant(other.factor) && !is_float_zero(b, other.factor);
}

}  // namespace

// The selects can give -0, where the instruction gives +0.
Value as_legacy_product(Builder& b, const Expression& e) {
  const auto flags = Instruction{.payload = e.payload}.as<FloatFlags>();
  if (e.type != Type::b32 || flags.preserve_signed_zeros || !b.switches()[Switch::algebraic]) return Value::none;
  const GuardedFactor x = find_guard(b, e.operands[0]);
  const GuardedFactor y = find_guard(b, e.operands[1]);
  if (!is_zero_where_other_is(b, x, y) || !is_zero_where_other_is(b, y, x)) return Value::none;
  if (e.op == Op::fmul) return b.emit(Op::fmul_legacy, Type::b32, {x.factor, y.factor}, flags);
  return b.emit(Op::ffma_legacy, Type::b32, {x.factor, y.factor, e.operands[2]}, flags);
}

}  // namespace vkgraft::ir
