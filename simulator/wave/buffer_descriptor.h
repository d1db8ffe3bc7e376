#pragma once

#include <array>
#include <cstdint>

#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {

struct BufferDescriptor {
  enum class Bounds : uint8_t { index_and_offset, index, nonempty, bytes };
  enum class Channel : uint8_t { zero = 0, one = 1, x = 4 };

  // From four SGPRs, which must be written.
  BufferDescriptor(const WaveState& wave, isa::Operand operand) {
    std::array<uint32_t, 4> words{};
    for (unsigned i = 0; i < words.size(); ++i) {
      words[i] = wave.read_known({operand.reg() + i, 1}, "the buffer descriptor");
    }
    base = words[0] | uint64_t{bits(words[1], 0, 16)} << 32;
    stride = bits(words[1], 16, 14);
    records = words[2];
    for (unsigned i = 0; i < channels.size(); ++i) channels[i] = static_cast<Channel>(bits(words[3], i * 3, 3));
    format = bits(words[3], 12, 7);
    bounds = static_cast<Bounds>(bits(words[3], 28, 2));
    swizzled = bit(words[1], 31) || bit(words[3], 23);
    is_image = bits(words[3], 30, 2) != 0;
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
  uint32_t format;
  Bounds bounds;
  bool swizzled;
  bool is_image;
};

}  // namespace vkgraft::simulator
