#pragma once

#include <cstdint>
#include <optional>

namespace vkgraft::radv {

// In the order that both Vulkan and the hardware number their formats in.
enum class Numeric : uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, floating, srgb };

enum class Packing : uint8_t {
  array,  // Equal channels of whole bytes.
  x10y10z10w2,
  x11y11z10,
  other,  // Narrow channels that no vertex format has.
};

// A VkFormat that vertices or colour attachments can have.
struct Format {
  Packing packing = Packing::array;
  Numeric numeric = Numeric::unorm;
  uint8_t channel_bytes = 0;  // In an array.
  uint8_t channels = 0;
  bool blue_first = false;
  bool alpha_only = false;

  bool is_integer() const { return numeric == Numeric::uint || numeric == Numeric::sint; }
  uint8_t component_mask() const { return alpha_only ? 8 : (1U << channels) - 1; }
};

std::optional<Format> describe_format(uint32_t vk_format);

}  // namespace vkgraft::radv
