// On purpose this shares nothing with the pass that resolves hazards. From each instruction that can start one, it
// follows every path with exact registers, until the hazard strikes or is over.
#include "compiler/backend/final/check_hazards.h"

#include <algorithm>
#include <vector>

#include "compiler/isa/registers.h"

namespace vkgraft::backend {
namespace {

using isa::Format;
using isa::Instruction;
using isa::Opcode;
using isa::Operand;

enum class Verdict : uint8_t { open, over, strikes };

// What a search remembers along a path. Each hazard says what it keeps here.
struct Trail {
  uint8_t stage = 0;
  uint8_t vector_instructions = 0;
  uint8_t transcendentals = 0;
  Operand other;

  bool operator==(const Trail&) const = default;
};

bool is_vector_alu(const Instruction& in) { return isa::is_valu(in.encoding); }
bool is_scalar_alu(const Instruction& in) { return isa::is_salu(in.encoding); }
bool uses_vector_memory(const Instruction& in) { return isa::is_vmem(in.encoding) || in.encoding == Format::ds; }
bool leaves_shader(const Instruction& in) { return in.opcode == Opcode::s_setpc_b64; }

bool uses_transcendental_unit(const Instruction& in) {
  return in.info().cost == isa::CostClass::valu_trans || in.info().cost == isa::CostClass::valu_double_trans;
}

bool any_overlaps(std::span<const Operand> operands, Operand registers) {
  return std::any_of(operands.begin(), operands.end(), [=](Operand own) { return own.overlaps(registers); });
}

bool reads(const Instruction& in, Operand registers) {
  // v_fma_mix* keeps the other half of its result without reading it.
  const size_t count = isa::is_mixed_precision(in.opcode) ? 3 : in.source_count;
  return any_overlaps(in.used_sources().first(count), registers) ||
         (in.info().has(isa::kReadsVcc) && registers.overlaps(isa::vcc(64)));
}
bool writes(const Instruction& in, Operand registers) { return any_overlaps(in.used_definitions(), registers); }
bool uses(const Instruction& in, Operand registers) { return reads(in, registers) || writes(in, registers); }

constexpr Operand kSgprs = isa::sgpr(0, isa::kSgprCount);
constexpr Operand kScalarsBelowExec = isa::sgpr(0, isa::code(isa::Reg::null));

// What is complete when the instruction starts, whether it says so or the hardware sees to it.
isa::Dependencies waits_of(const Instruction& in) {
  if (in.opcode == Opcode::s_waitcnt_depctr) return isa::Dependencies::unpack(in.modifiers.imm);
  isa::Dependencies waits{.va_vdst = in.modifiers.wait_vdst};
  if (uses_vector_memory(in) || in.encoding == Format::exp) waits.va_vdst = 0;
  if (isa::is_vmem(in.encoding) || in.encoding == Format::smem) waits.sa_sdst = waits.va_sdst = waits.va_vcc = 0;
  if (is_vector_alu(in) && writes(in, isa::sgpr(0, isa::code(isa::Reg::exec_hi)))) waits.sa_sdst = 0;
  if (is_vector_alu(in) && in.info().has(isa::kWritesExec)) waits.sa_sdst = 0;
  if (in.info().has(isa::kBranch) && in.info().has(isa::kReadsScc | isa::kReadsVcc)) waits.sa_sdst = 0;
  if (in.encoding <= Format::sopp && uses(in, kSgprs)) waits.va_sdst = 0;
  if (in.encoding <= Format::sopp && uses(in, isa::vcc(64))) waits.va_vcc = 0;
  return waits;
}

bool empties_vector_alu(const Instruction& in) { return waits_of(in).va_vdst == 0; }

// The rules. Each gets the next instruction on a path.

Verdict follow_cmpx(const Instruction& in) {
  if (isa::name(in.opcode).starts_with("v_permlane") || leaves_shader(in)) return Verdict::strikes;
  return is_vector_alu(in) ? Verdict::over : Verdict::open;
}

Verdict follow_transcendental(Operand result, const Instruction& in, Trail& trail) {
  if (empties_vector_alu(in)) return Verdict::over;
  if (leaves_shader(in) || (is_vector_alu(in) && reads(in, result))) return Verdict::strikes;
  trail.vector_instructions += is_vector_alu(in);
  trail.transcendentals += uses_transcendental_unit(in);
  return trail.vector_instructions >= 6 || trail.transcendentals >= 2 ? Verdict::over : Verdict::open;
}

// A later use of the register has a search of its own.
Verdict follow_alu_use(Operand vgpr, const Instruction& in, Trail& trail) {
  const unsigned surely_later = trail.transcendentals != 0 ? 0 : trail.vector_instructions;
  if (waits_of(in).va_vdst <= surely_later) return Verdict::over;
  if (in.encoding == Format::ldsdir && writes(in, vgpr)) return Verdict::strikes;
  if (!is_vector_alu(in)) return Verdict::open;
  trail.transcendentals |= uses_transcendental_unit(in);
  return uses(in, vgpr) || ++trail.vector_instructions >= 15 ? Verdict::over : Verdict::open;
}

bool completes(const Instruction& wait, const Instruction& access) {
  if (access.encoding != Format::ds && access.definition_count == 0) {
    return wait.opcode == Opcode::s_waitcnt_vscnt && wait.modifiers.imm == 0;
  }
  const isa::WaitCounts counts = isa::WaitCounts::unpack(wait.modifiers.imm);
  return wait.opcode == Opcode::s_waitcnt && (access.encoding == Format::ds ? counts.lgkm : counts.vm) == 0;
}

Verdict follow_memory_use(const Instruction& access, const Instruction& in) {
  if (is_vector_alu(in) || in.encoding == Format::exp || waits_of(in).vm_vsrc == 0 || completes(in, access)) {
    return Verdict::over;
  }
  return in.encoding == Format::ldsdir && uses(access, in.definitions[0]) ? Verdict::strikes : Verdict::open;
}

// From the first write of a register, over a scalar write of exec and the write of `trail.other`, to a read of both.
// Of the writes that could be the second, this takes the one that follows `passed_over` others.
Verdict follow_forwarding(Operand first, unsigned passed_over, const Instruction& in, Trail& trail) {
  enum Stage : uint8_t { kBeforeExec, kAfterExec, kAfterSecondWrite };
  if (empties_vector_alu(in)) return Verdict::over;
  if (trail.stage == kBeforeExec && is_scalar_alu(in) && isa::writes_exec(in)) trail.stage = kAfterExec;
  if (!is_vector_alu(in)) return Verdict::open;
  if (trail.stage == kAfterSecondWrite) {
    if (reads(in, first) && reads(in, trail.other)) return Verdict::strikes;
    const bool is_replaced = writes(in, first) || writes(in, trail.other);
    return is_replaced || ++trail.vector_instructions >= 5 ? Verdict::over : Verdict::open;
  }
  if (writes(in, first)) return Verdict::over;
  if (trail.vector_instructions++ < passed_over) return Verdict::open;
  if (trail.stage != kAfterExec || !in.definitions[0].is_vgpr()) return Verdict::over;
  trail = {.stage = kAfterSecondWrite, .other = in.definitions[0]};
  return Verdict::open;
}

// From the read of a lane mask to each write of it, for which it sets `overwrites`.
Verdict follow_lane_mask(Operand mask, const Instruction& in, bool& overwrites) {
  if (leaves_shader(in)) return Verdict::strikes;
  if (is_vector_alu(in) && reads(in, kScalarsBelowExec)) return Verdict::over;
  overwrites = (is_vector_alu(in) || is_scalar_alu(in)) && writes(in, mask);
  return Verdict::open;
}

Verdict follow_mask_write(const Instruction& write, const Instruction& in) {
  const Operand result = write.definitions[write.definition_count - 1];
  const isa::Dependencies waits = waits_of(in);
  const bool is_read = leaves_shader(in) || ((is_vector_alu(in) || is_scalar_alu(in)) && reads(in, result));
  // An instruction's own wait for the scalar unit comes too late for its sources.
  if (is_scalar_alu(write)) return is_read ? Verdict::strikes : waits.sa_sdst == 0 ? Verdict::over : Verdict::open;
  if (waits.va_vdst == 0 || (result.overlaps(isa::vcc(64)) ? waits.va_vcc : waits.va_sdst) == 0) return Verdict::over;
  return is_read ? Verdict::strikes : Verdict::open;
}

bool frees_vgprs(const Instruction& in) {
  return in.opcode == Opcode::s_sendmsg && in.modifiers.imm == static_cast<uint16_t>(isa::Message::dealloc_vgprs);
}

constexpr const char* kPartialForwarding = "VALUPartialForwarding";

class HazardFinder {
 public:
  HazardFinder(std::span<const isa::Decoded> code, std::span<const isa::FlowBlock> blocks, const CheckedShader& shader)
      : code_(code),
        blocks_(blocks),
        is_wave64_(shader.wave_size == 64),
        grants_aco_assumptions_(shader.grants_aco_assumptions),
        block_of_(code.size()),
        visits_(blocks.size()) {
    for (uint32_t block = 0; block < blocks.size(); ++block) {
      std::fill(block_of_.begin() + blocks[block].begin, block_of_.begin() + blocks[block].end, block);
    }
    for (const isa::Decoded& decoded : code) {
      if (decoded.instruction.encoding == Format::ldsdir) written_by_lds_.insert(decoded.instruction.definitions[0]);
      frees_vgprs_ |= frees_vgprs(decoded.instruction);
    }
  }

