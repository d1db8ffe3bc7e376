// What differs between GPUs, as far as a shader's code can tell.
#pragma once

#include <cstdint>

namespace vkgraft::isa {

enum class Generation : uint8_t { gfx10_3, gfx11 };
inline constexpr unsigned kGenerationCount = 2;

struct Chip {
  Generation generation = Generation::gfx10_3;
  bool has_extra_vgprs = false;  // a register file half as large again, as on navi31

  // A wave gets its VGPRs in blocks of this many. A SIMD has kVgprGranules blocks.
  constexpr unsigned vgpr_granule(unsigned wave_size) const { return (has_extra_vgprs ? 768 : 512) / wave_size; }
  constexpr bool operator==(const Chip&) const = default;
};

inline constexpr unsigned kVgprGranules = 64;

}  // namespace vkgraft::isa
