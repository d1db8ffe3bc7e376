// Where the samples of a quad's pixels lie.
#pragma once

#include <array>

#include "simulator/gpu/registers.h"
#include "simulator/graphics/shape.h"

namespace vkgraft::simulator::graphics {

// From a pixel's top left corner, in pixels.
struct PixelOffset {
  double x = 0.5, y = 0.5;
};

class SamplePattern {
 public:
  // Rasterising with one sample covers all of a multisampled target's, as if they lay at the centre.
  SamplePattern(const Registers& registers, unsigned target_samples);

  unsigned count() const { return count_; }
  SampleMask all() const { return (1u << count_) - 1; }
  bool is_multisampled() const { return is_multisampled_; }
  PixelOffset position(unsigned pixel, unsigned sample) const { return positions_[pixel][sample]; }
  PixelOffset centroid(unsigned pixel, SampleMask coverage) const;
  // The pipeline's sample mask.
  SampleMask enabled(unsigned pixel) const { return enabled_[pixel]; }

 private:
  unsigned count_;
  bool is_multisampled_;
  uint32_t centroid_order_;
  std::array<std::array<PixelOffset, kMaxSamples>, kQuadPixels> positions_{};
  std::array<SampleMask, kQuadPixels> enabled_{};
};

}  // namespace vkgraft::simulator::graphics
