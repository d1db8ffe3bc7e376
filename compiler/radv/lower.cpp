#include "compiler/radv/lower.h"

#include "compiler/ir/unsupported.h"
#include "compiler/radv/lowering.h"

namespace vkgraft::radv {

LoweredShader lower(const ir::Function& function, const Environment& environment) {
  switch (function.facts.stage) {
    case ir::Stage::compute: return lower_compute(function, environment);
    case ir::Stage::vertex: return lower_vertex(function, environment);
    case ir::Stage::fragment: return lower_fragment(function, environment);
  }
  throw ir::InternalError("a stage without a lowering");
}

uint8_t subgroup_size(const StageState& stage) {
  return stage.required_subgroup_size != 0 ? stage.required_subgroup_size : 64;
}

uint8_t wave_size(const ir::ShaderFacts& facts, bool uses_subgroup_operations, const Environment& environment) {
  const Target& target = environment.target;
  if (environment.stage.required_subgroup_size != 0) return environment.stage.required_subgroup_size;
  if (facts.stage == ir::Stage::vertex) return target.vertex_wave_size;
  if (facts.stage == ir::Stage::fragment) return target.fragment_wave_size;

  if (environment.stage.full_subgroups) return 64;
  if (facts.invocations() <= 32) return 32;
  return uses_subgroup_operations ? 64 : target.compute_wave_size;
}

uint32_t scratch_bytes_per_wave(const Target& target, uint32_t bytes_per_lane, unsigned wave_size) {
  const uint32_t granule = abi_of(target.gfx_level).scratch_granule;
  return (bytes_per_lane * wave_size + granule - 1) / granule * granule;
}

}  // namespace vkgraft::radv
