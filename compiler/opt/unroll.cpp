#include <algorithm>

#include "compiler/ir/rebuilder.h"
#include "compiler/ir/unsupported.h"
#include "compiler/opt/loop_survey.h"
#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"

// A loop is unrolled by walking its body again and again until the builder has folded one of its exits.
namespace vkgraft::opt {
namespace {

using namespace ir;

constexpr uint64_t kMaxGrowth = 1 << 18;  // Of the whole function.

class Unroller : public Rebuilder {
 public:
  Unroller(const Function& function, Switches switches, std::vector<Loop> loops)
      : Rebuilder(function, switches, Source::simplified),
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
        case Op::if_begin: at = begin_branch(construct_of(instruction)); break;
        default: at = step(at);
      }
    }
    return b.finish();
  }

 private:
  struct Unrolling {
    ConstructId loop;
    Rounds left;
  };

  Value begin_loop(ConstructId id) {
    const Construct& construct = source[id];
    const Loop& loop = loops_[index(id)];
    std::optional<Rounds> rounds = loop.rounds;
    if (!rounds && !unrolling_.empty() && b.reachable()) {  // Its bounds may depend on an outer loop's counter.
      rounds = rounds_to_unroll(source, id, loop, [&](Value value) { return b.constant_bits(mapped(value)); });
    }
    if (!rounds || !b.reachable() || b.function().size() > source.size() + kMaxGrowth ||
        !pass_escaping_values(construct, loop, *rounds)) {
      return step(construct.begin);
    }
    unrolling_.push_back({id, *rounds});
    return begin_round(construct, construct.begin);
  }

  Value begin_branch(ConstructId id) {
    const bool is_forced =
        !unrolling_.empty() && unrolling_.back().left.trips == 0 && unrolling_.back().left.forced_exit == id;
    if (!is_forced || !b.reachable()) return step(source[id].begin);
    b.begin_if(b.boolean(true));
    return after(source[id].begin);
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
    if (unrolling_.back().left.trips-- == 0)
      throw InternalError("an unrolled loop did not end where it was counted to");
    return begin_round(loop, loop.end);
  }

  // A value of the loop that is used behind it differs between the copies of its breaks, so it needs a phi.
  bool pass_escaping_values(const Construct& construct, const Loop& loop, Rounds rounds) {
    const bool leaves_at_one_point =
        loop.targets.size() == 1 && loop.exits.size() == 1 && rounds.forced_exit == ConstructId::none;
    if (leaves_at_one_point || !is_reached(source[construct.end])) return true;
    std::vector<Value> escaping;
    for (Value at = construct.begin; at < construct.end; at = after(at)) {
      if (last_use_[index(at)] > construct.end && info(source[at].op).effect != Effect::floating)
        escaping.push_back(at);
    }
    if (escaping.empty() || loop.targets.empty()) return true;
    const ConstructId target = loop.targets[0];
    const bool has_other_targets =
        std::ranges::any_of(loop.targets, [&](ConstructId other) { return other != target; });
    if (has_other_targets || !escaping_[index(target)].empty()) return false;
    escaping_[index(target)] = std::move(escaping);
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
  if (!switches[Switch::unroll] || !has_loops(function)) return false;
  std::vector<Loop> loops = survey_loops(function);
  if (std::none_of(loops.begin(), loops.end(), [](const Loop& loop) { return loop.rounds.has_value(); })) return false;
  function = Unroller(function, switches, std::move(loops)).unroll();
  return true;
}

}  // namespace vkgraft::opt
