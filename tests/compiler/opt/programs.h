#pragma once

#include <algorithm>

#include "compiler/ir/builder.h"

// Helpers for writing small functions in tests.
namespace vkgraft::test {

inline ir::Switches all_switches_off() {
  ir::Switches switches;
  for (unsigned i = 0; i < static_cast<unsigned>(ir::Switch::count); ++i)
    switches.set(static_cast<ir::Switch>(i), false);
  return switches;
}

inline ir::Value argument(ir::Builder& b, uint16_t number, ir::Type type = ir::Type::b32, bool is_vector = true) {
  return b.emit(ir::Op::argument, type, {}, ir::Argument{number, is_vector});
}

inline ir::Value buffer_descriptor(ir::Builder& b) { return argument(b, 0, ir::Type::dwords4, false); }

inline void store_result(ir::Builder& b, ir::Value value, uint32_t offset = 0) {
  if (b.type(value) == ir::Type::b1) value = b.select(value, b.u32(1), b.u32(0));
  const auto alignment = static_cast<uint8_t>(std::min(bit_size(b.type(value)) / 8, 4U));
  b.emit(ir::Op::store, ir::Type::none, {buffer_descriptor(b), ir::Value::none, value},
         ir::MemoryAccess{offset, ir::Space::buffer, {}, alignment, {}});
}

inline long count(const ir::Function& function, ir::Op op) {
  return std::count_if(function.instructions.begin(), function.instructions.end(),
                       [&](const ir::Instruction& instruction) { return instruction.op == op; });
}

}  // namespace vkgraft::test
