// Integer arithmetic.
#include <bit>

#include "compiler/backend/select/alu_table.h"
#include "compiler/backend/select/context.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr Operand number(int32_t value) { return Operand::constant(static_cast<uint32_t>(value)); }

// outer(inner(a, b), c) in one instruction.
struct Combination {
  Op outer;
  Op inner;
  Type type;
  Opcode opcode;
};

constexpr Combination kCombinations[] = {
    {Op::iadd, Op::shl, Type::b32, v_lshl_add_u32},     {Op::iadd, Op::umul24, Type::b32, v_mad_u32_u24},
    {Op::iadd, Op::imul24, Type::b32, v_mad_i32_i24},   {Op::iadd, Op::iadd, Type::b32, v_add3_u32},
    {Op::iadd, Op::bit_xor, Type::b32, v_xad_u32},      {Op::iadd, Op::imul, Type::b16, v_mad_u16},
    {Op::shl, Op::iadd, Type::b32, v_add_lshl_u32},     {Op::bit_or, Op::shl, Type::b32, v_lshl_or_b32},
    {Op::bit_or, Op::bit_and, Type::b32, v_and_or_b32}, {Op::bit_or, Op::bit_or, Type::b32, v_or3_b32},
    {Op::bit_xor, Op::bit_xor, Type::b32, v_xor3_b32},  {Op::imin, Op::imin, Type::b32, v_min3_i32},
    {Op::imax, Op::imax, Type::b32, v_max3_i32},        {Op::umin, Op::umin, Type::b32, v_min3_u32},
    {Op::umax, Op::umax, Type::b32, v_max3_u32},        {Op::imin, Op::imax, Type::b32, v_maxmin_i32},
    {Op::imax, Op::imin, Type::b32, v_minmax_i32},      {Op::umin, Op::umax, Type::b32, v_maxmin_u32},
    {Op::umax, Op::umin, Type::b32, v_minmax_u32},
};

bool is_literal(Operand operand) {
  return operand.is_constant() && !isa::inline_constant(operand.bits(), isa::Type::b32);
}

// Whether three sources fit one instruction without a copy.
bool fit_together(const Operand (&sources)[3]) {
  unsigned literals = 0;
  unsigned scalars = 0;
  for (const Operand& source : sources) {
    literals += is_literal(source) ? 1 : 0;
    scalars += source.is_scalar() ? 1 : 0;
  }
  return literals <= 1 && literals + scalars <= 2;
}

// min(max(x, low), high) and max(min(x, high), low) with constant bounds in order.
Operand combine_clamp(Context& context) {
  const Op op = context.instruction().op;
  const bool is_signed = op == Op::imin || op == Op::imax;
  const bool is_min = op == Op::imin || op == Op::umin;
  const Op inner_op = is_signed ? (is_min ? Op::imax : Op::imin) : (is_min ? Op::umax : Op::umin);
  const Value inner = context.input(0);
  if (!context.made_only_for_this_by(inner, inner_op)) return {};
  const auto outer_bound = context.constant_of(context.input(1));
  const auto inner_bound = context.constant_of(context.function.operand(inner, 1));
  if (!outer_bound || !inner_bound) return {};
  const auto low = static_cast<uint32_t>(is_min ? *inner_bound : *outer_bound);
  const auto high = static_cast<uint32_t>(is_min ? *outer_bound : *inner_bound);
  if (is_signed ? static_cast<int32_t>(low) > static_cast<int32_t>(high) : low > high) return {};
  const Operand sources[] = {context.operand(context.function.operand(inner, 0)), Operand::constant(low),
                             Operand::constant(high)};
  return fit_together(sources) ? context.alu(is_signed ? v_med3_i32 : v_med3_u32, sources) : Operand{};
}

// An addition takes in a count of bits or lanes, and AND and XOR take in a NOT.
Operand absorb_unary(Context& context) {
  const Op op = context.instruction().op;
  for (unsigned side = 0; side < 2; ++side) {
    const Value inner = context.input(side);
    if (op == Op::iadd && context.made_only_for_this_by(inner, Op::lane_index)) {
      return count_below(context, Operand::constant(~uint64_t{0}, 2), context.source(1 - side));
    }
    const bool has_inner = context.made_only_for_this_by(inner, op == Op::iadd ? Op::bit_count : Op::bit_not);
    if (!has_inner || context.type_of(context.function.operand(inner, 0)) != Type::b32) continue;
    const Operand deep = context.operand(context.function.operand(inner, 0));
    const Operand other = context.source(1 - side);
    if (op == Op::bit_and) return context.alu(v_bfi_b32, {deep, number(0), other});
    return context.alu(op == Op::iadd ? v_bcnt_u32_b32 : v_xnor_b32, {deep, other});
  }
  return {};
}

