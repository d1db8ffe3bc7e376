// Which two instructions GFX11 can issue as one, in wave32.
#pragma once

#include <optional>

#include "compiler/isa/instruction.h"

namespace vkgraft::backend::final {

// For an instruction that has its final encoding.
bool may_be_paired(const isa::Instruction& instruction);

// The pair of two such instructions, in whichever order and commuted if need be. Neither may need the other's result.
std::optional<isa::Instruction> try_pair(const isa::Instruction& a, const isa::Instruction& b);

}  // namespace vkgraft::backend::final
