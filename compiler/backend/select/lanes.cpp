// Operations that read other lanes.
#include <algorithm>

#include "compiler/backend/select/conditions.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Op;
using ir::Value;

constexpr unsigned kHalfWave = 32;

Operand bound_to_lanes(Context& context, Operand result) {
  context.last().order = Order::lanes;
  return result;
}

isa::Modifiers swizzle(uint32_t control) {
  isa::Modifiers modifiers;
  modifiers.extension = isa::Extension::dpp16;
  modifiers.dpp = control;
  modifiers.bound_ctrl = true;
  modifiers.fetch_inactive = true;
  return modifiers;
}

Operand swizzled(Context& context, Operand value, uint32_t control) {
  return bound_to_lanes(context, context.alu(v_mov_b32, {value}, swizzle(control)));
}

Operand count_below(Context& context, Operand mask) {
  const Operand low = context.alu(v_mbcnt_lo_u32_b32, {mask.part(0), Operand::constant(0)});
  return context.program().wave_size == kHalfWave ? low : context.alu(v_mbcnt_hi_u32_b32, {mask.part(1), low});
}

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

Operand read_lane(Context& context, Operand value, Operand lane) {
  if (lane.is_constant()) lane.value %= context.program().wave_size;
  return bound_to_lanes(context, context.alu(v_readlane_b32, {value, lane}));
}

// Off unless the lane is this one's number with some of its low five bits flipped.
Operand butterfly(Context& context, Operand value, Value lane) {
  if (!context.made_by(lane, Op::bit_xor) || !context.is_on(ir::Switch::dpp)) return {};
  const auto flipped = context.constant_of(context.function.operand(lane, 1));
  if (context.function[context.function.operand(lane, 0)].op != Op::lane_index || !flipped || *flipped >= kHalfWave)
    return {};
  constexpr unsigned kRow = 16;
  if (*flipped < kRow) return swizzled(context, value, isa::dpp::row_xmask(*flipped));
  const Operand result = context.new_vector();
  context.raw(ds_swizzle_b32, {result}, {value}, {.offset = isa::swizzle::bit_masks(kHalfWave - 1, 0, *flipped)},
              Order::lanes);
  return result;
}

// ds_bpermute_b32 stays within a half of a wave64. Lanes that read the other half are served one source at a time.
void shuffle_across_halves(Context& context, Operand result, Operand value, Operand lane) {
  const MaskOpcodes& masks = context.masks();
  const Operand upper =
      context.alu(v_cmp_ne_u32, {Operand::constant(0), context.alu(v_and_b32, {Operand::constant(kHalfWave), lane})});
  const Operand crossing = context.alu(masks.bit_xor, {upper, context.mask_constant(~uint64_t{0} << kHalfWave)});
  const Operand all = context.new_mask();
  context.fence(masks.and_saveexec, all, {crossing});
  const Label round = context.new_label();
  const Label done = context.new_label();
  context.end_block(s_cbranch_execz, done, round, done);
  context.place(round);
  const Operand left = context.new_mask();
  context.fence(masks.mov, left, {context.exec()});
  const Operand source_lane = context.in_scalar(lane);
  const Operand found = read_lane(context, value, source_lane);
  context.raw(v_cmpx_eq_u32, {}, {source_lane, lane}, {}, Order::fence);
  context.copy(result, found, Order::fence);
  context.fence(masks.and_not, context.exec(), {left, context.exec()});
  context.end_block(s_cbranch_execnz, round, round, done);
  context.place(done);
  // The loop reads it in inactive lanes, which a reload would not fill.
  context.program().virtuals[value.value].unspillable = true;
  context.fence(masks.mov, context.exec(), {all});
}

Operand select_shuffle(Context& context, Operand value) {
  const Operand lane = context.source(1);
  if (!context.is_divergent(context.input(1))) return read_lane(context, value, lane);
  if (const Operand result = butterfly(context, value, context.input(1)); !result.is_off()) return result;
  const Operand result = context.new_vector();
  const Operand byte_address = context.alu(v_lshlrev_b32, {Operand::constant(2), lane});
  const Emitter::Glue glue(context);
  context.raw(ds_bpermute_b32, {result}, {byte_address, value}, {}, Order::lanes);
  if (context.program().wave_size != kHalfWave) shuffle_across_halves(context, result, value, context.in_vector(lane));
  return result;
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
