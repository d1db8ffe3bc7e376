#pragma once

#include <cstdint>
#include <vector>

#include "compiler/isa/instruction.h"
#include "simulator/wave/access.h"

namespace vkgraft::simulator {

struct Op;
struct WaveState;
struct AluRow;

using Handler = void (*)(WaveState&, const Op&);

// An instruction, with all that can be worked out before it runs.
struct Op {
  static constexpr uint32_t kNoTarget = ~0u;

  Handler execute = nullptr;
  isa::Instruction instruction;
  const AluRow* alu = nullptr;  // Vector ALU only.
  Access access;                // Memory only.
  std::vector<Op> halves;       // Of a dual-issue pair.
  uint32_t offset = 0;          // In words from the program's address.
  uint32_t target = kNoTarget;  // Of a branch, as an index.
  uint16_t vgpr_end = 0;        // One past the highest VGPR that it names.
  uint16_t issue_cycles = 0;
  uint16_t latency = 0;
  uint8_t words = 0;
  uint8_t condition = 0;  // Of a vector comparison; of a mixed dot product, its signed sources.
};

// The code that can be reached from one address without a computed jump. The last op never falls through.
struct Program {
  uint64_t address = 0;
  std::vector<uint32_t> words;
  std::vector<Op> ops;
};

// Each gives the handler of an instruction of its kind, or null when it is not modelled, and may fill in `op`.
Handler prepare_control(Op& op);
Handler prepare_scalar_alu(Op& op);
Handler prepare_scalar_memory(Op& op);
Handler prepare_cross_lane(Op& op);
Handler prepare_interpolation(Op& op);
Handler prepare_vector_alu(Op& op);
Handler prepare_local_memory(Op& op);
Handler prepare_vector_memory(Op& op);

}  // namespace vkgraft::simulator
