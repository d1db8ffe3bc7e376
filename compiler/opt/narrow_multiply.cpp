#include <algorithm>

#include "compiler/ir/rebuilder.h"
#include "compiler/opt/steps.h"

// This comes last, since the algebraic rules and the splitting of addresses know only imul.
namespace vkgraft::opt {
namespace {

using namespace ir;

bool is_multiply(const Instruction& instruction) { return instruction.op == Op::imul && instruction.type == Type::b32; }

class Narrower : public Rebuilder {
 public:
  using Rebuilder::Rebuilder;

 private:
  bool fits_unsigned(Value value) const { return b.upper_bound(value) < 1 << 24; }

  bool fits_signed(Value value) const {
    if (b.upper_bound(value) < 1 << 23) return true;
    switch (b.op(value)) {
      case Op::constant: return b.upper_bound(value) >= 0U - (1 << 23);
      case Op::sext: return true;
      case Op::sbfe: return b.upper_bound(b.operand(value, 2)) <= 24;
      case Op::ashr: return (b.constant_bits(b.operand(value, 1)).value_or(0) & 31) >= 8;
      default: return false;
    }
  }

  Value rewrite(Value /*old*/, const Instruction& instruction, Values operands) override {
    if (!is_multiply(instruction)) return copy(instruction, operands);
    if (fits_unsigned(operands[0]) && fits_unsigned(operands[1])) return b.emit(Op::umul24, Type::b32, operands);
    if (fits_signed(operands[0]) && fits_signed(operands[1])) return b.emit(Op::imul24, Type::b32, operands);
    return copy(instruction, operands);
  }
};

}  // namespace

bool narrow_multiplies(Function& function, Switches switches) {
  if (!switches[Switch::narrow_multiply] ||
      std::none_of(function.instructions.begin(), function.instructions.end(), is_multiply))
    return false;
  function = Narrower(function, switches).run();
  return true;
}

}  // namespace vkgraft::opt
