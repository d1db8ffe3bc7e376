#include "compiler/isa/operand.h"

namespace vkgraft::isa {
namespace {

constexpr unsigned kFloatConstants = 9;
constexpr uint64_t kHalves[kFloatConstants] = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118};
constexpr uint64_t kSingles[kFloatConstants] = {0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000,
                                                0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983};
constexpr uint64_t kDoubles[kFloatConstants] = {0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000,
                                                0xbff0000000000000, 0x4000000000000000, 0xc000000000000000,
                                                0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882};

bool is_wide(Type type) { return is_64_bit(type) || type == Type::mask; }

// 16-bit integer sources read the single-precision patterns, whose low halves are of no use.
const uint64_t* float_constants(Type type) {
  if (is_wide(type)) return kDoubles;
  return type == Type::f16 || type == Type::pk_f16 ? kHalves : kSingles;
}

uint64_t truncate(uint64_t bits, Type type) {
  if (is_wide(type)) return bits;
  return is_16_bit(type) ? static_cast<uint16_t>(bits) : static_cast<uint32_t>(bits);
}

int64_t sign_extend(uint64_t bits, Type type) {
  if (is_wide(type)) return static_cast<int64_t>(bits);
  return is_16_bit(type) ? static_cast<int16_t>(bits) : static_cast<int32_t>(bits);
}

}  // namespace

std::optional<Reg> inline_constant(uint64_t bits, Type type) {
  const int64_t integer = sign_extend(bits, type);
  if (integer >= -16 && integer <= 64) return inline_integer(static_cast<int>(integer)).reg();
  const uint64_t* floats = float_constants(type);
  bits = truncate(bits, type);
  for (unsigned i = 0; i < kFloatConstants; ++i) {
    if (floats[i] == bits) return Reg::half + i;
  }
  return std::nullopt;
}

std::optional<uint32_t> literal_word(uint64_t bits, Type type) {
  if (type == Type::f64) {
    if (static_cast<uint32_t>(bits) != 0) return std::nullopt;
    return static_cast<uint32_t>(bits >> 32);
  }
  if (is_wide(type) && bits > INT32_MAX) return std::nullopt;
  return static_cast<uint32_t>(truncate(bits, type));
}

uint64_t constant_value(Reg reg, Type type, uint32_t literal) {
  if (reg == Reg::literal) {
    if (type == Type::f64) return uint64_t{literal} << 32;
    if (type == Type::i64) return static_cast<uint64_t>(sign_extend(literal, Type::b32));
    return truncate(literal, type);
  }
  if (reg >= Reg::half) return truncate(float_constants(type)[code(reg) - code(Reg::half)], type);
  if (reg >= Reg::minus_one) return truncate(~uint64_t{code(reg) - code(Reg::minus_one)}, type);
  return code(reg) - code(Reg::zero);
}

}  // namespace vkgraft::isa
