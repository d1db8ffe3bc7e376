#pragma once

#include "compiler/radv/profile/header.h"
#include "compiler/radv/shader_info.h"

// The facts that a header holds just as ShaderInfo does. Packing and unpacking both walk this one list, with a
// HeaderWriter and a const ShaderInfo, or a HeaderReader and a mutable one.
namespace vkgraft::radv {

// Mesa's gl_shader_stage.
enum class DriverStage : int32_t {
  none = -1,
  vertex,
  tess_control,
  tess_eval,
  geometry,
  fragment,
  compute,
  task,
  mesh
};

// Mesa's gl_frag_depth_layout.
enum class DepthLayout : uint8_t { none, any, greater, less, unchanged };

// Whether the slot means this in the stage: the stages share the numbers of their own slots.
constexpr bool belongs_to(UserData which, HardwareStage stage) {
  switch (which) {
    case UserData::grid_size: return stage == HardwareStage::compute;
    case UserData::vertex_buffers:
    case UserData::draw_parameters:
    case UserData::prolog_inputs: return stage == HardwareStage::ngg;
    case UserData::pixel_state: return stage == HardwareStage::pixel;
    default: return true;
  }
}

template <typename Header, typename Compute>
void transfer_compute(Header& header, Compute& compute) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    header.transfer(Field::cs_block_size, compute.workgroup_size[axis], axis);
    header.transfer(Field::cs_uses_block_id, compute.uses_workgroup_id[axis], axis);
    header.transfer(Field::cs_uses_thread_id, compute.uses_local_id[axis], axis);
  }
  header.transfer(Field::cs_uses_local_invocation_idx, compute.uses_group_size_word);
}

template <typename Header, typename Vertex>
void transfer_vertex(const Profile& profile, Header& header, Vertex& vertex) {
  header.transfer(Field::vs_vb_desc_usage_mask, vertex.buffer_descriptor_mask);
  header.transfer(Field::vs_input_slot_usage_mask, vertex.input_location_mask);
  header.transfer(Field::vs_use_per_attribute_vb_descs, vertex.descriptor_per_attribute);
  header.transfer(Field::vs_has_prolog, vertex.has_prolog);
  header.transfer(Field::vs_needs_instance_id, vertex.uses_instance_id);
  header.transfer(Field::vs_needs_draw_id, vertex.uses_draw_index);
  header.transfer(Field::vs_needs_base_instance, vertex.uses_base_instance);
  header.transfer(Field::has_prim_query, vertex.counts_primitives);
  for (unsigned varying = 0; varying < varying_count; ++varying) {
    header.transfer(Field::out_param_offset, vertex.parameters[varying], profile.varying_slots[varying]);
  }
  header.transfer(Field::out_param_exports, vertex.parameter_exports);
  header.transfer(Field::out_prim_param_exports, vertex.primitive_parameter_exports);
  header.transfer(Field::out_pos_exports, vertex.position_exports);
  header.transfer(Field::out_clip_dist_mask, vertex.clip_distance_mask);
  header.transfer(Field::out_cull_dist_mask, vertex.cull_distance_mask);
  header.transfer(Field::out_writes_pointsize, vertex.writes_point_size);
  header.transfer(Field::out_writes_layer, vertex.writes_layer);
  header.transfer(Field::out_writes_viewport_index, vertex.writes_viewport_index);
  header.transfer(Field::out_writes_primitive_shading_rate, vertex.writes_shading_rate);
  header.transfer(Field::out_export_prim_id_per_primitive, vertex.exports_primitive_id);
}

