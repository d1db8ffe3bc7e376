#include "compiler/isa/frequency.h"

#include <algorithm>
#include <numeric>

namespace vkgraft::isa {
namespace {

constexpr uint32_t kNone = FlowBlock::kNone;

double trip_count(size_t depth) {
  constexpr size_t kDeepestCounted = 16;
  return depth == 0 ? 8 : depth == 1 ? 4 : depth < kDeepestCounted ? 2 : 1;
}

double chance_taken(Opcode branch) {
  return branch == Opcode::s_cbranch_execz ? 0.25 : branch == Opcode::s_cbranch_execnz ? 0.75 : 0.5;
}

// A null export and the end of the program, out of the way of the other blocks.
bool is_discard_exit(std::span<const Decoded> code, std::span<const FlowBlock> blocks, uint32_t index) {
  constexpr uint32_t kLongestExit = 4;
  const FlowBlock& block = blocks[index];
  const uint32_t length = block.end - block.begin;
  if (index == 0 || blocks[index - 1].falls_through || length < 2 || length > kLongestExit) return false;
  const Instruction& before_end = code[block.end - 2].instruction;
  return before_end.opcode == Opcode::exp && before_end.modifiers.dmask == 0;
}

// The blocks in an order in which each loop starts with its header. ACO may put the end of a loop's body first, and
// enter the loop with a jump over that.
std::vector<uint32_t> headers_first(std::span<const FlowBlock> blocks) {
  std::vector<uint32_t> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<uint32_t> last_of(blocks.size());
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    if (blocks[index].taken <= index) last_of[blocks[index].taken] = index;
  }
  for (uint32_t first = blocks.size(); first-- > 1;) {
    // Padding may stand between the jump and the loop.
    const FlowBlock& jump = blocks[first - (first > 1 && blocks[first - 1].falls_through ? 2 : 1)];
    const uint32_t header = jump.taken;
    uint32_t last = last_of[first];
    if (jump.falls_through || header <= first || header > last) continue;
    // An inner loop may hold the branch back, and end behind it.
    for (uint32_t inner = first; inner <= last; ++inner) last = std::max(last, last_of[inner]);
    const std::span loop = std::span(order).subspan(first, last + 1 - first);
    std::rotate(loop.begin(), std::ranges::find(loop, header), loop.end());
  }
  return order;
}

// A block's edges, to places in that order.
struct Edges {
  uint32_t taken = kNone;
  uint32_t next = kNone;
  double chance_taken = 0;
};

// A loop is the blocks from the target of a backward edge to the last edge back to it. What enters a loop is shared
// evenly among the edges that leave it.
class Estimator {
 public:
  explicit Estimator(std::span<const Edges> blocks)
      : blocks_(blocks), frequencies_(blocks.size()), loop_ends_(blocks.size(), kNone) {}

  std::vector<double> run() {
    for (uint32_t index = 0; index < blocks_.size(); ++index) {
      for (const uint32_t target : {blocks_[index].taken, blocks_[index].next}) {
        if (target <= index) loop_ends_[target] = index;
      }
    }
    if (!blocks_.empty()) frequencies_[0] = 1;
    for (uint32_t index = 0; index < blocks_.size(); ++index) {
      if (loop_ends_[index] != kNone) enter_loop(index);
      pass_on(index);
      while (!loops_.empty() && loops_.back().last <= index) leave_loop(index);
    }
    return std::move(frequencies_);
  }

 private:
  struct Loop {
    uint32_t last;
    double entries;
    size_t first_exit;
  };

  void enter_loop(uint32_t header) {
    const double trips = trip_count(loops_.size());
    loops_.push_back({loop_ends_[header], frequencies_[header], exits_.size()});
    frequencies_[header] *= trips;
  }

  void leave_loop(uint32_t index) {
    const Loop loop = loops_.back();
    loops_.pop_back();
    const auto exit_count = static_cast<double>(exits_.size() - loop.first_exit);
    for (; exits_.size() > loop.first_exit; exits_.pop_back()) {
      if (exits_.back() > index) frequencies_[exits_.back()] += loop.entries / exit_count;
    }
    // An inner loop may end by going straight back to the top of an outer one, which then has no exit of its own.
    if (exit_count == 0 && index + 1 < blocks_.size() && frequencies_[index + 1] == 0)
      frequencies_[index + 1] = loop.entries;
  }

  // Whether the edge takes a share of its block's frequency. Notes it if it leaves a loop.
  bool takes_share(uint32_t from, uint32_t to) {
    if (to <= from || to == kNone) return false;
    if (loops_.empty() || to <= loops_.back().last) return true;
    exits_.push_back(to);
    return false;
  }

  void pass_on(uint32_t index) {
    const Edges& edges = blocks_[index];
    const bool to_target = takes_share(index, edges.taken);
    const bool to_next = takes_share(index, edges.next);
    const double chance = !to_next ? 1 : !to_target ? 0 : edges.chance_taken;
    if (to_target) frequencies_[edges.taken] += frequencies_[index] * chance;
    if (to_next) frequencies_[edges.next] += frequencies_[index] * (1 - chance);
  }

  std::span<const Edges> blocks_;
  std::vector<double> frequencies_;
  std::vector<uint32_t> loop_ends_;  // by header
  std::vector<Loop> loops_;          // those that are open, innermost last
  std::vector<uint32_t> exits_;      // their targets
};

}  // namespace

std::vector<double> block_frequencies(std::span<const Decoded> code, std::span<const FlowBlock> blocks) {
  if (blocks.size() == 1 && blocks[0].taken == kNone) return {1};
  const std::vector<uint32_t> order = headers_first(blocks);
  std::vector<uint32_t> places(blocks.size());
  for (uint32_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  const auto edge_to = [&](uint32_t index) {
    return index >= blocks.size() || is_discard_exit(code, blocks, index) ? kNone : places[index];
  };
  std::vector<Edges> edges(blocks.size());
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    const FlowBlock& block = blocks[index];
    edges[places[index]] = {edge_to(block.taken), block.falls_through ? edge_to(index + 1) : kNone,
                            chance_taken(code[block.end - 1].instruction.opcode)};
  }
  const std::vector<double> by_place = Estimator(edges).run();
  std::vector<double> frequencies(blocks.size());
  for (uint32_t index = 0; index < blocks.size(); ++index) frequencies[index] = by_place[places[index]];
  return frequencies;
}

}  // namespace vkgraft::isa
