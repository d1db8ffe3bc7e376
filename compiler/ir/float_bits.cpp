#include "compiler/ir/float_bits.h"

#include <algorithm>
#include <bit>

namespace vkgraft::ir {
namespace {

struct Format {
  int fraction_bits;
  int bias;

  constexpr uint64_t fraction_mask() const { return (uint64_t{1} << fraction_bits) - 1; }
  constexpr uint64_t infinity() const { return static_cast<uint64_t>(2 * bias + 1) << fraction_bits; }
  constexpr uint64_t sign() const { return infinity() + fraction_mask() + 1; }
  constexpr uint64_t quiet_nan() const { return infinity() | uint64_t{1} << (fraction_bits - 1); }
};

constexpr Format kDouble = {52, 1023};

constexpr Format format_of(Type type) {
  if (type == Type::b64) return kDouble;
  return type == Type::b32 ? Format{23, 127} : Format{10, 15};
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + kDouble.bias) << kDouble.fraction_bits);
}

uint64_t encode_magnitude(Format format, uint64_t magnitude, Rounding rounding) {
  if (magnitude > kDouble.infinity()) return format.quiet_nan();
  if (magnitude == kDouble.infinity()) return format.infinity();
  const int exponent = static_cast<int>(magnitude >> kDouble.fraction_bits) - kDouble.bias + format.bias;
  const int dropped = kDouble.fraction_bits - format.fraction_bits + std::max(1 - exponent, 0);
  if (dropped > kDouble.fraction_bits + 1) return 0;

  // The leading one adds to the exponent field, and so does a carry out of the fraction.
  const uint64_t significand = (magnitude & kDouble.fraction_mask()) + kDouble.fraction_mask() + 1;
  uint64_t result =
      (static_cast<uint64_t>(std::max(exponent - 1, 0)) << format.fraction_bits) + (significand >> dropped);
  if (rounding == Rounding::towards_zero) return std::min(result, format.infinity() - 1);
  const uint64_t half = uint64_t{1} << (dropped - 1);
  const uint64_t rest = significand & (2 * half - 1);
  if (rest > half || (rest == half && (result & 1) != 0)) ++result;
  return std::min(result, format.infinity());
}

}  // namespace

double decode_float(Type type, uint64_t bits) {
  if (type == Type::b64) return std::bit_cast<double>(bits);
  const Format format = format_of(type);
  const uint64_t magnitude = bits & (format.sign() - 1);
  double value = 0;
  if (magnitude >= format.infinity()) {
    value = std::bit_cast<double>(magnitude == format.infinity() ? kDouble.infinity() : kDouble.quiet_nan());
  } else {
    const int exponent = static_cast<int>(magnitude >> format.fraction_bits);
    const uint64_t significand = (bits & format.fraction_mask()) + (exponent != 0 ? format.fraction_mask() + 1 : 0);
    value = static_cast<double>(significand) * power_of_two(std::max(exponent, 1) - format.bias - format.fraction_bits);
  }
  return (bits & format.sign()) != 0 ? -value : value;
}

uint64_t encode_float(Type type, double value, Rounding rounding) {
  const auto bits = std::bit_cast<uint64_t>(value);
  if (type == Type::b64) return bits;
  const Format format = format_of(type);
  const uint64_t sign = (bits & kDouble.sign()) != 0 ? format.sign() : 0;
  return sign | encode_magnitude(format, bits & ~kDouble.sign(), rounding);
}

uint64_t flush_denormal(Type type, uint64_t bits) {
  const Format format = format_of(type);
  return (bits & format.infinity()) == 0 ? bits & format.sign() : bits;
}

}  // namespace vkgraft::ir
