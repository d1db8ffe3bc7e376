#include "simulator/image/descriptors.h"

#include <algorithm>
#include <bit>

#include "simulator/fault.h"
#include "simulator/gpu/registers.h"
#include "simulator/image/block_compression.h"
#include "simulator/wave/bit_tricks.h"
#include "simulator/wave/texture_unit.h"

namespace vkgraft::simulator::image {
namespace {

enum class ImageType : uint8_t { d1 = 8, d2, d3, cube, d1_array, d2_array, d2_msaa, d2_msaa_array };

constexpr unsigned kWidestLinearElement = 12;

// The fields of an image descriptor. Its address, its width and its least level of detail each lie across two words.
namespace image_fields {
constexpr Field kAddressHigh{1, 0, 8};
constexpr PerGeneration<Field> kFormat{{1, 20, 9}, {1, 20, 8}};
constexpr Field kLastXLow{1, 30, 2}, kLastXHigh{2, 0, 12};
constexpr Field kLastY{2, 14, 14};
constexpr Field kIsGfx10Resource{2, 31, 1};
constexpr Field kSelects{3, 0, 12};
constexpr Field kFirstLevel{3, 12, 4};
constexpr Field kLastLevel{3, 16, 4};  // With several samples, the logarithm of their number.
constexpr Field kSwizzleMode{3, 20, 5};
constexpr Field kBorderSwizzle{3, 25, 3};
constexpr Field kType{3, 28, 4};
constexpr Field kLastSlice{4, 0, 13}, kLastXOfPitch{4, 0, 14};
constexpr Field kFirstSlice{4, 16, 13};
constexpr Field kIsSliceRange{5, 0, 1};
constexpr Field kIsCompressed{6, 21, 1};
constexpr PerGeneration<Field> kMaxLevel{{5, 4, 4}, {1, 16, 4}};
constexpr PerGeneration<Field> kMinLodLow{{1, 8, 5}, {5, 27, 5}};
constexpr PerGeneration<Field> kMinLodHigh{{1, 13, 7}, {6, 0, 7}};
}  // namespace image_fields

namespace sampler_fields {
constexpr Field kWrap{0, 0, 3};  // For each axis.
constexpr Field kLog2Anisotropy{0, 9, 3};
constexpr Field kComparison{0, 12, 3};
constexpr Field kUnnormalised{0, 15, 1};
constexpr Field kTruncates{0, 27, 1};
constexpr Field kHasCubeSeams{0, 28, 1};
constexpr Field kReduction{0, 29, 2};
constexpr Field kMinLod{1, 0, 12}, kMaxLod{1, 12, 12};
constexpr Field kLodBias{2, 0, 14};  // Signed.
constexpr Field kMagnifiesLinearly{2, 20, 1}, kMinifiesLinearly{2, 22, 1}, kIsAnisotropic{2, 23, 1};
constexpr Field kMipFilter{2, 26, 2};
constexpr Field kAnisotropyNeedsLevels{2, 29, 1};
constexpr PerGeneration<Field> kBorderIndex{{3, 0, 12}, {3, 18, 12}};
constexpr Field kBorderColour{3, 30, 2};
}  // namespace sampler_fields

float from_fixed_8(int64_t value) { return static_cast<float>(value) / 256; }

}  // namespace

ImageView::ImageView(const std::array<uint32_t, 8>& words, Generation generation) {
  using namespace image_fields;
  const auto field = [&](Field which) { return read_field(words, which); };
  const auto joined = [&](Field low, Field high) { return field(low) | field(high) << low.count; };
  selects = field(kSelects);
  const unsigned format_code = field(kFormat[generation]);
  if (format_code == 0) return;
  const auto type = static_cast<ImageType>(field(kType));
  if (type < ImageType::d1 || (field(kIsGfx10Resource) != 0) != (generation == Generation::gfx10_3)) {
    fault("not an image descriptor: %08x %08x %08x %08x", words[0], words[1], words[2], words[3]);
  }
  format = resource_format(common_format(generation, format_code));
  if (!format.valid()) unmodelled("image format %u", format_code);
  if (field(kIsCompressed) != 0 && format.packing != Packing::fmask) {
    unmodelled("an image with DCC or HTILE compression (RADV_DEBUG=nodcc,nohiz turns them off)");
  }
  width = joined(kLastXLow, kLastXHigh) + 1;
  height = field(kLastY) + 1;
  depth_field = field(kLastSlice);
  first_slice = field(kFirstSlice);
  min_lod = from_fixed_8(joined(kMinLodLow[generation], kMinLodHigh[generation]));
  border_swizzle = field(kBorderSwizzle);
  is_3d = type == ImageType::d3;
  is_slice_range = is_3d && field(kIsSliceRange) != 0;
  lay_out(words, generation);
}

void ImageView::lay_out(const std::array<uint32_t, 8>& words, Generation generation) {
  using namespace image_fields;
  const auto field = [&](Field which) { return read_field(words, which); };
  const auto type = static_cast<ImageType>(field(kType));
  const unsigned side = format.is_block_compressed() ? kBlockSide : 1;
  SurfaceShape shape{.address = (uint64_t{field(kAddressHigh)} << 32 | words[0]) << 8,
                     .swizzle_mode = field(kSwizzleMode),
                     .width = (width + side - 1) / side,
                     .height = (height + side - 1) / side,
                     .element_bytes = format.bytes,
                     .is_3d = is_3d};
  if (type >= ImageType::d2_msaa) {
    shape.samples = samples = 1u << field(kLastLevel);
  } else {
    first_level = field(kFirstLevel);
    last_level = field(kLastLevel);
    shape.levels = field(kMaxLevel[generation]) + 1;
    if (first_level > last_level || last_level >= shape.levels) fault("an image descriptor's levels are out of order");
  }
  if (samples > 8 || (format.bytes == kWidestLinearElement && shape.swizzle_mode != 0)) {
    fault("an image descriptor names a layout that does not exist");
  }
  // A linear 2D image may give its pitch in place of its last layer.
  const unsigned pitch = field(kLastXOfPitch) + 1;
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

Sampler::Sampler(const std::array<uint32_t, 4>& words, const DeviceInfo& device) {
  using namespace sampler_fields;
  const auto field = [&](Field which) { return read_field(words, which); };
  const auto has = [&](Field flag) { return field(flag) != 0; };
  for (unsigned axis = 0; axis < wrap.size(); ++axis) wrap[axis] = static_cast<Wrap>(field(kWrap.nth(axis)));
  comparison = static_cast<Comparison>(field(kComparison));
  reduction = static_cast<Reduction>(field(kReduction));
  mip_filter = static_cast<MipFilter>(field(kMipFilter));
  border_colour = static_cast<BorderColour>(field(kBorderColour));
  border_index = field(kBorderIndex[device.chip->shaders.generation]);
  max_anisotropy = has(kIsAnisotropic) ? 1u << std::min(field(kLog2Anisotropy), 4u) : 1;
  min_lod = from_fixed_8(field(kMinLod));
  max_lod = from_fixed_8(field(kMaxLod));
  lod_bias = from_fixed_8(sign_extend(field(kLodBias), kLodBias.count));
  magnify_linear = has(kMagnifiesLinearly);
  minify_linear = has(kMinifiesLinearly);
  unnormalised = has(kUnnormalised);
  truncates = has(kTruncates);
  truncates_gathers = truncates && !device.truncates_conformantly;
  layer_rounding = device.truncates_conformantly ? LayerRounding::half_to_even
                   : truncates                   ? LayerRounding::down
                                                 : LayerRounding::half_up;
  seamless_cube = !has(kHasCubeSeams);
  anisotropy_needs_levels = has(kAnisotropyNeedsLevels);
}

}  // namespace vkgraft::simulator::image
