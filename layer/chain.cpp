#include "layer/chain.h"

#include <algorithm>
#include <bit>
#include <span>

namespace vkgraft::layer {
namespace {

struct StructSize {
  VkStructureType type;
  size_t size;
};

// What Vulkan allows in the chain of a compute or graphics pipeline.
constexpr StructSize kUnderstood[] = {
    {VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, sizeof(VkPipelineCreateFlags2CreateInfo)},
    {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, sizeof(VkPipelineRenderingCreateInfo)},
    {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, sizeof(VkPipelineLibraryCreateInfoKHR)},
    {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, sizeof(VkGraphicsPipelineLibraryCreateInfoEXT)},
    {VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, sizeof(VkPipelineCreationFeedbackCreateInfo)},
    {VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, sizeof(VkPipelineBinaryInfoKHR)},
    {VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO, sizeof(VkPipelineRobustnessCreateInfo)},
    {VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR,
     sizeof(VkPipelineFragmentShadingRateStateCreateInfoKHR)},
    {VK_STRUCTURE_TYPE_PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT,
     sizeof(VkPipelineDiscardRectangleStateCreateInfoEXT)},
    {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO, sizeof(VkRenderingAttachmentLocationInfo)},
    {VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO, sizeof(VkRenderingInputAttachmentIndexInfo)}};
constexpr StructSize kOnlyCopied[] = {
    {VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD, sizeof(VkAttachmentSampleCountInfoAMD)},
    {VK_STRUCTURE_TYPE_PIPELINE_COMPILER_CONTROL_CREATE_INFO_AMD, sizeof(VkPipelineCompilerControlCreateInfoAMD)},
    {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_INDIRECT_BUFFER_INFO_NV, sizeof(VkComputePipelineIndirectBufferInfoNV)},
    {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV,
     sizeof(VkGraphicsPipelineShaderGroupsCreateInfoNV)},
    {VK_STRUCTURE_TYPE_PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV,
     sizeof(VkPipelineRepresentativeFragmentTestStateCreateInfoNV)},
    {VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_ENUM_STATE_CREATE_INFO_NV,
     sizeof(VkPipelineFragmentShadingRateEnumStateCreateInfoNV)},
    {VK_STRUCTURE_TYPE_MULTIVIEW_PER_VIEW_ATTRIBUTES_INFO_NVX, sizeof(VkMultiviewPerViewAttributesInfoNVX)},
    {VK_STRUCTURE_TYPE_SUBPASS_SHADING_PIPELINE_CREATE_INFO_HUAWEI, sizeof(VkSubpassShadingPipelineCreateInfoHUAWEI)}};

size_t size_among(std::span<const StructSize> structs, VkStructureType type) {
  const auto found =
      std::find_if(structs.begin(), structs.end(), [&](const auto& known) { return known.type == type; });
  return found == structs.end() ? 0 : found->size;
}

const VkBaseInStructure* as_node(const void* pointer) { return static_cast<const VkBaseInStructure*>(pointer); }

}  // namespace

void Obstacle::allow_structs(const char* owner, const void* chain, std::initializer_list<VkStructureType> known) {
  for (const VkBaseInStructure* node = as_node(chain); node; node = node->pNext) {
    if (std::find(known.begin(), known.end(), node->sType) == known.end()) {
      return note("unknown extension struct " + std::to_string(node->sType) + " in the " + owner);
    }
  }
}

void Obstacle::allow_flags(const char* owner, uint64_t flags, uint64_t known) {
  if (const uint64_t unknown = flags & ~known) {
    note("unsupported flag (bit " + std::to_string(std::countr_zero(unknown)) + ") of the " + owner);
  }
}

bool understands_pipeline_struct(VkStructureType type) { return size_among(kUnderstood, type) != 0; }

VkBaseInStructure* ChainEditor::copy(const void* value, size_t size) {
  return static_cast<VkBaseInStructure*>(std::memcpy(nodes_.emplace_front().data(), value, size));
}

void ChainEditor::remove(VkStructureType type) {
  const VkBaseInStructure* target = as_node(find_in_chain(head_, type));
  if (!target) return;
  VkBaseInStructure before_first{};
  VkBaseInStructure* last = &before_first;
  for (const VkBaseInStructure* node = as_node(head_); node != target; node = node->pNext) {
    const size_t size = size_among(kUnderstood, node->sType) + size_among(kOnlyCopied, node->sType);
    if (size == 0 || size > sizeof(Node)) return;
    VkBaseInStructure* next = copy(node, size);
    last->pNext = next;
    last = next;
  }
  last->pNext = target->pNext;
  head_ = before_first.pNext;
}

VkPipelineCreateFlags2 pipeline_flags(VkPipelineCreateFlags flags, const void* chain) {
  const auto* wide =
      find_struct<VkPipelineCreateFlags2CreateInfo>(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
  return wide ? wide->flags : flags;
}

}  // namespace vkgraft::layer
