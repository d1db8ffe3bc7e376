#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "compiler/radv/state.h"

// All that the driver must know about one hardware shader, in a form that belongs to no release. A profile turns it
// into the header of a binary, registers included, and back.
namespace vkgraft::radv {

enum class ApiStage : uint8_t { vertex, tessellation_control, tessellation_evaluation, geometry, fragment, compute };
enum class HardwareStage : uint8_t { compute, ngg, pixel };

constexpr uint8_t stage_bit(ApiStage stage) { return 1U << static_cast<unsigned>(stage); }

// The things that the driver puts in user SGPRs.
enum class UserData : uint8_t {
  ring_table,
  push_constants,
  inline_push_constants,
  set_table,
  view_index,
  ngg_lds_layout,
  ngg_state,
  ngg_query_buffer,
  epilog_address,
  dynamic_buffers,
  dynamic_buffer_starts,
  grid_size,
  vertex_buffers,
  draw_parameters,  // Base vertex, then draw index and base instance if VertexInfo says so.
  prolog_inputs,
  pixel_state,
  count,
};

// Counted from the first user SGPR, which in an NGG shader is s8 (but its ring table, at 0, is s[0:1]).
struct UserSgprs {
  int8_t first = -1;
  uint8_t count = 0;
};

struct UserDataMap {
  std::array<UserSgprs, static_cast<unsigned>(UserData::count)> slots{};
  std::array<UserSgprs, kMaxSets> sets{};
  uint64_t inline_push_constant_mask = 0;  // The dwords that arrive in registers.
  uint32_t sets_used = 0;                  // Also those reached through the table.
  uint32_t push_constant_bytes = 0;        // The end of the last that may be read.
  uint8_t sgpr_count = 0;
  bool reads_dynamic_buffers = false;

  UserSgprs& operator[](UserData which) { return slots[static_cast<unsigned>(which)]; }
  const UserSgprs& operator[](UserData which) const { return slots[static_cast<unsigned>(which)]; }
};

struct Resources {
  uint16_t vgprs = 0;  // One more than the highest that the code names or the hardware fills; not rounded.
  uint16_t sgprs = 0;
  uint32_t spilled_vgprs = 0;
  uint32_t spilled_sgprs = 0;
  uint32_t lds_bytes = 0;               // Not rounded.
  uint32_t scratch_bytes_per_wave = 0;  // Rounded as the hardware needs.
  uint8_t float_mode = 0;               // The FLOAT_MODE field.
  bool wgp_mode = false;
  uint8_t shared_vgprs = 0;  // GFX10.3, wave64: a multiple of 8. They follow `vgprs`, rounded up to 4.
};

struct ComputeInfo {
  std::array<uint16_t, 3> workgroup_size{};
  std::array<bool, 3> uses_workgroup_id{};
  std::array<bool, 3> uses_local_id{};
  bool uses_group_size_word = false;  // TG_SIZE_EN.
};

// In place of a parameter's number.
inline constexpr uint8_t kParameterUnwritten = 255;

// Indexes of VertexInfo::parameters. The first 32 are the locations.
enum Varying : uint8_t {
  varying_distances_0 = kMaxLocations,  // Clip, then cull distances.
  varying_distances_1,
  varying_layer,
  varying_viewport_index,
  varying_primitive_id,
  varying_count,
};

// An NGG shader in passthrough mode, with groups of 128 vertices and 128 primitives.
struct VertexInfo {
  uint32_t buffer_descriptor_mask = 0;  // Bindings, or locations with descriptor_per_attribute.
  uint32_t input_location_mask = 0;
  bool descriptor_per_attribute = false;
  bool has_prolog = false;
  bool uses_instance_id = false;  // v8.
  bool uses_draw_index = false;
  bool uses_base_instance = false;
  bool counts_primitives = false;
  bool followed_by_fragment = false;  // It was compiled together with a fragment shader.

  std::array<uint8_t, varying_count> parameters{};
  uint8_t parameter_exports = 0;  // For each vertex.
  uint8_t primitive_parameter_exports = 0;
  uint8_t position_exports = 0;
  uint8_t clip_distance_mask = 0;
  uint8_t cull_distance_mask = 0;  // Its bits follow those of the clip distances. Both are as exported.
  bool writes_point_size = false;
  bool writes_layer = false;
  bool writes_viewport_index = false;
  bool writes_shading_rate = false;
  bool exports_primitive_id = false;  // For each primitive, from v2.
};

// The driver's prolog loads four VGPRs for each location up to the last that is read, and does not wait for them.
inline constexpr uint8_t kFirstPrologVgpr = 9;
constexpr uint8_t prolog_vgprs(const VertexInfo& info) {
  return info.has_prolog ? 4 * std::bit_width(info.input_location_mask) : 0;
}

enum class ConservativeDepth : uint8_t { any, less, greater };

struct PixelInfo {
  uint32_t input_enable = 0;   // SPI_PS_INPUT_ENA.
  uint32_t input_address = 0;  // SPI_PS_INPUT_ADDR.

  // Attributes come in this order: point coordinate, distances, locations, viewport index, primitive id.
  uint32_t location_mask = 0;
  uint8_t distance_mask = 0;  // One bit for each clip or cull distance that is read.
  bool reads_point_coord = false;
  bool reads_viewport_index = false;
  bool reads_primitive_id = false;
  uint8_t attribute_count = 0;
  // By attribute number. One that is in none of them is flat.
  uint32_t interpolated_32_mask = 0;
  uint32_t interpolated_16_mask = 0;
  uint32_t interpolated_16_high_mask = 0;
  uint32_t per_vertex_mask = 0;  // RADV's explicit_strict_shaded_mask.

  uint32_t colours_written = 0;  // Four bits for each location.
  uint8_t colour_0_components = 0;
  uint32_t colour_formats = 0;      // SPI_SHADER_COL_FORMAT by attachment, holes kept.
  uint32_t colour_shader_mask = 0;  // CB_SHADER_MASK.
  bool dual_source = false;
  bool has_epilog = false;
  bool depth_through_epilog = false;
  bool writes_depth = false;
  bool writes_stencil = false;
  bool writes_sample_mask = false;
  bool writes_alpha_with_depth = false;  // RADV's writes_mrt0_alpha.

  bool kills = false;
  bool writes_memory = false;
  bool early_fragment_tests = false;
  bool post_depth_coverage = false;
  ConservativeDepth conservative_depth = ConservativeDepth::any;
  bool sample_shading = false;
  bool needs_sample_positions = false;
  bool reads_sample_mask = false;
  bool reads_shading_rate = false;
  bool reads_input_attachment = false;  // RADV's uses_fbfetch_output.
  bool smooths_lines = false;
  bool allows_flat_shading = false;     // Every pixel of a primitive gets the same result.
  bool forbids_coarse_shading = false;  // RADV's force_sample_iter_shading_rate.
  bool needs_provoking_vertex = false;
};

struct ShaderInfo {
  HardwareStage stage = HardwareStage::compute;
  uint8_t api_stages = 0;  // A stage_bit for each.
  uint8_t wave_size = 64;
  Resources resources;
  UserDataMap user_data;
  ComputeInfo compute;  // Only the group of `stage` counts.
  VertexInfo vertex;
  PixelInfo pixel;
};

}  // namespace vkgraft::radv
