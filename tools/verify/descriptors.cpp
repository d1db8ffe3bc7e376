#include "tools/verify/descriptors.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "tools/reflect/default_pipeline.h"
#include "tools/system/error.h"
#include "tools/verify/edits.h"
#include "tools/verify/index_edits.h"

namespace vkgraft::tools::verify {
namespace {

// An array's elements take turns with this many resources. It is odd, so that a wrong stride shows.
constexpr uint32_t kDistinctElements = 3;
constexpr uint32_t kTexelBufferLength = 1024;
constexpr uint32_t kTextureSize = 8;

size_t size_of(const Block& block) {
  return block.stride != 0 ? kLargestBlock : std::clamp<size_t>((block.size + 15) / 16 * 16, 16, kLargestBlock);
}

bool has_floats(const Block& block) {
  const auto is_float = [](const Field& field) { return field.scalar.kind == Kind::floating; };
  return std::any_of(block.fields.begin(), block.fields.end(), is_float) ||
         std::any_of(block.repeated.begin(), block.repeated.end(), is_float);
}

// Of several declarations of one binding, the highest says best what the memory holds.
auto rank(const Resource& resource) {
  return std::tuple(resource.type != VK_DESCRIPTOR_TYPE_SAMPLER, resource.writable, has_floats(resource.block),
                    size_of(resource.block));
}

// A texture and a sampler may both read one combined descriptor.
bool differ_in_kind(const Resource& a, const Resource& b) {
  return a.type != VK_DESCRIPTOR_TYPE_SAMPLER && b.type != VK_DESCRIPTOR_TYPE_SAMPLER &&
         (a.type != b.type || a.image.view_type != b.image.view_type || a.image.multisampled != b.image.multisampled);
}

// Atomics need a single channel, and any storage image that they use declares its format.
VkFormat texel_format(const ImageShape& shape) {
  if (shape.format != VK_FORMAT_UNDEFINED) return shape.format;
  if (shape.texel.bytes == 8) return vertex_format({.scalar = shape.texel, .components = 1});
  return vertex_format({.scalar = {shape.texel.kind}, .components = 4});
}

void set_size(ImageRequest& request, uint32_t width, uint32_t height) {
  switch (request.view_type) {
    case VK_IMAGE_VIEW_TYPE_1D_ARRAY: request.layers = 3; [[fallthrough]];
    case VK_IMAGE_VIEW_TYPE_1D: request.extent = {width, 1, 1}; break;
    case VK_IMAGE_VIEW_TYPE_2D_ARRAY: request.layers = 3; [[fallthrough]];
    case VK_IMAGE_VIEW_TYPE_2D: request.extent = {width, height, 1}; break;
    case VK_IMAGE_VIEW_TYPE_3D: request.extent = {width, height, 4}; break;
    default:
      request.layers = request.view_type == VK_IMAGE_VIEW_TYPE_CUBE ? 6 : 12;
      request.extent = {height, height, 1};
  }
}

}  // namespace

bool has_mixed_heap(const Program& program) {
  std::map<std::pair<uint32_t, uint32_t>, const Resource*> first_at;
  for (const Reflection& stage : program.stages) {
    for (const Resource& resource : stage.resources) {
      if (resource.type == VK_DESCRIPTOR_TYPE_SAMPLER) continue;
      const Resource* first = first_at.try_emplace({resource.set, resource.binding}, &resource).first->second;
      if (differ_in_kind(*first, resource)) return true;
    }
  }
  return false;
}

void DescriptorMaker::fill(std::span<char> memory, const Reflection& stage, const Layout& layout, Role role) {
  scene_.inputs().fill(memory, layout, role);
  if (stage.pointees.empty()) return;
  layout.for_each(memory.size(), [&](const Slot& slot) {
    if (slot.encoding == Encoding::pointer) store(memory, slot, pointee_address(stage, slot.pointee));
  });
}

// All pointers of one type lead to one buffer. It is a whole array of that type, since shaders index pointers too.
VkDeviceAddress DescriptorMaker::pointee_address(const Reflection& stage, uint32_t pointee) {
  const Block& block = stage.pointees.at(pointee);
  VkDeviceAddress& address = pointees_[&block];
  if (address != 0) return address;
  Layout layout = layout_of(block);
  if (layout.stride == 0) layout = {.repeated = layout.once, .stride = block.size};
  const Buffer buffer = scene_.make_buffer(kLargestBlock);
  address = buffer.address;
  fill(buffer.memory, stage, layout, Role::data);
  scene_.watch(fmt::format("the buffer behind pointer type {}", pointee), layout, buffer.memory);
  return address;
}

Descriptor DescriptorMaker::make_buffer(const Use& use, size_t size, const std::string& name) {
  const bool storage = use.resource->type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const Buffer buffer = scene_.make_buffer(size);
  Layout layout = layout_of(use.resource->block);
  fill(buffer.memory, *use.stage, layout, storage ? Role::data : Role::parameters);
  if (storage) scene_.watch(name, std::move(layout), buffer.memory);
  Descriptor descriptor{.buffer = {buffer.handle, 0, size}};
  descriptor.address.address = buffer.address;
  descriptor.address.range = size;
  return descriptor;
}

Descriptor DescriptorMaker::make_texel_buffer(const Resource& resource, const std::string& name) {
  const VkFormat format = texel_format(resource.image);
  Layout layout = layout_of(format);
  const Buffer buffer = scene_.make_buffer(size_t{kTexelBufferLength} * layout.stride);
  scene_.inputs().fill(buffer.memory, layout, Role::data);
  if (resource.writable) scene_.watch(name, std::move(layout), buffer.memory, "texel");
  const VkBufferViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                    .buffer = buffer.handle,
                                    .format = format,
                                    .range = VK_WHOLE_SIZE};
  return {.texel_view = scene_.create(vkCreateBufferView, vkDestroyBufferView, view),
          .address = {VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr, buffer.address, buffer.memory.size(),
                      format}};
}

