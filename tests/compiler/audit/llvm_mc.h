// LLVM's assembler and disassembler, as the independent check of encodings.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compiler/isa/chip.h"

namespace vkgraft::test {

// Where LLVM reads `code` as other instructions than our decoder does; empty if they agree throughout.
// Our text goes through LLVM's assembler first, so that both sides are in one spelling.
std::vector<std::string> differences_from_llvm(std::span<const uint32_t> code, unsigned wave_size,
                                               isa::Generation generation);

}  // namespace vkgraft::test
