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
};

struct Cases {
  Value selector;
  std::span<Arm> arms;
  uint32_t next_arm = 0;
  bool chained = false;  // Each test stands in the else side of the one before, rather than after a break.
};

// The default is the last arm. A constant selector leaves only one.
Cases& read_cases(Context& c, Instruction in);
// The cases that others fall into, each before any that falls into it. The switch's merge block must be claimed.
std::vector<Label*> joined_cases(Context& c, const Cases& cases);
Value arm_condition(ir::Builder& b, const Cases& cases, const Arm& arm);

}  // namespace vkgraft::spirv
