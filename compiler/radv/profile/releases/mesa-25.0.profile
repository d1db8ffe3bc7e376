# Made by scripts/derive-profile. The format is in docs/mesa-releases.md.
format 1
mesa 25.0.7
abi 25.0
pointer_bytes 8
header_size 1200
lds_unit 512
slot ring_table 0
slot push_constants 1
slot inline_push_constants 2
slot set_table 3
slot view_index 4
slot ngg_lds_layout 10
slot ngg_state 11
slot ngg_query_buffer 12
slot epilog_address 17
slot grid_size 18
slot vertex_buffers 18
slot draw_parameters 19
slot prolog_inputs 20
slot pixel_state 22
varying location_0 32
varying distances_0 17
varying distances_1 18
varying layer 22
varying viewport_index 23
varying primitive_id 21
# role, name, byte, bit, bits of an element, elements
zero type 0 0 32 1
field config_num_sgprs 4 0 32 1
field config_num_vgprs 8 0 32 1
field config_num_shared_vgprs 12 0 32 1
field config_spilled_sgprs 16 0 32 1
field config_spilled_vgprs 20 0 32 1
field config_lds_size 24 0 32 1
field config_spi_ps_input_ena 28 0 32 1
field config_spi_ps_input_addr 32 0 32 1
field config_float_mode 36 0 32 1
field config_scratch_bytes_per_wave 40 0 32 1
field config_rsrc1 44 0 32 1
field config_rsrc2 48 0 32 1
field config_rsrc3 52 0 32 1
field inline_push_constant_mask 56 0 64 1
unread info.can_inline_all_push_constants 64 0 8 1
unread info.loads_push_constants 65 0 8 1
field loads_dynamic_offsets 66 0 8 1
zero padding 67 0 8 1
field desc_set_used_mask 68 0 32 1
unread info.uses_view_index 72 0 8 1
zero info.uses_invocation_id 73 0 16 1
field wave_size 75 0 8 1
unread info.ballot_bit_size 76 0 8 1
zero padding 77 0 24 1
field descriptor_sets 80 0 16 32
field shader_data 144 0 16 26
field descriptor_sets_enabled 196 0 32 1
field is_ngg 200 0 8 1
field is_ngg_passthrough 201 0 8 1
zero info.has_ngg_culling 202 0 8 1
unread info.has_ngg_early_prim_export 203 0 8 1
field has_prim_query 204 0 8 1
zero info.has_xfb_query 205 0 88 1
field out_param_offset 216 0 8 64
field out_clip_dist_mask 280 0 8 1
field out_cull_dist_mask 281 0 8 1
field out_param_exports 282 0 8 1
field out_prim_param_exports 283 0 8 1
field out_writes_pointsize 284 0 8 1
field out_writes_layer 285 0 8 1
zero info.outinfo.writes_layer_per_primitive 286 0 8 1
field out_writes_viewport_index 287 0 8 1
zero info.outinfo.writes_viewport_index_per_primitive 288 0 8 1
field out_writes_primitive_shading_rate 289 0 8 1
zero info.outinfo.writes_primitive_shading_rate_per_primitive 290 0 16 1
field out_export_prim_id_per_primitive 292 0 8 1
zero padding 293 0 24 1
field out_pos_exports 296 0 32 1
field workgroup_size 300 0 32 1
zero info.force_vrs_per_vertex 304 0 32 1
field stage 308 0 32 1
field next_stage 312 0 32 1
field shader_type 316 0 32 1
field user_data_0 320 0 32 1
unread info.inputs_linked 324 0 8 1
unread info.outputs_linked 325 0 8 1
zero info.merged_shader_compiled_separately 326 0 8 1
unread info.force_indirect_desc_sets 327 0 8 1
unread info.gs_inputs_read 328 0 64 1
unread info.vs.output_usage_mask 336 0 8 64
field vs_needs_draw_id 400 0 8 1
field vs_needs_instance_id 401 0 8 1
zero info.vs.as_es 402 0 112 1
unread info.vs.tcs_inputs_via_lds 416 0 64 1
unread info.vs.num_linked_outputs 424 0 8 1
field vs_needs_base_instance 425 0 8 1
field vs_use_per_attribute_vb_descs 426 0 8 1
zero padding 427 0 8 1
field vs_vb_desc_usage_mask 428 0 32 1
field vs_input_slot_usage_mask 432 0 32 1
field vs_has_prolog 436 0 8 1
field vs_dynamic_inputs 437 0 8 1
unread info.vs.dynamic_num_verts_per_prim 438 0 8 1
zero padding 439 0 8 1
unread info.vs.num_outputs 440 0 32 1
zero info.gs.output_usage_mask 444 0 1344 1
field gs_es_type 612 0 32 1
zero info.gs.num_linked_inputs 616 0 768 1
field ps_uses_sample_shading 712 0 8 1
field ps_needs_sample_positions 713 0 8 1
field ps_needs_poly_line_smooth 714 0 8 1
field ps_writes_memory 715 0 8 1
field ps_writes_z 716 0 8 1
field ps_writes_stencil 717 0 8 1
field ps_writes_sample_mask 718 0 8 1
field ps_writes_mrt0_alpha 719 0 8 1
field ps_exports_mrtz_via_epilog 720 0 8 1
field ps_has_pcoord 721 0 8 1
field ps_prim_id_input 722 0 8 1
field ps_viewport_index_input 723 0 8 1
field ps_input_clips_culls_mask 724 0 8 1
zero padding 725 0 24 1
field ps_input_mask 728 0 32 1
zero info.ps.input_per_primitive_mask 732 0 32 1
field ps_float32_shaded_mask 736 0 32 1
zero info.ps.explicit_shaded_mask 740 0 32 1
field ps_explicit_strict_shaded_mask 744 0 32 1
field ps_float16_shaded_mask 748 0 32 1
field ps_float16_hi_shaded_mask 752 0 32 1
field ps_num_inputs 756 0 32 1
field ps_can_discard 760 0 8 1
field ps_early_fragment_test 761 0 8 1
field ps_post_depth_coverage 762 0 8 1
field ps_reads_sample_mask_in 763 0 8 1
unread info.ps.reads_front_face 764 0 8 1
unread info.ps.reads_sample_id 765 0 8 1
field ps_reads_frag_shading_rate 766 0 8 1
unread info.ps.reads_barycentric_model 767 0 8 1
unread info.ps.reads_persp_sample 768 0 8 1
unread info.ps.reads_persp_center 769 0 8 1
unread info.ps.reads_persp_centroid 770 0 8 1
unread info.ps.reads_linear_sample 771 0 8 1
unread info.ps.reads_linear_center 772 0 8 1
unread info.ps.reads_linear_centroid 773 0 8 1
zero info.ps.reads_fully_covered 774 0 8 1
unread info.ps.reads_pixel_coord 775 0 8 1
unread info.ps.reads_layer 776 0 8 1
unread info.ps.reads_frag_coord_mask 777 0 8 1
unread info.ps.reads_sample_pos_mask 778 0 8 1
field ps_depth_layout 779 0 8 1
field ps_allow_flat_shading 780 0 8 1
zero info.ps.pops 781 0 16 1
field ps_mrt0_is_dual_src 783 0 8 1
field ps_spi_ps_input_ena 784 0 32 1
field ps_spi_ps_input_addr 788 0 32 1
field ps_colors_written 792 0 32 1
field ps_spi_shader_col_format 796 0 32 1
field ps_cb_shader_mask 800 0 32 1
field ps_color0_written 804 0 8 1
field ps_load_provoking_vtx 805 0 8 1
unread info.ps.load_rasterization_prim 806 0 8 1
field ps_force_sample_iter_shading_rate 807 0 8 1
field ps_uses_fbfetch_output 808 0 8 1
field ps_has_epilog 809 0 8 1
zero padding 810 0 16 1
field cs_uses_grid_size 812 0 8 1
field cs_uses_block_id 813 0 8 3
field cs_uses_thread_id 816 0 8 3
field cs_uses_local_invocation_idx 819 0 8 1
field cs_block_size 820 0 32 3
zero info.cs.uses_rt 832 0 8 1
unread info.cs.uses_full_subgroups 833 0 8 1
zero info.cs.linear_taskmesh_dispatch 834 0 976 1
field ngg_hw_max_esverts 956 0 32 1
field ngg_max_gsprims 960 0 32 1
field ngg_max_out_verts 964 0 32 1
field ngg_prim_amp_factor 968 0 32 1
unread info.ngg_info.vgt_esgs_ring_itemsize 972 0 32 1
unread info.ngg_info.esgs_ring_size 976 0 32 1
unread info.ngg_info.scratch_lds_base 980 0 32 1
unread info.ngg_info.lds_size 984 0 32 1
zero info.ngg_info.max_vert_out_per_gs_instance 988 0 32 1
field regs_pgm_lo 992 0 32 1
field regs_pgm_rsrc1 996 0 32 1
field regs_pgm_rsrc2 1000 0 32 1
field regs_pgm_rsrc3 1004 0 32 1
zero info.regs.vs.spi_shader_late_alloc_vs 1008 0 448 1
field regs_ge_cntl 1064 0 32 1
field regs_ge_max_output_per_subgroup 1068 0 32 1
field regs_ge_ngg_subgrp_cntl 1072 0 32 1
field regs_spi_shader_idx_format 1076 0 32 1
zero info.regs.ngg.vgt_primitiveid_en 1080 0 96 1
field regs_db_shader_control 1092 0 32 1
zero info.regs.ps.pa_sc_shader_control 1096 0 32 1
field regs_spi_ps_in_control 1100 0 32 1
field regs_spi_shader_z_format 1104 0 32 1
zero info.regs.ps.spi_gs_out_config_ps 1108 0 64 1
field regs_compute_num_thread_x 1116 0 32 1
field regs_compute_num_thread_y 1120 0 32 1
field regs_compute_num_thread_z 1124 0 32 1
field regs_compute_resource_limits 1128 0 32 1
zero info.regs.vgt_gs_max_vert_out 1132 0 32 1
field regs_vgt_gs_onchip_cntl 1136 0 32 1
field regs_spi_shader_pgm_rsrc3_gs 1140 0 32 1
field regs_spi_shader_pgm_rsrc4_gs 1144 0 32 1
field regs_ge_pc_alloc 1148 0 32 1
field regs_pa_cl_vs_out_cntl 1152 0 32 1
field regs_spi_vs_out_config 1156 0 32 1
field regs_spi_shader_pos_format 1160 0 32 1
field regs_vgt_gs_instance_cnt 1164 0 32 1
field total_size 1168 0 32 1
zero padding 1172 0 32 1
field code_size 1176 0 32 1
field exec_size 1180 0 32 1
zero ir_size 1184 0 64 1
field stats_size 1192 0 32 1
zero debug_info_size 1196 0 32 1
