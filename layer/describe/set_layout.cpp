#include <algorithm>
#include <cstddef>
#include <span>

#include "layer/describe/objects.h"
#include "layer/device.h"

// RADV's layout of a descriptor set. Asking the driver would need the descriptor-buffer feature, which changes how it
// treats every buffer of the program.
namespace vkgraft::layer {
namespace {

constexpr uint32_t kImageAlignment = 32;
constexpr uint32_t kSmallAlignment = 16;

struct Footprint {
  uint32_t size = 0;
  uint32_t alignment = 1;
  radv::BindingKind kind = radv::BindingKind::plain;
};

Footprint footprint(VkDescriptorType type, const DescriptorSizes& sizes, Obstacle& obstacle) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: return {sizes.buffer, kSmallAlignment};
    case VK_DESCRIPTOR_TYPE_SAMPLER: return {sizes.sampler, kSmallAlignment};
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE: return {sizes.storage_image, kImageAlignment};
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT: return {sizes.sampled_image, kImageAlignment};
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
      return {sizes.combined, kImageAlignment, radv::BindingKind::combined};
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return {1, kSmallAlignment, radv::BindingKind::inline_block};
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return {0, 1, radv::BindingKind::dynamic_buffer};
    default: obstacle.note("unknown descriptor type " + std::to_string(type)); return {};
  }
}

// The driver indexes the lists by a binding's rank, where Vulkan means its position in the array. Its sets are laid
// out accordingly, so the code must be too.
std::span<const VkDescriptorType> mutable_types(const VkDescriptorSetLayoutCreateInfo& info, size_t rank) {
  const auto* lists = find_struct<VkMutableDescriptorTypeCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT);
  if (!lists || rank >= lists->mutableDescriptorTypeListCount) return {};
  const VkMutableDescriptorTypeListEXT& list = lists->pMutableDescriptorTypeLists[rank];
  return {list.pDescriptorTypes, list.descriptorTypeCount};
}

Footprint mutable_footprint(std::span<const VkDescriptorType> types, const DescriptorSizes& sizes, Obstacle& obstacle) {
  Footprint largest;
  if (types.empty()) obstacle.note("a mutable descriptor without a list of types");
  for (const VkDescriptorType type : types) {
    const Footprint one = footprint(type, sizes, obstacle);
    if (one.kind != radv::BindingKind::plain || type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ||
        type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
      obstacle.note("descriptor type " + std::to_string(type) + " in a mutable descriptor");
    }
    largest = {std::max(largest.size, one.size), std::max(largest.alignment, one.alignment)};
  }
  return largest;
}

// Two passes, so that there is little padding and the highest binding, whose count may vary, comes last.
void place_bindings(std::span<const Footprint> footprints, SetLayout& layout) {
  const bool images_last = !footprints.empty() && footprints.back().alignment == kImageAlignment;
  const uint32_t first_alignment = images_last ? kSmallAlignment : kImageAlignment;
  uint32_t end = 0;
  for (const bool first_pass : {true, false}) {
    for (size_t i = 0; i < footprints.size(); ++i) {
      const auto [size, alignment, kind] = footprints[i];
      if ((alignment == first_alignment) != first_pass) continue;
      radv::Binding& binding = layout.bindings[i];
      binding.kind = kind;
      binding.stride = size;
      if (kind == radv::BindingKind::dynamic_buffer) {
        binding.offset = layout.dynamic_buffers;
        layout.dynamic_buffers += binding.count;
      } else {
        binding.offset = (end + alignment - 1) / alignment * alignment;
        end = binding.offset + binding.count * size;
      }
    }
  }
}

std::span<const VkSampler> immutable_samplers(const VkDescriptorSetLayoutBinding& binding) {
  const bool counts = binding.descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
                      binding.descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  if (!counts || !binding.pImmutableSamplers) return {};
  return {binding.pImmutableSamplers, binding.descriptorCount};
}

void identify_samplers(const Device& device, std::span<const VkSampler> handles, store::DigestBuilder& digest,
                       Obstacle& obstacle) {
  digest.add(!handles.empty());
  for (VkSampler handle : handles) {
    const std::shared_ptr<const Sampler> sampler = device.samplers.find(handle);
    if (!sampler) return obstacle.note("a sampler that the layer has not seen");
    if (sampler->converts_ycbcr) obstacle.note("YCbCr conversion");
    digest.add(sampler->hash);
  }
}

