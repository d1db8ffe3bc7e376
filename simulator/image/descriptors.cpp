#include "simulator/image/descriptors.h"

#include <algorithm>
#include <bit>

#include "simulator/fault.h"
#include "simulator/gpu/registers.h"
#include "simulator/image/block_compression.h"
#include "simulator/wave/texture_unit.h"

namespace vkgraft::simulator::image {
namespace {

enum class ImageType : uint8_t { d1 = 8, d2, d3, cube, d1_array, d2_array, d2_msaa, d2_msaa_array };

constexpr unsigned kWidestLinearElement = 12;

// The fields that GFX11 moved. Its least level of detail lies across two words.
constexpr PerGeneration<Field> kFormat{{1, 20, 9}, {1, 20, 8}};
constexpr PerGeneration<Field> kMaxLevel{{5, 4, 4}, {1, 16, 4}};
constexpr PerGeneration<Field> kMinLodLow{{1, 8, 5}, {5, 27, 5}};
constexpr PerGeneration<Field> kMinLodHigh{{1, 13, 7}, {6, 0, 7}};
constexpr PerGeneration<Field> kBorderIndex{{3, 0, 12}, {3, 18, 12}};

float from_fixed_8(int32_t value) { return static_cast<float>(value) / 256; }

}  // namespace

ImageView::ImageView(const std::array<uint32_t, 8>& words, Generation generation) : selects(bits(words[3], 0, 12)) {
  const auto field = [&](const PerGeneration<Field>& fields) { return read_field(words, fields[generation]); };
  const unsigned format_code = field(kFormat);
  if (format_code == 0) return;
  const auto type = static_cast<ImageType>(bits(words[3], 28, 4));
  if (type < ImageType::d1 || bit(words[2], 31) != (generation == Generation::gfx10_3)) {
    fault("not an image descriptor: %08x %08x %08x %08x", words[0], words[1], words[2], words[3]);
  }
  format = resource_format(common_format(generation, format_code));
  if (!format.valid()) unmodelled("image format %u", format_code);
  if (bit(words[6], 21) && format.packing != Packing::fmask) {
    unmodelled("an image with DCC or HTILE compression (RADV_DEBUG=nodcc,nohiz turns them off)");
  }

  width = (bits(words[1], 30, 2) | bits(words[2], 0, 12) << 2) + 1;
  height = bits(words[2], 14, 14) + 1;
  depth_field = bits(words[4], 0, 13);
  first_slice = bits(words[4], 16, 13);
  min_lod = from_fixed_8(static_cast<int32_t>(field(kMinLodLow) | field(kMinLodHigh) << 5));
  border_swizzle = bits(words[3], 25, 3);
  is_3d = type == ImageType::d3;
  is_slice_range = is_3d && bit(words[5], 0);

  SurfaceShape shape{.address = (uint64_t{bits(words[1], 0, 8)} << 32 | words[0]) << 8,
                     .swizzle_mode = bits(words[3], 20, 5),
                     .width = width,
                     .height = height,
                     .element_bytes = format.bytes,
                     .is_3d = is_3d};
  if (type >= ImageType::d2_msaa) {
    shape.samples = samples = 1u << bits(words[3], 16, 4);
  } else {
    first_level = bits(words[3], 12, 4);
    last_level = bits(words[3], 16, 4);
    shape.levels = field(kMaxLevel) + 1;
    if (first_level > last_level || last_level >= shape.levels) fault("an image descriptor's levels are out of order");
  }
  if (format.is_block_compressed()) {
    shape.width = (width + kBlockSide - 1) / kBlockSide;
    shape.height = (height + kBlockSide - 1) / kBlockSide;
  }
  if (samples > 8 || (format.bytes == kWidestLinearElement && shape.swizzle_mode != 0)) {
    fault("an image descriptor names a layout that does not exist");
  }
  // A linear 2D image may give its pitch in place of its last layer.
  const unsigned pitch = bits(words[4], 0, 14) + 1;
  if (type == ImageType::d2 && shape.swizzle_mode == 0 && first_slice == 0 && pitch > width) {
    shape.width = pitch;
    depth_field = 0;
  }
  layout = Layout(shape);
}

std::array<unsigned, 3> ImageView::extent(unsigned level) const {
  return {std::max(width >> level, 1u), std::max(height >> level, 1u), is_3d ? last_slice(level) + 1 : 1};
}

unsigned ImageView::last_slice(unsigned level) const {
  return is_3d && !is_slice_range ? std::max((depth_field + 1) >> level, 1u) - 1 : depth_field;
}

uint64_t ImageView::address(const Location& at) const {
  if (format.is_block_compressed()) return layout.address(at.level, at.x / kBlockSide, at.y / kBlockSide, at.slice);
  return layout.address(at.level, at.x, at.y, at.slice) + at.sample * format.bytes;
}

Texel ImageView::fetch(Memory& memory, const Location& at) const {
  const uint8_t* element = memory.readable(address(at), format.bytes);
  if (checks_residency && memory.find(address(at))->host == nullptr) missed_ = true;
  if (!format.is_block_compressed()) return unpack(format, element);
  return decode_block_texel(format, element, at.y % kBlockSide * kBlockSide + at.x % kBlockSide);
}

Sampler::Sampler(const std::array<uint32_t, 4>& words, const DeviceInfo& device)
    : comparison(static_cast<Comparison>(bits(words[0], 12, 3))),
      reduction(static_cast<Reduction>(bits(words[0], 29, 2))),
      mip_filter(static_cast<MipFilter>(bits(words[2], 26, 2))),
      border_colour(static_cast<BorderColour>(bits(words[3], 30, 2))),
      layer_rounding(device.truncates_conformantly ? LayerRounding::half_to_even
                     : bit(words[0], 27)           ? LayerRounding::down
                                                   : LayerRounding::half_up),
      border_index(read_field(words, kBorderIndex[device.chip->shaders.generation])),
      max_anisotropy(bit(words[2], 23) ? 1u << std::min(bits(words[0], 9, 3), 4u) : 1),
      min_lod(from_fixed_8(static_cast<int32_t>(bits(words[1], 0, 12)))),
      max_lod(from_fixed_8(static_cast<int32_t>(bits(words[1], 12, 12)))),
      lod_bias(from_fixed_8(static_cast<int32_t>(words[2] << 18) >> 18)),
      magnify_linear(bit(words[2], 20)),
      minify_linear(bit(words[2], 22)),
      unnormalised(bit(words[0], 15)),
      truncates(bit(words[0], 27)),
      truncates_gathers(truncates && !device.truncates_conformantly),
      seamless_cube(!bit(words[0], 28)),
      anisotropy_needs_levels(bit(words[2], 29)) {
  for (unsigned axis = 0; axis < wrap.size(); ++axis) wrap[axis] = static_cast<Wrap>(bits(words[0], 3 * axis, 3));
}

}  // namespace vkgraft::simulator::image
