#include <algorithm>

#include "compiler/ir/rebuilder.h"
#include "compiler/ir/unsupported.h"
#include "compiler/opt/local_slots.h"

#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"

// One walk that carries each slot's present value. Where paths meet, those of the slots that LocalSlots names are
// passed along behind the construct's own phis.
namespace vkgraft::opt {
namespace {

using namespace ir;

class Promoter : public Rebuilder {
 public:
  Promoter(const Function& function, Switches switches, const LocalSlots& slots)
      : Rebuilder(function, switches, Source::simplified), slots_(slots), present_(slots.count()) {}

  Function promote() {
    for (Value old = after(Value::none); index(old) < source.size();) {
      const Instruction& instruction = source[old];
      const bool splits = instruction.op == Op::if_begin && b.reachable();
      old = is_local_access(instruction.op) && access(old, instruction) ? after(old) : step(old);
      if (splits) save_for_else(construct_of(instruction));
      if (instruction.op == Op::if_else) restore_for_else(construct_of(instruction));
    }
    return b.finish();
  }

 private:
  bool access(Value old, const Instruction& instruction) {
    const uint32_t slot = slots_.slot_of(instruction);
    if (slot == LocalSlots::kNotPromoted || !b.reachable()) return false;
    if (instruction.op == Op::load_local) {
      set_mapped(old, read(slot, instruction.type));
    } else if (slot != LocalSlots::kOutside) {
      present_[slot] = mapped(source.operand(old, 1));
    }
    return true;
  }

  Value read(uint32_t slot, Type type) {
    const Value value = present_[slot];
    if (value == Value::none) return b.undef(type);
    if (b.type(value) != type) throw InvalidInput("a variable is used with two types");
    return value;
  }

  Values pass(ConstructId id, const Instruction& instruction) override {
    const Values own = mapped_operands(instruction);
    passed_.assign(own.begin(), own.end());
    for (const uint32_t slot : slots_.merged(id)) passed_.push_back(read(slot, slots_.type(slot)));
    return passed_;
  }

  // A slot that gets no phi must not keep a value from one path only.
  Value receive(Value marker, Values values) override {
    const ConstructId id = construct_of(source[marker]);
    if (source[id].kind != ConstructKind::loop) {
      for (const uint32_t slot : slots_.written(id)) present_[slot] = Value::none;
    }
    unsigned position = source[id].phi_count;
    if (b.reachable()) {
      for (const uint32_t slot : slots_.merged(id)) present_[slot] = values[position++];
    }
    return map_phis(marker, values);
  }

  void save_for_else(ConstructId id) {
    for (const uint32_t slot : slots_.written(id)) before_branch_.push_back(present_[slot]);
  }

  void restore_for_else(ConstructId id) {
    const auto written = slots_.written(id);
    const size_t first = before_branch_.size() - written.size();
    for (size_t i = 0; i < written.size(); ++i) present_[written[i]] = before_branch_[first + i];
    before_branch_.resize(first);
  }

  const LocalSlots& slots_;
  std::vector<Value> present_;
  std::vector<Value> before_branch_;
  std::vector<Value> passed_;
};

}  // namespace

bool promote_locals(Function& function, Switches switches) {
  if (function.locals.empty()) return false;
  const auto is_load = [](const Instruction& instruction) { return instruction.op == Op::load_local; };
  if (std::ranges::none_of(function.instructions, is_load)) {  // The stores are dead code, and need no rebuild.
    for (Instruction& instruction : function.instructions) {
      if (instruction.op == Op::store_local) instruction = {};
    }
    function.locals.clear();
    return true;
  }
  const LocalSlots slots(function);
  if (!slots.any()) return false;
  function = Promoter(function, switches, slots).promote();
  if (std::ranges::none_of(function.instructions, [](const Instruction& left) { return is_local_access(left.op); }))
    function.locals.clear();
  return true;
}

}  // namespace vkgraft::opt
