// The operations in which lowering for the driver has already chosen the instruction.
#include "compiler/backend/select/float_sources.h"
#include "compiler/backend/select/guarded.h"
#include "compiler/ir/unsupported.h"
#include "compiler/isa/image.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Op;
using ir::Value;

void select_alu(Context& context) {
  const auto opcode = static_cast<Opcode>(context.instruction().as<ir::HardwareAlu>().opcode);
  const isa::OpcodeInfo& info = isa::info(opcode);
  FloatSources sources(context);
  for (unsigned i = 0; i < context.instruction().operand_count; ++i) {
    const bool takes_sign = (info.sign_sources >> i & 1) != 0 && info.sources[i].type == isa::Type::f32;
    if (takes_sign) {
      sources.add(context.input(i));
    } else {
      sources.add(context.source(i));
    }
  }
  context.define(sources.emit(opcode));
}

// Atomics return nothing unless their result is used.
bool has_result(const Context& context, const isa::OpcodeInfo& info) {
  return info.has(isa::kAtomic) ? context.survey[context.current].uses != 0 : !info.has(isa::kStore);
}

// A load whose type has room for more than its data also reports residency, in the next dword. The hardware writes
// that only for a texel that is missing, and then leaves the data out, so all of them start as zero.
Operand ask_for_residency(Context& context, MemoryInstruction& instruction) {
  const unsigned reported = instruction.result.dwords + 1;
  const Operand whole = context.new_vector(ir::dword_count(context.instruction().type));
  for (unsigned i = 0; i < whole.dwords; ++i) context.copy(whole.part(i), Operand::constant(0));
  instruction.result = whole.part(0, reported);
  instruction.modifiers.tfe = true;
  return whole;
}

void finish_access(Context& context, MemoryInstruction& instruction, ir::MemoryFlags flags) {
  if (!context.has(instruction.opcode)) {
    throw ir::Unsupported(std::string(isa::name(instruction.opcode)) + ", which this GPU lacks");
  }
  if (isa::info(instruction.opcode).has(isa::kLoad | isa::kStore | isa::kAtomic))
    instruction.set_cache_policy(context, flags);
  const bool is_sparse = isa::info(instruction.opcode).has(isa::kLoad) &&
                         ir::dword_count(context.instruction().type) > instruction.result.dwords;
  const Operand whole = is_sparse ? ask_for_residency(context, instruction) : Operand{};
  const Operand result = emit_guarded(context, instruction);
  if (!result.is_off()) context.define(is_sparse ? whole : result);
}

// An untyped store fills a parameter in the attribute ring, whose undefined components nothing reads.
Operand stored_data(Context& context, Opcode opcode, Value data) {
  if (opcode != buffer_store_dwordx4 || !context.made_by(data, Op::tuple)) return context.vector_operand(data);
  const Operand result = context.new_vector(context.dwords_of(context.type_of(data)));
  const Emitter::Glue glue(context);
  for (unsigned i = 0; i < result.dwords; ++i) {
    const Operand part = result.part(i);
    const Value component = context.function.operand(data, i);
    if (context.function[component].op == Op::undef) {
      context.pseudo(Pseudo::undefine, {&part, 1}, {}, Order::free);
    } else {
      context.copy(part, context.operand(component));
    }
  }
  return result;
}

void select_buffer(Context& context) {
  const auto payload = context.instruction().as<ir::HardwareBuffer>();
  MemoryInstruction instruction;
  instruction.opcode = static_cast<Opcode>(payload.opcode);
  const isa::OpcodeInfo& info = isa::info(instruction.opcode);
  if (has_result(context, info)) {
    instruction.result = context.new_vector(isa::dwords(info.definitions[0].type, context.program().wave_size));
  }
  if (context.instruction().op == Op::hw_buffer_write)
    instruction.add(stored_data(context, instruction.opcode, context.input(4)));
  const Operand index = context.source(1);
  const Operand offset = context.source(2);
  const bool has_both = !index.is_off() && !offset.is_off();
  instruction.add(has_both ? context.concatenate({index, offset}, Operand::Kind::vector)
                           : context.in_vector(index.is_off() ? offset : index));
  instruction.add_descriptor(context, context.input(0));
  const Operand scalar_offset = context.source(3);
  instruction.add(scalar_offset.is_off() ? Operand::constant(0) : context.in_scalar(scalar_offset));
  instruction.modifiers.idxen = !index.is_off();
  instruction.modifiers.offen = !offset.is_off();
  instruction.modifiers.offset = payload.offset;
  instruction.modifiers.format = static_cast<isa::BufferFormat>(payload.format);
  finish_access(context, instruction, payload.flags);
}

