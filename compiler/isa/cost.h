// The timing model of one instruction. All figures are modelled cycles.
#pragma once

#include <cstdint>

#include "compiler/isa/instruction.h"

namespace vkgraft::isa {

// The parts of a SIMD that work side by side.
enum class Unit : uint8_t { valu, transcendental, scalar, export_gds, lds, vmem, branch, none };
inline constexpr unsigned kUnitCount = static_cast<unsigned>(Unit::none);

struct Cost {
  uint16_t latency = 0;  // from issue until an ALU result can be used
  Unit unit = Unit::none;
  uint8_t busy = 0;                 // how long the unit takes no other instruction
  uint8_t transcendental_busy = 0;  // the same for the transcendental unit, which all slow vector operations share
};

// For one pass over 32 lanes.
inline Cost cost(const Instruction& instruction) {
  // By CostClass.
  static constexpr Cost kCosts[] = {
      {5, Unit::valu, 1},        // valu
      {6, Unit::valu, 2, 2},     // valu_64
      {8, Unit::valu, 4, 4},     // valu_quarter
      {10, Unit::valu, 1, 4},    // valu_trans
      {22, Unit::valu, 16, 16},  // valu_double
      {24, Unit::valu, 16, 16},  // valu_double_trans
      {2, Unit::scalar, 1},      // salu
      {0, Unit::scalar, 1},      // smem
      {0, Unit::vmem, 1},        // vmem
      {0, Unit::lds, 1},         // lds
      {0, Unit::lds, 1},         // lds_direct
      {0, Unit::export_gds, 1},  // exp
      {0, Unit::branch, 3},      // branch
      {0, Unit::branch, 3},      // message
      {},                        // barrier
      {},                        // wait
      {},                        // other
  };
  return kCosts[static_cast<size_t>(instruction.info().cost)];
}

// Whether GFX11's second ALU, which has the common operations, can take half of a wave64.
bool fits_second_alu(const Instruction& instruction);

// Whether a wave64 takes one pass for the instruction, not two.
inline bool takes_one_pass(const Instruction& instruction, Generation generation) {
  return !is_vector(instruction.encoding) || (generation == Generation::gfx11 && fits_second_alu(instruction));
}

// How long the instruction holds up its wave's issue, in both passes of a wave64. At least 1.
inline unsigned issue_cycles(const Instruction& instruction, unsigned wave_size, Generation generation) {
  const Cost pass = cost(instruction);
  const unsigned last_pass = pass.busy != 0 ? pass.busy : 1;
  if (wave_size == 32 || takes_one_pass(instruction, generation)) return last_pass;
  return last_pass + (pass.transcendental_busy > last_pass ? pass.transcendental_busy : last_pass);
}

inline constexpr unsigned kVectorMemoryLatency = 320;

// From issue until its wait counter drops; 0 if it has no counter.
unsigned memory_latency(const Instruction& instruction);

}  // namespace vkgraft::isa
