#include <algorithm>
#include <vector>

#include "compiler/ir/memory.h"
#include "compiler/ir/zeroed_array.h"
#include "compiler/opt/passes.h"
#include "compiler/opt/structure.h"

// Everything is dead until something that must stay needs it. A construct lives if anything in it does, and a break
// lives if its target does. A construct's first marker stands for all of its markers.
namespace vkgraft::opt {
namespace {

using namespace ir;

bool must_stay(const Instruction& instruction) {
  return info(instruction.op).effect == Effect::write || memory_flags(instruction).is_volatile;
}

// One sweep from the back. What a back edge or a block revives behind the sweep goes on a stack.
class Liveness {
 public:
  explicit Liveness(const Function& function) : function_(function), live_(function.size()), around_(function.size()) {}

  ZeroedArray<bool> run() {
    std::vector<Value> leaves_to(function_.constructs.size(), static_cast<Value>(UINT32_MAX));  // The outermost target.
    ConstructId current = ConstructId::none;
    for (uint32_t at = function_.size() - 1; (at = sweep_plain_code(at, function_[current].begin)) > 0; --at) {
      sweep_ = static_cast<Value>(at);
      const Instruction& instruction = function_[sweep_];
      if (instruction.op == Op::block_break) {
        Value& outermost = leaves_to[index(current)];
        outermost = std::min(outermost, function_[target_of(instruction)].begin);
      } else if (sweep_ == function_[current].begin) {
        const Value outermost = leaves_to[index(current)];
        live_[at] |= instruction.op == Op::loop_begin && outermost > sweep_;  // It never ends.
        current = function_[current].parent;
        leaves_to[index(current)] = std::min(leaves_to[index(current)], outermost);
      } else if (instruction.op != Op::phi) {
        current = construct_of(instruction);
      }
      around_[at] = function_[current].begin;
      if (!live_[at]) continue;
      for (visit(sweep_); !revived_.empty();) {
        const Value value = revived_.back();
        revived_.pop_back();
        visit(value);
      }
    }
    return std::move(live_);
  }

 private:
  // The common case: all that an instruction needs lies ahead of the sweep. Returns the marker or phi that ends it.
  uint32_t sweep_plain_code(uint32_t at, Value construct) {
    const Instruction* const instructions = function_.instructions.data();
    const Value* const pool = function_.operand_pool.data();
    bool* const live = live_.data();
    bool any_live = false;
    for (; at > 0; --at) {
      const Instruction& instruction = instructions[at];
      const Effect effect = info(instruction.op).effect;
      if (effect == Effect::structure) break;
      around_[at] = construct;
      if (!live[at] && (effect < Effect::read || !must_stay(instruction))) continue;
      live[at] = true;
      any_live |= effect != Effect::floating;
      for (const Value operand : std::span(pool + instruction.first_operand, instruction.operand_count))
        live[index(operand)] = true;
    }
    live[index(construct)] |= any_live;
    return at;
  }

  void need(Value value) {
    if (value > sweep_ && !live_[index(value)]) revived_.push_back(value);
    live_[index(value)] = true;
  }

  void visit(Value value) {
    const Instruction& instruction = function_[value];
    const Effect effect = info(instruction.op).effect;
    if (effect == Effect::floating) return;
    need(around_[index(value)]);
    if (effect != Effect::structure || instruction.op == Op::if_begin) {
      for (const Value operand : function_.operands(instruction)) need(operand);
    } else if (instruction.op == Op::block_begin) {
      for_each_break(function_, function_[construct_of(instruction)], [&](Value from) { need(from); });
    } else if (instruction.op == Op::phi) {
      const auto phi = instruction.as<Phi>();
      need(function_[phi.construct].begin);
      for_each_incoming(function_, function_[phi.construct],
                        [&](Value from) { need(function_.operand(from, phi.position)); });
    }
  }

  const Function& function_;
  ZeroedArray<bool> live_;
  ZeroedArray<Value> around_;  // The first marker of the construct around each instruction.

  std::vector<Value> revived_;
  Value sweep_ = Value::none;
};

class Compactor {
 public:
  Compactor(Function& function, ZeroedArray<bool> live)
      : function_(function),
        live_(std::move(live)),
        values_(function.size()),
        ids_(function.constructs.size()),
        old_pool_(function.operand_pool) {
    old_constructs_.swap(function.constructs);
    function.constructs.reserve(old_constructs_.size());
    function.constructs.emplace_back();
  }

