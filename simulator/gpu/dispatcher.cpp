#include "simulator/gpu/dispatcher.h"

namespace vkgraft::simulator {
namespace {

constexpr uint32_t kStartX = 0xB810;
constexpr uint32_t kNumThreadX = 0xB81C;
constexpr uint32_t kProgramLow = 0xB830;
constexpr uint32_t kProgramHigh = 0xB834;
constexpr uint32_t kScratchBase = 0xB840;
constexpr uint32_t kRsrc1 = 0xB848;
constexpr uint32_t kRsrc2 = 0xB84C;
constexpr uint32_t kScratchRingSize = 0xB860;
constexpr uint32_t kRsrc3 = 0xB8A0;
constexpr uint32_t kUserData = 0xB900;
constexpr uint32_t kBorderColours = 0x30E00;

constexpr Field kThreads{kNumThreadX, 0, 16}, kThreadsInLastGroup{kNumThreadX, 16, 16};
constexpr Field kWgpMode{kRsrc1, 29, 1};
constexpr Field kSharedVgprGranules{kRsrc3, 0, 4};

constexpr unsigned kMaxUserSgprs = 16;
constexpr unsigned kMaxGroupSize = 1024;

constexpr uint32_t kLdsGranule = 512;
constexpr unsigned kPackedIdBits = 10;

struct Initiator {
  explicit Initiator(uint32_t word)
      : partial_groups(bit(word, 1)),
        start_at_zero(bit(word, 2)),
        counts_threads(bit(word, 5)),
        wave32(bit(word, 15)) {}
  bool partial_groups, start_at_zero, counts_threads, wave32;
};

struct Rsrc2 {
  explicit Rsrc2(uint32_t word)
      : scratch(bit(word, 0)),
        user_sgprs(bits(word, 1, 5)),
        group_ids(bits(word, 7, 3)),
        group_info(bit(word, 10)),
        local_ids(bits(word, 11, 2) + 1),
        lds_bytes(bits(word, 15, 9) * kLdsGranule) {}
  bool scratch;
  uint32_t user_sgprs;
  uint32_t group_ids;  // A bit per axis.
  bool group_info;
  uint32_t local_ids;
  uint32_t lds_bytes;
};

// One dimension of the grid.
struct Axis {
  uint32_t first = 0, end = 0;
  uint32_t threads = 0, threads_in_last = 0;