template <typename Header, typename Pixel>
void transfer_pixel_inputs(Header& header, Pixel& pixel) {
  header.transfer(Field::config_spi_ps_input_ena, pixel.input_enable);
  header.transfer(Field::config_spi_ps_input_addr, pixel.input_address);
  header.transfer(Field::ps_input_mask, pixel.location_mask);
  header.transfer(Field::ps_input_clips_culls_mask, pixel.distance_mask);
  header.transfer(Field::ps_has_pcoord, pixel.reads_point_coord);
  header.transfer(Field::ps_viewport_index_input, pixel.reads_viewport_index);
  header.transfer(Field::ps_prim_id_input, pixel.reads_primitive_id);
  header.transfer(Field::ps_num_inputs, pixel.attribute_count);
  header.transfer(Field::ps_float32_shaded_mask, pixel.interpolated_32_mask);
  header.transfer(Field::ps_float16_shaded_mask, pixel.interpolated_16_mask);
  header.transfer(Field::ps_float16_hi_shaded_mask, pixel.interpolated_16_high_mask);
  header.transfer(Field::ps_explicit_strict_shaded_mask, pixel.per_vertex_mask);
  header.transfer(Field::ps_uses_sample_shading, pixel.sample_shading);
  header.transfer(Field::ps_needs_sample_positions, pixel.needs_sample_positions);
  header.transfer(Field::ps_reads_sample_mask_in, pixel.reads_sample_mask);
  header.transfer(Field::ps_reads_frag_shading_rate, pixel.reads_shading_rate);
  header.transfer(Field::ps_uses_fbfetch_output, pixel.reads_input_attachment);
  header.transfer(Field::ps_needs_poly_line_smooth, pixel.smooths_lines);
  header.transfer(Field::ps_allow_flat_shading, pixel.allows_flat_shading);
  header.transfer(Field::ps_force_sample_iter_shading_rate, pixel.forbids_coarse_shading);
  header.transfer(Field::ps_load_provoking_vtx, pixel.needs_provoking_vertex);
}

template <typename Header, typename Pixel>
void transfer_pixel_outputs(Header& header, Pixel& pixel) {
  header.transfer(Field::ps_colors_written, pixel.colours_written);
  header.transfer(Field::ps_color0_written, pixel.colour_0_components);
  header.transfer(Field::ps_spi_shader_col_format, pixel.colour_formats);
  header.transfer(Field::ps_cb_shader_mask, pixel.colour_shader_mask);
  header.transfer(Field::ps_mrt0_is_dual_src, pixel.dual_source);
  header.transfer(Field::ps_has_epilog, pixel.has_epilog);
  header.transfer(Field::ps_exports_mrtz_via_epilog, pixel.depth_through_epilog);
  header.transfer(Field::ps_writes_z, pixel.writes_depth);
  header.transfer(Field::ps_writes_stencil, pixel.writes_stencil);
  header.transfer(Field::ps_writes_sample_mask, pixel.writes_sample_mask);
  header.transfer(Field::ps_writes_mrt0_alpha, pixel.writes_alpha_with_depth);
  header.transfer(Field::ps_can_discard, pixel.kills);
  header.transfer(Field::ps_writes_memory, pixel.writes_memory);
  header.transfer(Field::ps_early_fragment_test, pixel.early_fragment_tests);
  header.transfer(Field::ps_post_depth_coverage, pixel.post_depth_coverage);
}

// `info.stage` must be set.
template <typename Header, typename Info>
void transfer_facts(const Profile& profile, Header& header, Info& info) {
  header.transfer(Field::wave_size, info.wave_size);
  header.transfer(Field::config_num_vgprs, info.resources.vgprs);
  header.transfer(Field::config_num_sgprs, info.resources.sgprs);
  header.transfer(Field::config_num_shared_vgprs, info.resources.shared_vgprs);
  header.transfer(Field::config_spilled_vgprs, info.resources.spilled_vgprs);
  header.transfer(Field::config_spilled_sgprs, info.resources.spilled_sgprs);
  header.transfer(Field::config_scratch_bytes_per_wave, info.resources.scratch_bytes_per_wave);
  header.transfer(Field::config_float_mode, info.resources.float_mode);
  header.transfer(Field::inline_push_constant_mask, info.user_data.inline_push_constant_mask);
  header.transfer(Field::push_constant_size, info.user_data.push_constant_bytes);
  header.transfer(Field::desc_set_used_mask, info.user_data.sets_used);
  header.transfer(Field::loads_dynamic_offsets, info.user_data.reads_dynamic_buffers);
  switch (info.stage) {
    case HardwareStage::compute: return transfer_compute(header, info.compute);
    case HardwareStage::ngg: return transfer_vertex(profile, header, info.vertex);
    case HardwareStage::pixel:
      transfer_pixel_inputs(header, info.pixel);
      return transfer_pixel_outputs(header, info.pixel);
  }
}

}  // namespace vkgraft::radv
