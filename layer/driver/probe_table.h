#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "compiler/radv/profile/probe_checks.h"
#include "layer/driver/features.h"

// Tiny pipelines, and what the driver must say about each. Together they set every field that our binaries use.
namespace vkgraft::layer {

// How a probe's pipeline differs from the plain one, which draws points into one RGBA8 attachment. The driver adds
// no culling for points or lines, and uses passthrough mode, as vkgraft does.
enum class ProbeState : uint8_t {
  plain,
  many_sets,
  dynamic_buffer,
  input_attachment,
  multisampled,
  alpha_to_coverage_and_one,
  dual_source,
  smooth_lines,
  multiview,
  dynamic_vertex_input,
  dynamic_write_mask,
  library,  // The shaders alone, with independent sets and a dynamic buffer.
};

struct ProbeStage {
  radv::HardwareStage stage;
  std::span<const uint32_t> spirv;
  std::vector<radv::Expectation> expectations;
};

struct Probe {
  std::string_view name;
  std::vector<ProbeStage> stages;  // A compute shader, or a vertex and a fragment shader.
  ProbeState state = ProbeState::plain;
  Capabilities needs = 0;
};

// The probes that are valid on a device with these features. The others set only fields that its shaders cannot set.
// The two plain ones come first, compute before graphics; unless `thorough`, they are all.
std::vector<Probe> select_probes(const Features& features, bool thorough);

}  // namespace vkgraft::layer
