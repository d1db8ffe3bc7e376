#pragma once

#include <memory>
#include <set>
#include <vector>

#include "tools/reflect/reflection.h"
#include "tools/replay/replayer.h"

namespace vkgraft::tools::verify {

struct Attachment {
  VkFormat format = VK_FORMAT_UNDEFINED;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
};

inline constexpr uint32_t kUnused = VK_ATTACHMENT_UNUSED;

// What a graphics pipeline draws into, by a render pass or by dynamic rendering.
struct Targets {
  VkRenderPass render_pass = VK_NULL_HANDLE;
  uint32_t subpass = 0;
  uint32_t subpass_count = 1;
  uint32_t view_mask = 0;
  uint32_t layers = 1;
  std::vector<Attachment> attachments;
  std::vector<uint32_t> colors;  // Indexes of attachments, or kUnused.
  uint32_t depth = kUnused;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  uint32_t masked_colors = 0;  // One bit for each colour whose write mask is empty.

  bool writes_color(uint32_t i) const { return i < colors.size() && colors[i] != kUnused && !(masked_colors >> i & 1); }
};

// A complete pipeline on one device, with the state of its libraries gathered in one place.
struct Program {
  explicit Program(std::shared_ptr<const Object> created);

  bool is_compute() const { return pipeline->key.tag == foz::Tag::compute_pipeline; }
  // Null if there is no such stage.
  const Reflection* stage(VkShaderStageFlagBits which) const;

  std::shared_ptr<const Object> pipeline;
  const Object* layout = nullptr;
  std::vector<Reflection> stages;

  std::set<VkDynamicState> dynamic_states;
  const VkPipelineVertexInputStateCreateInfo* vertex_input = nullptr;
  VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  const VkRenderingAttachmentLocationInfo* attachment_locations = nullptr;
  Targets targets;
};

}  // namespace vkgraft::tools::verify
