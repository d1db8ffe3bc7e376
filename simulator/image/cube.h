// The geometry of cube maps. Face coordinates run from 0 to 1.
#pragma once

#include <array>

namespace vkgraft::simulator::image {

constexpr unsigned kCubeFaces = 6;

struct FacePoint {
  unsigned face = 0;
  float s = 0, t = 0;
};

// The same direction in the plane of another face, where it may lie beyond the face's edges.
FacePoint project_onto(const FacePoint& point, unsigned face);
// For a point beyond one edge of its face: the same direction on the neighbouring face.
FacePoint cross_edge(const FacePoint& point);

}  // namespace vkgraft::simulator::image
