// Sampling: the choice of levels, wrapping, comparison and filtering.
#pragma once

#include <array>
#include <limits>
#include <optional>

#include "simulator/image/descriptors.h"

namespace vkgraft::simulator::image {

using Coordinates = std::array<float, 3>;

// One lane's question.
struct SamplePoint {
  Coordinates position{};  // On a cube: within the face, from 0 to 1.
  float layer = 0;
  unsigned face = 0;
  std::array<int, 3> offset{};
  std::optional<float> reference;
};

// How much of the image a pixel covers.
struct Footprint {
  float lod = 0;  // Counted from the view's first level, before any bias or clamp.
  unsigned probes = 1;
  Coordinates axis{};  // The probes of anisotropic filtering are spread along it.
};

// Weights keep full precision, where hardware has 8 bits. So results move smoothly with the coordinates, and two
// compilers' roundings do not grow into steps.
class Filter {
 public:
  // `axes` is 1, 2 or 3; a cube has 2.
  Filter(Memory& memory, const ImageView& view, const Sampler& sampler, unsigned axes, bool is_cube,
         uint64_t border_table);

  // False if every footprint gives the same result.
  bool depends_on_lod() const;
  Footprint footprint(const Coordinates& ddx, const Coordinates& ddy) const;
  // Applies the sampler's bias and limits, and the shader's own lower limit.
  float adjust_lod(float lod, float shader_min_lod = -std::numeric_limits<float>::infinity()) const;
  // The level, counted from the view's first, with the next one's share as its fraction.
  float select_level(float adjusted_lod) const;

  // `footprint.lod` must be adjusted.
  Texel sample(const SamplePoint& point, const Footprint& footprint) const;
  Texel gather(const SamplePoint& point, float adjusted_lod, unsigned channel) const;

 private:
  class Blend;
  using Indices = std::array<int, 3>;
  using Extent = std::array<unsigned, 3>;

  // What all the taps of one lookup in one level share.
  struct Level {
    const SamplePoint& point;
    unsigned number;
    unsigned slice;
    Extent extent;
  };

  Level level_at(const SamplePoint& point, unsigned relative_level) const;
  float texel_position(const Level& level, unsigned axis) const;
  void add_level(const Level& level, bool linear, float weight, Blend& blend) const;
  Texel tap(const Level& level, const Indices& indices, bool crosses_faces) const;
  Texel tap_across_faces(const Level& level, int x, int y) const;
  Texel compared(const Level& level, Texel texel) const;
  Texel border() const;

  Memory& memory_;
  const ImageView& view_;
  const Sampler& sampler_;
  unsigned axes_;
  bool is_cube_;
  uint64_t border_table_;
  unsigned max_anisotropy_;
};

}  // namespace vkgraft::simulator::image
