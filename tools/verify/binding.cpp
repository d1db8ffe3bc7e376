#include "tools/verify/binding.h"

#include <algorithm>
#include <deque>

#include "tools/verify/descriptors.h"

namespace vkgraft::tools::verify {
namespace {

// The elements that a run-time array gets. Seeded indexes stay below it.
constexpr uint32_t kArrayLimit = 512;
constexpr size_t kSetAlignment = 256;

// The arguments of vkUpdateDescriptorSets, with the arrays that they point to.
class Writes {
 public:
  Writes(VkDescriptorSet set, const std::vector<BindingContents>& bindings) {
    for (const BindingContents& binding : bindings) {
      VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                 .dstSet = set,
                                 .dstBinding = binding.layout->binding,
                                 .descriptorCount = 1,
                                 .descriptorType = binding.layout->descriptorType};
      if (write.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
        write.descriptorCount = binding.inline_data.size();
        write.pNext = &blocks_.emplace_back(
            VkWriteDescriptorSetInlineUniformBlock{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, nullptr,
                                                   write.descriptorCount, binding.inline_data.data()});
        list.push_back(write);
      }
      if (write.descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER && binding.layout->pImmutableSamplers) continue;
      for (const Descriptor& element : binding.elements) {
        write.descriptorType = element.type;
        write.pImageInfo = &element.image;
        write.pBufferInfo = &element.buffer;
        write.pTexelBufferView = &element.texel_view;
        list.push_back(write);
        ++write.dstArrayElement;
      }
    }
  }

  std::vector<VkWriteDescriptorSet> list;

 private:
  std::deque<VkWriteDescriptorSetInlineUniformBlock> blocks_;
};

class Binder {
 public:
  Binder(Scene& scene, const Program& program)
      : scene_(scene),
        program_(program),
        maker_(scene, program),
        device_(scene.device().handle()),
        point_(program.is_compute() ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS),
        layout_(static_cast<VkPipelineLayout>(program.layout->handle)) {}

  void bind() {
    vkCmdBindPipeline(scene_.commands(), point_, static_cast<VkPipeline>(program_.pipeline->handle));
    const auto& info = program_.layout->record.as<VkPipelineLayoutCreateInfo>();
    for (uint32_t set = 0; set < info.setLayoutCount; ++set) {
      if (info.pSetLayouts[set]) bind_set(set, info.pSetLayouts[set]);
    }
    bind_descriptor_buffer();
    push_constants({info.pPushConstantRanges, info.pushConstantRangeCount});
  }

 private:
  struct BufferSet {
    uint32_t set;
    VkDescriptorSetLayout layout;
    std::vector<BindingContents> bindings;
  };

  void bind_set(uint32_t set, VkDescriptorSetLayout layout) {
    const auto& info = program_.layout->find(layout).record.as<VkDescriptorSetLayoutCreateInfo>();
    if (info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_EMBEDDED_IMMUTABLE_SAMPLERS_BIT_EXT) {
      return vkCmdBindDescriptorBufferEmbeddedSamplersEXT(scene_.commands(), point_, layout_, set);
    }
    std::vector<BindingContents> bindings = maker_.make_set(set, info, kArrayLimit);
    if (bindings.empty()) return;
    if (info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT) {
      const Writes writes(VK_NULL_HANDLE, bindings);
      if (writes.list.empty()) return;
      vkCmdPushDescriptorSetKHR(scene_.commands(), point_, layout_, set, writes.list.size(), writes.list.data());
    } else if (info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) {
      buffer_sets_.push_back({set, layout, std::move(bindings)});
    } else {
      bind_pooled_set(set, layout, info, bindings);
    }
  }

  void bind_pooled_set(uint32_t set, VkDescriptorSetLayout layout, const VkDescriptorSetLayoutCreateInfo& info,
                       const std::vector<BindingContents>& bindings) {
    const auto* flags = find_in_chain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
        info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
    std::vector<VkDescriptorPoolSize> sizes;
    std::vector<uint32_t> dynamic_offsets;
    uint32_t variable_count = 0;
    for (uint32_t i = 0; i < info.bindingCount; ++i) {
      const VkDescriptorSetLayoutBinding& binding = info.pBindings[i];
      uint32_t count = binding.descriptorCount;
      if (flags && i < flags->bindingCount &&
          (flags->pBindingFlags[i] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT)) {
        count = variable_count = used_count(binding, bindings);
      }
      if (count > 0) sizes.push_back({binding.descriptorType, count});
      if (binding.descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
          binding.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC) {
        dynamic_offsets.resize(dynamic_offsets.size() + count);
      }
    }
    VkDescriptorSet handle = allocate_set(layout, info.bindingCount, sizes, variable_count);
    const Writes writes(handle, bindings);
    vkUpdateDescriptorSets(device_, writes.list.size(), writes.list.data(), 0, nullptr);
    vkCmdBindDescriptorSets(scene_.commands(), point_, layout_, set, 1, &handle, dynamic_offsets.size(),
                            dynamic_offsets.data());
  }

  static uint32_t used_count(const VkDescriptorSetLayoutBinding& binding, const std::vector<BindingContents>& used) {
    const auto found =
        std::find_if(used.begin(), used.end(), [&](const auto& each) { return each.layout == &binding; });
    return found == used.end() ? 0 : found->elements.size() + found->inline_data.size();
  }

