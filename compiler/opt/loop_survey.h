#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/ir/ir.h"
#include "compiler/opt/trip_count.h"

// Which loops to unroll, and how often.
namespace vkgraft::opt {

struct Rounds {
  uint32_t trips = 0;  // Back to the loop's start.
  // If set, the loop may take this exit earlier and takes it in the last round at the latest: by a term of its
  // condition, or since going on would index beyond an array.
  ir::ConstructId forced_exit = ir::ConstructId::none;
};

struct Loop {
  // An array_index that every round uses once it has passed an exit.
  struct Subscript {
    ir::Value index;
    ir::ConstructId exit;
  };

  uint64_t cost = 0;                   // Of one round, with the loops inside it unrolled.
  std::vector<ir::ConstructId> exits;  // Branches in its top level whose then-side always leaves it.
  std::vector<Subscript> subscripts;
  std::vector<ir::ConstructId> targets;  // Of each break that leaves it.
  bool has_branches = false;
  bool has_rolled_loop = false;
  bool reads_memory = false;
  bool counter_indexes_locals = false;
  std::optional<Rounds> rounds;  // If it is to be unrolled whatever surrounds it.
};

// By construct.
std::vector<Loop> survey_loops(const ir::Function& function);

std::optional<Rounds> rounds_to_unroll(const ir::Function& function, ir::ConstructId id, const Loop& loop,
                                       const ConstantLookup& constant);

}  // namespace vkgraft::opt
