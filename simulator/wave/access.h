#pragma once

#include <cstdint>

#include "compiler/isa/opcode.h"

namespace vkgraft::simulator {

enum class Atomic : uint8_t {
  none,
  swap,
  compare_swap,
  float_compare_swap,
  add,
  subtract,
  subtract_reversed,
  subtract_clamped,
  increment,
  decrement,
  signed_min,
  signed_max,
  unsigned_min,
  unsigned_max,
  bit_and,
  bit_or,
  bit_xor,
  mask_or,
  float_add,
  float_min,
  float_max,
};

enum class RegisterPart : uint8_t { whole, low_half, high_half };

// What a memory instruction moves, in each lane. All kinds of memory spell this out in their opcodes' names.
struct Access {
  unsigned words() const { return (bytes + 3) / 4; }
  unsigned word_bytes() const { return bytes < 4 ? bytes : 4; }
  unsigned shift() const { return part == RegisterPart::high_half ? 16 : 0; }
  uint32_t loaded_bits() const { return part == RegisterPart::whole ? ~0u : 0xffffu << shift(); }
  uint32_t stored_bits() const { return bytes < 4 ? ((1u << bytes * 8) - 1) << shift() : ~0u; }
  // From memory's bytes to a register's bits.
  uint32_t to_register(uint32_t raw) const {
    const unsigned unused = 32 - word_bytes() * 8;
    return (is_signed ? static_cast<int32_t>(raw << unused) >> unused : raw) << shift();
  }

  uint8_t bytes = 0;     // At each address. 0 for a typed access.
  uint8_t channels = 0;  // Of a typed access.
  bool is_signed = false;
  RegisterPart part = RegisterPart::whole;  // In a typed access, anything else means 16 bits a channel.
  Atomic atomic = Atomic::none;
  uint8_t offset_scale = 0;  // Of an LDS instruction with two addresses: the elements in a unit of their offsets.
};

Access describe_access(isa::Opcode opcode);

// The new value in memory. `other` is the value to compare with, or the bits that mask_or sets.
uint64_t apply_atomic(const Access& access, uint64_t old, uint64_t data, uint64_t other);

}  // namespace vkgraft::simulator
