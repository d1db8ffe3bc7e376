#include "simulator/graphics/rasteriser.h"

#include <algorithm>
#include <span>

#include "simulator/graphics/register_fields.h"
#include "simulator/wave/lanes.h"

namespace vkgraft::simulator::graphics {
namespace {

constexpr int64_t kLargestScreen = 16384;
constexpr uint32_t kPassEverywhere = 0xffff;

// Pixels from `first` up to, but without, `end`.
struct Range {
  int64_t first = 0, end = kLargestScreen;

  void intersect(int64_t other_first, int64_t other_end) {
    first = std::max(first, other_first);
    end = std::min(end, other_end);
  }
  bool contains(int64_t value) const { return value >= first && value < end; }
  bool is_empty() const { return first >= end; }
};

struct Box {
  Range x, y;
};

// A point is inside where per_x * x + per_y * y + constant is not negative.
struct Edge {
  int64_t per_x, per_y, constant;
};

int64_t floor_divide(int64_t value, int64_t divisor) { return value / divisor - (value % divisor < 0); }

Box scissor(const Registers& registers, unsigned viewport) {
  Box box;
  const auto apply = [&](uint32_t top_left) {
    if (!registers.written(top_left + 4)) return;
    box.x.intersect(kScissorX.in(registers[top_left]), kScissorX.in(registers[top_left + 4]));
    box.y.intersect(kScissorY.in(registers[top_left]), kScissorY.in(registers[top_left + 4]));
  };
  apply(PA_SC_SCREEN_SCISSOR_TL);
  apply(PA_SC_WINDOW_SCISSOR_TL);
  if (registers.has(kUsesViewportScissors)) apply(PA_SC_VPORT_SCISSOR_0_TL + 8 * viewport);
  return box;
}

void shrink_to(Box& box, std::span<const FixedPoint> corners) {
  FixedPoint low = corners[0], high = corners[0];
  for (const FixedPoint corner : corners) {
    low = {std::min(low.x, corner.x), std::min(low.y, corner.y)};
    high = {std::max(high.x, corner.x), std::max(high.y, corner.y)};
  }
  box.x.intersect(floor_divide(low.x, kSubpixels), floor_divide(high.x, kSubpixels) + 1);
  box.y.intersect(floor_divide(low.y, kSubpixels), floor_divide(high.y, kSubpixels) + 1);
}

std::array<Edge, 4> edges_of(std::span<const FixedPoint> corners) {
  const FixedPoint a = corners[0], b = corners[1], c = corners[2];
  const int64_t turn = (b.x - a.x) * (c.y - a.y) > (c.x - a.x) * (b.y - a.y) ? 1 : -1;
  std::array<Edge, 4> edges{};
  for (unsigned i = 0; i < corners.size(); ++i) {
    const FixedPoint from = corners[i], to = corners[(i + 1) % corners.size()];
    const int64_t per_x = turn * (from.y - to.y), per_y = turn * (to.x - from.x);
    const bool is_top_or_left = per_x > 0 || (per_x == 0 && per_y > 0);
    edges[i] = {per_x, per_y, -per_x * from.x - per_y * from.y - (is_top_or_left ? 0 : 1)};
  }
  return edges;
}

// The pixels of a row in which the sample at this offset is inside all edges.
Range covered_range(std::span<const Edge> edges, const Box& box, int64_t row, PixelOffset offset) {
  if (!box.y.contains(row)) return {0, 0};
  const auto x = static_cast<int64_t>(offset.x * kSubpixels);
  const auto y = static_cast<int64_t>(offset.y * kSubpixels) + row * kSubpixels;
  Range range = box.x;
  for (const Edge& edge : edges) {
    const int64_t at_zero = edge.per_x * x + edge.per_y * y + edge.constant;
    const int64_t step = edge.per_x * kSubpixels;
    if (step > 0) range.intersect(-floor_divide(at_zero, step), kLargestScreen);
    if (step < 0) range.intersect(0, floor_divide(at_zero, -step) + 1);
    if (step == 0 && at_zero < 0) return {0, 0};
  }
  return range;
}

}  // namespace

Rasteriser::Rasteriser(const Registers& registers, const SamplePattern& samples)
    : registers_(registers), samples_(samples) {
  if (registers.has(kOverestimates) || registers.has(kUnderestimates)) unmodelled("conservative rasterisation");
  if (registers.written(PA_SC_CLIPRECT_RULE) && registers[PA_SC_CLIPRECT_RULE] != kPassEverywhere) {
    unmodelled("discard rectangles");
  }
  if (registers[GE_VRS_RATE] != 0) unmodelled("a coarse shading rate");
}

void Rasteriser::cover(const Shape& shape, const std::function<void(const Quad&)>& emit) const {
  const std::span corners(shape.corners.data(), shape.corner_count);
  Box box = scissor(registers_, shape.viewport);
  shrink_to(box, corners);
  if (box.x.is_empty()) return;
  const std::array<Edge, 4> edges = edges_of(corners);

  std::array<std::array<Range, kMaxSamples>, kQuadPixels> ranges;
  for (int64_t y = box.y.first & ~int64_t{1}; y < box.y.end; y += 2) {
    Range any{kLargestScreen, 0};
    for (unsigned pixel = 0; pixel < kQuadPixels; ++pixel) {
      for (const unsigned sample : EachLane(samples_.enabled(pixel))) {
        const Range range =
            covered_range({edges.data(), corners.size()}, box, y + pixel / 2, samples_.position(pixel, sample));
        ranges[pixel][sample] = range;
        if (!range.is_empty()) any = {std::min(any.first, range.first), std::max(any.end, range.end)};
      }
    }
    for (int64_t x = any.first & ~int64_t{1}; x < any.end; x += 2) {
      Quad quad{static_cast<unsigned>(x), static_cast<unsigned>(y)};
      for (unsigned pixel = 0; pixel < kQuadPixels; ++pixel) {
        for (const unsigned sample : EachLane(samples_.enabled(pixel))) {
          quad.coverage[pixel] |= ranges[pixel][sample].contains(quad.x_of(pixel)) << sample;
        }
      }
      if (!quad.is_empty()) emit(quad);
    }
  }
}

}  // namespace vkgraft::simulator::graphics
