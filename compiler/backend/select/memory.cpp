// Loads, stores, atomics and barriers.
#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/backend/select/guarded.h"
#include "compiler/backend/select/memory_table.h"
#include "compiler/ir/unsupported.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Space;

constexpr unsigned kMaxVectorDwords = 4;

constexpr uint32_t kMaxBufferOffset = (1U << 12) - 1;
constexpr uint32_t kMaxFlatOffset[isa::kGenerationCount] = {(1U << 11) - 1, (1U << 12) - 1};
constexpr uint32_t kMaxSharedOffset = (1U << 16) - 1;
constexpr uint32_t kMaxPairOffset = (1U << 8) - 1;  // In elements.
constexpr uint32_t kGdsBytes = 256;

// An access's address, with as much of its constant part in the instruction as fits.
struct Address {
  Space space = Space::buffer;
  Operand base;
  Operand offset;
  uint32_t immediate = 0;
};

Operand add(Context& context, Operand value, uint32_t amount) {
  if (value.is_off()) return Operand::constant(amount);
  return context.alu(value.is_vector() ? v_add_nc_u32 : s_add_u32, {Operand::constant(amount), value});
}

Operand data_address(Context& context) {
  if (std::exchange(context.data_address_block, context.block_index()) != context.block_index()) {
    context.data_address = context.new_scalar(2);
    context.pseudo(Pseudo::data_address, {&context.data_address, 1}, {}, Order::free);
  }
  return context.data_address;
}

// `room` is what the instruction's field holds, less the distance to the last piece of the access.
Address address_of(Context& context, uint32_t room) {
  const auto access = context.instruction().as<ir::MemoryAccess>();
  Address address{access.space, context.source(0), context.source(1), access.offset};
  if (address.offset.is_constant()) {
    address.immediate += address.offset.value;
    address.offset = {};
  }
  if (address.space == Space::constant_data) {
    address.base = data_address(context);
    // An index out of range must not leave the shader's own memory.
    const auto size = static_cast<uint32_t>(context.function.constant_data.size());
    const uint32_t last = size - std::min(size, ir::bit_size(context.instruction().type) / 8);
    address.immediate = std::min(address.immediate, last);
    if (!address.offset.is_off()) {
      address.offset = context.alu(address.offset.is_vector() ? v_min_u32 : s_min_u32,
                                   {Operand::constant(last - address.immediate), address.offset});
    }
  }
  if (address.immediate > room) {
    const uint32_t excess = address.immediate & ~(std::bit_floor(room + 1) - 1);
    address.offset = add(context, address.offset, excess);
    address.immediate -= excess;
  }
  return address;
}

uint32_t vector_offset_room(Space space, unsigned bytes, isa::Generation generation) {
  const uint32_t flat = kMaxFlatOffset[static_cast<unsigned>(generation)];
  const uint32_t field = space == Space::buffer                          ? kMaxBufferOffset
                         : space == Space::shared || space == Space::gds ? kMaxSharedOffset
                                                                         : flat;
  const bool is_split = bytes > kMaxVectorDwords * 4 || (space == Space::shared && bytes > 4);
  return is_split ? field - bytes : field;
}

// Puts the address's registers where the format wants them.
Address vector_address(Context& context, unsigned bytes) {
  const Space space = context.instruction().as<ir::MemoryAccess>().space;
  Address address = address_of(context, vector_offset_room(space, bytes, context.options.generation));
  const Operand zero = Operand::constant(0);
  if (space == Space::buffer || space == Space::scratch) {
    if (address.offset.is_constant()) address.offset = context.in_scalar(address.offset);
  } else if (!address.base.is_vector()) {
    address.base = context.in_scalar(address.base);
    address.offset = context.in_vector(address.offset.is_off() ? zero : address.offset);
  } else if (!address.offset.is_off()) {
    const Operand sum = context.new_vector(2);
    const Operand carry = context.new_mask();
    context.alu_into(v_add_co_u32, {sum.part(0), carry}, {address.offset, address.base.part(0)});
    context.alu_into(v_add_co_ci_u32, {sum.part(1), context.no_mask()}, {zero, address.base.part(1), carry});
    address = {space, sum, {}, address.immediate};
  }
  return address;
}

