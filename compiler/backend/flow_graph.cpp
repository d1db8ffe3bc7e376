#include "compiler/backend/flow_graph.h"

#include <algorithm>
#include <numeric>

namespace vkgraft::backend {

FlowGraph::FlowGraph(const Program& program, bool of_lanes)
    : first_(program.blocks.size() + 2), last_bypass_(program.blocks.size()) {
  const auto successors = [&](uint32_t block) -> std::span<const uint32_t, 2> {
    return of_lanes ? program.blocks[block].lane_successors : program.blocks[block].wave_successors;
  };
  const auto for_each_edge = [&](auto visit) {
    for (uint32_t b = 0; b < program.blocks.size(); ++b) {
      for (const uint32_t to : successors(b)) {
        if (to != kNone) visit(b, to);
      }
    }
  };
  for_each_edge([&](uint32_t, uint32_t to) { ++first_[to + 2]; });
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  predecessors_.resize(first_.back());
  for_each_edge([&](uint32_t from, uint32_t to) { predecessors_[first_[to + 1]++] = from; });

  // The blocks that are still bypassing form a stack, each linked to the one that bypassed it.
  for (uint32_t b = 1; b < program.blocks.size(); ++b) {
    const auto bypasses = [&](uint32_t from) {
      const uint32_t nearest = std::min(successors(from)[0], successors(from)[1]);
      return nearest > b && nearest != kNone;
    };
    uint32_t from = b - 1;
    while (from != 0 && !bypasses(from)) from = last_bypass_[from];
    last_bypass_[b] = from;
  }
}

Loops::Loops(const Program& program) : innermost_(program.blocks.size(), kNone), loops_(program.blocks.size()) {
  uint32_t open = kNone;
  for (uint32_t b = program.blocks.size(); b-- > 0;) {
    if (const uint32_t top = program.blocks[b].wave_successors[1]; top <= b) {
      loops_[top] = {b, open};
      open = top;
    }
    innermost_[b] = open;
    while (open == b) open = loops_[b].outer;
  }
}

}  // namespace vkgraft::backend
