#include "simulator/graphics/fragment_stage.h"

#include <algorithm>
#include <bit>

#include "simulator/graphics/register_fields.h"

namespace vkgraft::simulator::graphics {
namespace {

constexpr unsigned kDepthTarget = FragmentExports::kDepthTarget;

// The samples that one of several invocations of a pixel shades.
SampleMask samples_of_invocation(unsigned invocation, unsigned invocations) {
  SampleMask mask = 0;
  for (unsigned sample = invocation; sample < kMaxSamples; sample += invocations) mask |= 1u << sample;
  return mask;
}

}  // namespace

FragmentStage::Control::Control(const Registers& registers) {
  exports_depth = registers.has(kExportsDepth);
  exports_stencil = registers.has(kExportsStencil);
  allows_early_tests = registers.has(kAllowsEarlyTests);
  may_kill = registers.has(kMayKill);
  // GFX11 takes the alpha for coverage from the export to the depth block whenever there is one.
  alpha_goes_with_depth = registers.has(kAlphaGoesWithDepth) ||
                          (registers.generation() >= Generation::gfx11 && registers[SPI_SHADER_Z_FORMAT] != 0);
  exports_mask = registers.has(kExportsMask);
  has_side_effects = registers.has(kRunsIfHidden) || registers.has(kRunsWithoutTargets);
  alpha_to_coverage = registers.has(kAlphaToCoverage) && !registers.has(kForbidsAlphaToCoverage);
  forces_early_tests = registers.has(kForcesEarlyTests);
  sees_tested_coverage = registers.has(kSeesTestedCoverage);
  if (registers.has(kUsesInterlock)) unmodelled("fragment shader interlock");
}

FragmentStage::FragmentStage(Gpu& gpu, const Registers& registers, WaveGroup& waves, Statistics& statistics)
    : gpu_(gpu),
      registers_(registers),
      waves_(waves),
      statistics_(statistics),
      control_(registers),
      framebuffer_(gpu.memory, registers),
      pattern_(registers, framebuffer_.samples()),
      rasteriser_(registers, pattern_),
      exports_(registers),
      counts_samples_(!registers.has(kStopsCounting) && registers.has(kPassCounters)) {
  if (registers[SPI_SHADER_COL_FORMAT] == 0 && !control_.alpha_goes_with_depth) control_.alpha_to_coverage = false;
  const bool replaces_depth = control_.exports_depth || control_.exports_stencil;
  if (framebuffer_.colours.empty() && !control_.changes_coverage() && !replaces_depth && !control_.has_side_effects)
    return;

  inputs_.emplace(registers, pattern_);
  const uint32_t rsrc2 = registers[SPI_SHADER_PGM_RSRC2_PS];
  shader_ = {.stage = Stage::fragment,
             .address = registers.read_address(SPI_SHADER_PGM_LO_PS, SPI_SHADER_PGM_HI_PS),
             .wave_size = registers.has(kFragmentWave32) ? 32u : 64u,
             .rsrc1 = registers[SPI_SHADER_PGM_RSRC1_PS],
             .shared_vgprs = kSharedVgprs.in(rsrc2)*kSharedVgprGranule,
             .lds_bytes = kFragmentLds.in(rsrc2)*kFragmentLdsGranule[gpu.generation()],
             .scratch = scratch_ring(registers, rsrc2)};
  if (pattern_.is_multisampled() && registers.has(kShadesSamples)) {
    invocations_per_pixel_ = 1u << registers.read(kLog2InvocationsPerPixel);
  }
  tests_early_ = control_.forces_early_tests || (control_.allows_early_tests && !replaces_depth &&
                                                 !(control_.changes_coverage() && framebuffer_.depth_stencil.writes()));
}

void FragmentStage::draw(const Shape& shape) {
  shape_is_in_batch_ = false;
  rasteriser_.cover(shape, [&](const Quad& quad) { take_quad(shape, quad); });
}

void FragmentStage::take_quad(const Shape& shape, const Quad& covered) {
  Quad quad = covered;
  for (unsigned pixel = 0; pixel < kQuadPixels; ++pixel) {
    SampleMask& coverage = quad.coverage[pixel];
    if (tests_early_) coverage = framebuffer_.depth_stencil.test(shape, pattern_, covered, pixel);
    if (!inputs_ || control_.forces_early_tests) count_passed(coverage);
    if (framebuffer_.resolve && coverage != 0) {
      auto& [source, destination] = *framebuffer_.resolve;
      source.resolve({quad.x_of(pixel), quad.y_of(pixel), shape.layer}, destination);
    }
  }
  for (unsigned invocation = 0; inputs_ && invocation < invocations_per_pixel_; ++invocation) {
    FragmentBatch::Entry entry{quad, (control_.sees_tested_coverage ? quad : covered).coverage, invocation};
    for (SampleMask& coverage : entry.quad.coverage)
      coverage &= samples_of_invocation(invocation, invocations_per_pixel_);
    if (!entry.quad.is_empty()) queue(shape, entry);
  }
}

void FragmentStage::queue(const Shape& shape, const FragmentBatch::Entry& entry) {
  if (!shape_is_in_batch_) batch_.shapes.push_back(shape);
  shape_is_in_batch_ = true;
  batch_.entries.push_back(entry);
  batch_.entries.back().shape = batch_.shapes.size() - 1;
  if (batch_.entries.size() * kQuadPixels == shader_.wave_size) flush();
}

void FragmentStage::flush() {
  if (!inputs_ || batch_.entries.empty()) return;
  const unsigned fragments = std::popcount(batch_.live_lanes());
  gpu_.counters.fragments += fragments;
  statistics_.pipeline.fragment_invocations += fragments;

  exports_.begin_wave();
  waves_.start(shader_, 1, *this);
  inputs_->launch(waves_.wave(0), batch_);
  waves_.run();
  for (const unsigned lane : EachLane(kept_)) write_fragment(lane);

  batch_.entries.clear();
  batch_.shapes.clear();
  shape_is_in_batch_ = false;
}

void FragmentStage::export_data(Wave& wave, const Export& data) { exports_.receive(wave, data); }

LaneMask FragmentStage::interpolation_parameter(Wave& wave, uint32_t attribute, uint32_t channel, Parameter which,
                                                Lanes& values) {
  return inputs_ ? inputs_->parameter(wave, batch_, attribute, channel, which, values) : ~LaneMask{0};
}

void FragmentStage::end(Wave& /*wave*/) {
  kept_ = exports_.end_wave(batch_.live_lanes());
  require_outputs(kept_);
}

void FragmentStage::require_outputs(LaneMask lanes) const {
  for (const Framebuffer::Colour& colour : framebuffer_.colours) {
    exports_.require(colour.export_target, colour.target.channels_read(false), lanes);
    exports_.require_second_source(colour.target.channels_read(true), lanes);
  }
  const unsigned for_depth_block = control_.exports_depth << FragmentExports::kDepthValue |
                                   control_.exports_stencil << FragmentExports::kStencilReference |
                                   control_.exports_mask << FragmentExports::kSampleMask;
  exports_.require(kDepthTarget, for_depth_block, lanes);
  if (control_.alpha_to_coverage)
    exports_.require(control_.alpha_goes_with_depth ? kDepthTarget : 0, 1u << kAlpha, lanes);
}

SampleMask FragmentStage::coverage_from_shader(unsigned lane) const {
  uint32_t mask = ~0u;
  if (control_.exports_mask) mask = exports_.value(kDepthTarget, lane)[FragmentExports::kSampleMask];
  if (control_.alpha_to_coverage) {
    const auto alpha =
        std::bit_cast<float>(exports_.value(control_.alpha_goes_with_depth ? kDepthTarget : 0, lane)[kAlpha]);
    // Each pixel of a quad has its own threshold, in quarters of a sample.
    const float dither = (static_cast<float>(registers_.read(kAlphaThreshold.nth(lane % kQuadPixels))) + 0.5f) / 4;
    const auto samples = static_cast<float>(pattern_.is_multisampled() ? pattern_.count() : 1);
    mask &= alpha > 0 ? first_lanes(static_cast<unsigned>(std::min(alpha, 1.0f) * samples + dither)) : 0;
  }
  return pattern_.is_multisampled() ? mask : bit(mask, 0) ? pattern_.all() : 0;
}

void FragmentStage::write_fragment(unsigned lane) {
  const unsigned pixel = lane % kQuadPixels;
  FragmentBatch::Entry& entry = batch_.entries[lane / kQuadPixels];
  const Shape& shape = batch_.shapes[entry.shape];
  SampleMask& coverage = entry.quad.coverage[pixel];
  if (control_.changes_coverage()) coverage &= coverage_from_shader(lane);
  if (!tests_early_) {
    const image::Texel values = exports_.value(kDepthTarget, lane);
    DepthOverrides overrides;
    if (control_.exports_depth) overrides.depth = std::bit_cast<float>(values[FragmentExports::kDepthValue]);
    if (control_.exports_stencil) overrides.stencil_reference = values[FragmentExports::kStencilReference];
    coverage = framebuffer_.depth_stencil.test(shape, pattern_, entry.quad, pixel, overrides);
  }
  if (coverage == 0) return;
  if (!control_.forces_early_tests) count_passed(coverage);
  const Pixel at{entry.quad.x_of(pixel), entry.quad.y_of(pixel), shape.layer};
  for (Framebuffer::Colour& colour : framebuffer_.colours) {
    colour.target.write(at, coverage, exports_.value(colour.export_target, lane), exports_.value(1, lane));
  }
}

void FragmentStage::count_passed(SampleMask samples) {
  if (counts_samples_) statistics_.passed_samples += std::popcount(samples);
}

}  // namespace vkgraft::simulator::graphics
