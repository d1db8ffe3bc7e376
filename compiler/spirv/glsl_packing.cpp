#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/maths.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

using ir::Type::b32;

constexpr uint32_t kOperand = 5;

// A dword of equal fields that stand for numbers from 0 or -1 to 1.
struct Normalised {
  uint32_t fields;
  bool is_signed;

  uint32_t bits() const { return 32 / fields; }
  double one() const { return (1U << (bits() - is_signed)) - 1; }
};

void pack(Context& c, Instruction in, Normalised format) {
  ir::Builder& b = c.b;
  Maths m(c);
  const Value* x = c.value(in[kOperand], b32, format.fields);
  c.set_float_flags(in[2], b32);
  Value packed = b.u32(0);
  for (uint32_t i = 0; i < format.fields; ++i) {
    const Value clamped = m.clamp(x[i], b.f32(format.is_signed ? -1 : 0), b.f32(1));
    const Value rounded = b.alu(Op::fround_even, m.scale(clamped, format.one()));
    Value field = b.convert(format.is_signed ? Op::f2i : Op::f2u, b32, rounded);
    if (format.is_signed && i + 1 < format.fields) field = b.bit_and(field, (1U << format.bits()) - 1);
    packed = b.bit_or(packed, b.shl(field, i * format.bits()));
  }
  c.define_result(in, packed);
}

void unpack(Context& c, Instruction in, Normalised format) {
  ir::Builder& b = c.b;
  const Value packed = c.scalar(in[kOperand], b32);
  c.set_float_flags(in[2], b32);
  std::array<Value, kMaxComponents> numbers = {};
  for (uint32_t i = 0; i < format.fields; ++i) {
    const uint32_t offset = i * format.bits();
    const Value whole = format.is_signed ? b.convert(Op::i2f, b32, b.sbfe(packed, offset, format.bits()))
                                         : b.convert(Op::u2f, b32, b.ubfe(packed, offset, format.bits()));
    numbers[i] = Maths(c).scale(whole, 1 / format.one());
    if (format.is_signed) numbers[i] = b.alu(Op::fmax, numbers[i], b.f32(-1));
  }
  c.define_result(in, Values(numbers.data(), format.fields));
}

// Vulkan leaves the rounding open. RADV takes the single instruction, which rounds towards zero.
void pack_halves(Context& c, Instruction in) {
  const Value* x = c.value(in[kOperand], b32, 2);
  c.define_result(in, c.b.emit(Op::pack_half_rtz, b32, {x[0], x[1]}));
}

void unpack_halves(Context& c, Instruction in) {
  const Value packed = c.scalar(in[kOperand], b32);
  c.set_float_flags(in[2], b32);
  c.define_result(
      in, std::array{c.b.convert(Op::f2f, b32, c.b.half(packed, 0)), c.b.convert(Op::f2f, b32, c.b.half(packed, 1))});
}

}  // namespace

bool translate_glsl_packing(Context& c, Instruction in) {
  switch (in[4]) {
    case GLSLstd450PackSnorm4x8: pack(c, in, {4, true}); break;
    case GLSLstd450PackUnorm4x8: pack(c, in, {4, false}); break;
    case GLSLstd450PackSnorm2x16: pack(c, in, {2, true}); break;
    case GLSLstd450PackUnorm2x16: pack(c, in, {2, false}); break;
    case GLSLstd450UnpackSnorm4x8: unpack(c, in, {4, true}); break;
    case GLSLstd450UnpackUnorm4x8: unpack(c, in, {4, false}); break;
    case GLSLstd450UnpackSnorm2x16: unpack(c, in, {2, true}); break;
    case GLSLstd450UnpackUnorm2x16: unpack(c, in, {2, false}); break;
    case GLSLstd450PackHalf2x16: pack_halves(c, in); break;
    case GLSLstd450UnpackHalf2x16: unpack_halves(c, in); break;
    case GLSLstd450PackDouble2x32: {
      const Value* halves = c.value(in[kOperand], b32, 2);
      c.define_result(in, c.b.pack64(halves[0], halves[1]));
      break;
    }
    case GLSLstd450UnpackDouble2x32: {
      const Value whole = c.scalar(in[kOperand], ir::Type::b64);
      c.define_result(in, std::array{c.b.low32(whole), c.b.high32(whole)});
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace vkgraft::spirv
