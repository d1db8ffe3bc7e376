#include "layer/chain.h"

#include <algorithm>
#include <bit>

namespace vkgraft::layer {
namespace {

const VkBaseInStructure* as_node(const void* pointer) { return static_cast<const VkBaseInStructure*>(pointer); }

}  // namespace

const void* find_in_chain(const void* chain, VkStructureType type) {
  const VkBaseInStructure* node = as_node(chain);
  while (node && node->sType != type) node = node->pNext;
  return node;
}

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

size_t pipeline_struct_size(VkStructureType type) {
  switch (type) {
    case VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO: return sizeof(VkPipelineCreateFlags2CreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO: return sizeof(VkPipelineCreationFeedbackCreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR: return sizeof(VkPipelineBinaryInfoKHR);
    case VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO: return sizeof(VkPipelineRobustnessCreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO: return sizeof(VkPipelineRenderingCreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR: return sizeof(VkPipelineLibraryCreateInfoKHR);
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT:
      return sizeof(VkGraphicsPipelineLibraryCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR:
      return sizeof(VkPipelineFragmentShadingRateStateCreateInfoKHR);
    case VK_STRUCTURE_TYPE_PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT:
      return sizeof(VkPipelineDiscardRectangleStateCreateInfoEXT);
    case VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO: return sizeof(VkRenderingAttachmentLocationInfo);
    case VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO: return sizeof(VkRenderingInputAttachmentIndexInfo);
    default: return 0;
  }
}

VkBaseInStructure* ChainEditor::copy(const void* value, size_t size) {
  return static_cast<VkBaseInStructure*>(std::memcpy(nodes_.emplace_front().data(), value, size));
}

void ChainEditor::remove(VkStructureType type) {
  const VkBaseInStructure* target = as_node(find_in_chain(head_, type));
  if (!target) return;
  VkBaseInStructure before_first{};
  VkBaseInStructure* last = &before_first;
  for (const VkBaseInStructure* node = as_node(head_); node != target; node = node->pNext) {
    const size_t size = pipeline_struct_size(node->sType);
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
