#include "compiler/pipeline/compile.h"

#include <algorithm>
#include <optional>

#include "compiler/ir/unsupported.h"
#include "compiler/opt/legalise.h"
#include "compiler/opt/link.h"
#include "compiler/opt/passes.h"
#include "compiler/pipeline/stage.h"
#include "compiler/radv/abi.h"

// The order of the passes.
namespace vkgraft::pipeline {
namespace {

void optimise(Stage& stage) { opt::run_early_passes(stage.function, stage.pass_options()); }

void generate_code(Stage& stage) {
  stage.lower();
  opt::legalise(stage.function, stage.switches());
  stage.after("legalise");
  opt::run_late_passes(stage.function, stage.pass_options());
  stage.run_backend();
}

// Outputs that nothing takes go first, and the fragment shader before the vertex shader, so that no pass spends time
// on them.
void compile_graphics(Stage* vertex, Stage* fragment, const radv::GraphicsState& state) {
  if (fragment != nullptr) {
    opt::ComponentMasks colours{};
    std::ranges::copy(radv::needed_colour_components(state.fragment), colours.begin());
    opt::keep_outputs(fragment->function, colours);
    optimise(*fragment);
  }
  if (vertex != nullptr) {
    const bool link = fragment != nullptr && vertex->switches()[ir::Switch::link];
    if (link) opt::keep_outputs(vertex->function, opt::inputs_read(fragment->function));
    if (fragment == nullptr && !state.other_stages_unknown) opt::keep_outputs(vertex->function, {});
    if (state.vertex.never_points) opt::drop_output(vertex->function, ir::Builtin::point_size);
    optimise(*vertex);
    if (link) {
      opt::link_varyings(vertex->function, fragment->function, vertex->switches());
      vertex->after("link");
      fragment->after("link");
    }
  }
  if (fragment != nullptr) generate_code(*fragment);
  if (vertex != nullptr) {
    if (fragment != nullptr) vertex->feed(*fragment);
    generate_code(*vertex);
  }
}

bool has_stages(const Description& description, std::initializer_list<radv::ApiStage> stages) {
  return std::ranges::equal(description.stages, stages, {}, &StageDescription::stage);
}

void check_support(const radv::Target& target, const Description& description) {
  using enum radv::ApiStage;
  if (static_cast<size_t>(target.gfx_level) >= std::size(radv::kGenerationAbis)) {
    throw ir::Unsupported("a GPU other than RDNA2 and RDNA3");
  }
  if (static_cast<size_t>(target.release) >= std::size(radv::kReleaseAbis)) {
    throw ir::Unsupported("a Mesa release that this build of the compiler does not know");
  }
  for (const StageDescription& stage : description.stages) {
    const unsigned size = stage.state.required_subgroup_size;
    if (size != 0 && size != 32 && size != 64) throw ir::InvalidInput("a subgroup size other than 32 or 64");
    if (stage.stage == geometry) throw ir::Unsupported("geometry shader");
    if (stage.stage == tessellation_control || stage.stage == tessellation_evaluation) {
      throw ir::Unsupported("tessellation shaders");
    }
  }
  if (description.stages.size > 1 && !has_stages(description, {vertex, fragment})) {
    throw ir::InvalidInput("the stages are repeated, out of order, or of both compute and graphics");
  }
}

}  // namespace

void compile(const radv::Target& target, const Options& options, const Description& description,
             std::vector<CompiledShader>& shaders) {
  check_support(target, description);
  shaders.reserve(2);  // A Stage keeps a reference to its shader.
  std::optional<Stage> stages[2];
  Stage* vertex = nullptr;
  Stage* fragment = nullptr;
  const auto add_stage = [&](const StageDescription& stage) {
    std::optional<Stage>& place = stages[shaders.size()];
    return &place.emplace(target, options, description, stage, shaders.emplace_back());
  };

  for (const StageDescription& stage : description.stages) {
    Stage* added = add_stage(stage);
    added->read();
    if (stage.stage == radv::ApiStage::compute) {
      optimise(*added);
      generate_code(*added);
      return;
    }
    (stage.stage == radv::ApiStage::vertex ? vertex : fragment) = added;
  }

  compile_graphics(vertex, fragment, description.graphics);
}

}  // namespace vkgraft::pipeline
