#include "tools/verify/layout.h"

#include <vulkan/utility/vk_format_utils.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "tools/system/error.h"

namespace vkgraft::tools::verify {
namespace {

// Floats of 10, 11 and 16 bits all have this exponent; only the last has a sign.
constexpr int kSmallExponentBits = 5;
constexpr int kSmallExponentBias = 15;
constexpr uint64_t kHalfSign = 0x8000;

constexpr uint64_t mask(unsigned bits) { return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1; }

int mantissa_bits(const Slot& slot) {
  switch (slot.bits) {
    case 64: return 52;
    case 32: return 23;
    case 16: return 10;
    default: return slot.bits - kSmallExponentBits;
  }
}

double small_float_value(const Slot& slot, uint64_t bits) {
  const int precision = mantissa_bits(slot);
  const int exponent = static_cast<int>(bits >> precision & mask(kSmallExponentBits));
  const double fraction = std::ldexp(bits & mask(precision), -precision);
  double magnitude = std::ldexp(fraction + (exponent != 0), std::max(exponent, 1) - kSmallExponentBias);
  if (exponent == mask(kSmallExponentBits)) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits & kHalfSign ? -magnitude : magnitude;
}

std::vector<Slot> slots_of(const std::vector<Field>& fields) {
  constexpr Encoding kEncodings[] = {Encoding::floating, Encoding::signed_integer, Encoding::unsigned_integer,
                                     Encoding::pointer};
  std::vector<Slot> slots;
  slots.reserve(fields.size());
  for (const Field& field : fields) {
    slots.push_back({field.offset * 8, static_cast<uint8_t>(field.scalar.bytes * 8),
                     kEncodings[static_cast<size_t>(field.scalar.kind)], static_cast<uint16_t>(field.pointee)});
  }
  return slots;
}

Encoding encoding_of(VkFormat format) {
  if (vkuFormatIsUNORM(format) || vkuFormatIsSRGB(format)) return Encoding::unorm;
  if (vkuFormatIsSNORM(format)) return Encoding::snorm;
  if (vkuFormatIsSFLOAT(format) || vkuFormatIsUFLOAT(format)) return Encoding::floating;
  return vkuFormatIsSINT(format) || vkuFormatIsSSCALED(format) ? Encoding::signed_integer : Encoding::unsigned_integer;
}

Layout depth_layout(VkFormat format) {
  const auto bits = static_cast<uint8_t>(vkuFormatDepthSize(format));
  return {.repeated = {{0, bits, bits == 32 ? Encoding::floating : Encoding::unorm}}, .stride = bits == 16 ? 2U : 4U};
}

}  // namespace

Layout layout_of(const Block& block) {
  return {slots_of(block.fields), slots_of(block.repeated), block.stride, block.plain_words};
}

Layout layout_of(VkFormat format, VkImageAspectFlags aspect) {
  if (aspect == VK_IMAGE_ASPECT_DEPTH_BIT) return depth_layout(format);
  if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT) return {.repeated = {{0, 8, Encoding::unsigned_integer}}, .stride = 1};
  const VKU_FORMAT_INFO info = vkuGetFormatInfo(format);
  if (info.texel_block_size == 0 || info.texels_per_block != 1 || format == VK_FORMAT_E5B9G9R9_UFLOAT_PACK32) {
    throw Unavailable("it uses a format whose texels verify cannot read");
  }
  Layout layout{.stride = info.texel_block_size};
  uint32_t used = 0;
  for (const VKU_FORMAT_COMPONENT_INFO& component : std::span(info.components, info.component_count)) {
    // A packed format's name, and so this list, begins with the highest bits.
    const uint32_t offset = vkuFormatIsPacked(format) ? layout.stride * 8 - used - component.size : used;
    layout.repeated.push_back({offset, static_cast<uint8_t>(component.size), encoding_of(format)});
    used += component.size;
  }
  return layout;
}

VkImageAspectFlags aspects_of(VkFormat format) {
  const VkImageAspectFlags aspects = (vkuFormatHasDepth(format) ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
                                     (vkuFormatHasStencil(format) ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
  return aspects != 0 ? aspects : VkImageAspectFlags{VK_IMAGE_ASPECT_COLOR_BIT};
}

uint64_t load(std::span<const char> memory, const Slot& slot) {
  const unsigned shift = slot.bit_offset % 8;
  uint64_t word = 0;
  std::memcpy(&word, &memory[slot.bit_offset / 8], (shift + slot.bits + 7) / 8);
  return word >> shift & mask(slot.bits);
}

void store(std::span<char> memory, const Slot& slot, uint64_t bits) {
  const unsigned shift = slot.bit_offset % 8;
  const size_t size = (shift + slot.bits + 7) / 8;
  uint64_t word = 0;
  std::memcpy(&word, &memory[slot.bit_offset / 8], size);
  word = (word & ~(mask(slot.bits) << shift)) | (bits & mask(slot.bits)) << shift;
  std::memcpy(&memory[slot.bit_offset / 8], &word, size);
}

double value_of(const Slot& slot, uint64_t bits) {
  const auto extended = static_cast<double>(static_cast<int64_t>(bits << (64 - slot.bits)) >> (64 - slot.bits));
  switch (slot.encoding) {
    case Encoding::signed_integer: return extended;
    case Encoding::unorm: return static_cast<double>(bits) / mask(slot.bits);
    case Encoding::snorm: return std::max(extended / mask(slot.bits - 1), -1.0);
    case Encoding::floating:
      if (slot.bits == 64) return std::bit_cast<double>(bits);
      return slot.bits == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : small_float_value(slot, bits);
    default: return static_cast<double>(bits);
  }
}

uint64_t bits_of(const Slot& slot, double value) {
  if (slot.bits == 64) return std::bit_cast<uint64_t>(value);
  if (slot.bits == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (value == 0) return 0;
  const int exponent = std::ilogb(value);
  const int precision = mantissa_bits(slot);
  const auto mantissa = static_cast<uint64_t>(std::ldexp(std::abs(value), precision - exponent)) & mask(precision);
  const uint64_t sign = value < 0 && slot.bits == 16 ? kHalfSign : 0;
  return sign | static_cast<uint64_t>(exponent + kSmallExponentBias) << precision | mantissa;
}

double step_at(const Slot& slot, double value) {
  if (slot.encoding == Encoding::unorm || slot.encoding == Encoding::snorm) return value_of(slot, 1);
  const int smallest_exponent = slot.bits < 32 ? 1 - kSmallExponentBias : std::ilogb(0x1p-126);
  return std::ldexp(1.0, std::max(std::ilogb(value), smallest_exponent) - mantissa_bits(slot));
}

}  // namespace vkgraft::tools::verify
