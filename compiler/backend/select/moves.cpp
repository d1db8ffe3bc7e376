// Operations that only move bits between types. Most need no instruction.
#include <algorithm>

#include "compiler/backend/select/context.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Op;
using ir::Value;

constexpr unsigned kHalfBits = 16;

Operand gather(Context& context) {
  std::array<Operand, ir::dword_count(ir::Type::dwords16)> parts;
  const unsigned count = context.instruction().operand_count;
  bool any_vector = false;
  for (unsigned i = 0; i < count; ++i) any_vector |= (parts[i] = context.source(i)).is_vector();
  return context.concatenate(std::span(parts.data(), count),
                             any_vector ? Operand::Kind::vector : Operand::Kind::scalar);
}

Operand high_half(Context& context, Operand whole) {
  if (!whole.is_vector()) return context.alu(s_lshr_b32, {whole, Operand::constant(kHalfBits)});
  const Operand result = context.alu(v_lshrrev_b32, {Operand::constant(kHalfBits), whole});
  context.note_part(result, whole, isa::Select::word1, false);
  return result;
}

struct OperandHalf {
  Operand whole;
  bool high = false;
};

OperandHalf half_of(Context& context, Value value) {
  if (!context.made_by(value, Op::half)) return {context.operand(value)};
  return {context.operand(context.function.operand(value, 0)), context.function[value].as<ir::Index>().index != 0};
}

bool is_float_result(const Context& context, Value value) {
  const Op op = context.function[value].op;
  return op == Op::f2f || op == Op::fadd || op == Op::fmul || op == Op::ffma || op == Op::i2f || op == Op::u2f;
}

Operand pack_halves(Context& context) {
  const OperandHalf low = half_of(context, context.input(0));
  const OperandHalf high = half_of(context, context.input(1));
  if (!low.whole.is_vector() && !high.whole.is_vector()) {
    if (low.high && high.high) return context.alu(s_pack_hh_b32_b16, {low.whole, high.whole});
    if (low.high && context.has(s_pack_hl_b32_b16)) return context.alu(s_pack_hl_b32_b16, {low.whole, high.whole});
    return context.alu(high.high ? s_pack_lh_b32_b16 : s_pack_ll_b32_b16, {context.source(0), high.whole});
  }
  // v_pack_b32_f16 is a float operation: it leaves alone only what already is a float result.
  if (is_float_result(context, context.input(0)) && is_float_result(context, context.input(1))) {
    return context.alu(v_pack_b32_f16, {low.whole, high.whole});
  }
  if (low.high && !high.high) return context.alu(v_alignbit_b32, {high.whole, low.whole, Operand::constant(kHalfBits)});
  // The selector's bytes name bytes of the second source (0 to 3) and of the first (4 to 7).
  const uint32_t selector = (low.high ? 0x0302 : 0x0100) | (high.high ? 0x0706 : 0x0504) << kHalfBits;
  return context.alu(v_perm_b32, {high.whole, low.whole, Operand::constant(selector)});
}

Opcode sign_extending(Opcode load) {
  constexpr std::pair<Opcode, Opcode> kTwins[] = {{buffer_load_ubyte, buffer_load_sbyte},
                                                  {buffer_load_ushort, buffer_load_sshort},
                                                  {global_load_ubyte, global_load_sbyte},
                                                  {global_load_ushort, global_load_sshort},
                                                  {scratch_load_ubyte, scratch_load_sbyte},
                                                  {scratch_load_ushort, scratch_load_sshort},
                                                  {ds_read_u8, ds_read_i8},
                                                  {ds_read_u16, ds_read_i16}};
  const auto* twin = std::find_if(std::begin(kTwins), std::end(kTwins), [&](auto pair) { return pair.first == load; });
  return twin == std::end(kTwins) ? invalid : twin->second;
}

void extend(Context& context, bool is_signed) {
  const Value narrow = context.input(0);
  if (context.made_by(narrow, Op::load)) {
    if (!is_signed) return context.define(context.source(0));
    Instruction* load = context.private_maker(narrow);
    if (load != nullptr && sign_extending(load->opcode) != invalid) {
      load->opcode = sign_extending(load->opcode);
      return context.define_as_changed(narrow);
    }
  }
  const OperandHalf half = half_of(context, narrow);
  const unsigned bits = ir::bit_size(context.type_of(narrow));
  const Operand mask = Operand::constant((1U << bits) - 1);
  if (!half.whole.is_vector()) {
    const Operand source = context.source(0);
    return context.define(is_signed ? context.alu(bits == kHalfBits ? s_sext_i32_i16 : s_sext_i32_i8, {source})
                                    : context.alu(s_and_b32, {source, mask}));
  }
  Operand result;
  if (half.high) {
    result = context.alu(is_signed ? v_ashrrev_i32 : v_lshrrev_b32, {Operand::constant(kHalfBits), half.whole});
  } else if (bits == kHalfBits && context.has(v_cvt_u32_u16)) {
    result = context.alu(is_signed ? v_cvt_i32_i16 : v_cvt_u32_u16, {half.whole});
  } else if (is_signed) {
    result = context.alu(v_bfe_i32, {half.whole, Operand::constant(0), Operand::constant(bits)});
  } else {
    result = context.alu(v_and_b32, {mask, half.whole});
  }
  const isa::Select low_part = bits == kHalfBits ? isa::Select::word0 : isa::Select::byte0;
  context.note_part(result, half.whole, half.high ? isa::Select::word1 : low_part, is_signed);
  context.define(result);
}

}  // namespace

void select_move(Context& context) {
  const ir::Instruction& instruction = context.instruction();
  switch (instruction.op) {
    case Op::tuple:
    case Op::pack64: return context.define(gather(context));
    case Op::extract: return context.define(context.source(0).part(instruction.as<ir::Index>().index));
    case Op::high32: return context.define(context.source(0).part(1));
    case Op::pack16: return context.define(pack_halves(context));
    case Op::half:
      if (instruction.as<ir::Index>().index != 0) return context.define(high_half(context, context.source(0)));
      return context.define(context.source(0));
    case Op::zext: return extend(context, false);
    case Op::sext: return extend(context, true);
    default: return context.define(context.source(0).part(0));
  }
}

}  // namespace vkgraft::backend
