// Physical registers and constants as instruction operands.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/isa/opcode.h"

namespace vkgraft::isa {

// The hardware's 9-bit operand code: 0 to 105 are SGPRs, 128 to 255 mostly constants, 256 to 511 VGPRs.
enum class Reg : uint16_t {
  s0 = 0,
  vcc = 106,
  vcc_hi = 107,
  ttmp0 = 108,
  m0 = 124,
  null = 125,  // reads as zero, discards writes
  exec = 126,
  exec_hi = 127,
  zero = 128,       // up to 192: the integers 0 to 64
  minus_one = 193,  // up to 208: -1 to -16
  half = 240,       // up to 247: 0.5, -0.5, 1, -1, 2, -2, 4, -4
  inverse_two_pi = 248,
  vccz = 251,
  execz = 252,
  scc = 253,
  literal = 255,  // the value is Instruction::literal
  v0 = 256,
};

inline constexpr unsigned kSgprCount = 106;
inline constexpr unsigned kVgprCount = 256;
inline constexpr unsigned kRegCodeCount = 512;

constexpr unsigned code(Reg reg) { return static_cast<unsigned>(reg); }
constexpr Reg operator+(Reg reg, unsigned offset) { return static_cast<Reg>(code(reg) + offset); }

// A run of registers, a constant, or nothing ("off").
class Operand {
 public:
  constexpr Operand() = default;
  constexpr Operand(Reg reg, unsigned dwords) : bits_(static_cast<uint16_t>(code(reg) | dwords << kCodeBits)) {}

  constexpr Reg reg() const { return static_cast<Reg>(code_value()); }
  constexpr unsigned dwords() const { return bits_ >> kCodeBits; }
  // The number within its register file: 5 for both s5 and v5.
  constexpr unsigned index() const { return bits_ & 0xffU; }

  constexpr bool is_off() const { return dwords() == 0; }
  constexpr bool is_vgpr() const { return reg() >= Reg::v0; }
  // An SGPR, vcc, m0 or exec.
  constexpr bool is_scalar_register() const { return !is_off() && reg() < Reg::zero && reg() != Reg::null; }
  constexpr bool is_register() const { return is_vgpr() || is_scalar_register(); }
  constexpr bool is_literal() const { return reg() == Reg::literal; }
  constexpr bool is_inline_constant() const {
    return (reg() >= Reg::zero && reg() <= Reg::minus_one + 15) || (reg() >= Reg::half && reg() <= Reg::inverse_two_pi);
  }
  constexpr bool is_constant() const { return is_literal() || is_inline_constant(); }

  // Whether the two share a register.
  constexpr bool overlaps(Operand other) const {
    return is_register() && other.is_register() && code_value() < other.code_value() + other.dwords() &&
           other.code_value() < code_value() + dwords();
  }

  constexpr bool operator==(const Operand&) const = default;

 private:
  static constexpr unsigned kCodeBits = 9;
  constexpr unsigned code_value() const { return bits_ & (kRegCodeCount - 1); }

  uint16_t bits_ = 0;
};

constexpr Operand sgpr(unsigned index, unsigned dwords = 1) { return {Reg::s0 + index, dwords}; }
constexpr Operand vgpr(unsigned index, unsigned dwords = 1) { return {Reg::v0 + index, dwords}; }
constexpr Operand vcc(unsigned wave_size) { return {Reg::vcc, wave_size / 32}; }
constexpr Operand exec(unsigned wave_size) { return {Reg::exec, wave_size / 32}; }
// For -16 to 64.
constexpr Operand inline_integer(int value, unsigned dwords = 1) {
  return {value >= 0 ? Reg::zero + static_cast<unsigned>(value) : Reg::minus_one + static_cast<unsigned>(-1 - value),
          dwords};
}

inline constexpr Operand kOff{};
inline constexpr Operand kM0{Reg::m0, 1};
inline constexpr Operand kNull{Reg::null, 1};
inline constexpr Operand kScc{Reg::scc, 1};
inline constexpr Operand kLiteral{Reg::literal, 1};

// The inline constant that a source of this type reads as `bits`. A 16-bit type compares the low half only, and a
// packed one all 32 bits, as they are before op_sel picks halves. `mask` counts as 64 bits: pass b32 in wave32.
std::optional<Reg> inline_constant(uint64_t bits, Type type);

// The literal word that a source of this type reads as `bits`. Few 64-bit values have one: doubles whose low word is
// zero, and integers below 2^31, for which it does not matter how the hardware extends the word.
std::optional<uint32_t> literal_word(uint64_t bits, Type type);

// What a source of this type reads from an inline constant, or from Reg::literal with the given word.
uint64_t constant_value(Reg reg, Type type, uint32_t literal = 0);

}  // namespace vkgraft::isa
