// A list scheduler that works from the end of a block to its beginning, so that it always knows what is live.
// It keeps the given order, with two exceptions. What frees registers is placed at once, next to its reader. A load
// is held back, and so moves up, until its latency is covered or the registers run out.
#include "compiler/backend/schedule/schedule.h"

#include <algorithm>
#include <utility>

#include "compiler/backend/liveness.h"
#include "compiler/backend/schedule/graph.h"

namespace vkgraft::backend {
namespace {

constexpr uint32_t kLatency[kFetchKinds] = {400, 48, 64};
// Room for the holes that aligned groups leave.
constexpr int kScalarBudget = 84;
constexpr int kVectorSlack = 2;

struct Pressure {
  int scalars = 0;
  int vectors = 0;
};

class BlockScheduler {
 public:
  BlockScheduler(Program& program, const Liveness& liveness)
      : program_(program), liveness_(liveness), graph_(program), live_(program.virtuals.size()) {}

  // Returns whether the block loads anything.
  bool start_block(uint32_t block, Pressure at_end) {
    block_ = block;
    at_end_ = at_end;
    graph_.build(program_.blocks[block]);
    return graph_.has_fetch();
  }

  // Finds an order, and returns the most that is live in it. With a budget of 0 no load is held back.
  Pressure run(Pressure budget) {
    budget_ = budget;
    reset();
    for (uint32_t end = graph_.size(); end > 0;) {
      uint32_t begin = end;
      while (begin > 0 && graph_[begin - 1].order != Order::fence) --begin;
      run_region(begin, end);
      if (begin > 0) place(--begin);
      end = begin;
    }
    return peak_;
  }

  void apply() {
    reordered_.clear();
    for (auto unit = order_.rbegin(); unit != order_.rend(); ++unit) {
      const auto instructions = graph_.instructions(*unit);
      reordered_.insert(reordered_.end(), instructions.begin(), instructions.end());
    }
    std::copy(reordered_.begin(), reordered_.end(), program_.instructions.begin() + program_.blocks[block_].begin);
  }

 private:
  struct Held {
    uint32_t unit;
    uint32_t since;
  };
  struct Queue {
    std::vector<Held> held;
    size_t next = 0;
    bool empty() const { return next == held.size(); }
  };

  void reset() {
    now_ = 0;
    pressure_ = peak_ = at_end_;
    order_.clear();
    waiting_.resize(graph_.size());
    const uint32_t gap = last_gap(program_, block_);
    for (uint32_t unit = 0; unit < graph_.size(); ++unit) {
      waiting_[unit] = graph_[unit].successor_count;
      for (const VirtualId id : graph_.reads(unit)) live_[id] = liveness_.is_live(id, gap);
      for (const VirtualId id : graph_.writes(unit)) live_[id] = liveness_.is_live(id, gap);
    }
  }

  void run_region(uint32_t begin, uint32_t end) {
    in_region_ = true;
    for (uint32_t unit = end; unit-- > begin;) {
      if (waiting_[unit] == 0) make_ready(unit);
    }
    while (order_.size() < graph_.size() - begin) step();
    in_region_ = false;
    for (Queue& queue : queues_) {
      queue.held.clear();
      queue.next = 0;
    }
  }

  Pressure change_by(uint32_t unit) const {
    Pressure change;
    const auto count = [&](VirtualId id) -> int& {
      return program_.virtuals[id].is_vector ? change.vectors : change.scalars;
    };
    for (const VirtualId id : graph_.writes(unit)) count(id) -= live_[id];
    for (const VirtualId id : graph_.reads(unit)) count(id) += 1 - live_[id];
    return change;
  }

  void make_ready(uint32_t unit) {
    const Fetch fetch = graph_[unit].fetch;
    if (fetch != Fetch::none && budget_.vectors != 0)
      return queues_[static_cast<unsigned>(fetch)].held.push_back({unit, now_});
    const Pressure change = change_by(unit);
    const bool frees =
        change.vectors <= 0 && (change.scalars <= 0 || (change.vectors < 0 && pressure_.scalars < kScalarBudget / 2));
    if (frees && graph_[unit].order < Order::ordered) return urgent_.push_back(unit);
    ready_.push_back(unit);
    std::push_heap(ready_.begin(), ready_.end());
  }

  void step() {
    if (!urgent_.empty()) {
      const uint32_t unit = urgent_.back();
      urgent_.pop_back();
      return place(unit);
    }
    if (ready_.empty()) return release_any();
    if (release_for(ready_.front())) return;
    std::pop_heap(ready_.begin(), ready_.end());
    const uint32_t unit = ready_.back();
    ready_.pop_back();
    place(unit);
  }

  // Places a load that must not move above `next`, if there is one.
  bool release_for(uint32_t next) {
    if (std::all_of(std::begin(queues_), std::end(queues_), [](const Queue& queue) { return queue.empty(); }))
      return false;
    const Pressure change = change_by(next);
    for (const Fetch fetch : {Fetch::shared_memory, Fetch::vector_memory, Fetch::scalar_memory}) {
      const Queue& queue = queues_[static_cast<unsigned>(fetch)];
      if (queue.empty()) continue;
      const bool is_scalar = fetch == Fetch::scalar_memory;
      const bool is_full = is_scalar ? pressure_.scalars + change.scalars > budget_.scalars
                                     : pressure_.vectors + change.vectors > budget_.vectors;
      if (!is_full && now_ - queue.held[queue.next].since < kLatency[static_cast<unsigned>(fetch)]) continue;
      // Scalar loads return in any order, so a wait for one is a wait for all.
      release(fetch, is_scalar);
      return true;
    }
    return false;
  }

