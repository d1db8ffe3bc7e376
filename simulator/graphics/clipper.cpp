#include "simulator/graphics/clipper.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "simulator/graphics/register_fields.h"
#include "simulator/wave/lanes.h"

namespace vkgraft::simulator::graphics {
namespace {

constexpr unsigned kX = 0, kY = 1, kZ = 2, kW = 3;
constexpr double kSmallestW = 0x1p-100;

double dot(const Weights& a, const Weights& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// Always from the inside out, so that two triangles cut their shared edge at the same point.
Weights cut(const Weights& inside, const Weights& outside, const Weights& plane) {
  const double share = dot(inside, plane) / (dot(inside, plane) - dot(outside, plane));
  Weights result{};
  for (unsigned i = 0; i < 3; ++i) result[i] = inside[i] + share * (outside[i] - inside[i]);
  return result;
}

ClippedPolygon clip_to_plane(const ClippedPolygon& polygon, const Weights& plane, bool is_closed) {
  ClippedPolygon result;
  for (unsigned i = 0; i < polygon.count && result.count + 2 <= ClippedPolygon::kMaxCorners; ++i) {
    const Weights& from = polygon.corners[i];
    const Weights& to = polygon.corners[(i + 1) % polygon.count];
    const bool from_inside = dot(from, plane) >= 0, to_inside = dot(to, plane) >= 0;
    if (from_inside) result.corners[result.count++] = from;
    if (from_inside != to_inside && (is_closed || i + 1 < polygon.count)) {
      result.corners[result.count++] = from_inside ? cut(from, to, plane) : cut(to, from, plane);
    }
  }
  return result;
}

std::span<const ExportedVertex> vertices_of(const Primitive& primitive) {
  return {primitive.vertices.data(), corner_count(primitive.kind)};
}

}  // namespace

Clipper::Clipper(const Registers& registers)
    : guard_x_(read_float(registers, PA_CL_GB_HORZ_CLIP_ADJ)),
      guard_y_(read_float(registers, PA_CL_GB_VERT_CLIP_ADJ)),
      discard_x_(read_float(registers, PA_CL_GB_HORZ_DISC_ADJ)),
      discard_y_(read_float(registers, PA_CL_GB_VERT_DISC_ADJ)),
      clips_near_(!registers.has(kSkipsNearPlane)),
      clips_far_(!registers.has(kSkipsFarPlane)),
      near_is_zero_(registers.has(kNearPlaneIsZero)),
      clip_mask_(registers.read(kClipDistances)),
      cull_mask_(registers.read(kCullDistances)) {}

bool Clipper::is_culled(const Primitive& primitive) const {
  const auto vertices = vertices_of(primitive);
  const auto all = [&](const auto& is_outside) { return std::all_of(vertices.begin(), vertices.end(), is_outside); };
  for (const ExportedVertex& vertex : vertices) {
    for (const float coordinate : vertex.position) {
      if (!std::isfinite(coordinate)) return true;
    }
  }
  for (const double sign : {-1.0, 1.0}) {
    if (all([&](const auto& v) { return sign * v.position[kX] > discard_x_ * v.position[kW]; })) return true;
    if (all([&](const auto& v) { return sign * v.position[kY] > discard_y_ * v.position[kW]; })) return true;
  }
  for (const unsigned distance : EachLane(cull_mask_)) {
    if (all([&](const auto& v) { return v.clip_cull[distance] < 0; })) return true;
  }
  return false;
}

Clipper::Distances Clipper::measure(const Primitive& primitive) const {
  Distances distances;
  // Planes that leave the whole primitive inside are dropped.
  const auto add = [&](const auto& distance_of) {
    Weights& plane = distances.planes[distances.count] = {};
    unsigned corner = 0;
    for (const ExportedVertex& vertex : vertices_of(primitive)) plane[corner++] = distance_of(vertex);
    distances.count += !(plane[0] >= 0 && plane[1] >= 0 && plane[2] >= 0);
  };
  if (clips_near_) add([&](const auto& v) { return double{v.position[kZ]} + (near_is_zero_ ? 0 : v.position[kW]); });
  if (clips_far_) add([&](const auto& v) { return double{v.position[kW]} - v.position[kZ]; });
  for (const double sign : {-1.0, 1.0}) {
    add([&](const auto& v) { return guard_x_ * v.position[kW] + sign * v.position[kX]; });
    add([&](const auto& v) { return guard_y_ * v.position[kW] + sign * v.position[kY]; });
  }
  add([&](const auto& v) { return v.position[kW] - kSmallestW; });
  for (const unsigned distance : EachLane(clip_mask_)) add([&](const auto& v) { return v.clip_cull[distance]; });
  return distances;
}

ClippedPolygon Clipper::clip(const Primitive& primitive) const {
  ClippedPolygon polygon;
  if (is_culled(primitive)) return polygon;
  polygon.count = corner_count(primitive.kind);
  for (unsigned i = 0; i < polygon.count; ++i) {
    polygon.corners[i] = {};
    polygon.corners[i][i] = 1;
  }
  if (primitive.kind == PrimitiveKind::rectangle) return polygon;
  const Distances distances = measure(primitive);
  for (unsigned i = 0; i < distances.count && polygon.count != 0; ++i) {
    polygon = clip_to_plane(polygon, distances.planes[i], primitive.kind == PrimitiveKind::triangle);
  }
  return polygon;
}

}  // namespace vkgraft::simulator::graphics
