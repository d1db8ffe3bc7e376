#include <bit>

#include "compiler/ir/fold.h"
#include "compiler/ir/simplify.h"

// With m = ceil(2^p / d), floor(n * m / 2^p) equals floor(n / d) while n * (m * d - 2^p) stays below 2^p.
namespace vkgraft::ir {
namespace {

struct Reciprocal {
  uint64_t multiplier;  // Up to 33 bits.
  unsigned shift;       // After taking the product's high dword.
};

// The divisor is below 2^31, so the search ends by a shift of 31.
Reciprocal find_reciprocal(uint64_t divisor, uint64_t largest_dividend) {
  for (unsigned shift = 0;; ++shift) {
    const uint64_t power = uint64_t{1} << (32 + shift);
    const uint64_t multiplier = power / divisor + 1;
    if (largest_dividend * (multiplier * divisor - power) < power) return {multiplier, shift};
  }
}

Value unsigned_quotient(Builder& b, Value dividend, uint32_t divisor) {
  if (b.upper_bound(dividend) < divisor) return b.u32(0);
  if (std::has_single_bit(divisor)) return b.lshr(dividend, std::countr_zero(divisor));
  if (divisor > INT32_MAX) return b.select(b.ult(dividend, divisor), b.u32(0), b.u32(1));
  const auto [multiplier, shift] = find_reciprocal(divisor, b.upper_bound(dividend));
  if (multiplier <= UINT32_MAX) return b.lshr(b.alu(Op::umul_high, dividend, b.u32(multiplier)), shift);
  if (divisor % 2 == 0) return unsigned_quotient(b, b.lshr(dividend, 1), divisor / 2);
  // The multiplier rounded down fits a dword, and is right for the dividend plus one.
  const uint64_t smaller = (uint64_t{1} << (31 + shift)) / divisor;
  return b.lshr(b.alu(Op::umul_high, b.alu(Op::uadd_sat, dividend, b.u32(1)), b.u32(smaller)), shift - 1);
}

// Rounds towards zero.
Value signed_quotient(Builder& b, Value dividend, uint32_t magnitude) {
  if (magnitude == 1) return dividend;
  if (std::has_single_bit(magnitude)) {
    const unsigned shift = std::countr_zero(magnitude);
    const Value bias = b.lshr(shift == 1 ? dividend : b.ashr(dividend, 31), 32 - shift);
    return b.ashr(b.iadd(dividend, bias), shift);
  }
  const auto [multiplier, shift] = find_reciprocal(magnitude, uint64_t{1} << 31);
  Value product = b.alu(Op::imul_high, dividend, b.u32(multiplier));
  if (multiplier > INT32_MAX) product = b.iadd(product, dividend);
  return b.iadd(b.ashr(product, shift), b.lshr(dividend, 31));
}

Value divide_unsigned(Builder& b, bool quotient, Value dividend, uint32_t divisor) {
  if (quotient) return unsigned_quotient(b, dividend, divisor);
  if (std::has_single_bit(divisor)) return b.bit_and(dividend, divisor - 1);
  return b.isub(dividend, b.imul(unsigned_quotient(b, dividend, divisor), divisor));
}

Value divide_signed(Builder& b, Op op, Value dividend, int64_t divisor) {
  const auto magnitude = static_cast<uint32_t>(divisor < 0 ? -divisor : divisor);
  const bool needs_no_sign = b.upper_bound(dividend) <= INT32_MAX || (op == Op::smod && std::has_single_bit(magnitude));
  if (divisor > 0 && needs_no_sign) return divide_unsigned(b, op == Op::sdiv, dividend, magnitude);
  const Value quotient = signed_quotient(b, dividend, magnitude);
  if (op == Op::sdiv) return divisor < 0 ? b.ineg(quotient) : quotient;
  const Value rest = b.isub(dividend, b.imul(quotient, magnitude));
  if (op == Op::srem) return rest;
  const Value wrong_sign = divisor < 0 ? b.ilt(b.u32(0), rest) : b.ilt(rest, b.u32(0));
  return b.select(wrong_sign, b.iadd(rest, divisor), rest);
}

}  // namespace

Value divide_by_constant(Builder& b, Op op, Value dividend, uint64_t divisor) {
  const Type type = b.type(dividend);
  const bool is_unsigned = op == Op::udiv || op == Op::urem;
  if (divisor == 0 || type == Type::b16x2) return Value::none;
  if (type == Type::b64) {
    if (!is_unsigned || !std::has_single_bit(divisor)) return Value::none;
    return op == Op::udiv ? b.lshr(dividend, std::countr_zero(divisor)) : b.bit_and(dividend, divisor - 1);
  }
  const Value wide = b.convert(is_unsigned ? Op::zext : Op::sext, Type::b32, dividend);
  const Value result = is_unsigned ? divide_unsigned(b, op == Op::udiv, wide, divisor)
                                   : divide_signed(b, op, wide, sign_extend(divisor, bit_size(type)));
  return b.convert(Op::trunc, type, result);
}

}  // namespace vkgraft::ir
