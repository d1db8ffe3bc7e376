// LDS, GDS and scratch. Unwritten values may pass through LDS and scratch, and stay unwritten.

#include <algorithm>
#include <cinttypes>
#include <utility>

#include "simulator/wave/lane_loops.h"
#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {
namespace {

using isa::Opcode;

constexpr unsigned kMaxLocalWords = 4;

// Where each lane's access goes, checked against the size of the memory.
struct Places {
  TrackedBytes* memory = nullptr;
  Lanes offsets;
  LaneMask lanes = 0;
  LaneMask unknown = 0;  // Active lanes whose address is unwritten. They touch nothing.
};

void require_known_addresses(const WaveState& wave, const Places& places) {
  wave.known_exec();
  if (places.unknown != 0) fault("the address in lane %u depends on an unwritten register", *EachLane(places.unknown));
}

void load_local(const Places& places, const Access& access, Vector* results) {
  for (unsigned word = 0; word < access.words(); ++word) {
    Vector& result = results[word];
    result.value = result.twin = {};
    for (const unsigned lane : EachLane(places.lanes)) {
      const Scalar raw = places.memory->read(places.offsets[lane] + word * 4, access.word_bytes());
      result.value[lane] = access.to_register(raw.value);
      result.twin[lane] = access.to_register(raw.twin);
    }
    result.compare_twins(places.lanes);
    result.spoil(places.unknown);
  }
}

void store_local(const WaveState& wave, const Places& places, const Access& access, isa::Operand data) {
  require_known_addresses(wave, places);
  for (unsigned word = 0; word < access.words(); ++word) {
    const Vector& source = wave.read_vgpr(data.index() + word, places.lanes);
    const Lanes& twins = source.twins();
    for (const unsigned lane : EachLane(places.lanes)) {
      places.memory->write(places.offsets[lane] + word * 4, access.word_bytes(),
                           {source.value[lane] >> access.shift(), twins[lane] >> access.shift()});
    }
  }
}

void write_local_results(WaveState& wave, const Op& op, const Vector* results) {
  const isa::Operand target = op.instruction.definitions[0];
  for (unsigned i = 0; i < target.dwords(); ++i)
    wave.load_vgpr(target.index() + i, results[i], op.access.loaded_bits());
}

bool adds_lane(Opcode opcode) { return opcode == Opcode::ds_read_addtid_b32 || opcode == Opcode::ds_write_addtid_b32; }

// For the instructions that have no address register: a word for each lane, from m0 on.
const Vector& lane_addresses(const WaveState& wave, Vector& room) {
  const uint32_t base = bits(wave.read_known(isa::kM0, "m0"), 0, 16);
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) room.value[lane] = base + lane * 4;
  return room;
}

Places lds_places(WaveState& wave, const Op& op, uint32_t offset) {
  Vector room;
  const Vector& address = adds_lane(op.instruction.opcode)
                              ? lane_addresses(wave, room)
                              : wave.read_vgpr(op.instruction.sources[0].index(), wave.exec());
  Places places;
  places.memory = &wave.group->lds;
  places.unknown = (address.unwritten | wave.uncertain_lanes()) & wave.exec();
  places.lanes = wave.exec() & ~places.unknown;
  for (const unsigned lane : EachLane(places.lanes)) {
    places.offsets[lane] = address.value[lane] + offset;
    if (uint64_t{places.offsets[lane]} + op.access.bytes > places.memory->size()) {
      fault("LDS address %#x in lane %u is beyond the %zu bytes that the shader declares", places.offsets[lane], lane,
            places.memory->size());
    }
  }
  return places;
}

void note_lds_store(WaveState& wave, const Places& places, const Access& access) {
  std::vector<LdsWriter>& writers = wave.group->lds_writers;
  if (writers.empty()) return;
  const LdsWriter writer{wave.index, wave.waits.issued(Queue::lds)};
  for (const unsigned lane : EachLane(places.lanes))
    std::fill_n(&writers[places.offsets[lane] / 4], access.words(), writer);
}

// A barrier does not wait for stores, so their wave has to.
void check_lds_load(const WaveState& wave, const Places& places, const Access& access) {
  const GroupState& group = *wave.group;
  if (!group.has_unwaited_lds) return;
  for (const unsigned lane : EachLane(places.lanes)) {
    for (unsigned word = 0; word < access.words(); ++word) {
      const LdsWriter writer = group.lds_writers[places.offsets[lane] / 4 + word];
      const auto [first, last] = group.waves[writer.wave].unwaited_lds;
      if (writer.wave != wave.index && writer.operation > first && writer.operation <= last) {
        fault("LDS address %#x is read, but wave %u entered the barrier without a wait for its store (lgkmcnt)",
              places.offsets[lane], writer.wave);
      }
    }
  }
}

