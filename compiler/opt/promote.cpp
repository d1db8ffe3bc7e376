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
      : Rebuilder(function, switches), slots_(slots), present_(slots.count()) {}

  Function promote() {
    for (Value old = after(Value::none); index(old) < source.size();) {
      const Instruction& instruction = source[old];
      if (info(instruction.op).effect == Effect::structure) {
        old = step_structure(old, instruction);
      } else {
        old = is_local_access(instruction.op) && access(old, instruction) ? after(old) : step(old);
      }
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

  Values passed_to(ConstructId id, const Instruction& instruction) {
    if (!b.reachable()) return {};
    const Values own = mapped_operands(instruction);
    passed_.assign(own.begin(), own.end());
    for (const uint32_t slot : slots_.merged(id)) passed_.push_back(read(slot, slots_.type(slot)));
    return passed_;
  }

  // A slot that gets no phi must not keep a value from one path only.
  Value receive(Value marker, ConstructId id, Values values) {
    if (source[id].kind != ConstructKind::loop) {
      for (const uint32_t slot : slots_.written(id)) present_[slot] = Value::none;
    }
    unsigned position = source[id].phi_count;
    if (b.reachable()) {
      for (const uint32_t slot : slots_.merged(id)) present_[slot] = values[position++];
    }
    return map_phis(marker, values);
  }

  void restore_for_else(ConstructId id) {
    const auto written = slots_.written(id);
    const size_t first = before_branch_.size() - written.size();
    for (size_t i = 0; i < written.size(); ++i) present_[written[i]] = before_branch_[first + i];
    before_branch_.resize(first);
  }

  Value step_structure(Value old, const Instruction& instruction) {
    if (instruction.op == Op::block_break) {
      b.break_to(mapped(target_of(instruction)), passed_to(target_of(instruction), instruction));
      return after(old);
    }
    const ConstructId id = construct_of(instruction);
    if (old == source[id].begin && !b.reachable()) return step(old);
    switch (instruction.op) {
      case Op::if_begin:
        for (const uint32_t slot : slots_.written(id)) before_branch_.push_back(present_[slot]);
        return step(old);
      case Op::if_else:
        b.begin_else(passed_to(id, instruction));
        restore_for_else(id);
        return after(old);
      case Op::if_end: return receive(old, id, b.end_if(passed_to(id, instruction)));
      case Op::loop_begin: return receive(old, id, b.begin_loop(passed_to(id, instruction), source[id].hint));
      case Op::loop_end: b.end_loop(passed_to(id, instruction)); return after(old);
      case Op::block_end: return receive(old, id, b.end_block(passed_to(id, instruction)));
      default: return step(old);
    }
  }

  const LocalSlots& slots_;
  std::vector<Value> present_;
  std::vector<Value> before_branch_;
  std::vector<Value> passed_;
};

}  // namespace

bool promote_locals(Function& function, Switches switches) {
  const LocalSlots slots(function);
  if (!slots.any()) return false;
  function = Promoter(function, switches, slots).promote();
  return true;
}

}  // namespace vkgraft::opt
