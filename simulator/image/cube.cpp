#include "simulator/image/cube.h"

#include <algorithm>
#include <cmath>

namespace vkgraft::simulator::image {
namespace {

using Vector = std::array<float, 3>;

struct FaceAxes {
  Vector normal, s, t;
};

constexpr FaceAxes kFaces[kCubeFaces] = {{{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
                                         {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
                                         {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}}};

float dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector direction_of(const FacePoint& point) {
  const FaceAxes& axes = kFaces[point.face];
  Vector direction{};
  for (unsigned i = 0; i < 3; ++i) {
    direction[i] = axes.normal[i] + (2 * point.s - 1) * axes.s[i] + (2 * point.t - 1) * axes.t[i];
  }
  return direction;
}

}  // namespace

FacePoint project_onto(const FacePoint& point, unsigned face) {
  if (face == point.face) return point;
  constexpr float kNearest = 1.0f / 1024;  // For a direction that never meets the plane.
  const Vector direction = direction_of(point);
  const float distance = std::max(dot(direction, kFaces[face].normal), kNearest);
  return {face, (dot(direction, kFaces[face].s) / distance + 1) / 2,
          (dot(direction, kFaces[face].t) / distance + 1) / 2};
}

FacePoint cross_edge(const FacePoint& point) {
  const Vector direction = direction_of(point);
  unsigned nearest = 0;
  for (unsigned face = 1; face < kCubeFaces; ++face) {
    if (dot(direction, kFaces[face].normal) > dot(direction, kFaces[nearest].normal)) nearest = face;
  }
  return project_onto(point, nearest);
}

}  // namespace vkgraft::simulator::image
