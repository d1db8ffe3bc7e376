#pragma once

#include <cstdint>

#include "compiler/isa/chip.h"
#include "compiler/radv/target.h"

// Where the code that a shader needs differs between generations of GPUs and between releases of the driver.
namespace vkgraft::radv {

struct GenerationAbi {
  isa::Generation instructions;
  bool packed_local_ids;           // All three are in v0, ten bits each.
  bool attribute_ring;             // Parameters are stored to memory, not exported.
  bool export_flags;               // Exports have the flags `compressed` and `valid_mask`, and a null target.
  bool paired_blend_sources;       // Two blend sources go to targets of their own, interleaved by lane.
  bool coverage_alpha_with_depth;  // The alpha that makes the coverage always travels in the depth export.
  uint16_t scratch_granule;        // Bytes for each wave.
  uint32_t raw_buffer_flags;  // A descriptor's last dword: XYZW of 32-bit floats, with a check of the offset alone.
};

struct ReleaseAbi {
  bool dynamic_buffer_pointer;        // Dynamic buffers have a table of their own, not one behind the push constants.
  bool always_writes_lds_layout;      // Every NGG shader must give that slot a register.
  bool packed_distances;              // Clip and cull distances that are not written leave no hole in the exports.
  bool gfx11_counts_in_memory;        // Otherwise queries count in GDS, as on GFX10.3.
  uint8_t primitives_counter_offset;  // Bytes.
};

inline constexpr GenerationAbi kGenerationAbis[] = {
    {.instructions = isa::Generation::gfx10_3,
     .packed_local_ids = false,
     .attribute_ring = false,
     .export_flags = true,
     .paired_blend_sources = false,
     .coverage_alpha_with_depth = false,
     .scratch_granule = 1024,
     .raw_buffer_flags = 0x31016fac},
    {.instructions = isa::Generation::gfx11,
     .packed_local_ids = true,
     .attribute_ring = true,
     .export_flags = false,
     .paired_blend_sources = true,
     .coverage_alpha_with_depth = true,
     .scratch_granule = 256,
     .raw_buffer_flags = 0x30016fac},
};

inline constexpr ReleaseAbi kReleaseAbis[] = {
    {.dynamic_buffer_pointer = false,  // Mesa 25.0
     .always_writes_lds_layout = false,
     .packed_distances = false,
     .gfx11_counts_in_memory = false,
     .primitives_counter_offset = 24},
    {.dynamic_buffer_pointer = true,  // Mesa 26.1
     .always_writes_lds_layout = true,
     .packed_distances = true,
     .gfx11_counts_in_memory = true,
     .primitives_counter_offset = 8},
};

constexpr const GenerationAbi& abi_of(GfxLevel level) { return kGenerationAbis[static_cast<unsigned>(level)]; }
constexpr const ReleaseAbi& abi_of(Release release) { return kReleaseAbis[static_cast<unsigned>(release)]; }

}  // namespace vkgraft::radv
