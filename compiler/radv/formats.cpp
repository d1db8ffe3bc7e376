#include "compiler/radv/formats.h"

#include <vulkan/vulkan_core.h>

namespace vkgraft::radv {
namespace {

// Formats with consecutive numbers that differ only in their numeric type.
struct Run {
  VkFormat first;
  uint8_t length;
  Format format;  // Of the first.
};

constexpr Run bytes(VkFormat first, uint8_t channels, bool blue_first = false) {
  return {first, 7, {Packing::array, Numeric::unorm, 1, channels, blue_first}};
}
constexpr Run shorts(VkFormat first, uint8_t channels) {
  return {first, 7, {Packing::array, Numeric::unorm, 2, channels}};
}
constexpr Run words(VkFormat first, uint8_t channel_bytes, uint8_t channels) {
  return {first, 3, {Packing::array, Numeric::uint, channel_bytes, channels}};
}
constexpr Run narrow(VkFormat format, uint8_t channels, Numeric numeric = Numeric::unorm) {
  return {format, 1, {Packing::other, numeric, 0, channels}};
}

constexpr Run kRuns[] = {
    bytes(VK_FORMAT_R8_UNORM, 1),
    bytes(VK_FORMAT_R8G8_UNORM, 2),
    bytes(VK_FORMAT_R8G8B8_UNORM, 3),
    bytes(VK_FORMAT_B8G8R8_UNORM, 3, true),
    bytes(VK_FORMAT_R8G8B8A8_UNORM, 4),
    bytes(VK_FORMAT_B8G8R8A8_UNORM, 4, true),
    bytes(VK_FORMAT_A8B8G8R8_UNORM_PACK32, 4),
    shorts(VK_FORMAT_R16_UNORM, 1),
    shorts(VK_FORMAT_R16G16_UNORM, 2),
    shorts(VK_FORMAT_R16G16B16_UNORM, 3),
    shorts(VK_FORMAT_R16G16B16A16_UNORM, 4),
    words(VK_FORMAT_R32_UINT, 4, 1),
    words(VK_FORMAT_R32G32_UINT, 4, 2),
    words(VK_FORMAT_R32G32B32_UINT, 4, 3),
    words(VK_FORMAT_R32G32B32A32_UINT, 4, 4),
    words(VK_FORMAT_R64_UINT, 8, 1),
    words(VK_FORMAT_R64G64_UINT, 8, 2),
    words(VK_FORMAT_R64G64B64_UINT, 8, 3),
    words(VK_FORMAT_R64G64B64A64_UINT, 8, 4),
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, 6, {Packing::x10y10z10w2, Numeric::unorm, 0, 4, true}},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 6, {Packing::x10y10z10w2, Numeric::unorm, 0, 4}},
    {VK_FORMAT_B10G11R11_UFLOAT_PACK32, 1, {Packing::x11y11z10, Numeric::floating, 0, 3}},
    {VK_FORMAT_A8_UNORM, 1, {Packing::other, Numeric::unorm, 0, 1, false, true}},
    narrow(VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, 3, Numeric::floating),
    narrow(VK_FORMAT_R4G4B4A4_UNORM_PACK16, 4),
    narrow(VK_FORMAT_B4G4R4A4_UNORM_PACK16, 4),
    narrow(VK_FORMAT_A4R4G4B4_UNORM_PACK16, 4),
    narrow(VK_FORMAT_A4B4G4R4_UNORM_PACK16, 4),
    narrow(VK_FORMAT_R5G6B5_UNORM_PACK16, 3),
    narrow(VK_FORMAT_B5G6R5_UNORM_PACK16, 3),
    narrow(VK_FORMAT_R5G5B5A1_UNORM_PACK16, 4),
    narrow(VK_FORMAT_B5G5R5A1_UNORM_PACK16, 4),
    narrow(VK_FORMAT_A1R5G5B5_UNORM_PACK16, 4),
    narrow(VK_FORMAT_A1B5G5R5_UNORM_PACK16, 4),
};

}  // namespace

std::optional<Format> describe_format(uint32_t vk_format) {
  for (const Run& run : kRuns) {
    const uint32_t position = vk_format - run.first;
    if (position >= run.length) continue;
    Format format = run.format;
    format.numeric = static_cast<Numeric>(static_cast<unsigned>(format.numeric) + position);
    if (format.channel_bytes == 1 && format.numeric == Numeric::floating) format.numeric = Numeric::srgb;
    return format;
  }
  return std::nullopt;
}

}  // namespace vkgraft::radv
