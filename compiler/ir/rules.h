#pragma once

#include <array>
#include <span>
#include <string_view>

#include "compiler/ir/builder.h"

namespace vkgraft::ir {

// What the letters of a pattern stand for.
struct Match {
  const Builder& builder;
  Type type;  // Of the whole expression.
  std::array<Value, 4> variables = {};

  Value operator[](char letter) const { return variables[letter - 'a']; }
  uint64_t bits(char constant) const { return builder.function()[(*this)[constant]].payload; }
  uint64_t bound(char letter) const { return builder.upper_bound((*this)[letter]); }
  unsigned zeros(char letter) const { return builder.trailing_zeros((*this)[letter]); }
  Type type_of(char letter) const { return builder.type((*this)[letter]); }
};

// The text is `pattern -> replacement`, or `pattern ~> replacement` for a rule that may change a float result: that
// one leaves exact operations alone, and those that preserve signed zeros, infinities and NaNs.
//
//   a to d    any value; the same one where the letter repeats
//   #a        a constant
//   -1, 0.5   that integer or float, in the type of its place
//   x:32      only of this size; in a replacement, the size of a conversion's result
//   half[1]   an operation with this payload
//
// Operands that commute match in both orders. The first rule that matches applies, and what it emits is simplified in
// turn. No rule applies to b16x2. A rule must not turn IR that is legal for the backend into IR that is not.
struct Rule {
  std::string_view text;
  bool (*condition)(const Match&) = nullptr;
};

std::span<const Rule> integer_rules();
std::span<const Rule> boolean_rules();
std::span<const Rule> float_rules();

// Emits the replacement of the first rule that matches; Value::none if there is none.
Value apply_rules(Builder& b, const Expression& e);

}  // namespace vkgraft::ir
