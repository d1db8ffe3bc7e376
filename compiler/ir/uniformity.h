#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/ir.h"

namespace vkgraft::ir {

// Which values are the same in all active lanes, and which constructs split a wave.
struct Uniformity {
  struct ValueFacts {
    // Lanes leave some loops in different rounds, each with the value of its own last round. For a value that is
    // used behind such a loop, this is the loop's end: from there on it differs between lanes in any case.
    Value escapes_at = Value::none;
    bool divergent = false;
  };

  struct ConstructFacts {
    // A branch with a divergent condition, or a block that some lanes leave before others.
    bool divergent = false;
    // Some lanes break out to a block around it while others stay.
    bool leaks = false;
  };

  std::vector<ValueFacts> values;
  std::vector<ConstructFacts> constructs;

  const ConstructFacts& operator[](ConstructId id) const { return constructs[index(id)]; }
  bool escapes(Value value) const { return values[index(value)].escapes_at != Value::none; }
  bool has_escaped(Value value, Value user) const { return escapes(value) && user > values[index(value)].escapes_at; }
  bool is_divergent(Value value) const { return values[index(value)].divergent; }
  bool is_divergent_at(Value value, Value user) const { return is_divergent(value) || has_escaped(value, user); }
};

// A break is divergent if a divergent construct lies between it and its target.
Uniformity analyse_uniformity(const Function& function);

}  // namespace vkgraft::ir
