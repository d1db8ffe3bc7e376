#include "samples/offscreen/pass.h"

#include <stdexcept>

#include "samples/offscreen/pipeline.h"

namespace vkgraft::offscreen {
namespace {

constexpr VkShaderStageFlags kStages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;

VkImageLayout layout_for(const Resource& resource) {
  return resource.type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? VK_IMAGE_LAYOUT_GENERAL
                                                           : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
}

VkRenderingAttachmentInfo attach(Device& device, VkCommandBuffer commands, const Pass& pass, Image* image,
                                 const VkClearValue& clear) {
  VkRenderingAttachmentInfo attachment{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .loadOp = pass.clears ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
                                       .clearValue = clear};
  if (image == nullptr) return attachment;
  image->change_layout(commands, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL);
  attachment.imageView =
      device.view(*image, VK_IMAGE_VIEW_TYPE_2D_ARRAY, {image->aspects, pass.level, 1, 0, image->layers});
  attachment.imageLayout = image->layout;
  return attachment;
}

void begin_rendering(Device& device, VkCommandBuffer commands, const Pass& pass) {
  std::vector<VkRenderingAttachmentInfo> colours;
  colours.reserve(pass.colours.size());
  for (Image* colour : pass.colours)
    colours.push_back(attach(device, commands, pass, colour, {.color = pass.clear_colour}));
  if (pass.resolve != nullptr) {
    colours[0].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
    colours[0].resolveImageView = attach(device, commands, pass, pass.resolve, {}).imageView;
    colours[0].resolveImageLayout = pass.resolve->layout;
  }
  const VkRenderingAttachmentInfo depth_stencil =
      attach(device, commands, pass, pass.depth_stencil, {.depthStencil = pass.clear_depth_stencil});
  const auto if_present = [&](VkImageAspectFlags aspect) {
    return pass.depth_stencil != nullptr && (pass.depth_stencil->aspects & aspect) != 0 ? &depth_stencil : nullptr;
  };
  const VkExtent3D size = pass.first_target().extent(pass.level);
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .renderArea = {{}, {size.width, size.height}},
                             .layerCount = pass.first_target().layers,
                             .viewMask = pass.view_mask,
                             .colorAttachmentCount = static_cast<uint32_t>(colours.size()),
                             .pColorAttachments = colours.data(),
                             .pDepthAttachment = if_present(VK_IMAGE_ASPECT_DEPTH_BIT),
                             .pStencilAttachment = if_present(VK_IMAGE_ASPECT_STENCIL_BIT)};
  vkCmdBeginRendering(commands, &info);
}

}  // namespace

VkDescriptorSetLayout make_set_layout(Device& device, const std::vector<Resource>& resources,
                                      VkShaderStageFlags stages) {
  std::vector<VkDescriptorSetLayoutBinding> bindings(resources.size());
  for (uint32_t i = 0; i < bindings.size(); ++i) bindings[i] = {i, resources[i].type, 1, stages};
  return device.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                       {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                        static_cast<uint32_t>(bindings.size()), bindings.data()});
}

VkDescriptorSet make_set(Device& device, const std::vector<Resource>& resources, VkDescriptorSetLayout layout) {
  std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_SAMPLER, 1}};  // A pool may not be empty.
  for (const Resource& resource : resources) sizes.push_back({resource.type, 1});
  VkDescriptorPool pool = device.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                        {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1,
                                         static_cast<uint32_t>(sizes.size()), sizes.data()});
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1, &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device.handle(), &info, &set), "vkAllocateDescriptorSets");
  for (uint32_t binding = 0; binding < resources.size(); ++binding) {
    const Resource& resource = resources[binding];
    const VkDescriptorImageInfo image{resource.sampler, resource.view, layout_for(resource)};
    const VkDescriptorBufferInfo buffer{resource.buffer, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     nullptr,
                                     set,
                                     binding,
                                     0,
                                     1,
                                     resource.type,
                                     &image,
                                     &buffer,
                                     &resource.texels};
    vkUpdateDescriptorSets(device.handle(), 1, &write, 0, nullptr);
  }
  return set;
}

const Image& Pass::first_target() const {
  for (const Image* colour : colours) {
    if (colour != nullptr) return *colour;
  }
  if (depth_stencil == nullptr) throw std::logic_error("a pass needs a target");
  return *depth_stencil;
}

void run(Device& device, const Pass& pass) {
  VkDescriptorSetLayout set_layout = make_set_layout(device, pass.resources, kStages);
  const VkPushConstantRange range{kStages, 0, kPushConstantBytes};
  VkPipelineLayout layout =
      device.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                    {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &range});
  VkDescriptorSet set = make_set(device, pass.resources, set_layout);
  VkPipeline pipeline = create_pipeline(device, pass, pass.layout != VK_NULL_HANDLE ? pass.layout : layout);

  device.submit([&](VkCommandBuffer commands) {
    for (const Resource& resource : pass.resources) {
      if (resource.image != nullptr) resource.image->change_layout(commands, layout_for(resource));
    }
    begin_rendering(device, commands, pass);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 0, nullptr);
    vkCmdPushConstants(commands, layout, kStages, 0, kPushConstantBytes, pass.push_constants.data());
    const VkDeviceSize offset = 0;
    for (uint32_t i = 0; i < pass.vertex_buffers.size(); ++i) {
      vkCmdBindVertexBuffers(commands, i, 1, &pass.vertex_buffers[i].handle, &offset);
    }
    pass.draw(commands);
    vkCmdEndRendering(commands);
  });
}

}  // namespace vkgraft::offscreen
