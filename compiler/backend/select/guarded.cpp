#include "compiler/backend/select/guarded.h"

#include "compiler/backend/select/memory_table.h"

namespace vkgraft::backend {
namespace {

void emit_plain(Context& context, const MemoryInstruction& instruction) {
  const std::span result(&instruction.result, instruction.result.is_off() ? 0 : 1);
  context.raw(instruction.opcode, result, std::span(instruction.sources.data(), instruction.source_count),
              instruction.modifiers, instruction.order);
  context.last().keeps_definition = instruction.modifiers.tfe;
}

// Turns off the lanes whose value differs from the first lane's, and returns that.
Operand keep_lanes_like_first(Context& context, Operand each) {
  const Operand first = context.in_scalar(each);
  if (each.dwords == 1) context.raw(Opcode::v_cmpx_eq_u32, {}, {first, each}, {}, Order::fence);
  for (unsigned k = 0; k + 1 < each.dwords; k += 2) {
    context.raw(Opcode::v_cmpx_eq_u64, {}, {first.part(k, 2), each.part(k, 2)}, {}, Order::fence);
  }
  return first;
}

// Whether the descriptor is loaded from a table that all lanes share, so that its offset there stands for it.
bool is_from_one_table(Context& context, ir::Value descriptor) {
  if (!context.made_by(descriptor, ir::Op::load)) return false;
  const ir::Instruction& load = context.function[descriptor];
  const auto access = load.as<ir::MemoryAccess>();
  return access.space == ir::Space::global && access.offset <= kMaxScalarOffset &&
         suits_scalar_load(load, context.options.switches) &&
         context.operand(context.function.operand(descriptor, 0)).is_scalar() &&
         context.operand(context.function.operand(descriptor, 1)).is_vector();
}

// Leaves the lanes on that share the first lane's descriptors, and puts those into scalar registers. With no lane
// active the first one's offset would be anything, so then no descriptor may be loaded by it.
void take_first_descriptors(Context& context, MemoryInstruction& instruction, bool has_active_lane) {
  Operand offsets;
  Operand first_offset;
  for (const auto [descriptor, position] :
       std::span(instruction.divergent_descriptors).first(instruction.divergent_count)) {
    Operand& source = instruction.sources[position];
    if (!has_active_lane || !is_from_one_table(context, descriptor)) {
      source = keep_lanes_like_first(context, source);
      continue;
    }
    const Operand own_offsets = context.operand(context.function.operand(descriptor, 1));
    if (own_offsets != offsets) first_offset = keep_lanes_like_first(context, offsets = own_offsets);
    const Operand table = context.operand(context.function.operand(descriptor, 0));
    source = context.new_scalar(source.dwords);
    context.raw(scalar_load_opcode(ir::Space::global, source.dwords), {source}, {table, first_offset},
                {.offset = static_cast<int32_t>(context.function[descriptor].as<ir::MemoryAccess>().offset)});
  }
}

// Each round serves the lanes whose descriptors equal those of the first that is left. The other sources stay in
// their registers throughout, so derivatives still find the neighbours' coordinates.
void emit_for_each_descriptor(Context& context, MemoryInstruction instruction, bool has_active_lane) {
  const MaskOpcodes& masks = context.masks();
  const Operand all = context.new_mask();
  context.fence(masks.mov, all, {context.exec()});
  const Label round = context.new_label();
  context.place(round);
  const Operand left = context.new_mask();
  context.fence(masks.mov, left, {context.exec()});
  take_first_descriptors(context, instruction, has_active_lane);

  emit_plain(context, instruction);
  context.fence(masks.and_not, context.exec(), {left, context.exec()});
  const Label done = context.new_label();
  context.end_block(Opcode::s_cbranch_execnz, round, round, done);
  context.place(done);
  context.fence(masks.mov, context.exec(), {all});
}

}  // namespace

void MemoryInstruction::add_descriptor(Context& context, ir::Value descriptor) {
  const Operand operand = context.operand(descriptor);
  const bool differs = operand.is_vector() && context.is_divergent(descriptor);
  if (differs) divergent_descriptors[divergent_count++] = {descriptor, source_count};
  add(differs ? operand : context.in_scalar(operand));
}

void MemoryInstruction::set_cache_policy(const Context& context, ir::MemoryFlags flags) {
  const isa::OpcodeInfo& info = isa::info(opcode);
  const bool shared_with_device = flags.coherent != 0 || flags.is_volatile != 0;
  if (info.has(isa::kLoad)) {
    order = flags.is_volatile != 0 ? Order::ordered : flags.readonly != 0 ? Order::free : Order::read;
  } else {
    order = Order::ordered;
    helpers_take_part = info.format == isa::Format::scratch;
  }
  if (info.format == isa::Format::ds) return;
  modifiers.slc = flags.nontemporal != 0;
  // On GFX11 every store reaches the whole device, and glc alone takes a load past both nearer caches.
  const bool is_gfx11 = context.options.generation == isa::Generation::gfx11;
  const bool bypasses = shared_with_device && (info.has(isa::kLoad) || !is_gfx11);
  modifiers.glc = info.has(isa::kAtomic) ? !result.is_off() : bypasses;
  modifiers.dlc = info.has(isa::kLoad) && bypasses && !is_gfx11;
}

Operand emit_guarded(Context& context, MemoryInstruction instruction) {
  const Emitter::Glue glue(context);
  if (const unsigned tied = isa::info(instruction.opcode).tied_source;
      tied != isa::kNotTied && !instruction.result.is_off()) {
    const Operand data = instruction.sources[tied] =
        context.concatenate({instruction.sources[tied]}, Operand::Kind::vector);
    instruction.result = data.part(0, instruction.result.dwords);
  }
  const bool narrows = !instruction.helpers_take_part && !context.live_pixels.is_off();
  Operand with_helpers;
  if (narrows) {
    with_helpers = context.new_mask();
    context.fence(context.masks().and_saveexec, with_helpers, {context.live_pixels});
  }
  if (instruction.divergent_count != 0) {
    emit_for_each_descriptor(context, instruction, !narrows);
  } else {
    emit_plain(context, instruction);
  }
  if (narrows) context.fence(context.masks().mov, context.exec(), {with_helpers});
  return instruction.result;
}

}  // namespace vkgraft::backend
