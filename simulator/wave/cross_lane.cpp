// Instructions that move values between lanes, or between registers that they do not name.

#include "simulator/wave/cross_lane.h"

#include <algorithm>
#include <optional>

#include "simulator/wave/lane_loops.h"

namespace vkgraft::simulator {
namespace {

using isa::Opcode;

constexpr unsigned kRow = 16;

// Which lane each lane reads.
struct Route {
  void add(unsigned lane, unsigned source) {
    sources[lane] = source;
    lanes |= lane_bit(lane);
  }

  std::array<uint8_t, kMaxLanes> sources{};
  LaneMask lanes = 0;
};

// Lanes outside the route get zero.
void gather(const WaveState& wave, unsigned vgpr, const Route& route, Vector& result) {
  const Vector& from = wave.vgprs[vgpr];
  LaneMask read = 0;
  result.value = {};
  for (const unsigned lane : EachLane(route.lanes)) {
    read |= lane_bit(route.sources[lane]);
    result.value[lane] = from.value[route.sources[lane]];
  }
  wave.waits.check_read(vgpr, read);
  result.unwritten = 0;
  if ((from.unwritten & read) == 0) return;
  result.twin = {};
  for (const unsigned lane : EachLane(route.lanes)) result.twin[lane] = from.twin[route.sources[lane]];
  result.compare_twins(route.lanes);
}

unsigned quad_source(unsigned lane, uint32_t pattern) { return (lane & ~3u) | bits(pattern, lane % 4 * 2, 2); }

std::optional<unsigned> dpp16_source(unsigned lane, uint32_t control) {
  if (control < isa::dpp::row_shl(0)) return quad_source(lane, control);
  const unsigned row = lane & ~(kRow - 1), position = lane % kRow, amount = control % kRow;
  if (control == isa::dpp::kRowMirror) return lane ^ 15;
  if (control == isa::dpp::kRowHalfMirror) return lane ^ 7;
  switch (control - amount) {
    case isa::dpp::row_shl(0): return position + amount < kRow ? std::optional(lane + amount) : std::nullopt;
    case isa::dpp::row_shr(0): return position >= amount ? std::optional(lane - amount) : std::nullopt;
    case isa::dpp::row_ror(0): return row | (position - amount) % kRow;
    case isa::dpp::row_share(0): return row | amount;
    case isa::dpp::row_xmask(0): return lane ^ amount;
    default: fault("DPP control %#x does not exist on this GPU", control);
  }
}

LaneMask enabled_rows_and_banks(const isa::Modifiers& modifiers) {
  LaneMask row = 0, lanes = 0;
  for (const unsigned bank : EachLane(modifiers.bank_mask)) row |= first_lanes(4) << (bank * 4);
  for (const unsigned index : EachLane(modifiers.row_mask)) lanes |= row << (index * kRow);
  return lanes;
}

void permute_rows(WaveState& wave, const Op& op) {
  const isa::Instruction& instruction = op.instruction;
  const uint64_t selectors = wave.read_known(instruction.sources[1], "the lane selection") |
                             wave.read_known(instruction.sources[2], "the lane selection") << 32;
  const unsigned other_row = instruction.opcode == Opcode::v_permlanex16_b32 ? kRow : 0;
  const bool fetches_inactive = bit(instruction.modifiers.opsel, 0), writes_zero = bit(instruction.modifiers.opsel, 1);
  Route route;
  for (const unsigned lane : EachLane(wave.exec())) {
    const unsigned source = ((lane & ~(kRow - 1)) ^ other_row) | (selectors >> (lane % kRow * 4)) % kRow;
    if (fetches_inactive || has_lane(wave.exec(), source)) route.add(lane, source);
  }
  Vector result;
  gather(wave, instruction.sources[0].index(), route, result);
  wave.write_vgpr(instruction.definitions[0].index(), result, writes_zero ? wave.exec() : route.lanes);
}

void swap_wave_halves(WaveState& wave, const Op& op) {
  if (wave.size != kMaxLanes) return;
  Route route;
  for (const unsigned lane : EachLane(wave.exec())) route.add(lane, lane ^ kHalfWave);
  Vector result;
  gather(wave, op.instruction.sources[0].index(), route, result);
  wave.write_vgpr(op.instruction.definitions[0].index(), result, wave.exec());
}

void read_lane(WaveState& wave, const Op& op) {
  const isa::Instruction& instruction = op.instruction;
  Scalar lane;
  if (instruction.opcode == Opcode::v_readlane_b32) {
    lane = wave.read_scalar(instruction.sources[1], isa::Type::b32);
  } else {
    // With no active lane the count is 64, which wraps to lane 0.
    lane = Scalar(std::countr_zero(wave.exec()), std::countr_zero(wave.exec() ^ wave.uncertain_lanes()));
  }
  const Vector& source = wave.read_vgpr(instruction.sources[0].index(), lane_bit(lane.value % wave.size));
  wave.write_scalar(instruction.definitions[0],
                    {source.value[lane.value % wave.size], source.twins()[lane.twin % wave.size]});
}

void write_lane(WaveState& wave, const Op& op) {
  const Scalar data = wave.read_scalar(op.instruction.sources[0], isa::Type::b32);
  const unsigned lane = wave.read_known(op.instruction.sources[1], "the lane number") % wave.size;
  const unsigned vgpr = op.instruction.definitions[0].index();
  wave.waits.check_write(vgpr, lane_bit(lane));
  Vector result{};
  result.value[lane] = data.value;
  result.twin[lane] = data.twin;
  result.unwritten = data.is_known() ? 0 : lane_bit(lane);
  wave.vgprs[vgpr].merge(result, lane_bit(lane), ~0u);
}

void swap_registers(WaveState& wave, const Op& op) {
  const unsigned x = op.instruction.definitions[0].index(), y = op.instruction.definitions[1].index();
  const Vector old_x = wave.read_vgpr(x, wave.exec()), old_y = wave.read_vgpr(y, wave.exec());
  wave.write_vgpr(x, old_y, wave.exec());
  wave.write_vgpr(y, old_x, wave.exec());
}

// The two may be in the same register.
void swap_halves(WaveState& wave, const Op& op) {
  const isa::Instruction& instruction = op.instruction;
  const std::array vgprs{instruction.definitions[0].index(), instruction.sources[0].index()};
  const std::array shifts{(instruction.modifiers.opsel & isa::kOpselResult) != 0 ? 16 : 0,
                          bit(instruction.modifiers.opsel, 0) ? 16 : 0};
  std::array old{wave.read_vgpr(vgprs[0], wave.exec()), wave.read_vgpr(vgprs[1], wave.exec())};
  for (unsigned to = 0; to < old.size(); ++to) {
    Vector& moved = old[1 - to];
    for (unsigned lane = 0; lane < kMaxLanes && shifts[0] != shifts[1]; ++lane) {
      moved.value[lane] = std::rotl(moved.value[lane], 16);
      moved.twin[lane] = std::rotl(moved.twin[lane], 16);
    }
    wave.write_vgpr(vgprs[to], moved, wave.exec(), 0xffffu << shifts[to]);
  }
}

void move_relative(WaveState& wave, const Op& op) {
  const isa::Operand source = op.instruction.sources[0];
  unsigned from = source.index(), to = op.instruction.definitions[0].index();
  unsigned& moved = op.instruction.opcode == Opcode::v_movrels_b32 ? from : to;
  moved += std::min<uint64_t>(wave.read_known(isa::kM0, "the register index"), isa::kVgprCount);
  wave.check_vgpr_count(moved + 1);
  Vector data;
  if (source.is_vgpr()) {
    data = wave.read_vgpr(from, wave.exec());
  } else {
    const Scalar value = wave.read_scalar(source, isa::Type::b32);
    data.value.fill(value.value);
    data.spoil(value.is_known() ? 0 : wave.exec());
  }
  wave.write_vgpr(to, data, wave.exec());
}

unsigned swizzle_source(unsigned lane, uint32_t pattern) {
  constexpr uint32_t kQuadMode = 0x8000, kRotateMode = 0xc000, kFourierMode = 0xe000;
  if (pattern >= kFourierMode) unmodelled("this swizzle");
  const unsigned half = lane & kHalfWave;
  if (pattern >= kRotateMode) {
    const unsigned fixed = bits(pattern, 0, 5), amount = bits(pattern, 5, 5);
    const unsigned rotated = bit(pattern, 10) ? lane - amount : lane + amount;
    return half | ((lane & fixed) | (rotated & ~fixed)) % kHalfWave;
  }
  if (pattern >= kQuadMode) return quad_source(lane, pattern);
  return half | (((lane & bits(pattern, 0, 5)) | bits(pattern, 5, 5)) ^ bits(pattern, 10, 5));
}

// These go through the LDS crossbar, 32 lanes at a time. An inactive lane gives zero.
void permute_through_lds(WaveState& wave, const Op& op) {
  const isa::Instruction& instruction = op.instruction;
  const LaneMask exec = wave.exec();
  const Vector& first = wave.read_vgpr(instruction.sources[0].index(), exec);
  const bool swizzles = instruction.opcode == Opcode::ds_swizzle_b32;
  const auto offset = static_cast<uint32_t>(instruction.modifiers.offset);
  Route route;
  LaneMask unknown = 0;
  for (const unsigned lane : EachLane(exec)) {
    const auto addressed = [&](const Lanes& bytes) {
      return (lane & kHalfWave) | (bytes[lane] + offset) / 4 % kHalfWave;
    };
    const unsigned other = swizzles ? swizzle_source(lane, offset) : addressed(first.value);
    if (!swizzles && other != addressed(first.twins())) unknown |= lane_bit(lane);
    if (instruction.opcode == Opcode::ds_permute_b32) {
      route.add(other, lane);
    } else if (has_lane(exec, other)) {
      route.add(lane, other);
    }
  }
  Vector result;
  gather(wave, instruction.sources[swizzles ? 0 : 1].index(), route, result);
  result.spoil(unknown);
  wave.begin(Queue::lds);
  wave.load_vgpr(instruction.definitions[0].index(), result);
}

}  // namespace

LaneMask fetch_dpp_source(const WaveState& wave, const isa::Instruction& instruction, Vector& fetched) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  const bool by_eight = modifiers.extension == isa::Extension::dpp8;
  const LaneMask enabled = by_eight ? wave.exec() : wave.exec() & enabled_rows_and_banks(modifiers);
  const LaneMask readable = modifiers.fetch_inactive ? wave.all_lanes() : wave.exec();
  Route route;
  for (const unsigned lane : EachLane(enabled)) {
    const std::optional<unsigned> source =
        by_eight ? (lane & ~7u) | bits(modifiers.dpp, lane % 8 * 3, 3) : dpp16_source(lane, modifiers.dpp);
    if (source && has_lane(readable, *source)) route.add(lane, *source);
  }
  gather(wave, instruction.sources[0].index(), route, fetched);
  return by_eight || modifiers.bound_ctrl ? enabled : route.lanes;
}