  std::optional<Hazard> run() {
    for (uint32_t index = 0; index < code_.size() && !found_; ++index) {
      const Instruction& in = at(index);
      if (is_vector_alu(in)) check_vector_alu(index);
      if (is_vector_alu(in) && is_wave64_) check_wave64(index);
      if (uses_vector_memory(in)) check_memory(index);
      if (frees_vgprs(in) && (index == 0 || at(index - 1).opcode != Opcode::s_nop)) {
        found_ = {"VGPRs freed without s_nop", index == 0 ? 0 : index - 1, index};
      }
    }
    return found_;
  }

 private:
  struct Visits {
    uint32_t search = 0;
    std::vector<Trail> trails;
  };

  struct Point {
    uint32_t index;
    Trail trail;
  };

  const Instruction& at(uint32_t index) const { return code_[index].instruction; }

  void enter(uint32_t block, const Trail& trail) {
    Visits& visits = visits_[block];
    if (visits.search != search_) visits.trails.clear();
    visits.search = search_;
    if (std::find(visits.trails.begin(), visits.trails.end(), trail) != visits.trails.end()) return;
    visits.trails.push_back(trail);
    paths_.push_back({blocks_[block].begin, trail});
  }

  // Calls rule(index of an instruction, trail) along every path from `cause`, which is no branch.
  template <typename Rule>
  void follow(const char* name, uint32_t cause, Rule rule, Trail start = {}) {
    ++search_;
    paths_.assign(1, {cause + 1, start});
    while (!paths_.empty() && !found_) {
      auto [index, trail] = paths_.back();
      paths_.pop_back();
      const uint32_t block = block_of_[index];
      Verdict verdict = Verdict::open;
      for (; index < blocks_[block].end && verdict == Verdict::open; ++index) verdict = rule(index, trail);
      if (verdict == Verdict::strikes) found_ = {name, cause, index - 1};
      if (verdict != Verdict::open) continue;
      if (blocks_[block].falls_through) enter(block + 1, trail);
      const uint32_t taken = blocks_[block].taken;
      const bool starts_second_round = taken <= block && cause < blocks_[taken].begin;
      if (grants_aco_assumptions_ && name == kPartialForwarding && starts_second_round) continue;
      if (taken != isa::FlowBlock::kNone) enter(taken, trail);
    }
  }

