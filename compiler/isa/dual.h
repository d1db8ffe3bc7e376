// Dual issue (VOPD): two vector ALU operations in one instruction. GFX11 has it, in wave32 only.
//
// A pair is one Instruction with the encoding `vopd`. It has the first half's `opcode` and the second's
// `second_opcode`, both definitions, and the first half's sources followed by the second's. Both halves read before
// either writes.
#pragma once

#include <array>
#include <optional>

#include "compiler/isa/instruction.h"

namespace vkgraft::isa {

// The opcode field of a half, or nothing if the opcode cannot be one. The first half has numbers below kSecondHalfOnly.
std::optional<unsigned> dual_number(Opcode opcode);
Opcode find_dual_opcode(unsigned number);
inline constexpr unsigned kSecondHalfOnly = 16;

// Why two instructions in their short encodings cannot be the halves of a pair, in this order; or null.
const char* pairing_error(const Instruction& first, const Instruction& second);

Instruction make_pair(const Instruction& first, const Instruction& second);

// The halves as ordinary instructions.
std::array<Instruction, 2> dual_halves(const Instruction& pair);

}  // namespace vkgraft::isa
