// Instructions to machine words.
#pragma once

#include <cstdint>

#include "compiler/isa/instruction.h"

namespace vkgraft::isa {

inline constexpr unsigned kMaxInstructionWords = 5;

// Writes the instruction in the encoding it names, and returns the number of words. It must pass encoding_error().
unsigned encode(const Instruction& instruction, uint32_t* words, Generation generation);

unsigned encoded_words(const Instruction& instruction);

// Why the hardware cannot run the instruction as it stands, or null: operand counts, sizes, banks and alignment,
// the constant bus, modifiers, and the ranges of fields.
const char* encoding_error(const Instruction& instruction, unsigned wave_size, Generation generation);

}  // namespace vkgraft::isa
