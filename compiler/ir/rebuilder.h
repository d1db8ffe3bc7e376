#pragma once

#include <vector>

#include "compiler/ir/builder.h"

namespace vkgraft::ir {

// Emits a function again through a Builder. A pass derives from it and overrides rewrite():
//
//   Value rewrite(Value old, const Instruction& instruction, Values operands) override {
//     if (instruction.op != Op::fdiv) return copy(instruction, operands);
//     return b.fmul(operands[0], b.alu(Op::frcp, operands[1]));
//   }
//
// Used as it is, it folds what has become constant and drops what has become unreachable.
class Rebuilder {
 public:
  // A function is `simplified` if it comes from a builder and nothing has patched it since. The rules then run only
  // near what the pass changes.
  enum class Source : uint8_t { unknown, simplified };

  Rebuilder(const Function& function, Switches switches, Source state = Source::unknown);
  virtual ~Rebuilder() = default;

  // A pass may emit a prologue before walk(), and an epilogue between that and b.finish().
  void walk();
  Function run() {
    walk();
    return b.finish();
  }

  const Function& source;
  Builder b;  // Starts with the source's facts, locals and constant data.

 protected:
  // Gives the new value of each reachable instruction but constants, undefs, markers and phis; Value::none if it has no
  // result. The operands are new values already, and b.float_flags are the instruction's. It may open and close
  // constructs of its own.
  virtual Value rewrite(Value old, const Instruction& instruction, Values operands);

  // For passes that change phis: what a marker or break passes to those of a construct, and what becomes of the values
  // that arrive there. receive() returns the instruction after the phis.
  virtual Values pass(ConstructId /*to*/, const Instruction& from) { return mapped_operands(from); }
  virtual Value receive(Value marker, Values values) { return map_phis(marker, values); }

  Value copy(const Instruction& instruction, Values operands) {
    if (&instruction == settled_) return b.emit_as_is(instruction.op, instruction.type, operands, instruction.payload);
    return b.emit(instruction.op, instruction.type, operands, instruction.payload);
  }
  Value mapped(Value old) {
    const Value value = mappings_[index(old)].value;
    return value != Value::none || old == Value::none ? value : map_floating(old);
  }

  // For passes that change the walk itself: step() emits one instruction of any kind and returns the next to visit.
  Value step(Value old);
  void set_mapped(Value old, Value value) {
    mappings_[index(old)] = {value, b.op(value) == Op::phi ? 0 : kPatternDepth};
  }
  Values mapped_operands(const Instruction& instruction);  // Lasts until the next call, or the next step().
  Value map_phis(Value marker, Values values);             // Returns the instruction after them.
  ConstructId& mapped(ConstructId old_block) { return blocks_[index(old_block)]; }

 private:
  static constexpr unsigned kPatternDepth = 3;

  struct Mapping {
    Value value;
    unsigned change;  // Through how many more levels of users a pattern could see that it changed.
  };

  Value map_floating(Value old);
  Value step_structure(Value old, const Instruction& instruction);

  ZeroedArray<Mapping> mappings_;
  ZeroedArray<ConstructId> blocks_;
  std::vector<Value> operands_;
  unsigned least_change_;
  const Instruction* settled_ = nullptr;
};

}  // namespace vkgraft::ir