  uint32_t threads_of(uint32_t id) const { return id + 1 == end ? threads_in_last : threads; }
};

Axis make_axis(const Registers& registers, Initiator initiator, unsigned index, uint32_t end) {
  const uint32_t counts = registers[kNumThreadX + index * 4];
  Axis axis{.first = initiator.start_at_zero ? 0 : registers[kStartX + index * 4], .end = end};
  axis.threads = axis.threads_in_last = kThreads.in(counts);
  if (axis.threads == 0 || axis.threads > kMaxGroupSize) fault("a workgroup is %u invocations wide", axis.threads);
  if (initiator.counts_threads) {
    axis.end = (uint64_t{end} + axis.threads - 1) / axis.threads;
    if (end % axis.threads != 0) axis.threads_in_last = end % axis.threads;
  } else if (initiator.partial_groups && kThreadsInLastGroup.in(counts) != 0) {
    axis.threads_in_last = kThreadsInLastGroup.in(counts);
  }
  return axis;
}

// The SGPR that tells a wave its place in the group. Without ordered append, that field holds the place too.
uint32_t group_info_word(unsigned wave, unsigned wave_count) {
  return wave_count | wave << 6 | wave << 20 | (wave == 0 ? 1u << 31 : 0);
}

}  // namespace

ShaderSetup Dispatcher::shader_setup(uint32_t initiator) const {
  const Rsrc2 rsrc2(registers_[kRsrc2]);
  if (rsrc2.user_sgprs > kMaxUserSgprs) fault("a compute shader declares %u user SGPRs", rsrc2.user_sgprs);
  return {
      .stage = Stage::compute,
      .address = registers_.read_address(kProgramLow, kProgramHigh),
      .wave_size = Initiator(initiator).wave32 ? 32u : 64u,
      .rsrc1 = registers_[kRsrc1],
      .shared_vgprs = registers_.read(kSharedVgprGranules) * kSharedVgprGranule,
      .lds_bytes = rsrc2.lds_bytes,
      .scratch = rsrc2.scratch ? read_scratch_ring(registers_, kScratchRingSize, kScratchBase) : ScratchRing{},
      .wgp_mode = registers_.has(kWgpMode),
  };
}

void Dispatcher::run(Extent end, uint32_t initiator) {
  const ShaderSetup shader = shader_setup(initiator);
  gpu_.border_colour_table = registers_.read_address(kBorderColours, kBorderColours + 4);
  const Axis x = make_axis(registers_, Initiator(initiator), 0, end[0]);
  const Axis y = make_axis(registers_, Initiator(initiator), 1, end[1]);
  const Axis z = make_axis(registers_, Initiator(initiator), 2, end[2]);
  if (x.first >= x.end || y.first >= y.end) return;
  for (uint32_t k = z.first; k < z.end; ++k) {
    for (uint32_t j = y.first; j < y.end; ++j) {
      for (uint32_t i = x.first; i < x.end; ++i) {
        run_group(shader, {i, j, k}, {x.threads_of(i), y.threads_of(j), z.threads_of(k)});
      }
    }
  }
}

void Dispatcher::run_group(const ShaderSetup& shader, const Extent& id, const Extent& size) {
  const uint32_t invocations = size[0] * size[1] * size[2];
  if (invocations > kMaxGroupSize) fault("a workgroup has %u invocations", invocations);
  const unsigned wave_count = (invocations + shader.wave_size - 1) / shader.wave_size;
  group_.start(shader, wave_count, hooks_);
  for (unsigned index = 0; index < wave_count; ++index) {
    Wave wave = group_.wave(index);
    const LaneMask lanes = first_lanes(invocations - index * shader.wave_size) & first_lanes(shader.wave_size);
    wave.set_exec(lanes);
    set_scalar_inputs(wave, id, wave_count);
    set_local_ids(wave, size, lanes);
  }
  group_.run();
  gpu_.counters.compute_invocations += invocations;
}

void Dispatcher::set_scalar_inputs(Wave wave, const Extent& id, unsigned wave_count) {
  const Rsrc2 rsrc2(registers_[kRsrc2]);
  wave.set_user_sgprs(0, registers_, kUserData, rsrc2.user_sgprs);
  unsigned next = rsrc2.user_sgprs;
  for (unsigned axis = 0; axis < id.size(); ++axis) {
    if (bit(rsrc2.group_ids, axis)) wave.set_sgpr(next++, id[axis]);
  }
  if (rsrc2.group_info) wave.set_sgpr(next++, group_info_word(wave.index(), wave_count));
  wave.set_scratch_offset(next);
}

void Dispatcher::set_local_ids(Wave wave, const Extent& size, LaneMask lanes) {
  std::array<Lanes, 3> ids{};
  const uint32_t first = wave.index() * wave.size();
  Extent id{first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
  for (const unsigned lane : EachLane(lanes)) {
    for (unsigned axis = 0; axis < id.size(); ++axis) ids[axis][lane] = id[axis];
    for (unsigned axis = 0; axis < id.size() && ++id[axis] == size[axis]; ++axis) id[axis] = 0;
  }
  const unsigned count = Rsrc2(registers_[kRsrc2]).local_ids;
  if (gpu_.generation() < Generation::gfx11) {
    for (unsigned axis = 0; axis < count && axis < ids.size(); ++axis) wave.set_vgpr(axis, ids[axis], lanes);
    return;
  }
  // All ids share v0. The field of one that is not enabled is known only where the id is zero anyway.
  uint32_t known = ~0u;
  for (unsigned axis = 1; axis < ids.size(); ++axis) {
    for (const unsigned lane : EachLane(lanes)) ids[0][lane] |= ids[axis][lane] << axis * kPackedIdBits;
    if (axis >= count && size[axis] > 1) known &= ~(first_lanes(kPackedIdBits) << axis * kPackedIdBits);
  }
  wave.set_vgpr(0, ids[0], lanes, known);
}

}  // namespace vkgraft::simulator
