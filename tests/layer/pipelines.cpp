#include "tests/layer/pipelines.h"

#include <cstring>

namespace vkgraft::test {
namespace {

VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits bit, VkShaderModule module,
                                      const VkSpecializationInfo* constants) {
  return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, bit, module, "main", constants};
}

}  // namespace

Compute::Compute(Context& context, uint32_t addend, const Words& code)
    : constant(addend),
      info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
           .stage = stage(VK_SHADER_STAGE_COMPUTE_BIT, context.module(code), &constant.info),
           .layout = context.standard_layout,
           .basePipelineIndex = -1} {}

uint32_t dispatch(Context& context, VkPipeline pipeline, uint32_t word) {
  const Buffer buffer = context.buffer();
  VkDescriptorSet set = context.set(context.standard_set);
  const VkDescriptorBufferInfo whole{buffer.handle, 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set,   0, 0, 1,
                                   VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,      nullptr, &whole};
  vkUpdateDescriptorSets(context.device, 1, &write, 0, nullptr);
  context.submit([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, context.standard_layout, 0, 1, &set, 0, nullptr);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  return buffer.words[word];
}

Graphics::Graphics(Context& context, uint32_t red_value, uint32_t green_value)
    : context(context),
      red(red_value),
      green(green_value),
      stages{stage(VK_SHADER_STAGE_VERTEX_BIT, context.module(shader("cover.vert")), &red.info),
             stage(VK_SHADER_STAGE_FRAGMENT_BIT, context.module(shader("paint.frag")), &green.info)},
      info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
           .pNext = &rendering,
           .stageCount = 2,
           .pStages = stages.data(),
           .pVertexInputState = &input,
           .pInputAssemblyState = &assembly,
           .pViewportState = &viewports,
           .pRasterizationState = &rasterisation,
           .pMultisampleState = &multisample,
           .pDepthStencilState = &depth,
           .pColorBlendState = &blend,
           .pDynamicState = &dynamic,
           .layout = context.standard_layout,
           .basePipelineIndex = -1} {}

void Graphics::add_geometry_shader() {
  stages.push_back(stage(VK_SHADER_STAGE_GEOMETRY_BIT, context.module(shader("pass.geom")), nullptr));
  info.stageCount = stages.size();
  info.pStages = stages.data();
}

void Graphics::make_dynamic(const std::vector<VkDynamicState>& states) {
  dynamic_states = states;
  dynamic.dynamicStateCount = dynamic_states.size();
  dynamic.pDynamicStates = dynamic_states.data();
}

VkPipeline Graphics::create(VkGraphicsPipelineLibraryFlagsEXT parts, VkPipelineCreateFlags flags,
                            const std::vector<VkPipeline>& libraries) {
  std::vector<VkPipelineShaderStageCreateInfo> own;
  for (const VkPipelineShaderStageCreateInfo& given : stages) {
    if (parts & (given.stage == VK_SHADER_STAGE_FRAGMENT_BIT ? kFragment : kVertex)) own.push_back(given);
  }
  VkGraphicsPipelineCreateInfo part =
      parts ? info : VkGraphicsPipelineCreateInfo{.sType = info.sType, .layout = info.layout};
  part.flags = flags;
  part.stageCount = own.size();
  part.pStages = own.data();
  VkGraphicsPipelineLibraryCreateInfoEXT which{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr,
                                               parts};
  VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr,
                                        static_cast<uint32_t>(libraries.size()), libraries.data()};
  if (parts) chain(part, which);
  if (!libraries.empty()) chain(part, linked);
  return context.pipeline(part);
}

std::vector<VkPipeline> Graphics::four_libraries(VkPipelineCreateFlags flags) {
  return {library(kInput, flags), library(kVertex, flags), library(kFragment, flags), library(kOutput, flags)};
}

uint32_t draw(Context& context, VkPipeline pipeline, const std::function<void(VkCommandBuffer)>& set_state) {
  const Picture picture = context.picture();
  const Buffer vertices = context.buffer();
  const float corners[] = {-1, -1, 3, -1, -1, 3};
  std::memcpy(vertices.words, corners, sizeof corners);
  const VkRenderingAttachmentInfo target{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                         .imageView = picture.view,
                                         .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  const VkRenderingInfo rendering{
      VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, {{}, {Picture::kSize, Picture::kSize}}, 1, 0, 1, &target};
  context.submit([&](VkCommandBuffer commands) {
    const VkDeviceSize offset = 0;
    vkCmdBeginRendering(commands, &rendering);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    if (set_state) set_state(commands);
    vkCmdBindVertexBuffers(commands, 0, 1, &vertices.handle, &offset);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
  });
  return picture.pixels[0];
}

}  // namespace vkgraft::test
