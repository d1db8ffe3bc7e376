#pragma once

#include <array>
#include <cstdint>

#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {

struct BufferDescriptor {
  enum class Bounds : uint8_t { index_and_offset, index, nonempty, bytes };
  enum class Channel : uint8_t { zero = 0, one = 1, x = 4 };

  static constexpr Field kBaseHigh{1, 0, 16};
  static constexpr Field kStride{1, 16, 14};
  static constexpr PerGeneration<Field> kSwizzle{{1, 31, 1}, {1, 30, 2}};
  static constexpr Field kChannel{3, 0, 3};  // For each channel.
  static constexpr PerGeneration<Field> kFormat{{3, 12, 7}, {3, 12, 6}};
  static constexpr Field kIndexStride{3, 21, 2};
  static constexpr Field kAddsLane{3, 23, 1};
  static constexpr Field kBounds{3, 28, 2};
  static constexpr Field kType{3, 30, 2};

  // From four SGPRs, which must be written.
  BufferDescriptor(const WaveState& wave, isa::Operand operand) {
    std::array<uint32_t, 4> words{};
    for (unsigned i = 0; i < words.size(); ++i) {
      words[i] = wave.read_known({operand.reg() + i, 1}, "the buffer descriptor");
    }
    base = words[0] | uint64_t{read_field(words, kBaseHigh)} << 32;
    stride = read_field(words, kStride);
    records = words[2];
    for (unsigned i = 0; i < channels.size(); ++i)
      channels[i] = static_cast<Channel>(read_field(words, kChannel.nth(i)));
    format = read_field(words, kFormat[wave.generation]);
    bounds = static_cast<Bounds>(read_field(words, kBounds));
    const uint32_t swizzle = read_field(words, kSwizzle[wave.generation]);
    element_bytes = swizzle != 0 ? 2u << swizzle : 0;
    index_stride = 8u << read_field(words, kIndexStride);
    adds_lane = read_field(words, kAddsLane) != 0;
    is_image = read_field(words, kType) != 0;
  }

  // In a swizzled buffer, the same element of `index_stride` records lies side by side.
  uint64_t address(uint32_t index, uint32_t offset) const {
    if (element_bytes == 0) return base + uint64_t{index} * stride + offset;
    const uint32_t within = offset % element_bytes;
    return base + (uint64_t{index / index_stride} * stride + offset - within) * index_stride +
           index % index_stride * element_bytes + within;
  }

  // Only the check by bytes counts the scalar offset.
  bool contains(uint32_t index, uint64_t offset, uint32_t scalar_offset) const {
    switch (bounds) {
      case Bounds::index_and_offset: return index < records && offset < stride;
      case Bounds::index: return index < records;
      case Bounds::nonempty: return records != 0;
      case Bounds::bytes: return offset + scalar_offset < records;
    }
    return false;
  }

  uint64_t base;
  uint32_t stride;
  uint32_t records;
  std::array<Channel, 4> channels{};
  uint32_t format;  // As the generation numbers it.
  Bounds bounds;
  uint32_t element_bytes;  // Zero unless it is swizzled.
  uint32_t index_stride;
  bool adds_lane;
  bool is_image;
};

}  // namespace vkgraft::simulator
