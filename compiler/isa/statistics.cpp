#include "compiler/isa/statistics.h"

#include <algorithm>
#include <cmath>

#include "compiler/isa/cost.h"
#include "compiler/isa/frequency.h"
#include "compiler/isa/registers.h"

namespace vkgraft::isa {
namespace {

uint32_t divide_up(uint32_t value, uint32_t divisor) { return value / divisor + (value % divisor != 0 ? 1 : 0); }

// When the operations on one wait counter complete, oldest first.
class CounterQueue {
 public:
  void push(uint32_t completion) {
    if (size_ == kCapacity) drain(kCapacity - 1);
    completions_[(first_ + size_++) % kCapacity] = completion;
  }

  // The time at which at most `most` are left.
  uint32_t drain(uint32_t most) {
    uint32_t time = 0;
    for (; size_ > most; --size_) time = std::max(time, completions_[first_++ % kCapacity]);
    return time;
  }

 private:
  static constexpr uint32_t kCapacity = 64;
  uint32_t completions_[kCapacity] = {};
  uint32_t first_ = 0;
  uint32_t size_ = 0;
};

// One wave that has a SIMD to itself and runs each instruction once, in layout order.
class Timeline {
 public:
  explicit Timeline(const ShaderResources& resources)
      : wave_size_(resources.wave_size),
        generation_(resources.chip.generation),
        // The hardware skips the pass over an empty half of a wave64.
        vector_passes_(wave_size_ == 64 && (resources.workgroup_size == 0 || resources.workgroup_size > 32) ? 2 : 1) {
    for (uint32_t i = 0; i < std::min(resources.prolog_vgprs, kVgprCount); i += 4) vm_.push(kVectorMemoryLatency);
  }

  // `weight` is how often the block runs.
  void run(std::span<const Decoded> block, double weight) {
    const uint32_t start = now_;
    for (const Decoded& decoded : block) run(decoded.instruction);
    cycles_ += weight * (now_ - start);
    for (unsigned unit = 0; unit < kUnitCount; ++unit) {
      unit_cycles_[unit] += weight * block_unit_cycles_[unit];
      block_unit_cycles_[unit] = 0;
    }
  }

  double cycles() const { return cycles_; }
  double busiest_unit_cycles() const { return *std::max_element(unit_cycles_, unit_cycles_ + kUnitCount); }

 private:
  void not_before(uint32_t time) { now_ = std::max(now_, time); }

  void wait_for(WaitCounts counts) {
    not_before(std::max({vm_.drain(counts.vm), exp_.drain(counts.exp), lgkm_.drain(counts.lgkm)}));
  }

  void wait_for_counters(const Instruction& instruction) {
    if (instruction.opcode == Opcode::s_waitcnt) wait_for(WaitCounts::unpack(instruction.modifiers.imm));
    if (instruction.opcode == Opcode::s_waitcnt_vscnt) not_before(vs_.drain(instruction.modifiers.imm));
    if (instruction.opcode == Opcode::s_endpgm) {
      wait_for({0, 0, 0});
      not_before(vs_.drain(0));
    }
  }

  void occupy(Unit unit, unsigned busy) {
    unit_free_[static_cast<size_t>(unit)] = now_ + busy;
    block_unit_cycles_[static_cast<size_t>(unit)] += busy;
  }

  void issue_pass(Cost pass) {
    not_before(unit_free_[static_cast<size_t>(pass.unit)]);
    if (pass.transcendental_busy != 0) {
      not_before(unit_free_[static_cast<size_t>(Unit::transcendental)]);
      occupy(Unit::transcendental, pass.transcendental_busy);
    }
    occupy(pass.unit, pass.busy);
    ++now_;
  }

  CounterQueue& queue_of(const Instruction& instruction) {
    if (is_vmem(instruction.encoding)) return instruction.definition_count != 0 ? vm_ : vs_;
    return instruction.encoding == Format::exp || instruction.encoding == Format::ldsdir ? exp_ : lgkm_;
  }

  void run(const Instruction& instruction) {
    const Cost pass = cost(instruction);
    if (pass.unit == Unit::none) {
      wait_for_counters(instruction);
      ++now_;
      return;
    }
    if (instruction.modifiers.wait_exp != WaitCounts::kMaxExp) not_before(exp_.drain(instruction.modifiers.wait_exp));
    for_each_read(instruction, wave_size_, [this](unsigned reg) { not_before(ready_[reg]); });
    issue_pass(pass);
    if (vector_passes_ == 2 && !takes_one_pass(instruction, generation_)) issue_pass(pass);
    if (pass.latency != 0) {
      for_each_write(instruction, wave_size_, [&](unsigned reg) { ready_[reg] = now_ - 1 + pass.latency; });
    } else if (const unsigned latency = memory_latency(instruction); latency != 0) {
      queue_of(instruction).push(now_ + latency);
    }
  }