// Adds the sources in the order of the format.
void add_sources(Context& context, MemoryInstruction& instruction, const Address& address, Operands data) {
  const auto add_data = [&] {
    for (const Operand& part : data) {
      if (!part.is_off()) instruction.add(part);
    }
  };
  const Operand vector_offset = address.offset.is_vector() ? address.offset : Operand{};
  const Operand scalar_offset = address.offset.is_scalar() ? address.offset : Operand{};
  if (address.space == Space::buffer) {
    add_data();
    instruction.add(vector_offset);
    instruction.add_descriptor(context, context.input(0));
    instruction.add(scalar_offset.is_off() ? Operand::constant(0) : scalar_offset);
    instruction.modifiers.offen = !vector_offset.is_off();
    return;
  }
  instruction.add(address.base.is_vector() ? address.base : vector_offset);
  add_data();
  if (address.space == Space::shared || address.space == Space::gds) return;
  instruction.add(address.base.is_scalar() ? address.base : scalar_offset);
}

// A piece of an access that one instruction can do.
struct Piece {
  unsigned bytes = 0;
  unsigned pair_bytes = 0;  // In shared memory: it is two elements of this size.
};

Piece next_piece(const Address& address, unsigned alignment, unsigned done, unsigned bytes) {
  const unsigned left = std::min(bytes - done, kMaxVectorDwords * 4);
  if (address.space != Space::shared || left <= 4) return {left};
  if (done != 0) alignment = std::min(alignment, 1U << std::countr_zero(done));
  if (alignment >= 16 || (left == 8 && alignment >= 8)) return {left};
  const uint32_t offset = address.immediate + done;
  const auto pairs = [&](unsigned element) {
    return left >= 2 * element && alignment >= element && offset % element == 0 && offset / element < kMaxPairOffset;
  };
  if (pairs(8)) return {16, 8};
  if (alignment >= 8) return {8};
  return pairs(4) ? Piece{8, 4} : Piece{4};
}

// A load if `result` is set, else a store of `data`.
void emit_pieces(Context& context, unsigned bytes, Operand result, Operand data) {
  const auto access = context.instruction().as<ir::MemoryAccess>();
  const Address address = vector_address(context, bytes);
  const bool is_load = data.is_off();
  for (unsigned done = 0; done < bytes;) {
    const Piece piece = next_piece(address, access.alignment, done, bytes);
    const unsigned dwords = (piece.bytes + 3) / 4;
    MemoryInstruction instruction;
    instruction.opcode = is_load ? load_opcode(access.space, piece.bytes) : store_opcode(access.space, piece.bytes);
    if (instruction.opcode == invalid) context.reject();
    instruction.modifiers.offset = address.immediate + done;
    Operand parts[2];
    (is_load ? instruction.result : parts[0]) = (is_load ? result : data).part(done / 4, dwords);
    if (piece.pair_bytes != 0) {
      const bool is_wide = piece.pair_bytes == 8;
      instruction.opcode =
          is_load ? (is_wide ? ds_read2_b64 : ds_read2_b32) : (is_wide ? ds_write2_b64 : ds_write2_b32);
      instruction.modifiers.offset /= piece.pair_bytes;
      instruction.modifiers.offset1 = instruction.modifiers.offset + 1;
      if (!is_load) {
        parts[1] = parts[0].part(dwords / 2, dwords / 2);
        parts[0] = parts[0].part(0, dwords / 2);
      }
    }
    add_sources(context, instruction, address, {parts[0], parts[1]});
    instruction.set_cache_policy(context, access.flags);
    emit_guarded(context, instruction);
    done += piece.bytes;
  }
}

Operand scalar_load(Context& context, unsigned dwords) {
  const Address address = address_of(context, kMaxScalarOffset - dwords * 4);
  const Operand base = context.in_scalar(address.base);
  const Operand offset = address.offset.is_off() ? Operand::fixed(isa::Reg::null) : context.in_scalar(address.offset);
  // Buffers check each dword, so a fourth does no harm. Behind a pointer it may be unmapped.
  const unsigned loaded = dwords == 3 && address.space == Space::buffer ? 4 : dwords;
  const Operand result = context.new_scalar(loaded);
  for (unsigned done = 0; done < loaded;) {
    const unsigned count = std::bit_floor(loaded - done);
    context.raw(scalar_load_opcode(address.space, count), {result.part(done, count)}, {base, offset},
                {.offset = static_cast<int32_t>(address.immediate + done * 4)});
    done += count;
  }
  return result.part(0, dwords);
}

}  // namespace

