// Clips and culls primitives against the view volume and the shader's distances.
#pragma once

#include <array>

#include "simulator/gpu/registers.h"
#include "simulator/graphics/primitive.h"

namespace vkgraft::simulator::graphics {

// A point of a primitive, as weights of the primitive's own vertices. As on hardware, attributes are never clipped.
using Weights = std::array<double, 3>;

struct ClippedPolygon {
  static constexpr unsigned kMaxCorners = 20;

  unsigned count = 0;  // Zero if nothing is left.
  std::array<Weights, kMaxCorners> corners;
};

class Clipper {
 public:
  explicit Clipper(const Registers& registers);

  ClippedPolygon clip(const Primitive& primitive) const;

 private:
  static constexpr unsigned kMaxPlanes = 15;

  // For each plane, each vertex's distance; the inside is not negative.
  struct Distances {
    unsigned count = 0;
    std::array<Weights, kMaxPlanes> planes;
  };

  Distances measure(const Primitive& primitive) const;
  bool is_culled(const Primitive& primitive) const;

  double guard_x_, guard_y_, discard_x_, discard_y_;
  bool clips_near_, clips_far_, near_is_zero_;
  uint8_t clip_mask_, cull_mask_;
};

}  // namespace vkgraft::simulator::graphics
