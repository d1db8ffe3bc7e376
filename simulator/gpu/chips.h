// The chips that can be simulated.
#pragma once

#include <cstdint>
#include <string_view>

#include "compiler/isa/chip.h"

namespace vkgraft::simulator {

using isa::Generation;

// A value that differs between the generations.
template <typename T>
struct PerGeneration {
  constexpr const T& operator[](Generation generation) const {
    return generation == Generation::gfx11 ? gfx11 : gfx10_3;
  }

  T gfx10_3, gfx11;
};

struct Chip {
  std::string_view name;
  // As the kernel reports them.
  uint32_t family, first_revision, end_revision;
  isa::Chip shaders;
  bool needs_allocation_message;  // Even in passthrough mode, an NGG shader must send GS_ALLOC_REQ.
};

inline constexpr Chip kChips[] = {
    {"navi21", 143, 0x28, 0x32, {Generation::gfx10_3}, true},
    {"vangogh", 144, 0x01, 0xff, {Generation::gfx10_3}, true},
    {"navi31", 145, 0x01, 0x10, {.generation = Generation::gfx11, .has_extra_vgprs = true}, false},
    {"navi33", 145, 0x10, 0x20, {Generation::gfx11}, false},
    {"phoenix", 148, 0x01, 0xff, {Generation::gfx11}, false},
};

// These give null for a chip that is not in the table.
constexpr const Chip* find_chip(uint32_t family, uint32_t revision) {
  for (const Chip& chip : kChips) {
    if (chip.family == family && revision >= chip.first_revision && revision < chip.end_revision) return &chip;
  }
  return nullptr;
}

constexpr const Chip* find_chip(std::string_view name) {
  for (const Chip& chip : kChips) {
    if (chip.name == name) return &chip;
  }
  return nullptr;
}

}  // namespace vkgraft::simulator
