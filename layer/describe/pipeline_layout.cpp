#include <algorithm>

#include "layer/describe/objects.h"
#include "layer/device.h"

namespace vkgraft::layer {
namespace {

constexpr uint32_t kPushConstantAlignment = 16;

// Fills in the rest from the sets and the size of the push constants.
void flatten(PipelineLayout& layout) {
  if (layout.sets.size() > radv::kMaxSets) {
    layout.obstacle.note("more than " + std::to_string(radv::kMaxSets) + " descriptor sets");
    layout.sets.resize(radv::kMaxSets);
  }
  store::DigestBuilder digest;
  digest.add(layout.sizes.push_constant_bytes);
  uint32_t dynamic_buffers = 0;
  for (uint32_t number = 0; number < layout.sets.size(); ++number) {
    const SetLayout* set = layout.sets[number].get();
    if (!set) continue;
    digest.add(number).add(set->digest);
    layout.obstacle.note(set->obstacle);
    for (radv::Binding binding : set->bindings) {
      binding.set = number;
      if (binding.has_immutable_samplers) binding.first_sampler += layout.samplers.size();
      layout.bindings.push_back(binding);
    }
    layout.samplers.insert(layout.samplers.end(), set->samplers.begin(), set->samplers.end());
    layout.sizes.first_dynamic_buffer[number] = dynamic_buffers;
    dynamic_buffers += set->dynamic_buffers;
  }
  if (dynamic_buffers > UINT8_MAX) layout.obstacle.note("more than 255 dynamic buffers");
  layout.digest = digest.finish();
}

bool covers(const PipelineLayout& first, const PipelineLayout& second) {
  for (size_t number = 0; number < second.sets.size(); ++number) {
    if (second.sets[number] && (number >= first.sets.size() || !first.sets[number])) return false;
  }
  return first.sizes.push_constant_bytes >= second.sizes.push_constant_bytes;
}

}  // namespace

PipelineLayout describe_pipeline_layout(const Device& device, const VkPipelineLayoutCreateInfo& info) {
  PipelineLayout layout;
  layout.obstacle.allow_structs("pipeline layout", info.pNext, {});
  layout.obstacle.allow_flags("pipeline layout", info.flags, VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT);
  for (VkDescriptorSetLayout handle : std::span(info.pSetLayouts, info.setLayoutCount)) {
    layout.sets.push_back(device.set_layouts.find(handle));
    if (handle && !layout.sets.back()) layout.obstacle.note("a descriptor set layout that the layer has not seen");
  }
  uint32_t end = 0;
  for (const VkPushConstantRange& range : std::span(info.pPushConstantRanges, info.pushConstantRangeCount)) {
    end = std::max(end, range.offset + range.size);
  }
  layout.sizes.push_constant_bytes =
      (end + kPushConstantAlignment - 1) / kPushConstantAlignment * kPushConstantAlignment;
  flatten(layout);
  return layout;
}

std::shared_ptr<const PipelineLayout> unite(std::shared_ptr<const PipelineLayout> first,
                                            std::shared_ptr<const PipelineLayout> second) {
  if (!first) return second;
  if (!second || covers(*first, *second)) return first;

  auto united = std::make_shared<PipelineLayout>();
  united->sets = first->sets;
  united->sets.resize(std::max(first->sets.size(), second->sets.size()));
  for (size_t number = 0; number < second->sets.size(); ++number) {
    if (!united->sets[number]) united->sets[number] = second->sets[number];
  }
  united->sizes.push_constant_bytes = std::max(first->sizes.push_constant_bytes, second->sizes.push_constant_bytes);
  united->obstacle = first->obstacle;
  united->obstacle.note(second->obstacle);
  flatten(*united);
  return united;
}

}  // namespace vkgraft::layer
