#pragma once

#include "compiler/backend/liveness.h"
#include "compiler/backend/schedule/graph.h"

namespace vkgraft::backend {

// Leaves room for the holes between aligned groups.
inline constexpr int kScalarBudget = 84;

// A list scheduler that works from the end of a block to its beginning, so that it always knows what is live.
// It keeps the given order, with three exceptions. What frees registers is placed at once, next to its reader. A load
// is held back, and so moves up, until its latency is covered or the registers run out. And what needs no vector load
// moves up to fill that time, while there are registers to spare.
class BlockScheduler {
 public:
  struct Outcome {
    Pressure peak;
    uint32_t cycles = 0;          // Estimated, with the waits.
    uint32_t cramped_cycles = 0;  // Of waiting that more vector registers might save.
  };

  BlockScheduler(Program& program, const Liveness& liveness);

  void start_block(uint32_t block, Pressure at_end);
  // Finds an order. With a budget of 0 no load is held back.
  Outcome run(Pressure budget);
  // Puts the block in the order that was found last.
  void apply();

 private:
  // A count of scalars in the low half and one of vectors in the high half, so that one addition serves both.
  using Counts = int64_t;
  struct Register {
    Counts weight;
    Counts live;  // The weight, or 0.
  };
  struct Held {
    uint32_t unit;
    uint32_t covered_at;
  };
  struct Queue {
    std::vector<Held> held;
    size_t next = 0;
    bool empty() const { return next == held.size(); }
  };

  static Pressure split(Counts counts) {
    const auto scalars = static_cast<int32_t>(counts);
    return {scalars, static_cast<int>((counts - scalars) >> 32)};
  }

  Queue& queue_of(Fetch fetch) { return queues_[static_cast<unsigned>(fetch)]; }
  void reset();
  void run_region(uint32_t begin, uint32_t end);
  Pressure change_by(uint32_t unit) const;
  void make_ready(uint32_t unit);
  void enqueue(uint32_t unit);
  bool keeps_fillers() const;
  void step();
  bool release_for(uint32_t next);
  void release(Fetch fetch, bool as_many_as_fit);
  void place(uint32_t unit);

  Program& program_;
  const Liveness& liveness_;
  BlockGraph graph_;
  uint32_t block_ = 0;
  bool in_region_ = false;
  Pressure at_end_;
  Pressure budget_;
  Pressure pressure_;
  Outcome outcome_;
  ir::BoundedList<Register> registers_;  // By virtual register.
  ir::BoundedList<uint32_t> waiting_;    // For each unit, its successors that are not placed yet.
  ir::BoundedList<uint32_t> ready_;      // A heap: the latest in the given order first.
  ir::BoundedList<uint32_t> urgent_;
  ir::BoundedList<uint32_t> fillers_;  // Ready, but kept for the time in which a load is under way.
  ir::BoundedList<uint32_t> order_;
  Queue queues_[kFetchKinds];
  unsigned held_count_ = 0;
  unsigned loads_to_come_ = 0;  // The region's vector loads that are not ready yet.
  std::vector<Instruction> given_;
};

}  // namespace vkgraft::backend
