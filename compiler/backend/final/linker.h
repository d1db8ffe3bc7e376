// Machine words whose branches and data addresses are not yet filled in.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/isa/chip.h"

namespace vkgraft::backend::final {

// Positions are in words.
struct Unlinked {
  struct Branch {
    uint32_t position;
    uint32_t label;
  };

  isa::Generation generation = isa::Generation::gfx10_3;
  std::vector<uint32_t> words;
  std::vector<uint32_t> labels;          // the position of each
  std::vector<Branch> branches;          // in order of position
  std::vector<uint32_t> data_addresses;  // of each s_add_u32 that adds the distance from itself to the constant data
  std::vector<uint32_t> relay_sites;     // where other instructions may be put, about kRelaySpacing apart
};

inline constexpr uint32_t kRelaySpacing = 12000;

// Pads before small innermost loops, so that they take fewer lines of the instruction cache.
void align_loops(Unlinked& code);

// Fills in the branch offsets. A branch beyond their range goes by way of relays. False if even that is not enough.
bool link_branches(Unlinked& code);

// Appends the end padding and the data, and points the data addresses at it.
void append_constant_data(Unlinked& code, std::span<const uint32_t> data);

}  // namespace vkgraft::backend::final
