// Where the texels of an image lie in memory.
#pragma once

#include <array>
#include <cstdint>

namespace vkgraft::simulator::image {

constexpr unsigned kMaxLevels = 16;

// What a descriptor, or the registers of a colour or depth target, say about an image's storage.
struct SurfaceShape {
  uint64_t address = 0;  // May carry the driver's pipe and bank bits.
  unsigned swizzle_mode = 0;
  unsigned width = 1, height = 1;  // Of level 0, in elements.
  unsigned levels = 1;
  unsigned samples = 1;
  unsigned element_bytes = 1;
  bool is_3d = false;
};

// Linear images have the hardware's layout. Tiled ones have its slice size, level offsets and mip tail, so
// that views which move the address to a level or a layer land on the same texels, but rows in place of tiles.
class Layout {
 public:
  Layout() = default;
  explicit Layout(const SurfaceShape& shape);

  // The samples of a texel follow each other.
  uint64_t address(unsigned level, unsigned x, unsigned y, unsigned slice) const {
    return row_address(level, y, slice) + uint64_t{x} * texel_bytes_;
  }
  uint64_t row_address(unsigned level, unsigned y, unsigned slice) const {
    return base_ + slice * slice_bytes_ + levels_[level].offset + uint64_t{y} * levels_[level].row_bytes;
  }
  unsigned row_bytes(unsigned level) const { return levels_[level].row_bytes; }
  unsigned texel_bytes() const { return texel_bytes_; }

 private:
  struct Level {
    uint64_t offset = 0;
    unsigned row_bytes = 0;
  };

  uint64_t base_ = 0;
  uint64_t slice_bytes_ = 0;
  unsigned texel_bytes_ = 0;
  std::array<Level, kMaxLevels> levels_{};
};

}  // namespace vkgraft::simulator::image
