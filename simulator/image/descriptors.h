// Image and sampler descriptors, decoded.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "simulator/gpu/gpu.h"
#include "simulator/image/format.h"
#include "simulator/image/layout.h"

namespace vkgraft::simulator::image {

// Shared by samplers and the depth block. The bits are: passes if less, if equal, if greater.
enum class Comparison : uint8_t { never, less, equal, less_equal, greater, not_equal, greater_equal, always };

template <typename T>
bool passes(Comparison comparison, T reference, T stored) {
  if (reference == stored) return (static_cast<unsigned>(comparison) & 2) != 0;
  if (reference < stored) return (static_cast<unsigned>(comparison) & 1) != 0;
  if (reference > stored) return (static_cast<unsigned>(comparison) & 4) != 0;
  return comparison == Comparison::not_equal || comparison == Comparison::always;
}

// A texel of an image. `level` and `slice` count from the start of the image, not of the view.
struct Location {
  unsigned x = 0, y = 0, slice = 0, level = 0, sample = 0;
};

struct ImageView {
  ImageView(const std::array<uint32_t, 8>& words, Generation generation);

  bool is_null() const { return !format.valid(); }
  // In texels. The depth is that of a 3D image, and 1 for the others.
  std::array<unsigned, 3> extent(unsigned level) const;
  // The last slice that the view reaches in a level.
  unsigned last_slice(unsigned level) const;
  uint64_t address(const Location& location) const;
  // In memory order: `selects` is not applied.
  Texel fetch(Memory& memory, const Location& location) const;
  // Whether a fetch since the last call met an unbound page. Only with `checks_residency`.
  bool take_miss() const { return std::exchange(missed_, false); }

  Format format;
  Layout layout;
  unsigned width = 1, height = 1;
  unsigned depth_field = 0;  // The last layer; of a whole 3D image, the last slice of level 0.
  unsigned first_slice = 0;
  unsigned first_level = 0, last_level = 0;
  unsigned samples = 1;
  float min_lod = 0;
  uint32_t selects = 0;
  unsigned border_swizzle = 0;
  bool is_3d = false;
  bool is_slice_range = false;  // A 3D view of some slices of one level.
  bool checks_residency = false;

 private:
  // Sets the levels, the samples and the layout.
  void lay_out(const std::array<uint32_t, 8>& words, Generation generation);

  mutable bool missed_ = false;
};

enum class Wrap : uint8_t {
  repeat,
  mirror,
  clamp_to_edge,
  mirror_once_to_edge,
  clamp_to_half_border,
  mirror_once_to_half_border,
  clamp_to_border,
  mirror_once_to_border,
};
enum class MipFilter : uint8_t { none, nearest, linear };
enum class Reduction : uint8_t { average, minimum, maximum };
enum class BorderColour : uint8_t { transparent_black, opaque_black, opaque_white, from_table };

enum class LayerRounding : uint8_t { half_up, down, half_to_even };

struct Sampler {
  Sampler(const std::array<uint32_t, 4>& words, const DeviceInfo& device);

  std::array<Wrap, 3> wrap{};
  Comparison comparison;
  Reduction reduction;
  MipFilter mip_filter;
  BorderColour border_colour;
  LayerRounding layer_rounding;
  unsigned border_index;
  unsigned max_anisotropy;
  float min_lod, max_lod, lod_bias;
  bool magnify_linear, minify_linear;
  bool unnormalised;
  bool truncates;  // Coordinates are truncated where they would be rounded.
  bool truncates_gathers;
  bool seamless_cube;
  bool anisotropy_needs_levels;
};

}  // namespace vkgraft::simulator::image
