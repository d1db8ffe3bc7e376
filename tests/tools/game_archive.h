#pragma once

#include <string>

namespace vkgraft::test {

// An archive as DXVK and vkd3d-proton write them, with what the corpus lacks:
//   0x10-0x13  four libraries, with dynamic state, 64-bit flags and independent sets;  0x14, 0x15  both kinds of link
//   0x16       a complete pipeline in a multiview render pass of the second form
//   0x20       a compute pipeline with a descriptor buffer, a mutable array and an inline uniform block
//   0x21       a compute pipeline with push descriptors, dynamic buffers and a buffer address
std::string game_archive();

}  // namespace vkgraft::test
