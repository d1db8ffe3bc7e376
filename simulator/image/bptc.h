// BC6H and BC7, which share their partitions and weights.
#pragma once

#include <array>
#include <cstdint>

namespace vkgraft::simulator::image {

// Each gives the texel with this row-major index in a 16-byte block.
std::array<uint16_t, 3> decode_bc6(const uint8_t* block, unsigned index, bool is_signed);
std::array<uint8_t, 4> decode_bc7(const uint8_t* block, unsigned index);

}  // namespace vkgraft::simulator::image
