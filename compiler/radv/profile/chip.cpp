#include "compiler/radv/profile/chip.h"

namespace vkgraft::radv {
namespace {

using enum GfxLevel;

constexpr Chip kChips[] = {
    {.name = "NAVI21", .gfx_level = gfx10_3, .passthrough_needs_message = true, .coarse_shading_shifts_depth = true},
    {.name = "NAVI22", .gfx_level = gfx10_3, .passthrough_needs_message = true, .coarse_shading_shifts_depth = true},
    {.name = "VANGOGH",
     .gfx_level = gfx10_3,
     .passthrough_needs_message = true,
     .coarse_shading_shifts_depth = true,
     .image_load_compression_bug = true},
    {.name = "NAVI23", .gfx_level = gfx10_3, .image_load_compression_bug = true},
    {.name = "NAVI24", .gfx_level = gfx10_3},
    {.name = "REMBRANDT", .gfx_level = gfx10_3, .image_load_compression_bug = true},
    {.name = "RAPHAEL_MENDOCINO", .gfx_level = gfx10_3},
    {.name = "NAVI31", .gfx_level = gfx11, .large_register_file = true},
    {.name = "NAVI32", .gfx_level = gfx11, .large_register_file = true},
    {.name = "NAVI33", .gfx_level = gfx11},
    {.name = "PHOENIX", .gfx_level = gfx11},
    {.name = "PHOENIX2", .gfx_level = gfx11},
};

}  // namespace

const Chip* find_chip(std::string_view name) {
  for (const Chip& chip : kChips) {
    if (chip.name == name) return &chip;
  }
  return nullptr;
}

}  // namespace vkgraft::radv
