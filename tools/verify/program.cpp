#include "tools/verify/program.h"

#include <algorithm>
#include <bit>
#include <span>

#include "tools/system/error.h"

namespace vkgraft::tools::verify {
namespace {

void add_stage(Program& program, const Object& owner, const VkPipelineShaderStageCreateInfo& stage) {
  try {
    program.stages.push_back(
        reflect(owner.find(stage.module).code, stage.pName, stage.stage, stage.pSpecializationInfo));
  } catch (const Error& error) {
    throw Unavailable(error.what());
  }
}

// The parts of a graphics pipeline that this create info itself describes.
VkGraphicsPipelineLibraryFlagsEXT own_parts(const Object& pipeline, const VkGraphicsPipelineCreateInfo& info) {
  const auto* library = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
  if (library) return library->flags;
  const bool links = std::any_of(pipeline.parts.begin(), pipeline.parts.end(),
                                 [](const auto& part) { return part->key.is_pipeline(); });
  return links || (pipeline_flags(pipeline) & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR) ? 0 : ~0U;
}

uint32_t view_mask_of(const VkRenderPassCreateInfo2& info, uint32_t subpass) {
  return info.pSubpasses[subpass].viewMask;
}

uint32_t view_mask_of(const VkRenderPassCreateInfo& info, uint32_t subpass) {
  const auto* views =
      find_in_chain<VkRenderPassMultiviewCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  return views && subpass < views->subpassCount ? views->pViewMasks[subpass] : 0;
}

template <class RenderPass>
void read_render_pass(const RenderPass& info, Targets& targets) {
  if (targets.subpass >= info.subpassCount) throw Error("its subpass is not in its render pass");
  targets.subpass_count = info.subpassCount;
  targets.view_mask = view_mask_of(info, targets.subpass);
  for (uint32_t i = 0; i < info.subpassCount; ++i) {
    targets.layers = std::max<uint32_t>(targets.layers, std::bit_width(view_mask_of(info, i)));
  }
  for (const auto& attachment : std::span(info.pAttachments, info.attachmentCount)) {
    targets.attachments.push_back({attachment.format, attachment.samples});
  }
  const auto& subpass = info.pSubpasses[targets.subpass];
  for (const auto& color : std::span(subpass.pColorAttachments, subpass.colorAttachmentCount)) {
    targets.colors.push_back(color.attachment);
  }
  if (subpass.pDepthStencilAttachment) targets.depth = subpass.pDepthStencilAttachment->attachment;
}

void read_rendering(const VkPipelineRenderingCreateInfo& info, Targets& targets) {
  const auto add = [&](VkFormat format) -> uint32_t {
    if (format == VK_FORMAT_UNDEFINED) return kUnused;
    targets.attachments.push_back({format, targets.samples});
    return targets.attachments.size() - 1;
  };
  for (const VkFormat format : std::span(info.pColorAttachmentFormats, info.colorAttachmentCount)) {
    targets.colors.push_back(add(format));
  }
  targets.depth = add(info.depthAttachmentFormat ? info.depthAttachmentFormat : info.stencilAttachmentFormat);
}

void read_output_part(Program& program, const Object& pipeline, const VkGraphicsPipelineCreateInfo& info,
                      const VkPipelineRenderingCreateInfo* rendering) {
  Targets& targets = program.targets;
  if (info.pMultisampleState && !program.dynamic_states.contains(VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT)) {
    targets.samples = info.pMultisampleState->rasterizationSamples;
  }
  const auto* blend = info.pColorBlendState;
  if (blend && !program.dynamic_states.contains(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT)) {
    for (uint32_t i = 0; i < blend->attachmentCount; ++i) {
      if (blend->pAttachments[i].colorWriteMask == 0) targets.masked_colors |= 1U << i;
    }
  }
  program.attachment_locations = find_in_chain<VkRenderingAttachmentLocationInfo>(
      info.pNext, VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO);
  if (!info.renderPass) {
    if (rendering) read_rendering(*rendering, targets);
    return;
  }
  targets.render_pass = info.renderPass;
  targets.subpass = info.subpass;
  const foz::Record& record = pipeline.find(info.renderPass).record;
  if (record.type() == VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO) {
    read_render_pass(record.as<VkRenderPassCreateInfo>(), targets);
  } else {
    read_render_pass(record.as<VkRenderPassCreateInfo2>(), targets);
  }
  for (const uint32_t color : targets.colors) {
    if (color != kUnused) targets.samples = targets.attachments.at(color).samples;
  }
}

void gather_graphics(Program& program, const Object& pipeline) {
  const auto& info = pipeline.record.as<VkGraphicsPipelineCreateInfo>();
  if (info.layout && !program.layout) program.layout = &pipeline.find(info.layout);
  for (const auto& stage : std::span(info.pStages, info.stageCount)) add_stage(program, pipeline, stage);
  if (const auto* dynamic = info.pDynamicState) {
    program.dynamic_states.insert(dynamic->pDynamicStates, dynamic->pDynamicStates + dynamic->dynamicStateCount);
  }

  const VkGraphicsPipelineLibraryFlagsEXT parts = own_parts(pipeline, info);
  const auto* rendering =
      find_in_chain<VkPipelineRenderingCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
  if (parts & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT) {
    program.vertex_input = info.pVertexInputState;
    if (info.pInputAssemblyState) program.topology = info.pInputAssemblyState->topology;
  }
  if ((parts & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT) && rendering && !info.renderPass) {
    program.targets.view_mask = rendering->viewMask;
    program.targets.layers = std::max<uint32_t>(std::bit_width(rendering->viewMask), 1);
  }
  if (parts & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT) {
    read_output_part(program, pipeline, info, rendering);
  }
  for (const auto& part : pipeline.parts) {
    if (part->key.is_pipeline()) gather_graphics(program, *part);
  }
}

}  // namespace

Program::Program(std::shared_ptr<const Object> created) : pipeline(std::move(created)) {
  if (is_compute()) {
    const auto& info = pipeline->record.as<VkComputePipelineCreateInfo>();
    layout = &pipeline->find(info.layout);
    add_stage(*this, *pipeline, info.stage);
    return;
  }
  gather_graphics(*this, *pipeline);
  if (!layout) throw Error("it has no layout");
  const size_t fragment_stages = stage(VK_SHADER_STAGE_FRAGMENT_BIT) ? 1 : 0;
  if (!stage(VK_SHADER_STAGE_VERTEX_BIT) || stages.size() > 1 + fragment_stages) {
    throw Unavailable("it has other stages than vertex and fragment");
  }
}

const Reflection* Program::stage(VkShaderStageFlagBits which) const {
  const auto found = std::find_if(stages.begin(), stages.end(), [&](const auto& each) { return each.stage == which; });
  return found == stages.end() ? nullptr : &*found;
}

}  // namespace vkgraft::tools::verify
