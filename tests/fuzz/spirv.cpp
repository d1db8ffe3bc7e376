#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <memory>
#include <set>
#include <stdexcept>

#include "compiler/pipeline/interface.h"
#include "compiler/spirv/instruction.h"
#include "tests/fuzz/readers.h"
#include "tests/fuzz/spirv_words.h"

namespace vkgraft::fuzz {
namespace {

constexpr uint8_t kSets = 8;

radv::Target any_target(Dice& dice) {
  const auto wave_size = [&]() -> uint8_t { return dice.one_in(4) ? 32 : 64; };
  const bool gfx11 = dice.one_in(2);
  return {.gfx_level = gfx11 ? radv::GfxLevel::gfx11 : radv::GfxLevel::gfx10_3,
          .release = dice.one_in(2) ? radv::Release::mesa_26_1 : radv::Release::mesa_25_0,
          .compute_wave_size = wave_size(),
          .vertex_wave_size = wave_size(),
          .fragment_wave_size = wave_size(),
          .has_fmask = !gfx11,
          .large_register_file = gfx11,
          .counts_primitives = dice.one_in(4),
          .smooth_lines = dice.one_in(4),
          .workarounds = {dice.one_in(8), dice.one_in(8), dice.one_in(8), dice.one_in(8), dice.one_in(8),
                          dice.one_in(8), dice.one_in(8)}};
}

radv::StageState any_stage_state(Dice& dice) {
  const auto robustness = [&] { return static_cast<radv::Robustness>(dice.below(3)); };
  return {.storage_buffers = robustness(), .uniform_buffers = robustness(), .vertex_inputs = robustness()};
}

radv::GraphicsState any_graphics_state(Dice& dice) {
  constexpr VkFormat kFormats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R32G32B32A32_SFLOAT,    VK_FORMAT_R16G16_SFLOAT,
                                   VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R16G16B16A16_SINT,      VK_FORMAT_R32_UINT,
                                   VK_FORMAT_R8_UNORM,       VK_FORMAT_A2B10G10R10_UINT_PACK32};
  radv::GraphicsState state{.vertex = {.from_prolog = dice.one_in(4), .never_points = dice.one_in(2)},
                            .fragment = {.to_epilog = dice.one_in(4),
                                         .alpha_to_coverage = dice.one_in(8) ? radv::Setting::on : radv::Setting::off,
                                         .samples = static_cast<uint8_t>((1 << dice.below(5)) / 2),
                                         .sample_shading = dice.one_in(8),
                                         .lines_may_be_smooth = dice.one_in(4),
                                         .may_shade_coarsely = dice.one_in(8)},
                            .multiview = dice.one_in(8),
                            .other_stages_unknown = dice.one_in(2)};
  for (radv::VertexAttribute& attribute : state.vertex.attributes) {
    if (state.vertex.from_prolog) break;
    attribute = {dice.any_of(kFormats), static_cast<uint32_t>(dice.below(64)), static_cast<uint32_t>(dice.below(4)),
                 static_cast<uint8_t>(dice.below(4)), dice.one_in(4)};
  }
  for (uint8_t index = 0; index < radv::kMaxColours && !state.fragment.to_epilog; ++index) {
    state.fragment.attachments[index] = {dice.any_of(kFormats), index,
                                         static_cast<uint8_t>(dice.one_in(4) ? dice.below(16) : 15), dice.one_in(2)};
  }
  return state;
}

// Each number that a module uses as a binding, in every set.
std::vector<radv::Binding> bindings_for(const std::vector<Module>& modules, Dice& dice) {
  constexpr uint32_t kStride = 96;
  std::set<uint32_t> numbers;
  for (const Module& module : modules) {
    for (const size_t start : module.starts) {
      const spirv::Instruction in(&module.words[start]);
      const bool is_decoration = in.opcode() == spv::Op::OpDecorate && in.size() == 4;
      if (is_decoration && in.as<spv::Decoration>(2) == spv::Decoration::Binding) numbers.insert(in[3]);
    }
  }
  const bool mixed = dice.one_in(4);  // Only a combined binding serves every use.
  std::vector<radv::Binding> bindings;
  for (uint8_t set = 0; set < kSets; ++set) {
    uint32_t offset = 0;
    for (const uint32_t number : numbers) {
      const auto kind =
          mixed && dice.one_in(4) ? static_cast<radv::BindingKind>(dice.below(4)) : radv::BindingKind::combined;
      const uint32_t count = 1 + dice.below(16);
      const bool in_set = kind != radv::BindingKind::dynamic_buffer;
      bindings.push_back({number, set, kind, false, 0, count, in_set ? offset : 0, kStride});
      offset += count * kStride;
    }
  }
  return bindings;
}

// The first entry point's.
pipeline::StageDescription stage_of(const Module& module, Dice& dice) {
  pipeline::StageDescription stage{.state = any_stage_state(dice), .spirv = {module.words.data(), module.words.size()}};
  for (const size_t start : module.starts) {
    const spirv::Instruction in(&module.words[start]);
    if (in.opcode() != spv::Op::OpEntryPoint || in.size() < 2) continue;
    if (in.as<spv::ExecutionModel>(1) == spv::ExecutionModel::Vertex) stage.stage = radv::ApiStage::vertex;
    if (in.as<spv::ExecutionModel>(1) == spv::ExecutionModel::Fragment) stage.stage = radv::ApiStage::fragment;
    break;
  }
  return stage;
}

// The compiler may decline a module. An internal error, which is also how a validator objects, is its own fault.
size_t read_spirv(std::string_view bytes) {
  const std::vector<Module> modules = split_modules(bytes);
  Dice dice(modules[0].words.size() > kGeneratorWord ? modules[0].words[kGeneratorWord] : 0);
  const radv::Target target = any_target(dice);
  const pipeline::Options options{.switches_off = dice.one_in(8) ? uint64_t{1} << dice.below(64) : 0, .validate = 1};
  const radv::GraphicsState graphics = any_graphics_state(dice);
  std::vector<pipeline::StageDescription> stages(modules.size());
  std::ranges::transform(modules, stages.begin(), [&](const Module& module) { return stage_of(module, dice); });
  const std::vector<radv::Binding> bindings = bindings_for(modules, dice);
  const pipeline::Description description{
      {stages.data(), stages.size()},
      {{bindings.data(), bindings.size()}, {}, {.push_constant_bytes = 256}},
      stages[0].stage == radv::ApiStage::compute ? radv::GraphicsState{} : graphics};

  const pipeline::Compiler& compiler = *vkgraft_compiler();
  const std::unique_ptr<const pipeline::Result, void (*)(const pipeline::Result*)> result(
      compiler.compile(&target, &options, &description, {}), compiler.release);
  if (result->status == pipeline::Status::internal_error) throw std::logic_error(result->reason);
  return result->shaders.size;
}

}  // namespace

const Reader kSpirv = {read_spirv, mutate_spirv};

}  // namespace vkgraft::fuzz
