#include "simulator/graphics/setup.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "simulator/graphics/register_fields.h"
#include "simulator/wave/bit_tricks.h"

namespace vkgraft::simulator::graphics {
namespace {

constexpr unsigned kViewports = 16;
constexpr unsigned kViewportStride = 24;
constexpr double kFarthestPixel = 1 << 20;
constexpr double kSizeUnit = 1.0 / 16;  // Of half widths in registers.
constexpr double kSlopeUnit = 1.0 / 16;

int64_t snap(double pixels) {
  return std::isnan(pixels) ? 0 : std::llrint(std::clamp(pixels, -kFarthestPixel, kFarthestPixel) * kSubpixels);
}

double in_pixels(int64_t subpixels) { return static_cast<double>(subpixels) / kSubpixels; }

int64_t doubled_area(FixedPoint a, FixedPoint b, FixedPoint c) {
  return (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
}

void set_box(Shape& shape, FixedPoint low, FixedPoint high) {
  shape.corner_count = 4;
  shape.corners = {low, {high.x, low.y}, high, {low.x, high.y}};
}

void set_origin(Shape& shape, FixedPoint origin) {
  shape.origin_x = in_pixels(origin.x);
  shape.origin_y = in_pixels(origin.y);
}

}  // namespace

Setup::Setup(const Registers& registers, std::function<void(const Shape&)> emit)
    : registers_(registers), emit_(std::move(emit)) {}

void Setup::add(const Primitive& primitive, const ClippedPolygon& polygon) const {
  const ExportedVertex& provoking = primitive.vertices[primitive.provoking];
  const Shape shape{.kind = primitive.kind,
                    .layer = provoking.layer,
                    .viewport = provoking.viewport % kViewports,
                    .attributes = primitive.attributes};
  std::array<Corner, ClippedPolygon::kMaxCorners> corners;
  for (unsigned i = 0; i < polygon.count; ++i) corners[i] = project(primitive, polygon.corners[i], shape.viewport);
  switch (primitive.kind) {
    case PrimitiveKind::point: return add_point(shape, corners[0], true);
    case PrimitiveKind::line: return add_line(shape, corners[0], corners[1]);
    case PrimitiveKind::triangle: return add_polygon(shape, {corners.data(), polygon.count});
    case PrimitiveKind::rectangle: return add_rectangle(shape, {corners.data(), polygon.count});
  }
}

Setup::Corner Setup::project(const Primitive& primitive, const Weights& weights, unsigned viewport) const {
  std::array<double, 4> clip{};
  double point_size = 0;
  for (unsigned corner = 0; corner < corner_count(primitive.kind); ++corner) {
    for (unsigned i = 0; i < 4; ++i) clip[i] += weights[corner] * primitive.vertices[corner].position[i];
    point_size += weights[corner] * primitive.vertices[corner].point_size;
  }
  const double w = clip[3];
  const auto on_screen = [&](unsigned axis) {
    const uint32_t scale = PA_CL_VPORT_XSCALE + viewport * kViewportStride + 8 * axis;
    return clip[axis] / w * read_float(registers_, scale) + read_float(registers_, scale + 4);
  };
  const auto linear = [&](unsigned corner) { return weights[corner] * primitive.vertices[corner].position[3] / w; };
  return {{snap(on_screen(0)), snap(on_screen(1))},
          {on_screen(2), 1 / w, weights[1] / w, weights[2] / w, linear(1), linear(2)},
          point_size};
}

void Setup::add_point(Shape shape, const Corner& centre, bool is_sprite) const {
  const int64_t radius = snap(std::min(std::max(centre.point_size / 2, registers_.read(kLeastPointRadius) * kSizeUnit),
                                       registers_.read(kLargestPointRadius) * kSizeUnit));
  if (radius == 0) return;
  const auto [x, y] = centre.position;
  set_box(shape, {x - radius, y - radius}, {x + radius, y + radius});
  set_origin(shape, centre.position);
  for (unsigned i = 0; i < kVaryings; ++i) shape.planes[i] = {centre.values[i]};
  if (is_sprite) {  // I and J cross the sprite, which gives the point coordinate.
    const double step = 1 / in_pixels(2 * radius), inverse_w = centre.values[kInverseW];
    shape.planes[kLinearI] = {0.5, step, 0};
    shape.planes[kLinearJ] = {0.5, 0, step};
    shape.planes[kIOverW] = {0.5 * inverse_w, step * inverse_w, 0};
    shape.planes[kJOverW] = {0.5 * inverse_w, 0, step * inverse_w};
  }
  emit_(shape);
}

void Setup::add_line(Shape shape, const Corner& from, const Corner& to) const {
  if (registers_.has(kStipplesLines)) unmodelled("line stipple");
  const FixedPoint a = from.position, b = to.position;
  const double dx = in_pixels(b.x - a.x), dy = in_pixels(b.y - a.y);
  if (dx == 0 && dy == 0) return;
  // A line is a rectangle, or a parallelogram whose ends follow the minor axis. Values are constant across it.
  const bool is_rectangle = registers_.has(kLinesAreRectangles), is_x_major = std::abs(dx) >= std::abs(dy);
  const double along_x = is_rectangle || is_x_major ? dx : 0, along_y = is_rectangle || !is_x_major ? dy : 0;
  const double length = std::hypot(along_x, along_y);
  const double radius = registers_.read(kLineRadius) * kSizeUnit;
  const FixedPoint side{snap(-along_y / length * radius), snap(along_x / length * radius)};
  shape.corner_count = 4;
  shape.corners = {FixedPoint{a.x - side.x, a.y - side.y},
                   {b.x - side.x, b.y - side.y},
                   {b.x + side.x, b.y + side.y},
                   {a.x + side.x, a.y + side.y}};
  set_origin(shape, a);
  for (unsigned i = 0; i < kVaryings; ++i) {
    const double rate = (to.values[i] - from.values[i]) / (length * length);
    shape.planes[i] = {from.values[i], rate * along_x, rate * along_y};
  }
  emit_(shape);
}

void Setup::add_rectangle(Shape shape, std::span<const Corner> corners) const {
  if (!fit_planes(shape, corners[0], corners[1], corners[2])) return;
  const auto [left, right] = std::minmax({corners[0].position.x, corners[1].position.x, corners[2].position.x});
  const auto [top, bottom] = std::minmax({corners[0].position.y, corners[1].position.y, corners[2].position.y});
  set_box(shape, {left, top}, {right, bottom});
  emit_(shape);
}

void Setup::add_polygon(Shape shape, std::span<Corner> corners) const {
  int64_t area = 0, widest_area = 0;
  unsigned widest = 0;
  for (unsigned i = 2; i < corners.size(); ++i) {
    const int64_t part = doubled_area(corners[0].position, corners[i - 1].position, corners[i].position);
    area += part;
    if (std::abs(part) > std::abs(widest_area)) std::tie(widest_area, widest) = std::pair(part, i);
  }
  if (area == 0) return;
  shape.is_front = (area > 0) == registers_.has(kClockwiseIsFront);
  if (registers_.has(shape.is_front ? kCullsFront : kCullsBack)) return;

  if (registers_.has(shape.is_front ? kBiasesFront : kBiasesBack)) {
    fit_planes(shape, corners[0], corners[widest - 1], corners[widest]);
    const Plane& depth = shape.planes[kDepth];
    const double bias = depth_bias(std::max(std::abs(depth.per_x), std::abs(depth.per_y)), corners);
    for (Corner& corner : corners) corner.values[kDepth] += bias;
  }

  const auto drawn_as = registers_.has(kHasPolygonMode)
                            ? static_cast<PrimitiveKind>(registers_.read(shape.is_front ? kFrontMode : kBackMode))
                            : PrimitiveKind::triangle;
  for (unsigned i = 0; i < corners.size(); ++i) {
    if (drawn_as == PrimitiveKind::point) {
      add_point(shape, corners[i], false);
    } else if (drawn_as == PrimitiveKind::line) {
      add_line(shape, corners[i], corners[(i + 1) % corners.size()]);
    } else if (i >= 2 && fit_planes(shape, corners[0], corners[i - 1], corners[i])) {
      shape.corner_count = 3;
      shape.corners = {corners[0].position, corners[i - 1].position, corners[i].position};
      emit_(shape);
    }
  }
}

double Setup::depth_bias(double slope, std::span<const Corner> corners) const {
  auto exponent = static_cast<int>(sign_extend(registers_.read(kBiasExponent), kBiasExponent.count));
  if (registers_.has(kBiasIsForFloats)) {  // A float's step depends on the largest depth.
    double largest = 0x1p-126;
    for (const Corner& corner : corners) largest = std::max(largest, std::abs(corner.values[kDepth]));
    exponent += std::ilogb(largest);
  }
  const double bias = slope * kSlopeUnit * read_float(registers_, PA_SU_POLY_OFFSET_FRONT_SCALE) +
                      std::ldexp(read_float(registers_, PA_SU_POLY_OFFSET_FRONT_OFFSET), exponent);
  const double limit = read_float(registers_, PA_SU_POLY_OFFSET_CLAMP);
  return limit > 0 ? std::min(bias, limit) : limit < 0 ? std::max(bias, limit) : bias;
}

// False if the triangle has no area.
bool Setup::fit_planes(Shape& shape, const Corner& a, const Corner& b, const Corner& c) {
  const int64_t area = doubled_area(a.position, b.position, c.position);
  if (area == 0) return false;
  const double scale = kSubpixels / static_cast<double>(area);
  const auto bx = static_cast<double>(b.position.x - a.position.x),
             by = static_cast<double>(b.position.y - a.position.y);
  const auto cx = static_cast<double>(c.position.x - a.position.x),
             cy = static_cast<double>(c.position.y - a.position.y);
  set_origin(shape, a.position);
  for (unsigned i = 0; i < kVaryings; ++i) {
    const double to_b = b.values[i] - a.values[i], to_c = c.values[i] - a.values[i];
    shape.planes[i] = {a.values[i], (to_b * cy - to_c * by) * scale, (to_c * bx - to_b * cx) * scale};
  }
  return true;
}

}  // namespace vkgraft::simulator::graphics