  void run() {
    for (uint32_t at = 1; (at = keep_plain_code(at)) < values_.size(); ++at) {
      const Instruction& instruction = function_.instructions[at];
      if (instruction.op <= Op::block_end) {
        keep_marker(static_cast<Value>(at), instruction);
      } else if (live_[at]) {
        values_[at] = keep_join(instruction);
      }
    }
    function_.operand_pool.resize(next_.operand);
    function_.instructions.resize(next_.instruction);
  }

 private:
  // Where the next instruction that stays goes, and its operands.
  struct Cursor {
    uint32_t instruction = 1;
    uint32_t operand = 0;
  };

  Value keep(const Instruction& instruction, Cursor& next) {
    const std::span from(old_pool_.data() + instruction.first_operand, instruction.operand_count);
    Instruction& kept = function_.instructions[next.instruction] = instruction;
    kept.first_operand = next.operand;
    for (const Value operand : from) function_.operand_pool[next.operand++] = values_[index(operand)];
    return static_cast<Value>(next.instruction++);
  }
  Value keep(const Instruction& instruction) { return keep(instruction, next_); }

  // Returns the marker, break or phi that ends it.
  uint32_t keep_plain_code(uint32_t at) {
    Cursor next = next_;
    for (const size_t size = values_.size(); at < size; ++at) {
      const Instruction& instruction = function_.instructions[at];
      if (instruction.op >= Op::if_begin && instruction.op <= Op::phi) break;
      if (live_[at]) values_[at] = keep(instruction, next);
    }
    next_ = next;
    return at;
  }

  // Keeps only the operands that are passed to live phis.
  Value keep_passing(Instruction instruction, Value phis) {
    Value* operands = old_pool_.data() + instruction.first_operand;
    unsigned kept = 0;
    for (unsigned i = 0; i < instruction.operand_count; ++i) {
      if (live_[index(phis) + i]) operands[kept++] = operands[i];
    }
    instruction.operand_count = kept;
    return keep(instruction);
  }

  Value keep_join(Instruction instruction) {
    if (instruction.op == Op::block_break) {
      const ConstructId old = target_of(instruction);
      Construct& block = function_[ids_[index(old)]];
      instruction.payload = to_bits(Break{ids_[index(old)], block.last_break});
      return block.last_break = keep_passing(instruction, first_phi(old_constructs_[index(old)]));
    }
    const ConstructId id = ids_[index(instruction.as<Phi>().construct)];
    instruction.payload = to_bits(Phi{id, function_[id].phi_count++});
    return keep(instruction);
  }

  void keep_marker(Value at, Instruction instruction) {
    auto marker = instruction.as<Marker>();
    const Construct& old = old_constructs_[index(marker.construct)];
    const bool does_nothing = old.kind == ConstructKind::block && old.last_break == Value::none && old.phi_count == 0;
    if (!live_[index(old.begin)] || does_nothing) return;
    ConstructId& id = ids_[index(marker.construct)];
    if (at == old.begin) {
      id = static_cast<ConstructId>(function_.constructs.size());
      function_.constructs.push_back({.kind = old.kind, .hint = old.hint, .parent = current_});
      current_ = id;
    }
    marker.construct = id;
    instruction.payload = to_bits(marker);
    const Value kept = instruction.op == Op::if_begin ? keep(instruction) : keep_passing(instruction, first_phi(old));
    Construct& construct = function_[id];
    (at == old.begin ? construct.begin : at == old.end ? construct.end : construct.middle) = kept;
    if (at == old.end) current_ = construct.parent;
  }

  Function& function_;
  ZeroedArray<bool> live_;
  ZeroedArray<Value> values_;
  ZeroedArray<ConstructId> ids_;
  std::vector<Value> old_pool_;
  std::vector<Construct> old_constructs_;
  ConstructId current_ = ConstructId::none;
  Cursor next_;
};

}  // namespace

void remove_dead_code(Function& function) { Compactor(function, Liveness(function).run()).run(); }

}  // namespace vkgraft::opt
