#include <algorithm>

#include "compiler/ir/rebuilder.h"
#include "compiler/ir/uniformity.h"
#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"

// Memory serves the atomics on one address one lane at a time. So a wave combines its operands, one lane applies the
// total, and each lane works out what it would have read had they gone in the order of their lanes.
namespace vkgraft::opt {
namespace {

using namespace ir;

AtomicOp atomic_of(const Instruction& instruction) {
  if (instruction.op == Op::atomic) return instruction.as<MemoryAccess>().atomic;
  return instruction.op == Op::image_write ? instruction.as<ImageAccess>().atomic : AtomicOp::none;
}

// What the atomic does to the value in memory, or nop if a wave's cannot be combined. Float sums depend on their order.
Op operation_of(const Instruction& instruction) {
  if (instruction.type != Type::b32) return Op::nop;
  switch (atomic_of(instruction)) {
    case AtomicOp::add: return Op::iadd;
    case AtomicOp::sub: return Op::isub;
    case AtomicOp::imin: return Op::imin;
    case AtomicOp::umin: return Op::umin;
    case AtomicOp::imax: return Op::imax;
    case AtomicOp::umax: return Op::umax;
    case AtomicOp::bit_and: return Op::bit_and;
    case AtomicOp::bit_or: return Op::bit_or;
    case AtomicOp::bit_xor: return Op::bit_xor;
    default: return Op::nop;
  }
}

size_t data_position(const Instruction& atomic) {
  constexpr size_t kOfMemory = 2;
  return atomic.op == Op::atomic ? kOfMemory : static_cast<size_t>(ImageOperand::data_x);
}

// Finds the atomics that are worth combining.
class AtomicSurvey {
 public:
  struct Facts {
    bool is_combined = false;
    bool has_uniform_data = false;
    bool is_used = false;
  };

  explicit AtomicSurvey(const Function& function)
      : function_(function), uniformity_(analyse_uniformity(function)), facts_(function.size()) {
    // Up to here, the program has picked one lane itself.
    Value single_lane_until = Value::none;
    for (Value at = after(Value::none); index(at) < function.size(); at = after(at)) {
      const Instruction& instruction = function[at];
      for (const Value operand : function.operands(instruction)) facts_[index(operand)].is_used = true;
      if (at < single_lane_until) continue;
      if (instruction.op == Op::if_begin || instruction.op == Op::if_else) {
        single_lane_until = end_of_single_lane(instruction);
      } else if (operation_of(instruction) != Op::nop && has_one_address(at)) {
        facts_[index(at)].is_combined = any_ = true;
        facts_[index(at)].has_uniform_data = is_uniform(function.operand(at, data_position(instruction)), at);
      }
    }
  }

  bool any() const { return any_; }
  const Facts& operator[](Value value) const { return facts_[index(value)]; }

 private:
  bool is_uniform(Value value, Value user) const { return !uniformity_.is_divergent_at(value, user); }

  bool has_one_address(Value atomic) const {
    const Values address = function_.operands(function_[atomic]).first(data_position(function_[atomic]));
    return std::ranges::all_of(address, [&](Value part) { return is_uniform(part, atomic); });
  }

  bool numbers_lanes(Value value) const {
    const auto is_id = [&](Value id) {
      const Op op = function_[id].op;
      return uniformity_.is_divergent(id) && (op == Op::builtin || op == Op::lane_index || op == Op::mask_count);
    };
    return is_id(value) ||
           (function_[value].op == Op::iadd && std::ranges::any_of(function_.operands(function_[value]), is_id));
  }

  // A guess: if it is wrong, the atomics are merely slower.
  Value end_of_single_lane(const Instruction& marker) const {
    const Construct& branch = function_[construct_of(marker)];
    const Instruction& condition = function_[function_.operand(branch.begin, 0)];
    const bool is_then = marker.op == Op::if_begin;
    const bool compares_id =
        condition.op == (is_then ? Op::ieq : Op::ine) &&
        std::ranges::any_of(function_.operands(condition), [&](Value v) { return numbers_lanes(v); });
    if (!compares_id && !(is_then && condition.op == Op::elect)) return Value::none;
    return is_then ? branch.middle : branch.end;
  }

  const Function& function_;
  const Uniformity uniformity_;
  std::vector<Facts> facts_;
  bool any_ = false;
};

class AtomicCombiner : public Rebuilder {
 public:
  AtomicCombiner(const Function& function, Switches switches, const AtomicSurvey& survey)
      : Rebuilder(function, switches), survey_(survey) {}

 private:
  struct Shares {
    Value total;
    Value of_earlier_lanes = Value::none;  // Only needed for the atomic's result.
  };

  Value rewrite(Value old, const Instruction& instruction, Values operands) override {
    if (!survey_[old].is_combined) return copy(instruction, operands);
    if (source.facts.stage != Stage::fragment) return combine(old, operands);
    // What helpers write counts for nothing.
    b.begin_if(b.bit_not(b.emit(Op::is_helper, Type::b1)));
    return value_of_then_side(combine(old, operands));
  }

  Value value_of_then_side(Value value) {
    b.begin_else(value);
    return b.end_if(b.undef(Type::b32));
  }

  Value active_lanes() { return b.emit(Op::ballot, Type::b64, {b.boolean(true)}); }

  Value combine(Value old, Values operands) {
    const Instruction& atomic = source[old];
    const Op op = operation_of(atomic);
    std::vector<Value> changed(operands.begin(), operands.end());
    Value& data = changed[data_position(atomic)];
    const Shares shares = share_out(op == Op::isub ? Op::iadd : op, data, survey_[old]);
    data = shares.total;
    b.begin_if(b.emit(Op::elect, Type::b1));
    const Value read = value_of_then_side(copy(atomic, changed));
    if (!survey_[old].is_used) return b.undef(Type::b32);
    return b.alu(op, b.emit(Op::read_first, Type::b32, {read}), shares.of_earlier_lanes);
  }

  Shares share_out(Op op, Value data, const AtomicSurvey::Facts& facts) {
    const auto reduce = [&](Scan scan) { return b.emit(Op::reduce, Type::b32, {data}, Reduction{op, scan, 0}); };
    if (facts.has_uniform_data && op == Op::iadd) {
      const Value lanes = active_lanes();
      return {b.imul(data, b.alu(Op::bit_count, lanes)), b.imul(data, b.alu(Op::mask_count, lanes))};
    }
    if (!facts.is_used) return {facts.has_uniform_data && op != Op::bit_xor ? data : reduce(Scan::reduce)};
    const Value earlier = reduce(Scan::exclusive);
    const Value last_lane = b.alu(Op::find_umsb, active_lanes());
    return {b.emit(Op::read_lane, Type::b32, {b.alu(op, earlier, data), last_lane}), earlier};
  }

  const AtomicSurvey& survey_;
};

}  // namespace

bool combine_atomics(Function& function, Switches switches) {
  const auto may_combine = [](const Instruction& instruction) { return operation_of(instruction) != Op::nop; };
  const bool has_one_lane = function.facts.stage == Stage::compute && function.facts.invocations() == 1;
  if (!switches[Switch::wave_atomics] || has_one_lane || std::ranges::none_of(function.instructions, may_combine))
    return false;
  const AtomicSurvey survey(function);
  if (survey.any()) function = AtomicCombiner(function, switches, survey).run();
  return survey.any();
}

}  // namespace vkgraft::opt
