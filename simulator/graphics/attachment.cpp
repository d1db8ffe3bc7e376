#include "simulator/graphics/attachment.h"

#include <algorithm>

#include "simulator/fault.h"

namespace vkgraft::simulator::graphics {

Attachment::Attachment(Memory& memory, const image::SurfaceShape& shape, unsigned level, unsigned first_slice,
                       unsigned last_slice)
    : memory_(&memory),
      layout_(shape),
      level_(level),
      first_slice_(first_slice),
      last_slice_(last_slice),
      width_(((shape.width - 1) >> level) + 1),
      height_(((shape.height - 1) >> level) + 1),
      samples_(shape.samples) {
  if (level >= shape.levels) fault("a draw's target is level %u of an image that has %u", level, shape.levels);
}

void Attachment::select_layer(unsigned layer) {
  const uint64_t address = layout_.row_address(level_, 0, std::min(first_slice_ + layer, last_slice_));
  rows_ = memory_->writable(address, uint64_t{height_} * layout_.row_bytes(level_));
  layer_ = layer;
}

}  // namespace vkgraft::simulator::graphics
