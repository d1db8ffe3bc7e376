// Image instructions that address texels directly.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <type_traits>

#include "simulator/image/instructions.h"
#include "simulator/wave/access.h"

namespace vkgraft::simulator::image {
namespace {

using isa::Dim;
using isa::Opcode;

// Empty if the lane's address lies outside the view.
std::optional<Location> locate(const ImageView& view, Dim dim, const Address& address, unsigned lane) {
  const uint32_t level = address.lod.integer(lane);
  if (view.is_null() || level > view.last_level - view.first_level) return {};
  unsigned next = 0;
  const auto take = [&](bool present) { return present ? address.coordinates[next++].integer(lane) : 0; };
  Location at{.x = take(true),
              .y = take(dim != Dim::d1 && dim != Dim::d1_array),
              .slice = take(dim != Dim::d1 && dim != Dim::d2 && dim != Dim::d2_msaa),
              .level = view.first_level + level,
              .sample = take(dim == Dim::d2_msaa || dim == Dim::d2_msaa_array)};
  const auto extent = view.extent(at.level);
  // A whole 3D image ignores its first slice, unless it is read as a 2D one.
  const unsigned first_slice = dim == Dim::d3 && view.is_3d && !view.is_slice_range ? 0 : view.first_slice;
  const bool is_inside = at.x < extent[0] && at.y < extent[1] && at.sample < view.samples &&
                         uint64_t{at.slice} + first_slice <= view.last_slice(at.level);
  if (!is_inside || at.level < static_cast<unsigned>(view.min_lod)) return {};
  at.slice += first_slice;
  return at;
}

void require_written(const Operands& operands, LaneMask unwritten, const char* what) {
  const LaneMask lanes = unwritten & operands.exec();
  if (lanes != 0) fault("lane %d uses an unwritten value as %s", std::countr_zero(lanes), what);
}

void require_writable(const ImageView& view) {
  if (view.format.is_block_compressed() || view.format.packing == Packing::fmask) {
    fault("an image of a compressed format cannot be written");
  }
}

// `data` holds the operand, then the value to compare with. Returns what the texel held.
Texel run_atomic(const Access& access, uint8_t* texel, const Texel& data) {
  const auto operand = [&](unsigned index) {
    uint64_t value = 0;
    std::memcpy(&value, &data[size_t{index} * access.words()], access.bytes);
    return value;
  };
  uint64_t old = 0;
  std::memcpy(&old, texel, access.bytes);
  const uint64_t changed = apply_atomic(access, old, operand(0), operand(1));
  std::memcpy(texel, &changed, access.bytes);
  return {static_cast<uint32_t>(old), static_cast<uint32_t>(old >> 32)};
}

}  // namespace

void execute_load(const Operands& operands) {
  const isa::Modifiers& modifiers = operands.instruction().modifiers;
  const ImageView view = operands.view();
  const Address address = operands.address();
  Memory& memory = operands.wave().gpu().memory;
  Results results;
  LaneMask missing = 0;
  for (const unsigned lane : EachLane(operands.exec())) {
    const std::optional<Location> at = locate(view, modifiers.dim, address, lane);
    results[lane] = select_channels(view.format, at ? view.fetch(memory, *at) : Texel{}, view.selects);
    if (view.take_miss()) missing |= lane_bit(lane);
  }
  operands.write_results(LoadPath::memory, view.format, results, modifiers.dmask, address.unwritten, missing);
}

void execute_store(const Operands& operands) {
  const isa::Modifiers& modifiers = operands.instruction().modifiers;
  const ImageView view = operands.view();
  const Address address = operands.address();
  require_writable(view);
  require_written(operands, address.unwritten, "an image coordinate");

  // Channels outside the mask are stored as zero.
  std::array<Component, 4> data;
  unsigned position = 0;
  for (const unsigned channel : EachLane(modifiers.dmask)) data[channel] = operands.data(position++);
  const Texel source_of = unselect_channels({0, 1, 2, 3}, view.selects);
  for (unsigned channel = 0; channel < view.format.channels; ++channel) {
    require_written(operands, data[source_of[channel]].unwritten, "a texel to store");
  }

  Memory& memory = operands.wave().gpu().memory;
  for (const unsigned lane : EachLane(operands.exec())) {
    const std::optional<Location> at = locate(view, modifiers.dim, address, lane);
    if (!at) continue;
    Texel values{};
    for (unsigned i = 0; i < 4; ++i) {
      values[i] = modifiers.d16 ? widen_channel(view.format, data[i].integer(lane)) : data[i].integer(lane);
    }
    pack(view.format, unselect_channels(values, view.selects), memory.writable(view.address(*at), view.format.bytes));
  }
  operands.wave().begin_store();
}

void execute_atomic(const Operands& operands) {
  const isa::Instruction& instruction = operands.instruction();
  const Opcode opcode = instruction.opcode;
  const unsigned dmask = instruction.modifiers.dmask;
  const bool compares = opcode == Opcode::image_atomic_cmpswap || opcode == Opcode::image_atomic_fcmpswap;
  const unsigned data_words = std::popcount(dmask);
  const unsigned words = compares ? data_words / 2 : data_words;
  if (dmask != first_lanes(data_words) || data_words == 3 || words < 1 || words > 2) {
    fault("the channel mask %#x does not suit this atomic", dmask);
  }
  const Access access{.bytes = static_cast<uint8_t>(4 * words), .atomic = describe_access(opcode).atomic};
  if (access.atomic == Atomic::none) unmodelled("this image atomic");
  const ImageView view = operands.view();
  const Address address = operands.address();
  require_writable(view);
  require_written(operands, address.unwritten, "an image coordinate");
  if (!view.is_null() && view.format.bytes != 4 * words) {
    fault("a %u-bit atomic on an image of %u-bit texels", 32 * words, 8u * view.format.bytes);
  }
  std::array<Component, 4> data;
  for (unsigned i = 0; i < data_words; ++i) {
    data[i] = operands.data(i);
    require_written(operands, data[i].unwritten, "an atomic's operand");
  }

  Memory& memory = operands.wave().gpu().memory;
  Results results{};
  for (const unsigned lane : EachLane(operands.exec())) {
    const std::optional<Location> at = locate(view, instruction.modifiers.dim, address, lane);
    if (!at) continue;
    const Texel values{data[0].integer(lane), data[1].integer(lane), data[2].integer(lane), data[3].integer(lane)};
    results[lane] = run_atomic(access, memory.writable(view.address(*at), access.bytes), values);
  }
  if (instruction.modifiers.glc) {
    operands.write_results(LoadPath::memory, view.format, results, first_lanes(words), 0);
  } else {
    operands.wave().begin_store();
  }
}

void execute_resource_query(const Operands& operands) {
  const isa::Modifiers& modifiers = operands.instruction().modifiers;
  const ImageView view = operands.view();
  const Address address = operands.address();
  Results results{};
  for (const unsigned lane : EachLane(view.is_null() ? 0 : operands.exec())) {
    const unsigned levels = view.last_level - view.first_level + 1;
    results[lane][3] = levels;
    if (address.lod.integer(lane) >= levels) continue;
    const unsigned level = view.first_level + address.lod.integer(lane);
    const auto extent = view.extent(level);
    const unsigned slices = view.last_slice(level) + 1 - view.first_slice;
    results[lane] = {extent[0], extent[1], slices, levels};
  }
  operands.write_results(LoadPath::memory, Format{.numeric = Numeric::uint}, results, modifiers.dmask,
                         address.unwritten);
}

}  // namespace vkgraft::simulator::image
