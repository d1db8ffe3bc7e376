// Machine words to instructions.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/isa/instruction.h"

namespace vkgraft::isa {

struct Decoded {
  Instruction instruction;  // Opcode::invalid if the words are cut short or are no instruction of the table
  uint32_t offset = 0;      // in words from the start of the code
  uint32_t words = 0;       // at least 1, so that a reader can go on after an invalid instruction

  bool is_valid() const { return instruction.opcode != Opcode::invalid; }
  // Where an instruction with kBranch goes, in words from the start of the code.
  int64_t branch_target() const { return int64_t{offset} + words + static_cast<int16_t>(instruction.modifiers.imm); }
};

// The instruction at `offset`. The wave size gives the width of lane masks.
Decoded decode(std::span<const uint32_t> code, uint32_t offset, unsigned wave_size, Generation generation);

// Every instruction, in order. `code` holds no constant data.
std::vector<Decoded> decode_all(std::span<const uint32_t> code, unsigned wave_size, Generation generation);

}  // namespace vkgraft::isa
