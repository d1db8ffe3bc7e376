#pragma once

#include "compiler/ir/ir.h"
#include "compiler/isa/opcode.h"

// The opcodes of memory accesses. Each function gives Opcode::invalid where the hardware has none.
namespace vkgraft::backend {

inline constexpr uint32_t kMaxScalarOffset = (1U << 20) - 1;

isa::Opcode load_opcode(ir::Space space, unsigned bytes);
isa::Opcode store_opcode(ir::Space space, unsigned bytes);
isa::Opcode scalar_load_opcode(ir::Space space, unsigned dwords);
isa::Opcode atomic_opcode(ir::Space space, ir::AtomicOp op, bool is_wide, bool returns);

}  // namespace vkgraft::backend
