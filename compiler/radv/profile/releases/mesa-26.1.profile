# Made by scripts/derive-profile. The format is in docs/mesa-releases.md.
format 1
mesa 26.1.6
abi 26.1
pointer_bytes 8
header_size 664
lds_unit 1
slot ring_table 0
slot push_constants 1
slot inline_push_constants 2
slot set_table 3
slot view_index 4
slot ngg_lds_layout 10
slot ngg_state 11
slot ngg_query_buffer 12
slot epilog_address 17
slot dynamic_buffers 18
slot dynamic_buffer_starts 19
slot grid_size 20
slot vertex_buffers 20
slot draw_parameters 21
slot prolog_inputs 22
slot pixel_state 24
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
field config_wgp_mode 44 0 8 1
zero padding 45 0 24 1
field config_rsrc1 48 0 32 1
field config_rsrc2 52 0 32 1
field config_rsrc3 56 0 32 1
zero padding 60 0 32 1
field workgroup_size 64 0 32 1
unread info.nir_shared_size 68 0 32 1
field inline_push_constant_mask 72 0 64 1
field push_constant_size 80 0 32 1
field desc_set_used_mask 84 0 32 1
field user_data_0 88 0 32 1
zero info.num_tess_patches 92 0 64 1
unread info.ngg_lds_vertex_size 100 0 32 1
unread info.gs_inputs_read 104 0 64 1
field descriptor_sets 112 0 16 32
field descriptor_heaps 176 0 16 2
field shader_data 180 0 16 28
field descriptor_sets_enabled 236 0 32 1
zero info.user_sgprs_locs.descriptor_heaps_enabled 240 0 32 1
field out_param_offset 244 0 8 64
field out_clip_dist_mask 308 0 8 1
field out_cull_dist_mask 309 0 8 1
field out_param_exports 310 0 8 1
field out_prim_param_exports 311 0 8 1
field out_writes_pointsize 312 0 8 1
field out_writes_layer 313 0 8 1
zero info.outinfo.writes_layer_per_primitive 314 0 8 1
field out_writes_viewport_index 315 0 8 1
zero info.outinfo.writes_viewport_index_per_primitive 316 0 8 1
field out_writes_primitive_shading_rate 317 0 8 1
zero info.outinfo.writes_primitive_shading_rate_per_primitive 318 0 16 1
field out_export_prim_id_per_primitive 320 0 8 1
field wave_size 321 0 8 1
unread info.ngg_lds_scratch_size 322 0 8 1
field stage 323 0 8 1
field next_stage 324 0 8 1
field shader_type 325 0 4 1
unread info.can_inline_all_push_constants 325 4 1 1
unread info.loads_push_constants 325 5 1 1
field loads_dynamic_offsets 325 6 1 1
field loads_dynamic_descriptors_offset_addr 325 7 1 1
unread info.uses_view_index 326 0 1 1
zero info.uses_invocation_id 326 1 2 1
field is_ngg 326 3 1 1
field is_ngg_passthrough 326 4 1 1
zero info.has_ngg_culling 326 5 1 1
unread info.has_ngg_early_prim_export 326 6 1 1
field has_prim_query 326 7 1 1
zero info.has_xfb_query 327 0 2 1
unread info.inputs_linked 327 2 1 1
unread info.outputs_linked 327 3 1 1
zero info.merged_shader_compiled_separately 327 4 1 1
unread info.force_indirect_descriptors 327 5 1 1
zero info.ngg_wave_id_en 327 6 66 1
unread info.vs.tcs_inputs_via_lds 336 0 64 1
field vs_vb_desc_usage_mask 344 0 32 1
field vs_input_slot_usage_mask 348 0 32 1
unread info.vs.num_outputs 352 0 32 1
unread info.vs.num_linked_outputs 356 0 8 1
field vs_num_attributes 357 0 8 1
field vs_needs_draw_id 358 0 1 1
field vs_needs_instance_id 358 1 1 1
zero info.vs.as_es 358 2 3 1
field vs_needs_base_instance 358 5 1 1
field vs_use_per_attribute_vb_descs 358 6 1 1
field vs_has_prolog 358 7 1 1
field vs_dynamic_inputs 359 0 1 1
unread info.vs.dynamic_num_verts_per_prim 359 1 1 1
zero info.gs.num_components_per_stream 359 2 198 1
field gs_es_type 384 0 32 1
zero info.gs.num_linked_inputs 388 0 128 1
field ps_input_mask 404 0 32 1
zero info.ps.input_per_primitive_mask 408 0 32 1
field ps_float32_shaded_mask 412 0 32 1
zero info.ps.explicit_shaded_mask 416 0 32 1
field ps_explicit_strict_shaded_mask 420 0 32 1
field ps_float16_shaded_mask 424 0 32 1
field ps_float16_hi_shaded_mask 428 0 32 1
field ps_num_inputs 432 0 32 1
field ps_input_clips_culls_mask 436 0 8 1
field ps_uses_sample_shading 437 0 1 1
field ps_needs_sample_positions 437 1 1 1
field ps_needs_poly_line_smooth 437 2 1 1
field ps_writes_memory 437 3 1 1
field ps_writes_z 437 4 1 1
field ps_writes_stencil 437 5 1 1
field ps_writes_sample_mask 437 6 1 1
field ps_writes_mrt0_alpha 437 7 1 1
field ps_mrt0_is_dual_src 438 0 1 1
field ps_exports_mrtz_via_epilog 438 1 1 1
field ps_has_pcoord 438 2 1 1
field ps_prim_id_input 438 3 1 1
field ps_viewport_index_input 438 4 1 1
field ps_can_discard 438 5 1 1
field ps_early_fragment_test 438 6 1 1
field ps_post_depth_coverage 438 7 1 1
field ps_uses_fbfetch_output 439 0 1 1
zero padding 439 1 7 1
unread info.ps.reads_frag_coord_mask 440 0 8 1
unread info.ps.reads_sample_pos_mask 441 0 8 1
field ps_depth_layout 442 0 8 1
field ps_reads_sample_mask_in 443 0 1 1
unread info.ps.reads_front_face 443 1 1 1
unread info.ps.reads_sample_id 443 2 1 1
field ps_reads_frag_shading_rate 443 3 1 1
unread info.ps.reads_barycentric_model 443 4 1 1
unread info.ps.reads_persp_sample 443 5 1 1
unread info.ps.reads_persp_center 443 6 1 1
unread info.ps.reads_persp_centroid 443 7 1 1
unread info.ps.reads_linear_sample 444 0 1 1
unread info.ps.reads_linear_center 444 1 1 1
unread info.ps.reads_linear_centroid 444 2 1 1
zero info.ps.reads_fully_covered 444 3 1 1
unread info.ps.reads_pixel_coord 444 4 1 1
unread info.ps.reads_layer 444 5 1 1
zero info.ps.pops 444 6 26 1
field ps_spi_ps_input_ena 448 0 32 1
field ps_spi_ps_input_addr 452 0 32 1
field ps_colors_written 456 0 32 1
field ps_spi_shader_col_format 460 0 32 1
field ps_cb_shader_mask 464 0 32 1
field ps_color0_written 468 0 8 1
field ps_load_provoking_vtx 469 0 1 1
unread info.ps.load_rasterization_prim 469 1 1 1
field ps_force_sample_iter_shading_rate 469 2 1 1
field ps_allow_flat_shading 469 3 1 1
field ps_has_epilog 469 4 1 1
zero padding 469 5 19 1
field cs_block_size 472 0 32 3
field cs_uses_block_id 484 0 8 3
field cs_uses_thread_id 487 0 8 3
field cs_uses_grid_size 490 0 1 1
field cs_uses_local_invocation_idx 490 1 1 1
unread info.cs.uses_full_subgroups 490 2 1 1
zero info.cs.linear_taskmesh_dispatch 490 3 845 1
field ngg_hw_max_esverts 596 0 32 1
field ngg_max_gsprims 600 0 32 1
field ngg_max_out_verts 604 0 32 1
field ngg_prim_amp_factor 608 0 32 1
unread info.ngg_info.vgt_esgs_ring_itemsize 612 0 32 1
unread info.ngg_info.esgs_ring_size 616 0 32 1
unread info.ngg_info.lds_size 620 0 32 1
zero info.ngg_info.max_vert_out_per_gs_instance 624 0 64 1
field total_size 632 0 32 1
zero padding 636 0 32 1
field code_size 640 0 32 1
field exec_size 644 0 32 1
zero ir_size 648 0 64 1
field stats_size 656 0 32 1
zero debug_info_size 660 0 32 1
