// What a fragment wave starts with: its input registers, and the parameters that it interpolates.
#pragma once

#include <vector>

#include "simulator/graphics/sample_pattern.h"
#include "simulator/wave/wave.h"

namespace vkgraft::simulator::graphics {

// The quads of one wave, which may come from several shapes.
struct FragmentBatch {
  struct Entry {
    Quad quad;                                     // The samples that this invocation shades.
    std::array<SampleMask, kQuadPixels> coverage;  // All those of the pixel.
    unsigned sample;
    unsigned shape;
  };

  std::vector<Shape> shapes;
  std::vector<Entry> entries;

  // The lanes that are not helpers.
  LaneMask live_lanes() const;
};

class FragmentInputs {
 public:
  FragmentInputs(const Registers& registers, const SamplePattern& pattern);

  void launch(Wave wave, const FragmentBatch& batch);
  // As StageHooks::interpolation_parameter.
  LaneMask parameter(const Wave& wave, const FragmentBatch& batch, unsigned attribute, unsigned channel,
                     Parameter which, Lanes& values) const;

 private:
  enum class Input : uint8_t;
  struct Word {
    uint32_t bits = 0;
    bool is_written = true;
  };

  std::array<uint32_t, 3> values_of(Input input, const Shape& shape, const FragmentBatch::Entry& entry,
                                    unsigned pixel) const;
  unsigned turns_of(const Shape& shape, unsigned place_in_batch) const;
  Word parameter_of(const Shape& shape, unsigned turns, unsigned attribute, unsigned channel, Parameter which) const;

  const Registers& registers_;
  const SamplePattern& pattern_;
  uint32_t enabled_, allocated_, barycentric_control_;
  unsigned vertex_attributes_, primitive_attributes_;
  bool reports_turns_;
  uint32_t primitive_mask_ = 0;
};

}  // namespace vkgraft::simulator::graphics
