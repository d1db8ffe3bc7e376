// Buffer and global instructions, and the hand-over of image instructions.

#include <cinttypes>
#include <optional>

#include "simulator/wave/bit_tricks.h"
#include "simulator/wave/buffer_descriptor.h"
#include "simulator/wave/lane_loops.h"
#include "simulator/wave/texture_unit.h"

namespace vkgraft::simulator {
namespace {

using isa::Format;
using Channels = std::array<uint32_t, 4>;

constexpr unsigned kMaxWords = 4;

// Where each lane's access goes.
struct Targets {
  std::array<uint64_t, kMaxLanes> addresses;
  std::array<LaneMask, kMaxWords> in_bounds{};  // For each word of the access. Loads give zero elsewhere.
  LaneMask unknown = 0;                         // Lanes whose load has an unwritten address, and so result.
  std::optional<BufferDescriptor> buffer;
};

bool writes_memory(const Op& op) { return op.instruction.info().has(isa::kStore | isa::kAtomic); }
isa::Operand data_of(const Op& op) { return op.instruction.sources[op.instruction.encoding == Format::global ? 1 : 0]; }

void find_global_targets(const WaveState& wave, const Op& op, Targets& targets) {
  const LaneMask exec = wave.known_exec();
  const isa::Operand vector = op.instruction.sources[0];
  const isa::Operand scalar = op.instruction.sources[writes_memory(op) ? 2 : 1];
  const uint64_t base = wave.read_known(scalar, "the address") + op.instruction.modifiers.offset;
  for (const unsigned lane : EachLane(exec)) targets.addresses[lane] = base;
  for (unsigned i = 0; i < vector.dwords(); ++i) {
    const Lanes& part = wave.read_known_vgpr(vector.index() + i, exec, "the address");
    for (const unsigned lane : EachLane(exec)) targets.addresses[lane] += uint64_t{part[lane]} << (i * 32);
  }
  targets.in_bounds.fill(exec);
}

void check_descriptor(const BufferDescriptor& buffer, const Op& op) {
  if (buffer.is_image) fault("the descriptor is not a buffer's");
  constexpr uint32_t kAttributeBytes = 16;
  const bool stores_words = op.instruction.info().has(isa::kStore) && op.access.bytes >= 4;
  if (buffer.adds_lane || (buffer.element_bytes != 0 && (buffer.element_bytes != kAttributeBytes || !stores_words))) {
    unmodelled("this access to a swizzled buffer");
  }
  if (buffer.format == 0 && buffer.records != 0 && op.instruction.encoding == Format::mubuf) {
    fault("the buffer descriptor has the invalid format");
  }
}

void find_buffer_targets(const WaveState& wave, const Op& op, Targets& targets) {
  static constexpr Lanes kZeros{};
  const isa::Modifiers& modifiers = op.instruction.modifiers;
  const isa::Operand* sources = &op.instruction.sources[writes_memory(op) ? 1 : 0];
  const LaneMask exec = writes_memory(op) ? wave.known_exec() : wave.exec();
  const BufferDescriptor& buffer = targets.buffer.emplace(wave, sources[1]);
  check_descriptor(buffer, op);
  const uint32_t scalar_offset = wave.read_known(sources[2], "the offset");

  const auto read = [&](unsigned vgpr) -> const Lanes& {
    if (writes_memory(op)) return wave.read_known_vgpr(vgpr, exec, "the address");
    targets.unknown |= wave.read_vgpr(vgpr, exec).unwritten & exec;
    return wave.vgprs[vgpr].value;
  };
  const Lanes& indexes = modifiers.idxen ? read(sources[0].index()) : kZeros;
  const Lanes& offsets = modifiers.offen ? read(sources[0].index() + (modifiers.idxen ? 1 : 0)) : kZeros;
  targets.unknown |= wave.uncertain_lanes() & exec;
  for (const unsigned lane : EachLane(exec & ~targets.unknown)) {
    const uint32_t offset = offsets[lane] + modifiers.offset;
    targets.addresses[lane] = buffer.address(indexes[lane], offset) + scalar_offset;
    for (unsigned word = 0; word < std::max(op.access.words(), 1u); ++word) {
      if (buffer.contains(indexes[lane], uint64_t{offset} + word * 4, scalar_offset)) {
        targets.in_bounds[word] |= lane_bit(lane);
      }
    }
  }
}

// Hardware skips a memory instruction when exec is empty, so its operands may then hold anything.
void find_targets(const WaveState& wave, const Op& op, Targets& targets) {
  if ((wave.exec() | wave.uncertain_lanes()) == 0) return;
  (op.instruction.encoding == Format::global ? find_global_targets : find_buffer_targets)(wave, op, targets);
}

void write_results(WaveState& wave, const Op& op, Vector* results, LaneMask unknown, uint32_t bits_of_last) {
  const isa::Operand target = op.instruction.definitions[0];
  wave.begin(Queue::vector_memory);
  for (unsigned i = 0; i < target.dwords(); ++i) {
    results[i].spoil(unknown);
    wave.load_vgpr(target.index() + i, results[i], i + 1 == target.dwords() ? bits_of_last : ~0u);
  }
}

void load(WaveState& wave, const Op& op) {
  const Access access = op.access;
  Memory& memory = wave.gpu->memory;
  Targets targets;
  find_targets(wave, op, targets);
  for (const unsigned lane : EachLane(targets.in_bounds[0])) {
    wave.group->caches.vector_load(wave.index, targets.addresses[lane], op.instruction.modifiers.glc);
  }
  Vector results[kMaxWords];
  for (unsigned word = 0; word < access.words(); ++word) {
    results[word].value = {};
    for (const unsigned lane : EachLane(targets.in_bounds[word])) {
      const uint64_t address = targets.addresses[lane] + word * 4;
      const uint32_t raw = access.bytes >= 4   ? memory.load<uint32_t>(address)
                           : access.bytes == 2 ? memory.load<uint16_t>(address)
                                               : memory.load<uint8_t>(address);
      results[word].value[lane] = access.to_register(raw);
    }
  }
  write_results(wave, op, results, targets.unknown, access.loaded_bits());
}

void store(WaveState& wave, const Op& op) {
  const Access access = op.access;
  Targets targets;
  find_targets(wave, op, targets);
  wave.begin_store();
  for (unsigned word = 0; word < access.words(); ++word) {
    const unsigned vgpr = data_of(op).index() + word;
    wave.waits.check_read(vgpr, wave.exec());
    if (targets.buffer && targets.buffer->element_bytes != 0) {
      Wave view(wave);
      wave.group->hooks->store_attribute(view, {targets.addresses, targets.in_bounds[word], vgpr, word * 4});
      continue;
    }
    const Lanes& data = wave.read_known_vgpr(vgpr, targets.in_bounds[word], "the stored value", access.stored_bits());
    for (const unsigned lane : EachLane(targets.in_bounds[word])) {
      const uint64_t address = targets.addresses[lane] + word * 4;
      const uint32_t value = data[lane] >> access.shift();
      std::memcpy(wave.gpu->memory.writable(address, access.word_bytes()), &value, access.word_bytes());
      wave.group->caches.store(wave.index, address, true);
    }
  }
}

void change(WaveState& wave, const Op& op) {
  const Access access = op.access;
  Targets targets;
  find_targets(wave, op, targets);
  const LaneMask lanes = targets.in_bounds[0] & targets.in_bounds[access.words() - 1];
  const Lanes* data[kMaxWords] = {};
  for (unsigned i = 0; i < data_of(op).dwords(); ++i) {
    data[i] = &wave.read_known_vgpr(data_of(op).index() + i, wave.exec(), "the atomic's data");
  }
  const bool returns = op.instruction.definition_count != 0;
  if (!returns) wave.begin_store();
  Vector results[2] = {};
  for (const unsigned lane : EachLane(lanes)) {
    const uint64_t address = targets.addresses[lane];
    if (address % access.bytes != 0) fault("an atomic's address is not aligned");
    uint64_t operands[2] = {}, old = 0;
    for (unsigned i = 0; i < data_of(op).dwords(); ++i) {
      operands[i / access.words()] |= uint64_t{(*data[i])[lane]} << (i % access.words() * 32);
    }
    uint8_t* place = wave.gpu->memory.writable(address, access.bytes);
    std::memcpy(&old, place, access.bytes);
    const uint64_t changed = apply_atomic(access, old, operands[0], operands[1]);
    std::memcpy(place, &changed, access.bytes);
    wave.group->caches.store(wave.index, address, !returns);
    results[0].value[lane] = static_cast<uint32_t>(old);
    results[1].value[lane] = old >> 32;
  }
  if (returns) write_results(wave, op, results, 0, ~0u);
}

// The format of a typed access, and how its channels map to registers.
struct Typed {
  Typed(const Op& op, const BufferDescriptor& buffer, Generation generation)
      : from_instruction(op.instruction.encoding == Format::mtbuf),
        number(from_instruction ? static_cast<uint32_t>(op.instruction.modifiers.format)
                                : common_format(generation, buffer.format)),
        format(buffer_format(number)),
        selection(buffer.channels) {
    // The manual's "identity": X000, XY00, XYZ0 or XYZW.
    using Channel = BufferDescriptor::Channel;
    for (unsigned i = 0; i < selection.size() && from_instruction; ++i) {
      selection[i] = i < format.channels ? static_cast<Channel>(static_cast<unsigned>(Channel::x) + i) : Channel::zero;
    }
  }

