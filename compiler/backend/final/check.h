// A check of waits and hazards on finished machine code, whoever made it.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "compiler/isa/chip.h"

namespace vkgraft::backend {

struct CheckedShader {
  std::span<const uint32_t> code;  // the instructions alone
  unsigned wave_size = 64;
  isa::Generation generation = isa::Generation::gfx10_3;
  // VGPRs that a prolog is still loading on entry, four to an attribute.
  unsigned first_loading_vgpr = 0;
  unsigned loading_vgprs = 0;
  // For ACO's code, which relies on three things that ours does not. A VGPR that is being loaded may be used for the
  // lanes on the other side of a branch. A wave does not skip both sides of a branch. Partial forwarding does not
  // reach from before a loop into its second round.
  bool grants_aco_assumptions = false;
};

// The first fault, with the instructions that make it; empty if there is none.
std::string check_waits_and_hazards(const CheckedShader& shader);

}  // namespace vkgraft::backend
