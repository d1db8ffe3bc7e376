#include "samples/offscreen/pipeline.h"

namespace vkgraft::offscreen {
namespace {

template <typename T>
uint32_t count(const std::vector<T>& items) {
  return static_cast<uint32_t>(items.size());
}

VkPipelineShaderStageCreateInfo make_stage(Device& device, VkShaderStageFlagBits stage,
                                           const std::vector<uint32_t>& code) {
  VkShaderModule module =
      device.create(vkCreateShaderModule, vkDestroyShaderModule,
                    {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 4 * code.size(), code.data()});
  return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
}

VkPipeline create(Device& device, const VkGraphicsPipelineCreateInfo& info) {
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateGraphicsPipelines");
  device.on_release([&device, pipeline] { vkDestroyPipeline(device.handle(), pipeline, nullptr); });
  return pipeline;
}

VkPipeline link_from_libraries(Device& device, const VkGraphicsPipelineCreateInfo& whole) {
  std::vector<VkPipeline> libraries;
  for (const VkGraphicsPipelineLibraryFlagsEXT part :
       {VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT,
        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT}) {
    const VkGraphicsPipelineLibraryCreateInfoEXT library{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                                                         whole.pNext, part};
    VkGraphicsPipelineCreateInfo info = whole;
    info.pNext = &library;
    info.flags |= VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    info.stageCount = part == VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT ? 1 : 0;
    if (part == VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT) {
      info.stageCount = whole.stageCount - 1;
      info.pStages = whole.pStages + 1;
    }
    libraries.push_back(create(device, info));
  }
  const VkPipelineLibraryCreateInfoKHR link{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr,
                                            count(libraries), libraries.data()};
  return create(device, {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                         .pNext = &link,
                         .flags = whole.flags,
                         .layout = whole.layout});
}

// The pass's states with their blanks filled in.
struct States : Pass {
  explicit States(const Pass& pass) : Pass(pass), blends(pass.colours.size(), pass.blend) {
    assembly.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO;
    rasterisation.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO;
    multisample.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO;
    multisample.rasterizationSamples = first_target().samples;
    tests.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO;
    blending.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO;
    blending.attachmentCount = count(blends);
    blending.pAttachments = blends.data();
    const VkExtent3D size = first_target().extent(level);
    if (viewports.empty()) viewports = {{0, 0, static_cast<float>(size.width), static_cast<float>(size.height), 0, 1}};
    scissors.resize(viewports.size(), {{}, {size.width, size.height}});
    for (const Image* colour : colours) formats.push_back(colour != nullptr ? colour->format : VK_FORMAT_UNDEFINED);
  }

  VkFormat format_of(VkImageAspectFlags aspect) const {
    return depth_stencil != nullptr && (depth_stencil->aspects & aspect) != 0 ? depth_stencil->format
                                                                              : VK_FORMAT_UNDEFINED;
  }

  std::vector<VkPipelineColorBlendAttachmentState> blends;
  std::vector<VkFormat> formats;
};

}  // namespace

VkPipeline create_pipeline(Device& device, const Pass& pass, VkPipelineLayout layout) {
  const States states(pass);
  std::vector stages{make_stage(device, VK_SHADER_STAGE_VERTEX_BIT, pass.vertex_shader)};
  if (!pass.fragment_shader.empty())
    stages.push_back(make_stage(device, VK_SHADER_STAGE_FRAGMENT_BIT, pass.fragment_shader));
  const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                   nullptr,
                                                   0,
                                                   count(pass.bindings),
                                                   pass.bindings.data(),
                                                   count(pass.attributes),
                                                   pass.attributes.data()};
  const VkPipelineViewportStateCreateInfo viewports{VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                    nullptr,
                                                    0,
                                                    count(states.viewports),
                                                    states.viewports.data(),
                                                    count(states.scissors),
                                                    states.scissors.data()};
  const VkPipelineRenderingCreateInfo rendering{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                nullptr,
                                                pass.view_mask,
                                                count(states.formats),
                                                states.formats.data(),
                                                states.format_of(VK_IMAGE_ASPECT_DEPTH_BIT),
                                                states.format_of(VK_IMAGE_ASPECT_STENCIL_BIT)};
  VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                    .pNext = &rendering,
                                    .stageCount = count(stages),
                                    .pStages = stages.data(),
                                    .pVertexInputState = &input,
                                    .pInputAssemblyState = &states.assembly,
                                    .pViewportState = &viewports,
                                    .pRasterizationState = &states.rasterisation,
                                    .pMultisampleState = &states.multisample,
                                    .pDepthStencilState = &states.tests,
                                    .pColorBlendState = &states.blending,
                                    .layout = layout};
  if (pass.adjust_pipeline) pass.adjust_pipeline(info);
  return pass.from_libraries ? link_from_libraries(device, info) : create(device, info);
}

}  // namespace vkgraft::offscreen
