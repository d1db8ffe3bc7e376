#include "simulator/graphics/sample_pattern.h"

#include "simulator/graphics/register_map.h"

namespace vkgraft::simulator::graphics {

SamplePattern::SamplePattern(const Registers& registers, unsigned target_samples)
    : count_(1u << bits(registers[PA_SC_AA_CONFIG], 0, 3)),
      is_multisampled_(count_ > 1),
      centroid_order_(registers[PA_SC_CENTROID_PRIORITY_0]) {
  if (!is_multisampled_) count_ = target_samples;
  if (count_ > kMaxSamples) unmodelled("%u samples", count_);
  for (unsigned pixel = 0; pixel < kQuadPixels; ++pixel) {
    const uint32_t mask = bits(registers[PA_SC_AA_MASK_X0Y0_X1Y0 + pixel / 2 * 4], pixel % 2 * 16, 16);
    enabled_[pixel] = is_multisampled_ ? mask & all() : bit(mask, 0) ? all() : 0;
    for (unsigned sample = 0; is_multisampled_ && sample < count_; ++sample) {
      const uint32_t word = registers[PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0 + 16 * pixel + sample / 4 * 4];
      // Signed sixteenths from the centre.
      const auto offset = [&](unsigned axis) { return (bits(word, sample % 4 * 8 + 4 * axis, 4) ^ 8) / 16.0; };
      positions_[pixel][sample] = {offset(0), offset(1)};
    }
  }
}

PixelOffset SamplePattern::centroid(unsigned pixel, SampleMask coverage) const {
  for (unsigned rank = 0; coverage != all() && rank < kMaxSamples; ++rank) {
    const unsigned sample = bits(centroid_order_, 4 * rank, 4) % count_;
    if (bit(coverage, sample)) return position(pixel, sample);
  }
  return {};
}

}  // namespace vkgraft::simulator::graphics
