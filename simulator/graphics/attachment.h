// One level of an image that a draw reads and writes.
#pragma once

#include <cstdint>

#include "simulator/gpu/memory.h"
#include "simulator/image/layout.h"

namespace vkgraft::simulator::graphics {

struct Pixel {
  unsigned x = 0, y = 0, layer = 0;
};

class Attachment {
 public:
  Attachment(Memory& memory, const image::SurfaceShape& shape, unsigned level, unsigned first_slice,
             unsigned last_slice);

  unsigned samples() const { return samples_; }

  // The pixel's samples, or null outside the image. A layer beyond the view counts as its last.
  uint8_t* at(const Pixel& pixel) {
    if (pixel.x >= width_ || pixel.y >= height_) return nullptr;
    if (rows_ == nullptr || pixel.layer != layer_) select_layer(pixel.layer);
    return rows_ + uint64_t{pixel.y} * layout_.row_bytes(level_) + pixel.x * layout_.texel_bytes();
  }

 private:
  void select_layer(unsigned layer);

  Memory* memory_;
  image::Layout layout_;
  unsigned level_, first_slice_, last_slice_;
  unsigned width_, height_, samples_;
  unsigned layer_ = 0;
  uint8_t* rows_ = nullptr;
};

}  // namespace vkgraft::simulator::graphics
