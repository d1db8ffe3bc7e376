#include "tools/verify/edits.h"

#include <algorithm>
#include <set>
#include <span>
#include <spirv/unified1/spirv.hpp11>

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

bool can_contract(spv::Op opcode) {
  switch (opcode) {
    case spv::Op::OpFAdd:
    case spv::Op::OpFSub:
    case spv::Op::OpFMul:
    case spv::Op::OpFDiv:
    case spv::Op::OpFRem:
    case spv::Op::OpFMod:
    case spv::Op::OpFNegate:
    case spv::Op::OpFConvert:
    case spv::Op::OpVectorTimesScalar:
    case spv::Op::OpMatrixTimesScalar:
    case spv::Op::OpVectorTimesMatrix:
    case spv::Op::OpMatrixTimesVector:
    case spv::Op::OpMatrixTimesMatrix:
    case spv::Op::OpOuterProduct:
    case spv::Op::OpDot:
    case spv::Op::OpExtInst: return true;
    default: return false;
  }
}

void forbid_contraction(std::vector<uint32_t>& code) {
  constexpr size_t kHeaderWords = 5;
  constexpr uint32_t kDecorateWords = 3;
  constexpr auto kNoContraction = static_cast<uint32_t>(spv::Decoration::NoContraction);
  std::set<uint32_t> decorated;
  std::vector<uint32_t> decorations;
  size_t first_type = 0;
  for (size_t at = kHeaderWords; at < code.size(); at += code[at] >> spv::WordCountShift) {
    const auto opcode = static_cast<spv::Op>(code[at] & spv::OpCodeMask);
    if (first_type == 0 && opcode >= spv::Op::OpTypeVoid && opcode <= spv::Op::OpTypeForwardPointer) first_type = at;
    if (code[at] >> spv::WordCountShift < kDecorateWords) continue;
    if (opcode == spv::Op::OpDecorate && code[at + 2] == kNoContraction) decorated.insert(code[at + 1]);
    if (!can_contract(opcode) || decorated.contains(code[at + 2])) continue;
    const uint32_t first_word = kDecorateWords << spv::WordCountShift | static_cast<uint32_t>(spv::Op::OpDecorate);
    decorations.insert(decorations.end(), {first_word, code[at + 2], kNoContraction});
  }
  if (first_type != 0) code.insert(code.begin() + first_type, decorations.begin(), decorations.end());
}

}  // namespace

ReplayEdits execution_edits() {
  return {.graphics_pipeline = let_fragments_through, .render_pass = edit_render_pass, .keep_code = true};
}

ReplayEdits strict_edits() {
  ReplayEdits edits = execution_edits();
  edits.module = forbid_contraction;
  return edits;
}

}  // namespace vkgraft::tools::verify
