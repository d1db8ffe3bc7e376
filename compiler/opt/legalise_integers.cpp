#include "compiler/ir/unsupported.h"
#include "compiler/opt/legalise_expansions.h"

namespace vkgraft::opt {
namespace {

using namespace ir;
using enum Type;

Value widen(Builder& b, Value x) { return b.pack64(x, b.u32(0)); }

Value full_product(Builder& b, Op high, Value x, Value y) {
  const Value low = b.imul(x, y);
  return b.pack64(low, b.alu(high, x, y));
}

bool is_sign_extended(Builder& b, Value x) { return b.high32(x) == b.ashr(b.low32(x), 31); }

Value multiply_64(Builder& b, Value x, Value y) {
  const Value x_low = b.low32(x);
  const Value y_low = b.low32(y);
  if (is_sign_extended(b, x) && is_sign_extended(b, y)) return full_product(b, Op::imul_high, x_low, y_low);
  const Value low = b.imul(x_low, y_low);
  Value high = b.alu(Op::umul_high, x_low, y_low);
  high = b.iadd(high, b.imul(x_low, b.high32(y)));
  high = b.iadd(high, b.imul(b.high32(x), y_low));
  return b.pack64(low, high);
}

Value high_product(Builder& b, Value x, Value y) {
  const Value lows = widen(b, b.alu(Op::umul_high, b.low32(x), b.low32(y)));
  const Value first = b.iadd(full_product(b, Op::umul_high, b.high32(x), b.low32(y)), lows);
  const Value cross = full_product(b, Op::umul_high, b.low32(x), b.high32(y));
  const Value second = b.iadd(cross, widen(b, b.low32(first)));
  const Value highs = full_product(b, Op::umul_high, b.high32(x), b.high32(y));
  const Value sum = b.iadd(highs, widen(b, b.high32(first)));
  return b.iadd(sum, widen(b, b.high32(second)));
}

Value sign_mask(Builder& b, Value x) {
  const Value sign = b.ashr(b.high32(x), 31);
  return b.pack64(sign, sign);
}

Value highest_bit(Builder& b, Value x) {
  const Value low = b.alu(Op::find_umsb, b.low32(x));
  // The -1 of an empty high half stays -1.
  return b.alu(Op::imax, low, b.bit_or(b.alu(Op::find_umsb, b.high32(x)), 32));
}

Value saturating_sum(Builder& b, Value x, Value y) {
  const Value sum = b.iadd(x, y);
  const Value fell = b.ilt(sum, x);
  const Value overflowed = b.bit_xor(fell, b.ilt(y, b.u64(0)));
  return b.select(overflowed, b.bit_xor(sign_mask(b, x), b.u64(INT64_MAX)), sum);
}

}  // namespace

Value resize_integer(Builder& b, Op extension, Type to, Value x) {
  if (b.type(x) == to) return x;
  if (b.type(x) == b64) return b.convert(Op::trunc, to, b.low32(x));
  if (to != b64) return b.convert(to < b.type(x) ? Op::trunc : extension, to, x);
  const Value low = b.convert(extension, b32, x);
  return b.pack64(low, extension == Op::sext ? b.ashr(low, 31) : b.u32(0));
}

Value expand_64_bit(Builder& b, Op op, Values operands) {
  const Value x = operands[0];
  const Value y = operands.back();
  switch (op) {
    case Op::imul: return multiply_64(b, x, y);
    case Op::umul_high: return high_product(b, x, y);
    case Op::imul_high: {
      Value high = high_product(b, x, y);
      high = b.isub(high, b.bit_and(sign_mask(b, x), y));
      return b.isub(high, b.bit_and(sign_mask(b, y), x));
    }
    case Op::imin: return b.select(b.ilt(x, y), x, y);
    case Op::imax: return b.select(b.ilt(x, y), y, x);
    case Op::umin: return b.select(b.ult(x, y), x, y);
    case Op::umax: return b.select(b.ult(x, y), y, x);
    case Op::iabs: {
      const Value sign = sign_mask(b, x);
      return b.isub(b.bit_xor(x, sign), sign);
    }
    case Op::uadd_sat: {
      const Value sum = b.iadd(x, y);
      return b.select(b.ult(sum, x), b.u64(UINT64_MAX), sum);
    }
    case Op::usub_sat: {
      const Value difference = b.isub(x, y);
      return b.select(b.ult(x, y), b.u64(0), difference);
    }
    case Op::iadd_sat: return saturating_sum(b, x, y);
    case Op::bit_reverse: {
      const Value low = b.alu(Op::bit_reverse, b.high32(x));
      return b.pack64(low, b.alu(Op::bit_reverse, b.low32(x)));
    }
    case Op::find_umsb: return highest_bit(b, x);
    case Op::find_smsb: return highest_bit(b, b.bit_xor(x, sign_mask(b, x)));
    default: throw InternalError("an operation has no 64-bit expansion");
  }
}

Value expand_narrow(Builder& b, Op op, unsigned bits, Values operands) {
  const Value x = operands[0];
  const Value y = operands.back();
  const uint32_t ones = (1U << bits) - 1;
  switch (op) {
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return b.alu(op, x, b.bit_and(y, bits - 1));
    case Op::umul_high:
    case Op::imul_high: return b.lshr(b.imul(x, y), bits);
    case Op::uadd_sat: return b.alu(Op::umin, b.iadd(x, y), b.u32(ones));
    case Op::iadd_sat: {
      const Value not_too_low = b.alu(Op::imax, b.iadd(x, y), b.u32(~(ones / 2)));
      return b.alu(Op::imin, not_too_low, b.u32(ones / 2));
    }
    case Op::bit_reverse: return b.lshr(b.alu(op, x), 32 - bits);
    case Op::udiv:
    case Op::urem:
    case Op::sdiv:
    case Op::srem:
    case Op::smod: return expand_division(b, op, x, y, bits);
    default: return operands.size() == 1 ? b.alu(op, x) : b.alu(op, x, y);
  }
}

}  // namespace vkgraft::opt
