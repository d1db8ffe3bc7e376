#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

using ir::Type::b16;
using ir::Type::b32;
using ir::Type::b64;
using ir::Type::b8;

void resize_integers(Context& c, Instruction in, Op extension) {
  const Type& type = c.type(in[1]);
  require(is_integer(type.scalar), "the result is not an integer");
  const Operand x = c.numbers(in[3], type.scalar_count);
  c.define_each(in, type, [&](uint32_t i) { return resize(c.b, x[i], type.scalar, extension); });
}

void to_integers(Context& c, Instruction in, Op op) {
  const Type& type = c.integer_result(in);
  const Operand x = c.numbers(in[3], type.scalar_count);
  c.set_float_flags(in[2], x.type->scalar);
  c.define_each(in, type, [&](uint32_t i) { return c.b.convert(op, type.scalar, x[i]); });
}

void to_floats(Context& c, Instruction in, Op op) {
  const Type& type = c.float_result(in);
  const Operand x = c.numbers(in[3], type.scalar_count);
  c.define_each(in, type, [&](uint32_t i) { return c.b.convert(op, type.scalar, x[i]); });
}

void resize_floats(Context& c, Instruction in) {
  ir::Builder& b = c.b;
  const Type& type = c.float_result(in);
  const Operand x = c.numbers(in[3], type.scalar_count);
  if (!is_float(x.type->scalar)) Context::wrong_type(in[3]);
  const uint32_t decorated = find_decoration(c, in[2], spv::Decoration::FPRoundingMode);
  if (decorated == kAbsent || type.scalar >= x.type->scalar) return to_floats(c, in, Op::f2f);

  const auto mode = static_cast<spv::FPRoundingMode>(decorated);
  c.facts().float_mode.names_rounding_16_64 = true;
  if (mode == spv::FPRoundingMode::RTE && !c.facts().float_mode.round_to_zero_16_64) return to_floats(c, in, Op::f2f);
  if (mode != spv::FPRoundingMode::RTZ || type.scalar != b16 || x.type->scalar != b32) {
    unsupported("rounding mode of a conversion", decorated);
  }
  c.define_each(in, type, [&](uint32_t i) { return b.half(b.emit(Op::pack_half_rtz, b32, {x[i], x[i]}), 0); });
}

void quantise(Context& c, Instruction in) {
  constexpr double kSmallestNormalHalf = 0x1p-14;
  ir::Builder& b = c.b;
  const Type& type = c.float_result(in);
  const Value* x = c.value(in[3], b32, type.scalar_count);
  require(type.scalar == b32, "the result type is wrong");
  b.float_flags = {.exact = true, .preserve_specials = true};
  c.define_each(in, type, [&](uint32_t i) {
    const Value is_tiny = b.alu(Op::flt, b.fabs(x[i]), b.float_constant(b32, kSmallestNormalHalf));
    const Value signed_zero = b.bit_and(x[i], 1U << 31);
    return b.select(is_tiny, signed_zero, b.convert(Op::f2f, b32, b.convert(Op::f2f, b16, x[i])));
  });
}

// Two neighbours as one scalar of twice their width.
Value join(ir::Builder& b, Value low, Value high) {
  if (b.type(low) == b32) return b.pack64(low, high);
  if (b.type(low) == b16) return b.pack16(low, high);
  const Value moved = b.shl(b.convert(Op::zext, b32, high), 8);
  return b.convert(Op::trunc, b16, b.bit_or(b.convert(Op::zext, b32, low), moved));
}

// The scalar of type `to` at `index`, counted from the low end of `whole`.
Value piece(ir::Builder& b, Value whole, ir::Type to, uint32_t index) {
  uint32_t bit = index * bit_size(to);
  if (b.type(whole) == b64) whole = b.extract(whole, bit / 32);
  bit %= 32;
  if (to == b16) return b.half(whole, bit / 16);
  return to == b32 ? whole : b.convert(Op::trunc, b8, b.lshr(b.convert(Op::zext, b32, whole), bit));
}

Value join_all(ir::Builder& b, const Value* parts, uint32_t count) {
  if (count == 2) return join(b, parts[0], parts[1]);
  if (b.type(parts[0]) == b16) {
    const Value low = join(b, parts[0], parts[1]);
    return join(b, low, join(b, parts[2], parts[3]));
  }
  Value dword = b.convert(Op::zext, b32, parts[0]);
  for (uint32_t i = 1; i < count; ++i) dword = b.bit_or(dword, b.shl(b.convert(Op::zext, b32, parts[i]), 8 * i));
  return dword;
}

void bitcast(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  const Operand x = c.value(in[3]);
  const unsigned from = bit_size(x.type->scalar);
  const unsigned to = bit_size(type.scalar);
  require(is_integer(type.scalar) && is_integer(x.type->scalar) && x.size() <= kMaxComponents &&
              from * x.size() == to * type.scalar_count,
          "a cast changes the size");
  if (from == to) {
    const Traits non_uniform = c.entry(in[3]).traits & kNonUniform;
    c.entry(in[2]).traits |= non_uniform;
    return c.define(in[2], type, x.values);
  }
  c.define_each(in, type, [&](uint32_t i) {
    if (to > from) return join_all(c.b, x.values + i * (to / from), to / from);
    return piece(c.b, x[i / (from / to)], type.scalar, i % (from / to));
  });
}

}  // namespace

bool translate_conversion(Context& c, Instruction in) {
  switch (in.opcode()) {
    case OpBitcast: bitcast(c, in); break;
    case OpUConvert:
    case OpConvertPtrToU:
    case OpConvertUToPtr: resize_integers(c, in, Op::zext); break;
    case OpSConvert: resize_integers(c, in, Op::sext); break;
    case OpConvertFToU: to_integers(c, in, Op::f2u); break;
    case OpConvertFToS: to_integers(c, in, Op::f2i); break;
    case OpConvertUToF: to_floats(c, in, Op::u2f); break;
    case OpConvertSToF: to_floats(c, in, Op::i2f); break;
    case OpFConvert: resize_floats(c, in); break;
    case OpQuantizeToF16: quantise(c, in); break;
    default: return false;
  }
  return true;
}

}  // namespace vkgraft::spirv
