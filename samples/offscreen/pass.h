// A render pass with one pipeline, described by a plain value whose defaults draw a triangle.
#pragma once

#include <array>

#include "samples/offscreen/device.h"

namespace vkgraft::offscreen {

// A descriptor in set 0. Its binding is its place in Pass::resources.
struct Resource {
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  VkBuffer buffer = VK_NULL_HANDLE;
  VkBufferView texels = VK_NULL_HANDLE;
  Image* image = nullptr;
  VkImageView view = VK_NULL_HANDLE;
  VkSampler sampler = VK_NULL_HANDLE;
};

VkDescriptorSetLayout make_set_layout(Device& device, const std::vector<Resource>& resources,
                                      VkShaderStageFlags stages);
VkDescriptorSet make_set(Device& device, const std::vector<Resource>& resources, VkDescriptorSetLayout layout);

constexpr VkColorComponentFlags kAllChannels = 0xf;
constexpr uint32_t kPushConstantBytes = 64;

struct Pass {
  std::vector<uint32_t> vertex_shader, fragment_shader;  // The second may be empty.
  // The pipeline is linked from four libraries, so its shaders are compiled without the states around them.
  bool from_libraries = false;

  std::vector<Image*> colours;  // Null leaves a hole.
  Image* depth_stencil = nullptr;
  Image* resolve = nullptr;  // Of the first colour.
  uint32_t level = 0;
  uint32_t view_mask = 0;
  bool clears = true;
  VkClearColorValue clear_colour{};
  VkClearDepthStencilValue clear_depth_stencil{1, 0};

  std::vector<Resource> resources;
  std::array<uint32_t, kPushConstantBytes / 4> push_constants{};
  std::vector<Buffer> vertex_buffers;
  std::vector<VkVertexInputBindingDescription> bindings;
  std::vector<VkVertexInputAttributeDescription> attributes;

  // The pass fills in each sType, and the number of samples.
  VkPipelineInputAssemblyStateCreateInfo assembly{.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  VkPipelineRasterizationStateCreateInfo rasterisation{.lineWidth = 1};
  VkPipelineMultisampleStateCreateInfo multisample{};
  VkPipelineDepthStencilStateCreateInfo tests{
      .depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_LESS};
  VkPipelineColorBlendStateCreateInfo blending{};
  VkPipelineColorBlendAttachmentState blend{.colorWriteMask = kAllChannels};  // For every colour.
  std::vector<VkViewport> viewports;                                          // By default, the whole target.
  std::vector<VkRect2D> scissors;

  // For what the members above cannot say. With a layout of its own, `draw` binds the descriptors and constants.
  std::function<void(VkGraphicsPipelineCreateInfo&)> adjust_pipeline;
  VkPipelineLayout layout = VK_NULL_HANDLE;

  std::function<void(VkCommandBuffer)> draw = [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); };

  const Image& first_target() const;
};

void run(Device& device, const Pass& pass);

}  // namespace vkgraft::offscreen
