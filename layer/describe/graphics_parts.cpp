#include "layer/describe/graphics_parts.h"

#include <algorithm>
#include <span>

#include "layer/describe/output_state.h"
#include "layer/device.h"

namespace vkgraft::layer {
namespace {

constexpr auto kVertexInput = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
constexpr auto kPreRasterisation = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
constexpr auto kFragmentShader = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
constexpr auto kOutput = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;

uint32_t divisor_of(const VkPipelineVertexInputStateCreateInfo& input, uint32_t binding) {
  const auto* info = find_struct<VkPipelineVertexInputDivisorStateCreateInfo>(
      input.pNext, VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO);
  for (uint32_t i = 0; info && i < info->vertexBindingDivisorCount; ++i) {
    if (info->pVertexBindingDivisors[i].binding == binding) return info->pVertexBindingDivisors[i].divisor;
  }
  return 1;
}

void read_attributes(const VkPipelineVertexInputStateCreateInfo& input, radv::VertexState& state, Obstacle& obstacle) {
  obstacle.allow_structs("vertex input state", input.pNext,
                         {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO});
  const std::span bindings(input.pVertexBindingDescriptions, input.vertexBindingDescriptionCount);
  for (const auto& given : std::span(input.pVertexAttributeDescriptions, input.vertexAttributeDescriptionCount)) {
    const auto binding =
        std::find_if(bindings.begin(), bindings.end(), [&](const auto& b) { return b.binding == given.binding; });
    if (given.location >= radv::kMaxLocations || given.binding >= radv::kMaxLocations || binding == bindings.end()) {
      obstacle.note("a vertex attribute with an invalid location or binding");
      continue;
    }
    const bool per_instance = binding->inputRate == VK_VERTEX_INPUT_RATE_INSTANCE;
    state.attributes[given.location] = {.format = static_cast<uint32_t>(given.format),
                                        .offset = given.offset,
                                        .divisor = per_instance ? divisor_of(input, given.binding) : 0,
                                        .binding = static_cast<uint8_t>(given.binding),
                                        .per_instance = per_instance};
  }
}

VertexInputPart read_vertex_input(const VkGraphicsPipelineCreateInfo& info, const DynamicState& dynamic,
                                  Obstacle& obstacle) {
  VertexInputPart part{{.from_prolog = dynamic.vertex_input}};
  if (!dynamic.vertex_input && info.pVertexInputState) read_attributes(*info.pVertexInputState, part.state, obstacle);
  if (!dynamic.topology && info.pInputAssemblyState) {
    obstacle.allow_structs("input assembly state", info.pInputAssemblyState->pNext, {});
    part.state.never_points = info.pInputAssemblyState->topology != VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  }
  return part;
}

bool may_shade_coarsely(const VkGraphicsPipelineCreateInfo& info, const DynamicState& dynamic) {
  if (dynamic.shading_rate) return true;
  const auto* rate = find_struct<VkPipelineFragmentShadingRateStateCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR);
  return rate && (rate->fragmentSize.width != 1 || rate->fragmentSize.height != 1 ||
                  rate->combinerOps[0] != VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR ||
                  rate->combinerOps[1] != VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR);
}

PreRasterisationPart read_pre_rasterisation(const VkGraphicsPipelineCreateInfo& info, const DynamicState& dynamic,
                                            Obstacle& obstacle) {
  PreRasterisationPart part{.lines_may_be_smooth = dynamic.line_mode,
                            .may_shade_coarsely = may_shade_coarsely(info, dynamic)};
  const VkPipelineRasterizationStateCreateInfo* state = info.pRasterizationState;
  if (!state) return part;  // All of it is dynamic.
  obstacle.allow_structs("rasterisation state", state->pNext,
                         {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO,
                          VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT,
                          VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT,
                          VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_CONSERVATIVE_STATE_CREATE_INFO_EXT,
                          VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT,
                          VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_RASTERIZATION_ORDER_AMD,
                          VK_STRUCTURE_TYPE_DEPTH_BIAS_REPRESENTATION_INFO_EXT});
  part.discards = !dynamic.rasteriser_discard && state->rasterizerDiscardEnable;
  if (!part.discards && info.pViewportState) {
    obstacle.allow_structs("viewport state", info.pViewportState->pNext,
                           {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT,
                            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT});
  }
  part.never_points = !dynamic.polygon_mode && state->polygonMode != VK_POLYGON_MODE_POINT;
  const auto* lines = find_struct<VkPipelineRasterizationLineStateCreateInfo>(
      state->pNext, VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO);
  part.lines_may_be_smooth |= lines && lines->lineRasterizationMode == VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH;
  return part;
}

// With dynamic rendering, the formats belong to the output part and are ignored without it.
Subpass read_subpass(const Device& device, const VkGraphicsPipelineCreateInfo& info, bool with_formats,
                     Obstacle& obstacle) {
  Subpass subpass;
  if (info.renderPass) {
    const std::shared_ptr<const RenderPass> pass = device.render_passes.find(info.renderPass);
    if (!pass || info.subpass >= pass->subpasses.size()) {
      obstacle.note("a subpass that the layer has not seen");
      return subpass;
    }
    obstacle.note(pass->obstacle);
    return pass->subpasses[info.subpass];
  }
  const auto* rendering =
      find_struct<VkPipelineRenderingCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
  if (!rendering) return subpass;
  subpass.view_mask = rendering->viewMask;
  // A fragment shader without its output part must assume one.
  subpass.has_depth_or_stencil =
      !with_formats || rendering->depthAttachmentFormat || rendering->stencilAttachmentFormat;
  if (with_formats && rendering->pColorAttachmentFormats) {
    if (rendering->colorAttachmentCount > radv::kMaxColours) obstacle.note("too many colour attachments");
    std::copy_n(rendering->pColorAttachmentFormats, std::min(rendering->colorAttachmentCount, radv::kMaxColours),
                subpass.colour_formats.begin());
  }
  return subpass;
}

radv::FragmentState fragment_state(const GraphicsParts& parts) {
  const bool discards = parts.pre_rasterisation && parts.pre_rasterisation->discards;
  radv::FragmentState state;
  if (parts.output) {
    state = parts.output->state;
  } else if (parts.fragment_shader || !discards) {
    state = {.to_epilog = true, .alpha_to_coverage = radv::Setting::unknown, .alpha_to_one = radv::Setting::unknown};
  }
  if (const auto& shader = parts.fragment_shader) {
    if (!parts.output) state.samples = shader->samples;
    state.sample_shading |= shader->sample_shading;
    state.may_shade_coarsely = shader->may_shade_coarsely;
  }
  state.lines_may_be_smooth = !parts.pre_rasterisation || parts.pre_rasterisation->lines_may_be_smooth;
  state.may_shade_coarsely |= parts.pre_rasterisation && parts.pre_rasterisation->may_shade_coarsely;
  return state;
}

}  // namespace

