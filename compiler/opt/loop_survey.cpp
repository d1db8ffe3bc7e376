#include "compiler/opt/loop_survey.h"

#include <algorithm>

#include "compiler/opt/local_slots.h"
#include "compiler/opt/structure.h"

namespace vkgraft::opt {
namespace {

using namespace ir;

struct Limits {
  uint32_t trips;
  uint64_t instructions;
};

// These are close to the driver's, so that programs get the code that they were tuned with.
constexpr Limits kPlainLimits = {32, 832};
constexpr Limits kLoadingLimits = {128, 3328};  // Straight code whose loads can overlap once it is unrolled.
constexpr Limits kIndexingLimits = {32, 8192};  // Unrolling may keep an array in registers.
constexpr Limits kNestingLimits = {2, 2048};    // Around a loop that stays.
constexpr Limits kRequestedLimits = {1024, 65536};
constexpr size_t kMaxSubscripts = 8;
constexpr unsigned kMaxIndexDepth = 6;

Limits limits_for(const Construct& construct, const Loop& loop) {
  if (construct.hint == ControlHint::keep) return {1, 0};
  if (loop.has_rolled_loop) return loop.counter_indexes_locals ? kIndexingLimits : kNestingLimits;
  if (construct.hint == ControlHint::flatten_or_unroll) return kRequestedLimits;
  if (loop.counter_indexes_locals) return kIndexingLimits;
  return loop.reads_memory && !loop.has_branches && loop.targets.size() == 1 ? kLoadingLimits : kPlainLimits;
}

// As the driver counts: the parts of a wide access are one, and a multiply-add is still two.
unsigned cost_of(const Instruction& instruction, Op previous) {
  const Op op = instruction.op;
  if (op == Op::load || op == Op::store || is_local_access(op)) return previous == op ? 0 : 1;
  return op <= Op::bitcast ? 0 : op == Op::ffma ? 2 : 1;
}

// The parts of a condition of which each alone makes it true, as the count does in `for (; i < 8 && !found; ++i)`.
std::vector<EndCondition> sufficient_terms(const Function& function, Value condition) {
  constexpr size_t kMostTerms = 8;
  std::vector<EndCondition> terms = {{condition, 1, 1}};
  for (size_t i = 0; i < terms.size() && terms.size() < kMostTerms;) {
    const Value value = terms[i].watched;
    const uint64_t truth = terms[i].least;
    if (function[value].op == Op::bit_not) {
      terms[i] = {function.operand(value, 0), 1 - truth, 1 - truth};
    } else if (function[value].op == (truth != 0 ? Op::bit_or : Op::bit_and)) {
      terms[i].watched = function.operand(value, 0);
      terms.push_back({function.operand(value, 1), truth, truth});
    } else {
      ++i;
    }
  }
  return terms;
}

class LoopSurvey {
 public:
  explicit LoopSurvey(const Function& function) : function_(function), loops_(function.constructs.size()) {}

  std::vector<Loop> run() {
    Op previous = Op::nop;
    for (const Instruction& instruction : function_.instructions) {
      if (instruction.op == Op::loop_begin) open_.push_back(construct_of(instruction));
      if (!open_.empty()) note(instruction, previous);
      if (instruction.op == Op::if_begin || instruction.op == Op::loop_begin || instruction.op == Op::block_begin)
        current_ = construct_of(instruction);
      if (instruction.op == Op::if_end || instruction.op == Op::loop_end || instruction.op == Op::block_end)
        current_ = function_[current_].parent;
      if (instruction.op > Op::undef) previous = instruction.op;
    }
    return std::move(loops_);
  }

 private:
  void note(const Instruction& instruction, Op previous) {
    Loop& loop = loops_[index(open_.back())];
    loop.cost += cost_of(instruction, previous);
    switch (instruction.op) {
      case Op::if_end: note_branch(loop, construct_of(instruction)); break;
      case Op::block_break: note_break(loop, target_of(instruction)); break;
      case Op::loop_end: end_loop(loop); break;
      case Op::load: loop.reads_memory |= instruction.as<MemoryAccess>().space != Space::shared; break;
      case Op::image_read: loop.reads_memory = true; break;
      case Op::load_local:
      case Op::store_local: note_index(function_.operands(instruction)[0], 0); break;
      default: break;
    }
  }

  // Looks through the arithmetic of an index for subscripts and for the counters of loops.
  void note_index(Value value, unsigned depth) {
    const Instruction& instruction = function_[value];
    if (instruction.op == Op::phi) {
      const auto phi = instruction.as<Phi>();
      const Construct& construct = function_[phi.construct];
      loops_[index(phi.construct)].counter_indexes_locals |=
          construct.kind == ConstructKind::loop &&
          function_[function_.operand(construct.begin, phi.position)].op == Op::constant;
    }
    if (depth == kMaxIndexDepth || info(instruction.op).effect != Effect::pure) return;
    Loop& loop = loops_[index(open_.back())];
    if (instruction.op == Op::array_index && instruction.payload != 0 && current_ == open_.back() &&
        !loop.exits.empty() && loop.subscripts.size() < kMaxSubscripts) {
      loop.subscripts.push_back({value, loop.exits.back()});
    }
    for (const Value operand : function_.operands(instruction)) note_index(operand, depth + 1);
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
    if (function_[target].begin < function_[open_.back()].begin) loop.targets.push_back(target);
  }

  void end_loop(Loop& loop) {
    loop.rounds = rounds_to_unroll(function_, open_.back(), loop, [&](Value value) {
      return function_[value].op == Op::constant ? std::optional(function_[value].payload) : std::nullopt;
    });
    open_.pop_back();
    if (open_.empty()) return;
    Loop& outer = loops_[index(open_.back())];
    outer.cost += loop.cost * (loop.rounds ? std::max(loop.rounds->trips, 1U) : 1);
    outer.has_rolled_loop |= !loop.rounds || loop.has_rolled_loop;
    outer.has_branches |= loop.has_branches || loop.targets.size() > 1;
    outer.reads_memory |= loop.reads_memory;

    for (const ConstructId target : loop.targets) note_break(outer, target);
  }

  const Function& function_;
  std::vector<Loop> loops_;  // By construct.
  std::vector<ConstructId> open_;
  ConstructId current_ = ConstructId::none;
};

}  // namespace

std::vector<Loop> survey_loops(const Function& function) { return LoopSurvey(function).run(); }

std::optional<Rounds> rounds_to_unroll(const Function& function, ConstructId id, const Loop& loop,
                                       const ConstantLookup& constant) {
  if (!is_reached(function[function[id].end])) return Rounds{};
  const Limits limits = limits_for(function[id], loop);
  std::optional<Rounds> fewest;
  const auto consider = [&](EndCondition end, ConstructId forced_exit) {
    const auto trips = count_trips(function, id, end, fewest ? fewest->trips : limits.trips, constant);
    if (trips) fewest = {*trips, forced_exit};
  };
  for (const ConstructId exit : loop.exits) {
    const std::vector<EndCondition> terms = sufficient_terms(function, function.operand(function[exit].begin, 0));
    for (const EndCondition end : terms) consider(end, terms.size() == 1 ? ConstructId::none : exit);
  }
  if (!fewest && loop.targets.size() == loop.exits.size()) {
    for (const auto [index, exit] : loop.subscripts)
      consider({function.operand(index, 0), function[index].payload}, exit);
  }
  return fewest && fewest->trips * loop.cost <= limits.instructions ? fewest : std::nullopt;
}

}  // namespace vkgraft::opt
