#include "compiler/isa/image.h"

#include <algorithm>
#include <bit>

namespace vkgraft::isa {
namespace {

// By Dim.
constexpr uint8_t kCoordinates[] = {1, 2, 3, 3, 2, 3, 3, 4};
constexpr uint8_t kGradients[] = {1, 2, 3, 2, 1, 2, 2, 2};

// The numbers of the sample and gather opcodes are bit fields: a way to find the level of detail, and three flags.
enum class LodMode : uint8_t { implicit, clamp, gradients, gradients_clamp, lod, bias, bias_clamp, zero };
constexpr unsigned kLodModeMask = 0x07;
constexpr unsigned kCompareBit = 0x08;
constexpr unsigned kOffsetBit = 0x10;
constexpr unsigned kG16Bit = 0x80;

void add_sampling_parts(unsigned number, Dim dim, ImageAddressLayout& layout) {
  const auto mode = static_cast<LodMode>(number & kLodModeMask);
  layout.offset = (number & kOffsetBit) != 0;
  layout.compare = (number & kCompareBit) != 0;
  layout.g16 = (number & kG16Bit) != 0;
  layout.bias = mode == LodMode::bias || mode == LodMode::bias_clamp;
  layout.lod = mode == LodMode::lod;
  layout.lod_zero = mode == LodMode::zero;
  layout.lod_clamp = mode == LodMode::clamp || mode == LodMode::gradients_clamp || mode == LodMode::bias_clamp;
  if (mode == LodMode::gradients || mode == LodMode::gradients_clamp) {
    layout.gradients = kGradients[static_cast<size_t>(dim)];
  }
}

unsigned packed_dwords(unsigned values, bool halves) { return halves ? (values + 1) / 2 : values; }

}  // namespace

ImageAddressLayout image_address_layout(Opcode opcode, const Modifiers& modifiers) {
  if (opcode == Opcode::image_get_resinfo) return {.lod = true, .dwords = 1};
  if (opcode == Opcode::image_bvh_intersect_ray || opcode == Opcode::image_bvh64_intersect_ray) {
    const unsigned node = opcode == Opcode::image_bvh_intersect_ray ? 1 : 2;
    return {.dwords = static_cast<uint8_t>(node + (modifiers.a16 ? 7 : 10))};
  }
  ImageAddressLayout layout;
  layout.coordinates = kCoordinates[static_cast<size_t>(modifiers.dim)];
  layout.lod = opcode == Opcode::image_load_mip || opcode == Opcode::image_store_mip;
  if (info(opcode).has(kSampler)) add_sampling_parts(info(opcode).number, modifiers.dim, layout);
  layout.dwords = layout.offset + layout.bias + layout.compare + 2 * packed_dwords(layout.gradients, layout.g16) +
                  packed_dwords(layout.coordinates + layout.lod + layout.lod_clamp, modifiers.a16);
  return layout;
}

unsigned image_data_dwords(Opcode opcode, const Modifiers& modifiers) {
  const unsigned channels = info(opcode).has(kGather) ? 4 : std::max(1, std::popcount(unsigned{modifiers.dmask}));
  return packed_dwords(channels, modifiers.d16) + (modifiers.tfe || modifiers.lwe ? 1 : 0);
}

unsigned image_result_dwords(Opcode opcode, const Modifiers& modifiers) {
  const bool compares = opcode == Opcode::image_atomic_cmpswap || opcode == Opcode::image_atomic_fcmpswap;
  return packed_dwords(image_data_dwords(opcode, modifiers), compares);
}

}  // namespace vkgraft::isa
