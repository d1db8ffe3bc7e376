#pragma once

#include <map>
#include <vector>

#include "tools/verify/program.h"
#include "tools/verify/scene.h"

namespace vkgraft::tools::verify {

// One descriptor's worth of seeded data, in each of the forms that Vulkan takes it.
struct Descriptor {
  VkDescriptorType type{};  // The layout's, unless that is mutable.
  VkDescriptorImageInfo image{};
  VkDescriptorBufferInfo buffer{};
  VkBufferView texel_view = VK_NULL_HANDLE;
  VkDescriptorAddressInfoEXT address{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT};
};

// What to put into one binding that the shaders use.
struct BindingContents {
  const VkDescriptorSetLayoutBinding* layout;
  std::vector<Descriptor> elements;  // One for each element of the array.
  std::string inline_data;           // For an inline uniform block, which has no elements.
};

// Whether a binding is declared as several kinds of resource. Its modules must then go through sort_heaps().
bool has_mixed_heap(const Program& program);

// Makes seeded buffers, images and samplers to suit what the shaders declare, and watches those they can write.
class DescriptorMaker {
 public:
  DescriptorMaker(Scene& scene, const Program& program) : scene_(scene), program_(program) {}

  // The bindings that the shaders use. A run-time array gets at most `array_limit` elements.
  std::vector<BindingContents> make_set(uint32_t set, const VkDescriptorSetLayoutCreateInfo& layout,
                                        uint32_t array_limit);
  void fill_push_constants(std::span<char> memory);

 private:
  struct Use {
    const Reflection* stage;
    const Resource* resource;
  };

  BindingContents make_binding(const VkDescriptorSetLayoutBinding& layout, const std::vector<Use>& uses,
                               uint32_t array_limit);
  std::vector<Descriptor> make_heap(const VkDescriptorSetLayoutBinding& layout, const std::vector<Use>& uses);
  std::vector<Descriptor> make_distinct(const VkDescriptorSetLayoutBinding& layout, const std::vector<Use>& uses,
                                        uint32_t count, uint32_t first, uint32_t step);
  Descriptor make_buffer(const Use& use, size_t size, const std::string& name);
  Descriptor make_texel_buffer(const Resource& resource, const std::string& name);
  Descriptor make_image(const Resource& resource, bool compares, const std::string& name);
  VkSampler make_sampler(bool compares, bool filters, uint32_t element);
  void fill(std::span<char> memory, const Reflection& stage, const Layout& layout, Role role);
  VkDeviceAddress pointee_address(const Reflection& stage, uint32_t pointee);

  Scene& scene_;
  const Program& program_;
  std::map<const Block*, VkDeviceAddress> pointees_;
};

}  // namespace vkgraft::tools::verify
