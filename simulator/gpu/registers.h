#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "simulator/fault.h"

namespace vkgraft::simulator {

constexpr uint32_t bits(uint32_t word, unsigned first, unsigned count) {
  return static_cast<uint32_t>((word >> first) & ((uint64_t{1} << count) - 1));
}
constexpr bool bit(uint32_t word, unsigned index) { return ((word >> index) & 1) != 0; }

// The registers that packets write (shader, context and user-config), by byte address as in AMD's headers.
// A register that was never written reads as zero.
class Registers {
 public:
  static constexpr uint32_t kShaderBase = 0xB000;
  static constexpr uint32_t kContextBase = 0x28000;
  static constexpr uint32_t kUserConfigBase = 0x30000;
  static constexpr uint32_t kEnd = 0x40000;

  uint32_t operator[](uint32_t address) const { return values_[index(address)]; }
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

  std::vector<uint32_t> values_ = std::vector<uint32_t>(kEnd / 4);
  std::bitset<kEnd / 4> written_;
};

}  // namespace vkgraft::simulator
