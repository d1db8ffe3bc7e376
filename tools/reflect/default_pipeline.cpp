#include "tools/reflect/default_pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "store/hash.h"
#include "tools/foz/shader_module.h"
#include "tools/json/json.h"
#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

using foz::Tag;

constexpr uint32_t kRuntimeArrayLength = 64;
constexpr uint32_t kMostSets = 32;
constexpr uint32_t kMostColorAttachments = 8;

// fmt prints no enumerators.
constexpr uint32_t number(auto enumerator) { return static_cast<uint32_t>(enumerator); }

void append(std::string& list, const std::string& item) { list += (list.empty() ? "" : ",") + item; }

// Adds the object under a hash of its text, and returns that as a JSON string.
std::string add(foz::ArchiveWriter& writer, Tag tag, const char* table, const std::string& members) {
  const foz::Hash hash = store::hash_of(members.data(), members.size());
  std::string name = json_string(foz::to_string(hash));
  writer.add({tag, hash}, fmt::format(R"({{"version":6,"{}":{{{}:{{{}}}}}}})", table, name, members));
  return name;
}

struct Binding {
  VkDescriptorType type;
  uint32_t count = 0;
  VkShaderStageFlags stages = 0;
};

// A texture and a sampler may both read one combined descriptor.
VkDescriptorType merge_types(const Shader& shader, const Resource& resource, VkDescriptorType other) {
  if (resource.type == other) return other;
  if (std::max(resource.type, other) <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE)
    return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  throw Error(fmt::format("{}: set {}, binding {} is used as two kinds of descriptor", shader.path, resource.set,
                          resource.binding));
}

std::vector<std::map<uint32_t, Binding>> collect_sets(const std::vector<Shader>& shaders) {
  std::vector<std::map<uint32_t, Binding>> sets;
  for (const Shader& shader : shaders) {
    for (const Resource& resource : shader.reflection.resources) {
      if (resource.set >= kMostSets) throw Error(fmt::format("{}: there is no set {}", shader.path, resource.set));
      sets.resize(std::max<size_t>(sets.size(), resource.set + 1));
      Binding& binding = sets[resource.set].try_emplace(resource.binding, Binding{resource.type}).first->second;
      binding.type = merge_types(shader, resource, binding.type);
      binding.count = std::max(binding.count, resource.count == 0 ? kRuntimeArrayLength : resource.count);
      binding.stages |= shader.reflection.stage;
    }
  }
  return sets;
}

std::string add_layout(foz::ArchiveWriter& writer, const std::vector<Shader>& shaders) {
  std::string set_layouts;
  for (const auto& set : collect_sets(shaders)) {
    std::string bindings;
    for (const auto& [index, binding] : set) {
      append(bindings, fmt::format(R"({{"binding":{},"descriptorType":{},"descriptorCount":{},"stageFlags":{}}})",
                                   index, number(binding.type), binding.count, binding.stages));
    }
    append(set_layouts, add(writer, Tag::set_layout, "setLayouts", R"("flags":0,"bindings":[)" + bindings + "]"));
  }
  std::string ranges;
  for (const Shader& shader : shaders) {
    const uint32_t size = (shader.reflection.push_constants.size + 3) / 4 * 4;
    if (size == 0) continue;
    append(ranges, fmt::format(R"({{"stageFlags":{},"offset":0,"size":{}}})", number(shader.reflection.stage), size));
  }
  return add(writer, Tag::pipeline_layout, "pipelineLayouts",
             fmt::format(R"("flags":0,"setLayouts":[{}],"pushConstantRanges":[{}])", set_layouts, ranges));
}

std::string add_stage(foz::ArchiveWriter& writer, const Shader& shader) {
  const foz::Hash hash = store::hash_of(shader.code.data(), shader.code.size() * sizeof(uint32_t));
  foz::write_shader_module(writer, hash, shader.code);
  return fmt::format(R"({{"flags":0,"stage":{},"module":"{:016x}","name":{}}})", number(shader.reflection.stage), hash,
                     json_string(shader.reflection.entry_point));
}

