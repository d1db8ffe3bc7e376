#pragma once

#include <span>
#include <vector>

#include "compiler/backend/mir.h"

namespace vkgraft::backend {

// The edges that the wave takes, or those that one lane takes, seen from their ends.
class FlowGraph {
 public:
  FlowGraph(const Program& program, bool of_lanes);

  std::span<const uint32_t> predecessors(uint32_t block) const {
    return {predecessors_.data() + first_[block], predecessors_.data() + first_[block + 1]};
  }
  // Whether some block between the two leads only past the second, as a then-side leads past its else-side.
  bool has_bypass(uint32_t first, uint32_t last) const { return last_bypass_[last] > first; }

 private:
  std::vector<uint32_t> first_;
  std::vector<uint32_t> predecessors_;
  std::vector<uint32_t> last_bypass_;
};

// A loop is the blocks from the target of a backward branch to that branch.
class Loops {
 public:
  explicit Loops(const Program& program);

  // Or kNone.
  uint32_t end_of_innermost(uint32_t block) const {
    return innermost_[block] == kNone ? kNone : loops_[innermost_[block]].last;
  }

  // The last block of the loops that hold `block` but begin after `after`, or kNone.
  uint32_t end_around(uint32_t block, uint32_t after) const {
    uint32_t last = kNone;
    for (uint32_t top = innermost_[block]; top != kNone && top > after; top = loops_[top].outer)
      last = loops_[top].last;
    return last;
  }

 private:
  struct Loop {
    uint32_t last = 0;
    uint32_t outer = kNone;
  };

  std::vector<uint32_t> innermost_;
  std::vector<Loop> loops_;  // By their first block.
};

}  // namespace vkgraft::backend
