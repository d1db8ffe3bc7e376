// Operations that read other lanes.
#include <algorithm>

#include "compiler/backend/select/conditions.h"
#include "compiler/backend/select/shuffles.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Op;
using ir::Value;

Operand select_ballot(Context& context) {
  const Operand mask = context.source(0);
  const bool is_true = mask == context.mask_constant(~uint64_t{0});
  const Operand bits = bound_to_lanes(context, is_true ? context.alu(context.masks().mov, {context.exec()})
                                                       : context.alu(context.masks().bit_and, {mask, context.exec()}));
  return bits.dwords == 2 ? bits : context.concatenate({bits, Operand::constant(0)}, Operand::Kind::scalar);
}

Operand select_elect(Context& context) {
  if (context.known_exec.is_constant()) return context.mask_constant(1);
  const Operand first = bound_to_lanes(context, context.alu(context.masks().find_first, {context.exec()}));
  return context.alu(context.masks().shift_left, {context.mask_constant(1), first});
}

// The derivatives of a value along x and y usually stand close together, and share this.
Operand first_of_quad(Context& context, Operand value) {
  constexpr uint32_t kLookBack = 32;
  constexpr uint32_t kControl = isa::dpp::quad_perm(0, 0, 0, 0);
  const Program& program = context.program();
  const auto end = static_cast<uint32_t>(program.instructions.size());
  for (uint32_t i = end; i-- > std::max(context.block().begin, end - std::min(end, kLookBack));) {
    const Instruction& earlier = program.instructions[i];
    if (earlier.order == Order::fence) break;
    if (earlier.opcode == v_mov_b32 && earlier.modifiers == swizzle(kControl) && program.sources(earlier)[0] == value) {
      return program.definitions(earlier)[0];
    }
  }
  return swizzled(context, value, kControl);
}

Operand select_derivative(Context& context, Operand value) {
  using isa::dpp::quad_perm;
  const auto derivative = context.instruction().as<ir::Derivative>();
  uint32_t from = quad_perm(0, 0, 0, 0);
  uint32_t to = derivative.along_y ? quad_perm(2, 2, 2, 2) : quad_perm(1, 1, 1, 1);
  if (derivative.fine) {
    from = derivative.along_y ? quad_perm(0, 1, 0, 1) : quad_perm(0, 0, 2, 2);
    to = derivative.along_y ? quad_perm(2, 3, 2, 3) : quad_perm(1, 1, 3, 3);
  }
  const Opcode subtract = context.instruction().type == ir::Type::b16 ? v_sub_f16 : v_sub_f32;
  const Operand base = derivative.fine ? swizzled(context, value, from) : first_of_quad(context, value);
  if (!context.is_on(ir::Switch::dpp)) return context.alu(subtract, {swizzled(context, value, to), base});
  return bound_to_lanes(context, context.alu(subtract, {value, base}, swizzle(to)));
}

// Of an operation whose first operand is in a vector register.
Operand select_exchange(Context& context, Operand value) {
  const ir::Instruction& instruction = context.instruction();
  switch (instruction.op) {
    case Op::read_lane: return read_lane(context, value, context.source(1));
    case Op::shuffle: return select_shuffle(context, value);
    case Op::quad_swizzle: {
      const auto lanes = instruction.as<ir::QuadSwizzle>();
      return swizzled(
          context, value,
          isa::dpp::quad_perm(lanes.source_lane[0], lanes.source_lane[1], lanes.source_lane[2], lanes.source_lane[3]));
    }
    default: return context.in_scalar(value);
  }
}

}  // namespace

Operand count_below(Context& context, Operand mask, Operand start) {
  const Operand low = context.alu(v_mbcnt_lo_u32_b32, {mask.part(0), start});
  return context.program().wave_size == kHalfWave ? low : context.alu(v_mbcnt_hi_u32_b32, {mask.part(1), low});
}

void mask_first_lanes(Context& context, Operand mask, Value count) {
  // s_bfe_u64 takes the width from the low seven bits of the third byte, and the offset from the first.
  constexpr unsigned kByte = 8;
  const auto is_constant = [&](unsigned position, uint64_t bits) {
    return context.constant_of(context.function.operand(count, position)) == bits;
  };
  Operand field;
  if (context.made_by(count, Op::ubfe) && is_constant(1, kByte) && is_constant(2, kByte)) {
    field = context.alu(s_lshl_b32, {context.operand(context.function.operand(count, 0)), Operand::constant(kByte)});
  } else {
    const bool is_low_byte = context.made_by(count, Op::bit_and) && is_constant(1, UINT8_MAX);
    field = context.alu(s_lshl_b32, {context.operand(is_low_byte ? context.function.operand(count, 0) : count),
                                     Operand::constant(2 * kByte)});
  }
  context.alu_into(s_bfe_u64, {mask}, {Operand::constant(~uint64_t{0}, 2), field}).order =
      mask.is_virtual() ? Order::free : Order::fence;
}

void select_lanes(Context& context) {
  switch (context.instruction().op) {
    case Op::lane_index: return context.define(count_below(context, Operand::constant(~uint64_t{0}, 2)));
    case Op::mask_count: return context.define(count_below(context, context.source(0)));
    case Op::inverse_ballot:
      return context.define(context.not_in_vector(context.source(0).part(0, context.program().mask_dwords())));
    case Op::first_lanes: {
      const Operand mask = context.new_scalar(2);
      mask_first_lanes(context, mask, context.input(0));
      return context.define(mask.part(0, context.program().mask_dwords()));
    }
    case Op::ballot: return context.define(select_ballot(context));
    case Op::elect: return context.define(select_elect(context));
    case Op::derivative: return context.define(select_derivative(context, context.quad_operand(context.input(0))));
    default: {
      const Operand value = context.source(0);
      return context.define(value.is_vector() ? select_exchange(context, value) : value);
    }
  }
}

}  // namespace vkgraft::backend
