// Each case spoils a good draw in one way that would hang a GPU or draw garbage, and must be stopped for that reason.
#include <gtest/gtest.h>

#include <vector>

#include "simulator/graphics/register_map.h"
#include "tests/simulator/graphics/rig.h"

namespace vkgraft::test {
namespace {

using namespace simulator::graphics;

struct Setting {
  uint32_t address;
  unsigned first, count;
  uint32_t value;
};

struct Case {
  const char* name;
  std::vector<std::pair<std::string, std::string>> edits;
  std::vector<Setting> fields;
  const char* reason;
  const char* chip = "navi21";
};

const std::string kAllocate = "s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)";
const std::string kPosition = "exp pos0 v1, v2, v3, v4 done";
const std::string kPack = "v_cvt_pkrtz_f16_f32 v3, v2, v2";
const std::string kColour = "exp mrt0 v3, v3, v3, v3 done compr vm";
const std::string kSample = R"(
  v_mov_b32 v4, v0
  v_mov_b32 v5, v1
  image_sample v2, v[4:5], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
  s_waitcnt vmcnt(0)
)";
const std::string kRingStore = "buffer_store_b64 v[6:7], v5, s[8:11], s5 idxen";
const std::string kRingWait = "s_waitcnt_vscnt null, 0";
const std::string kLoad = "lds_param_load v6, attr0.x wait_vdst:15";
const std::string kGfx11Colour = "exp mrt0 v3, v3, off, off done";
constexpr const char* kGfx11 = "navi31";
// Blends as source times second source.
const std::vector<Setting> kDualSource = {{CB_BLEND0_CONTROL, 0, 31, 13 | 1 << 30},
                                          {SPI_SHADER_COL_FORMAT, 0, 8, 0x44}};
constexpr Setting kMayKill{DB_SHADER_CONTROL, 6, 1, 1};
constexpr Setting kCutQuads{PA_SC_WINDOW_SCISSOR_TL, 0, 15, 1};

const Case kCases[] = {
    {"NoAllocation", {{kAllocate, ""}}, {}, "before GS_ALLOC_REQ"},
    {"NothingButTheEnd", {{kAllocate, "s_endpgm"}}, {}, "ended without GS_ALLOC_REQ"},
    {"TwoAllocations", {{kAllocate, kAllocate + "\n" + kAllocate}}, {}, "sent twice"},
    {"AllocationOfOtherCounts", {{"0x1003", "0x3001"}}, {}, "asks for 1 vertices and 3 primitives"},
    {"PassthroughOfALaterChip", {{kAllocate, ""}}, {{VGT_SHADER_STAGES_EN, 26, 1, 1}}, "not available on this chip"},

    {"NoPrimitive", {{"exp prim v0, off, off, off done", ""}}, {}, "exported no primitive"},
    {"PrimitiveNotDone", {{"off, off, off done", "off, off, off"}}, {}, "marked done"},
    {"PrimitiveOfAMissingVertex", {{"exp prim", "v_mov_b32 v0, 3\nexp prim"}}, {}, "names vertex 3 of 3"},
    {"PositionNotDone", {{kPosition, "exp pos0 v1, v2, v3, v4"}}, {}, "must be marked done"},
    {"VertexLeftOut", {{"exec, 7", "exec, 3"}}, {}, "thread 2 exported 0 of 1 positions"},
    {"PositionBeyondTheFormat",
     {{kPosition, kPosition + "\nexp pos1 v1, v2, v3, v4 done"}},
     {},
     "none of the 1 positions"},
    {"PositionCountsDisagree", {}, {{PA_CL_VS_OUT_CNTL, 21, 1, 1}}, "PA_CL_VS_OUT_CNTL has 2"},
    {"ParameterBeyondTheCount", {{"param0", "param1"}}, {}, "has room for 1"},
    {"ExportWithNoLane", {{"exec, 7", "exec, 0"}}, {}, "no active lane"},
    {"UnwrittenPosition", {{"v_mov_b32 v3, 0", ""}}, {}, "unwritten value as its position"},
    {"InstanceIdNotLoaded", {{"v_mov_b32 v3, 0", "v_mov_b32 v3, v8"}}, {}, "unwritten value as its position"},

    {"ColourNotDone", {{"done compr", "compr"}}, {}, "without an export marked done"},
    {"NoValidMask", {{"compr vm", "compr"}}, {}, "valid mask"},
    {"ColourNotPacked", {{"compr vm", "vm"}}, {}, "not compressed"},
    {"ColourBeyondTheFormats", {{"mrt0", "mrt1"}}, {}, "target 1 has no format"},
    {"ColourMissing", {{kColour, "exp null off, off, off, off done vm"}}, {}, "does not export channel 0"},
    {"DepthMissing", {}, {{DB_SHADER_CONTROL, 0, 1, 1}, {SPI_SHADER_Z_FORMAT, 0, 4, 1}}, "of export target 8"},
    {"DiscardNotDeclared", {{kPack, kPack + "\ns_mov_b64 exec, 5"}}, {}, "does not enable it"},
    {"DiscardWithoutNullExport", {{kColour, "s_mov_b64 exec, 0"}}, {kMayKill}, "without an export marked done"},
    {"DiscardWithoutExportSpace", {{kColour, ""}}, {kMayKill, {SPI_SHADER_COL_FORMAT, 0, 4, 0}}, "for its null export"},
    {"ParameterNeverExported", {{"exp param0 v4, v4, v4, v4", ""}}, {}, "exports an unwritten value"},

    {"LateAllocationWithScratch", {}, {{SPI_SHADER_PGM_RSRC2_GS, 0, 1, 1}}, "that uses scratch"},
    {"LateAllocationOnEveryCu", {}, {{SPI_SHADER_PGM_RSRC3_GS, 0, 16, 0xffff}}, "off CU 1"},
    {"WgpMode", {}, {{SPI_SHADER_PGM_RSRC1_GS, 27, 1, 1}}, "WGP mode"},

    {"NoBarycentrics", {}, {{SPI_PS_INPUT_ENA, 0, 16, 0x100}, {SPI_PS_INPUT_ADDR, 0, 16, 0x100}}, "no barycentric"},
    {"WWithoutPerspective", {}, {{SPI_PS_INPUT_ENA, 0, 16, 0x820}, {SPI_PS_INPUT_ADDR, 0, 16, 0x820}}, "position W"},
    {"InputWithoutRegisters", {}, {{SPI_PS_INPUT_ENA, 8, 1, 1}}, "SPI_PS_INPUT_ADDR lacks"},
    {"InputNotEnabled", {}, {{SPI_PS_INPUT_ADDR, 0, 1, 1}}, "exports an unwritten value"},
    {"AttributeNotDeclared", {}, {{SPI_PS_IN_CONTROL, 0, 6, 0}}, "declares 0"},
    {"WrongPrimitiveMask", {{"m0, s12", "m0, 0"}}, {}, "primitive mask"},
    {"UserSgprsUnderstated", {}, {{SPI_SHADER_PGM_RSRC2_PS, 1, 5, 11}}, "unwritten"},
    {"VgprsUnderstated", {}, {{SPI_SHADER_PGM_RSRC1_GS, 0, 6, 0}}, "beyond the 4 VGPRs"},

    {"ExecChangedUnderAnExport", {{"s_waitcnt expcnt(0)", ""}}, {}, "exp"},
    {"ExportSourceOverwritten", {{kPosition, kPosition + "\nv_mov_b32 v1, 0"}}, {}, "v1"},
    {"SampleNotWaitedFor", {{kPack, kSample + kPack}, {"s_waitcnt vmcnt(0)", ""}}, {}, "v2"},
    {"SampleWithoutHelperLanes", {{kPack, kSample + kPack}}, {kCutQuads}, "exports an unwritten value"},
    {"SampleThroughAnotherDescriptor",
     {{kPack, kSample + kPack}, {"s[0:7]", "s[4:11]"}},
     {{SPI_SHADER_USER_DATA_PS_0 + 20, 20, 9, 56}},
     "not an image descriptor"},
    {"ScatteredSampleRightAfterExec",
     {{kPack,
       "s_mov_b64 s[20:21], exec\ns_mov_b64 exec, 0\ns_mov_b64 exec, s[20:21]\n"
       "image_sample_d v2, [v0, v1, v1, v0, v0, v1], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D\n"
       "s_waitcnt vmcnt(0)\n" +
           kPack}},
     {},
     "exec"},

    {"Tessellation", {}, {{VGT_SHADER_STAGES_EN, 2, 1, 1}}, "tessellation"},
    {"CompressedTarget", {}, {{CB_COLOR0_INFO, 28, 1, 1}}, "DCC"},

    {"Gfx11AllocationInPassthrough", {{"m0, 0x1003", "m0, 0x1003;" + kAllocate}}, {}, "allocates without it", kGfx11},
    {"Gfx11NoAllocation", {}, {{VGT_SHADER_STAGES_EN, 26, 1, 0}}, "before GS_ALLOC_REQ", kGfx11},
    {"Gfx11LateAllocationWithScratch", {}, {{SPI_SHADER_PGM_RSRC2_GS, 0, 1, 1}}, "that uses scratch", kGfx11},
    {"Gfx11ParameterExport", {{kRingWait, ".long 0xf800020f, 0x04040404"}}, {}, "instruction", kGfx11},
    {"RingStoreNotWaitedFor", {{kRingWait, ""}}, {}, "before the wait for the stores to the attribute ring", kGfx11},
    {"RingStoreAfterThePosition", {{kPosition, kPosition + ";" + kRingStore}}, {}, "stored after the position", kGfx11},
    {"RingStoreMissing", {{kRingStore, ""}}, {}, "exports an unwritten value", kGfx11},
    {"RingStoreOfGarbage", {{"v_mov_b32 v6, 1.0", ""}}, {}, "exports an unwritten value", kGfx11},
    {"RingOffsetNotMasked", {{"s_and_b32 s5, s5, 0x7fff", ""}}, {}, "misses the subgroup's part", kGfx11},
    {"RingOffsetForgotten", {{"s5 idxen", "0 idxen"}}, {}, "misses the subgroup's part", kGfx11},
    {"RingWithoutParameters", {}, {{SPI_VS_OUT_CONFIG, 7, 1, 1}}, "of 0 parameters", kGfx11},
    {"PrimitiveParameterAfterThePrimitive",
     {{"s5 idxen", "s5 idxen offset:16"}},
     {{SPI_VS_OUT_CONFIG, 8, 5, 1}, {SPI_SHADER_USER_DATA_GS_0 + 4, 16, 14, 32}},
     "stored after the primitive",
     kGfx11},
    {"ParameterLoadNotWaitedFor",
     {{"wait_exp:0", "wait_exp:1"}},
     {},
     "v6 is read before the wait for its load (expcnt)",
     kGfx11},
    {"ParameterLoadWithoutPrimitiveMask", {{"m0, s12", "m0, 0"}}, {}, "primitive mask", kGfx11},
    {"ParametersCopiedWithoutHelperLanes",
     {{kLoad, "lds_param_load v7, attr0.x; s_waitcnt expcnt(0); v_mov_b32 v6, v7"}},
     {kCutQuads},
     "exports an unwritten value",
     kGfx11},
    {"ParameterLoadAfterAluUse", {{kLoad, "v_mov_b32 v7, v6;" + kLoad}}, {}, "LdsDirectVALU", kGfx11},
    {"ParameterLoadAfterInterpolation", {{kPack, kLoad + ";" + kPack}}, {}, "LdsDirectVALU", kGfx11},
    {"ParameterLoadCountsPastATranscendental",
     {{kLoad, "v_mov_b32 v7, v6; v_rcp_f32 v8, v0;" + kLoad}, {"wait_vdst:15", "wait_vdst:1"}},
     {},
     "LdsDirectVALU",
     kGfx11},
    {"ParameterLoadAfterMemoryUse", {{kLoad, "ds_swizzle_b32 v7, v6;" + kLoad}}, {}, "LdsDirectVMEM", kGfx11},
    {"Gfx11ColourNotDone", {{"off, off done", "off, off"}}, {}, "without an export marked done", kGfx11},
    {"Gfx11ColourNotPacked", {{"v3, off, off", "v3, v3, v3"}}, {}, "over two words", kGfx11},
    {"Gfx11ColourHalfMissing", {{"v3, v3, off", "v3, off, off"}}, {}, "channel 2", kGfx11},
    {"Gfx11DiscardNotDeclared", {{kPack, kPack + ";s_mov_b64 exec, 5"}}, {}, "does not enable it", kGfx11},
    {"Gfx11CoverageAlphaNotWithDepth",
     {{kGfx11Colour, "exp mrtz v2, off, off, off;" + kGfx11Colour}},
     {{DB_ALPHA_TO_MASK, 0, 1, 1}, {SPI_SHADER_Z_FORMAT, 0, 4, 9}},
     "channel 3 of export target 8",
     kGfx11},
    {"SecondSourceAsAColour",
     {{kGfx11Colour, "exp mrt1 v3, v3, off, off;" + kGfx11Colour}},
     kDualSource,
     "the dual-source targets",
     kGfx11},
    {"SecondDualSourceExportMissing", {{"mrt0", "dual_src_blend0"}}, kDualSource, "second dual-source export", kGfx11},
    {"DualSourcesWithoutHelperLanes",
     {{kGfx11Colour, "exp dual_src_blend0 v3, v3, off, off; exp dual_src_blend1 v3, v3, off, off done"}},
     {kDualSource[0], kDualSource[1], kCutQuads},
     "exports an unwritten value",
     kGfx11},
    {"Gfx11CompressedTarget", {}, {{CB_COLOR0_FDCC_CONTROL, 22, 1, 1}}, "DCC", kGfx11},
};

class WrongDraw : public testing::TestWithParam<const Case*> {};

TEST_P(WrongDraw, IsStopped) {
  Rig rig(GetParam()->chip);
  for (const auto& [from, to] : GetParam()->edits) rig.edit(from, to);
  for (const Setting& field : GetParam()->fields) rig.set_bits(field.address, field.first, field.count, field.value);
  const std::string message = rig.draw();
  // The lines after the first name the instruction.
  EXPECT_NE(message.substr(0, message.find('\n')).find(GetParam()->reason), std::string::npos) << message;
}

INSTANTIATE_TEST_SUITE_P(, WrongDraw, testing::Range(std::begin(kCases), std::end(kCases)),
                         [](const auto& info) { return info.param->name; });

TEST(GoodDraw, CoversTheTarget) {
  for (const simulator::Chip& chip : simulator::kChips) {
    SCOPED_TRACE(chip.name);
    Rig rig(chip.name);
    ASSERT_EQ(rig.draw(), "");
    EXPECT_EQ(rig.word(Rig::kTargetAddress), 0xffffffff);
    EXPECT_EQ(rig.gpu.counters.fragments, Rig::kSize * Rig::kSize);
  }
}

TEST(GoodDraw, LoadsParametersOnceTheirRegisterIsFree) {
  const std::string counted = "lds_param_load v6, attr0.x wait_vdst:1";
  for (const std::string& load :
       {"v_mov_b32 v7, v6; v_nop;" + counted, "v_mov_b32 v7, v6; s_waitcnt_depctr 0xfff;" + kLoad,
        "ds_swizzle_b32 v7, v6; v_nop;" + kLoad, "ds_swizzle_b32 v7, v6; s_waitcnt_depctr 0xffe3;" + kLoad}) {
    Rig rig(kGfx11);
    rig.edit(kLoad, load);
    rig.set_bits(kCutQuads.address, kCutQuads.first, kCutQuads.count, kCutQuads.value);
    EXPECT_EQ(rig.draw(), "") << load;
  }
}

// The first export is all ones and the second all zeros, so even pixels get 1 * 1 and odd ones 0 * 0.
TEST(GoodDraw, DualSourceExportsAreSwizzled) {
  Rig rig(kGfx11);
  rig.edit(kGfx11Colour,
           "v_mov_b32 v4, 0; exp dual_src_blend0 v3, v3, off, off; exp dual_src_blend1 v4, v4, off, off done");
  for (const Setting& field : kDualSource) rig.set_bits(field.address, field.first, field.count, field.value);
  ASSERT_EQ(rig.draw(), "");
  EXPECT_EQ(rig.word(Rig::kTargetAddress), 0xffffffff);
  EXPECT_EQ(rig.word(Rig::kTargetAddress + 4), 0u);
}

TEST(GoodDraw, SamplesWithHelperLanes) {
  Rig rig;
  rig.edit(kPack, "s_wqm_b64 exec, exec" + kSample + kPack);
  rig.set_bits(kCutQuads.address, kCutQuads.first, kCutQuads.count, kCutQuads.value);
  EXPECT_EQ(rig.draw(), "");
}

TEST(GoodDraw, SamplesLieWhereOnlyFmaskFindsThem) {
  Rig rig;
  rig.set_bits(PA_SC_AA_CONFIG, 0, 3, 2);
  rig.set_bits(PA_SC_AA_MASK_X0Y0_X1Y0, 0, 16, 1);
  rig.set_bits(CB_COLOR0_ATTRIB, 15, 2, 2);
  rig.set_bits(CB_COLOR0_INFO, 14, 1, 1);
  rig.registers.set(CB_COLOR0_FMASK, Rig::kSpareAddress >> 8);
  ASSERT_EQ(rig.draw(), "");
  const unsigned place = rig.word(Rig::kSpareAddress) & 3;
  EXPECT_EQ(rig.word(Rig::kTargetAddress), 0u);
  EXPECT_EQ(rig.word(Rig::kTargetAddress + 4 * place), 0xffffffff);
}

}  // namespace
}  // namespace vkgraft::test
