// Decoders for the block-compressed formats BC1 to BC7.
#pragma once

#include "simulator/image/format.h"

namespace vkgraft::simulator::image {

constexpr unsigned kBlockSide = 4;

// The texel with this row-major index in a 4x4 block.
Texel decode_block_texel(const Format& format, const uint8_t* block, unsigned index);

}  // namespace vkgraft::simulator::image
