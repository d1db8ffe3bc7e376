#pragma once

#include "compiler/spirv/context.h"

namespace vkgraft::spirv {

// Floating-point formulas, under the builder's current flags. A position that is invariant must equal the driver's bit
// for bit, so sums, products and their fusing are ordered as RADV orders them.
class Maths {
 public:
  explicit Maths(Context& c) : b(c.b), context_(c), split_fma_(c.source.workarounds.split_fma) {}

  Value like(Value x, double number) { return b.float_constant(b.type(x), number); }
  Value scale(Value x, double factor) { return b.fmul(x, like(x, factor)); }
  Value fma(Value x, Value y, Value z) { return split_fma_ ? b.fadd(b.fmul(x, y), z) : b.ffma(x, y, z); }
  Value minus_product(Value z, Value x, Value y) { return fma(b.fneg(x), y, z); }
  Value reciprocal(Value x) { return b.alu(Op::frcp, divisor_or_radicand(x)); }
  Value sqrt(Value x) { return b.alu(Op::fsqrt, divisor_or_radicand(x)); }
  Value inverse_sqrt(Value x) { return b.alu(Op::frsq, divisor_or_radicand(x)); }
  Value less(Value x, Value y) { return b.alu(Op::flt, x, y); }
  Value divide(Value x, Value y);
  Value dot(Values x, Values y);
  Value sign_bit(Value x);
  Value with_sign_of(Value magnitude, Value x);
  Value sign(Value x);
  Value clamp(Value x, Value low, Value high);
  Value mix(Value x, Value y, Value t);
  Value smooth_step(Value low, Value high, Value x);

  Value exp(Value x);
  Value log(Value x);
  Value pow(Value x, Value y);
  Value sin(Value x);
  Value cos(Value x);
  Value tan(Value x);
  Value asin(Value x);
  Value acos(Value x);
  Value atan(Value x);
  Value atan2(Value y, Value x);
  Value sinh(Value x);
  Value cosh(Value x);
  Value tanh(Value x);
  Value asinh(Value x);
  Value acosh(Value x);
  Value atanh(Value x);

  // Of a square matrix, given column by column.
  Value determinant(const Value* matrix, uint32_t size);
  Value minor(const Value* matrix, uint32_t size, uint32_t row, uint32_t column);

  ir::Builder& b;

 private:
  Value divisor_or_radicand(Value x);
  Value polynomial(Value x, std::span<const double> coefficients);
  Value acos_of_magnitude(Value x);
  Value atan_of_ratio(Value ratio);

  // In exact_maths.cpp.
  Value exact_asin_from_root(Value x, float square_term, float cube_term);
  Value exact_asin(Value x);
  Value exact_acos(Value x);
  Value exact_atan(Value x);
  Value exact_atan2(Value y, Value x);
  Value exact_tanh(Value x);

  Context& context_;
  bool split_fma_;
};

}  // namespace vkgraft::spirv
