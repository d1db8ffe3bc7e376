#pragma once

#include <cstdint>

// The registers that a binary holds, by AMD's names.
namespace vkgraft::radv::reg {

struct Bits {
  unsigned first;
  unsigned width = 1;

  constexpr uint32_t mask() const { return ((1U << width) - 1) << first; }
  constexpr uint32_t operator()(uint32_t value) const { return value << first & mask(); }
  constexpr uint32_t of(uint64_t word) const { return (word & mask()) >> first; }
};

// Where a stage's program and first user SGPR are set.
struct StageAddresses {
  uint32_t user_data_0;
  uint32_t pgm_lo;
  uint32_t pgm_rsrc1;
  uint32_t pgm_rsrc2;
  uint32_t pgm_rsrc3;
};

inline constexpr StageAddresses kComputeAddresses{0xb900, 0xb830, 0xb848, 0xb84c, 0xb8a0};
inline constexpr StageAddresses kNggAddresses{0xb230, 0xb320, 0xb228, 0xb22c, 0};
inline constexpr StageAddresses kPixelAddresses{0xb030, 0xb020, 0xb028, 0xb02c, 0};

inline constexpr uint32_t kLdsUnit = 512;
inline constexpr uint32_t kLdsAllocationUnit = 1024;
inline constexpr uint32_t kSharedVgprUnit = 8;

namespace rsrc1 {
inline constexpr Bits kVgprs{0, 6}, kFloatMode{12, 8}, kDx10Clamp{21};
inline constexpr Bits kComputeWgpMode{29}, kComputeMemOrdered{30};
inline constexpr Bits kGraphicsMemOrdered{25}, kLoadProvokingVtx{27}, kGsVgprCompCnt{29, 2};
}  // namespace rsrc1

namespace rsrc2 {
inline constexpr Bits kScratchEn{0}, kUserSgpr{1, 5}, kUserSgprMsb{27}, kSharedVgprCnt{28, 4};
inline constexpr Bits kTgidXEn{7}, kTgidYEn{8}, kTgidZEn{9}, kTgSizeEn{10}, kTidigCompCnt{11, 2},
    kComputeLdsSize{15, 9};
inline constexpr Bits kEsVgprCompCnt{16, 2}, kGsLdsSize{19, 8};
}  // namespace rsrc2

namespace compute_rsrc3 {
inline constexpr Bits kSharedVgprCnt{0, 4};
}

namespace rsrc3_gs {
inline constexpr Bits kCuEn{0, 16};
}

namespace rsrc4_gs {
inline constexpr Bits kLateAlloc{16, 7};
}

namespace ge_pc_alloc {
inline constexpr Bits kNumPcLines{1, 10};
}

namespace compute_resource_limits {
inline constexpr Bits kSimdDestCntl{22};
}

namespace ge_cntl {
inline constexpr Bits kPrimsPerSubgrp{0, 9}, kVertsPerSubgrp{9, 9};
inline constexpr Bits kPrimGrpSizeGfx11{21, 9};
}  // namespace ge_cntl

namespace vgt_gs_onchip_cntl {
inline constexpr Bits kEsVertsPerSubgrp{0, 11}, kGsPrimsPerSubgrp{11, 11}, kGsInstPrimsInSubgrp{22, 10};
}

namespace vgt_gs_instance_cnt {
inline constexpr Bits kCnt{2, 7};
}

namespace spi_vs_out_config {
inline constexpr Bits kVsExportCount{1, 5}, kNoPcExport{7}, kPrimExportCount{8, 5};
}

// SPI_SHADER_IDX_FORMAT and SPI_SHADER_POS_FORMAT have four bits for each export.
inline constexpr uint32_t kOneComponent = 1;
inline constexpr uint32_t kFourComponents = 4;

namespace pa_cl_vs_out_cntl {
inline constexpr Bits kClipDistEna{0, 8}, kCullDistEna{8, 8};
inline constexpr Bits kUseVtxPointSize{16}, kUseVtxRenderTargetIndx{18}, kUseVtxViewportIndx{19}, kUseVtxVrsRate{28};
inline constexpr Bits kMiscVecEna{21}, kCcdist0VecEna{22}, kCcdist1VecEna{23}, kMiscSideBusEna{24};
}  // namespace pa_cl_vs_out_cntl

namespace spi_ps_in_control {
inline constexpr Bits kNumInterp{0, 6}, kParamGen{6}, kPsW32En{15};
}

namespace db_shader_control {
inline constexpr Bits kZExportEnable{0}, kStencilTestValExportEnable{1}, kZOrder{4, 2}, kKillEnable{6};
inline constexpr Bits kMaskExportEnable{8}, kExecOnHierFail{9}, kExecOnNoop{10}, kDepthBeforeShader{12};
inline constexpr Bits kConservativeZExport{13, 2}, kPreShaderDepthCoverageEnable{23};
inline constexpr uint32_t kLateZ = 0, kEarlyZThenLateZ = 1;
inline constexpr uint32_t kExportAnyZ = 0, kExportLessThanZ = 1, kExportGreaterThanZ = 2;
}  // namespace db_shader_control

// The values of SPI_SHADER_Z_FORMAT. The channels are depth, stencil, sample mask and the first colour's alpha.
enum class ZFormat : uint32_t { zero = 0, r32 = 1, gr32 = 2, ar32 = 3, abgr_uint16 = 7, abgr32 = 9 };

}  // namespace vkgraft::radv::reg