// (a << n) | (b >> 32 - n), which is how shaders write a rotation. The parts share no bit, so + and ^ are the same.
Operand combine_shifts(Context& context) {
  const ir::Instruction& outer = context.instruction();
  if (outer.type != Type::b32 || (outer.op != Op::bit_or && outer.op != Op::bit_xor && outer.op != Op::iadd)) return {};
  for (unsigned side = 0; side < 2; ++side) {
    if (!context.made_by(context.input(side), Op::shl) || !context.made_by(context.input(1 - side), Op::lshr)) continue;
    const auto up = context.function.operands(context.input(side));
    const auto down = context.function.operands(context.input(1 - side));
    const uint64_t count = context.constant_of(down[1]).value_or(0);
    if (count == 0 || count >= 32 || context.constant_of(up[1]) != 32 - count) continue;
    return context.alu(v_alignbit_b32, {context.operand(up[0]), context.operand(down[0]), Operand::constant(count)});
  }
  return {};
}

Operand combine_vector(Context& context) {
  const ir::Instruction& outer = context.instruction();
  if (outer.operand_count != 2 || !context.is_on(ir::Switch::three_operand)) return {};
  if (const Operand joined = combine_shifts(context); !joined.is_off()) return joined;
  const unsigned sides = ir::info(outer.op).commutes ? 2 : 1;
  for (const Combination& combination : kCombinations) {
    if (combination.outer != outer.op || combination.type != outer.type || !context.has(combination.opcode)) continue;
    for (unsigned side = 0; side < sides; ++side) {
      const Value inner = context.input(side);
      if (!context.made_only_for_this_by(inner, combination.inner)) continue;
      const Operand sources[] = {context.operand(context.function.operand(inner, 0)),
                                 context.operand(context.function.operand(inner, 1)), context.source(1 - side)};
      if (fit_together(sources)) return context.alu(combination.opcode, sources);
    }
  }
  if (outer.type != Type::b32) return {};
  if (outer.op >= Op::imin && outer.op <= Op::umax) return combine_clamp(context);
  return outer.op == Op::iadd || outer.op == Op::bit_and || outer.op == Op::bit_xor ? absorb_unary(context) : Operand{};
}

Operand combine_scalar(Context& context) {
  const ir::Instruction& outer = context.instruction();
  if (outer.type != Type::b32 || outer.operand_count != 2 || !context.is_on(ir::Switch::three_operand)) return {};
  for (unsigned side = 0; side < 2; ++side) {
    const Value inner = context.input(side);
    const Operand other = context.source(1 - side);
    if (outer.op == Op::iadd && context.made_only_for_this_by(inner, Op::shl)) {
      constexpr Opcode kShiftAdds[] = {s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32, s_lshl4_add_u32};
      const uint64_t count = context.constant_of(context.function.operand(inner, 1)).value_or(0);
      if (count == 0 || count > std::size(kShiftAdds)) continue;
      return context.alu(kShiftAdds[count - 1], {context.operand(context.function.operand(inner, 0)), other});
    }
    if ((outer.op == Op::bit_and || outer.op == Op::bit_or) && context.made_only_for_this_by(inner, Op::bit_not)) {
      return context.alu(outer.op == Op::bit_and ? s_andn2_b32 : s_orn2_b32,
                         {other, context.operand(context.function.operand(inner, 0))});
    }
  }
  return {};
}

Operand add_64(Context& context, Operand a, Operand b, bool subtract) {
  if (!a.is_vector() && !b.is_vector()) {
    const Operand result = context.new_scalar(2);
    const Emitter::Glue glue(context);
    context.alu_into(subtract ? s_sub_u32 : s_add_u32, {result.part(0)}, {a.part(0), b.part(0)});
    context.alu_into(subtract ? s_subb_u32 : s_addc_u32, {result.part(1)}, {a.part(1), b.part(1)});
    return result;
  }
  const Operand result = context.new_vector(2);
  const Operand carry = context.new_mask();
  context.alu_into(subtract ? v_sub_co_u32 : v_add_co_u32, {result.part(0), carry}, {a.part(0), b.part(0)});
  context.alu_into(subtract ? v_sub_co_ci_u32 : v_add_co_ci_u32, {result.part(1), context.no_mask()},
                   {a.part(1), b.part(1), carry});
  return result;
}

