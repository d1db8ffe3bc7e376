#include <algorithm>
#include <vector>

#include "compiler/opt/steps.h"

// a*t + b*t becomes (a + b)*t, whose addition and multiplication can both fuse with their neighbours. It pays only if
// nothing else needs the products, which the builder's rules cannot know. The instructions change where they stand.
namespace vkgraft::opt {
namespace {

using namespace ir;

class Factoriser {
 public:
  explicit Factoriser(Function& function) : function_(function) {}

  bool run() {
    bool changed = false;
    for (Value at = after(Value::none); index(at) < function_.size(); at = after(at)) {
      // The sum of two halves overflows too easily without their factor.
      if (is_plain(at, Op::fadd) && function_[at].type != Type::b16) changed |= take_out_factor(at);
    }
    return changed;
  }

 private:
  bool is_plain(Value value, Op op) const { return function_[value].op == op && function_[value].payload == 0; }
  Value* operands(Value value) { return &function_.operand_pool[function_[value].first_operand]; }

  bool has_one_use(Value value) {
    if (uses_.empty()) {
      uses_.resize(function_.size());
      for (const Value operand : function_.operand_pool) uses_[index(operand)] += uses_[index(operand)] < 2;
    }
    return uses_[index(value)] == 1;
  }

  void replace(Value value, Op op, Value first, Value second) {
    function_[value].op = op;
    operands(value)[0] = first;
    operands(value)[1] = second;
  }

  bool take_out_factor(Value sum) {
    const Value left = operands(sum)[0];
    const Value right = operands(sum)[1];
    if (!is_plain(left, Op::fmul) || !is_plain(right, Op::fmul)) return false;
    for (unsigned i = 0; i < 2; ++i) {
      for (unsigned k = 0; k < 2; ++k) {
        const Value factor = operands(left)[i];
        if (factor != operands(right)[k] || !has_one_use(left) || !has_one_use(right)) continue;
        // The later product has both operands before it.
        const Value inner = std::max(left, right);
        replace(inner, Op::fadd, operands(left)[1 - i], operands(right)[1 - k]);
        replace(sum, Op::fmul, inner, factor);
        return true;
      }
    }
    return false;
  }

  Function& function_;
  std::vector<uint8_t> uses_;  // Up to 2. Counted when first needed.
};

}  // namespace

bool take_out_factors(Function& function, Switches switches) {
  return switches[Switch::reassociate] && function.facts.may_reassociate() && Factoriser(function).run();
}

}  // namespace vkgraft::opt
