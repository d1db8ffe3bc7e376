// The orders of instructions that GFX11 does not interlock, followed along the path that a wave really takes.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>

#include "compiler/isa/instruction.h"

namespace vkgraft::simulator {

class Hazards {
 public:
  void reset(unsigned wave_size);
  // Faults if the instruction comes too early. A dual-issue pair counts as one.
  void step(const isa::Instruction& instruction);

 private:
  using Vgprs = std::bitset<isa::kVgprCount>;
  using Sgprs = std::bitset<isa::code(isa::Reg::zero)>;

  // Vector ALU instructions are numbered from 1, and so are the transcendental ones among them.
  struct Vgpr {
    uint64_t used_by = 0, written_by = 0;
    uint64_t exec_version = 0;                  // When it was written.
    uint64_t slow_writer = 0, slow_number = 0;  // The last transcendental instruction to write it, in both numberings.
  };
  enum Counter : uint8_t { kLoads, kStores, kLds, kCounters };

  void check_vector_alu(const isa::Instruction& instruction) const;
  void check_forwarding(const isa::Instruction& instruction) const;
  void check_mask_reads(const isa::Instruction& instruction) const;
  void step_vector_alu(const isa::Instruction& instruction);
  void note_masks(const isa::Instruction& instruction);
  void step_scalar_alu(const isa::Instruction& instruction);
  void step_memory(const isa::Instruction& instruction);
  void step_parameter_load(const isa::Instruction& instruction);
  void step_control(const isa::Instruction& instruction);
  void wait(isa::Dependencies dependencies);
  void wait_for_vector_results(unsigned outstanding);

  void release_memory_operands();

  bool is_wave64_ = true;
  uint64_t issued_ = 0, finished_ = 0;  // Of the vector ALU.
  uint64_t slow_issued_ = 0, last_slow_ = 0;
  uint64_t exec_version_ = 0;        // Counts the scalar writes of exec.
  bool compared_into_exec_ = false;  // By the last vector ALU instruction.
  bool follows_nop_ = false;
  std::array<Vgpr, isa::kVgprCount> vgprs_;
  bool has_memory_operands_ = false;
  std::array<Vgprs, kCounters> memory_operands_;
  Sgprs masks_;  // Read as lane masks, and then overwritten by one of the ALUs:
  Sgprs masks_from_scalar_, masks_from_vector_;
};

}  // namespace vkgraft::simulator
