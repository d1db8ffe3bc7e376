#include "compiler/backend/final/scalar_liveness.h"

#include <algorithm>

namespace vkgraft::backend::final {
namespace {

constexpr ScalarSet kEverything = ~ScalarSet{0};
constexpr unsigned kMostSweeps = 12;

[[gnu::always_inline]] inline ScalarUse find_use(const isa::Instruction& instruction, unsigned wave_size) {
  const isa::OpcodeInfo& row = instruction.info();
  const ScalarSet exec = wave_size == 64 ? set_of(isa::exec(64)) : set_of(isa::exec(32));
  ScalarUse use{.reads = isa::is_vector(row.format) || row.has(isa::kReadsExec) ? exec : 0};
  for (const isa::Operand source : instruction.used_sources()) {
    if (!source.is_vgpr()) use.reads |= set_of(source);
  }
  for (const isa::Operand definition : instruction.used_definitions()) {
    if (!definition.is_vgpr()) use.writes |= set_of(definition);
  }
  constexpr uint32_t kImplicitUses = isa::kReadsScc | isa::kReadsVcc | isa::kReadsM0 | isa::kWritesScc |
                                     isa::kWritesExec | isa::kSideEffect | isa::kEndsFlow;
  if (!row.has(kImplicitUses) && !instruction.modifiers.gds) return use;
  if (row.has(isa::kReadsScc)) use.reads |= kSccSet;
  if (row.has(isa::kReadsVcc)) use.reads |= set_of(isa::vcc(wave_size));
  if (row.has(isa::kReadsM0) || instruction.modifiers.gds) use.reads |= set_of(isa::kM0);
  if (row.has(isa::kWritesScc)) use.writes |= kSccSet;
  if (row.has(isa::kWritesExec)) use.writes |= exec;
  // Jumps to other code, and moves with an index, may read any register.
  if (row.format == isa::Format::sop1 && row.has(isa::kSideEffect | isa::kEndsFlow)) use.reads = kEverything;
  return use;
}

}  // namespace

ScalarUse scalar_use(const isa::Instruction& instruction, unsigned wave_size) {
  return find_use(instruction, wave_size);
}

std::vector<ScalarUse> scalar_uses(const Code& code) {
  std::vector<ScalarUse> uses;
  uses.reserve(code.instructions.size());
  for (const isa::Instruction& instruction : code.instructions) uses.push_back(find_use(instruction, code.wave_size));
  return uses;
}

ScalarSet branch_reads(const Block& block, unsigned wave_size) {
  const isa::OpcodeInfo& row = isa::info(block.condition);
  if (row.has(isa::kReadsVcc)) return set_of(isa::vcc(wave_size));
  return row.has(isa::kReadsExec) ? set_of(isa::exec(wave_size)) : row.has(isa::kReadsScc) ? kSccSet : 0;
}

std::vector<ScalarSet> live_on_exit(const Code& code, const std::vector<ScalarUse>& uses) {
  const size_t count = code.blocks.size();
  std::vector<ScalarSet> on_exit(count);
  // Only a block that others go to needs a summary, and the entry seldom is one.
  std::vector<ScalarUse> summaries(count);
  bool has_loops = false;
  for (size_t index = 0; index < count; ++index)
    has_loops |= std::min(code.blocks[index].taken, code.blocks[index].next) <= index;
  for (size_t index = has_loops ? 0 : 1; index < count; ++index) {
    const Block& block = code.blocks[index];
    ScalarUse& summary = summaries[index];
    summary.reads = branch_reads(block, code.wave_size);
    for (uint32_t at = block.end; at-- > block.begin;) {
      summary = {(summary.reads & ~uses[at].writes) | uses[at].reads, summary.writes | uses[at].writes};
    }
  }
  const auto on_entry = [&](uint32_t index) {
    return index < count ? summaries[index].reads | (on_exit[index] & ~summaries[index].writes) : 0;
  };
  for (unsigned sweep = 0; sweep < kMostSweeps; ++sweep) {
    bool changed = false;
    for (size_t index = count; index-- > 0;) {
      const ScalarSet live = on_entry(code.blocks[index].taken) | on_entry(code.blocks[index].next);
      changed |= live != on_exit[index];
      on_exit[index] = live;
    }
    if (!changed || !has_loops) return on_exit;
  }
  on_exit.assign(count, kEverything);
  return on_exit;
}

}  // namespace vkgraft::backend::final
