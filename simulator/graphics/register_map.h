// The registers that a draw reads, by byte address. The names are AMD's.
#pragma once

#include <bit>
#include <cstdint>

#include "simulator/gpu/registers.h"
#include "simulator/wave/wave.h"

namespace vkgraft::simulator::graphics {

enum Register : uint32_t {
  SPI_SHADER_PGM_LO_PS = 0xb020,
  SPI_SHADER_PGM_HI_PS = 0xb024,
  SPI_SHADER_PGM_RSRC1_PS = 0xb028,
  SPI_SHADER_PGM_RSRC2_PS = 0xb02c,
  SPI_SHADER_USER_DATA_PS_0 = 0xb030,
  SPI_SHADER_PGM_RSRC4_GS = 0xb204,
  SPI_SHADER_USER_DATA_ADDR_LO_GS = 0xb208,
  SPI_SHADER_PGM_RSRC3_GS = 0xb21c,
  SPI_SHADER_PGM_LO_GS = 0xb220,
  SPI_SHADER_PGM_RSRC1_GS = 0xb228,
  SPI_SHADER_PGM_RSRC2_GS = 0xb22c,
  SPI_SHADER_USER_DATA_GS_0 = 0xb230,
  SPI_SHADER_PGM_LO_ES = 0xb320,
  SPI_SHADER_PGM_HI_ES = 0xb324,

  DB_RENDER_CONTROL = 0x28000,
  DB_COUNT_CONTROL = 0x28004,
  DB_DEPTH_VIEW = 0x28008,
  DB_RENDER_OVERRIDE = 0x2800c,
  DB_DEPTH_SIZE_XY = 0x2801c,
  DB_DEPTH_BOUNDS_MIN = 0x28020,
  DB_DEPTH_BOUNDS_MAX = 0x28024,
  PA_SC_SCREEN_SCISSOR_TL = 0x28030,
  DB_Z_INFO = 0x28040,
  DB_STENCIL_INFO = 0x28044,
  DB_Z_WRITE_BASE = 0x28050,
  DB_STENCIL_WRITE_BASE = 0x28054,
  DB_Z_WRITE_BASE_HI = 0x28070,
  DB_STENCIL_WRITE_BASE_HI = 0x28074,
  TA_BC_BASE_ADDR = 0x28080,
  TA_BC_BASE_ADDR_HI = 0x28084,
  PA_SC_WINDOW_SCISSOR_TL = 0x28204,
  PA_SC_CLIPRECT_RULE = 0x2820c,
  CB_TARGET_MASK = 0x28238,
  CB_SHADER_MASK = 0x2823c,
  PA_SC_VPORT_SCISSOR_0_TL = 0x28250,
  PA_SC_VPORT_ZMIN_0 = 0x282d0,
  VGT_MULTI_PRIM_IB_RESET_INDX = 0x2840c,
  CB_BLEND_RED = 0x28414,
  DB_STENCIL_CONTROL = 0x2842c,
  DB_STENCILREFMASK = 0x28430,
  DB_STENCILREFMASK_BF = 0x28434,
  PA_CL_VPORT_XSCALE = 0x2843c,
  SPI_PS_INPUT_CNTL_0 = 0x28644,
  SPI_VS_OUT_CONFIG = 0x286c4,
  SPI_PS_INPUT_ENA = 0x286cc,
  SPI_PS_INPUT_ADDR = 0x286d0,
  SPI_PS_IN_CONTROL = 0x286d8,
  SPI_BARYC_CNTL = 0x286e0,
  SPI_TMPRING_SIZE = 0x286e8,
  SPI_GFX_SCRATCH_BASE_LO = 0x286ec,
  SPI_SHADER_IDX_FORMAT = 0x28708,
  SPI_SHADER_POS_FORMAT = 0x2870c,
  SPI_SHADER_Z_FORMAT = 0x28710,
  SPI_SHADER_COL_FORMAT = 0x28714,
  CB_BLEND0_CONTROL = 0x28780,
  GE_MAX_OUTPUT_PER_SUBGROUP = 0x287fc,
  DB_DEPTH_CONTROL = 0x28800,
  DB_EQAA = 0x28804,
  CB_COLOR_CONTROL = 0x28808,
  DB_SHADER_CONTROL = 0x2880c,
  PA_CL_CLIP_CNTL = 0x28810,
  PA_SU_SC_MODE_CNTL = 0x28814,
  PA_CL_VS_OUT_CNTL = 0x2881c,
  PA_SU_POINT_SIZE = 0x28a00,
  PA_SU_POINT_MINMAX = 0x28a04,
  PA_SU_LINE_CNTL = 0x28a08,
  VGT_GS_ONCHIP_CNTL = 0x28a44,
  PA_SC_MODE_CNTL_0 = 0x28a48,
  PA_SC_MODE_CNTL_1 = 0x28a4c,
  VGT_GS_OUT_PRIM_TYPE = 0x28a6c,
  VGT_PRIMITIVEID_EN = 0x28a84,
  VGT_SHADER_STAGES_EN = 0x28b54,
  DB_ALPHA_TO_MASK = 0x28b70,
  PA_SU_POLY_OFFSET_DB_FMT_CNTL = 0x28b78,
  PA_SU_POLY_OFFSET_CLAMP = 0x28b7c,
  PA_SU_POLY_OFFSET_FRONT_SCALE = 0x28b80,
  PA_SU_POLY_OFFSET_FRONT_OFFSET = 0x28b84,
  PA_SC_CENTROID_PRIORITY_0 = 0x28bd4,
  PA_SC_LINE_CNTL = 0x28bdc,
  PA_SC_AA_CONFIG = 0x28be0,
  PA_CL_GB_VERT_CLIP_ADJ = 0x28be8,
  PA_CL_GB_VERT_DISC_ADJ = 0x28bec,
  PA_CL_GB_HORZ_CLIP_ADJ = 0x28bf0,
  PA_CL_GB_HORZ_DISC_ADJ = 0x28bf4,
  PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0 = 0x28bf8,
  PA_SC_AA_MASK_X0Y0_X1Y0 = 0x28c38,
  PA_SC_CONSERVATIVE_RASTERIZATION_CNTL = 0x28c4c,
  CB_COLOR0_BASE = 0x28c60,
  CB_COLOR0_VIEW = 0x28c6c,
  CB_COLOR0_INFO = 0x28c70,
  CB_COLOR0_ATTRIB = 0x28c74,
  CB_COLOR0_FDCC_CONTROL = 0x28c78,
  CB_COLOR0_FMASK = 0x28c84,
  CB_COLOR0_BASE_EXT = 0x28e40,
  CB_COLOR0_FMASK_BASE_EXT = 0x28e80,
  CB_COLOR0_ATTRIB2 = 0x28ec0,
  CB_COLOR0_ATTRIB3 = 0x28ee0,

