#include "compiler/ir/pattern.h"

#include <charconv>
#include <string>

#include "compiler/ir/float_bits.h"
#include "compiler/ir/fold.h"
#include "compiler/ir/unsupported.h"

namespace vkgraft::ir {
namespace {

using Kind = PatternNode::Kind;

class RuleParser {
 public:
  explicit RuleParser(std::string_view text) : text_(text), rest_(text) {}

  ParsedRule run() {
    ParsedRule rule;
    tree(rule.pattern);
    rule.inexact = accept(" ~> ");
    if (!rule.inexact) expect(" -> ");
    tree(rule.replacement);
    if (!rest_.empty()) fail();
    return rule;
  }

 private:
  [[noreturn]] void fail() const {
    throw InternalError("cannot read the rule `" + std::string(text_) + "` at `" + std::string(rest_) + "`");
  }

  bool accept(std::string_view token) {
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail();
  }

  std::string_view word() {
    const std::string_view found = rest_.substr(0, rest_.find_first_of("()[]:, "));
    if (found.empty()) fail();
    rest_.remove_prefix(found.size());
    return found;
  }

  template <typename Number>
  Number number(std::string_view digits) const {
    Number value = 0;
    if (std::from_chars(digits.begin(), digits.end(), value).ptr != digits.end()) fail();
    return value;
  }

  PatternNode literal(std::string_view digits) const {
    PatternNode node = {.kind = Kind::literal, .op = Op::constant};
    if (digits.find('.') == std::string_view::npos) {
      node.bits.fill(number<int64_t>(digits));
    } else {
      const auto value = number<double>(digits);
      node.bits = {encode_float(Type::b16, value), encode_float(Type::b32, value), encode_float(Type::b64, value)};
    }
    return node;
  }

  PatternNode head() {
    const bool is_constant = accept("#");
    const std::string_view name = word();
    if (name[0] < 'a') return literal(name);
    if (name.size() == 1 && name[0] <= 'd') {
      return {is_constant ? Kind::constant_variable : Kind::variable, is_constant ? Op::constant : Op::nop,
              static_cast<uint8_t>(name[0] - 'a')};
    }
    for (unsigned op = 0; op < kOpCount; ++op) {
      if (kOpInfo[op].name == name) return {.op = static_cast<Op>(op)};
    }
    fail();
  }

  Type type() {
    const auto size = number<unsigned>(word());
    for (const Type type : {Type::b1, Type::b8, Type::b16, Type::b32, Type::b64}) {
      if (bit_size(type) == size) return type;
    }
    fail();
  }

  void tree(Pattern& nodes) {
    PatternNode node = head();
    if (accept("[")) {
      node.bits.back() = number<unsigned>(word());
      expect("]");
    }
    if (accept(":")) node.type = type();
    const size_t at = nodes.size();
    nodes.push_back(node);
    if (node.kind != Kind::operation) return;
    for (int i = 0; i < info(node.op).operand_count; ++i) {
      expect(i == 0 ? "(" : ", ");
      tree(nodes);
    }
    expect(")");
    nodes[at].size = nodes.size() - at;
  }

  std::string_view text_;
  std::string_view rest_;
};

bool is_conversion(Op op) { return (op >= Op::bitcast && op <= Op::trunc) || (op >= Op::f2f && op <= Op::u2f); }

// The type of an operand that does not depend on the others', or none.
Type fixed_operand_type(Op op, unsigned position) {
  switch (op) {
    case Op::select: return position == 0 ? Type::b1 : Type::none;
    case Op::shl:
    case Op::lshr:
    case Op::ashr:
    case Op::fldexp: return position == 1 ? Type::b32 : Type::none;
    case Op::pack64:
    case Op::half: return Type::b32;
    case Op::pack16: return Type::b16;
    case Op::low32:
    case Op::high32: return Type::b64;
    default: return Type::none;
  }
}

Value instantiate_operation(Builder& b, const PatternNode* node, const Match& match, Type type) {
  const unsigned count = static_cast<uint8_t>(info(node->op).operand_count);
  std::array<Value, 3> operands = {};
  // Literals come second, and take their type from the other operands.
  Type shared = type;
  for (const bool literals : {false, true}) {
    const PatternNode* child = node + 1;
    for (unsigned i = 0; i < count; ++i, child += child->size) {
      if ((child->kind == Kind::literal) != literals) continue;
      const Type fixed = fixed_operand_type(node->op, i);
      operands[i] = instantiate(b, child, match, fixed != Type::none ? fixed : shared);
      if (fixed == Type::none) shared = b.type(operands[i]);
    }
  }
  if (node->op == Op::half) return b.half(operands[0], node->bits.back());
  if (count == 1)
    return is_conversion(node->op) ? b.convert(node->op, type, operands[0]) : b.alu(node->op, operands[0]);
  return count == 2 ? b.alu(node->op, operands[0], operands[1])
                    : b.alu(node->op, operands[0], operands[1], operands[2]);
}

}  // namespace

uint64_t PatternNode::literal(Type as) const {
  return bits[as == Type::b16 ? 0 : as == Type::b32 ? 1 : 2] & bit_mask(as);
}

ParsedRule parse_rule(std::string_view text) { return RuleParser(text).run(); }

Value instantiate(Builder& b, const PatternNode* node, const Match& match, Type type) {
  if (node->type != Type::none) type = node->type;
  if (node->kind == Kind::literal) return b.constant(type, node->literal(type));
  return node->kind == Kind::operation ? instantiate_operation(b, node, match, type) : match.variables[node->variable];
}

}  // namespace vkgraft::ir