  void release_any() {
    for (const Fetch fetch : {Fetch::shared_memory, Fetch::vector_memory, Fetch::scalar_memory}) {
      if (!queues_[static_cast<unsigned>(fetch)].empty()) return release(fetch, true);
    }
  }

  void release(Fetch fetch, bool as_many_as_fit) {
    Queue& queue = queues_[static_cast<unsigned>(fetch)];
    const size_t end = as_many_as_fit ? queue.held.size() : queue.next + 1;
    for (const size_t first = queue.next; queue.next < end;) {
      const uint32_t unit = queue.held[queue.next].unit;
      const Pressure change = change_by(unit);
      const bool fits = (change.vectors <= 0 || pressure_.vectors + change.vectors <= budget_.vectors) &&
                        (change.scalars <= 0 || pressure_.scalars + change.scalars <= budget_.scalars);
      if (!fits && queue.next != first) return;
      ++queue.next;
      place(unit);
    }
  }

  void place(uint32_t unit) {
    order_.push_back(unit);
    now_ += graph_[unit].cycles;
    const auto count = [&](VirtualId id) -> int& {
      return program_.virtuals[id].is_vector ? pressure_.vectors : pressure_.scalars;
    };
    for (const VirtualId id : graph_.writes(unit)) count(id) -= std::exchange(live_[id], 0);
    for (const VirtualId id : graph_.reads(unit)) count(id) += 1 - std::exchange(live_[id], 1);
    peak_ = {std::max(peak_.scalars, pressure_.scalars), std::max(peak_.vectors, pressure_.vectors)};
    for (const uint32_t predecessor : graph_.predecessors(unit)) {
      if (--waiting_[predecessor] == 0 && in_region_) make_ready(predecessor);
    }
  }

  Program& program_;
  const Liveness& liveness_;
  BlockGraph graph_;
  uint32_t block_ = 0;
  bool in_region_ = false;
  uint32_t now_ = 0;
  Pressure at_end_;
  Pressure budget_;
  Pressure pressure_;
  Pressure peak_;
  std::vector<uint8_t> live_;
  std::vector<uint32_t> waiting_;  // For each unit, its successors that are not placed yet.
  std::vector<uint32_t> ready_;    // A heap: the latest in the given order first.
  std::vector<uint32_t> urgent_;
  Queue queues_[kFetchKinds];
  std::vector<uint32_t> order_;
  std::vector<Instruction> reordered_;
};

int peak_in(const Program& program, uint32_t block, const std::vector<int32_t>& pressure) {
  return *std::max_element(pressure.begin() + first_gap(program, block),
                           pressure.begin() + last_gap(program, block) + 1);
}

}  // namespace

void schedule(Program& program, const RegisterBudget& budget) {
  // Reordering within blocks changes nothing at their ends, so one analysis serves throughout.
  const Liveness liveness(program);
  const std::vector<int32_t> scalars = measure_pressure(program, liveness, false);
  const std::vector<int32_t> vectors = measure_pressure(program, liveness, true);
  BlockScheduler scheduler(program, liveness);
  const auto start = [&](uint32_t block) {
    return scheduler.start_block(block, {scalars[last_gap(program, block)], vectors[last_gap(program, block)]});
  };

  std::vector<Pressure> peaks(program.blocks.size());
  int needed = 0;
  for (uint32_t b = 0; b < program.blocks.size(); ++b) {
    Pressure& peak = peaks[b] = {peak_in(program, b, scalars), peak_in(program, b, vectors)};
    if (peak.vectors + kVectorSlack > static_cast<int>(budget.round_up(needed)) || peak.scalars > kScalarBudget) {
      start(b);
      const Pressure lean = scheduler.run({});
      if (lean.vectors <= peak.vectors && lean.scalars <= std::max(peak.scalars, kScalarBudget)) {
        scheduler.apply();
        peak = lean;
      }
    }
    needed = std::max(needed, peak.vectors);
  }

  const int allowed = budget.round_up(needed + kVectorSlack);
  for (uint32_t b = 0; b < program.blocks.size(); ++b) {
    if (program.blocks[b].end - program.blocks[b].begin < 3 || !start(b)) continue;
    const Pressure limit = {std::max(kScalarBudget + 8, peaks[b].scalars),
                            std::max(allowed - kVectorSlack, peaks[b].vectors)};
    Pressure goal = {kScalarBudget, allowed - kVectorSlack};
    for (int attempts = 3; attempts > 0 && goal.vectors > 0; --attempts) {
      const Pressure peak = scheduler.run(goal);
      if (peak.vectors <= limit.vectors && peak.scalars <= limit.scalars) {
        scheduler.apply();
        break;
      }
      goal.vectors -= std::max(peak.vectors - limit.vectors, 0);
      goal.scalars -= std::max(peak.scalars - limit.scalars, 0);
    }
  }
}

}  // namespace vkgraft::backend