// One interleaved buffer.
std::string vertex_input_state(const Reflection& vertex) {
  std::string attributes;
  uint32_t offset = 0;
  for (const Varying& input : vertex.inputs) {
    const uint32_t alignment = std::max<uint32_t>(input.scalar.bytes, 4);
    offset = (offset + alignment - 1) / alignment * alignment;
    append(attributes, fmt::format(R"({{"location":{},"binding":0,"format":{},"offset":{}}})", input.location,
                                   number(vertex_format(input)), offset));
    offset += input.components * alignment;
  }
  return fmt::format(
      R"("vertexInputState":{{"attributes":[{}],"bindings":[{{"binding":0,"stride":{},"inputRate":0}}]}},)"
      R"("inputAssemblyState":{{"topology":{}}})",
      attributes, (offset + 7) / 8 * 8, number(VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST));
}

// 32 bits a channel, so that an output keeps its whole value.
std::vector<VkFormat> color_formats(const Shader& fragment) {
  std::vector<VkFormat> formats;
  for (const Varying& output : fragment.reflection.outputs) {
    if (output.location >= kMostColorAttachments) {
      throw Error(fmt::format("{}: there is no colour attachment {}", fragment.path, output.location));
    }
    formats.resize(std::max<size_t>(formats.size(), output.location + 1), VK_FORMAT_UNDEFINED);
    formats[output.location] = vertex_format({.scalar = {output.scalar.kind}, .components = 4});
  }
  return formats;
}

std::string output_state(const Shader& fragment, std::string& chain) {
  const Reflection& reflection = fragment.reflection;
  const bool dual_source = std::any_of(reflection.outputs.begin(), reflection.outputs.end(),
                                       [](const Varying& output) { return output.blend_index != 0; });
  const std::string blend =
      fmt::format(R"({{"colorWriteMask":15,"blendEnable":{0},"srcColorBlendFactor":{1},"srcAlphaBlendFactor":{1},)"
                  R"("dstColorBlendFactor":{2},"dstAlphaBlendFactor":{2}}})",
                  number(dual_source), number(VK_BLEND_FACTOR_ONE),
                  number(dual_source ? VK_BLEND_FACTOR_SRC1_COLOR : VK_BLEND_FACTOR_ZERO));
  std::string formats;
  std::string attachments;
  for (const VkFormat format : color_formats(fragment)) {
    append(formats, std::to_string(format));
    append(attachments, blend);
  }
  const bool has_depth = reflection.writes_depth || reflection.writes_stencil;
  const uint32_t depth_format = number(has_depth ? VK_FORMAT_D32_SFLOAT_S8_UINT : VK_FORMAT_UNDEFINED);
  append(chain, fmt::format(R"({{"sType":{0},"colorAttachmentFormats":[{1}],"depthAttachmentFormat":{2},)"
                            R"("stencilAttachmentFormat":{2}}})",
                            number(VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO), formats, depth_format));
  const std::string stencil = fmt::format(R"({{"passOp":{},"compareOp":{},"writeMask":255}})",
                                          number(VK_STENCIL_OP_REPLACE), number(VK_COMPARE_OP_ALWAYS));
  return fmt::format(R"("multisampleState":{{"rasterizationSamples":1}},"colorBlendState":{{"attachments":[{0}]}},)"
                     R"("depthStencilState":{{"depthTestEnable":{1},"depthWriteEnable":{1},"depthCompareOp":{2},)"
                     R"("stencilTestEnable":{3},"front":{4},"back":{4}}})",
                     attachments, number(reflection.writes_depth), number(VK_COMPARE_OP_ALWAYS),
                     number(reflection.writes_stencil), stencil);
}

