// The extended instructions of SPV_AMD_shader_trinary_minmax.
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {

// The instructions are numbered from 1: minimum, maximum and median, each of floats, unsigned and signed integers.
void translate_trinary_min_max(Context& c, Instruction in) {
  constexpr Op kMinimum[] = {Op::fmin, Op::umin, Op::imin};
  constexpr Op kMaximum[] = {Op::fmax, Op::umax, Op::imax};
  const uint32_t number = in[4] - 1;
  if (number >= 9) unsupported("trinary instruction", in[4]);
  const Op min = kMinimum[number % 3];
  const Op max = kMaximum[number % 3];
  const Type& type = min == Op::fmin ? c.float_result(in) : c.integer_result(in);
  const Value* x = c.value(in[5], type);
  const Value* y = c.value(in[6], type);
  const Value* z = c.value(in[7], type);
  ir::Builder& b = c.b;
  c.define_each(in, type, [&](uint32_t i) {
    if (number < 3) return b.alu(min, b.alu(min, x[i], y[i]), z[i]);
    const Value larger = b.alu(max, x[i], y[i]);
    if (number < 6) return b.alu(max, larger, z[i]);
    return b.alu(min, larger, b.alu(max, b.alu(min, x[i], y[i]), z[i]));
  });
}

}  // namespace vkgraft::spirv
