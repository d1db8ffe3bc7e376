// The functions for which Maths has shorter formulas than RADV. An invariant position must have the driver's bits, so
// exact arithmetic takes the driver's coefficients and rounds where it rounds, half floats included.
#include <numbers>

#include "compiler/spirv/maths.h"

namespace vkgraft::spirv {
namespace {

constexpr float kHalfPi = std::numbers::pi_v<float> / 2;

// The highest power comes first. Each is in x * x.
constexpr double kAsinNumerator[] = {-8.6563630030e-03F, -4.2743422091e-02F, 1.6666586697e-01F};
constexpr double kAsinDenominator[] = {-7.0662963390e-01F, 1};
constexpr double kExactAtanOverX[] = {-0.0121323213173444F, 0.0536813784310406F,  -0.1173503194786851F,
                                      0.1938924977115610F,  -0.3326756418091246F, 0.9999793128310355F};

}  // namespace

// pi/2 - sqrt(1 - |x|) times a cubic in |x|, with the sign of x.
Value Maths::exact_asin_from_root(Value x, float square_term, float cube_term) {
  const Value magnitude = b.fabs(x);
  const double cubic[] = {cube_term, square_term, kHalfPi / 2 - 1, kHalfPi};
  const Value root = sqrt(b.fsub(like(x, 1), magnitude));
  const Value angle = minus_product(like(x, kHalfPi), root, polynomial(magnitude, cubic));
  return b.fmul(sign(x), angle);
}

Value Maths::exact_asin(Value x) {
  const Value square = b.fmul(x, x);
  const Value numerator = b.fmul(square, polynomial(square, kAsinNumerator));
  const Value near_zero = fma(x, divide(numerator, polynomial(square, kAsinDenominator)), x);
  const Value near_one = exact_asin_from_root(x, 0.086566724F, -0.03102955F);
  return b.select(less(b.fabs(x), like(x, 0.5)), near_zero, near_one);
}

Value Maths::exact_acos(Value x) {
  const Value asin = exact_asin_from_root(b.convert(Op::f2f, ir::Type::b32, x), 0.08132463F, -0.02363318F);
  return b.fsub(like(x, kHalfPi), b.convert(Op::f2f, b.type(x), asin));
}

Value Maths::exact_atan(Value x) {
  const Value is_shallow = b.alu(Op::fge, like(x, 1), b.fabs(x));
  const Value ratio = b.select(is_shallow, x, reciprocal(x));
  const Value start = b.select(is_shallow, like(x, 0), like(x, -kHalfPi));
  return with_sign_of(fma(b.fabs(ratio), polynomial(b.fmul(ratio, ratio), kExactAtanOverX), start), x);
}

// A point on the left is turned by a quarter first. Equal sides have the ratio 1, even where they are 0 or infinite.
Value Maths::exact_atan2(Value y, Value x) {
  const Value zero = like(x, 0);
  const Value one = like(x, 1);
  const Value is_left = b.alu(Op::fge, zero, x);
  const Value opposite = b.select(is_left, b.fabs(x), y);
  const Value adjacent = b.select(is_left, y, b.fabs(x));

  const Value too_large_to_invert = like(x, b.type(x) == ir::Type::b16 ? 0x1p14 : 1e18);
  const Value shrink = b.select(b.alu(Op::fge, b.fabs(adjacent), too_large_to_invert), like(x, 0.25), one);
  const Value inverse = reciprocal(b.fmul(adjacent, shrink));
  const Value ratio = b.fmul(b.fabs(b.fmul(opposite, shrink)), b.fabs(inverse));
  const Value turned = exact_atan(b.select(b.alu(Op::feq, b.fabs(x), b.fabs(y)), one, ratio));
  const Value angle = fma(b.select(is_left, one, zero), like(x, kHalfPi), turned);
  return b.select(less(b.alu(Op::fmin, y, inverse), zero), b.fneg(angle), angle);
}

// Zeros and NaNs pass through.
Value Maths::exact_tanh(Value x) {
  const double saturated = b.type(x) == ir::Type::b16 ? 4.2 : 10;
  const Value bounded = clamp(x, like(x, -saturated), like(x, saturated));
  const Value rising = exp(bounded);
  const Value falling = exp(b.fneg(bounded));
  const Value difference = b.fsub(rising, falling);
  const Value quotient = divide(difference, b.fadd(rising, falling));
  return b.select(less(like(x, 0), b.fabs(x)), quotient, scale(x, 1));
}

}  // namespace vkgraft::spirv
