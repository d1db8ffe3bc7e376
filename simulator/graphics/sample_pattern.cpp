#include "simulator/graphics/sample_pattern.h"

#include "simulator/graphics/register_fields.h"

namespace vkgraft::simulator::graphics {

SamplePattern::SamplePattern(const Registers& registers, unsigned target_samples)
    : count_(1u << registers.read(kLog2Samples)),
      is_multisampled_(count_ > 1),
      centroid_order_(registers[PA_SC_CENTROID_PRIORITY_0]) {
  constexpr unsigned kPixelStride = 16;
  if (!is_multisampled_) count_ = target_samples;
  if (count_ > kMaxSamples) unmodelled("%u samples", count_);
  for (unsigned pixel = 0; pixel < kQuadPixels; ++pixel) {
    const uint32_t mask = registers.read(kPixelSampleMask.nth(pixel));
    enabled_[pixel] = is_multisampled_ ? mask & all() : bit(mask, 0) ? all() : 0;
    for (unsigned sample = 0; is_multisampled_ && sample < count_; ++sample) {
      // Signed sixteenths from the centre.
      const auto offset = [&](unsigned axis) {
        return (registers.read(kSampleCoordinate.nth(2 * sample + axis), pixel * kPixelStride) ^ 8) / 16.0;
      };
      positions_[pixel][sample] = {offset(0), offset(1)};
    }
  }
}

PixelOffset SamplePattern::centroid(unsigned pixel, SampleMask coverage) const {
  for (unsigned rank = 0; coverage != all() && rank < kMaxSamples; ++rank) {
    const unsigned sample = kCentroidSample.nth(rank).in(centroid_order_) % count_;
    if (bit(coverage, sample)) return position(pixel, sample);
  }
  return {};
}

}  // namespace vkgraft::simulator::graphics
