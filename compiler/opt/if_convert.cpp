#include <algorithm>

#include "compiler/ir/rebuilder.h"
#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"

namespace vkgraft::opt {
namespace {

using namespace ir;

// The instructions of both sides together. A divergent branch costs about this many in exec masks and jumps.
constexpr uint32_t kMaxCost = 8;
constexpr uint32_t kMaxRequestedCost = 256;
constexpr uint32_t kNever = 1 << 20;

uint32_t speculation_cost(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::fneg:
    case Op::fabs:
    case Op::fsat:
    case Op::bit_not:
    case Op::demote:
    case Op::terminate: return 0;
    case Op::phi: return 1;
    default: break;
  }
  const Effect effect = info(instruction.op).effect;
  if (effect == Effect::floating) return 0;
  if (effect != Effect::pure) return kNever;
  return instruction.op <= Op::bitcast || instruction.op == Op::trunc ? 0 : 1;
}

// Descriptors stay apart: a select of two would make an access with them divergent.
bool merges_tuples(const Function& function, const Construct& branch) {
  for (unsigned i = 0; i < branch.phi_count; ++i) {
    if (is_tuple(function[after(branch.end, 1 + i)].type)) return true;
  }
  return false;
}

std::vector<bool> choose_branches(const Function& function) {
  std::vector<bool> chosen(function.constructs.size());
  std::vector<uint32_t> costs = {0};
  for (const Instruction& instruction : function.instructions) {
    uint32_t cost = 0;
    if (instruction.op == Op::if_begin) {
      costs.push_back(0);
    } else if (instruction.op == Op::if_end) {
      const Construct& branch = function[construct_of(instruction)];
      const uint32_t limit = branch.hint == ControlHint::flatten_or_unroll ? kMaxRequestedCost
                             : branch.hint == ControlHint::keep            ? 0
                                                                           : kMaxCost;
      const bool converts = costs.back() <= limit && !merges_tuples(function, branch);
      chosen[index(construct_of(instruction))] = converts;
      cost = converts ? costs.back() : kNever;
      costs.pop_back();
    } else if (instruction.op != Op::if_else) {
      cost = speculation_cost(instruction);
    }
    costs.back() = std::min(costs.back() + cost, kNever);
  }
  return chosen;
}

class Converter : public Rebuilder {
 public:
  Converter(const Function& function, Switches switches, std::vector<bool> chosen)
      : Rebuilder(function, switches, Source::simplified), chosen_(std::move(chosen)) {}

  Function convert() {
    for (Value at = after(Value::none); index(at) < source.size();) {
      const Instruction& instruction = source[at];
      const bool is_marker = instruction.op >= Op::if_begin && instruction.op <= Op::if_end;
      at = is_marker && chosen_[index(construct_of(instruction))] ? flatten(at, instruction) : step(at);
    }
    return b.finish();
  }

 private:
  struct Side {
    Value condition;
    bool is_else;
    Value active = Value::none;  // Made when a kill needs it.
  };

  Value flatten(Value at, const Instruction& marker) {
    if (marker.op == Op::if_begin) {
      sides_.push_back({mapped(source.operand(at, 0)), false});
      return after(at);
    }
    const Value condition = sides_.back().condition;
    if (marker.op == Op::if_else) {
      sides_.back() = {condition, true};
      return after(at);
    }
    sides_.pop_back();
    const Construct& branch = source[construct_of(marker)];
    for (unsigned i = 0; i < branch.phi_count; ++i) {
      set_mapped(after(at, 1 + i),
                 b.select(condition, mapped(source.operand(branch.middle, i)), mapped(source.operand(at, i))));
    }
    return branch.next();
  }

  Value active_lanes() {
    size_t known = sides_.size();
    while (known > 0 && sides_[known - 1].active == Value::none) --known;
    for (; known < sides_.size(); ++known) {
      Side& side = sides_[known];
      side.active = side.is_else ? b.bit_not(side.condition) : side.condition;
      if (known > 0) side.active = b.bit_and(sides_[known - 1].active, side.active);
    }
    return sides_.back().active;
  }

  Value rewrite(Value /*old*/, const Instruction& instruction, Values operands) override {
    if (sides_.empty() || info(instruction.op).effect != Effect::write) return copy(instruction, operands);
    return b.emit(instruction.op, Type::none, {b.bit_and(active_lanes(), operands[0])});
  }

  std::vector<bool> chosen_;
  std::vector<Side> sides_;
};

}  // namespace

bool convert_branches(Function& function, Switches switches) {
  if (!switches[Switch::if_convert] || function.constructs.size() == 1) return false;
  std::vector<bool> chosen = choose_branches(function);
  if (std::find(chosen.begin(), chosen.end(), true) == chosen.end()) return false;
  function = Converter(function, switches, std::move(chosen)).convert();
  return true;
}

}  // namespace vkgraft::opt
