#include <algorithm>

#include "compiler/ir/rebuilder.h"
#include "compiler/ir/unsupported.h"
#include "compiler/opt/local_slots.h"
#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"
#include "compiler/opt/trip_count.h"

// A loop is unrolled by walking its body again and again until the builder has folded one of its exits.
namespace vkgraft::opt {
namespace {

using namespace ir;

struct Limits {
  uint32_t trips;
  uint64_t instructions;
};

// The first two are close to the driver's, so that programs get the code that they were tuned with.
constexpr Limits kPlainLimits = {32, 832};
constexpr Limits kLoadingLimits = {128, 3328};  // Straight code whose loads can overlap once it is unrolled.
constexpr Limits kIndexingLimits = {32, 8192};  // Unrolling may keep an array in registers.
constexpr Limits kRequestedLimits = {1024, 65536};
constexpr uint64_t kMaxGrowth = 1 << 18;  // Of the whole function.

struct Loop {
  uint64_t cost = 0;  // Of one round, with the loops inside it unrolled.
  std::vector<ConstructId> exits;
  ConstructId target = ConstructId::none;  // Of the first break that leaves it.
  uint32_t break_count = 0;
  bool has_several_targets = false;
  bool has_branches = false;
  bool has_rolled_loop = false;
  bool reads_memory = false;
  bool indexes_locals = false;
  std::optional<uint32_t> trips;  // If it is to be unrolled whatever surrounds it.
};

Limits limits_for(const Construct& construct, const Loop& loop) {
  if (construct.hint == ControlHint::flatten_or_unroll) return kRequestedLimits;
  if (construct.hint == ControlHint::keep || loop.has_rolled_loop) return {1, 0};
  if (loop.indexes_locals) return kIndexingLimits;
  return loop.reads_memory && !loop.has_branches && loop.break_count == 1 ? kLoadingLimits : kPlainLimits;
}

std::optional<uint32_t> trips_to_unroll(const Function& function, ConstructId id, const Loop& loop,
                                        const ConstantLookup& constant) {
  if (!is_reached(function[function[id].end])) return 0;
  const Limits limits = limits_for(function[id], loop);
  std::optional<uint32_t> fewest;
  for (const ConstructId exit : loop.exits) {
    if (const auto trips = count_trips(function, id, exit, fewest.value_or(limits.trips), constant)) fewest = trips;
  }
  return fewest && (*fewest == 0 || *fewest * loop.cost <= limits.instructions) ? fewest : std::nullopt;
}

// Parts of a wide access count as one.
bool is_free(const Instruction& instruction, Op previous) {
  if (instruction.op == Op::load || instruction.op == Op::store) return previous == instruction.op;
  return instruction.op <= Op::bitcast || (is_local_access(instruction.op) && previous == instruction.op);
}

class LoopSurvey {
 public:
  explicit LoopSurvey(const Function& function) : function_(function), loops_(function.constructs.size()) {}

  std::vector<Loop> run() {
    Op previous = Op::nop;
    for (const Instruction& instruction : function_.instructions) {
      if (instruction.op == Op::loop_begin) open_.push_back(construct_of(instruction));
      if (!open_.empty()) note(instruction, previous);
      if (instruction.op > Op::undef) previous = instruction.op;
    }
    return std::move(loops_);
  }

 private:
  void note(const Instruction& instruction, Op previous) {
    Loop& loop = loops_[index(open_.back())];
    loop.cost += is_free(instruction, previous) ? 0 : 1;
    switch (instruction.op) {
      case Op::if_end: note_branch(loop, construct_of(instruction)); break;
      case Op::block_break: note_break(loop, target_of(instruction)); break;
      case Op::loop_end: end_loop(loop); break;
      case Op::load: loop.reads_memory |= instruction.as<MemoryAccess>().space != Space::shared; break;
      case Op::image_read: loop.reads_memory = true; break;
      case Op::load_local:
      case Op::store_local: loop.indexes_locals |= has_dynamic_index(function_, instruction); break;
      default: break;
    }
  }

  void note_branch(Loop& loop, ConstructId id) {
    const Construct& branch = function_[id];
    // A break in the top level of a loop can only leave it.
    if (branch.parent == open_.back() && !is_reached(function_[branch.middle])) {
      loop.exits.push_back(id);
    } else {
      loop.has_branches = true;
    }
  }

  void note_break(Loop& loop, ConstructId target) const {
    if (function_[target].begin > function_[open_.back()].begin) return;
    if (loop.break_count++ == 0) loop.target = target;
    loop.has_several_targets |= loop.target != target;
  }

  void end_loop(Loop& loop) {
    loop.trips = trips_to_unroll(function_, open_.back(), loop, [&](Value value) {
      return function_[value].op == Op::constant ? std::optional(function_[value].payload) : std::nullopt;
    });
    open_.pop_back();
    if (open_.empty()) return;
    Loop& outer = loops_[index(open_.back())];
    outer.cost += loop.cost * std::max(loop.trips.value_or(1), 1U);
    outer.has_rolled_loop |= !loop.trips || loop.has_rolled_loop;
    outer.has_branches |= loop.has_branches || loop.break_count > 1;
    outer.reads_memory |= loop.reads_memory;
    outer.indexes_locals |= loop.indexes_locals;
    if (loop.has_several_targets) {  // One of them may lie outside the outer loop, too.
      outer.has_several_targets = true;
      outer.break_count += loop.break_count;
    } else if (loop.break_count != 0) {
      for (uint32_t i = 0; i < loop.break_count; ++i) note_break(outer, loop.target);
    }
  }

