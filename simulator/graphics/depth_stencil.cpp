#include "simulator/graphics/depth_stencil.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "simulator/graphics/register_fields.h"
#include "simulator/wave/lanes.h"

namespace vkgraft::simulator::graphics {
namespace {

enum class DepthFormat : uint8_t { none, unorm16, unorm24, float32 };

constexpr float kUnorm16Scale = 65535;

Attachment make_plane(Memory& memory, const Registers& registers, uint64_t address, Field swizzle, unsigned bytes) {
  const image::SurfaceShape shape{.address = address,
                                  .swizzle_mode = registers.read(swizzle),
                                  .width = registers.read(kDepthLastX) + 1,
                                  .height = registers.read(kDepthLastY) + 1,
                                  .levels = registers.read(kDepthLastLevel) + 1,
                                  .samples = 1u << registers.read(kDepthLog2Samples),
                                  .element_bytes = bytes};
  const unsigned last_slice = registers.read(kDepthLastSliceLow) | registers.read(kDepthLastSliceHigh)
                                                                       << kDepthLastSliceLow.count;
  return {memory, shape, registers.read(kDepthLevel), registers.read(kDepthFirstSlice), last_slice};
}

}  // namespace

DepthStencil::DepthStencil(Memory& memory, const Registers& registers) : registers_(registers) {
  const bool tests_depth = registers.has(kTestsDepth);
  const auto format = static_cast<DepthFormat>(registers.read(kDepthFormat));
  const bool has_stencil = registers.has(kHasStencil);
  if (format == DepthFormat::unorm24) unmodelled("24-bit depth");
  if (((format != DepthFormat::none || has_stencil) && registers.has(kHasHtile)) || registers.has(kClearsOrCopies)) {
    unmodelled("a depth target with HTILE compression (RADV_DEBUG=nohiz turns it off)");
  }
  if (format != DepthFormat::none && (tests_depth || registers.has(kTestsDepthBounds))) {
    is_float_ = format == DepthFormat::float32;
    depth_ = make_plane(memory, registers, registers.read_address(DB_Z_WRITE_BASE, DB_Z_WRITE_BASE_HI), kDepthSwizzle,
                        is_float_ ? sizeof(float) : sizeof(uint16_t));
    if (tests_depth) depth_comparison_ = static_cast<image::Comparison>(registers.read(kDepthComparison));
    writes_depth_ = tests_depth && registers.has(kWritesDepth) && !registers.has(kDepthIsReadOnly);
    tests_bounds_ = registers.has(kTestsDepthBounds);
  }
  if (has_stencil && registers.has(kTestsStencil)) {
    stencil_ = make_plane(memory, registers, registers.read_address(DB_STENCIL_WRITE_BASE, DB_STENCIL_WRITE_BASE_HI),
                          kStencilSwizzle, 1);
    read_stencil_faces();
  }
}

void DepthStencil::read_stencil_faces() {
  for (unsigned face = 0; face < faces_.size(); ++face) {
    const bool is_back = face == 1 && registers_.has(kBackHasOwnStencil);
    const uint32_t values = registers_[is_back ? DB_STENCILREFMASK_BF : DB_STENCILREFMASK];
    const auto byte = [&](unsigned n) { return static_cast<uint8_t>(values >> 8 * n); };
    const auto op = [&](unsigned n) {
      return static_cast<StencilOp>(registers_.read((is_back ? kBackStencilOp : kFrontStencilOp).nth(n)));
    };
    faces_[face] = {.comparison = static_cast<image::Comparison>(
                        registers_.read(is_back ? kBackStencilComparison : kFrontStencilComparison)),
                    .on_fail = op(0),
                    .on_pass = op(1),
                    .on_depth_fail = op(2),
                    .reference = byte(0),
                    .compare_mask = byte(1),
                    .write_mask = registers_.has(kStencilIsReadOnly) ? uint8_t{0} : byte(2),
                    .operand = byte(3)};
  }
}

unsigned DepthStencil::samples() const { return depth_ ? depth_->samples() : stencil_ ? stencil_->samples() : 1; }

bool DepthStencil::writes() const { return writes_depth_ || (faces_[0].write_mask | faces_[1].write_mask) != 0; }

SampleMask DepthStencil::test(const Shape& shape, const SamplePattern& pattern, const Quad& quad, unsigned pixel,
                              const DepthOverrides& overrides) {
  const SampleMask coverage = quad.coverage[pixel];
  if (coverage == 0 || (!depth_ && !stencil_)) return coverage;
  const Pixel at{quad.x_of(pixel), quad.y_of(pixel), shape.layer};
  uint8_t* depths = depth_ ? depth_->at(at) : nullptr;
  uint8_t* stencils = stencil_ ? stencil_->at(at) : nullptr;
  StencilFace face = faces_[shape.is_front ? 0 : 1];
  face.reference = overrides.stencil_reference.value_or(face.reference);

  const auto passes = [&](unsigned sample) {
    uint8_t* depth = depths != nullptr ? depths + sample * (is_float_ ? sizeof(float) : sizeof(uint16_t)) : nullptr;
    if (depth != nullptr && tests_bounds_ &&
        (load_depth(depth) < read_float(registers_, DB_DEPTH_BOUNDS_MIN) ||
         load_depth(depth) > read_float(registers_, DB_DEPTH_BOUNDS_MAX))) {
      return false;
    }
    if (stencils != nullptr &&
        !image::passes(face.comparison, face.reference & face.compare_mask, stencils[sample] & face.compare_mask)) {
      face.update(face.on_fail, stencils[sample]);
      return false;
    }
    const PixelOffset offset = pattern.position(pixel, sample);
    const double value = overrides.depth ? *overrides.depth : shape.value(kDepth, at.x + offset.x, at.y + offset.y);
    const bool is_visible = depth == nullptr || test_depth(clamped_depth(value, shape.viewport), depth);
    if (stencils != nullptr) face.update(is_visible ? face.on_pass : face.on_depth_fail, stencils[sample]);
    return is_visible;
  };

  if (samples() == 1) return passes(0) ? coverage : 0;  // Smooth lines have more samples than their target.
  SampleMask passed = 0;
  for (const unsigned sample : EachLane(coverage & first_lanes(samples()))) passed |= passes(sample) << sample;
  return passed;
}

float DepthStencil::clamped_depth(double depth, unsigned viewport) const {
  const float value = std::isnan(depth) ? 0 : static_cast<float>(depth);
  if (registers_.has(kSkipsDepthClamp)) return value;
  const uint32_t range = PA_SC_VPORT_ZMIN_0 + 8 * viewport;
  return std::min(std::max(value, read_float(registers_, range)), read_float(registers_, range + 4));
}

float DepthStencil::load_depth(const uint8_t* stored) const {
  if (!is_float_) return static_cast<float>(stored[0] | stored[1] << 8) / kUnorm16Scale;
  float value = 0;
  std::memcpy(&value, stored, sizeof value);
  return value;
}

bool DepthStencil::test_depth(float depth, uint8_t* stored) const {
  const auto test_as = [&](auto value) {
    auto old = value;
    std::memcpy(&old, stored, sizeof old);
    if (!image::passes(depth_comparison_, value, old)) return false;
    if (writes_depth_) std::memcpy(stored, &value, sizeof value);
    return true;
  };
  if (is_float_) return test_as(depth);
  return test_as(static_cast<uint16_t>(std::lrint(std::clamp(depth, 0.0f, 1.0f) * kUnorm16Scale)));
}

void DepthStencil::StencilFace::update(StencilOp op, uint8_t& stored) const {
  int value = 0;
  switch (op) {
    case StencilOp::keep: return;
    case StencilOp::zero: break;
    case StencilOp::ones: value = 255; break;
    case StencilOp::replace_with_reference: value = reference; break;
    case StencilOp::replace_with_operand: value = operand; break;
    case StencilOp::add_clamped: value = std::min(stored + operand, 255); break;
    case StencilOp::subtract_clamped: value = std::max(stored - operand, 0); break;
    case StencilOp::invert: value = ~stored; break;
    case StencilOp::add_wrapped: value = stored + operand; break;
    case StencilOp::subtract_wrapped: value = stored - operand; break;
    default: unmodelled("stencil operation %u", static_cast<unsigned>(op));
  }
  stored = (stored & ~write_mask) | (value & write_mask);
}

}  // namespace vkgraft::simulator::graphics
