#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "compiler/ir/rules.h"

// The two sides of a rule, as trees in prefix order.
namespace vkgraft::ir {

struct PatternNode {
  enum class Kind : uint8_t { operation, variable, constant_variable, literal };

  Kind kind = Kind::operation;
  Op op = Op::nop;  // The operation that a value must have to match, or nop for any.
  uint8_t variable = 0;
  Type type = Type::none;
  uint32_t size = 1;                  // Of the tree that starts here.
  std::array<uint64_t, 3> bits = {};  // A literal as a b16, a b32 and any other type; else the last is a payload.

  uint64_t literal(Type as) const;
};

using Pattern = std::vector<PatternNode>;

struct ParsedRule {
  Pattern pattern;
  Pattern replacement;
  bool inexact = false;
};

// Throws InternalError on text that is no rule.
ParsedRule parse_rule(std::string_view text);

// Emits the tree at `node`. `type` is that of the result, where the operands do not give it.
Value instantiate(Builder& b, const PatternNode* node, const Match& match, Type type);

}  // namespace vkgraft::ir
