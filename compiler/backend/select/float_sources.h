#pragma once

#include <bit>

#include "compiler/backend/select/context.h"

namespace vkgraft::backend {

constexpr Operand single(float value) { return Operand::constant(std::bit_cast<uint32_t>(value)); }

// A value behind the negations and absolute values that a source modifier can apply.
struct SignedValue {
  ir::Value value = ir::Value::none;
  bool neg = false;
  bool abs = false;
};

SignedValue strip_signs(const Context& context, ir::Value value);

// The sources of a float instruction, with their modifiers.
class FloatSources {
 public:
  explicit FloatSources(Context& context) : context_(context) {}

  FloatSources& add(ir::Value value) { return add(strip_signs(context_, value)); }
  FloatSources& add(SignedValue source);
  FloatSources& add(Operand operand);

  std::span<const Operand> operands() const { return {operands_.data(), count_}; }
  Operand emit(Opcode opcode) { return context_.alu(opcode, operands(), modifiers); }

  isa::Modifiers modifiers;

 private:
  Context& context_;
  std::array<Operand, 3> operands_;
  unsigned count_ = 0;
};

// Whether every use of the multiplication is an addition that may absorb it.
bool will_be_fused(const Context& context, ir::Value product);

}  // namespace vkgraft::backend
