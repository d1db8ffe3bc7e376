// The basic blocks of finished machine code.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/isa/decode.h"

namespace vkgraft::isa {

struct FlowBlock {
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t begin = 0;  // indices of instructions
  uint32_t end = 0;
  uint32_t taken = kNone;  // the block that its branch goes to; none if that is not the start of an instruction
  bool falls_through = true;
};

std::vector<FlowBlock> find_blocks(std::span<const Decoded> code);

}  // namespace vkgraft::isa
