#include "compiler/ir/rules.h"

#include <algorithm>

#include "compiler/ir/fold.h"
#include "compiler/ir/pattern.h"

// The rules are read once, and each is written out in every order of its commuting operands, so that matching is one
// walk with no way back. The operations of an expression's operands rule out nearly all of them before that walk.
namespace vkgraft::ir {
namespace {

using Kind = PatternNode::Kind;

bool is_constant(const Pattern& tree) { return tree[0].op == Op::constant; }

// Swapping two letters that occur nowhere else, or the same letter twice, would match nothing new.
bool worth_swapping(const Pattern& whole, const Pattern& first, const Pattern& second) {
  if (is_constant(second)) return false;  // The builder puts constants last.
  if (first[0].kind != Kind::variable || second[0].kind != Kind::variable) return true;
  const auto is_either = [&](const PatternNode& node) {
    return node.kind == Kind::variable && (node.variable == first[0].variable || node.variable == second[0].variable);
  };
  return std::count_if(whole.begin(), whole.end(), is_either) > 2;
}

std::vector<Pattern> all_orders(const Pattern& pattern) {
  std::vector<Pattern> orders = {pattern};
  // From the back, so that a swap moves no node that is still to be visited.
  for (size_t at = pattern.size(); at-- > 0;) {
    if (pattern[at].kind != Kind::operation || !info(pattern[at].op).commutes) continue;
    for (size_t i = 0, count = orders.size(); i < count; ++i) {
      Pattern swapped = orders[i];
      const auto first = swapped.begin() + at + 1;
      const auto second = first + first->size;
      const auto end = second + second->size;
      if (!worth_swapping(pattern, {first, second}, {second, end})) break;
      std::rotate(first, second, end);
      orders.push_back(std::move(swapped));
    }
  }
  return orders;
}

// A key has one byte for each operand's operation, a bit for whether the first two are one value, and then one byte
// for each operand that is a b32 constant: a hash of it.
constexpr uint64_t kFirstTwoEqual = 1 << 24;
constexpr unsigned kConstantShift = 32;

constexpr uint64_t constant_hash(uint64_t bits) { return static_cast<uint32_t>(bits * 0x9E3779B1) >> 24; }

struct Candidate {
  uint64_t mask = 0;
  uint64_t key = 0;
  uint16_t pattern = 0;  // In RuleIndex::nodes.
  uint16_t replacement = 0;
  bool inexact = false;
  bool (*condition)(const Match&) = nullptr;
};

struct RuleIndex {
  RuleIndex() {
    for (const auto rules : {integer_rules(), boolean_rules(), float_rules()}) {
      for (const Rule& rule : rules) add(rule);
    }
  }

  uint16_t store(const Pattern& tree) {
    nodes.insert(nodes.end(), tree.begin(), tree.end());
    return nodes.size() - tree.size();
  }

  void add(const Rule& rule) {
    const ParsedRule parsed = parse_rule(rule.text);
    const uint16_t replacement = store(parsed.replacement);
    for (const Pattern& pattern : all_orders(parsed.pattern)) {
      Candidate candidate = {0, 0, store(pattern), replacement, parsed.inexact, rule.condition};
      auto& wanted = wanted_at[static_cast<unsigned>(pattern[0].op)];
      for (size_t at = 1, position = 0; at < pattern.size(); at += pattern[at].size, ++position) {
        if (pattern[at].op == Op::nop) continue;
        if (candidate.mask == 0) wanted[static_cast<unsigned>(pattern[at].op)] |= 1 << position;
        candidate.mask |= uint64_t{0xFF} << 8 * position;
        candidate.key |= static_cast<uint64_t>(pattern[at].op) << 8 * position;
        if (pattern[at].kind != Kind::literal) continue;
        candidate.mask |= uint64_t{0xFF} << (kConstantShift + 8 * position);
        candidate.key |= constant_hash(pattern[at].literal(Type::b32)) << (kConstantShift + 8 * position);
      }
      if (pattern.size() > 2 && pattern[1].kind == Kind::variable && pattern[2].kind == Kind::variable &&
          pattern[1].variable == pattern[2].variable) {
        candidate.mask |= kFirstTwoEqual;
        candidate.key |= kFirstTwoEqual;
      }
      if (candidate.mask == 0) {
        for (uint8_t& positions : wanted) positions |= 1;
      }
      by_op[static_cast<unsigned>(pattern[0].op)].push_back(candidate);
    }
  }

