// Integer dot products. Bytes, and pairs of 16-bit numbers, go to the hardware's instructions.
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

using ir::Type::b32;

struct Dot {
  bool first_signed;
  bool second_signed;
  bool accumulates;

  Op extension() const { return first_signed ? Op::sext : Op::zext; }
};

Value pack_bytes(ir::Builder& b, Operand vector) {
  if (vector.size() == 1) return vector[0];
  Value packed = b.u32(0);
  for (uint32_t i = 0; i < vector.size(); ++i)
    packed = b.bit_or(packed, b.shl(b.convert(Op::zext, b32, vector[i]), 8 * i));
  return packed;
}

// An unsigned byte is its low seven bits, minus what its top bit alone is when read as signed.
Value dot_of_bytes(ir::Builder& b, Dot dot, Value x, Value y, Value sum, bool saturate) {
  if (dot.first_signed == dot.second_signed) {
    return b.emit(dot.first_signed ? Op::sdot4 : Op::udot4, b32, {x, y, sum}, ir::Saturate{saturate});
  }
  constexpr uint32_t kTopBits = 0x80808080;
  const Value top = b.emit(Op::sdot4, b32, {x, b.bit_and(y, kTopBits), b.u32(0)}, ir::Saturate{false});
  const Value correction = b.ineg(top);
  const Value product = b.emit(Op::sdot4, b32, {x, b.bit_and(y, ~kTopBits), correction}, ir::Saturate{false});
  return b.alu(saturate ? Op::iadd_sat : Op::iadd, product, sum);
}

Value dot_of_components(ir::Builder& b, Dot dot, Operand x, const Value* y, ir::Type type) {
  Value sum = b.constant(type, 0);
  for (uint32_t i = 0; i < x.size(); ++i) {
    const Value factor = resize(b, x[i], type, dot.extension());
    sum = b.iadd(sum, b.imul(factor, resize(b, y[i], type, dot.second_signed ? Op::sext : Op::zext)));
  }
  return sum;
}

void translate_dot(Context& c, Instruction in, Dot dot) {
  ir::Builder& b = c.b;
  const ir::Type type = c.integer_result(in).scalar;
  const Operand x = c.value(in[3]);
  const ir::Type part = x.type->scalar;
  require(x.type->is_vector_or_scalar() && (x.size() == 1 ? part == b32 : is_integer(part)),
          "an operand has the wrong type");
  const Operand y{x.type, c.value(in[4], *x.type)};
  const Value sum = dot.accumulates ? c.scalar(in[5], type) : b.constant(type, 0);
  const bool of_bytes = x.size() == 1 || part == ir::Type::b8;

  Value product = Value::none;
  if (of_bytes) {
    const Value first = pack_bytes(b, x);
    const Value second = pack_bytes(b, y);
    if (type == b32) return c.define_result(in, dot_of_bytes(b, dot, first, second, sum, dot.accumulates));
    product = resize(b, dot_of_bytes(b, dot, first, second, b.u32(0), false), type, dot.extension());
  } else if (part == ir::Type::b16 && x.size() == 2 && type == b32 && dot.first_signed == dot.second_signed) {
    return c.define_result(
        in, b.emit(dot.first_signed ? Op::sdot2 : Op::udot2, b32, {b.pack16(x[0], x[1]), b.pack16(y[0], y[1]), sum},
                   ir::Saturate{dot.accumulates}));
  } else {
    product = dot_of_components(b, dot, x, y.values, type);
  }
  c.define_result(in, dot.accumulates ? b.alu(dot.first_signed ? Op::iadd_sat : Op::uadd_sat, product, sum) : product);
}

}  // namespace

bool translate_integer_dot(Context& c, Instruction in) {
  switch (in.opcode()) {
    case OpSDot: translate_dot(c, in, {true, true, false}); break;
    case OpUDot: translate_dot(c, in, {false, false, false}); break;
    case OpSUDot: translate_dot(c, in, {true, false, false}); break;
    case OpSDotAccSat: translate_dot(c, in, {true, true, true}); break;
    case OpUDotAccSat: translate_dot(c, in, {false, false, true}); break;
    case OpSUDotAccSat: translate_dot(c, in, {true, false, true}); break;
    default: return false;
  }
  return true;
}

}  // namespace vkgraft::spirv
