#include "compiler/pipeline/stage.h"

#include <algorithm>

#include "compiler/backend/backend.h"
#include "compiler/ir/print.h"
#include "compiler/ir/unsupported.h"
#include "compiler/ir/validate.h"
#include "compiler/pipeline/options.h"
#include "compiler/radv/abi.h"
#include "compiler/spirv/spirv.h"

namespace vkgraft::pipeline {
namespace {

ir::Stage ir_stage(radv::ApiStage stage) {
  switch (stage) {
    case radv::ApiStage::vertex: return ir::Stage::vertex;
    case radv::ApiStage::fragment: return ir::Stage::fragment;
    default: return ir::Stage::compute;
  }
}

spirv::Workarounds reader_workarounds(const radv::Workarounds& driver, ir::Stage stage) {
  return {.terminate_as_demote = driver.terminate_as_demote,
          .invariant_geometry = driver.invariant_geometry,
          .split_fma = driver.split_fma && stage == ir::Stage::vertex,
          .non_uniform_images = driver.non_uniform_textures,
          .non_uniform_buffers = driver.non_uniform_buffers,
          .zero_shared_memory = driver.zero_shared_memory};
}

}  // namespace

Stage::Stage(const radv::Target& target, const Options& options, const Description& pipeline,
             const StageDescription& description, CompiledShader& result)
    : options_(options),
      description_(description),
      environment_{target, pipeline.layout, pipeline.graphics, description.state, switches_of(options)},
      result_(result) {
  function.facts.stage = ir_stage(description.stage);
}

void Stage::read() {
  std::vector<spirv::Specialisation> specialisations;
  specialisations.reserve(description_.specialisations.size);
  for (const Specialisation& entry : description_.specialisations) specialisations.push_back({entry.id, entry.value});

  const radv::StageState& state = description_.state;
  spirv::Shader shader = spirv::read({
      .words = {description_.spirv.data, description_.spirv.size},
      .entry_point = description_.entry_point,
      .stage = function.facts.stage,
      .specialisations = specialisations,
      .subgroup_size = radv::subgroup_size(state),
      .robust_uniform_buffers = state.uniform_buffers == radv::Robustness::strict,
      .robust_storage_buffers = state.storage_buffers == radv::Robustness::strict,
      .workarounds = reader_workarounds(environment_.target.workarounds, function.facts.stage),
      .switches = switches(),
  });
  function = std::move(shader.function);
  function.facts.wave_size = radv::wave_size(function.facts, shader.uses_subgroup_operations, environment_);
  after("read");
}

void Stage::lower() {
  radv::LoweredShader lowered = radv::lower(function, environment_);
  function = std::move(lowered.function);
  result_.info = lowered.info;
  scratch_offset_sgpr_ = lowered.scratch_offset_sgpr;
  after("lower");
}

void Stage::run_backend() {
  radv::ShaderInfo& info = result_.info;
  radv::Resources& resources = info.resources;
  const backend::Options options = {
      .switches = switches(),
      .validate = options_.validate != 0,
      .trace = options_.print_ir != 0 ? &result_.trace : nullptr,
      .generation = radv::abi_of(environment_.target.gfx_level).instructions,
      .large_register_file = environment_.target.large_register_file,
      .scratch = {scratch_offset_sgpr_, info.stage != radv::HardwareStage::compute},
      .exec_undefined_on_entry = info.stage == radv::HardwareStage::ngg,
      .first_loading_vgpr = radv::kFirstPrologVgpr,
      .loading_vgprs = radv::prolog_vgprs(info.vertex),
      .workgroup_spans_two_cus = resources.wgp_mode,
      .fewest_vgprs = resources.vgprs,
      .has_driver_parts = info.vertex.has_prolog || info.pixel.has_epilog,
  };
  backend::Output output = backend::compile(function, options);
  result_.code = std::move(output.words);
  result_.instruction_bytes = output.instruction_bytes;
  resources.vgprs = output.vgprs;
  resources.shared_vgprs = output.shared_vgprs;
  resources.sgprs = std::max(resources.sgprs, output.sgprs);
  resources.spilled_vgprs = output.spilled_vgprs;
  resources.spilled_sgprs = output.spilled_sgprs;
  resources.scratch_bytes_per_wave =
      radv::scratch_bytes_per_wave(environment_.target, output.scratch_bytes_per_lane, info.wave_size);
}

opt::PassOptions Stage::pass_options() {
  if (options_.validate == 0 && options_.print_ir == 0) return {switches()};
  return {switches(), [this](std::string_view pass, const ir::Function& passed) { inspect(pass, passed); }};
}

void Stage::inspect(std::string_view pass, const ir::Function& passed) {
  if (options_.print_ir != 0) result_.trace += "; after " + std::string(pass) + "\n" + ir::print(passed) + "\n";
  if (options_.validate == 0) return;
  try {
    ir::validate(passed);
  } catch (const ir::InternalError& error) {
    throw ir::InternalError("after " + std::string(pass) + ": " + error.what());
  }
}

}  // namespace vkgraft::pipeline
