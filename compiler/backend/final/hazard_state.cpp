#include "compiler/backend/final/hazard_state.h"

#include <algorithm>
#include <bit>

#include "compiler/isa/registers.h"

namespace vkgraft::backend::final {
namespace {

using isa::Dependencies;
using isa::Format;
using isa::Instruction;
using isa::Operand;

constexpr ScalarSet kVcc = set_of(isa::vcc(64));
constexpr ScalarSet kNotTracked = set_of(isa::exec(64)) | kSccSet;

VgprSet vgprs_of(Operand operand) {
  return std::rotl((VgprSet{1} << operand.dwords()) - 1, static_cast<int>(operand.index()));
}

ScalarSet lane_mask_of(const Instruction& instruction) {
  const isa::OpcodeInfo& row = instruction.info();
  if (row.has(isa::kReadsVcc)) return kVcc;
  return row.sources[2].type == isa::Type::mask ? set_of(instruction.sources[2]) & ~kNotTracked : 0;
}

template <typename T, size_t N>
void push_front(T (&history)[N], T newest) {
  for (size_t i = N - 1; i > 0; --i) history[i] = history[i - 1];
  history[0] = newest;
}

}  // namespace

Footprint::Footprint(const Instruction& instruction) {
  for (const Operand source : instruction.used_sources()) {
    if (source.is_vgpr()) {
      vector_reads |= vgprs_of(source);
    } else if (source.reg() < isa::Reg::null) {
      scalar_reads |= set_of(source);
    }
  }
  for (const Operand definition : instruction.used_definitions()) {
    if (definition.is_vgpr()) {
      vector_writes |= vgprs_of(definition);
    } else if (definition.reg() < isa::Reg::null) {
      scalar_writes |= set_of(definition);
    }
  }
  if (instruction.info().has(isa::kReadsVcc)) scalar_reads |= kVcc;
}

bool HazardState::merge(const HazardState& other) {
  const HazardState old = *this;
  lane_masks_ |= other.lane_masks_;
  masks_written_by_scalar_ |= other.masks_written_by_scalar_;
  masks_written_by_vector_ |= other.masks_written_by_vector_;
  used_by_memory_ |= other.used_by_memory_;
  has_vector_work_ |= other.has_vector_work_;
  follows_cmpx_ |= other.follows_cmpx_;

  const VectorResults& theirs = other.results_;
  for (unsigned i = 0; i < 2; ++i) {
    SlowResult& own = results_.transcendental[i];
    own = {own.registers | theirs.transcendental[i].registers,
           std::max(own.distance_left, theirs.transcendental[i].distance_left)};
  }
  for (unsigned i = 0; i < kWriteDistance; ++i) {
    results_.recent[i] |= theirs.recent[i];
    results_.before_exec[i] |= theirs.before_exec[i];
  }
  for (unsigned i = 0; i < kReadDistance; ++i) {
    results_.split[i].before |= theirs.split[i].before;
    results_.split[i].after |= theirs.split[i].after;
  }
  results_.split_distance_left = std::max(results_.split_distance_left, theirs.split_distance_left);
  return *this != old;
}

// It takes two different registers, one from each side.
bool HazardState::reads_split_results(const Instruction& instruction, VgprSet reads) const {
  for (const SplitResults& split : results_.split) {
    if ((split.before & reads) == 0 || (split.after & reads) == 0) continue;
    for (const Operand first : instruction.used_sources()) {
      if (!first.is_vgpr() || (vgprs_of(first) & split.before) == 0) continue;
      for (const Operand second : instruction.used_sources()) {
        const bool is_other = second != first || first.dwords() > 1;
        if (second.is_vgpr() && is_other && (vgprs_of(second) & split.after) != 0) return true;
      }
    }
  }
  return false;
}

// A scalar instruction waits for what the vector ALU writes by itself.
void HazardState::require_mask_writes(ScalarSet reads, bool is_vector, Dependencies& wait) const {
  if ((reads & masks_written_by_scalar_) != 0) wait.sa_sdst = 0;
  if (!is_vector) return;
  if ((reads & masks_written_by_vector_ & kVcc) != 0) wait.va_vcc = 0;
  if ((reads & masks_written_by_vector_ & ~kVcc) != 0) wait.va_sdst = 0;
}

void HazardState::require(const Instruction& instruction, const Footprint& footprint, Dependencies& wait) const {
  const Format format = instruction.encoding;
  if (isa::is_valu(format)) {
    const VgprSet slow = results_.transcendental[0].registers | results_.transcendental[1].registers;
    if ((footprint.vector_reads & slow) != 0 ||
        (results_.split_distance_left != 0 && reads_split_results(instruction, footprint.vector_reads))) {
      wait.va_vdst = 0;
    }
    require_mask_writes(footprint.scalar_reads, true, wait);
  } else if (format <= Format::sopp) {
    require_mask_writes(footprint.scalar_reads, false, wait);
  } else if (format == Format::ldsdir && (footprint.vector_writes & used_by_memory_) != 0) {
    wait.vm_vsrc = 0;
  }
}

void HazardState::require_all(Dependencies& wait) const {
  require_mask_writes(~ScalarSet{0}, true, wait);
  if (has_vector_work_) wait.va_vdst = 0;
  if (used_by_memory_ != 0) wait.vm_vsrc = 0;
}

void HazardState::complete(const Dependencies& wait) {
  if (wait.va_vdst == 0 && has_vector_work_) {
    results_ = {};
    masks_written_by_vector_ = 0;
    has_vector_work_ = false;
  }
  if (wait.sa_sdst == 0) masks_written_by_scalar_ = 0;
  if (wait.va_vcc == 0) masks_written_by_vector_ &= ~kVcc;
  if (wait.va_sdst == 0) masks_written_by_vector_ &= kVcc;
  if (wait.vm_vsrc == 0) used_by_memory_ = 0;
}

void HazardState::issue_wave64_vector(const Instruction& instruction, const Footprint& footprint) {
  if (results_.split_distance_left != 0) {
    const VgprSet before = results_.before_exec[0] | results_.before_exec[1] | results_.before_exec[2];
    push_front(results_.split, before != 0 ? SplitResults{before, footprint.vector_writes} : SplitResults{});
    push_front(results_.before_exec, VgprSet{0});
    --results_.split_distance_left;
  }
  push_front(results_.recent, footprint.vector_writes);

  if (footprint.scalar_reads != 0) lane_masks_ = 0;
  if (footprint.scalar_writes != 0) {
    masks_written_by_scalar_ = 0;
    if ((footprint.scalar_writes & lane_masks_) != 0) masks_written_by_vector_ |= footprint.scalar_writes;
  }
  if (footprint.scalar_reads != 0) lane_masks_ = lane_mask_of(instruction);
}

void HazardState::issue_vector(const Instruction& instruction, const Footprint& footprint) {
  has_vector_work_ = true;
  used_by_memory_ = 0;
  follows_cmpx_ = instruction.info().format == Format::vopc && isa::writes_exec(instruction);
  for (SlowResult& result : results_.transcendental) {
    if (result.distance_left != 0 && --result.distance_left == 0) result.registers = 0;
  }
  if (is_transcendental(instruction)) {
    push_front(results_.transcendental, {footprint.vector_writes, kTranscendentalDistance});
  }
  if (is_wave64_) issue_wave64_vector(instruction, footprint);
}

void HazardState::issue_scalar(const Instruction& instruction, const Footprint& footprint) {
  if (!is_wave64_) return;
  const ScalarSet touched = footprint.scalar_reads | footprint.scalar_writes;
  if ((touched & kVcc) != 0) masks_written_by_vector_ &= ~kVcc;
  if ((touched & ~kVcc & ~set_of(isa::kM0)) != 0) masks_written_by_vector_ &= kVcc;
  if ((footprint.scalar_writes & lane_masks_) != 0) masks_written_by_scalar_ |= footprint.scalar_writes;
  if (has_vector_work_ && isa::writes_exec(instruction)) {
    std::copy_n(results_.recent, kWriteDistance, results_.before_exec);
    results_.split_distance_left = kWriteDistance + kReadDistance;
  }
}

// Memory instructions and exports wait for the ALU by themselves.
void HazardState::issue(const Instruction& instruction, const Footprint& footprint) {
  const Format format = instruction.encoding;
  if (isa::is_valu(format)) return issue_vector(instruction, footprint);
  if (isa::is_salu(format)) return issue_scalar(instruction, footprint);
  if (format == Format::smem || isa::is_vmem(format)) complete({.va_sdst = 0, .va_vcc = 0, .sa_sdst = 0});
  if (format == Format::ldsdir) complete({.va_vdst = instruction.modifiers.wait_vdst});
  if (format == Format::exp) complete({.va_vdst = 0, .vm_vsrc = 0});
  if (format == Format::ds || isa::is_vmem(format)) {
    complete({.va_vdst = 0});
    used_by_memory_ |= footprint.vector_reads | footprint.vector_writes;
  }
}

}  // namespace vkgraft::backend::final