void access_lds(WaveState& wave, const Op& op) {
  const isa::Instruction& instruction = op.instruction;
  const Access& access = op.access;
  const bool stores = instruction.info().has(isa::kStore);
  const uint32_t scale = access.offset_scale != 0 ? access.offset_scale * access.bytes : 1;
  const uint32_t offsets[] = {instruction.modifiers.offset * scale, instruction.modifiers.offset1 * scale};
  Vector results[kMaxLocalWords];
  wave.begin(Queue::lds);
  for (unsigned i = 0; i < (access.offset_scale != 0 ? 2u : 1u); ++i) {
    const Places places = lds_places(wave, op, offsets[i]);
    if (stores) {
      store_local(wave, places, access, instruction.sources[adds_lane(instruction.opcode) ? 0 : 1 + i]);
      note_lds_store(wave, places, access);
    } else {
      check_lds_load(wave, places, access);
      load_local(places, access, &results[i * access.words()]);
    }
  }
  if (!stores) write_local_results(wave, op, results);
}

Scalar lane_value(const WaveState& wave, isa::Operand operand, unsigned lane) {
  Scalar data;
  for (unsigned i = 0; i < operand.dwords(); ++i) {
    const Vector& source = wave.read_vgpr(operand.index() + i, lane_bit(lane));
    data.value |= uint64_t{source.value[lane]} << (i * 32);
    data.twin |= uint64_t{source.twins()[lane]} << (i * 32);
  }
  return data;
}

Scalar combine_lane(const WaveState& wave, const Op& op, Scalar old, unsigned lane) {
  Scalar data = lane_value(wave, op.instruction.sources[1], lane);
  Scalar other = lane_value(wave, op.instruction.sources[2], lane);
  // Unlike in buffers, the value to compare with comes first.
  if (op.access.atomic == Atomic::compare_swap || op.access.atomic == Atomic::float_compare_swap)
    std::swap(data, other);
  return {apply_atomic(op.access, old.value, data.value, other.value),
          apply_atomic(op.access, old.twin, data.twin, other.twin)};
}

void change_lds(WaveState& wave, const Op& op) {
  const Places places = lds_places(wave, op, op.instruction.modifiers.offset);
  require_known_addresses(wave, places);
  check_lds_load(wave, places, op.access);
  Vector results[2] = {};
  for (const unsigned lane : EachLane(places.lanes)) {
    if (places.offsets[lane] % op.access.bytes != 0) fault("an atomic's address is not aligned");
    const Scalar old = places.memory->read(places.offsets[lane], op.access.bytes);
    places.memory->write(places.offsets[lane], op.access.bytes, combine_lane(wave, op, old, lane));
    for (unsigned word = 0; word < op.access.words(); ++word) {
      results[word].value[lane] = old.value >> (word * 32);
      results[word].twin[lane] = old.twin >> (word * 32);
    }
  }
  for (Vector& result : results) result.compare_twins(places.lanes);
  wave.begin(Queue::lds);
  write_local_results(wave, op, results);
}

// ds_append and ds_consume change a counter by the number of active lanes, which all get its old value.
void count_lanes(WaveState& wave, const Op& op) {
  const LaneMask exec = wave.known_exec();
  const uint32_t offset = op.instruction.modifiers.offset;
  TrackedBytes& lds = wave.group->lds;
  Vector result{};
  if (exec != 0) {
    if (offset + 4 > lds.size())
      fault("LDS address %#x is beyond the %zu bytes that the shader declares", offset, lds.size());
    if (offset % 4 != 0) fault("an atomic's address is not aligned");
    Places counter{.memory = &lds, .lanes = 1};
    counter.offsets[0] = offset;
    check_lds_load(wave, counter, op.access);
    const Scalar old = lds.read(offset, 4);
    const int change = op.instruction.opcode == Opcode::ds_append ? std::popcount(exec) : -std::popcount(exec);
    lds.write(offset, 4, {old.value + change, old.twin + change});
    result.value.fill(old.value);
    // A wave64 loads for its low half and counts for its high one, and another wave may come in between.
    const bool low_half_is_stale = exec >> kHalfWave != 0 && wave.group->wave_count > 1;
    result.spoil(!old.is_known() ? exec : low_half_is_stale ? exec & first_lanes(kHalfWave) : 0);
  }
  wave.begin(Queue::lds);
  write_local_results(wave, op, &result);
}

