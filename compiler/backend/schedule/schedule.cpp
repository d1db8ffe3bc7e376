#include "compiler/backend/schedule/schedule.h"

#include <algorithm>

#include "compiler/backend/schedule/block_scheduler.h"

namespace vkgraft::backend {
namespace {

// For the holes that allocation leaves.
constexpr int kVectorSlack = 2;
constexpr int kScalarLimit = 96;

class Scheduler {
 public:
  // Reordering within blocks changes nothing at their ends, so one analysis serves throughout.
  Scheduler(Program& program, const RegisterBudget& budget)
      : program_(program),
        budget_(budget),
        liveness_(program),
        pressure_(liveness_.measure_pressure(program)),
        scheduler_(program, liveness_),
        outcomes_(program.blocks.size()) {}

  void run() {
    const unsigned allowed = budget_.round_up(lower_pressure() + kVectorSlack);
    for (uint32_t b = 0; b < program_.blocks.size(); ++b) {
      const auto begin = program_.instructions.begin() + program_.blocks[b].begin;
      const auto end = program_.instructions.begin() + program_.blocks[b].end;
      outcomes_[b].cycles = (end - begin) * program_.mask_dwords();
      if (std::any_of(begin, end, [](const Instruction& i) { return fetch_of(i) != Fetch::none; }))
        raise_loads(b, allowed);
    }
    trade_waves(allowed);
  }

 private:
  using Outcome = BlockScheduler::Outcome;

  void start(uint32_t block) { scheduler_.start_block(block, pressure_[last_gap(program_, block)]); }

  Pressure peak_in(uint32_t block) const {
    return peak_of({&pressure_[first_gap(program_, block)], &pressure_[last_gap(program_, block) + 1]});
  }

  // Returns the vector registers that are still needed.
  int lower_pressure() {
    int needed = 0;
    for (uint32_t b = 0; b < program_.blocks.size(); ++b) {
      Pressure& peak = outcomes_[b].peak = peak_in(b);
      if (peak.vectors + kVectorSlack > static_cast<int>(budget_.round_up(needed)) || peak.scalars > kScalarBudget) {
        start(b);
        const Pressure lean = scheduler_.run({}).peak;
        if (lean.vectors <= peak.vectors && lean.scalars <= std::max(peak.scalars, kScalarBudget)) {
          scheduler_.apply();
          peak = lean;
        }
      }
      needed = std::max(needed, peak.vectors);
    }
    return needed;
  }

  // The budget is only a goal, since what is placed cannot be taken back. So an order that misses it is tried again.
  void raise_loads(uint32_t block, int allowed) {
    constexpr int kAttempts = 4;
    const Pressure before = outcomes_[block].peak;
    const Pressure limit = {std::max(kScalarLimit, before.scalars), std::max(allowed - kVectorSlack, before.vectors)};
    Pressure goal = {kScalarBudget, allowed - kVectorSlack};
    start(block);
    for (int attempt = 1; attempt <= kAttempts && goal.vectors > 0; ++attempt) {
      const Outcome outcome = scheduler_.run(goal);
      const Pressure excess = {outcome.peak.scalars - limit.scalars, outcome.peak.vectors - limit.vectors};
      if (excess.scalars <= 0 && excess.vectors <= 0) {
        scheduler_.apply();
        outcomes_[block] = outcome;
        return;
      }
      if (attempt == 1) outcomes_[block] = {before, outcome.cycles, outcome.cycles / 2};
      goal.scalars = std::max(goal.scalars - std::max(excess.scalars, 0) * attempt, 1);
      goal.vectors -=
          std::max({excess.vectors * attempt, excess.scalars > 0 ? goal.vectors / 8 * (attempt - 1) : 0, 0});
    }
  }

  double weighted(uint32_t Outcome::*cycles) const {
    constexpr unsigned kDeepestCounted = 4;
    double total = 0;
    for (uint32_t b = 0; b < program_.blocks.size(); ++b) {
      total += static_cast<double>(outcomes_[b].*cycles) *
               (1U << 2 * std::min<unsigned>(program_.blocks[b].loop_depth, kDeepestCounted));
    }
    return total;
  }

  // Gives up waves while each wave gains clearly more by its loads than the SIMD loses.
  void trade_waves(unsigned allowed) {
    constexpr int kMostSteps = 4;
    constexpr double kWorthTrying = 0.25;
    constexpr double kClearGain = 0.95;
    double best = weighted(&Outcome::cycles) / budget_.waves(allowed);
    std::vector<Instruction> best_order;
    for (int step = 0; step < kMostSteps && allowed < budget_.limit(); ++step) {
      if (weighted(&Outcome::cramped_cycles) < kWorthTrying * weighted(&Outcome::cycles)) break;
      if (best_order.empty()) best_order = program_.instructions;
      allowed = budget_.round_up(allowed + 1);
      for (uint32_t b = 0; b < program_.blocks.size(); ++b) {
        if (outcomes_[b].cramped_cycles != 0) raise_loads(b, allowed);
      }
      const double cost = weighted(&Outcome::cycles) / budget_.waves(allowed);
      if (cost > best * kClearGain) continue;
      best = cost;
      best_order.clear();
    }
    if (!best_order.empty()) program_.instructions = std::move(best_order);
  }

  Program& program_;
  const RegisterBudget& budget_;
  const Liveness liveness_;
  const std::vector<Pressure> pressure_;
  BlockScheduler scheduler_;
  std::vector<Outcome> outcomes_;  // By block.
};

}  // namespace

void schedule(Program& program, const RegisterBudget& budget) { Scheduler(program, budget).run(); }

}  // namespace vkgraft::backend
