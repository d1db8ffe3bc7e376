#pragma once

// What scalar and vector instructions have in common. Searches give -1 when they find nothing.

#include <bit>
#include <cstdint>

namespace vkgraft::simulator {

constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

// `width` is 1 to 64.
constexpr int64_t sign_extend(uint64_t value, unsigned width) {
  return static_cast<int64_t>(value << (64 - width)) >> (64 - width);
}

constexpr uint64_t reverse_bits(uint64_t value, unsigned width) {
  value = __builtin_bswap64(value);
  value = (value & 0xF0F0F0F0F0F0F0F0) >> 4 | (value & 0x0F0F0F0F0F0F0F0F) << 4;
  value = (value & 0xCCCCCCCCCCCCCCCC) >> 2 | (value & 0x3333333333333333) << 2;
  value = (value & 0xAAAAAAAAAAAAAAAA) >> 1 | (value & 0x5555555555555555) << 1;
  return value >> (64 - width);
}

constexpr uint32_t first_one_from_bottom(uint64_t value) { return value == 0 ? ~0u : std::countr_zero(value); }

constexpr uint32_t first_one_from_top(uint64_t value, unsigned width) {
  return value == 0 ? ~0u : std::countl_zero(value) - (64 - width);
}

constexpr uint32_t first_unlike_sign(uint64_t value, unsigned width) {
  return first_one_from_top(sign_extend(value, width) < 0 ? ~value & low_bits(width) : value, width);
}

}  // namespace vkgraft::simulator