Descriptor DescriptorMaker::make_image(const Resource& resource, bool compares, const std::string& name) {
  const ImageShape& shape = resource.image;
  ImageRequest request{.format = compares ? VK_FORMAT_D32_SFLOAT : texel_format(shape),
                       .view_type = shape.view_type,
                       .samples = shape.multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
                       .output_name = resource.writable ? name : ""};
  if (resource.type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
    request.usage = VK_IMAGE_USAGE_STORAGE_BIT;
    set_size(request, kTargetSize.width, kTargetSize.height);
  } else if (resource.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) {
    request.usage = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
    request.view_type = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    request.extent = {kTargetSize.width, kTargetSize.height, 1};
    request.layers = program_.targets.layers;
  } else {
    request.usage = VK_IMAGE_USAGE_SAMPLED_BIT;
    request.levels = scene_.inputs().mip_maps() && !shape.multisampled ? 2 : 1;
    set_size(request, 2 * kTextureSize, kTextureSize);
  }
  return {.image = {.imageView = scene_.make_image(request), .imageLayout = VK_IMAGE_LAYOUT_GENERAL}};
}

VkSampler DescriptorMaker::make_sampler(bool compares, bool filters, uint32_t element) {
  const VkFilter filter = filters ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  const auto mode = element % 2 == 0 ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .magFilter = filter,
                                 .minFilter = filter,
                                 .mipmapMode = filters ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                 .addressModeU = mode,
                                 .addressModeV = mode,
                                 .addressModeW = mode,
                                 .compareEnable = compares,
                                 .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
                                 .maxLod = VK_LOD_CLAMP_NONE};
  return scene_.create(vkCreateSampler, vkDestroySampler, info);
}

// `count` descriptors for the elements from `first` on, `step` apart.
std::vector<Descriptor> DescriptorMaker::make_distinct(const VkDescriptorSetLayoutBinding& layout,
                                                       const std::vector<Use>& uses, uint32_t count, uint32_t first,
                                                       uint32_t step) {
  const Use& use = *std::ranges::max_element(uses, {}, [](const Use& each) { return rank(*each.resource); });
  const Resource& resource = *use.resource;
  size_t size = 0;
  bool compares = false;
  for (const Use& each : uses) {
    size = std::max(size, size_of(each.resource->block));
    compares |= each.resource->compares;
  }

  std::vector<Descriptor> descriptors(count);
  for (uint32_t i = 0; i < count; ++i) {
    const std::string name = fmt::format("set {}, binding {}{}{}", resource.set, resource.binding,
                                         count > 1 ? fmt::format("[{}]", first + i * step) : "",
                                         resource.name.empty() ? "" : " (" + resource.name + ")");
    Descriptor& descriptor = descriptors[i];
    switch (resource.type) {
      case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
      case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER: descriptor = make_buffer(use, size, name); break;
      case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
      case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: descriptor = make_texel_buffer(resource, name); break;
      case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: throw Unavailable("it traces rays");
      case VK_DESCRIPTOR_TYPE_SAMPLER: break;
      default: descriptor = make_image(resource, compares, name);
    }
    descriptor.type = layout.descriptorType == VK_DESCRIPTOR_TYPE_MUTABLE_EXT ? resource.type : layout.descriptorType;
    if (descriptor.type == VK_DESCRIPTOR_TYPE_SAMPLER || descriptor.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
      const bool filters = resource.image.texel.kind == Kind::floating && scene_.inputs().filters();
      descriptor.image.sampler = make_sampler(compares, filters, i);
    }
  }
  return descriptors;
}

