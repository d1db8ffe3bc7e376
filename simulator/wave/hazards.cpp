#include "simulator/wave/hazards.h"

#include "compiler/isa/registers.h"
#include "simulator/fault.h"

namespace vkgraft::simulator {
namespace {

using isa::Dependencies;
using isa::Format;
using isa::Instruction;
using isa::Opcode;
using isa::Operand;

// A hazard ends when this many vector ALU instructions, or transcendental ones, lie in between.
constexpr uint64_t kSlowResultAlus = 6, kSlowResultSlowAlus = 2;
constexpr uint64_t kForwardedWritesApart = 3, kForwardedReadApart = 5;
constexpr unsigned kMaxVgprsRead = 8;

constexpr unsigned kVcc = isa::code(isa::Reg::vcc);

template <typename Visit>
void each_vgpr(std::span<const Operand> operands, Visit visit) {
  for (const Operand operand : operands) {
    for (unsigned i = 0; operand.is_vgpr() && i < operand.dwords(); ++i) visit(operand.index() + i);
  }
}

// Those that can be a lane mask, which exec is not for this purpose.
template <typename Visit>
void each_sgpr(std::span<const Operand> operands, Visit visit) {
  for (const Operand operand : operands) {
    if (!operand.is_scalar_register() || operand.reg() > isa::Reg::vcc_hi) continue;
    for (unsigned i = 0; i < operand.dwords(); ++i) visit(operand.index() + i);
  }
}

// The table lists the result of v_fma_mixlo and v_fma_mixhi as a source too, but its other half is kept, not read.
std::span<const Operand> alu_inputs(const Instruction& instruction) {
  return instruction.used_sources().first(isa::is_mixed_precision(instruction.opcode) ? 3 : instruction.source_count);
}

bool is_transcendental(const Instruction& instruction) {
  const isa::CostClass cost = instruction.info().cost;
  return cost == isa::CostClass::valu_trans || cost == isa::CostClass::valu_double_trans;
}

bool permutes_lanes(Opcode opcode) {
  return opcode == Opcode::v_permlane16_b32 || opcode == Opcode::v_permlanex16_b32 ||
         opcode == Opcode::v_permlane64_b32;
}

}  // namespace

void Hazards::reset(unsigned wave_size) {
  is_wave64_ = wave_size == 64;
  // The numbers go on from the last wave's, which makes all that is noted about the VGPRs old.
  wait({.va_vdst = 0, .vm_vsrc = 0, .sa_sdst = 0});
  masks_.reset();
  compared_into_exec_ = follows_nop_ = false;
}

void Hazards::step(const Instruction& instruction) {
  const Format format = instruction.info().format;
  if (isa::is_valu(format)) {
    step_vector_alu(instruction);
  } else if (isa::is_salu(format)) {
    step_scalar_alu(instruction);
  } else if (format == Format::sopp) {
    step_control(instruction);
  } else if (format == Format::ldsdir) {
    step_parameter_load(instruction);
  } else {
    step_memory(instruction);
  }
  follows_nop_ = instruction.opcode == Opcode::s_nop;
}

void Hazards::check_vector_alu(const Instruction& instruction) const {
  if (compared_into_exec_ && permutes_lanes(instruction.opcode)) {
    fault("hazard VcmpxPermlane: no vector ALU instruction lies between v_cmpx and this one");
  }
  each_vgpr(alu_inputs(instruction), [&](unsigned index) {
    const Vgpr& vgpr = vgprs_[index];
    if (vgpr.slow_writer > finished_ && issued_ - vgpr.slow_writer < kSlowResultAlus &&
        slow_issued_ - vgpr.slow_number < kSlowResultSlowAlus) {
      fault("hazard VALUTransUse: v%u is read too soon after a transcendental instruction wrote it", index);
    }
  });
  if (!is_wave64_) return;
  check_forwarding(instruction);
  check_mask_reads(instruction);
}

void Hazards::check_forwarding(const Instruction& instruction) const {
  std::array<unsigned, kMaxVgprsRead> in_flight;
  unsigned count = 0;
  each_vgpr(alu_inputs(instruction), [&](unsigned index) {
    if (vgprs_[index].written_by > finished_ && count < in_flight.size()) in_flight[count++] = index;
  });
  for (const unsigned second : std::span(in_flight.data(), count)) {
    if (issued_ - vgprs_[second].written_by >= kForwardedReadApart) continue;
    for (const unsigned first : std::span(in_flight.data(), count)) {
      if (vgprs_[first].exec_version < vgprs_[second].exec_version &&
          vgprs_[second].written_by - vgprs_[first].written_by <= kForwardedWritesApart) {
        fault("hazard VALUPartialForwarding: v%u and v%u were just written, on either side of a scalar write of exec",
              first, second);
      }
    }
  }
}

void Hazards::check_mask_reads(const Instruction& instruction) const {
  each_sgpr(instruction.used_sources(), [&](unsigned index) {
    if (masks_from_scalar_[index] || masks_from_vector_[index]) {
      fault("hazard VALUMaskWrite: s%u was read as a lane mask and overwritten, and is read without a wait", index);
    }
  });
}

void Hazards::step_vector_alu(const Instruction& instruction) {
  check_vector_alu(instruction);
  const bool is_slow = is_transcendental(instruction);
  ++issued_;
  if (is_slow) {
    ++slow_issued_;
    last_slow_ = issued_;
  }
  each_vgpr(instruction.used_sources(), [&](unsigned index) { vgprs_[index].used_by = issued_; });
  each_vgpr(instruction.used_definitions(), [&](unsigned index) {
    Vgpr& vgpr = vgprs_[index];
    vgpr.used_by = vgpr.written_by = issued_;
    vgpr.exec_version = exec_version_;
    if (!is_slow) return;
    vgpr.slow_writer = issued_;
    vgpr.slow_number = slow_issued_;
  });
  compared_into_exec_ = instruction.info().format == Format::vopc && isa::writes_exec(instruction);
  release_memory_operands();
  if (is_wave64_) note_masks(instruction);
}

void Hazards::note_masks(const Instruction& instruction) {
  for (const Operand source : instruction.used_sources()) {
    if (!source.is_off() && source.reg() < isa::Reg::exec) masks_.reset();
  }
  // One with a scalar result, which exec is too, waits for those of the scalar ALU.
  const auto is_scalar = [](Operand definition) { return !definition.is_off() && !definition.is_vgpr(); };
  if (compared_into_exec_ || is_scalar(instruction.definitions[0]) || is_scalar(instruction.definitions[1]))
    masks_from_scalar_.reset();
  each_sgpr(instruction.used_definitions(), [&](unsigned index) {
    if (masks_[index]) masks_from_vector_[index] = true;
  });
  const unsigned last = instruction.source_count - 1;
  if (instruction.source_count != 0 && instruction.info().sources[last].type == isa::Type::mask) {
    each_sgpr(instruction.used_sources().last(1), [&](unsigned index) { masks_[index] = true; });
  }
}

void Hazards::step_scalar_alu(const Instruction& instruction) {
  const bool waits_for_stores = instruction.opcode == Opcode::s_waitcnt_vscnt && instruction.modifiers.imm == 0;
  if (waits_for_stores) memory_operands_[kStores].reset();
  if (!is_wave64_) return;
  // It waits for the vector ALU's results in the kind of register that it names.
  const auto wait_for = [&](unsigned index) {
    if (masks_from_vector_.any()) wait(index < kVcc ? Dependencies{.va_sdst = 0} : Dependencies{.va_vcc = 0});
  };
  each_sgpr(instruction.used_sources(), wait_for);
  each_sgpr(instruction.used_definitions(), wait_for);
  check_mask_reads(instruction);
  each_sgpr(instruction.used_definitions(), [&](unsigned index) {
    if (masks_[index]) masks_from_scalar_[index] = true;
  });
  exec_version_ += isa::writes_exec(instruction);
}

// Each of these waits for the ALU results of the kinds that it can read.
void Hazards::step_memory(const Instruction& instruction) {
  const Format format = instruction.info().format;
  if (format == Format::smem || isa::is_vmem(format)) wait({.va_sdst = 0, .va_vcc = 0, .sa_sdst = 0});
  if (format == Format::smem) return;
  wait_for_vector_results(0);
  if (format == Format::exp) return release_memory_operands();

  Vgprs& operands = memory_operands_[format == Format::ds                ? kLds
                                     : instruction.definition_count != 0 ? kLoads
                                                                         : kStores];
  each_vgpr(instruction.used_sources(), [&](unsigned index) { operands[index] = true; });
  each_vgpr(instruction.used_definitions(), [&](unsigned index) { operands[index] = true; });
  has_memory_operands_ = true;
}

void Hazards::step_parameter_load(const Instruction& instruction) {
  wait_for_vector_results(instruction.modifiers.wait_vdst);
  const unsigned index = instruction.definitions[0].index();
  const uint64_t user = vgprs_[index].used_by;
  const bool count_tells = last_slow_ < user || issued_ - user >= Dependencies::kMaxVectorResults;
  if (user > finished_ && (!count_tells || issued_ - user < instruction.modifiers.wait_vdst)) {
    fault("hazard LdsDirectVALU: v%u is loaded while a vector ALU instruction may still use it", index);
  }
  for (const Vgprs& operands : memory_operands_) {
    if (operands[index])
      fault("hazard LdsDirectVMEM: v%u is loaded while a memory instruction may still use it", index);
  }
}

void Hazards::step_control(const Instruction& instruction) {
  const uint16_t immediate = instruction.modifiers.imm;
  switch (instruction.opcode) {
    case Opcode::s_waitcnt_depctr: return wait(Dependencies::unpack(immediate));
    case Opcode::s_waitcnt:
      if (isa::WaitCounts::unpack(immediate).vm == 0) memory_operands_[kLoads].reset();
      if (isa::WaitCounts::unpack(immediate).lgkm == 0) memory_operands_[kLds].reset();
      return;
    case Opcode::s_cbranch_vccz:
    case Opcode::s_cbranch_vccnz: return wait({.va_vcc = 0, .sa_sdst = 0});
    case Opcode::s_cbranch_scc0:
    case Opcode::s_cbranch_scc1: return wait({.sa_sdst = 0});
    case Opcode::s_sendmsg:
      if (immediate == static_cast<uint16_t>(isa::Message::dealloc_vgprs) && !follows_nop_) {
        fault("hazard: the message that frees the VGPRs needs an s_nop before it");
      }
      return;
    default: return;
  }
}

void Hazards::wait(Dependencies dependencies) {
  wait_for_vector_results(dependencies.va_vdst);
  if (dependencies.vm_vsrc == 0) release_memory_operands();
  if (dependencies.sa_sdst == 0) masks_from_scalar_.reset();
  const Sgprs vcc = Sgprs(3) << kVcc;
  if (dependencies.va_sdst == 0) masks_from_vector_ &= vcc;
  if (dependencies.va_vcc == 0) masks_from_vector_ &= ~vcc;
}

// Transcendental instructions finish out of order with the others, so beside them only a count of zero tells anything.
void Hazards::wait_for_vector_results(unsigned outstanding) {
  if (outstanding == 0) masks_from_vector_.reset();
  const bool count_tells =
      outstanding == 0 || (last_slow_ <= finished_ && outstanding < Dependencies::kMaxVectorResults);
  if (count_tells && issued_ - finished_ > outstanding) finished_ = issued_ - outstanding;
}

void Hazards::release_memory_operands() {
  if (has_memory_operands_) memory_operands_ = {};
  has_memory_operands_ = false;
}

}  // namespace vkgraft::simulator
