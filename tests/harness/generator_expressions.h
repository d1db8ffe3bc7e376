#pragma once

// The generator's expressions. Every float holds a whole number from -16 to 16, so that neither the order of
// operations nor fusing them can change a result.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/random.h"

namespace vkgraft::test {

enum class Kind : uint8_t { boolean, unsigned_integer, signed_integer, floating };

struct ValueType {
  const char* name;
  Kind kind;
  unsigned width;
  const char* pair;  // The vector of two.
};

extern const ValueType kUint, kBool;
std::span<const ValueType* const> optional_types();

struct Variable {
  std::string name;
  const ValueType* type = &kUint;
  // Gets only values that do not depend on the lane, though control flow may still make it divergent.
  bool uniform = false;
  bool writable = true;
  unsigned length = 0;  // Of an array.
};

class Expressions {
 public:
  explicit Expressions(Random& random) : random_(random) {}

  // Replaces, in a pattern:
  //   $t  an expression of the type    $u  one of uint    $b  one of bool    $o  one of any integer type
  //   $k  a constant of the type       $T  its name       $P  its pair       $m  its width minus one
  //   $n  a number from 1 to 7         $i  a number below the type's width
  std::string expand(std::string_view pattern, const ValueType& type, bool uniform, unsigned depth);
  std::string make(const ValueType& type, bool uniform, unsigned depth);
  // The variable, or an element of the array.
  std::string place(const Variable& variable, bool uniform);

  std::vector<const ValueType*> types = {&kUint, &kBool};
  std::vector<Variable> variables;  // In scope.
  bool reads_shared = false;

 private:
  std::string constant(const ValueType& type);
  std::string leaf(const ValueType& type, bool uniform);
  std::string_view pattern_for(const ValueType& type);
  const ValueType& type_of_kind(bool floating);

  Random& random_;
};

}  // namespace vkgraft::test
