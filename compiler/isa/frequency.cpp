#include "compiler/isa/frequency.h"

#include <algorithm>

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

// A loop is the blocks from the target of a backward branch to the last branch back to it. What enters a loop is
// shared evenly among the edges that leave it.
class Estimator {
 public:
  Estimator(std::span<const Decoded> code, std::span<const FlowBlock> blocks)
      : code_(code), blocks_(blocks), frequencies_(blocks.size()), loop_ends_(blocks.size(), kNone) {}

  std::vector<double> run() {
    for (uint32_t index = 0; index < blocks_.size(); ++index) {
      if (blocks_[index].taken <= index) loop_ends_[blocks_[index].taken] = index;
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

  // A null export and the end of the program, out of the way of the other blocks.
  bool is_discard_exit(uint32_t index) const {
    constexpr uint32_t kLongestExit = 4;
    const FlowBlock& block = blocks_[index];
    if (blocks_[index - 1].falls_through || block.end - block.begin < 2 || block.end - block.begin > kLongestExit)
      return false;
    const Instruction& before_end = code_[block.end - 2].instruction;
    return before_end.opcode == Opcode::exp && before_end.modifiers.dmask == 0;
  }

  // Whether the edge takes a share of its block's frequency. Notes it if it leaves a loop.
  bool takes_share(uint32_t from, uint32_t to) {
    if (to <= from || to >= blocks_.size() || is_discard_exit(to)) return false;
    if (loops_.empty() || to <= loops_.back().last) return true;
    exits_.push_back(to);
    return false;
  }

  void pass_on(uint32_t index) {
    const FlowBlock& block = blocks_[index];
    const bool to_target = takes_share(index, block.taken);
    const bool to_next = block.falls_through && takes_share(index, index + 1);
    const double chance = !to_next ? 1 : !to_target ? 0 : chance_taken(code_[block.end - 1].instruction.opcode);
    if (to_target) frequencies_[block.taken] += frequencies_[index] * chance;
    if (to_next) frequencies_[index + 1] += frequencies_[index] * (1 - chance);
  }

  std::span<const Decoded> code_;
  std::span<const FlowBlock> blocks_;
  std::vector<double> frequencies_;
  std::vector<uint32_t> loop_ends_;  // by header
  std::vector<Loop> loops_;          // those that are open, innermost last
  std::vector<uint32_t> exits_;      // their targets
};

}  // namespace

std::vector<double> block_frequencies(std::span<const Decoded> code, std::span<const FlowBlock> blocks) {
  return Estimator(code, blocks).run();
}

}  // namespace vkgraft::isa
