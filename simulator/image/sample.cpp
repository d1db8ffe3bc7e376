// Image instructions that go through a sampler.
#include <algorithm>
#include <bit>
#include <cmath>

#include "simulator/image/cube.h"
#include "simulator/image/filter.h"
#include "simulator/image/instructions.h"

namespace vkgraft::simulator::image {
namespace {

using isa::Dim;

constexpr unsigned kQuadLanes = 4;
constexpr unsigned kAllChannels = 0xf;
// A cube's third coordinate is 8 * layer + face, and the first two run from 1 to 2.
constexpr float kCubeLayerStride = 8;

unsigned filtered_axes(Dim dim) {
  if (dim == Dim::d2_msaa || dim == Dim::d2_msaa_array) fault("a multisampled image cannot be sampled");
  return dim == Dim::d1 || dim == Dim::d1_array ? 1 : dim == Dim::d3 ? 3 : 2;
}

class Sampling {
 public:
  Sampling(const Operands& operands, const ImageView& view, const Address& address)
      : operands_(operands),
        view_(view),
        address_(address),
        sampler_(read_sampler(operands)),
        axes_(filtered_axes(operands.instruction().modifiers.dim)),
        is_cube_(operands.instruction().modifiers.dim == Dim::cube),
        filter_(operands.wave().gpu().memory, view, sampler_, axes_, is_cube_,
                operands.wave().gpu().border_colour_table) {
    if (view.samples > 1) fault("a multisampled image cannot be sampled");
  }

  // Returns the lanes whose result depends on an unwritten value.
  LaneMask run(Results& results, LaneMask& missing) const {
    const isa::Instruction& instruction = operands_.instruction();
    const bool is_query = instruction.opcode == isa::Opcode::image_get_lod;
    const bool needs_lod = is_query || filter_.depends_on_lod();
    const bool uses_quads = needs_lod && instruction.info().has(isa::kDerivatives);
    LaneMask unwritten = address_.unwritten;
    Footprint of_quad;
    unsigned quad = kMaxLanes;
    for (const unsigned lane : EachLane(operands_.exec())) {
      if (uses_quads && lane / kQuadLanes != quad) {
        quad = lane / kQuadLanes;
        of_quad = quad_footprint(quad * kQuadLanes);
        const bool is_partial = (~operands_.exec() >> quad * kQuadLanes & first_lanes(kQuadLanes)) != 0;
        operands_.wave().gpu().counters.partial_quad_derivatives += is_partial;
        if (has_unwritten_gradient(quad * kQuadLanes)) unwritten |= first_lanes(kQuadLanes) << quad * kQuadLanes;
      }
      Footprint footprint = needs_lod && address_.ddx[0] ? explicit_footprint(lane) : of_quad;
      const float lod = footprint.lod + address_.lod.real(lane) + address_.bias.real(lane);
      footprint.lod =
          address_.lod_clamp ? filter_.adjust_lod(lod, address_.lod_clamp.real(lane)) : filter_.adjust_lod(lod);
      if (is_query) {
        results[lane] = {std::bit_cast<uint32_t>(filter_.select_level(footprint.lod)),
                         std::bit_cast<uint32_t>(lod + sampler_.lod_bias)};
      } else if (instruction.info().has(isa::kGather)) {
        results[lane] =
            filter_.gather(point(lane), footprint.lod, std::countr_zero<unsigned>(instruction.modifiers.dmask));
      } else {
        results[lane] = filter_.sample(point(lane), footprint);
      }
      if (view_.take_miss()) missing |= lane_bit(lane);
    }
    return unwritten;
  }

 private:
  static Sampler read_sampler(const Operands& operands) {
    Sampler sampler = operands.sampler();
    sampler.unnormalised |= operands.instruction().modifiers.unorm;
    return sampler;
  }

  SamplePoint point(unsigned lane) const {
    SamplePoint point;
    for (unsigned axis = 0; axis < axes_; ++axis) {
      point.position[axis] = address_.coordinates[axis].real(lane) - (is_cube_ ? 1.0f : 0.0f);
      point.offset[axis] = static_cast<int32_t>(address_.offset.integer(lane) << (26 - 8 * axis)) >> 26;
    }
    point.layer = address_.coordinates[axes_].real(lane);
    if (is_cube_) {
      const float packed = std::isfinite(point.layer) ? point.layer : 0;
      point.layer = std::floor(packed / kCubeLayerStride);
      point.face = std::min(static_cast<unsigned>(packed - point.layer * kCubeLayerStride), kCubeFaces - 1);
    }
    if (address_.reference) point.reference = address_.reference.real(lane);
    return point;
  }

  // The hardware takes differences from the first three lanes of a quad, whether they are active or not.
  Footprint quad_footprint(unsigned first_lane) const {
    const SamplePoint origin = point(first_lane);
    const auto difference = [&](unsigned lane) {
      SamplePoint other = point(lane);
      if (is_cube_) {
        const FacePoint moved = project_onto({other.face, other.position[0], other.position[1]}, origin.face);
        other.position = {moved.s, moved.t};
      }
      for (unsigned axis = 0; axis < axes_; ++axis) other.position[axis] -= origin.position[axis];
      return other.position;
    };
    return filter_.footprint(difference(first_lane + 1), difference(first_lane + 2));
  }

  bool has_unwritten_gradient(unsigned first_lane) const {
    LaneMask unwritten = 0;
    for (unsigned axis = 0; axis < axes_; ++axis) unwritten |= address_.coordinates[axis].unwritten;
    return (unwritten >> first_lane & first_lanes(3)) != 0;
  }

  Footprint explicit_footprint(unsigned lane) const {
    Coordinates ddx{}, ddy{};
    for (unsigned axis = 0; axis < axes_; ++axis) {
      ddx[axis] = address_.ddx[axis].real(lane);
      ddy[axis] = address_.ddy[axis].real(lane);
    }
    return filter_.footprint(ddx, ddy);
  }

  const Operands& operands_;
  const ImageView& view_;
  const Address& address_;
  Sampler sampler_;
  unsigned axes_;
  bool is_cube_;
  Filter filter_;
};

}  // namespace

void execute_sample(const Operands& operands) {
  const unsigned dmask = operands.instruction().modifiers.dmask;
  const bool is_gather = operands.instruction().info().has(isa::kGather);
  if (is_gather && !std::has_single_bit(dmask)) fault("a gather must select exactly one channel");
  const ImageView view = operands.view();
  const Address address = operands.address();
  Results results{};
  LaneMask missing = 0;
  const LaneMask unwritten = view.is_null() ? 0 : Sampling(operands, view, address).run(results, missing);
  operands.write_results(LoadPath::sampler, view.format, results, is_gather ? kAllChannels : dmask, unwritten, missing);
}

}  // namespace vkgraft::simulator::image