// If there are more than the instruction can name, its last operand is a run of all the rest.
void add_addresses(Context& context, MemoryInstruction& instruction, std::span<const Value> addresses) {
  if (addresses.size() > isa::kMaxImageAddresses) context.reject();
  const bool needs_quads = context.instruction().as<ir::HardwareImage>().needs_quads;
  const unsigned most = isa::max_image_addresses(context.program().generation);
  const unsigned singles = addresses.size() > most ? most - 1 : addresses.size();
  for (const Value address : addresses.first(singles)) {
    instruction.add(needs_quads ? context.quad_operand(address) : context.vector_operand(address));
  }
  if (singles == addresses.size()) return;
  std::array<Operand, isa::kMaxImageAddresses> rest;
  unsigned count = 0;
  for (const Value address : addresses.subspan(singles)) {
    rest[count++] = needs_quads ? context.quad_operand(address) : context.operand(address);
  }
  instruction.add(context.concatenate(std::span(rest).first(count), Operand::Kind::vector));
}

void select_image(Context& context) {
  constexpr unsigned kFirstAddress = 3;
  const auto payload = context.instruction().as<ir::HardwareImage>();
  MemoryInstruction instruction;
  instruction.opcode = static_cast<Opcode>(payload.opcode);
  isa::Modifiers& modifiers = instruction.modifiers;
  modifiers.dmask = payload.dmask;
  modifiers.dim = static_cast<isa::Dim>(payload.dim);
  modifiers.unorm = payload.unnormalised;
  modifiers.d16 = payload.halves;
  if (has_result(context, isa::info(instruction.opcode))) {
    instruction.result = context.new_vector(isa::image_result_dwords(instruction.opcode, modifiers));
  }
  if (context.input(2) != Value::none) instruction.add(context.vector_operand(context.input(2)));
  add_addresses(context, instruction, context.function.operands(context.current).subspan(kFirstAddress));
  instruction.add_descriptor(context, context.input(0));
  if (context.input(1) != Value::none) instruction.add_descriptor(context, context.input(1));
  finish_access(context, instruction, payload.flags);
}

void select_message(Context& context) {
  const Operand value = context.not_in_vector(context.source(0));
  const Operand m0 = Operand::fixed(isa::Reg::m0);
  const bool made_in_m0 = value.is_scalar() && context.private_maker(context.input(0)) == &context.last() &&
                          isa::is_salu(context.last().info().format);
  if (made_in_m0) {
    context.program().definitions(context.last())[0] = m0;
    context.last().order = Order::ordered;
  } else if (!value.is_off()) {
    context.raw(s_mov_b32, {m0}, {value}, {}, Order::ordered);
  }
  const auto message = static_cast<uint16_t>(context.instruction().as<ir::Index>().index);
  context.raw(s_sendmsg, {}, {}, {.imm = message}, Order::ordered);
}

void select_epilog(Context& context) {
  std::vector<Operand> sources = {context.in_scalar(context.source(0))};
  for (unsigned i = 1; i < context.instruction().operand_count; ++i) sources.push_back(context.source(i));
  context.pseudo(Pseudo::jump_to_epilog, {}, sources, Order::fence);
}

void select_clock(Context& context) {
  if (context.instruction().as<ir::Clock>().scope == ir::Scope::device) {
    const Operand result = context.new_scalar(2);
    if (context.has(s_memrealtime)) {
      context.raw(s_memrealtime, {result}, {}, {}, Order::fence);
    } else {
      context.raw(s_sendmsg_rtn_b64, {result}, {}, {.imm = static_cast<uint16_t>(isa::Message::get_realtime)},
                  Order::fence);
    }
    return context.define(result);
  }
  constexpr unsigned kCycleBits = 20;
  const Operand cycles = context.new_scalar();
  context.raw(s_getreg_b32, {cycles}, {}, {.imm = isa::hwreg(isa::HardwareRegister::shader_cycles, 0, kCycleBits)},
              Order::fence);
  context.define(context.concatenate({cycles, Operand::constant(0)}, Operand::Kind::scalar));
}

}  // namespace

void select_hardware(Context& context) {
  switch (context.instruction().op) {
    case Op::hw_alu: return select_alu(context);
    case Op::hw_interpolate:
    case Op::hw_attribute: return select_input(context);
    case Op::hw_buffer_read:
    case Op::hw_buffer_write: return select_buffer(context);
    case Op::hw_image_read:
    case Op::hw_image_write: return select_image(context);
    case Op::hw_export: return select_export(context);
    case Op::hw_message: return select_message(context);
    case Op::hw_epilog: return select_epilog(context);
    case Op::clock: return select_clock(context);
    default: context.reject();
  }
}

}  // namespace vkgraft::backend
