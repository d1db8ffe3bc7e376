#include "compiler/ir/simplify.h"
#include "compiler/opt/legalise_expansions.h"

namespace vkgraft::opt {
namespace {

using namespace ir;
using enum Type;

struct Division {
  Value quotient;
  Value remainder;
};

// The dividend plus a half lies so far from any multiple of the divisor that a float's errors cannot cross one.
constexpr uint32_t kLargestFloatDividend = 1 << 20;

Division divide_32(Builder& b, Value dividend, Value divisor, unsigned bits) {
  b.float_flags = {.exact = true};
  const Value inverse = b.alu(Op::frcp, b.convert(Op::u2f, b32, divisor));
  if (bits < 32 || b.upper_bound(dividend) <= kLargestFloatDividend) {
    const Value centred = b.fadd(b.convert(Op::u2f, b32, dividend), b.f32(0.5F));
    const Value quotient = b.convert(Op::f2u, b32, b.fmul(centred, inverse));
    return {quotient, b.isub(dividend, b.imul(quotient, divisor))};
  }
  // An estimate of 2^32 / divisor that is never too high, and one Newton step. The quotient is then at most 2 short.
  constexpr float kBelowTwoToThe32 = 0x1.fffffcp31F;
  Value scaled = b.convert(Op::f2u, b32, b.fmul(inverse, b.f32(kBelowTwoToThe32)));
  scaled = b.iadd(scaled, b.alu(Op::umul_high, scaled, b.imul(b.ineg(divisor), scaled)));
  Value quotient = b.alu(Op::umul_high, dividend, scaled);
  Value remainder = b.isub(dividend, b.imul(quotient, divisor));
  for (int step = 0; step < 2; ++step) {
    const Value is_short = b.alu(Op::uge, remainder, divisor);
    quotient = b.select(is_short, b.iadd(quotient, 1), quotient);
    remainder = b.select(is_short, b.isub(remainder, divisor), remainder);
  }
  return {quotient, remainder};
}

// One bit a step: the dividend moves up into the remainder, and the quotient's bits fill the room that it leaves.
Division divide_bit_by_bit(Builder& b, Value dividend, Value divisor) {
  const ConstructId done = b.begin_block();
  const Values state = b.begin_loop(std::array{dividend, b.u64(0), b.u32(64)}, ControlHint::keep);
  const Value bits = state[0];
  const Value rest = state[1];
  const Value steps_left = b.isub(state[2], b.u32(1));
  const Value top = b.pack64(b.lshr(b.high32(bits), 31), b.u32(0));
  const Value grown = b.bit_or(b.shl(rest, 1), top);
  const Value fits = b.alu(Op::uge, grown, divisor);
  const Value remainder = b.select(fits, b.isub(grown, divisor), grown);
  const Value new_bit = b.pack64(b.select(fits, b.u32(1), b.u32(0)), b.u32(0));
  const Value quotient = b.bit_or(b.shl(bits, 1), new_bit);
  b.break_if(b.ieq(steps_left, 0), done, std::array{quotient, remainder});
  b.end_loop(std::array{quotient, remainder, steps_left});
  const Values results = b.end_block();
  return {results[0], results[1]};
}

Division divide_64(Builder& b, Value dividend, Value divisor) {
  const Value high = b.high32(dividend);
  b.begin_if(b.ieq(b.bit_or(high, b.high32(divisor)), 0), ControlHint::keep);
  const Value low = b.low32(dividend);
  const Division small = divide_32(b, low, b.low32(divisor), 32);
  b.begin_else(std::array{b.pack64(small.quotient, b.u32(0)), b.pack64(small.remainder, b.u32(0))});
  const Division large = b.reachable() ? divide_bit_by_bit(b, dividend, divisor) : Division{dividend, dividend};
  const Values results = b.end_if(std::array{large.quotient, large.remainder});
  return {results[0], results[1]};
}

Value magnitude(Builder& b, Value x) {
  return b.type(x) == b64 ? expand_64_bit(b, Op::iabs, Values(&x, 1)) : b.alu(Op::iabs, x);
}

bool is_never_negative(const Builder& b, Value x) { return b.type(x) == b32 && b.upper_bound(x) <= INT32_MAX; }

}  // namespace

Value expand_division(Builder& b, Op op, Value dividend, Value divisor, unsigned bits) {
  const Type type = b.type(dividend);
  if (const auto constant = b.constant_bits(divisor); constant && b.switches()[Switch::divide_by_constant]) {
    if (const Value result = divide_by_constant(b, op, dividend, *constant); result != Value::none) return result;
  }
  const auto divide = [&](Value x, Value y) { return type == b64 ? divide_64(b, x, y) : divide_32(b, x, y, bits); };
  if (op == Op::udiv || op == Op::urem || (is_never_negative(b, dividend) && is_never_negative(b, divisor))) {
    const Division result = divide(dividend, divisor);
    return op == Op::udiv || op == Op::sdiv ? result.quotient : result.remainder;
  }

  const Value positive_dividend = magnitude(b, dividend);
  const Division result = divide(positive_dividend, magnitude(b, divisor));
  const auto sign_of = [&](Value x) { return b.ashr(x, bit_size(type) - 1); };
  const auto with_sign = [&](Value x, Value sign) { return b.isub(b.bit_xor(x, sign), sign); };
  const Value signs_differ = sign_of(b.bit_xor(dividend, divisor));
  if (op == Op::sdiv) return with_sign(result.quotient, signs_differ);
  const Value remainder = with_sign(result.remainder, sign_of(dividend));
  if (op == Op::srem) return remainder;
  const Value wrapped = b.iadd(remainder, b.bit_and(divisor, signs_differ));
  return b.select(b.ieq(remainder, 0), remainder, wrapped);
}

}  // namespace vkgraft::opt