std::string graphics_state(const Shader* vertex, const Shader* fragment) {
  std::string state;
  std::string chain;
  VkGraphicsPipelineLibraryFlagsEXT parts = 0;
  if (vertex) {
    parts |= VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
             VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
    append(state, vertex_input_state(vertex->reflection));
    append(state, fmt::format(R"("viewportState":{{"viewportCount":1,"scissorCount":1}},)"
                              R"("rasterizationState":{{"lineWidth":1}},"dynamicState":{{"dynamicState":[{},{}]}})",
                              number(VK_DYNAMIC_STATE_VIEWPORT), number(VK_DYNAMIC_STATE_SCISSOR)));
  }
  if (fragment) {
    parts |= VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
             VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
    append(state, output_state(*fragment, chain));
  }
  if (!vertex || !fragment) {
    append(state, fmt::format(R"("flags":{})", number(VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)));
    append(chain, fmt::format(R"({{"sType":{},"flags":{}}})",
                              number(VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), parts));
  }
  return state + R"(,"pNext":[)" + chain + "]";
}

// The shader of each stage that is present.
std::map<VkShaderStageFlagBits, const Shader*> by_stage(const std::vector<Shader>& shaders) {
  constexpr const char* kRule = "a pipeline is one compute shader, or a vertex and a fragment shader";
  std::map<VkShaderStageFlagBits, const Shader*> stages;
  for (const Shader& shader : shaders) {
    const VkShaderStageFlagBits stage = shader.reflection.stage;
    const bool graphics = stage == VK_SHADER_STAGE_VERTEX_BIT || stage == VK_SHADER_STAGE_FRAGMENT_BIT;
    if (!graphics && stage != VK_SHADER_STAGE_COMPUTE_BIT) {
      throw Error(fmt::format("{}: not a compute, vertex or fragment shader; {}", shader.path, kRule));
    }
    if (!stages.emplace(stage, &shader).second || (!graphics && shaders.size() > 1)) {
      throw Error(fmt::format("{}: its stage does not go with the other shaders; {}", shader.path, kRule));
    }
  }
  return stages;
}

}  // namespace

VkFormat vertex_format(const Varying& input) {
  // By size, then by count. Each is followed in VkFormat by its signed and its floating-point form.
  static constexpr VkFormat kUnsigned[3][4] = {
      {VK_FORMAT_R16_UINT, VK_FORMAT_R16G16_UINT, VK_FORMAT_R16G16B16_UINT, VK_FORMAT_R16G16B16A16_UINT},
      {VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32_UINT, VK_FORMAT_R32G32B32A32_UINT},
      {VK_FORMAT_R64_UINT, VK_FORMAT_R64G64_UINT, VK_FORMAT_R64G64B64_UINT, VK_FORMAT_R64G64B64A64_UINT}};
  const int step = input.scalar.kind == Kind::floating ? 2 : input.scalar.kind == Kind::signed_integer ? 1 : 0;
  return static_cast<VkFormat>(kUnsigned[input.scalar.bytes / 4][std::clamp(input.components, 1U, 4U) - 1] + step);
}

std::string default_pipeline_archive(const std::vector<Shader>& shaders) {
  auto stages = by_stage(shaders);
  foz::ArchiveWriter writer;
  const std::string layout = add_layout(writer, shaders);
  std::string stage_list;
  for (const auto& [stage, shader] : stages) append(stage_list, add_stage(writer, *shader));
  if (stages.contains(VK_SHADER_STAGE_COMPUTE_BIT)) {
    add(writer, Tag::compute_pipeline, "computePipelines",
        fmt::format(R"("layout":{},"stage":{})", layout, stage_list));
  } else {
    add(writer, Tag::graphics_pipeline, "graphicsPipelines",
        fmt::format(R"("layout":{},"stages":[{}],{})", layout, stage_list,
                    graphics_state(stages[VK_SHADER_STAGE_VERTEX_BIT], stages[VK_SHADER_STAGE_FRAGMENT_BIT])));
  }
  return writer.bytes();
}

}  // namespace vkgraft::tools