void GraphicsParts::inherit(const GraphicsParts& library) {
  if (!vertex_input) vertex_input = library.vertex_input;
  if (!pre_rasterisation) pre_rasterisation = library.pre_rasterisation;
  if (!fragment_shader) fragment_shader = library.fragment_shader;
  if (!output) output = library.output;
}

VkGraphicsPipelineLibraryFlagsEXT GraphicsParts::present() const {
  return (vertex_input ? kVertexInput : 0) | (pre_rasterisation ? kPreRasterisation : 0) |
         (fragment_shader ? kFragmentShader : 0) | (output ? kOutput : 0);
}

VkGraphicsPipelineLibraryFlagsEXT supplied_parts(const VkGraphicsPipelineCreateInfo& info,
                                                 VkPipelineCreateFlags2 flags) {
  const auto* parts = find_struct<VkGraphicsPipelineLibraryCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
  if (parts) return parts->flags;
  const auto* libraries =
      find_struct<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  if ((flags & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR) || (libraries && libraries->libraryCount > 0)) return 0;
  return kVertexInput | kPreRasterisation | kFragmentShader | kOutput;
}

void read_parts(const Device& device, const VkGraphicsPipelineCreateInfo& info,
                VkGraphicsPipelineLibraryFlagsEXT wanted, VkShaderStageFlags stages, GraphicsParts& parts,
                Obstacle& obstacle) {
  wanted &= ~parts.present();
  if (wanted == 0) return;
  const DynamicState dynamic = read_dynamic_state(info.pDynamicState, obstacle);
  if ((wanted & kVertexInput) && !(stages & VK_SHADER_STAGE_MESH_BIT_EXT)) {
    parts.vertex_input = read_vertex_input(info, dynamic, obstacle);
  }
  if (wanted == kVertexInput) return;

  if (wanted & kPreRasterisation) parts.pre_rasterisation = read_pre_rasterisation(info, dynamic, obstacle);
  if (parts.pre_rasterisation && parts.pre_rasterisation->discards) wanted &= ~(kFragmentShader | kOutput);
  const Subpass subpass = read_subpass(device, info, wanted & kOutput, obstacle);
  if (parts.pre_rasterisation && (wanted & kPreRasterisation))
    parts.pre_rasterisation->multiview = subpass.view_mask != 0;
  if (wanted & kFragmentShader) {
    if (subpass.has_depth_or_stencil && info.pDepthStencilState) {
      obstacle.allow_structs("depth and stencil state", info.pDepthStencilState->pNext, {});
      obstacle.allow_flags("depth and stencil state", info.pDepthStencilState->flags, 0);
    }
    const radv::FragmentState multisample = read_multisample_state(info, dynamic, obstacle);
    parts.fragment_shader = {.multiview = subpass.view_mask != 0,
                             .may_shade_coarsely = may_shade_coarsely(info, dynamic),
                             .sample_shading = multisample.sample_shading,
                             .samples = multisample.samples};
    if (info.pMultisampleState) {
      parts.fragment_shader->alpha_to_coverage = multisample.alpha_to_coverage;
      parts.fragment_shader->alpha_to_one = multisample.alpha_to_one;
    }
  }
  if (wanted & kOutput) parts.output = {read_output_state(info, dynamic, subpass, obstacle)};
}

radv::GraphicsState state_for(const GraphicsParts& parts, VkShaderStageFlags stages) {
  radv::GraphicsState state;
  state.multiview = (parts.pre_rasterisation && parts.pre_rasterisation->multiview) ||
                    (parts.fragment_shader && parts.fragment_shader->multiview);
  if (stages & VK_SHADER_STAGE_VERTEX_BIT) {
    state.vertex = parts.vertex_input ? parts.vertex_input->state : radv::VertexState{.from_prolog = true};
    state.vertex.never_points &= parts.pre_rasterisation && parts.pre_rasterisation->never_points;
  }
  if (stages & VK_SHADER_STAGE_FRAGMENT_BIT) state.fragment = fragment_state(parts);
  return state;
}

}  // namespace vkgraft::layer
