#include "compiler/spirv/switch_cases.h"

#include <algorithm>

namespace vkgraft::spirv {
namespace {

// Each link of a divergent chain holds a lane mask in registers.
constexpr size_t kLongestChain = 6;

Label* label(Context& c, Id id) { return c.entry(id, Kind::label, "is not a label").label; }

std::span<CaseLiteral> read_literals(Context& c, Instruction in, ir::Type type) {
  const uint32_t stride = dword_count(type) + 1;
  require((in.size() - 3) % stride == 0, "a case has no label");
  const uint32_t count = (in.size() - 3) / stride;
  const std::span literals(c.arena.allocate<CaseLiteral>(count), count);
  for (uint32_t i = 0, word = 3; i < count; ++i, word += stride) {
    const uint64_t bits = type == ir::Type::b64 ? in[word] | uint64_t{in[word + 1]} << 32
                                                : in[word] & (UINT32_MAX >> (32 - bit_size(type)));
    literals[i] = {bits, label(c, in[word + stride - 1])};
  }
  return literals;
}

// Where a block leads within its construct, over any construct that it heads.
const Label* successor(Context& c, const Label& block, std::span<Label* const> cases) {
  const Instruction last(block.terminator);
  if (block.merge != nullptr) return label(c, Instruction(block.merge)[1]);
  if (last.opcode() == OpBranch) return label(c, last[1]);
  if (last.opcode() != OpBranchConditional) return nullptr;
  const Label* first = label(c, last[2]);
  const Label* second = label(c, last[3]);
  return first->claimed_by != kNoFrame || std::ranges::binary_search(cases, second->body, {}, &Label::body) ? second
                                                                                                            : first;
}

// A position in `cases`, which are sorted by their place in the module; their number if there is none.
size_t case_fallen_into(Context& c, std::span<Label* const> cases, const Label& start) {
  for (const Label* block = successor(c, start, cases); block != nullptr && block->claimed_by == kNoFrame;
       block = successor(c, *block, cases)) {
    c.spend(1);
    const auto found = std::ranges::lower_bound(cases, block->body, {}, &Label::body);
    if (found != cases.end() && *found == block) return found - cases.begin();
  }
  return cases.size();
}

}  // namespace

Cases& read_cases(Context& c, Instruction in) {
  const Value selector = c.numbers(in[1], 1)[0];
  Label* fallback = label(c, in[2]);
  std::span<CaseLiteral> literals = read_literals(c, in, c.b.type(selector));
  if (const auto bits = c.b.constant_bits(selector)) {
    const auto taken = std::ranges::find(literals, *bits, &CaseLiteral::bits);
    if (taken != literals.end()) fallback = taken->target;
    literals = {};
  }
  std::ranges::sort(literals, {}, [](const CaseLiteral& l) { return std::pair(l.target->body, l.bits); });

  Arm* arms = c.arena.allocate<Arm>(literals.size() + 1);
  size_t count = 0;
  for (size_t first = 0, last = 0; first < literals.size(); first = last) {
    while (last < literals.size() && literals[last].target == literals[first].target) ++last;
    if (literals[first].target == fallback) continue;
    arms[count++] = {literals[first].target, literals.subspan(first, last - first)};
  }
  arms[count++] = {fallback, {}};
  return *c.arena.make(Cases{.selector = selector, .arms = {arms, count}, .chained = count <= kLongestChain});
}

std::vector<Label*> joined_cases(Context& c, const Cases& cases) {
  std::vector<Label*> joined;
  for (const Arm& arm : cases.arms) {
    if (c.entry(arm.target->id).references != 0 && arm.target->claimed_by == kNoFrame) joined.push_back(arm.target);
  }
  if (joined.size() < 2) return joined;

  // Neither the order of the blocks nor that of the literals places the default, so each case is followed to its end.
  std::ranges::sort(joined, {}, &Label::body);
  std::vector<Label*> ordered;
  std::vector<bool> placed(joined.size());
  for (size_t first = 0; first < joined.size(); ++first) {
    const size_t chain_start = ordered.size();
    for (size_t i = first; i != joined.size() && !placed[i]; i = case_fallen_into(c, joined, *joined[i])) {
      placed[i] = true;
      ordered.push_back(joined[i]);
    }
    std::reverse(ordered.begin() + chain_start, ordered.end());
  }
  return ordered;
}

Value arm_condition(ir::Builder& b, const Cases& cases, const Arm& arm) {
  Value condition = b.boolean(false);
  for (const CaseLiteral& literal : arm.literals) condition = b.bit_or(condition, b.ieq(cases.selector, literal.bits));
  return condition;
}

}  // namespace vkgraft::spirv
