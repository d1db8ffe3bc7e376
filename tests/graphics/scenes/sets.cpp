#include "tests/graphics/scenes/sets.h"

#include <deque>

namespace vkgraft::test {
namespace {

constexpr uint32_t kSetBytes = 8192;  // In a descriptor buffer.
constexpr VkDescriptorType kMutableTypes[] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                              VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER};

uint32_t count_of(const SetBinding& binding) { return binding.elements.size() + binding.inline_bytes.size(); }

bool is_dynamic(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

VkDescriptorImageInfo image_info(const Resource& resource) {
  return {resource.sampler, resource.view, VK_IMAGE_LAYOUT_GENERAL};
}

}  // namespace

struct Sets::Writes {
  Writes(const Set& set, VkDescriptorSet handle) {
    for (const SetBinding& binding : set.bindings) {
      VkWriteDescriptorSet write{
          VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, handle, binding.number, 0, 1, binding.type};
      if (!binding.inline_bytes.empty()) {
        write.descriptorCount = count_of(binding);
        blocks.push_back({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, nullptr, count_of(binding),
                          binding.inline_bytes.data()});
        write.pNext = &blocks.back();
        list.push_back(write);
      }
      if (binding.immutable_samplers && binding.type == VK_DESCRIPTOR_TYPE_SAMPLER) continue;
      for (const Resource& element : binding.elements) {
        if (binding.type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT) write.descriptorType = element.type;
        write.pImageInfo = &images.emplace_back(image_info(element));
        buffers.push_back({element.buffer, 0, element.buffer != VK_NULL_HANDLE ? kBufferRange : VK_WHOLE_SIZE});
        write.pBufferInfo = &buffers.back();
        write.pTexelBufferView = &element.texels;
        list.push_back(write);
        ++write.dstArrayElement;
      }
    }
  }

  std::vector<VkWriteDescriptorSet> list;
  std::deque<VkDescriptorImageInfo> images;
  std::deque<VkDescriptorBufferInfo> buffers;
  std::deque<VkWriteDescriptorSetInlineUniformBlock> blocks;
};

Sets::Sets(offscreen::Device& device, std::vector<Set> sets) : device_(device), sets_(std::move(sets)) {
  if (pipeline_flags() != 0) descriptors_ = device.buffer(std::vector<uint8_t>(kSetBytes * sets_.size()));
  std::vector<VkDescriptorSetLayout> layouts;
  for (const Set& set : sets_) {
    VkDescriptorSetLayout layout = make_layout(set);
    if (set.kind == SetKind::in_buffer) fill_buffer(set, layout, &descriptors_.bytes[kSetBytes * layouts.size()]);
    handles_.push_back(set.kind == SetKind::pooled ? allocate(set, layout) : VK_NULL_HANDLE);
    layouts.push_back(layout);
  }
  const VkPushConstantRange range{VK_SHADER_STAGE_ALL, 0, kMostPushConstantBytes};
  layout_ = device.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                          {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0,
                           static_cast<uint32_t>(layouts.size()), layouts.data(), 1, &range});

  device.submit([&](VkCommandBuffer commands) {
    for (const Set& set : sets_) {
      for (const SetBinding& binding : set.bindings) {
        for (const Resource& element : binding.elements) {
          if (element.image != nullptr) element.image->change_layout(commands, VK_IMAGE_LAYOUT_GENERAL);
        }
      }
    }
  });
}

VkPipelineCreateFlags Sets::pipeline_flags() const {
  const bool in_buffer = !sets_.empty() && sets_[0].kind == SetKind::in_buffer;
  return in_buffer ? VkPipelineCreateFlags{VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT} : 0;
}

VkDescriptorSetLayout Sets::make_layout(const Set& set) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::vector<VkMutableDescriptorTypeListEXT> lists;
  std::deque<std::vector<VkSampler>> samplers;
  for (const SetBinding& binding : set.bindings) {
    std::vector<VkSampler>& immutable = samplers.emplace_back();
    for (const Resource& element : binding.elements) immutable.push_back(element.sampler);
    bindings.push_back({binding.number, binding.type, count_of(binding), VK_SHADER_STAGE_ALL,
                        binding.immutable_samplers ? immutable.data() : nullptr});
    lists.push_back(
        {binding.type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT ? uint32_t{std::size(kMutableTypes)} : 0, kMutableTypes});
  }
  const auto count = static_cast<uint32_t>(bindings.size());
  const VkMutableDescriptorTypeCreateInfoEXT types{VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, nullptr,
                                                   count, lists.data()};
  constexpr VkDescriptorSetLayoutCreateFlags kFlags[] = {
      0, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
      VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT,
      VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT |
          VK_DESCRIPTOR_SET_LAYOUT_CREATE_EMBEDDED_IMMUTABLE_SAMPLERS_BIT_EXT};
  return device_.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                        {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &types,
                         kFlags[static_cast<int>(set.kind)], count, bindings.data()});
}