  VGT_PRIMITIVE_TYPE = 0x30908,
  VGT_INDEX_TYPE = 0x3090c,
  GE_MULTI_PRIM_IB_RESET_EN = 0x3092c,
  GE_CNTL = 0x3096c,
  GE_VRS_RATE = 0x3098c,
  VGT_GS_OUT_PRIM_TYPE_GFX11 = 0x30998,
  SPI_ATTRIBUTE_RING_BASE = 0x31118,

};

// The fields that differ between GFX10.3 and GFX11.
constexpr PerGeneration<Field> kSubgroupVertices{{VGT_GS_ONCHIP_CNTL, 0, 11}, {GE_CNTL, 9, 9}};
constexpr PerGeneration<Field> kSubgroupPrimitives{{VGT_GS_ONCHIP_CNTL, 11, 11}, {GE_CNTL, 0, 9}};
constexpr PerGeneration<Field> kOutputPrimitive{{VGT_GS_OUT_PRIM_TYPE, 0, 6}, {VGT_GS_OUT_PRIM_TYPE_GFX11, 0, 6}};
constexpr PerGeneration<Field> kColourFormat{{CB_COLOR0_INFO, 2, 5}, {CB_COLOR0_INFO, 0, 5}};
constexpr PerGeneration<Field> kColourHasFmask{{CB_COLOR0_INFO, 14, 1}, {}};
constexpr PerGeneration<Field> kColourHasDcc{{CB_COLOR0_INFO, 28, 1}, {CB_COLOR0_FDCC_CONTROL, 22, 1}};
constexpr PerGeneration<Field> kColourLog2Samples{{CB_COLOR0_ATTRIB, 15, 2}, {CB_COLOR0_ATTRIB, 0, 2}};
constexpr PerGeneration<Field> kColourHasNoAlpha{{CB_COLOR0_ATTRIB, 17, 1}, {CB_COLOR0_ATTRIB, 2, 1}};
// The two registers that a vertex shader gets in s[0:1].
constexpr PerGeneration<Register> kVertexRingTable{SPI_SHADER_USER_DATA_ADDR_LO_GS, SPI_SHADER_PGM_LO_GS};

inline float read_float(const Registers& registers, uint32_t address) {
  return std::bit_cast<float>(registers[address]);
}

// Of a shader whose RSRC2 register is given.
inline ScratchRing scratch_ring(const Registers& registers, uint32_t rsrc2) {
  return bit(rsrc2, 0) ? read_scratch_ring(registers, SPI_TMPRING_SIZE, SPI_GFX_SCRATCH_BASE_LO) : ScratchRing{};
}
// Those of the vertices, then those of the primitives.
inline unsigned parameter_count(const Registers& registers) {
  const uint32_t config = registers[SPI_VS_OUT_CONFIG];
  return bit(config, 7) ? 0 : bits(config, 1, 5) + 1 + bits(config, 8, 5);
}

inline unsigned user_sgpr_count(uint32_t rsrc2) { return bits(rsrc2, 1, 5) | bits(rsrc2, 27, 1) << 5; }

constexpr uint32_t kVertexLdsGranule = 512;
constexpr PerGeneration<uint32_t> kFragmentLdsGranule{512, 1024};

}  // namespace vkgraft::simulator::graphics
