// The timing model of one instruction on RDNA2. All figures are modelled cycles.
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
  uint8_t busy = 0;  // how long the unit takes no other instruction
};

// For one pass over 32 lanes.
Cost cost(const Instruction& instruction);

// How long the instruction holds up its wave's issue, in both passes of a wave64. At least 1.
unsigned issue_cycles(const Instruction& instruction, unsigned wave_size);

// From issue until its wait counter drops; 0 if it has no counter.
unsigned memory_latency(const Instruction& instruction);

}  // namespace vkgraft::isa
