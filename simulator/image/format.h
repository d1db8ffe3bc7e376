// Element formats, and the conversion between an element in memory and four channels in registers.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "simulator/wave/lanes.h"

namespace vkgraft::simulator::image {

// Four channels as a shader sees them: the bits of a float, or an integer.
using Texel = std::array<uint32_t, 4>;

// Numbered as the colour block's NUMBER_TYPE field is.
enum class Numeric : uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, srgb, floating };

enum class Packing : uint8_t { invalid, plain, shared_exponent, fmask, bc1, bc2, bc3, bc4, bc5, bc6, bc7 };

struct Format {
  Packing packing = Packing::invalid;
  Numeric numeric = Numeric::unorm;
  // Channel widths from the lowest bit up. FMASK: the bits per sample, then the number of samples.
  std::array<uint8_t, 4> bits{};
  uint8_t channels = 0;
  uint8_t bytes = 0;  // Of one element: a texel, or a compressed block.

  bool valid() const { return packing != Packing::invalid; }
  bool is_block_compressed() const { return packing >= Packing::bc1; }
  bool is_integer() const { return numeric == Numeric::uint || numeric == Numeric::sint; }
  // The channel that reads as one where the format lacks it.
  uint32_t one() const { return is_integer() ? 1 : kFloatOne; }
};

constexpr unsigned kMaxElementBytes = 16;

// The usual size is one move, where a call to memcpy would cost more than the conversion around it.
inline void copy_element(void* to, const void* from, unsigned bytes) {
  if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else {
    std::memcpy(to, from, bytes);
  }
}

// The format that a descriptor's or a typed buffer instruction's FORMAT field names. Not valid() if unmodelled.
const Format& resource_format(unsigned code);
// The format of a colour target, from its FORMAT and NUMBER_TYPE fields.
Format colour_format(unsigned code, Numeric numeric);

// Channels that the format lacks read as (0, 0, 0, 1). Not for block-compressed formats.
Texel unpack(const Format& format, const uint8_t* element);
void pack(const Format& format, const Texel& texel, uint8_t* element);

// Applies the four 3-bit DST_SEL fields that start word 3 of a buffer or image descriptor.
Texel select_channels(const Format& format, const Texel& texel, uint32_t selects);
// The inverse, for stores: which of the shader's values goes to each channel in memory.
Texel unselect_channels(const Texel& values, uint32_t selects);

// One channel between its 32-bit form and the 16-bit form of the d16 instructions.
uint16_t narrow_channel(const Format& format, uint32_t channel);
uint32_t widen_channel(const Format& format, uint16_t channel);

}  // namespace vkgraft::simulator::image
