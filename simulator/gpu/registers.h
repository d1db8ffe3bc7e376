#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "simulator/fault.h"
#include "simulator/gpu/chips.h"

namespace vkgraft::simulator {

constexpr uint32_t bits(uint32_t word, unsigned first, unsigned count) {
  return static_cast<uint32_t>((word >> first) & ((uint64_t{1} << count) - 1));
}
constexpr bool bit(uint32_t word, unsigned index) { return ((word >> index) & 1) != 0; }

// Bits of a register, or of a word of a descriptor. A field without bits does not exist, and reads as zero.
struct Field {
  constexpr uint32_t in(uint32_t value) const { return bits(value, first, count); }
  // In a row of fields of one size, which may go on in the next register.
  constexpr Field nth(unsigned n) const {
    const unsigned start = first + n * count;
    return {word + start / 32 * 4, static_cast<uint8_t>(start % 32), count};
  }

  uint32_t word = 0;  // A register's address, or an index.
  uint8_t first = 0, count = 0;
};

template <typename Words>
constexpr uint32_t read_field(const Words& words, Field field) {
  return field.in(words[field.word]);
}

// The registers that packets write (shader, context and user-config), by byte address as in AMD's headers.
// A register that was never written reads as zero.
class Registers {
 public:
  static constexpr uint32_t kShaderBase = 0xB000;
  static constexpr uint32_t kContextBase = 0x28000;
  static constexpr uint32_t kUserConfigBase = 0x30000;
  static constexpr uint32_t kEnd = 0x40000;

  explicit Registers(Generation generation) : generation_(generation) {}

  Generation generation() const { return generation_; }
  uint32_t operator[](uint32_t address) const { return values_[index(address)]; }
  // `offset` leads from the field's register to a later one of the same kind.
  uint32_t read(Field field, uint32_t offset = 0) const { return field.in((*this)[field.word + offset]); }
  uint32_t read(const PerGeneration<Field>& fields, uint32_t offset = 0) const {
    return read(fields[generation_], offset);
  }
  bool has(Field flag, uint32_t offset = 0) const { return read(flag, offset) != 0; }
  bool has(const PerGeneration<Field>& flags, uint32_t offset = 0) const { return read(flags, offset) != 0; }
  // An address that two registers hold in units of 256 bytes.
  uint64_t read_address(uint32_t low, uint32_t high) const {
    return (uint64_t{bits((*this)[high], 0, 8)} << 32 | (*this)[low]) << 8;
  }
  bool written(uint32_t address) const { return written_[index(address)]; }

  void set(uint32_t address, uint32_t value) {
    values_[index(address)] = value;
    written_[index(address)] = true;
  }

  // Their values stay, but no longer count as written.
  void forget_shader_registers() {
    for (uint32_t address = kShaderBase; address < kShaderEnd; address += 4) written_[address / 4] = false;
  }

 private:
  static constexpr uint32_t kShaderEnd = 0xC000;

  static uint32_t index(uint32_t address) {
    if (address >= kEnd) unmodelled("register %#x", address);
    return address / 4;
  }

  Generation generation_;
  std::vector<uint32_t> values_ = std::vector<uint32_t>(kEnd / 4);
  std::bitset<kEnd / 4> written_;
};

}  // namespace vkgraft::simulator