// No index reaches the columns that are not declared. They repeat one that is.
std::vector<Descriptor> DescriptorMaker::make_heap(const VkDescriptorSetLayoutBinding& layout,
                                                   const std::vector<Use>& uses) {
  std::map<uint32_t, std::vector<Use>> columns;
  for (const Use& use : uses) {
    if (use.resource->count != 0 || layout.descriptorCount < kHeapColumns * kHeapRows) {
      throw Unavailable("one short binding holds several kinds of resource");
    }
    columns[heap_column(use.resource->type, use.resource->image)].push_back(use);
  }
  std::vector<Descriptor> elements;
  for (const auto& [column, alike] : columns) {
    const std::vector<Descriptor> rows = make_distinct(layout, alike, kHeapRows, column, kHeapColumns);
    elements.resize(size_t{kHeapColumns} * kHeapRows, rows.front());
    for (uint32_t row = 0; row < kHeapRows; ++row) elements[row * kHeapColumns + column] = rows[row];
  }
  return elements;
}

BindingContents DescriptorMaker::make_binding(const VkDescriptorSetLayoutBinding& layout, const std::vector<Use>& uses,
                                              uint32_t array_limit) {
  const Use& use = *std::ranges::max_element(uses, {}, [](const Use& each) { return rank(*each.resource); });
  BindingContents contents{&layout};
  if (layout.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
    contents.inline_data.resize(layout.descriptorCount);
    fill(contents.inline_data, *use.stage, layout_of(use.resource->block), Role::parameters);
    return contents;
  }

  if (std::ranges::any_of(uses, [&](const Use& other) { return differ_in_kind(*use.resource, *other.resource); })) {
    contents.elements = make_heap(layout, uses);
  } else {
    uint32_t count = 0;
    for (const Use& each : uses)
      count = std::max(count, each.resource->count == 0 ? array_limit : each.resource->count);
    count = std::min(count, layout.descriptorCount);
    const std::vector<Descriptor> distinct = make_distinct(layout, uses, std::min(count, kDistinctElements), 0, 1);
    for (uint32_t i = 0; i < count; ++i) contents.elements.push_back(distinct[i % kDistinctElements]);
  }
  for (uint32_t i = 0; layout.pImmutableSamplers && i < contents.elements.size(); ++i) {
    contents.elements[i].image.sampler = layout.pImmutableSamplers[i];
  }
  return contents;
}

std::vector<BindingContents> DescriptorMaker::make_set(uint32_t set, const VkDescriptorSetLayoutCreateInfo& layout,
                                                       uint32_t array_limit) {
  std::vector<BindingContents> bindings;
  for (const VkDescriptorSetLayoutBinding& binding : std::span(layout.pBindings, layout.bindingCount)) {
    std::vector<Use> uses;
    for (const Reflection& stage : program_.stages) {
      for (const Resource& resource : stage.resources) {
        if (resource.set == set && resource.binding == binding.binding) uses.push_back({&stage, &resource});
      }
    }
    if (!uses.empty() && binding.descriptorCount > 0) bindings.push_back(make_binding(binding, uses, array_limit));
  }
  return bindings;
}

void DescriptorMaker::fill_push_constants(std::span<char> memory) {
  for (const Reflection& stage : program_.stages) {
    fill(memory, stage, layout_of(stage.push_constants), Role::parameters);
  }
}

}  // namespace vkgraft::tools::verify
