// Descriptor sets of any shape, for scenes that need more than a Pass's one binding for each resource.
#pragma once

#include "tests/graphics/scenes/scene.h"

namespace vkgraft::test {

constexpr uint32_t kMostPushConstantBytes = 256;

// Each element names its own type, which differs from the binding's if that is mutable.
struct SetBinding {
  uint32_t number = 0;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  std::vector<Resource> elements;
  bool immutable_samplers = false;
  std::vector<uint8_t> inline_bytes;
};

enum class SetKind { pooled, pushed, in_buffer, embedded_samplers };

struct Set {
  std::vector<SetBinding> bindings;
  SetKind kind = SetKind::pooled;
};

// Every buffer descriptor covers this many bytes, from the start of its buffer.
constexpr uint32_t kBufferRange = 256;

class Sets {
 public:
  Sets(offscreen::Device& device, std::vector<Set> sets);

  VkPipelineLayout layout() const { return layout_; }
  VkPipelineCreateFlags pipeline_flags() const;
  // The dynamic offsets are those of all sets.
  void bind(VkCommandBuffer commands, VkPipelineBindPoint point, std::span<const uint32_t> dynamic_offsets = {}) const;

 private:
  struct Writes;

  VkDescriptorSetLayout make_layout(const Set& set);
  VkDescriptorSet allocate(const Set& set, VkDescriptorSetLayout layout);
  VkDeviceAddress address_of(VkBuffer buffer) const;
  void fill_buffer(const Set& set, VkDescriptorSetLayout layout, uint8_t* memory) const;

  offscreen::Device& device_;
  std::vector<Set> sets_;
  std::vector<VkDescriptorSet> handles_;
  Buffer descriptors_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
};

}  // namespace vkgraft::test