// The halves of a 64-bit value, without the copies that would put them side by side.
Operand dword_of(Context& context, Value value, unsigned which) {
  if (context.made_by(value, Op::pack64)) return context.operand(context.function.operand(value, which));
  return context.operand(value).part(which);
}

Operand bitwise_64(Context& context, Opcode opcode) {
  const Operand result = context.new_vector(2);
  const unsigned count = context.instruction().operand_count;
  for (unsigned half = 0; half < 2; ++half) {
    const Operand sources[] = {dword_of(context, context.input(0), half),
                               dword_of(context, context.input(count - 1), half)};
    context.alu_into(opcode, {result.part(half)}, std::span(sources, count));
  }
  return result;
}

// The hardware counts from the top, and gives -1 if there is no such bit.
Operand find_msb(Context& context, Operand value, bool is_signed) {
  if (!value.is_vector()) {
    const Operand from_top = context.alu(is_signed ? s_flbit_i32 : s_flbit_i32_b32, {value});
    const Emitter::Glue glue(context);
    const Operand position = context.alu(s_sub_u32, {number(31), from_top});
    return context.alu(s_cselect_b32, {number(-1), position});
  }
  const Operand from_top = context.alu(is_signed ? v_ffbh_i32 : v_ffbh_u32, {value});
  const Operand position = context.new_vector();
  const Operand none_found = context.new_mask();
  context.alu_into(v_sub_co_u32, {position, none_found}, {number(31), from_top});
  return context.alu(v_cndmask_b32, {position, from_top, none_found});
}

Operand scalar_bit_field(Context& context, bool is_signed) {
  constexpr uint32_t kFieldMask = 31;
  const auto field = [&](unsigned position) {
    const Operand source = context.source(position);
    if (source.is_constant()) return Operand::constant(source.value & kFieldMask);
    return context.alu(s_and_b32, {source, number(kFieldMask)});
  };
  const Operand offset = field(1);
  const Operand count = field(2);
  const Operand both = offset.is_constant() && count.is_constant() ? Operand::constant(offset.value | count.value << 16)
                                                                   : context.alu(s_pack_ll_b32_b16, {offset, count});
  return context.alu(is_signed ? s_bfe_i32 : s_bfe_u32, {context.source(0), both});
}

// Tells later instructions if the result is just a byte or a half of the first operand.
void note_extraction(Context& context, Operand result) {
  const ir::Instruction& instruction = context.instruction();
  if (instruction.type != Type::b32 || instruction.operand_count < 2) return;
  const auto second = context.constant_of(context.input(1));
  if (!second) return;
  uint64_t offset = *second;
  uint64_t bits = 32 - offset;
  if (instruction.op == Op::bit_and) {
    offset = 0;
    bits = std::has_single_bit(*second + 1) ? std::countr_one(*second) : 0;
  } else if (instruction.op == Op::ubfe || instruction.op == Op::sbfe) {
    bits = context.constant_of(context.input(2)).value_or(0);
  } else if (instruction.op != Op::lshr && instruction.op != Op::ashr) {
    return;
  }
  if ((bits != 8 && bits != 16) || offset % bits != 0 || offset >= 32) return;
  const auto first = static_cast<unsigned>(bits == 8 ? isa::Select::byte0 : isa::Select::word0);
  context.note_part(result, context.source(0), static_cast<isa::Select>(first + offset / bits),
                    instruction.op == Op::sbfe || instruction.op == Op::ashr);
}

// The operations that have no row for their type. Off for the others.
Operand select_special(Context& context, std::span<const Operand> sources, bool scalar) {
  const Op op = context.instruction().op;
  const Operand a = sources[0];
  const bool is_wide = a.dwords == 2;
  if (is_wide && (op == Op::iadd || op == Op::isub)) return add_64(context, a, sources[1], op == Op::isub);
  if (op == Op::find_umsb || op == Op::find_smsb) return find_msb(context, a, op == Op::find_smsb);
  if (scalar) return op == Op::ubfe || op == Op::sbfe ? scalar_bit_field(context, op == Op::sbfe) : Operand{};
  if (is_wide && alu_row(op).is(AluRow::bitwise)) return bitwise_64(context, alu_row(op).vector32);
  if (op == Op::iabs && context.instruction().type == Type::b32) {
    return context.alu(v_max_i32, {a, context.alu(v_sub_nc_u32, {number(0), a})});
  }
  if (op == Op::bit_count) {
    const Operand low = context.alu(v_bcnt_u32_b32, {a.part(0), number(0)});
    return is_wide ? context.alu(v_bcnt_u32_b32, {a.part(1), low}) : low;
  }
  if (op == Op::find_lsb && is_wide) {
    const Operand high = context.alu(v_or_b32, {number(32), context.alu(v_ffbl_b32, {a.part(1)})});
    return context.alu(v_min_u32, {context.alu(v_ffbl_b32, {a.part(0)}), high});
  }
  return {};
}

