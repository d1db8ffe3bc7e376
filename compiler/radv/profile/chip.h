#pragma once

#include <string_view>

#include "compiler/isa/chip.h"
#include "compiler/radv/target.h"

namespace vkgraft::radv {

// What differs between chips, also between those of one generation. Target explains the flags.
struct Chip {
  std::string_view name;  // As in the device's name.
  GfxLevel gfx_level;
  bool passthrough_needs_message = false;
  bool coarse_shading_shifts_depth = false;
  bool image_load_compression_bug = false;
  bool large_register_file = false;

  isa::Chip for_isa() const {
    return {gfx_level == GfxLevel::gfx11 ? isa::Generation::gfx11 : isa::Generation::gfx10_3, large_register_file};
  }
};

// Null for a chip that is not in the table, which is then left to the driver.
const Chip* find_chip(std::string_view name);

}  // namespace vkgraft::radv
