#include "simulator/image/format.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <initializer_list>

#include "simulator/wave/bit_tricks.h"
#include "simulator/wave/lane_loops.h"

namespace vkgraft::simulator::image {
namespace {

using Widths = std::array<uint8_t, 4>;

constexpr unsigned kResourceFormats = 183;
constexpr unsigned kSmallExponentBits = 5;  // Of the 10 and 11-bit floats.
constexpr int kSmallExponentBias = 15;
constexpr uint32_t kSmallExponentMax = 31;
constexpr int kSharedMantissa = 9;

enum class Select : uint8_t { zero = 0, one = 1, x = 4 };

constexpr Format plain(Widths bits, Numeric numeric) {
  Format format{Packing::plain, numeric, bits};
  unsigned total = 0;
  for (const uint8_t width : bits) {
    format.channels += width != 0;
    total += width;
  }
  format.bytes = total / 8;
  return format;
}

constexpr Format kSharedExponent{Packing::shared_exponent, Numeric::floating, {9, 9, 9}, 3, 4};

constexpr std::array<Format, kResourceFormats> make_resource_formats() {
  using enum Numeric;
  std::array<Format, kResourceFormats> table{};
  // The codes of one channel layout are consecutive.
  const auto run = [&](unsigned code, Widths bits, std::initializer_list<Numeric> numerics) {
    for (const Numeric numeric : numerics) table[code++] = plain(bits, numeric);
  };
  const auto blocks = [&](unsigned code, Packing packing, uint8_t channels, uint8_t bytes, Numeric first,
                          Numeric second) {
    table[code] = {packing, first, {}, channels, bytes};
    table[code + 1] = {packing, second, {}, channels, bytes};
  };
  const std::initializer_list<Numeric> fixed = {unorm, snorm, uscaled, sscaled, uint, sint};
  const std::initializer_list<Numeric> all = {unorm, snorm, uscaled, sscaled, uint, sint, floating};
  const std::initializer_list<Numeric> wide = {uint, sint, floating};
  run(1, {8}, fixed);
  run(7, {16}, all);
  run(14, {8, 8}, fixed);
  run(20, {32}, wide);
  run(23, {16, 16}, all);
  run(36, {11, 11, 10}, {floating});
  run(43, {10, 11, 11}, {floating});
  run(44, {2, 10, 10, 10}, fixed);
  run(50, {10, 10, 10, 2}, fixed);
  run(56, {8, 8, 8, 8}, fixed);
  run(62, {32, 32}, wide);
  run(65, {16, 16, 16, 16}, all);
  run(72, {32, 32, 32}, wide);
  run(75, {32, 32, 32, 32}, wide);
  run(128, {8}, {srgb});
  run(129, {8, 8}, {srgb});
  run(130, {8, 8, 8, 8}, {srgb});
  table[132] = kSharedExponent;
  run(133, {5, 6, 5}, {unorm});
  run(134, {5, 5, 5, 1}, {unorm});
  run(135, {1, 5, 5, 5}, {unorm});
  run(136, {4, 4, 4, 4}, {unorm});
  run(137, {4, 4}, {unorm});
  table[159] = {Packing::fmask, uint, {1, 2}, 1, 1};
  table[161] = {Packing::fmask, uint, {2, 4}, 1, 1};
  table[166] = {Packing::fmask, uint, {4, 8}, 1, 4};
  blocks(169, Packing::bc1, 4, 8, unorm, srgb);
  blocks(171, Packing::bc2, 4, 16, unorm, srgb);
  blocks(173, Packing::bc3, 4, 16, unorm, srgb);
  blocks(175, Packing::bc4, 1, 8, unorm, snorm);
  blocks(177, Packing::bc5, 2, 16, unorm, snorm);
  blocks(179, Packing::bc6, 3, 16, floating, snorm);  // snorm stands for the signed variant.
  blocks(181, Packing::bc7, 4, 16, unorm, srgb);
  return table;
}

// An unsigned float with a 5-bit exponent.
float float_from_small(uint32_t code, unsigned mantissa_bits) {
  const uint32_t exponent = code >> mantissa_bits;
  const uint32_t mantissa = code & low_bits(mantissa_bits);
  if (exponent == 0) return static_cast<float>(mantissa) / static_cast<float>(1u << (14 + mantissa_bits));
  const uint32_t biased = exponent == kSmallExponentMax ? 255 : exponent - kSmallExponentBias + 127;
  return std::bit_cast<float>(biased << 23 | mantissa << (23 - mantissa_bits));
}

// The 10 and 11-bit floats of colour targets are truncated, and stay finite if the value was.
uint32_t small_from_float(float value, unsigned mantissa_bits) {
  const uint32_t infinity = kSmallExponentMax << mantissa_bits;
  if (std::isnan(value)) return infinity | low_bits(mantissa_bits);
  if (value <= 0) return 0;
  if (std::isinf(value)) return infinity;
  const int exponent = std::max(std::ilogb(value), 1 - kSmallExponentBias);
  const auto mantissa = static_cast<uint32_t>(std::ldexp(value, static_cast<int>(mantissa_bits) - exponent));
  return std::min(((exponent + kSmallExponentBias - 1) << mantissa_bits) + mantissa, infinity - 1);
}

float clamp_or_zero(float value, float low, float high) { return std::isnan(value) ? 0 : std::clamp(value, low, high); }

// Rounds to nearest even, for magnitudes under 2^22.
int32_t round_small(float value) {
  constexpr float kShift = 0x1.8p23f;
  return static_cast<int32_t>((value + kShift) - kShift);
}

float linear_from_srgb(uint8_t code) {
  static const auto kTable = [] {
    std::array<float, 256> table{};
    for (unsigned i = 0; i < table.size(); ++i) {
      const double value = i / 255.0;
      table[i] = static_cast<float>(value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
    }
    return table;
  }();
  return kTable[code];
}

uint32_t srgb_from_linear(float value) {
  value = clamp_or_zero(value, 0, 1);
  return round_small(255 * (value < 0.0031308f ? 12.92f * value : 1.055f * std::pow(value, 1 / 2.4f) - 0.055f));
}

Numeric channel_numeric(const Format& format, unsigned channel) {
  return format.numeric == Numeric::srgb && channel == 3 ? Numeric::unorm : format.numeric;
}

[[gnu::always_inline]] inline uint32_t decode_channel(uint32_t code, unsigned bits, Numeric numeric) {
  float value = 0;
  switch (numeric) {
    case Numeric::uint: return code;
    case Numeric::sint: return sign_extend(code, bits);
    case Numeric::unorm: value = static_cast<float>(code) / static_cast<float>(low_bits(bits)); break;
    case Numeric::snorm:
      value = std::max(static_cast<float>(sign_extend(code, bits)) / static_cast<float>(low_bits(bits - 1)), -1.0f);
      break;
    case Numeric::uscaled: value = static_cast<float>(code); break;
    case Numeric::sscaled: value = static_cast<float>(sign_extend(code, bits)); break;
    case Numeric::srgb: value = linear_from_srgb(code); break;
    case Numeric::floating:
      if (bits == 32) return code;
      value = bits == 16 ? half_to_float(code) : float_from_small(code, bits - kSmallExponentBits);
      break;
  }
  return std::bit_cast<uint32_t>(value);
}

[[gnu::always_inline]] inline uint32_t encode_channel(uint32_t channel, unsigned bits, Numeric numeric) {
  if (bits == 32) return channel;
  const auto value = std::bit_cast<float>(channel);
  const auto unsigned_max = static_cast<float>(low_bits(bits));
  const auto signed_max = static_cast<int32_t>(low_bits(bits - 1));
  const auto signed_scale = static_cast<float>(signed_max);
  switch (numeric) {
    case Numeric::uint: return std::min<uint64_t>(channel, low_bits(bits));
    case Numeric::sint: return std::clamp(static_cast<int32_t>(channel), -signed_max - 1, signed_max);
    case Numeric::unorm: return round_small(clamp_or_zero(value, 0, 1) * unsigned_max);
    case Numeric::snorm: return round_small(clamp_or_zero(value, -1, 1) * signed_scale);
    case Numeric::uscaled: return round_small(clamp_or_zero(value, 0, unsigned_max));
    case Numeric::sscaled: return round_small(clamp_or_zero(value, -signed_scale - 1, signed_scale));
    case Numeric::srgb: return srgb_from_linear(value);
    case Numeric::floating:
      return bits == 16 ? float_to_half(value) : small_from_float(value, bits - kSmallExponentBits);
  }
  return 0;
}

constexpr auto kUnormBytes = [] {
  std::array<uint32_t, 256> table{};
  for (unsigned i = 0; i < table.size(); ++i) table[i] = std::bit_cast<uint32_t>(static_cast<float>(i) / 255);
  return table;
}();

// By far the most used format, for which the general code is worth specialising.
bool is_four_unorm_bytes(const Format& format) {
  return std::bit_cast<uint32_t>(format.bits) == std::bit_cast<uint32_t>(Widths{8, 8, 8, 8}) &&
         format.numeric == Numeric::unorm;
}

uint32_t pack_shared_exponent(const Texel& texel) {
  constexpr float kLargest = 65408;
  std::array<float, 3> values{};
  for (unsigned i = 0; i < 3; ++i) values[i] = clamp_or_zero(std::bit_cast<float>(texel[i]), 0, kLargest);
  const float largest = std::max({values[0], values[1], values[2], 0x1p-16f});
  int exponent = std::ilogb(largest) + 1;
  const auto mantissa = [&](float value) {
    return static_cast<uint32_t>(std::floor(std::ldexp(value, kSharedMantissa - exponent) + 0.5));
  };
  if (mantissa(largest) > low_bits(kSharedMantissa)) ++exponent;
  uint32_t word = exponent + kSmallExponentBias;
  for (int i = 2; i >= 0; --i) word = word << kSharedMantissa | mantissa(values[i]);
  return word;
}

}  // namespace

const Format& resource_format(unsigned code) {
  static constexpr auto kFormats = make_resource_formats();
  return kFormats[code < kFormats.size() ? code : 0];
}

Format colour_format(unsigned code, Numeric numeric) {
  constexpr unsigned kSharedExponentCode = 24;
  static constexpr Widths kLayouts[] = {{},
                                        {8},
                                        {16},
                                        {8, 8},
                                        {32},
                                        {16, 16},
                                        {11, 11, 10},
                                        {10, 11, 11},
                                        {2, 10, 10, 10},
                                        {10, 10, 10, 2},
                                        {8, 8, 8, 8},
                                        {32, 32},
                                        {16, 16, 16, 16},
                                        {},
                                        {32, 32, 32, 32},
                                        {},
                                        {5, 6, 5},
                                        {5, 5, 5, 1},
                                        {1, 5, 5, 5},
                                        {4, 4, 4, 4}};
  if (code == kSharedExponentCode) return kSharedExponent;
  return code < std::size(kLayouts) && kLayouts[code][0] != 0 ? plain(kLayouts[code], numeric) : Format{};
}

Texel unpack(const Format& format, const uint8_t* element) {
  if (is_four_unorm_bytes(format)) {
    return {kUnormBytes[element[0]], kUnormBytes[element[1]], kUnormBytes[element[2]], kUnormBytes[element[3]]};
  }
  Texel words{};
  copy_element(words.data(), element, format.bytes);
  Texel texel{0, 0, 0, format.one()};
  if (format.packing == Packing::plain) {
    for (unsigned i = 0, position = 0; i < format.channels; position += format.bits[i++]) {
      const uint32_t code = words[position / 32] >> (position % 32) & low_bits(format.bits[i]);
      texel[i] = decode_channel(code, format.bits[i], channel_numeric(format, i));
    }
  } else if (format.packing == Packing::shared_exponent) {
    const int exponent = static_cast<int>(words[0] >> 3 * kSharedMantissa) - kSmallExponentBias - kSharedMantissa;
    for (unsigned i = 0; i < 3; ++i) {
      const auto mantissa = static_cast<float>(words[0] >> i * kSharedMantissa & low_bits(kSharedMantissa));
      texel[i] = std::bit_cast<uint32_t>(std::ldexp(mantissa, exponent));
    }
  } else {  // FMASK: a shader gets four bits for each sample.
    for (unsigned sample = 0; sample < format.bits[1]; ++sample) {
      texel[0] |= (words[0] >> sample * format.bits[0] & low_bits(format.bits[0])) << 4 * sample;
    }
  }
  return texel;
}

void pack(const Format& format, const Texel& texel, uint8_t* element) {
  if (is_four_unorm_bytes(format)) {
    for (unsigned i = 0; i < 4; ++i) element[i] = encode_channel(texel[i], 8, Numeric::unorm);
    return;
  }
  Texel words{};
  if (format.packing == Packing::shared_exponent) {
    words[0] = pack_shared_exponent(texel);
  } else {
    for (unsigned i = 0, position = 0; i < format.channels; position += format.bits[i++]) {
      const uint32_t code = encode_channel(texel[i], format.bits[i], channel_numeric(format, i));
      words[position / 32] |= (code & low_bits(format.bits[i])) << (position % 32);
    }
  }
  copy_element(element, words.data(), format.bytes);
}

Texel select_channels(const Format& format, const Texel& texel, uint32_t selects) {
  Texel result{};
  for (unsigned i = 0; i < 4; ++i) {
    const auto select = static_cast<Select>(selects >> 3 * i & 7);
    if (select >= Select::x) result[i] = texel[static_cast<unsigned>(select) & 3];
    if (select == Select::one) result[i] = format.one();
  }
  return result;
}

Texel unselect_channels(const Texel& values, uint32_t selects) {
  Texel result{};
  for (int i = 3; i >= 0; --i) {
    const auto select = static_cast<Select>(selects >> 3 * i & 7);
    if (select >= Select::x) result[static_cast<unsigned>(select) & 3] = values[i];
  }
  return result;
}

uint16_t narrow_channel(const Format& format, uint32_t channel) {
  return encode_channel(channel, 16, format.is_integer() ? format.numeric : Numeric::floating);
}

uint32_t widen_channel(const Format& format, uint16_t channel) {
  return decode_channel(channel, 16, format.is_integer() ? format.numeric : Numeric::floating);
}

}  // namespace vkgraft::simulator::image
