#include "simulator/image/bptc.h"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "simulator/wave/bit_tricks.h"

namespace vkgraft::simulator::image {
namespace {

// The format's 64 partitions: one bit for each texel with two subsets, and two bits with three.
constexpr uint16_t kTwoSubsets[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
constexpr uint32_t kThreeSubsets[64] = {
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};
// For each partition, as a hexadecimal digit, the texel whose index is stored without its top bit.
constexpr char kAnchorSecondOfTwo[] = "fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f";
constexpr char kAnchorSecondOfThree[] = "33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33";
constexpr char kAnchorThirdOfThree[] = "f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8";

constexpr unsigned kTexels = 16;

unsigned hex_digit(char digit) { return digit >= 'a' ? digit - 'a' + 10 : digit - '0'; }

class BitReader {
 public:
  explicit BitReader(const uint8_t* block) { std::memcpy(&bits_, block, sizeof bits_); }
  unsigned take(unsigned count) {
    const unsigned value = peek(0, count);
    bits_ >>= count;
    return value;
  }
  unsigned peek(unsigned offset, unsigned count) const {
    return static_cast<unsigned>(bits_ >> offset) & ((1u << count) - 1);
  }

 private:
  __uint128_t bits_ = 0;
};

struct Partition {
  unsigned subsets;
  unsigned number;

  unsigned subset_of(unsigned texel) const {
    if (subsets == 1) return 0;
    return subsets == 2 ? kTwoSubsets[number] >> texel & 1 : kThreeSubsets[number] >> 2 * texel & 3;
  }
  unsigned anchors() const {
    if (subsets == 1) return 1;
    if (subsets == 2) return 1 | 1u << hex_digit(kAnchorSecondOfTwo[number]);
    return 1 | 1u << hex_digit(kAnchorSecondOfThree[number]) | 1u << hex_digit(kAnchorThirdOfThree[number]);
  }
};

// A texel's weight out of 64, from the indices that start `offset` bits into the reader.
int read_weight(const BitReader& reader, unsigned offset, unsigned bits, const Partition& partition, unsigned texel) {
  const unsigned anchors = partition.anchors();
  const unsigned position = offset + texel * bits - std::popcount(anchors & ((1u << texel) - 1));
  const unsigned largest = (1u << bits) - 1;
  return static_cast<int>((reader.peek(position, bits - (anchors >> texel & 1)) * 64 + largest / 2) / largest);
}

int blend(int from, int to, int weight) { return (from * (64 - weight) + to * weight + 32) >> 6; }

struct Bc6Mode {
  uint8_t code;
  uint8_t base_bits;
  std::array<uint8_t, 3> delta_bits;  // Equal to base_bits where the end points are stored whole.
  uint8_t subsets;
  // The fields in stream order, five characters each: channel, end point, first bit, last bit, a space.
  const char* fields;
};

constexpr Bc6Mode kBc6Modes[] = {
    {0,
     10,
     {5, 5, 5},
     2,
     "g244 b244 b344 r009 g009 b009 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333 "},
    {1,
     7,
     {6, 6, 6},
     2,
     "g255 g345 r006 b301 b244 g006 b255 b322 g244 b006 b333 b354 r105 g203 g105 g303 b105 b203 r205 r305 "},
    {2, 11, {5, 4, 4}, 2, "r009 g009 b009 r104 r0aa g203 g103 g0aa b300 g303 b103 b0aa b311 b203 r204 b322 r304 b333 "},
    {6,
     11,
     {4, 5, 4},
     2,
     "r009 g009 b009 r103 r0aa g344 g203 g104 g0aa g303 b103 b0aa b311 b203 r203 b300 b322 r303 g244 b333 "},
    {10,
     11,
     {4, 4, 5},
     2,
     "r009 g009 b009 r103 r0aa b244 g203 g103 g0aa b300 g303 b104 b0aa b203 r203 b312 r303 b343 "},
    {14,
     9,
     {5, 5, 5},
     2,
     "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333 "},
    {18, 8, {6, 5, 5}, 2, "r007 g344 b244 g007 b322 g244 b007 b334 r105 g203 g104 b300 g303 b104 b311 b203 r205 r305 "},
    {22,
     8,
     {5, 6, 5},
     2,
     "r007 b300 b244 g007 g254 b007 g355 b344 r104 g344 g203 g105 g303 b104 b311 b203 r204 b322 r304 b333 "},
    {26,
     8,
     {5, 5, 6},
     2,
     "r007 b311 b244 g007 b255 g244 b007 b354 r104 g344 g203 g104 b300 g303 b105 b203 r204 b322 r304 b333 "},
    {30,
     6,
     {6, 6, 6},
     2,
     "r005 g344 b301 b244 g005 g255 b255 b322 g244 b005 g355 b333 b354 r105 g203 g105 g303 b105 b203 r205 r305 "},
    {3, 10, {10, 10, 10}, 1, "r009 g009 b009 r109 g109 b109 "},
    {7, 11, {9, 9, 9}, 1, "r009 g009 b009 r108 r0aa g108 g0aa b108 b0aa "},
    {11, 12, {8, 8, 8}, 1, "r009 g009 b009 r107 r0ba g107 g0ba b107 b0ba "},
    {15, 16, {4, 4, 4}, 1, "r009 g009 b009 r103 r0fa g103 g0fa b103 b0fa "},
};

using Bc6EndPoints = std::array<std::array<int, 4>, 3>;  // By channel, then end point.

Bc6EndPoints read_bc6_fields(const Bc6Mode& mode, BitReader& reader) {
  Bc6EndPoints ends{};
  for (const char* field = mode.fields; *field != 0; field += 5) {
    int& value = ends[field[0] == 'r' ? 0 : field[0] == 'g' ? 1 : 2][hex_digit(field[1])];
    const unsigned last = hex_digit(field[3]);
    for (unsigned bit = hex_digit(field[2]);; bit += bit < last ? 1 : -1) {
      value |= static_cast<int>(reader.take(1) << bit);
      if (bit == last) break;
    }
  }
  return ends;
}

// Spreads an end point over 16 bits.
int unquantise(int value, unsigned bits, bool is_signed) {
  if (is_signed) value = sign_extend(value, bits);
  if (bits == 16 || value == 0) return value;
  const unsigned magnitude_bits = bits - is_signed;
  const int full = is_signed ? 0x7fff : 0xffff;
  const int magnitude = std::abs(value);
  const int spread = magnitude >= (1 << magnitude_bits) - 1 ? full : (2 * magnitude + 1) << (15 - bits);
  return value < 0 ? -spread : spread;
}

struct Bc7Mode {
  uint8_t subsets, partition_bits, rotation_bits, swap_bits, colour_bits, alpha_bits;
  uint8_t end_points_per_low_bit;  // 0: there are no separate low bits.
  uint8_t index_bits, second_index_bits;
};

constexpr Bc7Mode kBc7Modes[] = {{3, 4, 0, 0, 4, 0, 1, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0},
                                 {2, 6, 0, 0, 7, 0, 1, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
                                 {1, 0, 0, 0, 7, 7, 1, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 2, 0}};

// The two 8-bit end points of one subset, by channel.
std::array<std::array<int, 2>, 4> read_bc7_end_points(const Bc7Mode& mode, unsigned subset, BitReader& reader) {
  const unsigned count = 2 * mode.subsets;
  const auto width = [&](unsigned channel) -> unsigned { return channel < 3 ? mode.colour_bits : mode.alpha_bits; };
  std::array<std::array<int, 2>, 4> ends{};
  for (unsigned channel = 0; channel < 4; ++channel) {
    for (unsigned end = 0; end < count; ++end) {
      const unsigned value = reader.take(width(channel));
      if (end / 2 == subset) ends[channel][end % 2] = static_cast<int>(value);
    }
  }
  const unsigned sharing = mode.end_points_per_low_bit;
  const unsigned low_bits = sharing != 0 ? reader.take(count / sharing) : 0;
  for (unsigned channel = 0; channel < 4; ++channel) {
    for (unsigned end = 0; end < 2; ++end) {
      int& value = ends[channel][end];
      const unsigned bits = width(channel) + (sharing != 0);
      if (sharing != 0) value = value << 1 | static_cast<int>(low_bits >> (2 * subset + end) / sharing & 1);
      value = width(channel) == 0 ? 255 : value << (8 - bits) | value >> (2 * bits - 8);
    }
  }
  return ends;
}

}  // namespace

std::array<uint16_t, 3> decode_bc6(const uint8_t* block, unsigned index, bool is_signed) {
  BitReader reader(block);
  const unsigned code = reader.take(reader.peek(0, 2) < 2 ? 2 : 5);
  std::array<uint16_t, 3> halves{};  // Reserved modes give black.
  for (const Bc6Mode& mode : kBc6Modes) {
    if (mode.code != code) continue;
    const Bc6EndPoints ends = read_bc6_fields(mode, reader);
    const Partition partition{mode.subsets, reader.take(mode.subsets == 2 ? 5 : 0)};
    const int weight = read_weight(reader, 0, mode.subsets == 2 ? 3 : 4, partition, index);
    for (unsigned channel = 0; channel < 3; ++channel) {
      const auto end_point = [&](unsigned end) {
        int value = ends[channel][end];
        if (end != 0 && mode.delta_bits[channel] != mode.base_bits) {
          value = (ends[channel][0] + sign_extend(value, mode.delta_bits[channel])) & ((1 << mode.base_bits) - 1);
        }
        return unquantise(value, mode.base_bits, is_signed);
      };
      const unsigned first = 2 * partition.subset_of(index);
      const int value = blend(end_point(first), end_point(first + 1), weight);
      halves[channel] = (value < 0 ? 0x8000 : 0) | std::abs(value) * 31 >> (is_signed ? 5 : 6);
    }
  }
  return halves;
}

std::array<uint8_t, 4> decode_bc7(const uint8_t* block, unsigned index) {
  if (block[0] == 0) return {};
  const unsigned number = std::countr_zero(block[0]);
  const Bc7Mode& mode = kBc7Modes[number];
  BitReader reader(block);
  reader.take(number + 1);
  const Partition partition{mode.subsets, reader.take(mode.partition_bits)};
  const unsigned rotation = reader.take(mode.rotation_bits);
  const bool swap_indices = reader.take(mode.swap_bits) != 0;
  const auto ends = read_bc7_end_points(mode, partition.subset_of(index), reader);

  int colour_weight = read_weight(reader, 0, mode.index_bits, partition, index);
  int alpha_weight = colour_weight;
  if (mode.second_index_bits != 0) {
    alpha_weight = read_weight(reader, kTexels * mode.index_bits - 1, mode.second_index_bits, partition, index);
  }
  if (swap_indices) std::swap(colour_weight, alpha_weight);

  std::array<uint8_t, 4> texel{};
  for (unsigned i = 0; i < 4; ++i) texel[i] = blend(ends[i][0], ends[i][1], i < 3 ? colour_weight : alpha_weight);
  if (rotation != 0) std::swap(texel[rotation - 1], texel[3]);
  return texel;
}

}  // namespace vkgraft::simulator::image
