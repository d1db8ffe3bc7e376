#include "simulator/image/layout.h"

#include <algorithm>
#include <bit>

namespace vkgraft::simulator::image {
namespace {

constexpr unsigned kLinearMode = 0;
constexpr unsigned kLog2RowAlignment = 8;
constexpr unsigned kLog2SmallTile = 8, kLog2MediumTile = 12, kLog2LargeTile = 16;
constexpr unsigned kLog2HugeTile = 18;  // From GFX11 on.

// The low two bits of a swizzle mode.
enum class MicroOrder : uint8_t { depth, standard, display, rotated };

// The unit in which levels are padded, and the largest level that shares a tile with the ones below it.
struct Tile {
  unsigned log2_bytes = kLog2RowAlignment;
  unsigned width = 1, height = 1;
  unsigned tail_width = 0, tail_height = 0, tail_levels = 0;
};

unsigned log2_tile_bytes(unsigned mode) {
  constexpr unsigned kBySizeClass[] = {kLog2SmallTile, kLog2MediumTile, kLog2LargeTile, kLog2LargeTile,
                                       kLog2LargeTile, kLog2MediumTile, kLog2LargeTile, kLog2HugeTile};
  return kBySizeClass[mode / 4 % 8];
}

Tile tile_of(const SurfaceShape& shape) {
  const unsigned log2_element = std::countr_zero(shape.element_bytes);
  if (shape.swizzle_mode == kLinearMode) return {.width = 1u << (kLog2RowAlignment - log2_element)};

  Tile tile{log2_tile_bytes(shape.swizzle_mode)};
  const auto order = static_cast<MicroOrder>(shape.swizzle_mode % 4);
  const bool is_thick = shape.is_3d && (order == MicroOrder::standard || order == MicroOrder::display);
  const unsigned log2_samples = std::countr_zero(shape.samples);
  const unsigned log2_texels = tile.log2_bytes - log2_element - log2_samples;
  if (is_thick) {
    constexpr unsigned kWidth4K[] = {16, 8, 8, 8, 4}, kHeight4K[] = {16, 16, 16, 8, 8};
    tile.width = kWidth4K[log2_element] * (tile.log2_bytes >= kLog2LargeTile ? 4 : 1);
    tile.height = kHeight4K[log2_element] << (tile.log2_bytes - kLog2MediumTile) / 3;
  } else {
    const unsigned log2_width = (log2_texels + 1 - log2_samples % 2) / 2;
    tile.width = 1u << log2_width;
    tile.height = 1u << (log2_texels - log2_width);
  }
  if (tile.log2_bytes == kLog2SmallTile || shape.levels == 1) return tile;

  const bool halves_height = is_thick && tile.log2_bytes != kLog2LargeTile;
  tile.tail_width = halves_height ? tile.width : tile.width / 2;
  tile.tail_height = halves_height ? tile.height / 2 : tile.height;
  tile.tail_levels = !is_thick ? tile.log2_bytes - 4 : tile.log2_bytes == kLog2MediumTile ? 5 : tile.log2_bytes / 2 + 2;
  return tile;
}

// Storage rounds level sizes up, where sampling rounds them down.
unsigned stored_size(unsigned size, unsigned level) { return (size + (1u << level) - 1) >> level; }

unsigned align(unsigned value, unsigned unit) { return (value + unit - 1) / unit * unit; }

}  // namespace

Layout::Layout(const SurfaceShape& shape) : texel_bytes_(shape.element_bytes * shape.samples) {
  const Tile tile = tile_of(shape);
  base_ = shape.address >> tile.log2_bytes << tile.log2_bytes;

  const auto in_tail = [&](unsigned level) {
    return stored_size(shape.width, level) <= tile.tail_width && stored_size(shape.height, level) <= tile.tail_height &&
           shape.levels - level <= tile.tail_levels;
  };
  unsigned first_in_tail = 0;
  while (first_in_tail < shape.levels && !in_tail(first_in_tail)) ++first_in_tail;

  const auto place = [&](unsigned level, unsigned width, unsigned height) {
    levels_[level] = {slice_bytes_, width * texel_bytes_};
    slice_bytes_ += uint64_t{levels_[level].row_bytes} * height;
  };
  // The tail comes first in a slice, then the other levels from the smallest up.
  for (unsigned level = first_in_tail; level < shape.levels; ++level) {
    place(level, stored_size(tile.tail_width, level - first_in_tail),
          stored_size(tile.tail_height, level - first_in_tail));
  }
  if (first_in_tail < shape.levels) slice_bytes_ = uint64_t{tile.width} * tile.height * texel_bytes_;
  for (unsigned level = first_in_tail; level-- > 0;) {
    place(level, align(stored_size(shape.width, level), tile.width),
          align(stored_size(shape.height, level), tile.height));
  }
}

}  // namespace vkgraft::simulator::image
