#pragma once

#include <cstdint>
#include <type_traits>

// What the GPU, the driver and the device's features contribute to a shader's code. It is part of a cache key, but not
// of a pipeline's `hash`, which names the pipeline wherever it runs. There is no padding, so it hashes as bytes.
namespace vkgraft::radv {

enum class GfxLevel : uint8_t { gfx10_3, gfx11 };
enum class Release : uint8_t { mesa_25_0, mesa_26_1 };

// The driver's per-game options that change code.
struct Workarounds {
  bool invariant_geometry = false;
  bool split_fma = false;
  bool non_uniform_textures = false;
  bool non_uniform_buffers = false;
  bool terminate_as_demote = false;
  bool zero_nan_colours = false;
  bool zero_shared_memory = false;
};

struct Target {
  uint32_t address_high = 0xffff8000;  // The upper half of every 32-bit pointer.
  GfxLevel gfx_level = GfxLevel::gfx10_3;
  Release release = Release::mesa_25_0;

  // The driver's defaults, which RADV_PERFTEST changes.
  uint8_t compute_wave_size = 64;
  uint8_t vertex_wave_size = 64;
  uint8_t fragment_wave_size = 64;

  uint8_t combined_sampler_offset = 80;  // Of the sampler within a combined image and sampler.
  bool has_fmask = true;                 // Sampled images have an FMASK descriptor 32 bytes behind their own.

  // The chip.
  bool passthrough_needs_message = true;     // Before Navi23, an NGG shader always sends GS_ALLOC_REQ.
  bool rb_plus = true;                       // Changes the export format of 8-bit single-channel attachments.
  bool coarse_shading_shifts_depth = false;  // Navi21, Navi22 and Van Gogh.
  bool image_load_compression_bug = false;   // Navi23, Van Gogh and Rembrandt.
  bool conformant_coordinate_truncation = false;
  bool large_register_file = false;  // Navi31 and Navi32 have half as many vector registers again.

  // The device's features.
  bool counts_primitives = false;  // primitivesGeneratedQuery or shaderObject.
  bool smooth_lines = false;
  uint8_t unused[2] = {};

  Workarounds workarounds;
};
static_assert(std::has_unique_object_representations_v<Target>);

}  // namespace vkgraft::radv