  VkDescriptorSet allocate_set(VkDescriptorSetLayout layout, uint32_t binding_count,
                               const std::vector<VkDescriptorPoolSize>& sizes, uint32_t variable_count) {
    const VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, nullptr, binding_count};
    const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .pNext = &blocks,
                                          .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
                                          .maxSets = 1,
                                          .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                          .pPoolSizes = sizes.data()};
    const VkDescriptorSetVariableDescriptorCountAllocateInfo variable{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, nullptr, 1, &variable_count};
    const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, &variable,
                                                 scene_.create(vkCreateDescriptorPool, vkDestroyDescriptorPool, pool),
                                                 1, &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    check(vkAllocateDescriptorSets(device_, &allocation, &set), "vkAllocateDescriptorSets");
    return set;
  }

  // One buffer holds every set, each in a share of its own.
  void bind_descriptor_buffer() {
    if (buffer_sets_.empty()) return;
    constexpr VkBufferUsageFlags kUsage =
        VK_BUFFER_USAGE_SAMPLER_DESCRIPTOR_BUFFER_BIT_EXT | VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
    std::vector<VkDeviceSize> starts = {0};
    for (const BufferSet& set : buffer_sets_) {
      VkDeviceSize size = 0;
      vkGetDescriptorSetLayoutSizeEXT(device_, set.layout, &size);
      starts.push_back(starts.back() + (size / kSetAlignment + 1) * kSetAlignment);
    }
    const Buffer buffer = scene_.make_buffer(starts.back(), kUsage);
    const VkDescriptorBufferBindingInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr,
                                                buffer.address, kUsage};
    vkCmdBindDescriptorBuffersEXT(scene_.commands(), 1, &info);
    const uint32_t buffer_index = 0;
    for (size_t i = 0; i < buffer_sets_.size(); ++i) {
      const BufferSet& set = buffer_sets_[i];
      for (const BindingContents& binding : set.bindings) write_binding(set.layout, binding, &buffer.memory[starts[i]]);
      vkCmdSetDescriptorBufferOffsetsEXT(scene_.commands(), point_, layout_, set.set, 1, &buffer_index, &starts[i]);
    }
  }

  void write_binding(VkDescriptorSetLayout layout, const BindingContents& binding, char* set) const {
    VkDeviceSize offset = 0;
    vkGetDescriptorSetLayoutBindingOffsetEXT(device_, layout, binding.layout->binding, &offset);
    binding.inline_data.copy(set + offset, binding.inline_data.size());
    const size_t stride = descriptor_stride(layout, binding);
    for (const Descriptor& element : binding.elements) {
      VkDescriptorGetInfoEXT info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, .type = element.type};
      if (element.type == VK_DESCRIPTOR_TYPE_SAMPLER) {
        info.data.pSampler = &element.image.sampler;
      } else if (element.image.imageView) {
        info.data.pSampledImage = &element.image;
      } else {
        info.data.pStorageBuffer = &element.address;
      }
      vkGetDescriptorEXT(device_, &info, descriptor_size(element.type), set + offset);
      offset += stride;
    }
  }

  // A mutable descriptor is as large as the largest type in its list.
  size_t descriptor_stride(VkDescriptorSetLayout layout, const BindingContents& binding) const {
    size_t stride = binding.elements.empty() ? 0 : descriptor_size(binding.elements.front().type);
    const auto& info = program_.layout->find(layout).record.as<VkDescriptorSetLayoutCreateInfo>();
    const auto* lists = find_in_chain<VkMutableDescriptorTypeCreateInfoEXT>(
        info.pNext, VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT);
    const size_t index = binding.layout - info.pBindings;
    if (!lists || index >= lists->mutableDescriptorTypeListCount) return stride;
    const VkMutableDescriptorTypeListEXT& list = lists->pMutableDescriptorTypeLists[index];
    for (const VkDescriptorType type : std::span(list.pDescriptorTypes, list.descriptorTypeCount)) {
      stride = std::max(stride, descriptor_size(type));
    }
    return stride;
  }

  // RADV's robust descriptors are as large as its plain ones.
  size_t descriptor_size(VkDescriptorType type) const {
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
    vkGetPhysicalDeviceProperties2KHR(scene_.device().gpu(), &properties);
    switch (type) {
      case VK_DESCRIPTOR_TYPE_SAMPLER: return sizes.samplerDescriptorSize;
      case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER: return sizes.combinedImageSamplerDescriptorSize;
      case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE: return sizes.sampledImageDescriptorSize;
      case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE: return sizes.storageImageDescriptorSize;
      case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT: return sizes.inputAttachmentDescriptorSize;
      case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER: return sizes.uniformTexelBufferDescriptorSize;
      case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return sizes.storageTexelBufferDescriptorSize;
      case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER: return sizes.uniformBufferDescriptorSize;
      default: return sizes.storageBufferDescriptorSize;
    }
  }

  // Word by word, since each must be pushed for exactly the stages whose ranges hold it.
  void push_constants(std::span<const VkPushConstantRange> ranges) {
    std::string bytes;
    for (const VkPushConstantRange& range : ranges)
      bytes.resize(std::max<size_t>(bytes.size(), range.offset + range.size));
    maker_.fill_push_constants(bytes);
    for (uint32_t offset = 0; offset < bytes.size(); offset += sizeof(uint32_t)) {
      VkShaderStageFlags stages = 0;
      for (const VkPushConstantRange& range : ranges) {
        if (offset - range.offset < range.size) stages |= range.stageFlags;
      }
      if (stages != 0) vkCmdPushConstants(scene_.commands(), layout_, stages, offset, sizeof(uint32_t), &bytes[offset]);
    }
  }

  Scene& scene_;
  const Program& program_;
  DescriptorMaker maker_;
  VkDevice device_;
  VkPipelineBindPoint point_;
  VkPipelineLayout layout_;
  std::vector<BufferSet> buffer_sets_;
};

}  // namespace

void bind_pipeline(Scene& scene, const Program& program) { Binder(scene, program).bind(); }

}  // namespace vkgraft::tools::verify
