#include "compiler/isa/flow.h"

#include <algorithm>

namespace vkgraft::isa {
namespace {

uint32_t target_index(std::span<const Decoded> code, const Decoded& branch) {
  const int64_t target = branch.branch_target();
  const auto found =
      std::partition_point(code.begin(), code.end(), [=](const Decoded& d) { return d.offset < target; });
  return found != code.end() && found->offset == target ? found - code.begin() : FlowBlock::kNone;
}

}  // namespace

std::vector<FlowBlock> find_blocks(std::span<const Decoded> code) {
  if (code.empty()) return {};
  std::vector<uint32_t> starts = {0, static_cast<uint32_t>(code.size())};
  for (uint32_t index = 0; index < code.size(); ++index) {
    const OpcodeInfo& row = code[index].instruction.info();
    if (row.has(kBranch | kEndsFlow)) starts.push_back(index + 1);
    if (!row.has(kBranch)) continue;
    if (const uint32_t target = target_index(code, code[index]); target != FlowBlock::kNone) starts.push_back(target);
  }
  std::sort(starts.begin(), starts.end());
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());

  std::vector<FlowBlock> blocks(starts.size() - 1);
  for (size_t index = 0; index < blocks.size(); ++index) {
    const Decoded& last = code[starts[index + 1] - 1];
    const OpcodeInfo& row = last.instruction.info();
    blocks[index] = {.begin = starts[index], .end = starts[index + 1], .falls_through = !row.has(kEndsFlow)};
    const uint32_t target = row.has(kBranch) ? target_index(code, last) : FlowBlock::kNone;
    if (target != FlowBlock::kNone) {
      blocks[index].taken = std::lower_bound(starts.begin(), starts.end(), target) - starts.begin();
    }
  }
  return blocks;
}

}  // namespace vkgraft::isa
