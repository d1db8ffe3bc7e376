#include "simulator/gpu/command_processor.h"

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <thread>
#include <vector>

#include "simulator/wave/code_cache.h"

namespace vkgraft::simulator {
namespace {

enum class PacketType : uint8_t { filler = 2, command = 3 };
// The source or destination of COPY_DATA and WRITE_DATA.
enum class Place : uint8_t { registers, memory_synced, level2_cache, gds, counters, memory_or_immediate, clock = 9 };
enum class DmaPlace : uint8_t { memory, gds, data_or_nowhere, level2_cache };
enum class ReleaseData : uint8_t { nothing, value32, value64, clock, gds = 5 };
enum class PredicateOperation : uint8_t { clear = 0, bool64 = 3, bool32 = 4 };
enum class Comparison : uint8_t { always, less, less_equal, equal, not_equal, greater_equal, greater };

// Of a header.
constexpr Field kIsPredicated{0, 0, 1}, kOpcode{0, 8, 8}, kLastBodyWord{0, 16, 14}, kPacketType{0, 30, 2};
// Of COPY_DATA and WRITE_DATA.
constexpr Field kSourcePlace{0, 0, 4}, kDestinationPlace{0, 8, 4};
// Of the packets that write registers, in words from the base of their kind.
constexpr Field kRegisterOffset{0, 0, 16};

constexpr uint32_t kHeaderOnlyCount = 0x3FFF;
constexpr unsigned kMaxBufferDepth = 2;
// Only the host can end a wait that does not hold at once, by setting an event.
constexpr std::chrono::seconds kHostWaitLimit{5};

bool is_memory(Place place) {
  return place == Place::memory_synced || place == Place::level2_cache || place == Place::memory_or_immediate;
}

uint8_t* gds_bytes(Gpu& gpu, uint64_t offset, uint64_t size) {
  if (offset > sizeof gpu.gds || size > sizeof gpu.gds - offset) fault("GDS offset %#" PRIx64 " is too large", offset);
  return reinterpret_cast<uint8_t*>(gpu.gds.data()) + offset;
}

bool holds(Comparison comparison, uint32_t value, uint32_t reference) {
  switch (comparison) {
    case Comparison::always: return true;
    case Comparison::less: return value < reference;
    case Comparison::less_equal: return value <= reference;
    case Comparison::equal: return value == reference;
    case Comparison::not_equal: return value != reference;
    case Comparison::greater_equal: return value >= reference;
    case Comparison::greater: return value > reference;
  }
  unmodelled("WAIT_REG_MEM function %u", static_cast<unsigned>(comparison));
}

}  // namespace

uint64_t modelled_timestamp(const Gpu& gpu) {
  const uint64_t cycles_per_tick = gpu.device.engine_clock_khz / std::max(gpu.device.timestamp_khz, 1u);
  return 1 + gpu.clock.time(gpu.counters.modelled_cycles) / std::max<uint64_t>(cycles_per_tick, 1);
}

CommandProcessor::CommandProcessor(Gpu& gpu, QueueKind kind)
    : gpu_(gpu), kind_(kind), registers_(gpu.generation()), dispatcher_(gpu, registers_) {
  if (kind == QueueKind::graphics) graphics_ = make_graphics_engine(gpu, registers_);
}

void CommandProcessor::begin_submission() {
  registers_.forget_shader_registers();
  gpu_.code->memory_may_have_changed();
  predicate_ = true;
}

Body CommandProcessor::fetch(uint64_t address, uint32_t words) {
  if (words == 0) return {};
  return {reinterpret_cast<const uint32_t*>(gpu_.memory.readable(address & ~uint64_t{3}, uint64_t{words} * 4)), words};
}

void CommandProcessor::run_buffer(uint64_t address, uint32_t words, unsigned depth) {
  constexpr Field kBufferWords{2, 0, 20}, kChains{2, 20, 1}, kSkippedWords{3, 0, 14};
  if (depth == kMaxBufferDepth) fault("command buffers are nested too deeply");
  Body rest = fetch(address, words);
  while (!rest.empty()) {
    const uint32_t header = rest[0];
    const auto type = static_cast<PacketType>(kPacketType.in(header));
    const uint32_t count = kLastBodyWord.in(header);
    const auto packet = static_cast<Packet>(kOpcode.in(header));
    if (type == PacketType::filler || (packet == Packet::nop && count == kHeaderOnlyCount)) {
      rest = rest.subspan(1);
      continue;
    }
    if (type != PacketType::command) unmodelled("packet header %#x", header);
    require_words(rest, count + 2);
    const Body body = rest.subspan(1, count + 1);
    rest = rest.subspan(count + 2);

    if (kIsPredicated.in(header) != 0 && !predicate_) continue;
    if (packet == Packet::indirect_buffer) {
      if (field_of(body, kChains) != 0) {
        rest = fetch(pair_at(body, 0), field_of(body, kBufferWords));
      } else {
        run_buffer(pair_at(body, 0), field_of(body, kBufferWords), depth + 1);
      }
    } else if (packet == Packet::cond_exec) {
      require_words(body, 4);
      const uint32_t skipped = gpu_.memory.load<uint32_t>(pair_at(body, 0)) == 0 ? field_of(body, kSkippedWords) : 0;
      require_words(rest, skipped);
      rest = rest.subspan(skipped);
    } else {
      execute(packet, body);
    }
  }
}

void CommandProcessor::execute(Packet packet, Body body) {
  switch (packet) {
    // There are no caches to flush and no engines to synchronise.
    case Packet::nop:
    case Packet::clear_state:
    case Packet::context_control:
    case Packet::pfp_sync_me:
    case Packet::acquire_mem: return;
    case Packet::set_sh_reg:
    case Packet::set_sh_reg_index: return set_registers(Registers::kShaderBase, body);
    case Packet::set_context_reg: return set_registers(Registers::kContextBase, body);
    case Packet::set_uconfig_reg:
    case Packet::set_uconfig_reg_index: return set_registers(Registers::kUserConfigBase, body);
    case Packet::set_context_reg_pairs_packed: return set_register_pairs(Registers::kContextBase, body);
    case Packet::set_sh_reg_pairs_packed:
    case Packet::set_sh_reg_pairs_packed_n: return set_register_pairs(Registers::kShaderBase, body);
    case Packet::load_sh_reg_index: return load_registers(Registers::kShaderBase, body);
    case Packet::load_context_reg_index: return load_registers(Registers::kContextBase, body);
    case Packet::context_reg_rmw: {
      require_words(body, 3);
      const uint32_t address = Registers::kContextBase + field_of(body, kRegisterOffset) * 4;
      return registers_.set(address, (registers_[address] & ~body[1]) | (body[2] & body[1]));
    }
    case Packet::set_predication: return set_predication(body);
    case Packet::dispatch_direct: require_words(body, 4); return dispatcher_.run({body[0], body[1], body[2]}, body[3]);
    case Packet::dispatch_indirect: return dispatch_indirect(body);
    case Packet::write_data: return write_data(body);
    case Packet::copy_data: return copy_data(body);
    case Packet::dma_data: return dma_data(body);
    case Packet::release_mem: return release_memory(body);
    case Packet::wait_reg_mem: return wait_for_value(body);
    case Packet::set_base: indirect_base_ = pair_at(body, 1); [[fallthrough]];
    case Packet::event_write:
      if (graphics_) graphics_->execute(packet, body);
      return;
    default:
      if (!graphics_ || !graphics_->execute(packet, body)) unmodelled("packet %#x", static_cast<unsigned>(packet));
  }
}

void CommandProcessor::set_registers(uint32_t base, Body body) {
  const uint32_t first = base + field_of(body, kRegisterOffset) * 4;
  for (uint32_t i = 1; i < body.size(); ++i) registers_.set(first + (i - 1) * 4, body[i]);
}

// After the number of registers, each pair has a word with both offsets, then the two values.
void CommandProcessor::set_register_pairs(uint32_t base, Body body) {
  if (gpu_.generation() < Generation::gfx11) fault("packed register pairs do not exist before GFX11");
  if (body.size() != 1 + size_t{body[0]} / 2 * 3 || body[0] % 2 != 0) {
    fault("a packet of %zu words cannot hold %u packed registers", body.size(), body[0]);
  }
  for (size_t i = 1; i < body.size(); i += 3) {
    registers_.set(base + kRegisterOffset.in(body[i]) * 4, body[i + 1]);
    registers_.set(base + kRegisterOffset.nth(1).in(body[i]) * 4, body[i + 2]);
  }
}

void CommandProcessor::load_registers(uint32_t base, Body body) {
  constexpr Field kAddressIsOffset{0, 0, 1}, kLoadsPairs{2, 31, 1}, kWords{3, 0, 14};
  require_words(body, 4);
  if (field_of(body, kAddressIsOffset) != 0 || field_of(body, kLoadsPairs) != 0)
    unmodelled("register load from an offset, or of offset and value pairs");
  const uint32_t first = base + kRegisterOffset.in(body[2]) * 4;
  const Body values = fetch(pair_at(body, 0), field_of(body, kWords));
  for (uint32_t i = 0; i < values.size(); ++i) registers_.set(first + i * 4, values[i]);
}

void CommandProcessor::set_predication(Body body) {
  constexpr Field kRunsIfSet{0, 8, 1}, kOperation{0, 16, 3};
  const uint64_t address = pair_at(body, 1);
  const bool run_if_set = field_of(body, kRunsIfSet) != 0;
  switch (static_cast<PredicateOperation>(field_of(body, kOperation))) {
    case PredicateOperation::clear: predicate_ = true; return;
    case PredicateOperation::bool64: predicate_ = (gpu_.memory.load<uint64_t>(address) != 0) == run_if_set; return;
    case PredicateOperation::bool32: predicate_ = (gpu_.memory.load<uint32_t>(address) != 0) == run_if_set; return;
  }
  unmodelled("predication %#x", body[0]);
}

void CommandProcessor::dispatch_indirect(Body body) {
  const uint64_t address = kind_ == QueueKind::compute ? pair_at(body, 0) : indirect_base_ + body[0];
  dispatcher_.run(gpu_.memory.load<Dispatcher::Extent>(address), body.back());
}

void CommandProcessor::write_data(Body body) {
  constexpr Field kKeepsAddress{0, 16, 1};
  const uint64_t address = pair_at(body, 1);
  const auto destination = static_cast<Place>(field_of(body, kDestinationPlace));
  const uint64_t step = field_of(body, kKeepsAddress) != 0 ? 0 : 4;
  for (size_t i = 0; i + 3 < body.size(); ++i) {
    if (is_memory(destination)) {
      gpu_.memory.store(address + i * step, body[i + 3]);
    } else if (destination == Place::registers) {
      registers_.set(address * 4 + i * step, body[i + 3]);
    } else {
      unmodelled("WRITE_DATA control %#x", body[0]);
    }
  }
}

void CommandProcessor::copy_data(Body body) {
  constexpr Field kIs64Bit{0, 16, 1};
  const uint64_t from = pair_at(body, 1);
  const uint64_t to = pair_at(body, 3);
  const uint32_t size = field_of(body, kIs64Bit) != 0 ? 8 : 4;
  uint64_t value = 0;
  switch (static_cast<Place>(field_of(body, kSourcePlace))) {
    case Place::registers: value = registers_[from * 4]; break;
    case Place::memory_synced:
    case Place::level2_cache: gpu_.memory.read(from, &value, size); break;
    case Place::gds: std::memcpy(&value, gds_bytes(gpu_, from, size), size); break;
    case Place::memory_or_immediate: value = from; break;
    case Place::clock: value = modelled_timestamp(gpu_); break;
    default: unmodelled("COPY_DATA control %#x", body[0]);
  }
  const auto destination = static_cast<Place>(field_of(body, kDestinationPlace));
  if (is_memory(destination)) {
    gpu_.memory.write(to, &value, size);
  } else if (destination == Place::gds) {
    std::memcpy(gds_bytes(gpu_, to, size), &value, size);
  } else if (destination == Place::registers) {
    registers_.set(to * 4, value);
  } else {
    unmodelled("COPY_DATA control %#x", body[0]);
  }
}

void CommandProcessor::dma_data(Body body) {
  constexpr Field kDestination{0, 20, 2}, kSource{0, 29, 2}, kBytes{5, 0, 26};
  const auto source = static_cast<DmaPlace>(field_of(body, kSource));
  const auto destination = static_cast<DmaPlace>(field_of(body, kDestination));
  const uint32_t size = field_of(body, kBytes);
  if (destination == DmaPlace::data_or_nowhere) return;  // A prefetch.

  std::vector<uint32_t> data((size + 3) / 4, body[1]);
  if (source == DmaPlace::gds) {
    std::memcpy(data.data(), gds_bytes(gpu_, body[1], size), size);
  } else if (source != DmaPlace::data_or_nowhere) {
    gpu_.memory.read(pair_at(body, 1), data.data(), size);
  }
  if (destination == DmaPlace::gds) {
    std::memcpy(gds_bytes(gpu_, body[3], size), data.data(), size);
  } else {
    gpu_.memory.write(pair_at(body, 3), data.data(), size);
  }
}

void CommandProcessor::release_memory(Body body) {
  constexpr Field kData{1, 29, 3}, kFirstGdsWord{4, 0, 16}, kGdsWords{4, 16, 16};
  const uint64_t address = pair_at(body, 2);
  const uint64_t value = pair_at(body, 4);
  switch (static_cast<ReleaseData>(field_of(body, kData))) {
    case ReleaseData::nothing: return;
    case ReleaseData::value32: return gpu_.memory.store(address, body[4]);
    case ReleaseData::value64: return gpu_.memory.store(address, value);
    case ReleaseData::clock: return gpu_.memory.store(address, modelled_timestamp(gpu_));
    case ReleaseData::gds: {
      const uint32_t size = field_of(body, kGdsWords) * 4;
      return gpu_.memory.write(address, gds_bytes(gpu_, field_of(body, kFirstGdsWord) * 4, size), size);
    }
  }
  unmodelled("RELEASE_MEM control %#x", body[1]);
}

void CommandProcessor::wait_for_value(Body body) {
  constexpr Field kComparison{0, 0, 3}, kIsInMemory{0, 4, 1};
  require_words(body, 5);
  if (field_of(body, kIsInMemory) == 0) return;  // Status registers report work in flight, and there never is any.
  const auto comparison = static_cast<Comparison>(field_of(body, kComparison));
  const uint64_t address = pair_at(body, 1);
  const auto deadline = std::chrono::steady_clock::now() + kHostWaitLimit;
  while (!holds(comparison, gpu_.memory.load<uint32_t>(address) & body[4], body[3])) {
    if (std::chrono::steady_clock::now() > deadline) fault("the wait for a value at %#" PRIx64 " never ends", address);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace vkgraft::simulator