radv::SamplerWords sampler_words(const Device& device, VkSampler sampler) {
  const VkDescriptorGetInfoEXT info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT,
                                    .type = VK_DESCRIPTOR_TYPE_SAMPLER,
                                    .data = {.pSampler = &sampler}};
  radv::SamplerWords words{};
  device.next.GetDescriptorEXT(device.handle, &info, sizeof words, words.data());
  return words;
}

// The driver copies an immutable sampler into the set, and code loads it like any other. The exceptions are embedded
// samplers and lone samplers in a push set, which nothing ever writes. Their words go into the code.
void read_samplers(const Device& device, VkDescriptorSetLayoutCreateFlags flags,
                   const VkDescriptorSetLayoutBinding& given, radv::Binding& binding, SetLayout& layout) {
  const std::span<const VkSampler> samplers = immutable_samplers(given);
  const bool never_written = (flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_EMBEDDED_IMMUTABLE_SAMPLERS_BIT_EXT) ||
                             ((flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT) &&
                              given.descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER);
  if (samplers.empty() || !never_written) return;
  if (!device.features.descriptor_buffers) return layout.obstacle.note("an immutable sampler alone in a push set");
  binding.has_immutable_samplers = true;
  binding.first_sampler = layout.samplers.size();
  for (VkSampler sampler : samplers) layout.samplers.push_back(sampler_words(device, sampler));
}

void check_allowed(const VkDescriptorSetLayoutCreateInfo& info, Obstacle& obstacle) {
  obstacle.allow_structs("descriptor set layout", info.pNext,
                         {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
                          VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT});
  obstacle.allow_flags("descriptor set layout", info.flags,
                       VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT |
                           VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT |
                           VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT |
                           VK_DESCRIPTOR_SET_LAYOUT_CREATE_EMBEDDED_IMMUTABLE_SAMPLERS_BIT_EXT |
                           VK_DESCRIPTOR_SET_LAYOUT_CREATE_HOST_ONLY_POOL_BIT_EXT);
}

}  // namespace

Sampler describe_sampler(const VkSamplerCreateInfo& info) {
  // The members from `flags` on are all four bytes wide, so they have no padding.
  constexpr size_t kSettingsSize =
      offsetof(VkSamplerCreateInfo, unnormalizedCoordinates) + sizeof(VkBool32) - offsetof(VkSamplerCreateInfo, flags);
  return {store::hash_of(&info.flags, kSettingsSize),
          find_in_chain(info.pNext, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO) != nullptr};
}

SetLayout describe_set_layout(const Device& device, const VkDescriptorSetLayoutCreateInfo& info) {
  std::vector<VkDescriptorSetLayoutBinding> sorted(info.pBindings, info.pBindings + info.bindingCount);
  std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.binding < b.binding; });

  SetLayout layout;
  check_allowed(info, layout.obstacle);
  store::DigestBuilder digest;
  digest.add(info.flags);
  std::vector<Footprint> footprints;
  for (size_t rank = 0; rank < sorted.size(); ++rank) {
    const VkDescriptorSetLayoutBinding& given = sorted[rank];
    const bool is_mutable = given.descriptorType == VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
    const auto types = is_mutable ? mutable_types(info, rank) : std::span(&given.descriptorType, 1);
    digest.add(given.binding).add(given.descriptorCount).add_all(types);
    identify_samplers(device, immutable_samplers(given), digest, layout.obstacle);
    if (device.mode != Mode::compiling) continue;

    const DescriptorSizes& sizes = device.gpu->descriptors;
    footprints.push_back(is_mutable ? mutable_footprint(types, sizes, layout.obstacle)
                                    : footprint(given.descriptorType, sizes, layout.obstacle));
    layout.bindings.push_back({.binding = given.binding, .count = given.descriptorCount});
    read_samplers(device, info.flags, given, layout.bindings.back(), layout);
  }
  place_bindings(footprints, layout);
  layout.digest = digest.finish();
  return layout;
}

}  // namespace vkgraft::layer