// For a GPU that has no dot product of two halves. Only the last addition may overflow.
Operand dot_by_halves(Context& context, std::span<const Operand> sources, bool is_signed, bool saturates) {
  const Opcode multiply_add = is_signed ? v_mad_i32_i16 : v_mad_u32_u16;
  const Operand low = context.alu(multiply_add, {sources[0], sources[1], saturates ? number(0) : sources[2]});
  isa::Modifiers high_halves;
  high_halves.opsel = 0b11;
  const Operand sum = context.alu(multiply_add, {sources[0], sources[1], low}, high_halves);
  isa::Modifiers clamped;
  clamped.clamp = true;
  return saturates ? context.alu(is_signed ? v_add_nc_i32 : v_add_nc_u32, {sum, sources[2]}, clamped) : sum;
}

Operand select_dot(Context& context, Opcode opcode, std::span<Operand> sources) {
  isa::Modifiers modifiers;
  modifiers.opsel_hi = isa::kOpselHiPacked;
  modifiers.clamp = context.instruction().as<ir::Saturate>().saturate;
  // What a constant gives for the high half depends on its encoding.
  const bool of_halves = isa::is_packed(isa::info(opcode).sources[0].type);
  for (Operand& source : sources.first(2)) {
    if (of_halves && source.is_constant()) source = context.in_scalar(source);
  }
  if (context.has(opcode)) return context.alu(opcode, sources, modifiers);
  if (of_halves) return dot_by_halves(context, sources, opcode == v_dot2_i32_i16, modifiers.clamp);
  modifiers.neg = 0b11;  // Both are signed.
  return context.alu(v_dot4_i32_iu8, sources, modifiers);
}

// A full multiplication runs at a quarter of the rate.
Operand multiply_by_shift_and_add(Context& context) {
  if (context.instruction().op != Op::imul || context.instruction().type != Type::b32) return {};
  const uint64_t rest = context.constant_of(context.input(1)).value_or(1) - 1;
  if (!std::has_single_bit(rest) || !context.is_on(ir::Switch::narrow_multiply)) return {};
  return context.alu(v_lshl_add_u32, {context.source(0), number(std::countr_zero(rest)), context.source(0)});
}

Operand select_vector(Context& context, const AluRow& row, std::span<Operand> sources) {
  if (const Operand product = multiply_by_shift_and_add(context); !product.is_off()) return product;
  if (const Operand combined = combine_vector(context); !combined.is_off()) return combined;
  const Opcode opcode = row.vector(context.type_of(context.input(0)));
  if (opcode == invalid) context.reject();
  if (isa::info(opcode).format == isa::Format::vop3p) return select_dot(context, opcode, sources);
  isa::Modifiers modifiers;
  modifiers.clamp = row.is(AluRow::saturates);
  if (row.is(AluRow::reversed)) std::swap(sources[0], sources[1]);
  const Operand result = context.alu(opcode, sources, modifiers);
  note_extraction(context, result);
  return result;
}

}  // namespace

void select_integer(Context& context) {
  const ir::Instruction& instruction = context.instruction();
  std::array<Operand, 3> storage;
  const std::span sources(storage.data(), instruction.operand_count);
  bool scalar = true;
  for (unsigned i = 0; i < sources.size(); ++i) scalar &= !(sources[i] = context.source(i)).is_vector();

  const AluRow& row = alu_row(instruction.op);
  if (instruction.type == Type::b16x2 && !row.is(AluRow::bitwise)) return select_packed(context);
  Operand result = select_special(context, sources, scalar);
  const Opcode scalar_opcode = scalar ? row.scalar(context.type_of(context.input(0))) : invalid;
  if (result.is_off() && scalar_opcode != invalid) {
    result = combine_scalar(context);
    if (result.is_off()) result = context.alu(scalar_opcode, sources);
  }
  context.define(result.is_off() ? select_vector(context, row, sources) : result);
}

}  // namespace vkgraft::backend
