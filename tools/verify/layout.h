#pragma once

#include <volk.h>

#include <cstdint>
#include <span>
#include <vector>

#include "tools/reflect/reflection.h"

// Where the numbers lie in a buffer or an image, so that both can be filled and compared by the same code.
namespace vkgraft::tools::verify {

enum class Encoding : uint8_t { unsigned_integer, signed_integer, unorm, snorm, floating, pointer };

struct Slot {
  uint32_t bit_offset;
  uint8_t bits;
  Encoding encoding;
  uint16_t pointee = 0;
};

struct Layout {
  std::vector<Slot> once;
  std::vector<Slot> repeated;  // Again every `stride` bytes, to the end of the memory.
  uint32_t stride = 0;
  bool plain_words = false;

  template <class Function>
  void for_each(size_t bytes, Function visit) const {
    const auto fits = [&](const Slot& slot) { return slot.bit_offset + slot.bits <= bytes * 8; };
    for (const Slot& slot : once) {
      if (fits(slot)) visit(slot);
    }
    for (size_t start = 0; stride != 0 && start < bytes; start += stride) {
      for (Slot slot : repeated) {
        slot.bit_offset += start * 8;
        if (fits(slot)) visit(slot);
      }
    }
  }
};

Layout layout_of(const Block& block);
// Tightly packed texels, as a copy to a buffer gives them.
Layout layout_of(VkFormat format, VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT);
VkImageAspectFlags aspects_of(VkFormat format);

uint64_t load(std::span<const char> memory, const Slot& slot);
void store(std::span<char> memory, const Slot& slot, uint64_t bits);

double value_of(const Slot& slot, uint64_t bits);
// For a floating-point slot, and a value in its normal range. Rounds towards zero.
uint64_t bits_of(const Slot& slot, double value);
// The distance from this value to the next that the slot can hold.
double step_at(const Slot& slot, double value);

}  // namespace vkgraft::tools::verify
