#include "compiler/radv/profile/registers.h"

#include <algorithm>

#include "compiler/radv/profile/register_fields.h"

namespace vkgraft::radv {
namespace {

// Vertices, and also primitives, in a group of a passthrough shader.
constexpr uint32_t kNggGroupSize = 128;

// GFX11 is slower with the largest size, 256.
constexpr uint32_t kPrimitiveGroupSizeGfx11 = 252;

// The hardware rounds up in any case. Whether the register already does follows the driver's habit.
uint32_t lds_blocks(const Profile& profile, const ShaderInfo& info) {
  const uint32_t unit = profile.lds_unit == reg::kLdsUnit ? reg::kLdsUnit : reg::kLdsAllocationUnit;
  return (info.resources.lds_bytes + unit - 1) / unit * unit / reg::kLdsUnit;
}

uint32_t shared_vgpr_blocks(const ShaderInfo& info) { return info.resources.shared_vgprs / reg::kSharedVgprUnit; }

// Adds what all stages share to the stage's own bits.
void write_program(const ShaderInfo& info, const reg::StageAddresses& addresses, uint32_t rsrc1, uint32_t rsrc2,
                   HeaderWriter& header) {
  const uint32_t vgpr_unit = info.wave_size == 32 ? 8 : 4;
  const uint32_t user_sgprs = info.user_data.sgpr_count;
  rsrc1 |= reg::rsrc1::kVgprs((std::max<uint32_t>(info.resources.vgprs, 1) - 1) / vgpr_unit) |
           reg::rsrc1::kFloatMode(info.resources.float_mode) | reg::rsrc1::kDx10Clamp(1);
  rsrc2 |= reg::rsrc2::kScratchEn(info.resources.scratch_bytes_per_wave > 0) | reg::rsrc2::kUserSgpr(user_sgprs) |
           reg::rsrc2::kUserSgprMsb(user_sgprs >> reg::rsrc2::kUserSgpr.width);
  if (info.stage != HardwareStage::compute) rsrc2 |= reg::rsrc2::kSharedVgprCnt(shared_vgpr_blocks(info));
  header.set(Field::config_rsrc1, rsrc1);
  header.set(Field::config_rsrc2, rsrc2);
  header.set(Field::user_data_0, addresses.user_data_0);
  header.set(Field::regs_pgm_lo, addresses.pgm_lo);
  header.set(Field::regs_pgm_rsrc1, addresses.pgm_rsrc1);
  header.set(Field::regs_pgm_rsrc2, addresses.pgm_rsrc2);
  header.set(Field::regs_pgm_rsrc3, addresses.pgm_rsrc3);
}

void write_compute(const Profile& profile, const CardRegisters& card, const ShaderInfo& info, HeaderWriter& header) {
  using namespace reg::rsrc2;
  const ComputeInfo& compute = info.compute;
  const uint32_t last_local_id = compute.uses_local_id[2] ? 2 : compute.uses_local_id[1] ? 1 : 0;
  write_program(info, reg::kComputeAddresses,
                reg::rsrc1::kComputeMemOrdered(1) | reg::rsrc1::kComputeWgpMode(info.resources.wgp_mode),
                kTgidXEn(compute.uses_workgroup_id[0]) | kTgidYEn(compute.uses_workgroup_id[1]) |
                    kTgidZEn(compute.uses_workgroup_id[2]) | kTgSizeEn(compute.uses_group_size_word) |
                    kTidigCompCnt(last_local_id) | kComputeLdsSize(lds_blocks(profile, info)),
                header);
  header.set(Field::config_rsrc3, reg::compute_rsrc3::kSharedVgprCnt(shared_vgpr_blocks(info)));

  header.set(Field::regs_compute_num_thread_x, compute.workgroup_size[0]);
  header.set(Field::regs_compute_num_thread_y, compute.workgroup_size[1]);
  header.set(Field::regs_compute_num_thread_z, compute.workgroup_size[2]);
  const uint32_t waves = (workgroup_threads(info) + info.wave_size - 1) / info.wave_size;
  header.set(Field::regs_compute_resource_limits,
             waves == 1 ? card.one_wave_resource_limits : reg::compute_resource_limits::kSimdDestCntl(waves % 4 == 0));
}

void write_ngg_groups(GfxLevel gfx_level, HeaderWriter& header) {
  using namespace reg::vgt_gs_onchip_cntl;
  header.set(Field::ngg_hw_max_esverts, kNggGroupSize);
  header.set(Field::ngg_max_gsprims, kNggGroupSize);
  header.set(Field::ngg_max_out_verts, kNggGroupSize);
  header.set(Field::ngg_prim_amp_factor, 1);
  header.set(Field::regs_ge_max_output_per_subgroup, kNggGroupSize);
  header.set(Field::regs_ge_ngg_subgrp_cntl, 1);  // One primitive out for each one in.
  header.set(Field::regs_vgt_gs_instance_cnt, reg::vgt_gs_instance_cnt::kCnt(1));
  const uint32_t sizes = reg::ge_cntl::kPrimsPerSubgrp(kNggGroupSize) | reg::ge_cntl::kVertsPerSubgrp(kNggGroupSize);
  if (gfx_level == GfxLevel::gfx11) {
    return header.set(Field::regs_ge_cntl, sizes | reg::ge_cntl::kPrimGrpSizeGfx11(kPrimitiveGroupSizeGfx11));
  }
  header.set(Field::regs_ge_cntl, sizes);
  header.set(Field::regs_vgt_gs_onchip_cntl,
             kEsVertsPerSubgrp(kNggGroupSize) | kGsPrimsPerSubgrp(kNggGroupSize) | kGsInstPrimsInSubgrp(kNggGroupSize));
}

uint32_t vertex_output_control(const VertexInfo& vertex) {
  using namespace reg::pa_cl_vs_out_cntl;
  const bool misc_vector = exports_misc_vector(vertex);
  const uint32_t distances = vertex.clip_distance_mask | vertex.cull_distance_mask;
  return kClipDistEna(vertex.clip_distance_mask) | kCullDistEna(distances) |
         kUseVtxPointSize(vertex.writes_point_size) | kUseVtxRenderTargetIndx(vertex.writes_layer) |
         kUseVtxViewportIndx(vertex.writes_viewport_index) | kUseVtxVrsRate(vertex.writes_shading_rate) |
         kMiscVecEna(misc_vector) | kMiscSideBusEna(misc_vector || vertex.position_exports > 1) |
         kCcdist0VecEna((distances & 0x0f) != 0) | kCcdist1VecEna((distances & 0xf0) != 0);
}

void write_ngg_exports(const VertexInfo& vertex, HeaderWriter& header) {
  using namespace reg::spi_vs_out_config;
  header.set(Field::regs_spi_vs_out_config,
             kVsExportCount(std::max<uint32_t>(vertex.parameter_exports, 1) - 1) |
                 kPrimExportCount(vertex.primitive_parameter_exports) |
                 kNoPcExport(vertex.parameter_exports == 0 && vertex.primitive_parameter_exports == 0));
  uint32_t position_formats = reg::kFourComponents;
  for (unsigned i = 1; i < vertex.position_exports; ++i)
    position_formats = position_formats << 4 | reg::kFourComponents;
  header.set(Field::regs_spi_shader_pos_format, position_formats);
  header.set(Field::regs_spi_shader_idx_format, reg::kOneComponent);
  header.set(Field::regs_pa_cl_vs_out_cntl, vertex_output_control(vertex));
}

void write_ngg(const Profile& profile, const CardRegisters& card, const ShaderInfo& info, HeaderWriter& header) {
  // Each count names the last input register that the hardware fills: v2 of v0-v3, and v8 of v5-v8.
  const uint32_t last_primitive_input = info.vertex.exports_primitive_id ? 2 : 0;
  const uint32_t last_vertex_input = info.vertex.uses_instance_id ? 3 : 0;
  write_program(
      info, reg::kNggAddresses, reg::rsrc1::kGraphicsMemOrdered(1) | reg::rsrc1::kGsVgprCompCnt(last_primitive_input),
      reg::rsrc2::kEsVgprCompCnt(last_vertex_input) | reg::rsrc2::kGsLdsSize(lds_blocks(profile, info)), header);
  write_ngg_groups(card.gfx_level, header);
  write_ngg_exports(info.vertex, header);

  const NggAllocation& allocation = info.resources.scratch_bytes_per_wave > 0 ? card.ngg_with_scratch : card.ngg;
  header.set(Field::regs_spi_shader_pgm_rsrc3_gs, allocation.pgm_rsrc3_gs);
  header.set(Field::regs_spi_shader_pgm_rsrc4_gs, allocation.pgm_rsrc4_gs);
  header.set(Field::regs_ge_pc_alloc, allocation.ge_pc_alloc);
}

uint32_t depth_control(const PixelInfo& pixel) {
  using namespace reg::db_shader_control;
  // Stores are seen even where the depth test fails, unless the shader asks for the test first.
  const bool test_late = pixel.writes_memory && !pixel.early_fragment_tests;
  const uint32_t promise = pixel.conservative_depth == ConservativeDepth::less      ? kExportLessThanZ
                           : pixel.conservative_depth == ConservativeDepth::greater ? kExportGreaterThanZ
                                                                                    : kExportAnyZ;
  return kZExportEnable(pixel.writes_depth) | kStencilTestValExportEnable(pixel.writes_stencil) |
         kMaskExportEnable(pixel.writes_sample_mask) | kKillEnable(pixel.kills) | kConservativeZExport(promise) |
         kZOrder(test_late ? kLateZ : kEarlyZThenLateZ) | kDepthBeforeShader(pixel.early_fragment_tests) |
         kPreShaderDepthCoverageEnable(pixel.post_depth_coverage) | kExecOnHierFail(pixel.writes_memory) |
         kExecOnNoop(pixel.writes_memory);
}

reg::ZFormat depth_export_format(const PixelInfo& pixel) {
  using enum reg::ZFormat;
  if (pixel.writes_alpha_with_depth) return pixel.writes_stencil || pixel.writes_sample_mask ? abgr32 : ar32;
  if (pixel.writes_sample_mask) return pixel.writes_depth ? abgr32 : abgr_uint16;
  if (pixel.writes_stencil) return gr32;
  return pixel.writes_depth ? r32 : zero;
}

uint32_t input_control(GfxLevel gfx_level, const ShaderInfo& info) {
  using namespace reg::spi_ps_in_control;
  const uint32_t wave_size = kPsW32En(info.wave_size == 32);
  // On GFX10.3 the driver adds the number of attributes when it draws. GFX11 gives LDS only to a shader with inputs.
  if (gfx_level == GfxLevel::gfx10_3) return wave_size;
  const uint32_t attributes = info.pixel.attribute_count;
  return wave_size | kNumInterp(attributes) | kParamGen(attributes == 0 && info.resources.lds_bytes > 0);
}

void write_pixel(const CardRegisters& card, const ShaderInfo& info, HeaderWriter& header) {
  write_program(info, reg::kPixelAddresses,
                reg::rsrc1::kGraphicsMemOrdered(1) | reg::rsrc1::kLoadProvokingVtx(info.pixel.needs_provoking_vertex),
                0, header);
  header.set(Field::regs_db_shader_control, depth_control(info.pixel));
  header.set(Field::regs_spi_shader_z_format, static_cast<uint32_t>(depth_export_format(info.pixel)));
  header.set(Field::regs_spi_ps_in_control, input_control(card.gfx_level, info));
}

}  // namespace

NggAllocation without_late_allocation(const NggAllocation& allocation, bool units_are_masked) {
  return {.pgm_rsrc3_gs = allocation.pgm_rsrc3_gs | (units_are_masked ? 0 : reg::rsrc3_gs::kCuEn.mask()),
          .pgm_rsrc4_gs = allocation.pgm_rsrc4_gs & ~reg::rsrc4_gs::kLateAlloc.mask(),
          .ge_pc_alloc = reg::ge_pc_alloc::kNumPcLines.mask()};
}

uint32_t workgroup_threads(const ShaderInfo& info) {
  const auto& size = info.compute.workgroup_size;
  switch (info.stage) {
    case HardwareStage::compute: return uint32_t{size[0]} * size[1] * size[2];
    case HardwareStage::ngg: return kNggGroupSize;
    case HardwareStage::pixel: break;
  }
  return info.wave_size;
}

bool exports_misc_vector(const VertexInfo& vertex) {
  return vertex.writes_point_size || vertex.writes_layer || vertex.writes_viewport_index || vertex.writes_shading_rate;
}

void write_registers(const Profile& profile, const CardRegisters& card, const ShaderInfo& info, HeaderWriter& header) {
  switch (info.stage) {
    case HardwareStage::compute: return write_compute(profile, card, info, header);
    case HardwareStage::ngg: return write_ngg(profile, card, info, header);
    case HardwareStage::pixel: return write_pixel(card, info, header);
  }
}

}  // namespace vkgraft::radv
