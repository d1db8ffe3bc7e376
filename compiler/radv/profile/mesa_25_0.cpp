#include "compiler/radv/profile/mesa_25_0.h"

#include <utility>

namespace vkgraft::radv {
namespace {

// struct radv_shader_binary_legacy, as the debugging information of Mesa 25.0.7 lays it out.
constexpr std::pair<Field, Place> kPlaces[] = {
    {Field::type, {0, 4}},
    {Field::config_num_sgprs, {4, 4}},
    {Field::config_num_vgprs, {8, 4}},
    {Field::config_num_shared_vgprs, {12, 4}},
    {Field::config_spilled_sgprs, {16, 4}},
    {Field::config_spilled_vgprs, {20, 4}},
    {Field::config_lds_size, {24, 4}},
    {Field::config_spi_ps_input_ena, {28, 4}},
    {Field::config_spi_ps_input_addr, {32, 4}},
    {Field::config_float_mode, {36, 4}},
    {Field::config_scratch_bytes_per_wave, {40, 4}},
    {Field::config_rsrc1, {44, 4}},
    {Field::config_rsrc2, {48, 4}},
    {Field::config_rsrc3, {52, 4}},
    {Field::inline_push_constant_mask, {56, 8}},
    {Field::loads_dynamic_offsets, {66, 1}},
    {Field::desc_set_used_mask, {68, 4}},
    {Field::wave_size, {75, 1}},
    {Field::descriptor_sets, {80, 2, 32}},
    {Field::shader_data, {144, 2, 26}},
    {Field::descriptor_sets_enabled, {196, 4}},
    {Field::is_ngg, {200, 1}},
    {Field::is_ngg_passthrough, {201, 1}},
    {Field::has_prim_query, {204, 1}},
    {Field::out_param_offset, {216, 1, 64}},
    {Field::out_clip_dist_mask, {280, 1}},
    {Field::out_cull_dist_mask, {281, 1}},
    {Field::out_param_exports, {282, 1}},
    {Field::out_prim_param_exports, {283, 1}},
    {Field::out_writes_pointsize, {284, 1}},
    {Field::out_writes_layer, {285, 1}},
    {Field::out_writes_viewport_index, {287, 1}},
    {Field::out_writes_primitive_shading_rate, {289, 1}},
    {Field::out_export_prim_id_per_primitive, {292, 1}},
    {Field::out_pos_exports, {296, 4}},
    {Field::workgroup_size, {300, 4}},
    {Field::stage, {308, 4}},
    {Field::next_stage, {312, 4}},
    {Field::shader_type, {316, 4}},
    {Field::user_data_0, {320, 4}},
    {Field::vs_needs_draw_id, {400, 1}},
    {Field::vs_needs_instance_id, {401, 1}},
    {Field::vs_needs_base_instance, {425, 1}},
    {Field::vs_use_per_attribute_vb_descs, {426, 1}},
    {Field::vs_vb_desc_usage_mask, {428, 4}},
    {Field::vs_input_slot_usage_mask, {432, 4}},
    {Field::vs_has_prolog, {436, 1}},
    {Field::vs_dynamic_inputs, {437, 1}},
    {Field::gs_es_type, {612, 4}},
    {Field::ps_uses_sample_shading, {712, 1}},
    {Field::ps_needs_sample_positions, {713, 1}},
    {Field::ps_needs_poly_line_smooth, {714, 1}},
    {Field::ps_writes_memory, {715, 1}},
    {Field::ps_writes_z, {716, 1}},
    {Field::ps_writes_stencil, {717, 1}},
    {Field::ps_writes_sample_mask, {718, 1}},
    {Field::ps_writes_mrt0_alpha, {719, 1}},
    {Field::ps_exports_mrtz_via_epilog, {720, 1}},
    {Field::ps_has_pcoord, {721, 1}},
    {Field::ps_prim_id_input, {722, 1}},
    {Field::ps_viewport_index_input, {723, 1}},
    {Field::ps_input_clips_culls_mask, {724, 1}},
    {Field::ps_input_mask, {728, 4}},
    {Field::ps_float32_shaded_mask, {736, 4}},
    {Field::ps_explicit_strict_shaded_mask, {744, 4}},
    {Field::ps_float16_shaded_mask, {748, 4}},
    {Field::ps_float16_hi_shaded_mask, {752, 4}},
    {Field::ps_num_inputs, {756, 4}},
    {Field::ps_can_discard, {760, 1}},
    {Field::ps_early_fragment_test, {761, 1}},
    {Field::ps_post_depth_coverage, {762, 1}},
    {Field::ps_reads_sample_mask_in, {763, 1}},
    {Field::ps_reads_frag_shading_rate, {766, 1}},
    {Field::ps_depth_layout, {779, 1}},
    {Field::ps_allow_flat_shading, {780, 1}},
    {Field::ps_mrt0_is_dual_src, {783, 1}},
    {Field::ps_spi_ps_input_ena, {784, 4}},
    {Field::ps_spi_ps_input_addr, {788, 4}},
    {Field::ps_colors_written, {792, 4}},
    {Field::ps_spi_shader_col_format, {796, 4}},
    {Field::ps_cb_shader_mask, {800, 4}},
    {Field::ps_color0_written, {804, 1}},
    {Field::ps_load_provoking_vtx, {805, 1}},
    {Field::ps_force_sample_iter_shading_rate, {807, 1}},
    {Field::ps_uses_fbfetch_output, {808, 1}},
    {Field::ps_has_epilog, {809, 1}},
    {Field::cs_uses_grid_size, {812, 1}},
    {Field::cs_uses_block_id, {813, 1, 3}},
    {Field::cs_uses_thread_id, {816, 1, 3}},
    {Field::cs_uses_local_invocation_idx, {819, 1}},
    {Field::cs_block_size, {820, 4, 3}},
    {Field::ngg_hw_max_esverts, {956, 4}},
    {Field::ngg_max_gsprims, {960, 4}},
    {Field::ngg_max_out_verts, {964, 4}},
    {Field::ngg_prim_amp_factor, {968, 4}},
    {Field::ngg_vgt_esgs_ring_itemsize, {972, 4}},
    {Field::regs_pgm_lo, {992, 4}},
    {Field::regs_pgm_rsrc1, {996, 4}},
    {Field::regs_pgm_rsrc2, {1000, 4}},
    {Field::regs_pgm_rsrc3, {1004, 4}},
    {Field::regs_ge_cntl, {1064, 4}},
    {Field::regs_ge_max_output_per_subgroup, {1068, 4}},
    {Field::regs_ge_ngg_subgrp_cntl, {1072, 4}},
    {Field::regs_spi_shader_idx_format, {1076, 4}},
    {Field::regs_db_shader_control, {1092, 4}},
    {Field::regs_spi_ps_in_control, {1100, 4}},
    {Field::regs_spi_shader_z_format, {1104, 4}},
    {Field::regs_compute_num_thread, {1116, 4, 3}},
    {Field::regs_compute_resource_limits, {1128, 4}},
    {Field::regs_vgt_gs_onchip_cntl, {1136, 4}},
    {Field::regs_spi_shader_pgm_rsrc3_gs, {1140, 4}},
    {Field::regs_spi_shader_pgm_rsrc4_gs, {1144, 4}},
    {Field::regs_ge_pc_alloc, {1148, 4}},
    {Field::regs_pa_cl_vs_out_cntl, {1152, 4}},
    {Field::regs_spi_vs_out_config, {1156, 4}},
    {Field::regs_spi_shader_pos_format, {1160, 4}},
    {Field::regs_vgt_gs_instance_cnt, {1164, 4}},
    {Field::total_size, {1168, 4}},
    {Field::code_size, {1176, 4}},
    {Field::exec_size, {1180, 4}},
    {Field::ir_size, {1184, 4}},
    {Field::disasm_size, {1188, 4}},
    {Field::stats_size, {1192, 4}},
    {Field::debug_info_size, {1196, 4}},
};

constexpr ByteRange kUnread[] = {
    {64, 66},    // can_inline_all_push_constants, loads_push_constants
    {72, 73},    // uses_view_index
    {76, 77},    // ballot_bit_size
    {203, 204},  // has_ngg_early_prim_export
    {324, 326},  // inputs_linked, outputs_linked
    {328, 336},  // gs_inputs_read
    {336, 400},  // vs.output_usage_mask
    {416, 425},  // vs.tcs_inputs_via_lds, vs.num_linked_outputs
    {438, 444},  // vs.dynamic_num_verts_per_prim, vs.num_outputs
    {764, 766},  // ps.reads_front_face, ps.reads_sample_id
    {767, 774},  // ps.reads_barycentric_model to ps.reads_linear_centroid
    {775, 779},  // ps.reads_pixel_coord to ps.reads_sample_pos_mask
    {806, 807},  // ps.load_rasterization_prim
    {833, 834},  // cs.uses_full_subgroups
};

constexpr std::pair<UserData, int8_t> kSlots[] = {
    {UserData::ring_table, 0},     {UserData::push_constants, 1},    {UserData::inline_push_constants, 2},
    {UserData::set_table, 3},      {UserData::view_index, 4},        {UserData::ngg_lds_layout, 10},
    {UserData::ngg_state, 11},     {UserData::ngg_query_buffer, 12}, {UserData::epilog_address, 17},
    {UserData::grid_size, 18},     {UserData::vertex_buffers, 18},   {UserData::draw_parameters, 19},
    {UserData::prolog_inputs, 20}, {UserData::pixel_state, 22},
};

constexpr uint8_t kFirstLocationSlot = 32;
constexpr std::pair<Varying, uint8_t> kBuiltInSlots[] = {
    {varying_distances_0, 17}, {varying_distances_1, 18},    {varying_primitive_id, 21},
    {varying_layer, 22},       {varying_viewport_index, 23},
};

}  // namespace

Profile mesa_25_0_x86_64() {
  Profile profile{.name = "mesa-25.0-x86_64",
                  .release = Release::mesa_25_0,
                  .major_version = 25,
                  .minor_version = 0,
                  .pointer_bytes = 8,
                  .header_size = 1200,
                  .lds_unit = 512,
                  .unread = {std::begin(kUnread), std::end(kUnread)},
                  .descriptors = {.buffer = 16,
                                  .sampler = 16,
                                  .storage_image = 32,
                                  .sampled_image = 64,
                                  .combined = 96,
                                  .combined_sampler_offset = 80}};
  for (const auto& [field, place] : kPlaces) profile.places[static_cast<size_t>(field)] = place;
  profile.user_data_slots.fill(kNoSlot);
  for (const auto& [user_data, slot] : kSlots) profile.user_data_slots[static_cast<size_t>(user_data)] = slot;
  for (uint8_t location = 0; location < kMaxLocations; ++location) {
    profile.varying_slots[location] = kFirstLocationSlot + location;
  }
  for (const auto& [varying, slot] : kBuiltInSlots) profile.varying_slots[varying] = slot;
  return profile;
}

}  // namespace vkgraft::radv
