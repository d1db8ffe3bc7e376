#pragma once

#include <optional>

#include "compiler/ir/ir.h"

// Which accesses can reach the same bytes.
namespace vkgraft::ir {

// The bytes of a load, a store or an atomic.
struct Place {
  Space space;
  Value base;
  Value varying;   // The offset operand without a constant that is added to it.
  int64_t offset;  // From `varying`.
  uint32_t bytes;

  int64_t end() const { return offset + bytes; }
  bool operator==(const Place&) const = default;
};

Place place_of(const Function& function, std::span<const Value> operands, const MemoryAccess& access, Type type);
Place place_of(const Function& function, const Instruction& access);

// The set and the binding that a buffer or an image comes from, as one number. Nothing if that is chosen at run time,
// if it is lowered already, or if the shader's bindings may share memory.
std::optional<uint64_t> own_binding(const Function& function, Value descriptor);

// Given that the two varying offsets differ by a multiple of 2 to the power of `stride_bits`. Offsets wrap at 32 bits.
bool may_overlap(const Place& a, const Place& b, unsigned stride_bits);

}  // namespace vkgraft::ir
