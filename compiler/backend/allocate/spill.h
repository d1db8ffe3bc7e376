#pragma once

#include "compiler/backend/liveness.h"

namespace vkgraft::backend {

struct SpillGoal {
  bool of_vectors = false;
  bool rematerialise = true;
  unsigned most_live = 0;  // Not counting values that have just been reloaded.
};

// Moves values of one register file to memory: vectors to scratch, scalars to the lanes of vector registers.
void spill(Program& program, const Liveness& liveness, SpillGoal goal);

// A spilled value is stored after each write, and reloaded for the reads from `reload_from` on.
struct SpillPlan {
  struct Entry {
    uint32_t reload_from = kNone;  // A gap.
    uint32_t slot = kNone;         // None for a constant that is made again.
    uint32_t constant = 0;
  };

  std::vector<Entry> entries;  // By virtual register.
  uint32_t slot_count = 0;
  size_t most_transfers = 0;  // Stores and reloads.
};

SpillPlan plan_spills(const Program& program, const Liveness& liveness, SpillGoal goal);

}  // namespace vkgraft::backend
