#include "layer/driver/probe_table.h"

namespace vkgraft::layer {
namespace {

#include "probe_modules.inc"

using radv::Expectation;
using radv::UserData;
using enum radv::Field;
using Spirv = std::span<const uint32_t>;

constexpr uint64_t kSome = Expectation::kNotZero;

ProbeStage compute(Spirv spirv, std::initializer_list<Expectation> expected) {
  return {radv::HardwareStage::compute, spirv, expected};
}

ProbeStage vertex(Spirv spirv = vert::plain, std::initializer_list<Expectation> expected = {}) {
  return {radv::HardwareStage::ngg, spirv, expected};
}

ProbeStage fragment(Spirv spirv = frag::plain, std::initializer_list<Expectation> expected = {}) {
  return {radv::HardwareStage::pixel, spirv, expected};
}

std::vector<Probe> plain_probes(const Features& features) {
  constexpr uint32_t kHalfFloatExport = 4;
  constexpr uint32_t kDepthGreater = 2;
  const bool per_attribute = features.robustness != radv::Robustness::none;
  return {{"compute",
           {compute(comp::plain, {{cs_block_size, 4, 0},
                                  {cs_block_size, 3, 1},
                                  {cs_block_size, 2, 2},
                                  {cs_uses_block_id, 1, 2},
                                  {cs_uses_thread_id, 1, 1},
                                  {config_lds_size, 1024},
                                  {config_num_sgprs, kSome},
                                  {desc_set_used_mask, 0b10},
                                  {descriptor_sets_enabled, 0b10},
                                  {inline_push_constant_mask, 0b10},
                                  {push_constant_size, 8},
                                  {UserData::ring_table, 2},
                                  {UserData::inline_push_constants},
                                  {UserData::grid_size, 3}})}},
          {"graphics",
           {vertex(vert::plain, {{vs_input_slot_usage_mask, 0b100},
                                 {vs_use_per_attribute_vb_descs, per_attribute},
                                 {vs_vb_desc_usage_mask, per_attribute ? 0b100U : 0b1000U},
                                 {vs_needs_instance_id},
                                 {vs_needs_base_instance},
                                 {has_prim_query, features.counts_primitives},
                                 {out_param_exports, 2},
                                 {out_pos_exports, 2},
                                 {out_writes_pointsize},
                                 {radv::Varying{1}, 1},
                                 {radv::Varying{2}, radv::kParameterUnwritten},
                                 {UserData::vertex_buffers},
                                 {UserData::draw_parameters, 2}}),
            fragment(frag::plain, {{ps_input_mask, 0b11},
                                   {ps_num_inputs, 3},
                                   {ps_float32_shaded_mask, kSome},
                                   {ps_has_pcoord},
                                   {ps_colors_written, 0xf},
                                   {ps_color0_written, 0xf},
                                   {ps_spi_shader_col_format, kHalfFloatExport},
                                   {ps_cb_shader_mask, 0xf},
                                   {ps_can_discard},
                                   {ps_writes_z},
                                   {ps_depth_layout, kDepthGreater}})}}};
}

std::vector<Probe> further_probes() {
  using enum ProbeState;
  return {
      {"waves", {compute(comp::waves, {{cs_uses_local_invocation_idx}, {cs_uses_thread_id}})}},
      {"many sets",
       {compute(comp::many_sets, {{desc_set_used_mask, 0xffff}, {UserData::set_table}, {UserData::push_constants}})},
       many_sets},
      {"dynamic buffer",
       {compute(comp::dynamic_buffer, {{loads_dynamic_offsets}, {UserData::dynamic_buffers}})},
       dynamic_buffer},
      {"scratch",
       {vertex(vert::scratch, {{config_scratch_bytes_per_wave, kSome}}),
        fragment(frag::early, {{ps_early_fragment_test}, {ps_allow_flat_shading}})}},
      {"discard",
       {vertex(vert::no_inputs, {{regs_spi_shader_pgm_rsrc4_gs, kSome}, {vs_needs_base_instance, 0}}),
        fragment(frag::kill,
                 {{ps_can_discard}, {ps_input_mask}, {ps_float32_shaded_mask, 0}, {ps_early_fragment_test, 0}})}},
      {"depth", {vertex(), fragment(frag::depth, {{ps_writes_z}})}},
      {"written mask", {vertex(), fragment(frag::mask_out, {{ps_writes_sample_mask}})}, multisampled},
      {"read mask",
       {vertex(), fragment(frag::mask_in, {{ps_reads_sample_mask_in}, {ps_force_sample_iter_shading_rate}})},
       multisampled},
      {"input attachment", {vertex(), fragment(frag::attachment, {{ps_uses_fbfetch_output}})}, input_attachment},
      {"store", {vertex(), fragment(frag::store, {{ps_writes_memory}})}, plain, can_store_in_fragments},
      {"stencil", {vertex(), fragment(frag::stencil, {{ps_writes_stencil}})}, plain, can_export_stencil},
      {"coverage",
       {vertex(), fragment(frag::post_depth, {{ps_post_depth_coverage}})},
       plain,
       can_read_post_depth_coverage},
      {"sample", {vertex(), fragment(frag::sample_id, {{ps_uses_sample_shading}})}, multisampled, can_shade_samples},
      {"sample position",
       {vertex(), fragment(frag::at_sample, {{ps_needs_sample_positions}})},
       multisampled,
       can_shade_samples},
      {"alpha",
       {vertex(), fragment(frag::depth, {{ps_writes_mrt0_alpha}})},
       alpha_to_coverage_and_one,
       can_set_alpha_to_one},
      {"dual source",
       {vertex(), fragment(frag::dual_source, {{ps_mrt0_is_dual_src}, {ps_colors_written, 0xff}})},
       dual_source,
       can_blend_two_sources},
      {"smooth lines",
       {vertex(), fragment(frag::kill, {{ps_needs_poly_line_smooth}, {ps_reads_sample_mask_in}})},
       smooth_lines,
       can_smooth_lines},
      {"clip distance",
       {vertex(vert::clip,
               {{out_clip_dist_mask, 0b11111}, {radv::varying_distances_0, 1}, {radv::varying_distances_1, 2}}),
        fragment(frag::clip, {{ps_input_clips_culls_mask, kSome}})},
       plain,
       can_clip},
      {"cull distance", {vertex(vert::cull, {{out_cull_dist_mask}}), fragment()}, plain, can_cull},
      {"draw index",
       {vertex(vert::draw_index, {{vs_needs_draw_id}, {vs_needs_base_instance}, {UserData::draw_parameters, 3}}),
        fragment()},
       plain,
       can_read_draw_parameters},
      {"primitive",
       {vertex(vert::plain,
               {{out_export_prim_id_per_primitive}, {out_prim_param_exports}, {radv::varying_primitive_id, 1}}),
        fragment(frag::primitive, {{ps_prim_id_input}, {ps_num_inputs, 2}})},
       plain,
       can_read_primitive_id},
      {"layer", {vertex(vert::layer, {{out_writes_layer}}), fragment()}, plain, can_export_layer},
      {"viewport",
       {vertex(vert::viewport, {{out_writes_viewport_index}, {radv::varying_viewport_index, 0}}),
        fragment(frag::viewport, {{ps_viewport_index_input}})},
       plain,
       can_export_viewport},
      {"view",
       {vertex(vert::view, {{out_writes_layer}, {UserData::view_index}}), fragment()},
       multiview,
       can_use_views},
      {"shading rate",
       {vertex(vert::shading_rate, {{out_writes_primitive_shading_rate}}),
        fragment(frag::shading_rate, {{ps_reads_frag_shading_rate}})},
       plain,
       can_set_shading_rate},
      {"per vertex",
       {vertex(), fragment(frag::per_vertex, {{ps_explicit_strict_shaded_mask, kSome}})},
       plain,
       can_read_each_vertex},
      {"halves",
       {vertex(vert::halves), fragment(frag::halves, {{ps_float16_shaded_mask, kSome}})},
       plain,
       can_pass_halves},
      {"prolog",
       {vertex(
            vert::plain,
            {{vs_has_prolog}, {vs_use_per_attribute_vb_descs}, {vs_num_attributes, 3}, {UserData::prolog_inputs, 2}}),
        fragment()},
       dynamic_vertex_input,
       can_vary_vertex_input},
      {"epilog",
       {vertex(), fragment(frag::plain, {{ps_has_epilog}, {ps_colors_written, 0xf}, {UserData::epilog_address}})},
       dynamic_write_mask,
       can_vary_write_mask},
      {"library",
       {vertex(vert::dynamic_buffer,
               {{vs_has_prolog}, {UserData::prolog_inputs, 2}, {UserData::dynamic_buffer_starts}}),
        fragment(frag::depth, {{ps_has_epilog}, {ps_exports_mrtz_via_epilog}, {UserData::epilog_address}})},
       library,
       can_use_libraries},
      {"library per vertex",
       {vertex(), fragment(frag::per_vertex, {{ps_load_provoking_vtx}, {UserData::pixel_state}})},
       library,
       can_use_libraries | can_read_each_vertex},
  };
}

}  // namespace

std::vector<Probe> select_probes(const Features& features, bool thorough) {
  std::vector<Probe> probes = plain_probes(features);
  if (!thorough) return probes;
  for (Probe& probe : further_probes()) {
    if ((probe.needs & ~features.capabilities) == 0) probes.push_back(std::move(probe));
  }
  return probes;
}

}  // namespace vkgraft::layer
