#include "tools/verify/edits.h"

#include <algorithm>
#include <span>

namespace vkgraft::tools::verify {
namespace {

// A record's memory is the tool's own, though Vulkan's structures point to it as constant.
template <class T>
std::span<T> editable(const T* items, uint32_t count = 1) {
  return {const_cast<T*>(items), items ? count : 0};
}

// An archive from another vendor's GPU can ask for more samples than RADV draws with.
void limit_samples(VkSampleCountFlagBits& samples) { samples = std::min(samples, VK_SAMPLE_COUNT_8_BIT); }

void let_fragments_through(VkGraphicsPipelineCreateInfo& info) {
  for (auto& multisampling : editable(info.pMultisampleState)) limit_samples(multisampling.rasterizationSamples);
  for (auto& viewports : editable(info.pViewportState)) {
    for (VkViewport& viewport : editable(viewports.pViewports, viewports.viewportCount)) viewport = kViewport;
    for (VkRect2D& scissor : editable(viewports.pScissors, viewports.scissorCount)) scissor = kScissor;
  }
  for (auto& rasterization : editable(info.pRasterizationState)) rasterization.cullMode = VK_CULL_MODE_NONE;
  for (auto& tests : editable(info.pDepthStencilState)) {
    tests.depthCompareOp = tests.front.compareOp = tests.back.compareOp = VK_COMPARE_OP_ALWAYS;
    tests.depthBoundsTestEnable = VK_FALSE;
  }
}

// Attachments keep their contents, in the one layout that verify gives every image.
template <class RenderPass>
void keep_attachments(const RenderPass& info) {
  for (auto& attachment : editable(info.pAttachments, info.attachmentCount)) {
    limit_samples(attachment.samples);
    attachment.loadOp = attachment.stencilLoadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    attachment.storeOp = attachment.stencilStoreOp = VK_ATTACHMENT_STORE_OP_STORE;
    attachment.initialLayout = attachment.finalLayout = VK_IMAGE_LAYOUT_GENERAL;
    if constexpr (requires { attachment.pNext; }) attachment.pNext = nullptr;
  }
  const auto make_general = [](auto references) {
    for (auto& reference : references) {
      reference.layout = VK_IMAGE_LAYOUT_GENERAL;
      if constexpr (requires { reference.pNext; }) reference.pNext = nullptr;
    }
  };
  for (auto& subpass : editable(info.pSubpasses, info.subpassCount)) {
    make_general(editable(subpass.pInputAttachments, subpass.inputAttachmentCount));
    make_general(editable(subpass.pColorAttachments, subpass.colorAttachmentCount));
    make_general(editable(subpass.pDepthStencilAttachment));
    subpass.pResolveAttachments = nullptr;
    if constexpr (requires { subpass.pNext; }) subpass.pNext = nullptr;
  }
}

void edit_render_pass(const foz::Record& record) {
  if (record.type() == VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO) {
    keep_attachments(record.as<VkRenderPassCreateInfo>());
  } else {
    keep_attachments(record.as<VkRenderPassCreateInfo2>());
  }
}

}  // namespace

ReplayEdits execution_edits(void (*edit_module)(std::vector<uint32_t>&)) {
  return {.module = edit_module,
          .graphics_pipeline = let_fragments_through,
          .render_pass = edit_render_pass,
          .keep_code = true};
}

}  // namespace vkgraft::tools::verify