  void check_vector_alu(uint32_t cause) {
    const Instruction& in = at(cause);
    if (in.info().format == Format::vopc && isa::writes_exec(in)) {
      follow("VcmpxPermlane", cause, [&](uint32_t index, Trail&) { return follow_cmpx(at(index)); });
    }
    if (uses_transcendental_unit(in)) {
      follow("VALUTransUse", cause,
             [&](uint32_t index, Trail& trail) { return follow_transcendental(in.definitions[0], at(index), trail); });
    }
    const auto check_use = [&](unsigned reg) {
      if (!written_by_lds_.contains(reg)) return;
      const Operand vgpr(static_cast<isa::Reg>(reg), 1);
      follow("LdsDirectVALU", cause,
             [&](uint32_t index, Trail& trail) { return follow_alu_use(vgpr, at(index), trail); },
             {.transcendentals = uses_transcendental_unit(in)});
    };
    for (const Operand operand : in.used_sources()) isa::for_each_register(operand, check_use);
    for (const Operand operand : in.used_definitions()) isa::for_each_register(operand, check_use);
  }

  void check_wave64(uint32_t cause) {
    const Instruction& in = at(cause);
    isa::for_each_write(in, 64, [&](unsigned reg) {
      const Operand first(static_cast<isa::Reg>(reg), 1);
      for (unsigned between = 0; between < 3 && first.is_vgpr(); ++between) {
        follow(kPartialForwarding, cause,
               [&](uint32_t index, Trail& trail) { return follow_forwarding(first, between, at(index), trail); });
      }
    });

    const Operand mask = in.info().sources[2].type == isa::Type::mask ? in.sources[2]
                         : in.info().has(isa::kReadsVcc)              ? isa::vcc(64)
                                                                      : isa::kOff;
    if (!mask.overlaps(kScalarsBelowExec)) return;
    std::vector<uint32_t> mask_writes;
    follow("VALUMaskWrite", cause, [&](uint32_t index, Trail&) {
      bool overwrites = false;
      const Verdict verdict = follow_lane_mask(mask, at(index), overwrites);
      if (overwrites) mask_writes.push_back(index);
      return verdict;
    });
    for (const uint32_t write : mask_writes) {
      follow("VALUMaskWrite", write, [&](uint32_t index, Trail&) { return follow_mask_write(at(write), at(index)); });
    }
  }

