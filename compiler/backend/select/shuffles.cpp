#include "compiler/backend/select/shuffles.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Op;
using ir::Value;

constexpr uint8_t kSharedVgprGranule = 8;

// Shared VGPRs lie behind the others, so the code must know how many of those the wave has.
bool can_swap_halves(const Context& context) {
  return context.has(v_permlane64_b32) || !context.options.has_driver_parts;
}

void swap_halves(Context& context, Operand to, Operand from) {
  if (context.has(v_permlane64_b32)) {
    context.raw(v_permlane64_b32, {to}, {from}, {}, Order::lanes);
    return;
  }
  context.program().shared_vgprs = kSharedVgprGranule;
  context.pseudo(Pseudo::swap_halves, {&to, 1}, {&from, 1}, Order::lanes);
}

// Off unless the lane is this one's number with some of its bits flipped, and there is a short way to it.
Operand butterfly(Context& context, Operand value, Value lane) {
  if (!context.made_by(lane, Op::bit_xor) || !context.is_on(ir::Switch::dpp)) return {};
  const auto flipped = context.constant_of(context.function.operand(lane, 1));
  if (context.function[context.function.operand(lane, 0)].op != Op::lane_index || !flipped) return {};
  if (*flipped < kRow) return swizzled(context, value, isa::dpp::row_xmask(*flipped));
  const bool swaps = *flipped == kHalfWave && context.program().wave_size > kHalfWave && can_swap_halves(context);
  if (*flipped >= kHalfWave && !swaps) return {};
  const Operand result = context.new_vector();
  if (swaps) {
    swap_halves(context, result, value);
  } else {
    context.raw(ds_swizzle_b32, {result}, {value}, {.offset = isa::swizzle::bit_masks(kHalfWave - 1, 0, *flipped)},
                Order::lanes);
  }
  return result;
}

// The lanes of a wave64 that name one in its other half.
Operand crossing_lanes(Context& context, Operand lane) {
  const Operand half = context.alu(v_and_b32, {Operand::constant(kHalfWave), lane});
  const Operand upper = context.alu(v_cmp_ne_u32, {Operand::constant(0), half});
  return context.alu(context.masks().bit_xor, {upper, context.mask_constant(~uint64_t{0} << kHalfWave)});
}

// The values pass through the lanes opposite their sources, which may be inactive.
Operand permute_other_half(Context& context, Operand value, Operand byte_address) {
  if (context.known_exec.is_constant()) {
    const Operand swapped = context.new_vector();
    const Operand result = context.new_vector();
    swap_halves(context, swapped, value);
    context.raw(ds_bpermute_b32, {result}, {byte_address, swapped}, {}, Order::lanes);
    return result;
  }
  const Operand passing = context.whole_wave_registers(0, 1);
  const Operand address = context.whole_wave_registers(1, 1);
  const Operand active = context.new_mask();
  context.copy(passing, value, Order::lanes);
  context.copy(address, byte_address, Order::lanes);
  context.fence(context.masks().or_saveexec, active, {context.mask_constant(~uint64_t{0})});
  swap_halves(context, passing, passing);
  context.raw(ds_bpermute_b32, {passing}, {address, passing}, {}, Order::lanes);
  context.fence(context.masks().mov, context.exec(), {active});
  return passing;
}

// Serves the crossing lanes one source at a time.
void read_other_half_in_turn(Context& context, Operand result, Operand value, Operand lane, Operand crossing) {
  const MaskOpcodes& masks = context.masks();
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

}  // namespace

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

Operand read_lane(Context& context, Operand value, Operand lane) {
  if (lane.is_constant()) lane.value %= context.program().wave_size;
  return bound_to_lanes(context, context.alu(v_readlane_b32, {value, lane}));
}

Operand select_shuffle(Context& context, Operand value) {
  const Operand lane = context.source(1);
  if (!context.is_divergent(context.input(1))) return read_lane(context, value, lane);
  if (const Operand result = butterfly(context, value, context.input(1)); !result.is_off()) return result;
  const Operand near = context.new_vector();
  const Operand byte_address = context.alu(v_lshlrev_b32, {Operand::constant(2), lane});
  // ds_bpermute_b32 stays within a half of a wave64.
  const Operand crossing = context.program().wave_size > kHalfWave ? crossing_lanes(context, lane) : Operand{};
  const Emitter::Glue glue(context);
  context.raw(ds_bpermute_b32, {near}, {byte_address, value}, {}, Order::lanes);
  if (crossing.is_off()) return near;
  if (!can_swap_halves(context)) {
    read_other_half_in_turn(context, near, value, context.in_vector(lane), crossing);
    return near;
  }
  const Operand far = permute_other_half(context, value, byte_address);
  return context.alu(v_cndmask_b32, {near, far, crossing});
}

}  // namespace vkgraft::backend
