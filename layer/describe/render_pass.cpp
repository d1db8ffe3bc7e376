#include <span>

#include "layer/describe/objects.h"

namespace vkgraft::layer {
namespace {

// Both versions of the structs give their members the same names.
template <typename Info>
RenderPass read_subpasses(const Info& info) {
  RenderPass pass;
  pass.obstacle.allow_flags("render pass", info.flags, 0);
  for (const auto& given : std::span(info.pSubpasses, info.subpassCount)) {
    pass.obstacle.allow_flags("subpass", given.flags, 0);
    if (given.colorAttachmentCount > radv::kMaxColours) pass.obstacle.note("too many colour attachments");
    Subpass& subpass = pass.subpasses.emplace_back();
    subpass.has_depth_or_stencil =
        given.pDepthStencilAttachment && given.pDepthStencilAttachment->attachment != VK_ATTACHMENT_UNUSED;
    for (uint32_t i = 0; i < std::min(given.colorAttachmentCount, radv::kMaxColours); ++i) {
      const uint32_t attachment = given.pColorAttachments[i].attachment;
      if (attachment < info.attachmentCount) subpass.colour_formats[i] = info.pAttachments[attachment].format;
    }
  }
  return pass;
}

}  // namespace

RenderPass describe_render_pass(const VkRenderPassCreateInfo& info) {
  RenderPass pass = read_subpasses(info);
  pass.obstacle.allow_structs("render pass", info.pNext,
                              {VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                               VK_STRUCTURE_TYPE_RENDER_PASS_INPUT_ATTACHMENT_ASPECT_CREATE_INFO});
  const auto* views =
      find_struct<VkRenderPassMultiviewCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  for (uint32_t i = 0; views && i < std::min(views->subpassCount, info.subpassCount); ++i) {
    pass.subpasses[i].view_mask = views->pViewMasks[i];
  }
  return pass;
}

RenderPass describe_render_pass(const VkRenderPassCreateInfo2& info) {
  RenderPass pass = read_subpasses(info);
  pass.obstacle.allow_structs("render pass", info.pNext, {});
  for (uint32_t i = 0; i < info.subpassCount; ++i) {
    pass.obstacle.allow_structs("subpass", info.pSubpasses[i].pNext,
                                {VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE,
                                 VK_STRUCTURE_TYPE_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR});
    pass.subpasses[i].view_mask = info.pSubpasses[i].viewMask;
  }
  return pass;
}

}  // namespace vkgraft::layer