// m0 holds the base and the size of the range that the wave may use.
void change_gds(WaveState& wave, const Op& op) {
  const LaneMask exec = wave.known_exec();
  const uint32_t range = wave.read_known(isa::kM0, "m0");
  const Lanes& addresses = wave.read_known_vgpr(op.instruction.sources[0].index(), exec, "the address");
  Vector result{};
  for (const unsigned lane : EachLane(exec)) {
    const uint32_t offset = addresses[lane] + op.instruction.modifiers.offset;
    if (offset >= bits(range, 0, 16)) fault("GDS address %#x is beyond the size in m0", offset);
    uint32_t& word = wave.gpu->gds[(bits(range, 16, 16) + offset) / 4 % wave.gpu->gds.size()];
    const Scalar changed = combine_lane(wave, op, Scalar(word), lane);
    if (!changed.is_known()) fault("the data in lane %u depends on an unwritten register", lane);
    result.value[lane] = std::exchange(word, changed.value);
  }
  wave.begin(Queue::gds);
  write_local_results(wave, op, &result);
  wave.begin(Queue::gds_read);
  for (const isa::Operand source : op.instruction.used_sources()) wave.waits.will_read(source.index(), exec);
}

// Scratch is private, so its contents need not be in the driver's ring. The wave must still have found its slot.
void open_scratch(WaveState& wave) {
  const uint32_t size = wave.group->shader.scratch.bytes_per_wave;
  if (size == 0) fault("the shader declares no scratch");
  if (!wave.flat_scratch.is_known()) fault("FLAT_SCRATCH was never set");
  const uint64_t base = wave.flat_scratch.value;
  const Memory::Mapping* ring = wave.gpu->memory.find(base);
  const bool canonical = base >> 48 == 0 || base >> 48 == 0xffff;
  if (!canonical || ring == nullptr || ring->address + wave.scratch_offset() != (base & Memory::kAddressMask)) {
    fault("FLAT_SCRATCH is %#" PRIx64 ", which is not this wave's part of the scratch ring", base);
  }
  wave.scratch.reset(size);
}

Places scratch_places(WaveState& wave, const Op& op) {
  const isa::Instruction& instruction = op.instruction;
  const isa::Operand vector = instruction.sources[0];
  const isa::Operand scalar = instruction.sources[instruction.info().has(isa::kStore) ? 2 : 1];
  Places places;
  places.memory = &wave.scratch;
  if (wave.exec() == 0) return places;
  if (wave.scratch.size() == 0) open_scratch(wave);

  const Vector* address = vector.is_off() ? nullptr : &wave.read_vgpr(vector.index(), wave.exec());
  const uint32_t base = wave.read_known(scalar, "the address") + instruction.modifiers.offset;
  const uint32_t lane_bytes = wave.scratch.size() / wave.size;
  places.unknown = ((address != nullptr ? address->unwritten : 0) | wave.uncertain_lanes()) & wave.exec();
  places.lanes = wave.exec() & ~places.unknown;
  for (const unsigned lane : EachLane(places.lanes)) {
    const uint32_t offset = base + (address != nullptr ? address->value[lane] : 0);
    if (uint64_t{offset} + op.access.bytes > lane_bytes) {
      fault("scratch address %#x in lane %u is beyond the %u bytes that the shader declares", offset, lane, lane_bytes);
    }
    places.offsets[lane] = lane * lane_bytes + offset;
  }
  return places;
}

void access_scratch(WaveState& wave, const Op& op) {
  const Places places = scratch_places(wave, op);
  if (op.instruction.info().has(isa::kStore)) {
    wave.begin_store();
    wave.last_scratch_store = wave.waits.issued(Queue::store);
    return store_local(wave, places, op.access, op.instruction.sources[1]);
  }
  Vector results[kMaxLocalWords];
  load_local(places, op.access, results);
  wave.begin(Queue::vector_memory);
  write_local_results(wave, op, results);
}

}  // namespace

Handler prepare_local_memory(Op& op) {
  const isa::OpcodeInfo& info = op.instruction.info();
  if (op.instruction.opcode == Opcode::ds_append || op.instruction.opcode == Opcode::ds_consume) {
    op.access = {.bytes = 4};
    return op.instruction.modifiers.gds ? nullptr : count_lanes;
  }
  op.access = describe_access(op.instruction.opcode);
  if (op.access.bytes == 0 || op.instruction.modifiers.lds || !info.has(isa::kLoad | isa::kStore | isa::kAtomic))
    return nullptr;
  if (info.format == isa::Format::scratch) return access_scratch;

  if (op.instruction.modifiers.gds) return info.has(isa::kAtomic) && op.access.bytes == 4 ? change_gds : nullptr;
  return info.has(isa::kAtomic) ? change_lds : access_lds;
}

}  // namespace vkgraft::simulator
