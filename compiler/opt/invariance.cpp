#include <algorithm>

#include "compiler/ir/fold.h"
#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"

namespace vkgraft::opt {
namespace {

using namespace ir;

bool is_invariant_output(const Instruction& instruction) {
  return instruction.op == Op::store_output && instruction.as<InterfaceSlot>().invariant;
}

bool accesses_scratch(const Instruction& instruction, Op op) {
  return instruction.op == op && instruction.as<MemoryAccess>().space == Space::scratch;
}

// Follows operands, what reaches phis and scratch memory, and the conditions that choose among those.
class Propagation {
 public:
  explicit Propagation(Function& function) : function_(function), seen_(function.size()), around_(function.size()) {}

  void run() {
    ConstructId current = ConstructId::none;
    for (Value at = after(Value::none); index(at) < function_.size(); at = after(at)) {
      const Instruction& instruction = function_[at];
      around_[index(at)] = current;
      if (is_invariant_output(instruction)) reach(at);
      if (accesses_scratch(instruction, Op::store)) scratch_stores_.push_back(at);
      if (instruction.op == Op::if_begin || instruction.op == Op::loop_begin || instruction.op == Op::block_begin) {
        current = construct_of(instruction);
      } else if (at == function_[current].end) {
        current = function_[current].parent;
      }
    }
    while (!work_.empty()) {
      const Value value = work_.back();
      work_.pop_back();
      visit(value);
    }
  }

 private:
  void reach(Value value) {
    if (value == Value::none || seen_[index(value)]) return;
    seen_[index(value)] = true;
    work_.push_back(value);
  }

  void visit(Value value) {
    Instruction& instruction = function_[value];
    if (has_float_flags(instruction.op)) instruction.payload |= to_bits(FloatFlags{1, 0, 0});
    if (instruction.op == Op::phi) {
      const auto phi = instruction.as<Phi>();
      for_each_incoming(function_, function_[phi.construct], [&](Value from) {
        reach(function_.operand(from, phi.position));
        reach(from);
      });
    } else if (instruction.op == Op::block_begin) {
      for_each_break(function_, function_[construct_of(instruction)], [&](Value from) { reach(from); });
    }
    const bool is_structure = info(instruction.op).effect == Effect::structure;
    if (is_structure || instruction.op == Op::store) reach(function_[around_[index(value)]].begin);
    if (!is_structure || instruction.op == Op::if_begin) {
      for (const Value operand : function_.operands(instruction)) reach(operand);
    }
    if (accesses_scratch(instruction, Op::load)) {
      for (const Value store : scratch_stores_) reach(store);
      scratch_stores_.clear();
    }
  }

  Function& function_;
  std::vector<bool> seen_;
  std::vector<ConstructId> around_;
  std::vector<Value> work_;
  std::vector<Value> scratch_stores_;
};

}  // namespace

bool has_invariant_output(const Function& function) {
  return std::any_of(function.instructions.begin(), function.instructions.end(), is_invariant_output);
}

void propagate_invariance(Function& function) {
  Propagation(function).run();
  function.facts.invariance_propagated = true;
}

}  // namespace vkgraft::opt