VkDescriptorSet Sets::allocate(const Set& set, VkDescriptorSetLayout layout) {
  std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_SAMPLER, 1}};  // A pool may not be empty.
  for (const SetBinding& binding : set.bindings) sizes.push_back({binding.type, count_of(binding)});
  const auto count = static_cast<uint32_t>(sizes.size());
  const VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, nullptr, count};
  VkDescriptorPool pool =
      device_.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                     {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, &blocks, 0, 1, count, sizes.data()});
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1, &layout};
  VkDescriptorSet handle = VK_NULL_HANDLE;
  offscreen::check(vkAllocateDescriptorSets(device_.handle(), &info, &handle), "vkAllocateDescriptorSets");
  const Writes writes(set, handle);
  vkUpdateDescriptorSets(device_.handle(), writes.list.size(), writes.list.data(), 0, nullptr);
  return handle;
}

VkDeviceAddress Sets::address_of(VkBuffer buffer) const {
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer};
  return vkGetBufferDeviceAddress(device_.handle(), &info);
}

// For storage buffers, sampled images and combined images.
void Sets::fill_buffer(const Set& set, VkDescriptorSetLayout layout, uint8_t* memory) const {
  VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
  vkGetPhysicalDeviceProperties2(device_.gpu(), &properties);
  for (const SetBinding& binding : set.bindings) {
    VkDeviceSize offset = 0;
    vkGetDescriptorSetLayoutBindingOffsetEXT(device_.handle(), layout, binding.number, &offset);
    for (const Resource& element : binding.elements) {
      const VkDescriptorImageInfo image = image_info(element);
      VkDescriptorAddressInfoEXT buffer{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, .range = kBufferRange};
      VkDescriptorGetInfoEXT info{
          VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, nullptr, binding.type, {.pCombinedImageSampler = &image}};
      size_t size = sizes.combinedImageSamplerDescriptorSize;
      if (binding.type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE) size = sizes.sampledImageDescriptorSize;
      if (binding.type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) {
        buffer.address = address_of(element.buffer);
        info.data.pStorageBuffer = &buffer;
        size = sizes.robustStorageBufferDescriptorSize;
      }
      vkGetDescriptorEXT(device_.handle(), &info, size, memory + offset);
      offset += size;
    }
  }
}

void Sets::bind(VkCommandBuffer commands, VkPipelineBindPoint point, std::span<const uint32_t> dynamic_offsets) const {
  if (pipeline_flags() != 0) {
    const VkDescriptorBufferBindingInfoEXT buffer{
        VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr, address_of(descriptors_.handle),
        VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT | VK_BUFFER_USAGE_SAMPLER_DESCRIPTOR_BUFFER_BIT_EXT};
    vkCmdBindDescriptorBuffersEXT(commands, 1, &buffer);
  }
  for (uint32_t number = 0; number < sets_.size(); ++number) {
    const Set& set = sets_[number];
    if (set.kind == SetKind::in_buffer) {
      const uint32_t first_buffer = 0;
      const VkDeviceSize offset = VkDeviceSize{kSetBytes} * number;
      vkCmdSetDescriptorBufferOffsetsEXT(commands, point, layout_, number, 1, &first_buffer, &offset);
    } else if (set.kind == SetKind::embedded_samplers) {
      vkCmdBindDescriptorBufferEmbeddedSamplersEXT(commands, point, layout_, number);
    } else if (set.kind == SetKind::pushed) {
      const Writes writes(set, VK_NULL_HANDLE);
      vkCmdPushDescriptorSetKHR(commands, point, layout_, number, writes.list.size(), writes.list.data());
    } else {
      uint32_t dynamic = 0;
      for (const SetBinding& binding : set.bindings) dynamic += is_dynamic(binding.type) ? count_of(binding) : 0;
      vkCmdBindDescriptorSets(commands, point, layout_, number, 1, &handles_[number], dynamic, dynamic_offsets.data());
      dynamic_offsets = dynamic_offsets.subspan(dynamic);
    }
  }
}

}  // namespace vkgraft::test
