#include "layer/describe/request.h"

#include <algorithm>
#include <bit>

#include "layer/device.h"

namespace vkgraft::layer {
namespace {

// Those that change no code, and those that the description or the creation takes care of.
constexpr VkPipelineCreateFlags2 kKnownFlags =
    VK_PIPELINE_CREATE_2_DISABLE_OPTIMIZATION_BIT | VK_PIPELINE_CREATE_2_ALLOW_DERIVATIVES_BIT |
    VK_PIPELINE_CREATE_2_DERIVATIVE_BIT | VK_PIPELINE_CREATE_2_VIEW_INDEX_FROM_DEVICE_INDEX_BIT |
    VK_PIPELINE_CREATE_2_DISPATCH_BASE_BIT | VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
    VK_PIPELINE_CREATE_2_EARLY_RETURN_ON_FAILURE_BIT | VK_PIPELINE_CREATE_2_NO_PROTECTED_ACCESS_BIT |
    VK_PIPELINE_CREATE_2_CAPTURE_STATISTICS_BIT_KHR | VK_PIPELINE_CREATE_2_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR |
    VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR | VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR |
    VK_PIPELINE_CREATE_2_LINK_TIME_OPTIMIZATION_BIT_EXT |
    VK_PIPELINE_CREATE_2_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT | VK_PIPELINE_CREATE_2_DESCRIPTOR_BUFFER_BIT_EXT |
    VK_PIPELINE_CREATE_2_COLOR_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT |
    VK_PIPELINE_CREATE_2_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT |
    VK_PIPELINE_CREATE_2_RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR;

constexpr VkGraphicsPipelineLibraryFlagsEXT kShaderParts =
    VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;

// What every kind of create info has.
Request begin_request(store::PipelineKind kind, VkPipelineCreateFlags flags, const void* chain) {
  Request request{.kind = kind, .flags = pipeline_flags(flags, chain)};
  Obstacle& obstacle = request.contents.obstacle;
  if (kind == store::PipelineKind::ray_tracing) obstacle.note("ray tracing");
  obstacle.allow_flags("pipeline", request.flags, kKnownFlags);
  for (const auto* node = static_cast<const VkBaseInStructure*>(chain); node; node = node->pNext) {
    if (!understands_pipeline_struct(node->sType)) obstacle.allow_structs("pipeline", node, {});
  }
  request.feedback = find_struct<VkPipelineCreationFeedbackCreateInfo>(
      chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  if (const auto* binaries = find_struct<VkPipelineBinaryInfoKHR>(chain, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR)) {
    request.program_binaries = {binaries->pPipelineBinaries, binaries->binaryCount};
  }
  return request;
}

void add_stages(const Device& device, std::span<const VkPipelineShaderStageCreateInfo> stages, const void* chain,
                Request& request) {
  for (VkPipelineShaderStageCreateInfo info : stages) {
    // Beside binaries, a module is ignored.
    if (!request.program_binaries.empty() && !device.modules.find(info.module)) info.module = VK_NULL_HANDLE;
    request.contents.stages.push_back(describe_stage(device, info, chain, request.flags, request.contents.obstacle));
  }
}

// It comes before the libraries' layouts, which it may only repeat.
void add_layout(const Device& device, VkPipelineLayout handle, Contents& contents) {
  std::shared_ptr<const PipelineLayout> layout = device.pipeline_layouts.find(handle);
  if (handle && !layout) contents.obstacle.note("a pipeline layout that the layer has not seen");
  contents.layout = unite(std::move(layout), std::move(contents.layout));
  if (contents.layout) contents.obstacle.note(contents.layout->obstacle);
}

void add_libraries(const Device& device, const void* chain, Request& request) {
  const auto* info =
      find_struct<VkPipelineLibraryCreateInfoKHR>(chain, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  Contents& contents = request.contents;
  for (uint32_t i = 0; info && i < info->libraryCount; ++i) {
    std::shared_ptr<const KeptPipeline> library = device.pipelines.find(info->pLibraries[i]);
    if (!library) {
      contents.obstacle.note("a library that the layer has not seen");
      continue;
    }
    for (const Stage& stage : library->contents.stages) contents.stages.emplace_back(stage).inherited = true;
    contents.layout = unite(std::move(contents.layout), library->contents.layout);
    contents.parts.inherit(library->contents.parts);
    contents.obstacle.note(library->contents.obstacle);
    request.libraries.push_back(std::move(library));
  }
}

// Task and mesh shaders have later bits than the fragment shader, and run before it.
void sort_stages(std::vector<Stage>& stages) {
  const auto rank = [](const Stage& stage) -> uint32_t {
    return stage.bit == VK_SHADER_STAGE_FRAGMENT_BIT ? UINT32_MAX : static_cast<uint32_t>(stage.bit);
  };
  std::sort(stages.begin(), stages.end(), [&](const Stage& a, const Stage& b) { return rank(a) < rank(b); });
}

void check_graphics_stages(Request& request) {
  Obstacle& obstacle = request.contents.obstacle;
  const VkShaderStageFlags stages = request.all_stages();
  if (stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) obstacle.note("tessellation");
  if (stages & VK_SHADER_STAGE_GEOMETRY_BIT) obstacle.note("geometry shader");
  if (stages & VK_SHADER_STAGE_MESH_BIT_EXT) obstacle.note("mesh shader");
  obstacle.allow_flags("stages", stages, VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT);
  if (static_cast<size_t>(std::popcount(stages)) != request.contents.stages.size())
    obstacle.note("a stage given twice");
  if ((stages & VK_SHADER_STAGE_VERTEX_BIT) && !request.contents.parts.pre_rasterisation) {
    obstacle.note("a vertex shader without pre-rasterisation state");
  }
}

enum class OwnCode : bool { left_out, included };

// Nothing of the GPU, the driver or the compiler goes in, and no handle or address.
uint64_t hash_request(const Request& request, OwnCode own_code = OwnCode::included) {
  const Contents& contents = request.contents;
  store::DigestBuilder digest;
  digest.add(request.kind)
      .add(request.is_optimised_link())
      .add(contents.layout ? contents.layout->digest : store::Digest{});
  for (const Stage& stage : contents.stages) {
    if (own_code == OwnCode::left_out && !stage.inherited) continue;
    digest.add(stage.bit).add(stage.digest).add(stage.state).add(stage.inherited).add_text(stage.entry_point);
    digest.add_all(std::span(stage.specialisations));
  }
  if (const uint32_t parts = contents.parts.present())
    digest.add(parts).add(state_for(contents.parts, VK_SHADER_STAGE_ALL));
  for (const auto& library : request.libraries) {
    if (!library->contents.stages.empty()) digest.add(library->contents.parts.present());
  }
  return digest.finish().low;
}

// Whether the stages that are compiled here may meet others, which are compiled apart.
bool other_stages_unknown(const Request& request) {
  const GraphicsParts& parts = request.contents.parts;
  if (request.compiled_stages() != request.all_stages()) return true;
  const bool is_library = request.flags & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR;
  const bool closed = parts.pre_rasterisation && (parts.fragment_shader || parts.pre_rasterisation->discards);
  return is_library && !closed;
}

radv::ApiStage api_stage(VkShaderStageFlagBits bit) {
  if (bit == VK_SHADER_STAGE_VERTEX_BIT) return radv::ApiStage::vertex;
  return bit == VK_SHADER_STAGE_FRAGMENT_BIT ? radv::ApiStage::fragment : radv::ApiStage::compute;
}

template <typename Element>
radv::Array<Element> view(const std::vector<Element>& elements) {
  return {elements.data(), elements.size()};
}

}  // namespace

VkShaderStageFlags Request::all_stages() const {
  VkShaderStageFlags bits = 0;
  for (const Stage& stage : contents.stages) bits |= stage.bit;
  return bits;
}

VkShaderStageFlags Request::compiled_stages() const {
  VkShaderStageFlags bits = 0;
  for (const Stage& stage : contents.stages) bits |= compiles(stage) ? stage.bit : 0;
  return bits;
}

Request describe(const Device& device, const VkComputePipelineCreateInfo& info) {
  Request request = begin_request(store::PipelineKind::compute, info.flags, info.pNext);
  add_stages(device, {&info.stage, 1}, info.pNext, request);
  request.contents.obstacle.allow_flags("stages", info.stage.stage, VK_SHADER_STAGE_COMPUTE_BIT);
  add_layout(device, info.layout, request.contents);
  request.hash = hash_request(request);
  return request;
}

Request describe(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  Request request = begin_request(store::PipelineKind::graphics, info.flags, info.pNext);
  Contents& contents = request.contents;
  add_libraries(device, info.pNext, request);
  if (!request.libraries.empty()) request.kind = store::PipelineKind::link;
  if (request.flags & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR) request.kind = store::PipelineKind::library;

  const VkGraphicsPipelineLibraryFlagsEXT supplied = supplied_parts(info, request.flags);
  if ((supplied & kShaderParts) && info.pStages)
    add_stages(device, {info.pStages, info.stageCount}, info.pNext, request);
  if ((supplied & kShaderParts) || !request.libraries.empty()) add_layout(device, info.layout, contents);
  read_parts(device, info, supplied, request.all_stages(), contents.parts, contents.obstacle);
  sort_stages(contents.stages);
  check_graphics_stages(request);
  request.hash = hash_request(request);
  return request;
}

Request describe(const Device& device, const VkRayTracingPipelineCreateInfoKHR& info) {
  Request request = begin_request(store::PipelineKind::ray_tracing, info.flags, info.pNext);
  add_libraries(device, info.pLibraryInfo, request);
  add_stages(device, {info.pStages, info.stageCount}, info.pNext, request);
  add_layout(device, info.layout, request.contents);
  request.hash = hash_request(request);
  return request;
}

uint64_t hash_without_own_code(const Request& request) { return hash_request(request, OwnCode::left_out); }

pipeline::Description to_description(const Request& request, std::vector<pipeline::StageDescription>& stages) {
  for (const Stage& stage : request.contents.stages) {
    if (!request.compiles(stage)) continue;
    stages.push_back({.stage = api_stage(stage.bit),
                      .state = stage.state,
                      .spirv_digest = std::bit_cast<std::array<uint8_t, sizeof stage.digest>>(stage.digest),
                      .spirv = stage.module ? view(stage.module->words) : radv::Array<uint32_t>{},
                      .entry_point = stage.entry_point.c_str(),
                      .specialisations = view(stage.specialisations)});
  }
  pipeline::Description description{.stages = view(stages)};
  if (const auto& layout = request.contents.layout) {
    description.layout = {view(layout->bindings), view(layout->samplers), layout->sizes};
  }
  if (request.kind != store::PipelineKind::compute) {
    description.graphics = state_for(request.contents.parts, request.compiled_stages());
    description.graphics.other_stages_unknown = other_stages_unknown(request);
    // These choose who exports the depth. They are not in state_for(), which also makes the pipeline's lasting hash.
    const GraphicsParts& parts = request.contents.parts;
    if (description.graphics.fragment.to_epilog && parts.fragment_shader && !parts.output) {
      description.graphics.fragment.alpha_to_coverage = parts.fragment_shader->alpha_to_coverage;
      description.graphics.fragment.alpha_to_one = parts.fragment_shader->alpha_to_one;
    }
  }
  return description;
}

}  // namespace vkgraft::layer