  uint32_t one() const { return format.integer ? 1 : kFloatOne; }

  uint32_t select(const Channels& element, unsigned index) const {
    if (selection[index] == BufferDescriptor::Channel::one) return one();
    if (selection[index] < BufferDescriptor::Channel::x) return 0;
    const unsigned channel = static_cast<unsigned>(selection[index]) % 4;
    return channel < format.channels ? element[channel] : channel == 3 ? one() : 0;
  }

  // A misaligned typed fetch can hang the GPU.
  void check_alignment(uint64_t address) const {
    const uint32_t needed = from_instruction && std::has_single_bit(format.bytes) ? format.bytes : format.channel_bytes;
    if (address % needed != 0) {
      fault("a typed access of %u bytes at %#" PRIx64 " is wider than its alignment", format.bytes, address);
    }
  }

  bool from_instruction;
  uint32_t number;
  BufferFormat format;
  std::array<BufferDescriptor::Channel, 4> selection;
};

void load_channels(WaveState& wave, const Op& op, const Targets& targets, const Typed& typed, Vector* results) {
  const bool halves = op.access.part != RegisterPart::whole;
  for (const unsigned lane : EachLane(wave.exec())) {
    Channels element{};
    if (has_lane(targets.in_bounds[0], lane) && typed.format.bytes != 0) {
      typed.check_alignment(targets.addresses[lane]);
      element =
          decode_buffer_element(typed.number, wave.gpu->memory.readable(targets.addresses[lane], typed.format.bytes));
    }
    for (unsigned i = 0; i < op.access.channels; ++i) {
      const uint32_t value = typed.select(element, i);
      if (halves) {
        const uint32_t half =
            typed.format.integer ? value & 0xffff : float_to_half_toward_zero(std::bit_cast<float>(value));
        results[i / 2].value[lane] |= half << (i % 2 * 16 + op.access.shift());
      } else {
        results[i].value[lane] = value;
      }
    }
  }
}

// A lane gets either its data or, in the register behind them, the status of a page that is not resident.
void report_residency(const WaveState& wave, const Op& op, const Targets& targets, Vector* results) {
  LaneMask missing = 0;
  for (const unsigned lane : EachLane(targets.in_bounds[0])) {
    const Memory::Mapping* mapping = wave.gpu->memory.find(targets.addresses[lane]);
    if (mapping != nullptr && mapping->host == nullptr) missing |= lane_bit(lane);
  }
  const isa::Operand target = op.instruction.definitions[0];
  const unsigned status = target.dwords() - 1;
  results[status].value.fill(1);
  for (unsigned i = 0; i <= status; ++i) {
    const LaneMask kept = wave.exec() & (i == status ? ~missing : missing);
    results[i].merge(wave.read_vgpr(target.index() + i, kept), kept, ~0u);
  }
}

void load_typed(WaveState& wave, const Op& op) {
  Targets targets;
  find_targets(wave, op, targets);
  Vector results[kMaxWords + 1] = {};
  if (targets.buffer) load_channels(wave, op, targets, Typed(op, *targets.buffer, wave.generation), results);
  if (op.instruction.modifiers.tfe) report_residency(wave, op, targets, results);
  write_results(wave, op, results, targets.unknown, op.access.channels % 2 != 0 ? op.access.loaded_bits() : ~0u);
}

uint32_t widen_channel(uint32_t half, const BufferFormat& format) {
  if (!format.integer) return std::bit_cast<uint32_t>(half_to_float(half));
  return format.is_signed ? static_cast<uint32_t>(sign_extend(half, 16)) : half & 0xffff;
}

void store_typed(WaveState& wave, const Op& op) {
  Targets targets;
  find_targets(wave, op, targets);
  wave.begin_store();
  if (!targets.buffer) return;
  const Typed typed(op, *targets.buffer, wave.generation);
  const bool halves = op.access.part != RegisterPart::whole;
  const LaneMask lanes = typed.format.bytes != 0 ? targets.in_bounds[0] : 0;
  for (const unsigned lane : EachLane(lanes)) {
    Channels element{};
    for (unsigned i = 0; i < op.access.channels; ++i) {
      const unsigned channel = static_cast<unsigned>(typed.selection[i]) % 4;
      if (typed.selection[i] < BufferDescriptor::Channel::x || channel >= typed.format.channels) continue;
      const unsigned shift = halves ? i % 2 * 16 + op.access.shift() : 0;
      const uint32_t value = wave.read_known_vgpr(data_of(op).index() + (halves ? i / 2 : i), lane_bit(lane),
                                                  "the stored value", halves ? 0xffffu << shift : ~0u)[lane];
      element[channel] = halves ? widen_channel(value >> shift, typed.format) : value;
    }
    typed.check_alignment(targets.addresses[lane]);
    encode_buffer_element(typed.number, element,
                          wave.gpu->memory.writable(targets.addresses[lane], typed.format.bytes));
  }
}

void invalidate(WaveState& wave, const Op& op) {
  if (op.instruction.opcode == isa::Opcode::buffer_gl0_inv) wave.group->caches.invalidate_vector(wave.index);
}

void access_image(WaveState& wave, const Op& op) {
  constexpr unsigned kHazardWords = 4;
  if (wave.generation == Generation::gfx10_3 && op.words >= kHazardWords && wave.exec_revived_at != 0 &&
      wave.steps == wave.exec_revived_at + 1) {
    fault("hazard: a long image instruction directly follows the scalar write that made exec non-zero");
  }
  Wave view(wave);
  execute_image_instruction(view, op.instruction);
}

}  // namespace

Handler prepare_vector_memory(Op& op) {
  const isa::OpcodeInfo& info = op.instruction.info();
  if (info.format == Format::mimg) return access_image;
  op.access = describe_access(op.instruction.opcode);
  const bool loads_texel = info.has(isa::kLoad) && op.access.channels != 0 && op.access.part == RegisterPart::whole;
  if (op.instruction.modifiers.lds || (op.instruction.modifiers.tfe && !loads_texel)) return nullptr;
  if (info.has(isa::kAtomic)) return change;
  if (info.has(isa::kLoad)) return op.access.channels != 0 ? load_typed : load;
  if (info.has(isa::kStore)) return op.access.channels != 0 ? store_typed : store;
  return invalidate;
}

}  // namespace vkgraft::simulator
