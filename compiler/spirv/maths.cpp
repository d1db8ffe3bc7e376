#include "compiler/spirv/maths.h"

#include <limits>
#include <numbers>

namespace vkgraft::spirv {
namespace {

using std::numbers::pi;

// Fitted for the least relative error, which is below 1e-4. The highest power comes first.
constexpr double kAtanOverX[] = {-0.0134801078, 0.0574764113, -0.121238284,
                                 0.195635645,   -0.332994562, 0.999995629};  // In x * x, for x up to 1.
constexpr double kAsinOverX[] = {0.0959879874, 0.164538868, 1.00003106};     // In x * x, for x up to 1/2.
constexpr double kAcosOverRoot[] = {-0.0186161645, 0.0740928632, -0.212052374,
                                    1.57072541};  // acos(x) / sqrt(1 - x), for x from 0 to 1.

// Half floats have too few bits for the steps of these functions.
template <typename Formula>
Value in_single_precision(ir::Builder& b, Value x, Formula formula) {
  return b.convert(Op::f2f, b.type(x), formula(b.convert(Op::f2f, ir::Type::b32, x)));
}

}  // namespace

// For doubles, legalising takes other steps than RADV does, and the last bit can differ.
Value Maths::divisor_or_radicand(Value x) {
  if (b.type(x) == ir::Type::b64 && (context_.entry(Instruction(context_.position)[2]).traits & kInvariant) != 0) {
    unsupported("an invariant quotient or root of doubles");
  }
  return x;
}

Value Maths::divide(Value x, Value y) {
  return b.type(x) == ir::Type::b64 ? b.alu(Op::fdiv, x, divisor_or_radicand(y)) : b.fmul(x, reciprocal(y));
}

// Starting at the last term saves a multiplication where that is a homogeneous coordinate's 1.
Value Maths::dot(Values x, Values y) {
  const auto term = [&](size_t i) { return b.float_flags.exact ? i : x.size() - 1 - i; };
  Value sum = b.fmul(x[term(0)], y[term(0)]);
  for (size_t i = 1; i < x.size(); ++i) sum = fma(x[term(i)], y[term(i)], sum);
  return sum;
}

Value Maths::sign_bit(Value x) { return b.bit_and(x, uint64_t{1} << (bit_size(b.type(x)) - 1)); }

Value Maths::with_sign_of(Value magnitude, Value x) {
  if (b.type(x) == ir::Type::b32) return b.alu(Op::bit_select, b.u32(INT32_MAX), magnitude, x);
  return b.bit_or(b.fabs(magnitude), sign_bit(x));
}

Value Maths::sign(Value x) {
  if (b.type(x) == ir::Type::b32) {
    const Value zero_or_infinite = b.alu(Op::fmul_legacy, x, like(x, std::numeric_limits<double>::infinity()));
    return clamp(zero_or_infinite, like(x, -1), like(x, 1));
  }
  const Value zero = like(x, 0);
  return b.select(b.alu(Op::flg, x, zero), with_sign_of(like(x, 1), x), zero);
}

Value Maths::clamp(Value x, Value low, Value high) {
  if (low == like(x, 0) && high == like(x, 1)) return b.alu(Op::fsat, x);
  return b.alu(Op::fmin, b.alu(Op::fmax, x, low), high);
}

Value Maths::mix(Value x, Value y, Value t) {
  const bool by_weights = b.is_constant(t) && !b.float_flags.exact;
  if (b.float_flags.exact && !split_fma_) return fma(y, t, minus_product(x, x, t));
  if (by_weights || b.float_flags.exact) return fma(y, t, b.fmul(x, b.fsub(like(t, 1), t)));
  return fma(b.fsub(y, x), t, x);
}

Value Maths::smooth_step(Value low, Value high, Value x) {
  const Value distance = b.fsub(x, low);
  const Value t = b.alu(Op::fsat, divide(distance, b.fsub(high, low)));
  return b.fmul(t, b.fmul(t, fma(like(x, -2), t, like(x, 3))));
}

Value Maths::exp(Value x) { return b.alu(Op::fexp2, scale(x, std::numbers::log2e)); }
Value Maths::log(Value x) { return scale(b.alu(Op::flog2, x), std::numbers::ln2); }

// Games rely on pow(0, 0) being 1, as it is with RADV.
Value Maths::pow(Value x, Value y) {
  const Op multiply = b.type(x) == ir::Type::b32 ? Op::fmul_legacy : Op::fmul;
  return b.alu(Op::fexp2, b.alu(multiply, b.alu(Op::flog2, x), y));
}

Value Maths::sin(Value x) { return b.alu(Op::fsin_turns, scale(x, 0.5 / pi)); }
Value Maths::cos(Value x) { return b.alu(Op::fcos_turns, scale(x, 0.5 / pi)); }

Value Maths::tan(Value x) {
  const Value sine = sin(x);
  return divide(sine, cos(x));
}

Value Maths::polynomial(Value x, std::span<const double> coefficients) {
  Value sum = like(x, coefficients[0]);
  for (const double coefficient : coefficients.subspan(1)) sum = fma(sum, x, like(x, coefficient));
  return sum;
}

Value Maths::acos_of_magnitude(Value x) {
  const Value magnitude = b.fabs(x);
  const Value root = sqrt(b.fsub(like(x, 1), magnitude));
  return b.fmul(root, polynomial(magnitude, kAcosOverRoot));
}

Value Maths::asin(Value narrow) {
  return in_single_precision(b, narrow, [&](Value x) {
    if (b.float_flags.exact) return exact_asin(x);
    const Value near_zero = b.fmul(x, polynomial(b.fmul(x, x), kAsinOverX));
    const Value near_one = with_sign_of(b.fsub(like(x, pi / 2), acos_of_magnitude(x)), x);
    return b.select(less(b.fabs(x), like(x, 0.5)), near_zero, near_one);
  });
}

Value Maths::acos(Value narrow) {
  if (b.float_flags.exact) return exact_acos(narrow);
  return in_single_precision(b, narrow, [&](Value x) {
    const Value angle = acos_of_magnitude(x);
    const Value mirrored = b.fsub(like(x, pi), angle);
    return b.select(less(x, like(x, 0)), mirrored, angle);
  });
}

Value Maths::atan_of_ratio(Value ratio) { return b.fmul(ratio, polynomial(b.fmul(ratio, ratio), kAtanOverX)); }

Value Maths::atan(Value narrow) {
  if (b.float_flags.exact) return exact_atan(narrow);
  return in_single_precision(b, narrow, [&](Value x) {
    const Value magnitude = b.fabs(x);
    const Value is_steep = less(like(x, 1), magnitude);
    const Value angle = atan_of_ratio(b.select(is_steep, reciprocal(magnitude), magnitude));
    return with_sign_of(b.select(is_steep, b.fsub(like(x, pi / 2), angle), angle), x);
  });
}

// Finds the angle in the first octant, then mirrors it into place.
Value Maths::atan2(Value narrow_y, Value narrow_x) {
  if (b.float_flags.exact) return exact_atan2(narrow_y, narrow_x);
  const Value x = b.convert(Op::f2f, ir::Type::b32, narrow_x);
  return in_single_precision(b, narrow_y, [&](Value y) {
    const Value across = b.fabs(x);
    const Value up = b.fabs(y);
    // The reciprocal of a number above 2^126 would be flushed to zero, so both sides are quartered.
    const Value shorter = scale(b.alu(Op::fmin, across, up), 0.25);
    const Value longer = scale(b.alu(Op::fmax, across, up), 0.25);
    const Value ratio = b.alu(Op::fsat, b.fmul(shorter, reciprocal(longer)));  // 0 at the origin.
    Value angle = atan_of_ratio(ratio);
    const Value steep = b.fsub(like(x, pi / 2), angle);
    angle = b.select(less(across, up), steep, angle);
    const Value backward = b.fsub(like(x, pi), angle);
    return with_sign_of(b.select(less(x, like(x, 0)), backward, angle), y);
  });
}

Value Maths::sinh(Value x) {
  const Value rising = exp(x);
  return scale(b.fsub(rising, exp(b.fneg(x))), 0.5);
}

Value Maths::cosh(Value x) {
  const Value rising = exp(x);
  return scale(b.fadd(rising, exp(b.fneg(x))), 0.5);
}

// (1 - e) / (1 + e) with e = exp(-2 |x|), which cannot overflow.
Value Maths::tanh(Value narrow) {
  if (b.float_flags.exact) return exact_tanh(narrow);
  return in_single_precision(b, narrow, [&](Value x) {
    const Value e = b.alu(Op::fexp2, scale(b.fabs(x), -2 * std::numbers::log2e));
    const Value difference = b.fsub(like(x, 1), e);
    return with_sign_of(divide(difference, b.fadd(like(x, 1), e)), x);
  });
}

Value Maths::asinh(Value x) {
  const Value root = sqrt(fma(x, x, like(x, 1)));
  return with_sign_of(log(b.fadd(b.fabs(x), root)), x);
}

Value Maths::acosh(Value x) { return log(b.fadd(x, sqrt(fma(x, x, like(x, -1))))); }

Value Maths::atanh(Value x) {
  const Value above = b.fadd(like(x, 1), x);
  return scale(log(divide(above, b.fsub(like(x, 1), x))), 0.5);
}

Value Maths::minor(const Value* matrix, uint32_t size, uint32_t row, uint32_t column) {
  std::array<Value, (kMaxComponents - 1) * (kMaxComponents - 1)> rest = {};
  uint32_t count = 0;
  for (uint32_t i = 0; i < size * size; ++i) {
    if (i / size != column && i % size != row) rest[count++] = matrix[i];
  }
  return determinant(rest.data(), size - 1);
}

// Expands along the first column, two terms at a time.
Value Maths::determinant(const Value* matrix, uint32_t size) {
  if (size == 1) return matrix[0];
  const auto term = [&](uint32_t row) { return b.fmul(matrix[row], minor(matrix, size, row, 0)); };
  const auto pair = [&](uint32_t row) {
    const Value first = term(row);
    return row + 1 < size ? b.fsub(first, term(row + 1)) : first;
  };
  const Value upper = pair(0);
  return size == 2 ? upper : b.fadd(upper, pair(2));
}

}  // namespace vkgraft::spirv
