#pragma once

#include <vector>

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"
#include "compiler/ir/uniformity.h"

namespace vkgraft::backend {

// What selection must know about a function before it reaches the instructions concerned.
struct Survey {
  struct ValueFacts {
    uint32_t uses = 0;
    bool has_unfusable_use = false;  // Something other than an inexact addition reads it, or its negation.
    uint8_t scalar_work = 0;         // The vector cycles of the uniform integer work that depends on it.
    bool goes_on_as_scalar = false;  // That work is worth moving it, if it arrives in a vector register.
    bool in_vector = false;          // It is divergent, or only a vector instruction can make it.
  };

  Survey(const ir::Function& function, ir::Switches switches);

  const ValueFacts& operator[](ir::Value value) const { return values[ir::index(value)]; }

  ir::Uniformity uniformity;
  std::vector<ValueFacts> values;
  std::vector<bool> kills;  // By construct: it holds a demote or a terminate.
  // For each leaking loop, the booleans whose last values the lanes take with them.
  std::vector<std::pair<ir::ConstructId, ir::Value>> escaping_booleans;

  // Inputs whose derivatives are taken under divergent control flow, with what is computed from them alone. That is
  // undefined, but games rely on it, so they are made for whole quads before the outermost construct. In order.
  std::vector<std::pair<ir::ConstructId, ir::Value>> early_coordinates;

  // Helper lanes run up to this instruction, which is outside all constructs. None if nothing needs them.
  ir::Value quads_until = ir::Value::none;
  bool minds_helpers = false;                  // Something would go wrong if they ran to the end.
  ir::Value primitive_mask = ir::Value::none;  // If it interpolates.
  unsigned scalar_arguments = 0;               // Registers, from the first.
  unsigned vector_arguments = 0;
  bool exports_only_depth = false;

 private:
  void count_uses(const ir::Function& function);
  void find_scalar_work(const ir::Function& function, ir::Switches switches);
  void find_lane_needs(const ir::Function& function);
  void add_early_coordinates(const ir::Function& function, ir::ConstructId outermost, ir::Value user);
  bool find_vector_values(const ir::Function& function, ir::Switches switches);
};

// Whether a load may use the scalar cache, if its address is uniform.
bool suits_scalar_load(const ir::Instruction& load, ir::Switches switches);

}  // namespace vkgraft::backend
