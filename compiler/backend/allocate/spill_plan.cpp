// Chooses what to spill, in one sweep over the program.
#include <algorithm>
#include <numeric>
#include <queue>

#include "compiler/backend/allocate/spill.h"

namespace vkgraft::backend {
namespace {

// All accesses of each virtual register, in order.
class AccessLists {
 public:
  explicit AccessLists(const Program& program) : first_(program.virtuals.size() + 2) {
    const auto for_all = [&](auto visit) {
      for (uint32_t b = 0; b < program.blocks.size(); ++b) for_each_access(program, b, visit, visit);
    };
    for_all([&](VirtualId id, Access) { ++first_[id + 2]; });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    accesses_.resize(first_.back());
    for_all([&](VirtualId id, Access access) { accesses_[first_[id + 1]++] = access; });
  }

  std::span<const Access> of(VirtualId id) const {
    return {accesses_.data() + first_[id], accesses_.data() + first_[id + 1]};
  }

 private:
  std::vector<uint32_t> first_;
  std::vector<Access> accesses_;
};

class Planner {
 public:
  Planner(const Program& program, const Liveness& liveness, SpillGoal goal)
      : program_(program), liveness_(liveness), accesses_(program), goal_(goal), cost_(program.virtuals.size()) {
    plan_.entries.resize(program.virtuals.size());
  }

  SpillPlan run() {
    sweep();
    assign_slots();
    return std::move(plan_);
  }

 private:
  struct Live {
    Segment segment;
    VirtualId id;
  };

  const Instruction& instruction_before(uint32_t gap) const {
    return program_.instructions[gap - liveness_.block_at(gap) - 1];
  }

  // The constant that a register holds all its life, or off.
  Operand constant_in(VirtualId id) const {
    if (!goal_.rematerialise || !liveness_.is_written_once(id)) return {};
    const Instruction& maker = instruction_before(accesses_.of(id).front().gap());
    const bool is_constant = maker.pseudo == Pseudo::copy && program_.sources(maker)[0].is_constant();
    return is_constant ? program_.sources(maker)[0] : Operand{};
  }

  // An access in a loop counts as several.
  float cost_of(VirtualId id) {
    if (cost_[id] != 0) return cost_[id];
    constexpr unsigned kDeepestCounted = 6;
    for (const Access access : accesses_.of(id)) {
      const unsigned depth = program_.blocks[liveness_.block_at(access.gap())].loop_depth;
      cost_[id] += static_cast<float>(1U << 2 * std::min(depth, kDeepestCounted));
    }
    if (!constant_in(id).is_off()) cost_[id] /= 4;
    return cost_[id];
  }

  // How long its register would be free, for the price.
  float benefit(Live live, uint32_t gap) {
    const auto accesses = accesses_.of(live.id);
    const auto next = std::partition_point(accesses.begin(), accesses.end(), [&](Access a) { return a.gap() < gap; });
    const uint32_t until = next == accesses.end() ? live.segment.end + 1 : next->gap();
    if (program_.virtuals[live.id].unspillable || until <= gap + 1) return 0;
    return static_cast<float>(until - gap) / cost_of(live.id);
  }

  void sweep() {
    std::vector<Live> starts;
    for (VirtualId id = 0; id < program_.virtuals.size(); ++id) {
      if (program_.virtuals[id].is_vector != goal_.of_vectors) continue;
      for (const Segment segment : liveness_.segments(id)) starts.push_back({segment, id});
    }
    std::stable_sort(starts.begin(), starts.end(), [](Live a, Live b) { return a.segment.begin < b.segment.begin; });
    std::vector<Live> active;
    for (const Live& start : starts) {
      if (plan_.entries[start.id].reload_from != kNone) continue;
      active.push_back(start);
      if (active.size() <= goal_.most_live) continue;
      const uint32_t gap = start.segment.begin;
      std::erase_if(active, [&](Live live) { return live.segment.end <= gap; });
      while (active.size() > goal_.most_live && spill_best(active, gap)) {
      }
    }
  }

  bool spill_best(std::vector<Live>& active, uint32_t gap) {
    auto best = active.end();
    float best_benefit = 0;
    for (auto live = active.begin(); live != active.end(); ++live) {
      if (const float gain = benefit(*live, gap); gain > best_benefit) {
        best = live;
        best_benefit = gain;
      }
    }
    if (best == active.end()) return false;
    // The other half of a mask would be the next choice.
    const auto is_twin = [&](Live live) { return live.id == best->id + 1 && benefit(live, gap) == best_benefit; };
    const auto end = best + (best + 1 != active.end() && is_twin(best[1]) ? 2 : 1);
    for (const Live live : std::span(best, end)) {
      plan_.entries[live.id].reload_from = first_reload(live.id, gap);
      plan_.most_transfers += accesses_.of(live.id).size();
    }
    active.erase(best, end);
    return true;
  }

  // Earlier reads may keep the register, unless a loop brings them back after `gap`.
  uint32_t first_reload(VirtualId id, uint32_t gap) const {
    if (!liveness_.is_written_once(id)) return 0;
    const uint32_t block = liveness_.block_at(gap);
    const uint32_t loop = program_.blocks[block].outermost_loop;
    const uint32_t home = liveness_.block_at(accesses_.of(id).front().gap());
    return loop == kNone || home == block ? gap : first_gap(program_, loop);
  }

  void assign_slots() {
    std::vector<Live> spilled;
    for (VirtualId id = 0; id < plan_.entries.size(); ++id) {
      if (plan_.entries[id].reload_from == kNone) continue;
      if (const Operand constant = constant_in(id); !constant.is_off()) {
        plan_.entries[id].constant = constant.value;
      } else {
        spilled.push_back({{liveness_.segments(id).front().begin, liveness_.segments(id).back().end}, id});
      }
    }
    std::stable_sort(spilled.begin(), spilled.end(), [](Live a, Live b) { return a.segment.begin < b.segment.begin; });
    using EndAndSlot = std::pair<uint32_t, uint32_t>;
    std::priority_queue<EndAndSlot, std::vector<EndAndSlot>, std::greater<>> taken;
    for (const Live& live : spilled) {
      const bool reuses = !taken.empty() && taken.top().first < live.segment.begin;
      const uint32_t slot = plan_.entries[live.id].slot = reuses ? taken.top().second : plan_.slot_count++;
      if (reuses) taken.pop();
      taken.emplace(live.segment.end, slot);
    }
  }

  const Program& program_;
  const Liveness& liveness_;
  AccessLists accesses_;
  SpillGoal goal_;
  SpillPlan plan_;
  std::vector<float> cost_;
};

}  // namespace

SpillPlan plan_spills(const Program& program, const Liveness& liveness, SpillGoal goal) {
  return Planner(program, liveness, goal).run();
}

}  // namespace vkgraft::backend