  void check_memory(uint32_t cause) {
    const Instruction& in = at(cause);
    if (written_by_lds_ != isa::RegisterSet{}) {
      follow("LdsDirectVMEM", cause, [&](uint32_t index, Trail&) { return follow_memory_use(in, at(index)); });
    }
    if (frees_vgprs_ && in.encoding == Format::scratch && in.definition_count == 0) {
      follow("Scratch freed under a store", cause, [&](uint32_t index, Trail& trail) {
        const Instruction& later = at(index);
        if (later.opcode == Opcode::s_waitcnt_vscnt && later.modifiers.imm <= trail.stage) return Verdict::over;
        trail.stage +=
            isa::is_vmem(later.encoding) && later.definition_count == 0 && trail.stage < isa::WaitCounts::kMaxVs;
        return frees_vgprs(later) ? Verdict::strikes : Verdict::open;
      });
    }
  }

  std::span<const isa::Decoded> code_;
  std::span<const isa::FlowBlock> blocks_;
  bool is_wave64_;
  bool grants_aco_assumptions_;
  bool frees_vgprs_ = false;
  isa::RegisterSet written_by_lds_;
  std::vector<uint32_t> block_of_;  // by instruction
  std::vector<Visits> visits_;      // by block
  std::vector<Point> paths_;
  uint32_t search_ = 0;
  std::optional<Hazard> found_;
};

}  // namespace

std::optional<Hazard> find_gfx11_hazard(std::span<const isa::Decoded> code, std::span<const isa::FlowBlock> blocks,
                                        const CheckedShader& shader) {
  return HazardFinder(code, blocks, shader).run();
}

}  // namespace vkgraft::backend
