// A convex piece of a primitive on the screen, ready to be rasterised.
#pragma once

#include <array>
#include <cstdint>

#include "simulator/graphics/primitive.h"

namespace vkgraft::simulator::graphics {

constexpr int kSubpixels = 256;

struct FixedPoint {
  int64_t x = 0, y = 0;  // In subpixels.
};

// A value that is linear on the screen.
struct Plane {
  double at_origin = 0, per_x = 0, per_y = 0;

  double at(double x, double y) const { return at_origin + per_x * x + per_y * y; }
};

// The values that are interpolated. I and J are the weights of a primitive's second and third vertex.
enum Varying : uint8_t { kDepth, kInverseW, kIOverW, kJOverW, kLinearI, kLinearJ, kVaryings };

struct Shape {
  unsigned corner_count = 0;
  std::array<FixedPoint, 4> corners;
  double origin_x = 0, origin_y = 0;  // Of the planes, in pixels.
  std::array<Plane, kVaryings> planes;

  PrimitiveKind kind = PrimitiveKind::triangle;
  bool is_front = true;
  unsigned layer = 0, viewport = 0;
  AttributeSource attributes;

  double value(Varying varying, double x, double y) const { return planes[varying].at(x - origin_x, y - origin_y); }
};

constexpr unsigned kQuadPixels = 4;
constexpr unsigned kMaxSamples = 8;

using SampleMask = uint8_t;

// Two by two pixels, in row-major order.
struct Quad {
  unsigned x = 0, y = 0;
  std::array<SampleMask, kQuadPixels> coverage{};

  unsigned x_of(unsigned pixel) const { return x + pixel % 2; }
  unsigned y_of(unsigned pixel) const { return y + pixel / 2; }
  bool is_empty() const { return (coverage[0] | coverage[1] | coverage[2] | coverage[3]) == 0; }
};

}  // namespace vkgraft::simulator::graphics