void fetch_from_quad(const WaveState& wave, unsigned vgpr, unsigned position, Vector& fetched) {
  const Vector& from = wave.read_vgpr(vgpr, whole_quads(wave.exec()) & kQuadStarts << position);
  fetched.unwritten = (from.unwritten >> position & kQuadStarts) * 0xf & wave.exec();
  for (unsigned lane = 0; lane < kMaxLanes; lane += 4)
    std::fill_n(&fetched.value[lane], 4, from.value[lane + position]);
  if (fetched.unwritten == 0) return;
  for (unsigned lane = 0; lane < kMaxLanes; lane += 4) std::fill_n(&fetched.twin[lane], 4, from.twin[lane + position]);
}

Handler prepare_cross_lane(Op& op) {
  switch (op.instruction.opcode) {
    case Opcode::v_permlane16_b32:
    case Opcode::v_permlanex16_b32: return permute_rows;
    case Opcode::v_readlane_b32:
    case Opcode::v_readfirstlane_b32: return read_lane;
    case Opcode::v_writelane_b32: return write_lane;
    case Opcode::v_swap_b32: return swap_registers;
    case Opcode::v_swap_b16: return swap_halves;
    case Opcode::v_permlane64_b32: return swap_wave_halves;
    case Opcode::v_movrels_b32:
    case Opcode::v_movreld_b32: return move_relative;
    case Opcode::ds_swizzle_b32:
    case Opcode::ds_permute_b32:
    case Opcode::ds_bpermute_b32: return permute_through_lds;
    default: return nullptr;
  }
}

}  // namespace vkgraft::simulator
