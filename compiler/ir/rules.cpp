#include "compiler/ir/rules.h"

#include <algorithm>
#include <bit>
#include <limits>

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

constexpr unsigned kPositions = std::tuple_size_v<decltype(Expression::operands)>;

// A key has one byte for each operand that is a b32 constant: a hash of it.
constexpr uint32_t key_byte(uint32_t byte, unsigned position) { return byte << 8 * position; }
constexpr uint32_t constant_hash(uint64_t bits) { return static_cast<uint32_t>(bits * 0x9E3779B1) >> 24; }

// A set of operations, in which some share a bit.
constexpr uint64_t op_bit(Op op) { return uint64_t{1} << static_cast<unsigned>(op) % 64; }

struct Candidate {
  uint64_t deep_ops = 0;  // What it needs among the operands of the operands.
  uint32_t mask = 0;
  uint32_t key = 0;
  uint16_t pattern = 0;  // In RuleIndex::nodes.
  uint16_t replacement = 0;
  bool inexact = false;
  bool (*condition)(const Match&) = nullptr;
};

// Up to 64 patterns of one operation, in the order of their rules, with a bit for each in the sets.
struct Group {
  using Set = uint64_t;
  using Allowed = std::array<Set, kPositions>;

  bool is_full() const { return candidates.size() == std::numeric_limits<Set>::digits; }

  // Op::nop stands for any operand.
  void allow(Op op, unsigned position, Set patterns) {
    uint8_t& row = row_of[static_cast<unsigned>(op)];
    if (op == Op::nop) {
      for (Allowed& any : allowed) any[position] |= patterns;
      return;
    }
    if (row == 0) {
      row = allowed.size();
      allowed.push_back(allowed[0]);
    }
    allowed[row][position] |= patterns;
  }

  void add(const Pattern& pattern, Candidate candidate) {
    const Set self = Set{1} << candidates.size();
    for (unsigned position = 0, at = 1; position < kPositions; ++position) {
      const PatternNode operand = at < pattern.size() ? pattern[at] : PatternNode{};
      for (unsigned deep = at + 1; deep < at + operand.size; deep += pattern[deep].size)
        candidate.deep_ops |= pattern[deep].op == Op::nop ? 0 : op_bit(pattern[deep].op);
      at += operand.size;
      allow(operand.op, position, self);
      if (operand.kind != Kind::literal) continue;
      candidate.mask |= key_byte(UINT8_MAX, position);
      candidate.key |= key_byte(constant_hash(operand.literal(Type::b32)), position);
    }
    const bool repeats = pattern.size() > 2 && pattern[1].kind == Kind::variable && pattern[2].kind == Kind::variable &&
                         pattern[1].variable == pattern[2].variable;
    if (!repeats) for_unequal_operands |= self;
    candidates.push_back(candidate);
  }

  std::vector<Allowed> allowed = {{}};  // The first row is for the operations that no pattern names.
  Set for_unequal_operands = 0;         // Those that do not need the first two to be one value.
  std::vector<Candidate> candidates;
  std::array<uint8_t, kOpCount> row_of = {};  // By an operand's operation.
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
    std::vector<Group>& groups = by_op[static_cast<unsigned>(parsed.pattern[0].op)];
    for (const Pattern& pattern : all_orders(parsed.pattern)) {
      if (groups.empty() || groups.back().is_full()) groups.emplace_back();
      groups.back().add(pattern, {0, 0, 0, store(pattern), replacement, parsed.inexact, rule.condition});
    }
  }

  Pattern nodes;
  std::array<std::vector<Group>, kOpCount> by_op;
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

Value apply_candidates(Builder& b, const Expression& e, const Group& group, Group::Set candidates) {
  uint32_t key = 0;
  uint32_t known = 0;
  uint64_t deep_ops = 0;
  for (unsigned i = 0; i < kPositions; ++i) {
    const Instruction& operand = b.function()[e.operands[i]];
    for (const Value deep : b.function().operands(operand)) deep_ops |= op_bit(b.op(deep));
    if (operand.op != Op::constant || operand.type != Type::b32) continue;
    key |= key_byte(constant_hash(operand.payload), i);
    known |= key_byte(UINT8_MAX, i);
  }
  for (; candidates != 0; candidates &= candidates - 1) {
    const Candidate& candidate = group.candidates[std::countr_zero(candidates)];
    if ((((key ^ candidate.key) & candidate.mask & known) | (candidate.deep_ops & ~deep_ops)) != 0) continue;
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

}  // namespace

Value apply_rules(Builder& b, const Expression& e) {
  for (const Group& group : kIndex.by_op[static_cast<unsigned>(e.op)]) {
    Group::Set candidates = e.operands[0] == e.operands[1] ? ~Group::Set{0} : group.for_unequal_operands;
    for (unsigned i = 0; i < kPositions; ++i)
      candidates &= group.allowed[group.row_of[static_cast<unsigned>(b.op(e.operands[i]))]][i];
    if (candidates == 0) continue;
    if (const Value result = apply_candidates(b, e, group, candidates); result != Value::none) return result;
  }
  return Value::none;
}

}  // namespace vkgraft::ir
