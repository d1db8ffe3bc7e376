#include "simulator/image/block_compression.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "simulator/image/bptc.h"

namespace vkgraft::simulator::image {
namespace {

using Bytes = std::array<uint8_t, 4>;

uint64_t load_half_block(const uint8_t* bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  return bits;
}

Bytes expand_565(uint32_t colour) {
  const unsigned red = colour >> 11 & 31, green = colour >> 5 & 63, blue = colour & 31;
  return {static_cast<uint8_t>(red << 3 | red >> 2), static_cast<uint8_t>(green << 2 | green >> 4),
          static_cast<uint8_t>(blue << 3 | blue >> 2), 255};
}

// Two 5:6:5 end points and 2-bit indices. Only BC1 has the mode with a transparent texel.
Bytes decode_colour(uint64_t block, unsigned index, bool may_be_transparent) {
  const uint32_t first = block & 0xffff, second = block >> 16 & 0xffff;
  const unsigned code = block >> (32 + 2 * index) & 3;
  const bool has_midpoint = may_be_transparent && first <= second;
  if (has_midpoint && code == 3) return {};
  constexpr unsigned kSixths[] = {0, 6, 2, 4};
  const unsigned weight = has_midpoint && code == 2 ? 3 : kSixths[code];
  const Bytes from = expand_565(first), to = expand_565(second);
  Bytes result{};
  for (unsigned i = 0; i < 4; ++i) result[i] = (from[i] * (6 - weight) + to[i] * weight + 3) / 6;
  return result;
}

// Two 8-bit end points and 3-bit indices.
uint32_t decode_ramp(uint64_t block, unsigned index, bool is_signed) {
  const auto end_point = [&](unsigned byte) {
    const auto bits = static_cast<uint8_t>(block >> 8 * byte);
    return is_signed ? static_cast<float>(static_cast<int8_t>(bits)) / 127 : static_cast<float>(bits) / 255;
  };
  const bool has_extremes = end_point(0) <= end_point(1);
  const float from = std::max(end_point(0), -1.0f), to = std::max(end_point(1), -1.0f);
  const unsigned code = block >> (16 + 3 * index) & 7;
  float value = code == 0 ? from : to;
  if (has_extremes && code >= 6) {
    value = code == 7 ? 1.0f : is_signed ? -1.0f : 0.0f;
  } else if (code >= 2) {
    value = from + (to - from) * static_cast<float>(code - 1) / (has_extremes ? 5.0f : 7.0f);
  }
  return std::bit_cast<uint32_t>(value);
}

Texel from_bytes(const Format& format, const Bytes& bytes) {
  return unpack({Packing::plain, format.numeric, {8, 8, 8, 8}, 4, 4}, bytes.data());
}

}  // namespace

Texel decode_block_texel(const Format& format, const uint8_t* block, unsigned index) {
  const bool is_signed = format.numeric == Numeric::snorm;
  const uint64_t low = load_half_block(block);
  const uint64_t high = format.bytes > sizeof low ? load_half_block(block + sizeof low) : 0;
  switch (format.packing) {
    case Packing::bc1: return from_bytes(format, decode_colour(low, index, true));
    case Packing::bc2: {
      Bytes bytes = decode_colour(high, index, false);
      bytes[3] = (low >> 4 * index & 15) * 17;
      return from_bytes(format, bytes);
    }
    case Packing::bc3: {
      Texel texel = from_bytes(format, decode_colour(high, index, false));
      texel[3] = decode_ramp(low, index, false);
      return texel;
    }
    case Packing::bc4: return {decode_ramp(low, index, is_signed), 0, 0, format.one()};
    case Packing::bc5:
      return {decode_ramp(low, index, is_signed), decode_ramp(high, index, is_signed), 0, format.one()};
    case Packing::bc6: {
      const auto halves = decode_bc6(block, index, is_signed);
      return {widen_channel(format, halves[0]), widen_channel(format, halves[1]), widen_channel(format, halves[2]),
              format.one()};
    }
    default: return from_bytes(format, decode_bc7(block, index));
  }
}

}  // namespace vkgraft::simulator::image
