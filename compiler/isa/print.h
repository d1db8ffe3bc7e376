// Instructions as text, in the syntax of LLVM's assembler.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "compiler/isa/instruction.h"

namespace vkgraft::isa {

// A branch shows its raw offset.
std::string to_string(const Instruction& instruction, Generation generation);

// A listing with labels for branch targets, and each instruction's byte offset and words in a comment.
std::string disassemble(std::span<const uint32_t> code, unsigned wave_size, Generation generation);

}  // namespace vkgraft::isa
