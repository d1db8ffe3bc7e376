// The depth bounds, stencil and depth tests.
#pragma once

#include <array>
#include <optional>

#include "simulator/gpu/gpu.h"
#include "simulator/graphics/attachment.h"
#include "simulator/graphics/sample_pattern.h"
#include "simulator/image/descriptors.h"

namespace vkgraft::simulator::graphics {

// What a fragment shader may put in place of the rasteriser's values.
struct DepthOverrides {
  std::optional<float> depth;
  std::optional<uint8_t> stencil_reference;
};

class DepthStencil {
 public:
  DepthStencil(Memory& memory, const Registers& registers);

  unsigned samples() const;
  bool writes() const;

  // Tests and updates one pixel of a quad, and returns the samples that pass.
  SampleMask test(const Shape& shape, const SamplePattern& pattern, const Quad& quad, unsigned pixel,
                  const DepthOverrides& overrides = {});

 private:
  enum class StencilOp : uint8_t {
    keep,
    zero,
    ones,
    replace_with_reference,
    replace_with_operand,
    add_clamped,
    subtract_clamped,
    invert,
    add_wrapped,
    subtract_wrapped,
  };
  struct StencilFace {
    image::Comparison comparison = image::Comparison::always;
    StencilOp on_fail{}, on_pass{}, on_depth_fail{};
    uint8_t reference = 0, compare_mask = 0, write_mask = 0, operand = 0;

    void update(StencilOp op, uint8_t& stored) const;
  };

  void read_stencil_faces();
  float clamped_depth(double depth, unsigned viewport) const;
  float load_depth(const uint8_t* stored) const;
  bool test_depth(float depth, uint8_t* stored) const;

  const Registers& registers_;
  std::optional<Attachment> depth_, stencil_;
  std::array<StencilFace, 2> faces_;  // Front, back.
  image::Comparison depth_comparison_ = image::Comparison::always;
  bool is_float_ = false, writes_depth_ = false, tests_bounds_ = false;
};

}  // namespace vkgraft::simulator::graphics
