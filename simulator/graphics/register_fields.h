// The fields of the registers that a draw reads. Where a field is one of a row, it is the first: see Field::nth.
#pragma once

#include "simulator/graphics/register_map.h"
#include "simulator/wave/wave.h"

namespace vkgraft::simulator::graphics {

// Assembling primitives
constexpr Field kTopology{VGT_PRIMITIVE_TYPE, 0, 6};
constexpr Field kIndexType{VGT_INDEX_TYPE, 0, 2};
constexpr Field kRestarts{GE_MULTI_PRIM_IB_RESET_EN, 0, 1};
constexpr Field kRestartMatchesAllBits{GE_MULTI_PRIM_IB_RESET_EN, 1, 1};
constexpr Field kProvokingVertexIsExclusive{VGT_PRIMITIVEID_EN, 2, 1};
constexpr Field kProvokesLast{PA_SU_SC_MODE_CNTL, 19, 1};
constexpr PerGeneration<Field> kSubgroupVertices{{VGT_GS_ONCHIP_CNTL, 0, 11}, {GE_CNTL, 9, 9}};
constexpr PerGeneration<Field> kSubgroupPrimitives{{VGT_GS_ONCHIP_CNTL, 11, 11}, {GE_CNTL, 0, 9}};

// These lie alike in the RSRC2 registers of both stages.
constexpr Field kHasScratch{SPI_SHADER_PGM_RSRC2_GS, 0, 1};
constexpr Field kUserSgprsLow{SPI_SHADER_PGM_RSRC2_GS, 1, 5};
constexpr Field kUserSgprsHigh{SPI_SHADER_PGM_RSRC2_GS, 27, 1};
constexpr Field kSharedVgprs{SPI_SHADER_PGM_RSRC2_GS, 28, 4};

// The vertex stage
constexpr Field kHasTessellation{VGT_SHADER_STAGES_EN, 2, 1};
constexpr Field kHasGeometryShader{VGT_SHADER_STAGES_EN, 5, 1};
constexpr Field kUsesNgg{VGT_SHADER_STAGES_EN, 13, 1};
constexpr Field kMeshLaunch{VGT_SHADER_STAGES_EN, 19, 2};
constexpr Field kVertexWave32{VGT_SHADER_STAGES_EN, 22, 1};
constexpr Field kPassthrough{VGT_SHADER_STAGES_EN, 25, 1};
constexpr Field kAllocatesWithoutMessage{VGT_SHADER_STAGES_EN, 26, 1};
constexpr Field kMostOutputVertices{GE_MAX_OUTPUT_PER_SUBGROUP, 0, 10};
constexpr PerGeneration<Field> kOutputPrimitive{{VGT_GS_OUT_PRIM_TYPE, 0, 6}, {VGT_GS_OUT_PRIM_TYPE_GFX11, 0, 6}};
constexpr Field kVertexWgpMode{SPI_SHADER_PGM_RSRC1_GS, 27, 1};
constexpr Field kLastPrimitiveVgpr{SPI_SHADER_PGM_RSRC1_GS, 29, 2};
constexpr Field kLastVertexVgpr{SPI_SHADER_PGM_RSRC2_GS, 16, 2};
constexpr Field kVertexLds{SPI_SHADER_PGM_RSRC2_GS, 19, 8};
constexpr Field kVertexComputeUnits{SPI_SHADER_PGM_RSRC3_GS, 0, 16};
constexpr Field kLateAllocation{SPI_SHADER_PGM_RSRC4_GS, 16, 7};
constexpr Field kPrimitiveExportFormat{SPI_SHADER_IDX_FORMAT, 0, 4};
constexpr Field kPositionFormat{SPI_SHADER_POS_FORMAT, 0, 4};  // For each position.
constexpr Field kLastVertexParameter{SPI_VS_OUT_CONFIG, 1, 5};
constexpr Field kHasNoParameters{SPI_VS_OUT_CONFIG, 7, 1};
constexpr Field kPrimitiveParameters{SPI_VS_OUT_CONFIG, 8, 5};
constexpr Field kClipDistances{PA_CL_VS_OUT_CNTL, 0, 8};
constexpr Field kCullDistances{PA_CL_VS_OUT_CNTL, 8, 8};
constexpr Field kUsesPointSize{PA_CL_VS_OUT_CNTL, 16, 1};
constexpr Field kUsesLayer{PA_CL_VS_OUT_CNTL, 18, 1};
constexpr Field kUsesViewport{PA_CL_VS_OUT_CNTL, 19, 1};
constexpr Field kHasMiscVector{PA_CL_VS_OUT_CNTL, 21, 1};
constexpr Field kDistanceVectors{PA_CL_VS_OUT_CNTL, 22, 2};
constexpr Field kUsesShadingRate{PA_CL_VS_OUT_CNTL, 28, 1};

// Clipping and set-up
constexpr Field kNearPlaneIsZero{PA_CL_CLIP_CNTL, 19, 1};
constexpr Field kDiscardsPrimitives{PA_CL_CLIP_CNTL, 22, 1};
constexpr Field kSkipsNearPlane{PA_CL_CLIP_CNTL, 26, 1};
constexpr Field kSkipsFarPlane{PA_CL_CLIP_CNTL, 27, 1};
constexpr Field kCullsFront{PA_SU_SC_MODE_CNTL, 0, 1};
constexpr Field kCullsBack{PA_SU_SC_MODE_CNTL, 1, 1};
constexpr Field kClockwiseIsFront{PA_SU_SC_MODE_CNTL, 2, 1};
constexpr Field kHasPolygonMode{PA_SU_SC_MODE_CNTL, 3, 1};
constexpr Field kFrontMode{PA_SU_SC_MODE_CNTL, 5, 2};
constexpr Field kBackMode{PA_SU_SC_MODE_CNTL, 8, 2};
constexpr Field kBiasesFront{PA_SU_SC_MODE_CNTL, 11, 1};
constexpr Field kBiasesBack{PA_SU_SC_MODE_CNTL, 12, 1};
constexpr Field kPointRadius{PA_SU_POINT_SIZE, 16, 16};
constexpr Field kLeastPointRadius{PA_SU_POINT_MINMAX, 0, 16};
constexpr Field kLargestPointRadius{PA_SU_POINT_MINMAX, 16, 16};
constexpr Field kLineRadius{PA_SU_LINE_CNTL, 0, 16};
constexpr Field kLinesAreRectangles{PA_SC_LINE_CNTL, 11, 1};
constexpr Field kStipplesLines{PA_SC_MODE_CNTL_0, 2, 1};
constexpr Field kBiasExponent{PA_SU_POLY_OFFSET_DB_FMT_CNTL, 0, 8};  // Signed.
constexpr Field kBiasIsForFloats{PA_SU_POLY_OFFSET_DB_FMT_CNTL, 8, 1};

// Rasterising. All corners of all scissors lie alike.
constexpr Field kScissorX{PA_SC_WINDOW_SCISSOR_TL, 0, 15};
constexpr Field kScissorY{PA_SC_WINDOW_SCISSOR_TL, 16, 15};
constexpr Field kUsesViewportScissors{PA_SC_MODE_CNTL_0, 1, 1};
constexpr Field kOverestimates{PA_SC_CONSERVATIVE_RASTERIZATION_CNTL, 0, 1};
constexpr Field kUnderestimates{PA_SC_CONSERVATIVE_RASTERIZATION_CNTL, 5, 1};
constexpr Field kLog2Samples{PA_SC_AA_CONFIG, 0, 3};
constexpr Field kPixelSampleMask{PA_SC_AA_MASK_X0Y0_X1Y0, 0, 16};            // For each pixel of a quad.
constexpr Field kSampleCoordinate{PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0, 0, 4};  // X and Y, for each sample.
constexpr Field kCentroidSample{PA_SC_CENTROID_PRIORITY_0, 0, 4};            // For each rank.

// The fragment stage
constexpr Field kShadesSamples{PA_SC_MODE_CNTL_1, 16, 1};
constexpr Field kLog2InvocationsPerPixel{DB_EQAA, 4, 3};
constexpr Field kLoadsProvokingVertex{SPI_SHADER_PGM_RSRC1_PS, 27, 1};
constexpr Field kFragmentLds{SPI_SHADER_PGM_RSRC2_PS, 8, 8};
constexpr Field kEnabledInputs{SPI_PS_INPUT_ENA, 0, 16};
constexpr Field kAllocatedInputs{SPI_PS_INPUT_ADDR, 0, 16};
constexpr Field kVertexAttributes{SPI_PS_IN_CONTROL, 0, 6};
constexpr Field kPrimitiveAttributes{SPI_PS_IN_CONTROL, 9, 5};
constexpr Field kFragmentWave32{SPI_PS_IN_CONTROL, 15, 1};
constexpr Field kPositionLocation{SPI_BARYC_CNTL, 16, 2};
constexpr Field kFrontFaceIsInteger{SPI_BARYC_CNTL, 24, 1};
constexpr Field kDepthExportFormat{SPI_SHADER_Z_FORMAT, 0, 4};
constexpr Field kColourExportFormat{SPI_SHADER_COL_FORMAT, 0, 4};  // For each export.
constexpr Field kExportsDepth{DB_SHADER_CONTROL, 0, 1};
constexpr Field kExportsStencil{DB_SHADER_CONTROL, 1, 1};
constexpr Field kAllowsEarlyTests{DB_SHADER_CONTROL, 4, 1};
constexpr Field kMayKill{DB_SHADER_CONTROL, 6, 1};
constexpr Field kAlphaGoesWithDepth{DB_SHADER_CONTROL, 7, 1};
constexpr Field kExportsMask{DB_SHADER_CONTROL, 8, 1};
constexpr Field kRunsIfHidden{DB_SHADER_CONTROL, 9, 1};
constexpr Field kRunsWithoutTargets{DB_SHADER_CONTROL, 10, 1};
constexpr Field kForbidsAlphaToCoverage{DB_SHADER_CONTROL, 11, 1};
constexpr Field kForcesEarlyTests{DB_SHADER_CONTROL, 12, 1};
constexpr Field kUsesInterlock{DB_SHADER_CONTROL, 16, 1};
constexpr Field kSeesTestedCoverage{DB_SHADER_CONTROL, 23, 1};
constexpr Field kAlphaToCoverage{DB_ALPHA_TO_MASK, 0, 1};
constexpr Field kAlphaThreshold{DB_ALPHA_TO_MASK, 8, 2};  // For each pixel of a quad.

// Of each attribute
constexpr Field kParameterSlot{SPI_PS_INPUT_CNTL_0, 0, 5};
constexpr Field kHasNoParameter{SPI_PS_INPUT_CNTL_0, 5, 1};
constexpr Field kDefaultAlphaIsOne{SPI_PS_INPUT_CNTL_0, 8, 1};
constexpr Field kDefaultColourIsOne{SPI_PS_INPUT_CNTL_0, 9, 1};
constexpr Field kIsFlat{SPI_PS_INPUT_CNTL_0, 10, 1};
constexpr Field kKeepsVertexOrder{SPI_PS_INPUT_CNTL_0, 11, 1};
constexpr Field kIsPerPrimitive{SPI_PS_INPUT_CNTL_0, 12, 1};  // From GFX11 on.
constexpr Field kIsPointCoordinate{SPI_PS_INPUT_CNTL_0, 17, 1};
constexpr Field kHoldsHalves{SPI_PS_INPUT_CNTL_0, 19, 1};

// The depth block
constexpr Field kClearsOrCopies{DB_RENDER_CONTROL, 0, 4};
constexpr Field kSkipsDepthClamp{DB_RENDER_OVERRIDE, 16, 1};
constexpr Field kStopsCounting{DB_COUNT_CONTROL, 0, 1};
constexpr Field kPassCounters{DB_COUNT_CONTROL, 8, 4};
constexpr Field kDepthFirstSlice{DB_DEPTH_VIEW, 0, 13};
constexpr Field kDepthLastSliceLow{DB_DEPTH_VIEW, 13, 11};
constexpr Field kDepthIsReadOnly{DB_DEPTH_VIEW, 24, 1};
constexpr Field kStencilIsReadOnly{DB_DEPTH_VIEW, 25, 1};
constexpr Field kDepthLevel{DB_DEPTH_VIEW, 26, 4};
constexpr Field kDepthLastSliceHigh{DB_DEPTH_VIEW, 30, 2};
constexpr Field kDepthLastX{DB_DEPTH_SIZE_XY, 0, 14};
constexpr Field kDepthLastY{DB_DEPTH_SIZE_XY, 16, 14};
constexpr Field kDepthFormat{DB_Z_INFO, 0, 2};
constexpr Field kDepthLog2Samples{DB_Z_INFO, 2, 2};
constexpr Field kDepthSwizzle{DB_Z_INFO, 4, 5};
constexpr Field kDepthLastLevel{DB_Z_INFO, 16, 4};
constexpr Field kHasHtile{DB_Z_INFO, 29, 1};
constexpr Field kHasStencil{DB_STENCIL_INFO, 0, 1};
constexpr Field kStencilSwizzle{DB_STENCIL_INFO, 4, 5};
constexpr Field kTestsStencil{DB_DEPTH_CONTROL, 0, 1};
constexpr Field kTestsDepth{DB_DEPTH_CONTROL, 1, 1};
constexpr Field kWritesDepth{DB_DEPTH_CONTROL, 2, 1};
constexpr Field kTestsDepthBounds{DB_DEPTH_CONTROL, 3, 1};
constexpr Field kDepthComparison{DB_DEPTH_CONTROL, 4, 3};
constexpr Field kBackHasOwnStencil{DB_DEPTH_CONTROL, 7, 1};
constexpr Field kFrontStencilComparison{DB_DEPTH_CONTROL, 8, 3};
constexpr Field kBackStencilComparison{DB_DEPTH_CONTROL, 20, 3};
constexpr Field kFrontStencilOp{DB_STENCIL_CONTROL, 0, 4};  // For a failure, a pass and a failed depth test.
constexpr Field kBackStencilOp{DB_STENCIL_CONTROL, 12, 4};

// The colour block
constexpr Field kColourMode{CB_COLOR_CONTROL, 4, 3};
constexpr Field kLogicOp{CB_COLOR_CONTROL, 16, 4};
constexpr Field kTargetChannels{CB_TARGET_MASK, 0, 4};  // For each target, like the next.
constexpr Field kShaderChannels{CB_SHADER_MASK, 0, 4};

// Of each colour target
constexpr Field kColourFirstSlice{CB_COLOR0_VIEW, 0, 13};
constexpr Field kColourLastSlice{CB_COLOR0_VIEW, 13, 13};
constexpr Field kColourLevel{CB_COLOR0_VIEW, 26, 4};
constexpr PerGeneration<Field> kColourFormat{{CB_COLOR0_INFO, 2, 5}, {CB_COLOR0_INFO, 0, 5}};
constexpr Field kColourNumeric{CB_COLOR0_INFO, 8, 3};
constexpr Field kColourSwap{CB_COLOR0_INFO, 11, 2};
constexpr PerGeneration<Field> kColourHasFmask{{CB_COLOR0_INFO, 14, 1}, {}};
constexpr PerGeneration<Field> kColourHasDcc{{CB_COLOR0_INFO, 28, 1}, {CB_COLOR0_FDCC_CONTROL, 22, 1}};
constexpr PerGeneration<Field> kColourLog2Samples{{CB_COLOR0_ATTRIB, 15, 2}, {CB_COLOR0_ATTRIB, 0, 2}};
constexpr PerGeneration<Field> kColourHasNoAlpha{{CB_COLOR0_ATTRIB, 17, 1}, {CB_COLOR0_ATTRIB, 2, 1}};
constexpr Field kColourLastY{CB_COLOR0_ATTRIB2, 0, 14};
constexpr Field kColourLastX{CB_COLOR0_ATTRIB2, 14, 14};
constexpr Field kColourLastLevel{CB_COLOR0_ATTRIB2, 28, 4};
constexpr Field kColourSwizzle{CB_COLOR0_ATTRIB3, 14, 5};
constexpr Field kFmaskSwizzle{CB_COLOR0_ATTRIB3, 19, 5};
constexpr Field kColourResourceType{CB_COLOR0_ATTRIB3, 24, 2};
constexpr Field kBlendEquation{CB_BLEND0_CONTROL, 0, 16};  // For colour, then for alpha.
constexpr Field kBlendsAlphaApart{CB_BLEND0_CONTROL, 29, 1};
constexpr Field kBlends{CB_BLEND0_CONTROL, 30, 1};
constexpr Field kSkipsLogicOp{CB_BLEND0_CONTROL, 31, 1};

constexpr uint32_t kVertexLdsGranule = 512;
constexpr PerGeneration<uint32_t> kFragmentLdsGranule{512, 1024};

// Of a shader whose RSRC2 register is given.
inline ScratchRing scratch_ring(const Registers& registers, uint32_t rsrc2) {
  return kHasScratch.in(rsrc2) != 0 ? read_scratch_ring(registers, SPI_TMPRING_SIZE, SPI_GFX_SCRATCH_BASE_LO)
                                    : ScratchRing{};
}
inline unsigned user_sgpr_count(uint32_t rsrc2) {
  return kUserSgprsLow.in(rsrc2) | kUserSgprsHigh.in(rsrc2) << kUserSgprsLow.count;
}

// Those of the vertices, then those of the primitives.
inline unsigned parameter_count(const Registers& registers) {
  if (registers.has(kHasNoParameters)) return 0;
  return registers.read(kLastVertexParameter) + 1 + registers.read(kPrimitiveParameters);
}

}  // namespace vkgraft::simulator::graphics
