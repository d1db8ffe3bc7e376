// Takes shapes through rasterisation, the tests and the fragment shader to the framebuffer.
#pragma once

#include <optional>

#include "simulator/graphics/fragment_exports.h"
#include "simulator/graphics/fragment_inputs.h"
#include "simulator/graphics/framebuffer.h"
#include "simulator/graphics/rasteriser.h"
#include "simulator/graphics/statistics.h"

namespace vkgraft::simulator::graphics {

// Lives for one draw.
class FragmentStage final : StageHooks {
 public:
  FragmentStage(Gpu& gpu, const Registers& registers, WaveGroup& waves, Statistics& statistics);

  void draw(const Shape& shape);
  // Runs the quads that wait for a full wave.
  void flush();

 private:
  // What DB_SHADER_CONTROL and DB_ALPHA_TO_MASK say.
  struct Control {
    explicit Control(const Registers& registers);
    bool changes_coverage() const { return may_kill || exports_mask || alpha_to_coverage; }

    bool exports_depth, exports_stencil, exports_mask, may_kill;
    bool alpha_to_coverage, alpha_goes_with_depth;
    bool has_side_effects, allows_early_tests, forces_early_tests, sees_tested_coverage;
  };

  void export_data(Wave& wave, const Export& data) override;
  LaneMask interpolation_parameter(Wave& wave, uint32_t attribute, uint32_t channel, Parameter which,
                                   Lanes& values) override;
  void end(Wave& wave) override;

  void take_quad(const Shape& shape, const Quad& covered);
  void queue(const Shape& shape, const FragmentBatch::Entry& entry);
  void require_outputs(LaneMask lanes) const;
  SampleMask coverage_from_shader(unsigned lane) const;
  void write_fragment(unsigned lane);
  void count_passed(SampleMask samples);

  Gpu& gpu_;
  const Registers& registers_;
  WaveGroup& waves_;
  Statistics& statistics_;

  Control control_;
  Framebuffer framebuffer_;
  SamplePattern pattern_;
  Rasteriser rasteriser_;
  FragmentExports exports_;
  std::optional<FragmentInputs> inputs_;  // Empty if the shader can have no effect: hardware then skips it.
  ShaderSetup shader_;
  unsigned invocations_per_pixel_ = 1;
  bool tests_early_ = true;
  bool counts_samples_;

  FragmentBatch batch_;
  bool shape_is_in_batch_ = false;
  LaneMask kept_ = 0;
};

}  // namespace vkgraft::simulator::graphics
