#pragma once

#include <span>

#include "compiler/spirv/functions.h"

namespace vkgraft::spirv {

struct CaseLiteral {
  uint64_t bits;
  Label* target;
};

// All the ways to one block.
struct Arm {
  Label* target;
  std::span<const CaseLiteral> literals;
  bool is_default;
};

struct Cases {
  Value selector;
  std::span<Arm> arms;
  uint32_t next_arm = 0;
  bool chained = false;  // Each test stands in the else side of the one before, rather than after a break.
};

// The arms are in the order of their blocks. A constant selector leaves only one.
Cases& read_cases(Context& c, Instruction in);
void put_default_last(Cases& cases);
Value arm_condition(ir::Builder& b, const Cases& cases, const Arm& arm);

}  // namespace vkgraft::spirv
