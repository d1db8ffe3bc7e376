#include "compiler/ir/fold.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "compiler/ir/float_bits.h"

namespace vkgraft::ir {
namespace {

using Bits = std::optional<uint64_t>;
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

uint64_t clamp_signed(Wide value, unsigned width) {
  const Wide limit = Wide{1} << (width - 1);
  return static_cast<uint64_t>(std::clamp(value, -limit, limit - 1));
}

uint64_t clamp_unsigned(Wide value, unsigned width) {
  return static_cast<uint64_t>(std::clamp(value, Wide{0}, (Wide{1} << width) - 1));
}

uint64_t dot_product(const Computation& c) {
  const bool is_signed = c.op == Op::sdot4 || c.op == Op::sdot2;
  const unsigned width = c.op == Op::udot4 || c.op == Op::sdot4 ? 8 : 16;
  const auto field = [&](uint64_t bits, unsigned size) {
    return is_signed ? sign_extend(bits, size) : static_cast<int64_t>(bits & ((uint64_t{1} << size) - 1));
  };
  int64_t sum = field(c.operands[2], 32);
  for (unsigned at = 0; at < 32; at += width)
    sum += field(c.operands[0] >> at, width) * field(c.operands[1] >> at, width);
  if (c.payload == 0) return sum;
  return is_signed ? clamp_signed(sum, 32) : clamp_unsigned(sum, 32);
}

uint64_t reverse_bits(uint64_t bits, unsigned width) {
  uint64_t result = 0;
  for (unsigned bit = 0; bit < width; ++bit) result |= ((bits >> bit) & 1) << (width - 1 - bit);
  return result;
}

uint64_t signed_field(uint64_t bits, unsigned offset, unsigned count) {
  return count == 0 ? 0 : sign_extend(sign_extend(bits, 32) >> offset, count);
}

Bits divide(Op op, Wide a, Wide b) {
  if (b == 0) return std::nullopt;
  if (op == Op::udiv || op == Op::sdiv) return static_cast<uint64_t>(a / b);
  const Wide rest = a % b;
  return static_cast<uint64_t>(op == Op::smod && rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest);
}

Bits evaluate_integer(const Computation& c) {
  const auto [a, b, third] = c.operands;
  const unsigned width = bit_size(c.operand_type);
  const int64_t signed_a = sign_extend(a, width);
  const int64_t signed_b = sign_extend(b, width);
  const unsigned count = b & (width - 1);
  switch (c.op) {
    case Op::pack64: return a | b << 32;
    case Op::pack16: return a | b << 16;
    case Op::high32: return a >> 32;
    case Op::half: return a >> (16 * c.payload);
    case Op::low32:
    case Op::bitcast:
    case Op::zext:
    case Op::trunc: return a;
    case Op::sext: return signed_a;
    case Op::select: return a != 0 ? b : third;
    case Op::iadd: return a + b;
    case Op::isub: return a - b;
    case Op::imul:
    case Op::umul24:
    case Op::imul24: return a * b;
    case Op::umul_high: return static_cast<uint64_t>((UnsignedWide{a} * b) >> width);
    case Op::imul_high: return static_cast<uint64_t>((Wide{signed_a} * signed_b) >> width);
    case Op::udiv:
    case Op::urem: return divide(c.op, a, b);
    case Op::sdiv:
    case Op::srem:
    case Op::smod: return divide(c.op, signed_a, signed_b);
    case Op::iabs: return signed_a < 0 ? 0 - a : a;
    case Op::imin: return std::min(signed_a, signed_b);
    case Op::imax: return std::max(signed_a, signed_b);
    case Op::umin: return std::min(a, b);
    case Op::umax: return std::max(a, b);
    case Op::uadd_sat: return clamp_unsigned(Wide{a} + b, width);
    case Op::usub_sat: return clamp_unsigned(Wide{a} - b, width);
    case Op::iadd_sat: return clamp_signed(Wide{signed_a} + signed_b, width);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::bit_not: return ~a;
    case Op::shl: return a << count;
    case Op::lshr: return a >> count;
    case Op::ashr: return signed_a >> count;
    case Op::ubfe: return (a >> count) & ((uint64_t{1} << (third & 31)) - 1);
    case Op::sbfe: return signed_field(a, count, third & 31);
    case Op::bit_select: return (a & b) | (~a & third);
    case Op::bit_reverse: return reverse_bits(a, width);
    case Op::bit_count: return std::popcount(a);
    case Op::find_lsb: return a == 0 ? -1 : std::countr_zero(a);
    case Op::find_umsb: return 63 - std::countl_zero(a);
    case Op::find_smsb: return 63 - std::countl_zero(static_cast<uint64_t>(signed_a < 0 ? ~signed_a : signed_a));
    case Op::udot4:
    case Op::sdot4:
    case Op::udot2:
    case Op::sdot2: return dot_product(c);
    case Op::ieq: return a == b;
    case Op::ine: return a != b;
    case Op::ilt: return signed_a < signed_b;
    case Op::ige: return signed_a >= signed_b;
    case Op::ult: return a < b;
    case Op::uge: return a >= b;
    case Op::mask_count: return a == 0 ? Bits(0) : std::nullopt;
    case Op::inverse_ballot: return a == 0 || a == UINT64_MAX ? Bits(a) : std::nullopt;
    default: return std::nullopt;
  }
}

// An inexact sum gets an odd last bit, so that rounding it again to a narrower type rounds the true sum.
double add_rounding_to_odd(double a, double b) {
  const double sum = a + b;
  if (!std::isfinite(sum)) return sum;
  const double part_of_b = sum - a;
  const double error = (a - (sum - part_of_b)) + (b - part_of_b);
  if (error == 0 || (std::bit_cast<uint64_t>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

double integer_rounding_to_odd(uint64_t value) {
  const int dropped = std::max(11 - std::countl_zero(value), 0);
  const uint64_t kept = value >> dropped;
  return std::ldexp(static_cast<double>(kept | (kept << dropped != value ? 1 : 0)), dropped);
}

// -0 is less than +0, and a NaN loses.
double minimum(double a, double b) { return std::isnan(a) || b < a || (b == a && std::signbit(b)) ? b : a; }

double round_to_even(double value) {
  return std::isfinite(value) ? std::copysign(value - std::remainder(value, 1.0), value) : value;
}

// Exact at the quarters, as the hardware is.
double sine_of_turns(double turns) {
  const double angle = std::remainder(turns, 1.0);
  const double mirrored = std::fabs(angle) > 0.25 ? std::copysign(0.5, angle) - angle : angle;
  return std::sin(2 * std::numbers::pi * mirrored);
}

class FloatFolder {
 public:
  FloatFolder(const Computation& computation, FloatMode mode) : c_(computation), mode_(mode) {}

  Bits run() const {
    const uint64_t bits = c_.operands[0];
    const uint64_t sign = uint64_t{1} << (bit_size(c_.operand_type) - 1);
    switch (c_.op) {
      case Op::fneg: return bits ^ sign;
      case Op::fabs: return bits & ~sign;
      case Op::u2f: return result(from_integer(bits));
      case Op::i2f:
        if ((bits & sign) == 0) return result(from_integer(bits));
        return result(-from_integer((0 - bits) & bit_mask(c_.operand_type)));
      default: return arithmetic(operand(0), operand(1));
    }
  }

 private:
  Bits arithmetic(double a, double b) const {
    const bool is_double = c_.type == Type::b64;
    switch (c_.op) {
      case Op::fadd: return result(is_double ? a + b : add_rounding_to_odd(a, b));
      case Op::fmul: return result(a * b);
      case Op::fmul_legacy: return result(a == 0 || b == 0 ? 0.0 : a * b);
      case Op::ffma: return result(is_double ? std::fma(a, b, operand(2)) : add_rounding_to_odd(a * b, operand(2)));
      case Op::ffma_legacy: return result(add_rounding_to_odd(a == 0 || b == 0 ? 0.0 : a * b, operand(2)));
      case Op::fdiv: return result(a / b);
      case Op::fsat: return result(a > 0 ? std::min(a, 1.0) : 0.0);
      case Op::fmin: return result(minimum(a, b));
      case Op::fmax: return result(-minimum(-a, -b));
      case Op::frcp: return result(1 / a);
      case Op::frsq: return result(1 / std::sqrt(a));
      case Op::fsqrt: return result(std::sqrt(a));
      case Op::fexp2: return result(std::exp2(a));
      case Op::flog2: return result(std::log2(a));
      case Op::fsin_turns: return result(sine_of_turns(a));
      case Op::fcos_turns: return result(sine_of_turns(0.25 - std::fabs(std::remainder(a, 1.0))));
      case Op::ffloor: return result(std::floor(a));
      case Op::fceil: return result(std::ceil(a));
      case Op::ftrunc: return result(std::trunc(a));
      case Op::fround_even: return result(round_to_even(a));
      case Op::ffract: return fraction(a);
      case Op::fldexp: return result(std::ldexp(a, clamped_exponent()));
      case Op::frexp_mant:
      case Op::frexp_exp: return split(a);
      case Op::feq: return a == b;
      case Op::flt: return a < b;
      case Op::fge: return a >= b;
      case Op::flg: return std::islessgreater(a, b);
      case Op::fordered: return !std::isunordered(a, b);
      case Op::f2f: return result(a);
      case Op::pack_half_rtz: return half_towards_zero(a) | half_towards_zero(b) << 16;
      case Op::f2i: return clamp_signed(to_integer(a), bit_size(c_.type));
      case Op::f2u: return clamp_unsigned(to_integer(a), bit_size(c_.type));
      default: return std::nullopt;
    }
  }

  double from_integer(uint64_t value) const {
    return c_.type == Type::b64 ? static_cast<double>(value) : integer_rounding_to_odd(value);
  }

  uint64_t flushed(Type type, uint64_t bits) const {
    const bool keep = type == Type::b32 ? mode_.keep_denormals_32 : mode_.keep_denormals_16_64;
    return keep ? bits : flush_denormal(type, bits);
  }

  double operand(unsigned position) const {
    return decode_float(c_.operand_type, flushed(c_.operand_type, c_.operands[position]));
  }

  Bits result(double value) const {
    const bool to_zero = c_.type == Type::b32 ? mode_.round_to_zero_32 : mode_.round_to_zero_16_64;
    if (to_zero && c_.type == Type::b64) return std::nullopt;  // The host has rounded it to nearest already.
    if (std::isnan(value)) value = NAN;
    return flushed(c_.type, encode_float(c_.type, value, to_zero ? Rounding::towards_zero : Rounding::nearest_even));
  }

  uint64_t half_towards_zero(double value) const {
    return flushed(Type::b16, encode_float(Type::b16, value, Rounding::towards_zero));
  }

  // The hardware stays below 1 where a tiny negative number would round up to it.
  Bits fraction(double value) const {
    const Bits bits = result(value - std::floor(value));
    return bits == encode_float(c_.type, 1.0) ? Bits(*bits - 1) : bits;
  }

  Bits split(double value) const {
    int exponent = 0;
    const double mantissa = std::isfinite(value) ? std::frexp(value, &exponent) : value;
    return c_.op == Op::frexp_exp ? Bits(exponent) : result(mantissa);
  }

  // Far enough to leave the type's range, but for the narrow types not a double's.
  int clamped_exponent() const {
    const int64_t limit = c_.type == Type::b64 ? 4096 : 512;
    return static_cast<int>(std::clamp(sign_extend(c_.operands[1], 32), -limit, limit));
  }

  static Wide to_integer(double value) {
    return std::isnan(value) ? 0 : static_cast<Wide>(std::clamp(value, -0x1p65, 0x1p65));
  }

  const Computation& c_;
  FloatMode mode_;
};

Bits evaluate_scalar(const Computation& c, FloatMode mode) {
  const Bits bits = has_float_flags(c.op) ? FloatFolder(c, mode).run() : evaluate_integer(c);
  return bits ? Bits(*bits & bit_mask(c.type)) : bits;
}

Bits evaluate_half(Computation c, FloatMode mode, unsigned shift) {
  c.type = c.operand_type = Type::b16;
  for (uint64_t& operand : c.operands) operand = (operand >> shift) & bit_mask(Type::b16);
  return evaluate_scalar(c, mode);
}

}  // namespace

std::optional<uint64_t> evaluate(const Computation& computation, FloatMode mode) {
  if (computation.type != Type::b16x2 || computation.operand_type != Type::b16x2) {
    return evaluate_scalar(computation, mode);
  }
  const Bits low = evaluate_half(computation, mode, 0);
  const Bits high = evaluate_half(computation, mode, 16);
  return low && high ? Bits(*low | *high << 16) : std::nullopt;
}

}  // namespace vkgraft::ir