void select_load(Context& context) {
  const ir::Instruction& load = context.instruction();
  const unsigned dwords = ir::dword_count(load.type);
  if (suits_scalar_load(load, context.options.switches) && !context.is_divergent(context.current)) {
    return context.define(scalar_load(context, dwords));
  }
  const Operand result = context.new_vector(dwords);
  emit_pieces(context, ir::bit_size(load.type) / 8, result, {});
  context.define(result);
}

void select_store(Context& context) {
  const ir::Value value = context.input(2);
  emit_pieces(context, ir::bit_size(context.type_of(value)) / 8, {}, context.vector_operand(value));
}

void select_atomic(Context& context) {
  const auto access = context.instruction().as<ir::MemoryAccess>();
  Operand data = context.vector_operand(context.input(2));
  const unsigned dwords = data.dwords;
  MemoryInstruction instruction;
  const bool is_used = context.survey[context.current].uses != 0;
  instruction.opcode = atomic_opcode(access.space, access.atomic, dwords == 2, is_used);
  if (instruction.opcode == invalid || !context.has(instruction.opcode))
    throw ir::Unsupported("an atomic operation that this GPU lacks");
  const isa::OpcodeInfo& info = isa::info(instruction.opcode);
  const bool is_lds = info.format == isa::Format::ds;
  if (is_lds ? info.definition_count != 0 : is_used) instruction.result = context.new_vector(dwords);

  Operand first_data;
  if (access.atomic == ir::AtomicOp::compare_exchange) {
    if (is_lds) {
      first_data = context.vector_operand(context.input(3));
    } else {
      data = context.concatenate({data, context.source(3)}, Operand::Kind::vector);
    }
  }
  const Address address = vector_address(context, 4);
  add_sources(context, instruction, address, {first_data, data});
  instruction.modifiers.offset = address.immediate;
  instruction.set_cache_policy(context, access.flags);
  const Emitter::Glue glue(context);
  if (access.space == Space::gds) {
    instruction.modifiers.gds = true;
    context.raw(s_mov_b32, {Operand::fixed(isa::Reg::m0)}, {Operand::constant(kGdsBytes)}, {}, Order::ordered);
  }
  const Operand result = emit_guarded(context, instruction);
  if (is_used) context.define(result);
}

void select_barrier(Context& context) {
  const auto barrier = context.instruction().as<ir::Barrier>();
  const ir::ShaderFacts& facts = context.function.facts;
  const bool has_other_waves = facts.stage != ir::Stage::compute || facts.invocations() > facts.wave_size;
  const bool among_waves = barrier.memory >= ir::Scope::workgroup && has_other_waves;
  const bool orders_buffers = barrier.buffers_and_images != 0 && barrier.memory != ir::Scope::invocation;
  const Emitter::Glue glue(context);
  // A wave's own accesses to shared memory stay in order. With nothing to wait for, this only holds back the scheduler.
  isa::WaitCounts counts;
  if (barrier.shared != 0 && among_waves) counts.lgkm = 0;
  if (orders_buffers) counts.vm = 0;
  context.raw(s_waitcnt, {}, {}, {.imm = counts.pack()}, Order::ordered);
  if (orders_buffers) context.raw(s_waitcnt_vscnt, {}, {Operand::fixed(isa::Reg::null)}, {}, Order::ordered);
  if (barrier.execution >= ir::Scope::workgroup && has_other_waves) context.raw(s_barrier, {}, {}, {}, Order::ordered);
  if (!orders_buffers || barrier.acquire == 0) return;
  // Each compute unit has a first-level cache, and each shader array a second.
  const bool device_wide = barrier.memory == ir::Scope::device;
  if (device_wide) context.raw(buffer_gl1_inv, {}, {}, {}, Order::ordered);
  if (device_wide || (among_waves && context.options.workgroup_spans_two_cus)) {
    context.raw(buffer_gl0_inv, {}, {}, {}, Order::ordered);
  }
}

}  // namespace vkgraft::backend
