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
    arms[count++] = {literals[first].target, literals.subspan(first, last - first), false};
  }
  Arm* place = std::partition_point(arms, arms + count, [&](const Arm& a) { return a.target->body < fallback->body; });
  std::move_backward(place, arms + count, arms + count + 1);
  *place = {fallback, {}, true};
  ++count;
  return *c.arena.make(Cases{.selector = selector, .arms = {arms, count}, .chained = count <= kLongestChain});
}

void put_default_last(Cases& cases) {
  const auto fallback = std::ranges::find_if(cases.arms, &Arm::is_default);
  std::rotate(fallback, fallback + 1, cases.arms.end());
}

Value arm_condition(ir::Builder& b, const Cases& cases, const Arm& arm) {
  Value condition = b.boolean(false);
  for (const CaseLiteral& literal : arm.literals) condition = b.bit_or(condition, b.ieq(cases.selector, literal.bits));
  return condition;
}

}  // namespace vkgraft::spirv
