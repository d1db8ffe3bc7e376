// Runs the waves of a group in turn.

#include <algorithm>
#include <cinttypes>
#include <span>

#include "compiler/isa/print.h"
#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {
namespace {

// Steps after which the next wave gets a turn, so that one wave can spin on another's store.
constexpr uint64_t kTurn = 20'000;
constexpr uint32_t kMaxLdsBytes = 65536;

const char* name(Stage stage) {
  return stage == Stage::compute ? "compute" : stage == Stage::vertex ? "vertex" : "fragment";
}

std::string describe_position(const WaveState& wave, const Program& program) {
  std::string position = text("\n  in wave %u (wave%u) of the %s shader at %#" PRIx64, wave.index, wave.size,
                              name(wave.group->shader.stage), program.address);
  if (wave.current == nullptr || wave.current->instruction.opcode == isa::Opcode::invalid) return position;
  return position + text(", byte %#x: ", wave.current->offset * 4) +
         isa::to_string(wave.current->instruction, wave.generation);
}

void take_turn(WaveState& wave) {
  const uint64_t limit = wave.gpu->step_limit;
  const uint64_t end = std::min(wave.steps + kTurn, limit);
  wave.status = Status::running;
  try {
    while (wave.status == Status::running && wave.steps < end) {
      const Op& op = *wave.next++;
      wave.current = &op;
      ++wave.steps;
      wave.clock += op.issue_cycles;
      if (op.vgpr_end > wave.vgpr_count) wave.check_vgpr_count(op.vgpr_end);
      if (wave.generation >= Generation::gfx11) wave.hazards.step(op.instruction);
      op.execute(wave, op);
    }
    if (wave.status != Status::ended && wave.steps >= limit) {
      throw Fault{FaultKind::step_limit, text("the wave reached the limit of %" PRIu64 " instructions", limit)};
    }
  } catch (Fault& fault) {
    fault.message += describe_position(wave, *wave.program);
    throw;
  }
}

// A barrier waits only for the waves that have not ended.
void pass_barrier(GroupState& group) {
  group.has_unwaited_lds = false;
  for (WaveState& wave : std::span(group.waves.data(), group.wave_count)) {
    if (wave.status == Status::at_barrier) wave.status = Status::running;
    wave.unwaited_lds = {std::max(wave.waits.finished(Queue::lds), wave.sent_lds), wave.waits.issued(Queue::lds)};
    group.has_unwaited_lds |= !group.lds_writers.empty() && wave.unwaited_lds.after != wave.unwaited_lds.last;
  }
  group.caches.barrier();
}

// Other waves on the SIMD hide a wave's stalls, as far as registers leave room for them.
uint64_t modelled_cycles(const WaveState& wave) {
  constexpr unsigned kMaxWaves = 16;
  const unsigned vgprs_per_simd = isa::kVgprGranules * wave.gpu->device.chip->shaders.vgpr_granule(wave.size);
  const unsigned resident = std::min(kMaxWaves, vgprs_per_simd / wave.own_vgprs);
  return wave.clock - wave.stalled + wave.stalled / resident;
}

}  // namespace

WaveGroup::WaveGroup(Gpu& gpu) : state_(std::make_unique<GroupState>(gpu)) {}
WaveGroup::~WaveGroup() = default;

void WaveGroup::start(const ShaderSetup& shader, unsigned wave_count, StageHooks& hooks) {
  if (shader.lds_bytes > kMaxLdsBytes) fault("a shader declares %u bytes of LDS", shader.lds_bytes);
  GroupState& group = *state_;
  group.shader = shader;
  group.hooks = &hooks;
  group.wave_count = wave_count;
  if (group.waves.size() < wave_count) group.waves.resize(wave_count);
  for (unsigned index = 0; index < wave_count; ++index) group.waves[index].start(group, index);
  group.lds.reset(shader.lds_bytes);
  group.lds_writers.assign(wave_count > 1 ? shader.lds_bytes / 4 : 0, {});
  group.has_unwaited_lds = false;
  group.caches.reset(wave_count, shader.wgp_mode);
}

Wave WaveGroup::wave(unsigned index) { return Wave(state_->waves[index]); }

void WaveGroup::run() {
  const std::span waves(state_->waves.data(), state_->wave_count);
  const auto can_run = [](const WaveState& wave) { return wave.status <= Status::yielded; };
  while (std::any_of(waves.begin(), waves.end(), can_run)) {
    for (WaveState& wave : waves) {
      if (can_run(wave)) take_turn(wave);
    }
    if (std::none_of(waves.begin(), waves.end(), can_run)) pass_barrier(*state_);
  }

  Counters& counters = state_->gpu.counters;
  counters.waves[static_cast<size_t>(state_->shader.stage)] += waves.size();
  for (const WaveState& wave : waves) {
    counters.instructions += wave.steps;
    counters.modelled_cycles += modelled_cycles(wave);
  }
}

}  // namespace vkgraft::simulator
