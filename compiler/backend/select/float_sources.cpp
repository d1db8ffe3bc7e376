#include "compiler/backend/select/float_sources.h"

namespace vkgraft::backend {

using ir::Op;

SignedValue strip_signs(const Context& context, ir::Value value) {
  SignedValue result{value};
  if (!context.is_on(ir::Switch::modifiers)) return result;
  // Longer chains than this have been folded, unless that is switched off.
  constexpr unsigned kMaxSteps = 3;
  for (unsigned step = 0; step < kMaxSteps; ++step) {
    if (context.made_by(result.value, Op::fneg)) {
      result.neg ^= !result.abs;
    } else if (context.made_by(result.value, Op::fabs)) {
      result.abs = true;
    } else {
      break;
    }
    result.value = context.function.operand(result.value, 0);
  }
  return result;
}

FloatSources& FloatSources::add(SignedValue source) {
  Operand operand = context_.operand(source.value);
  if (operand.is_constant()) {
    const uint64_t sign = uint64_t{1} << (ir::bit_size(context_.type_of(source.value)) - 1);
    const uint64_t bits = operand.bits() & (sign | (sign - 1));
    return add(Operand::constant((source.abs ? bits & ~sign : bits) ^ (source.neg ? sign : 0), operand.dwords));
  }
  if (source.neg) modifiers.neg |= 1U << count_;
  if (source.abs) modifiers.abs |= 1U << count_;
  return add(operand);
}

FloatSources& FloatSources::add(Operand operand) {
  operands_[count_++] = operand;
  return *this;
}

bool will_be_fused(const Context& context, ir::Value product) {
  return context.is_on(ir::Switch::contract) && context.made_by(product, Op::fmul) &&
         context.function[product].as<ir::FloatFlags>().exact == 0 && !context.survey[product].has_unfusable_use;
}

}  // namespace vkgraft::backend
