#pragma once

// The inside of a wave, for the code that executes instructions.

#include <array>
#include <cstdint>
#include <vector>

#include "simulator/wave/caches.h"
#include "simulator/wave/hazards.h"
#include "simulator/wave/op.h"
#include "simulator/wave/storage.h"
#include "simulator/wave/waits.h"
#include "simulator/wave/wave.h"

namespace vkgraft::simulator {

enum class Rounding : uint8_t { nearest, up, down, toward_zero };

// The low byte of the MODE register, which has one setting for 32-bit floats and one for the other sizes.
struct FloatMode {
  Rounding rounding(isa::Type type) const {
    return static_cast<Rounding>(bits(word, type == isa::Type::f32 ? 0 : 2, 2));
  }
  bool flushes_sources(isa::Type type) const { return !bit(word, type == isa::Type::f32 ? 4 : 6); }
  bool flushes_results(isa::Type type) const { return !bit(word, type == isa::Type::f32 ? 5 : 7); }

  uint32_t word = 0;
  bool clamps_nan_to_zero = true;
};

enum class Status : uint8_t { running, yielded, at_barrier, ended };

struct WaveState {
  void start(GroupState& owner, unsigned wave_index);

  // Reads check the waits. `type` decides the value of a constant.
  Scalar read_scalar(isa::Operand operand, isa::Type type) const;
  // Faults when it is unwritten. `role` names it in the message.
  uint64_t read_known(isa::Operand operand, const char* role) const;
  void write_scalar(isa::Operand operand, Scalar data);

  LaneMask all_lanes() const { return first_lanes(size); }
  LaneMask exec() const { return exec_pair(scalars) & all_lanes(); }
  // Lanes whose exec bit is unwritten. Whatever an instruction would write there becomes unwritten too.
  LaneMask uncertain_lanes() const { return (exec_pair(scalars) ^ exec_pair(scalar_twins)) & all_lanes(); }
  // For an instruction with an effect outside the wave.
  LaneMask known_exec() const;

  const Vector& read_vgpr(unsigned vgpr, LaneMask lanes) const {
    waits.check_read(vgpr, lanes);
    return vgprs[vgpr];
  }
  // Faults when `bit_mask` is unwritten in one of the lanes.
  const Lanes& read_known_vgpr(unsigned vgpr, LaneMask lanes, const char* role, uint32_t bit_mask = ~0u) const;
  // By the ALU, and as a result of the operation last begun in `waits`.
  void write_vgpr(unsigned vgpr, const Vector& data, LaneMask lanes, uint32_t bit_mask = ~0u);
  void load_vgpr(unsigned vgpr, const Vector& data, uint32_t bit_mask = ~0u);
  void load_vgpr_lanes(unsigned vgpr, const Vector& data, LaneMask lanes, uint32_t bit_mask = ~0u);
  void check_vgpr_count(unsigned end) const;

  void begin(Queue queue, LoadPath path = LoadPath::memory) { waits.begin(queue, clock + current->latency, path); }
  // An operation that vscnt counts.
  void begin_store();
  void wait_for_stores(unsigned outstanding);
  // Lets modelled time pass until the counts are reached.
  void wait(isa::WaitCounts counts);
  void jump(uint64_t address);
  // Of its part of the scratch ring; zero without scratch.
  uint32_t scratch_offset() const;

  GroupState* group = nullptr;
  Gpu* gpu = nullptr;
  Generation generation = Generation::gfx10_3;
  unsigned index = 0;
  unsigned size = 0;
  Status status = Status::ended;

  const Program* program = nullptr;
  const Op* current = nullptr;
  const Op* next = nullptr;
  uint64_t steps = 0;
  uint64_t clock = 0;  // In modelled cycles, stalls included.
  uint64_t stalled = 0;
  uint64_t exec_revived_at = 0;  // The step at which a scalar instruction last made an empty exec non-empty.

  using ScalarFile = std::array<uint32_t, isa::code(isa::Reg::zero)>;  // By operand code.
  ScalarFile scalars{}, scalar_twins{};
  Scalar scc;
  FloatMode mode;
  std::vector<Vector> vgprs;
  unsigned own_vgprs = 0;  // Those after them are shared between the halves.
  unsigned vgpr_count = 0;
  Waits waits;
  Hazards hazards;  // From GFX11 on.

  Scalar flat_scratch;
  TrackedBytes scratch;             // Empty until first used.
  uint32_t last_scratch_store = 0;  // Its number among the stores.
  uint32_t sent_lds = 0;  // The LDS operations that are sure to be ahead of any that another wave starts from now on.
  // The LDS operations that were outstanding as the wave entered the barrier that the group last passed.
  struct {
    uint32_t after = 0, last = 0;
  } unwaited_lds;

 private:
  static uint64_t exec_pair(const ScalarFile& file) {
    return file[isa::code(isa::Reg::exec)] | uint64_t{file[isa::code(isa::Reg::exec_hi)]} << 32;
  }
  void store_vgpr(unsigned vgpr, const Vector& data, LaneMask lanes, uint32_t bit_mask);
};

// The last plain store to an LDS word.
struct LdsWriter {
  uint32_t wave = 0;
  uint32_t operation = 0;  // Its number in that wave's LDS queue; 0 for none.
};

struct GroupState {
  explicit GroupState(Gpu& owner) : gpu(owner) {}

  Gpu& gpu;
  ShaderSetup shader;
  StageHooks* hooks = nullptr;
  std::vector<WaveState> waves;  // May hold more than are in use.
  unsigned wave_count = 0;
  TrackedBytes lds;
  std::vector<LdsWriter> lds_writers;  // Empty in a group of one wave.
  bool has_unwaited_lds = false;
  Caches caches;
};

}  // namespace vkgraft::simulator
