#pragma once

#include "compiler/ir/ir.h"
#include "compiler/isa/opcode.h"

namespace vkgraft::backend {

// The instructions that do an IR operation by themselves, by the type of its first operand.
struct AluRow {
  enum Trait : uint8_t {
    plain = 0,
    reversed = 1,   // The vector forms take their two sources in the other order.
    saturates = 2,  // With the clamp bit.
    low_bits = 4,   // The low half of the result depends on the low halves alone, so scalar32 serves b16 too.
    bitwise = 8,    // Each bit on its own.
  };

  ir::Op op = ir::Op::nop;
  uint8_t traits = plain;
  isa::Opcode vector32 = isa::Opcode::invalid;
  isa::Opcode vector16 = isa::Opcode::invalid;
  isa::Opcode vector64 = isa::Opcode::invalid;
  isa::Opcode packed = isa::Opcode::invalid;
  isa::Opcode scalar32 = isa::Opcode::invalid;
  isa::Opcode scalar64 = isa::Opcode::invalid;

  bool is(Trait trait) const { return (traits & trait) != 0; }
  isa::Opcode vector(ir::Type type) const;
  isa::Opcode scalar(ir::Type type) const;
};

// All invalid for an operation that has no row.
const AluRow& alu_row(ir::Op op);

}  // namespace vkgraft::backend
