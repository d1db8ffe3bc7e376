#pragma once

#include "tests/layer/context.h"

// Create infos that a test can alter before use, and ways to run what they make.
namespace vkgraft::test {

// Puts `link` first in the chain of `owner`.
template <typename Owner, typename Link>
void chain(Owner& owner, Link& link) {
  link.pNext = const_cast<void*>(owner.pNext);
  owner.pNext = &link;
}

// The value of specialisation constant 7.
struct Constant {
  explicit Constant(uint32_t given) : value(given) {}
  Constant(const Constant&) = delete;

  uint32_t value;
  VkSpecializationMapEntry entry{7, 0, sizeof value};
  VkSpecializationInfo info{1, &entry, sizeof value, &value};
};

// By default, writes addend + i to word i.
struct Compute {
  Compute(Context& context, uint32_t addend, const Words& code = shader("add.comp"));

  Constant constant;
  VkComputePipelineCreateInfo info;
};

// One word of the buffer after one workgroup.
uint32_t dispatch(Context& context, VkPipeline pipeline, uint32_t word = 1);

inline constexpr VkGraphicsPipelineLibraryFlagsEXT kInput = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
inline constexpr VkGraphicsPipelineLibraryFlagsEXT kVertex =
    VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
inline constexpr VkGraphicsPipelineLibraryFlagsEXT kFragment = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
inline constexpr VkGraphicsPipelineLibraryFlagsEXT kOutput =
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
inline constexpr VkPipelineCreateFlags kRetain = VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT;
inline constexpr VkPipelineCreateFlags kOptimise = VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT;
inline constexpr VkPipelineCreateFlags kNoCompiling = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;

// Covers a Picture with a red from the vertex shader and a green from the fragment shader.
struct Graphics {
  Graphics(Context& context, uint32_t red_value, uint32_t green_value);

  void add_geometry_shader();
  void make_dynamic(const std::vector<VkDynamicState>& states);
  // A pipeline of these parts and of the libraries.
  VkPipeline create(VkGraphicsPipelineLibraryFlagsEXT parts, VkPipelineCreateFlags flags,
                    const std::vector<VkPipeline>& libraries = {});
  VkPipeline library(VkGraphicsPipelineLibraryFlagsEXT parts, VkPipelineCreateFlags flags = kRetain) {
    return create(parts, flags | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
  }
  VkPipeline link(const std::vector<VkPipeline>& libraries, VkPipelineCreateFlags flags = 0) {
    return create(0, flags, libraries);
  }
  std::vector<VkPipeline> four_libraries(VkPipelineCreateFlags flags = kRetain);

  Context& context;
  Constant red;
  Constant green;
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  std::vector<VkDynamicState> dynamic_states;
  VkVertexInputBindingDescription binding{0, 8};
  VkVertexInputAttributeDescription attribute{0, 0, VK_FORMAT_R32G32_SFLOAT};
  VkViewport viewport{0, 0, Picture::kSize, Picture::kSize, 0, 1};
  VkRect2D scissor{{}, {Picture::kSize, Picture::kSize}};
  VkPipelineColorBlendAttachmentState attachment{.colorWriteMask = 0xf};
  VkFormat format = Picture::kFormat;
  VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 1, &attribute};
  VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr,
                                                  0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  VkPipelineRasterizationStateCreateInfo rasterisation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  VkPipelineMultisampleStateCreateInfo multisample{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0,
                                                   VK_SAMPLE_COUNT_1_BIT};
  VkPipelineDepthStencilStateCreateInfo depth{VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
  VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                            .attachmentCount = 1,
                                            .pAttachments = &attachment};
  VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO};
  VkPipelineRenderingCreateInfo rendering{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1, &format};
  VkGraphicsPipelineCreateInfo info;
};

constexpr uint32_t colour(uint32_t red, uint32_t green) { return 0xff000000 | green << 8 | red; }

// The first pixel after one triangle.
uint32_t draw(Context& context, VkPipeline pipeline, const std::function<void(VkCommandBuffer)>& set_state = {});

}  // namespace vkgraft::test
