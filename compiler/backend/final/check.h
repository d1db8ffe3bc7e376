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
  // Lanes are not tracked. ACO uses a VGPR that is being loaded for other lanes, so for its code a load must be
  // taken on trust from where exec turns to the other side of a branch.
  bool trust_other_side = false;
};

// The first fault, with the instructions that make it; empty if there is none.
std::string check_waits_and_hazards(const CheckedShader& shader);

}  // namespace vkgraft::backend