  Pattern nodes;
  std::array<std::vector<Candidate>, kOpCount> by_op;
  // By an expression's operation, then an operand's: a bit for each position at which some rule starts from it.
  std::array<std::array<uint8_t, kOpCount>, kOpCount> wanted_at = {};
};

// Made when the library is loaded, so that no pipeline waits for it.
const RuleIndex kIndex;

class Matcher {
 public:
  Matcher(const Builder& b, Type type) : match{b, type}, function_(b.function()) {}

  bool operation(const PatternNode* node, Type type, const Value* operands, uint64_t payload) {
    if (type == Type::b16x2 || (node->type != Type::none && node->type != type)) return false;
    if (has_float_flags(node->op)) {
      flags |= payload;
    } else if (payload != node->bits.back()) {
      return false;
    }
    for (const PatternNode* child = node + 1; child != node + node->size; child += child->size) {
      if (!value(child, *operands++)) return false;
    }
    return true;
  }

  Match match;
  uint64_t flags = 0;  // The FloatFlags of all that matched.

 private:
  bool value(const PatternNode* node, Value value) {
    const Instruction& instruction = function_[value];
    if (node->op != Op::nop && node->op != instruction.op) return false;
    if (node->kind == Kind::operation) {
      return operation(node, instruction.type, &function_.operand_pool[instruction.first_operand], instruction.payload);
    }
    if (instruction.type == Type::b16x2 || (node->type != Type::none && node->type != instruction.type)) return false;
    if (node->kind == Kind::literal) return instruction.payload == node->literal(instruction.type);
    Value& variable = match.variables[node->variable];
    if (variable == Value::none) variable = value;
    return variable == value;
  }

  const Function& function_;
};

}  // namespace

Value apply_rules(Builder& b, const Expression& e) {
  const auto& wanted = kIndex.wanted_at[static_cast<unsigned>(e.op)];
  uint64_t key = e.operands[0] == e.operands[1] ? kFirstTwoEqual : 0;
  uint64_t known = UINT32_MAX;
  bool is_wanted = key != 0;
  for (unsigned i = 0; i < e.operands.size(); ++i) {
    const Instruction& operand = b.function()[e.operands[i]];
    is_wanted |= (wanted[static_cast<unsigned>(operand.op)] >> i & 1) != 0;
    key |= static_cast<uint64_t>(operand.op) << 8 * i;
    if (operand.op != Op::constant || operand.type != Type::b32) continue;
    key |= constant_hash(operand.payload) << (kConstantShift + 8 * i);
    known |= uint64_t{0xFF} << (kConstantShift + 8 * i);
  }
  if (!is_wanted) return Value::none;

  for (const Candidate& candidate : kIndex.by_op[static_cast<unsigned>(e.op)]) {
    if (((key ^ candidate.key) & candidate.mask & known) != 0) continue;
    Matcher matcher(b, e.type);
    if (!matcher.operation(&kIndex.nodes[candidate.pattern], e.type, e.operands.data(), e.payload)) continue;
    if (candidate.inexact && matcher.flags != 0) continue;
    if (candidate.condition != nullptr && !candidate.condition(matcher.match)) continue;

    const FloatFlags outer_flags = b.float_flags;
    b.float_flags = Instruction{.payload = matcher.flags}.as<FloatFlags>();
    const Value result = instantiate(b, &kIndex.nodes[candidate.replacement], matcher.match, e.type);
    b.float_flags = outer_flags;
    return result;
  }
  return Value::none;
}

}  // namespace vkgraft::ir
