#include "tools/verify/draw.h"

#include <algorithm>

#include "tools/reflect/default_pipeline.h"
#include "tools/verify/binding.h"
#include "tools/verify/dynamic_state.h"
#include "tools/verify/edits.h"

namespace vkgraft::tools::verify {
namespace {

// More than any draw reads, by vertex or by instance.
constexpr uint32_t kBufferVertices = 80;

struct VertexInput {
  std::vector<VkVertexInputBindingDescription> bindings;
  std::vector<VkVertexInputAttributeDescription> attributes;
};

// Where the pipeline leaves vertex input to the draw, each input gets a buffer of its declared type.
VertexInput describe_vertex_input(const Program& program) {
  VertexInput input;
  if (program.dynamic_states.contains(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT)) {
    for (const Varying& varying : program.stage(VK_SHADER_STAGE_VERTEX_BIT)->inputs) {
      const auto binding = static_cast<uint32_t>(input.bindings.size());
      input.bindings.push_back({binding, 0, VK_VERTEX_INPUT_RATE_VERTEX});
      input.attributes.push_back({varying.location, binding, vertex_format(varying), 0});
    }
  } else if (const auto* state = program.vertex_input) {
    input.bindings.assign(state->pVertexBindingDescriptions,
                          state->pVertexBindingDescriptions + state->vertexBindingDescriptionCount);
    input.attributes.assign(state->pVertexAttributeDescriptions,
                            state->pVertexAttributeDescriptions + state->vertexAttributeDescriptionCount);
  }
  return input;
}

// The attributes of one binding, and in `stride` the least room that holds them.
Layout vertex_layout(const VertexInput& input, uint32_t binding) {
  Layout layout;
  for (const VkVertexInputAttributeDescription& attribute : input.attributes) {
    if (attribute.binding != binding) continue;
    const Layout format = layout_of(attribute.format);
    for (Slot slot : format.repeated) {
      slot.bit_offset += attribute.offset * 8;
      layout.repeated.push_back(slot);
    }
    layout.stride = std::max(layout.stride, (attribute.offset + format.stride + 7) / 8 * 8);
  }
  return layout;
}

void set_vertex_input(VkCommandBuffer commands, const VertexInput& input) {
  std::vector<VkVertexInputBindingDescription2EXT> bindings(input.bindings.size());
  std::transform(input.bindings.begin(), input.bindings.end(), bindings.begin(), [](const auto& each) {
    return VkVertexInputBindingDescription2EXT{VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT,
                                               nullptr,
                                               each.binding,
                                               each.stride,
                                               each.inputRate,
                                               1};
  });
  std::vector<VkVertexInputAttributeDescription2EXT> attributes(input.attributes.size());
  std::transform(input.attributes.begin(), input.attributes.end(), attributes.begin(), [](const auto& each) {
    return VkVertexInputAttributeDescription2EXT{VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT,
                                                 nullptr,
                                                 each.location,
                                                 each.binding,
                                                 each.format,
                                                 each.offset};
  });
  vkCmdSetVertexInputEXT(commands, bindings.size(), bindings.data(), attributes.size(), attributes.data());
}

// Returns whether any attribute changes from vertex to vertex.
bool bind_vertices(Scene& scene, const Program& program) {
  const bool dynamic_input = program.dynamic_states.contains(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
  const bool dynamic_stride = program.dynamic_states.contains(VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE);
  VertexInput input = describe_vertex_input(program);
  bool per_vertex = false;
  for (VkVertexInputBindingDescription& binding : input.bindings) {
    Layout layout = vertex_layout(input, binding.binding);
    if (layout.repeated.empty()) continue;
    per_vertex |= binding.inputRate == VK_VERTEX_INPUT_RATE_VERTEX;
    if (dynamic_input || dynamic_stride) binding.stride = layout.stride;
    const Buffer buffer = scene.make_buffer(size_t{kBufferVertices} * binding.stride + layout.stride);
    if (binding.stride != 0) layout.stride = binding.stride;
    scene.inputs().fill(buffer.memory, layout, Role::attributes);
    const VkDeviceSize offset = 0;
    const VkDeviceSize stride = binding.stride;
    vkCmdBindVertexBuffers2EXT(scene.commands(), binding.binding, 1, &buffer.handle, &offset, nullptr,
                               dynamic_stride ? &stride : nullptr);
  }
  if (dynamic_input) set_vertex_input(scene.commands(), input);
  return per_vertex;
}

std::vector<VkImageView> make_attachments(Scene& scene, const Targets& targets) {
  std::vector<VkImageView> views;
  for (const Attachment& attachment : targets.attachments) {
    const auto index = static_cast<uint32_t>(views.size());
    const bool is_color = aspects_of(attachment.format) == VK_IMAGE_ASPECT_COLOR_BIT;
    const auto color = std::find(targets.colors.begin(), targets.colors.end(), index);
    ImageRequest request{.format = attachment.format,
                         .usage = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
                         .extent = {kTargetSize.width, kTargetSize.height, 1},
                         .view_type = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                         .layers = targets.layers,
                         .samples = attachment.samples};
    request.usage |= is_color ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    if (index == targets.depth) request.output_name = kDepthOutput;
    if (color != targets.colors.end()) {
      request.output_name = "colour attachment " + std::to_string(color - targets.colors.begin());
    }
    views.push_back(scene.make_image(request));
  }
  return views;
}

void begin_render_pass(Scene& scene, const Targets& targets, const std::vector<VkImageView>& views) {
  const VkFramebufferCreateInfo framebuffer{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                            .renderPass = targets.render_pass,
                                            .attachmentCount = static_cast<uint32_t>(views.size()),
                                            .pAttachments = views.data(),
                                            .width = kTargetSize.width,
                                            .height = kTargetSize.height,
                                            .layers = 1};
  const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                    .renderPass = targets.render_pass,
                                    .framebuffer = scene.create(vkCreateFramebuffer, vkDestroyFramebuffer, framebuffer),
                                    .renderArea = kScissor};
  vkCmdBeginRenderPass(scene.commands(), &begin, VK_SUBPASS_CONTENTS_INLINE);
  for (uint32_t i = 0; i < targets.subpass; ++i) vkCmdNextSubpass(scene.commands(), VK_SUBPASS_CONTENTS_INLINE);
}

void begin_rendering(VkCommandBuffer commands, const Targets& targets, const std::vector<VkImageView>& views) {
  const auto describe = [&](uint32_t index) {
    return VkRenderingAttachmentInfo{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                     .imageView = index == kUnused ? VK_NULL_HANDLE : views[index],
                                     .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  };
  std::vector<VkRenderingAttachmentInfo> colors(targets.colors.size());
  std::transform(targets.colors.begin(), targets.colors.end(), colors.begin(), describe);
  const VkRenderingAttachmentInfo depth = describe(targets.depth);
  const VkImageAspectFlags aspects =
      targets.depth == kUnused ? 0 : aspects_of(targets.attachments[targets.depth].format);
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .renderArea = kScissor,
                             .layerCount = 1,
                             .viewMask = targets.view_mask,
                             .colorAttachmentCount = static_cast<uint32_t>(colors.size()),
                             .pColorAttachments = colors.data(),
                             .pDepthAttachment = aspects & VK_IMAGE_ASPECT_DEPTH_BIT ? &depth : nullptr,
                             .pStencilAttachment = aspects & VK_IMAGE_ASPECT_STENCIL_BIT ? &depth : nullptr};
  vkCmdBeginRenderingKHR(commands, &info);
}

void end_pass(VkCommandBuffer commands, const Targets& targets) {
  if (!targets.render_pass) return vkCmdEndRenderingKHR(commands);
  for (uint32_t i = targets.subpass + 1; i < targets.subpass_count; ++i) {
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
  }
  vkCmdEndRenderPass(commands);
}

// A shader with no attribute per vertex mostly looks its corners up in a table of three to six, so it gets few
// vertices and many instances. A large draw fills more than one wave and starts at other indexes than zero.
void draw(VkCommandBuffer commands, bool per_vertex, bool large) {
  if (!per_vertex) return vkCmdDraw(commands, 3, large ? 24 : 8, 0, 0);
  if (large) return vkCmdDraw(commands, 72, 2, 2, 1);
  vkCmdDraw(commands, 24, 1, 0, 0);
}

}  // namespace

void record_draw(Scene& scene, const Program& program) {
  VkCommandBuffer commands = scene.commands();
  const Targets& targets = program.targets;
  const std::vector<VkImageView> views = make_attachments(scene, targets);
  if (targets.render_pass) {
    begin_render_pass(scene, targets, views);
  } else {
    begin_rendering(commands, targets, views);
    if (program.attachment_locations) {
      VkRenderingAttachmentLocationInfo locations = *program.attachment_locations;
      locations.pNext = nullptr;
      vkCmdSetRenderingAttachmentLocationsKHR(commands, &locations);
    }
  }
  bind_pipeline(scene, program);
  set_dynamic_state(commands, program);
  draw(commands, bind_vertices(scene, program), scene.inputs().large());
  end_pass(commands, targets);
}

}  // namespace vkgraft::tools::verify
