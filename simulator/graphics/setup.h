// Turns clipped primitives into shapes: the viewport, facing, polygon modes, widths and depth bias.
#pragma once

#include <functional>
#include <span>

#include "simulator/graphics/clipper.h"
#include "simulator/graphics/shape.h"

namespace vkgraft::simulator::graphics {

class Setup {
 public:
  Setup(const Registers& registers, std::function<void(const Shape&)> emit);

  void add(const Primitive& primitive, const ClippedPolygon& polygon) const;

 private:
  struct Corner {
    FixedPoint position;
    std::array<double, kVaryings> values;
    double point_size;
  };

  Corner project(const Primitive& primitive, const Weights& weights, unsigned viewport) const;
  void add_point(Shape shape, const Corner& centre, bool is_sprite) const;
  void add_line(Shape shape, const Corner& from, const Corner& to) const;
  void add_rectangle(Shape shape, std::span<const Corner> corners) const;
  void add_polygon(Shape shape, std::span<Corner> corners) const;
  double depth_bias(double slope, std::span<const Corner> corners) const;
  static bool fit_planes(Shape& shape, const Corner& a, const Corner& b, const Corner& c);

  const Registers& registers_;
  std::function<void(const Shape&)> emit_;
};

}  // namespace vkgraft::simulator::graphics