  const Function& function_;
  std::vector<Loop> loops_;  // By construct.
  std::vector<ConstructId> open_;
};

class Unroller : public Rebuilder {
 public:
  Unroller(const Function& function, Switches switches, std::vector<Loop> loops)
      : Rebuilder(function, switches),
        loops_(std::move(loops)),
        last_use_(function.size()),
        escaping_(function.constructs.size()) {
    for (Value at = after(Value::none); index(at) < source.size(); at = after(at)) {
      for (const Value operand : source.operands(at)) last_use_[index(operand)] = at;
    }
  }

  Function unroll() {
    for (Value at = after(Value::none); index(at) < source.size();) {
      const Instruction& instruction = source[at];
      switch (instruction.op) {
        case Op::loop_begin: at = begin_loop(construct_of(instruction)); break;
        case Op::loop_end: at = end_loop(construct_of(instruction)); break;
        default: at = step(at);
      }
    }
    return b.finish();
  }

 private:
  struct Unrolling {
    ConstructId loop;
    uint32_t trips_left;
  };

  Value begin_loop(ConstructId id) {
    const Construct& construct = source[id];
    const Loop& loop = loops_[index(id)];
    std::optional<uint32_t> trips = loop.trips;
    if (!trips && !unrolling_.empty() && b.reachable()) {  // Its bounds may depend on an outer loop's counter.
      trips = trips_to_unroll(source, id, loop, [&](Value value) { return b.constant_bits(mapped(value)); });
    }
    if (!trips || !b.reachable() || b.function().size() > source.size() + kMaxGrowth ||
        !pass_escaping_values(construct, loop)) {
      return step(construct.begin);
    }
    unrolling_.push_back({id, *trips});
    return begin_round(construct, construct.begin);
  }

  Value begin_round(const Construct& loop, Value marker) {
    const Values values = mapped_operands(source[marker]);
    for (unsigned i = 0; i < loop.phi_count; ++i) set_mapped(after(loop.begin, 1 + i), values[i]);
    return after(loop.begin, 1 + loop.phi_count);
  }

  Value end_loop(ConstructId id) {
    const Construct& loop = source[id];
    if (unrolling_.empty() || unrolling_.back().loop != id) return step(loop.end);
    if (!b.reachable()) {
      unrolling_.pop_back();
      return loop.next();
    }
    if (unrolling_.back().trips_left-- == 0)
      throw InternalError("an unrolled loop did not end where it was counted to");
    return begin_round(loop, loop.end);
  }

  // A value of the loop that is used behind it differs between the copies of its breaks, so it needs a phi.
  bool pass_escaping_values(const Construct& construct, const Loop& loop) {
    const bool leaves_at_one_point = loop.break_count == 1 && loop.exits.size() == 1;
    if (leaves_at_one_point || !is_reached(source[construct.end])) return true;
    std::vector<Value> escaping;
    for (Value at = construct.begin; at < construct.end; at = after(at)) {
      if (last_use_[index(at)] > construct.end && info(source[at].op).effect != Effect::floating)
        escaping.push_back(at);
    }
    if (escaping.empty()) return true;
    if (loop.has_several_targets || !escaping_[index(loop.target)].empty()) return false;
    escaping_[index(loop.target)] = std::move(escaping);
    return true;
  }

  Values pass(ConstructId block, const Instruction& instruction) override {
    const Values own = mapped_operands(instruction);
    passed_.assign(own.begin(), own.end());
    for (const Value value : escaping_[index(block)]) passed_.push_back(mapped(value));
    return passed_;
  }

  Value receive(Value marker, Values values) override {
    const ConstructId id = construct_of(source[marker]);
    std::vector<Value>& escaping = escaping_[index(id)];
    for (size_t i = 0; i < escaping.size() && b.reachable(); ++i)
      set_mapped(escaping[i], values[source[id].phi_count + i]);
    escaping.clear();
    return map_phis(marker, values);
  }

  std::vector<Loop> loops_;
  std::vector<Value> last_use_;
  std::vector<std::vector<Value>> escaping_;  // By block.
  std::vector<Unrolling> unrolling_;
  std::vector<Value> passed_;
};

}  // namespace

bool unroll_loops(Function& function, Switches switches) {
  const auto is_loop = [](const Construct& construct) { return construct.kind == ConstructKind::loop; };
  if (!switches[Switch::unroll] || std::none_of(function.constructs.begin(), function.constructs.end(), is_loop))
    return false;
  std::vector<Loop> loops = LoopSurvey(function).run();
  if (std::none_of(loops.begin(), loops.end(), [](const Loop& loop) { return loop.trips.has_value(); })) return false;
  function = Unroller(function, switches, std::move(loops)).unroll();
  return true;
}

}  // namespace vkgraft::opt
