#include "compiler/opt/legalise_expansions.h"

namespace vkgraft::opt {
namespace {

using namespace ir;
using enum Type;

Value f64(Builder& b, double number) { return b.float_constant(b64, number); }

// Refinement makes a NaN of zeros and infinities, for which the estimate is right already.
Value unless_nan(Builder& b, Value refined, Value estimate) {
  return b.select(b.alu(Op::fordered, refined, refined), refined, estimate);
}

// The hardware's estimates have some 23 bits, and each Newton step doubles that.
Value refined_reciprocal(Builder& b, Value x, Value estimate) {
  for (int step = 0; step < 2; ++step) estimate = b.ffma(estimate, b.ffma(b.fneg(x), estimate, f64(b, 1)), estimate);
  return estimate;
}

Value quotient(Builder& b, Value x, Value y) {
  const Value estimate = b.alu(Op::frcp, y);
  const Value inverse = refined_reciprocal(b, y, estimate);
  const Value first = b.fmul(x, inverse);
  const Value refined = b.ffma(b.ffma(b.fneg(y), first, x), inverse, first);
  return unless_nan(b, refined, b.fmul(x, estimate));
}

Value root(Builder& b, Op op, Value x) {
  const Value estimate = b.alu(Op::frsq, x);
  Value inverse = estimate;
  for (int step = 0; step < (op == Op::frsq ? 2 : 1); ++step) {
    const Value error = b.ffma(b.fneg(b.fmul(x, inverse)), inverse, f64(b, 1));
    inverse = b.ffma(b.fmul(inverse, f64(b, 0.5)), error, inverse);
  }
  if (op == Op::frsq) return unless_nan(b, inverse, estimate);
  const Value half_inverse = b.fmul(inverse, f64(b, 0.5));
  Value result = b.fmul(x, inverse);
  for (int step = 0; step < 2; ++step) result = b.ffma(b.ffma(b.fneg(result), result, x), half_inverse, result);
  return unless_nan(b, result, b.alu(Op::fsqrt, x));
}

// Folds the bits that a double cannot hold into one, so that rounding to it and then to a float rounds only once.
Value low_dword_for_one_rounding(Builder& b, Op op, Value x) {
  constexpr uint32_t kExactHighRange = 1 << 21;
  constexpr uint32_t kLostBits = 0x7ff;
  const Value low = b.low32(x);
  const Value high = b.high32(x);
  const Value is_exact =
      op == Op::u2f ? b.ult(high, kExactHighRange) : b.ult(b.iadd(high, kExactHighRange), 2 * kExactHighRange);
  const Value sticky = b.bit_and(b.bit_or(low, b.iadd(b.bit_and(low, kLostBits), kLostBits)), ~kLostBits);
  return b.select(is_exact, low, sticky);
}

}  // namespace

Value expand_double(Builder& b, Op op, Values operands) {
  b.float_flags = {.exact = true, .preserve_specials = true};
  if (op == Op::fdiv) return quotient(b, operands[0], operands[1]);
  if (op != Op::frcp) return root(b, op, operands[0]);
  const Value estimate = b.alu(Op::frcp, operands[0]);
  return unless_nan(b, refined_reciprocal(b, operands[0], estimate), estimate);
}

Value resize_float(Builder& b, Type to, Value x) {
  return b.type(x) == to ? x : b.convert(Op::f2f, to, b.convert(Op::f2f, b32, x));
}

Value float_to_integer(Builder& b, Op op, Type to, Value x) {
  if (to != b64 || b.type(x) == b16) {
    const Value dword = b.convert(op, b32, b.type(x) == b16 ? b.convert(Op::f2f, b32, x) : x);
    return resize_integer(b, op == Op::f2i ? Op::sext : Op::zext, to, dword);
  }
  b.float_flags = {.exact = true};
  const Value whole = b.convert(Op::f2f, b64, b.alu(Op::ftrunc, x));
  const Value high = b.alu(Op::ffloor, b.fmul(whole, f64(b, 0x1p-32)));
  const Value low = b.convert(Op::f2u, b32, b.ffma(high, f64(b, -0x1p32), whole));
  return b.pack64(low, b.convert(op, b32, high));
}

Value integer_to_float(Builder& b, Op op, Type to, Value x) {
  if (b.type(x) != b64) {
    const Value dword = resize_integer(b, op == Op::i2f ? Op::sext : Op::zext, b32, x);
    return resize_float(b, to, b.convert(op, to == b64 ? b64 : b32, dword));
  }
  b.float_flags = {.exact = true};
  const Value low = b.convert(Op::u2f, b64, to == b64 ? b.low32(x) : low_dword_for_one_rounding(b, op, x));
  return resize_float(b, to, b.ffma(b.convert(op, b64, b.high32(x)), f64(b, 0x1p32), low));
}

}  // namespace vkgraft::opt