  unsigned wave_size_;
  Generation generation_;
  unsigned vector_passes_;
  uint32_t now_ = 0;
  uint32_t ready_[kRegCodeCount] = {};
  uint32_t unit_free_[kUnitCount] = {};
  uint32_t block_unit_cycles_[kUnitCount] = {};
  CounterQueue vm_, vs_, exp_, lgkm_;
  double cycles_ = 0;
  double unit_cycles_[kUnitCount] = {};
};

bool is_copy(const Instruction& instruction) {
  const Extension extension = instruction.modifiers.extension;
  switch (instruction.opcode) {
    case Opcode::v_mov_b16:
    case Opcode::v_mov_b32: return extension == Extension::none || extension == Extension::sdwa;
    case Opcode::v_swap_b16:
    case Opcode::v_swap_b32:
    case Opcode::s_mov_b32:
    case Opcode::s_mov_b64:
    case Opcode::s_movk_i32: return true;
    // Short ways to make a constant.
    case Opcode::v_bfrev_b32:
    case Opcode::s_brev_b32: return instruction.sources[0].is_constant();
    case Opcode::s_bfm_b32:
    case Opcode::s_bfm_b64: return instruction.sources[0].is_constant() && instruction.sources[1].is_constant();
    default: return false;
  }
}

void add_counts(const Instruction& instruction, Statistics& statistics) {
  const OpcodeInfo& row = instruction.info();
  statistics.unknown += instruction.opcode == Opcode::invalid;
  const auto note_sgprs = [&](Operand operand) {
    if (operand.reg() < Reg::vcc) statistics.sgprs = std::max(statistics.sgprs, operand.index() + operand.dwords());
  };
  for (const Operand definition : instruction.used_definitions()) note_sgprs(definition);
  for (const Operand source : instruction.used_sources()) note_sgprs(source);
  statistics.copies += is_copy(instruction) + (instruction.second_opcode == Opcode::v_mov_b32);
  statistics.branches += row.has(kBranch);
  statistics.valu += is_valu(row.format);
  statistics.salu += row.cost == CostClass::salu;
  statistics.vmem += is_vmem(row.format) && row.source_count != 0;
  statistics.smem += row.format == Format::smem && row.source_count != 0;
}

uint32_t rounded(double cycles) { return static_cast<uint32_t>(std::min<double>(std::round(cycles), UINT32_MAX)); }

// The share of a workgroup's lanes that hold a thread.
double lane_use(const ShaderResources& resources) {
  if (resources.workgroup_size == 0) return 1;
  const double lanes =
      static_cast<double>(divide_up(resources.workgroup_size, resources.wave_size)) * resources.wave_size;
  return resources.workgroup_size / lanes;
}

}  // namespace

uint32_t waves_per_simd(const ShaderResources& resources) {
  constexpr uint32_t kWaveSlots = 16;
  constexpr uint32_t kSimdsPerCu = 2;
  constexpr uint32_t kLdsGranule = 1024;
  constexpr uint32_t kLdsGranulesPerCu = 64;
  constexpr uint32_t kBarriersPerCu = 16;
  constexpr uint32_t kLdsBytesPerInput = 48;

  const uint32_t wave_size = resources.wave_size == 32 ? 32 : 64;
  const uint32_t granules = std::max(divide_up(resources.vgprs, resources.chip.vgpr_granule(wave_size)), 1U);
  const uint32_t by_registers = std::min(kWaveSlots, kVgprGranules / granules);

  // Only whole workgroups run.
  const uint32_t cus = resources.wgp_mode ? 2 : 1;
  const uint32_t group_waves = std::max(divide_up(resources.workgroup_size, wave_size), 1U);
  const uint32_t group_lds = divide_up(resources.lds_bytes, kLdsGranule) +
                             divide_up(resources.fragment_inputs * kLdsBytesPerInput, kLdsGranule);
  uint32_t groups = by_registers * cus * kSimdsPerCu / group_waves;
  if (group_lds != 0) groups = std::min(groups, cus * kLdsGranulesPerCu / group_lds);
  if (group_waves > 1) groups = std::min(groups, cus * kBarriersPerCu);
  return std::max(divide_up(groups * group_waves, cus * kSimdsPerCu), 1U);
}

[[gnu::flatten]] Statistics measure(std::span<const uint32_t> code, const ShaderResources& declared) {
  ShaderResources resources = declared;
  if (resources.wave_size != 32) resources.wave_size = 64;
  const std::vector<Decoded> decoded = decode_all(code, resources.wave_size, resources.chip.generation);
  Statistics statistics{.instructions = static_cast<uint32_t>(decoded.size()),
                        .code_size = static_cast<uint32_t>(code.size_bytes()),
                        .waves = waves_per_simd(resources)};
  for (const Decoded& one : decoded) add_counts(one.instruction, statistics);

  const std::vector<FlowBlock> blocks = find_blocks(decoded);
  const std::vector<double> frequencies = block_frequencies(decoded, blocks);
  Timeline timeline(resources);
  for (size_t index = 0; index < blocks.size(); ++index) {
    const FlowBlock& block = blocks[index];
    timeline.run(std::span(decoded).subspan(block.begin, block.end - block.begin), frequencies[index]);
  }
  // Waves overlap perfectly, until either a unit is always busy or there are no more of them.
  const double cycles_per_wave = std::max(timeline.cycles() / statistics.waves, timeline.busiest_unit_cycles());
  statistics.latency = rounded(timeline.cycles());
  statistics.inv_throughput = rounded(cycles_per_wave * 64 / resources.wave_size / lane_use(resources));
  return statistics;
}

}  // namespace vkgraft::isa
