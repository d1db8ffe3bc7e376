// Each strict check, on a wrong program and on the right one that differs from it in one place.

#include <gtest/gtest.h>

#include "tests/simulator/bench.h"

namespace vkgraft::test {
namespace {

struct Check {
  const char* name;
  std::string program;  // With an @ for the part that differs.
  const char* wrong;
  const char* right;
  const char* message;
  Header header;
};

const std::string kIndex = "v_lshlrev_b32 v1, 2, v0;";
const std::string kLoad = "buffer_load_dword v2, v1, s[4:7], 0 offen;";
const std::string kStore = ";buffer_store_dword v2, v1, s[4:7], 0 offen;";
const std::string kSetLds = kIndex + "ds_write_b32 v1, v0;";
const std::string kFlatScratch =
    "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s0; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s1;";
const std::string kScratchSetup = "s_add_u32 s0, s0, s8;" + kFlatScratch;
// Leaves a null image descriptor in s[8:15] and a sampler in s[16:19].
const std::string kImageSetup =
    "s_load_dwordx16 s[8:23], s[2:3], 0; s_waitcnt lgkmcnt(0); v_mov_b32 v3, 0; v_mov_b32 v4, 0;";
constexpr Header kTwoWaves{.invocations = 128, .wgp_mode = true};
constexpr Header kWithScratch{.scratch_bytes_per_wave = 1024};

void expect_caught(const std::vector<Check>& checks, const char* chip = "navi21") {
  for (const Check& check : checks) {
    const auto with = [&](const char* part) {
      return std::string(check.program).replace(check.program.find('@'), 1, part);
    };
    Bench bench(chip);
    const std::string message = bench.run(with(check.wrong), check.header);
    EXPECT_NE(message.find(check.message), std::string::npos) << check.name << ": " << message;
    EXPECT_EQ(bench.run(with(check.right), check.header), "") << check.name;
  }
}

TEST(Checks, MissingWaits) {
  expect_caught({
      {"buffer load", kIndex + kLoad + "@" + kStore, "", "s_waitcnt vmcnt(0)",
       "v2 is read before the wait for its load (vmcnt)"},
      {"count too high", kIndex + kLoad + "buffer_load_dword v3, off, s[4:7], 0; s_waitcnt vmcnt(@)" + kStore, "2", "1",
       "v2 is read"},
      {"overwritten result", kIndex + kLoad + "@; v_mov_b32 v2, 0", "", "s_waitcnt vmcnt(0)", "v2 is overwritten"},
      {"other lanes", kIndex + "s_mov_b64 exec, 3;" + kLoad + "s_mov_b64 exec, @; v_mov_b32 v2, 0", "6", "12",
       "v2 is overwritten"},
      {"across lanes", kIndex + "s_mov_b64 exec, 2;" + kLoad + "v_readlane_b32 s9, v2, @", "1", "0", "v2 is read"},
      {"LDS load", kSetLds + "ds_read_b32 v2, v1; s_waitcnt @" + kStore, "vmcnt(0)", "lgkmcnt(0)",
       "its load (lgkmcnt)"},
      {"scalar loads finish in any order",
       "s_load_dword s9, s[2:3], 0; s_load_dword s10, s[2:3], 4; s_waitcnt lgkmcnt(@); s_mov_b32 s11, s9", "1", "0",
       "s9 is read"},
      {"a scalar load does not count for LDS", kSetLds + "ds_read_b32 v2, v1; @; s_waitcnt lgkmcnt(1)" + kStore,
       "s_load_dword s9, s[2:3], 0", "ds_read_b32 v3, v1", "v2 is read"},
      {"scalar overwritten", "s_load_dword s9, s[2:3], 0; s_mov_b32 @, 0", "s9", "s10", "s9 is overwritten"},
      {"LDS after buffer", kSetLds + kLoad + "@", "ds_read_b32 v2, v1", "buffer_load_dword v2, off, s[4:7], 0",
       "v2 is overwritten"},
      {"buffer after LDS", kSetLds + "ds_read_b32 v2, v1; @;" + kLoad, "", "s_waitcnt lgkmcnt(0)", "v2 is overwritten"},
      {"sample after load",
       kIndex + kImageSetup + kLoad + "@; image_sample_lz v2, v[3:4], s[8:15], s[16:19] dmask:1 dim:2D", "",
       "s_waitcnt vmcnt(0)", "v2 is overwritten"},
      {"GDS operands", "s_movk_i32 m0, 256; v_mov_b32 v1, 0; ds_add_u32 v1, v0 gds; @; v_mov_b32 v0, 0", "",
       "s_waitcnt expcnt(0)", "(expcnt)"},
      {"exec after GDS", "s_movk_i32 m0, 256; v_mov_b32 v1, 0; ds_add_u32 v1, v0 gds; @; s_mov_b64 exec, 1", "",
       "s_waitcnt expcnt(0)", "exec is overwritten"},
      {"store before a barrier",
       kIndex + "v_mov_b32 v2, 1" + kStore + "@; s_barrier; v_xor_b32 v1, 256, v1;" + kLoad + "s_barrier", "",
       "s_waitcnt_vscnt null, 0", "(vscnt)", kTwoWaves},
      {"barrier", kSetLds + "@; s_barrier; v_xor_b32 v1, 256, v1; ds_read_b32 v2, v1", "", "s_waitcnt lgkmcnt(0)",
       "entered the barrier", kTwoWaves},
  });
}

TEST(Checks, AStoreToLdsMustLeaveItsWaveBeforeABarrier) {
  const std::string program = kSetLds + "@; s_barrier; v_xor_b32 v1, 256, v1; ds_read_b32 v2, v1";
  const char* const sent = "s_waitcnt_depctr 0xffe3";
  expect_caught({{"one compute unit", program, "", sent, "entered the barrier", {.invocations = 128}},
                 {"two compute units", program, sent, "s_waitcnt lgkmcnt(0)", "entered the barrier", kTwoWaves}});
}

TEST(Checks, UnwrittenValues) {
  const char* const stored = "the stored value in v2";
  expect_caught({
      {"VGPR", kIndex + "v_add_nc_u32 v2, 1, @" + kStore, "v9", "v0", stored},
      {"SGPR", kIndex + "s_lshl_b32 s9, @, 1; v_mov_b32 v2, s9" + kStore, "s20", "s6", stored},
      {"undeclared user SGPR",
       kIndex + "v_mov_b32 v2, @; global_store_dword v1, v2, s[2:3]",
       "s6",
       "s2",
       stored,
       {.user_sgprs = 4}},
      {"one lane", kIndex + "s_mov_b64 exec, @; v_mov_b32 v2, 1; s_mov_b64 exec, -1" + kStore, "-9", "-1", "lane 3"},
      {"high half", kIndex + "v_add_nc_u16 v2, v0, 1; @ v2, v1, s[4:7], 0 offen", "buffer_store_dword",
       "buffer_store_short", stored},
      {"mask", kIndex + "v_add_nc_u16 v2, v0, 1; v_and_b32 v2, @, v2" + kStore, "0x1ffff", "0xffff", stored},
      {"shift", kIndex + "v_add_nc_u16 v2, v0, 1; v_lshlrev_b32 v2, @, v2" + kStore, "15", "16", stored},
      {"select", kIndex + "s_mov_b64 vcc, @; v_cndmask_b32 v2, v9, v0, vcc" + kStore, "-2", "-1", stored},
      {"comparison", kIndex + "v_cmp_eq_u32 vcc, 5, @; v_cndmask_b32 v2, 0, v1, vcc" + kStore, "v9", "v0", stored},
      {"lane mask", kIndex + "s_andn2_b64 vcc, s[20:21], @; v_cndmask_b32 v2, 0, v1, vcc" + kStore, "2", "exec",
       stored},
      {"another lane",
       kIndex + "s_mov_b64 exec, 1; v_mov_b32 v3, 7; v_mov_b32 v2, v3 quad_perm:[@,0,0,0] fi:1" + kStore, "1", "0",
       stored},
      {"LDS word", kSetLds + "ds_read_b32 v2, v1 offset:@; s_waitcnt lgkmcnt(0)" + kStore, "4", "0", "lane 63"},
      {"through LDS", kIndex + "ds_write_b32 v1, @; ds_read_b32 v2, v1; s_waitcnt lgkmcnt(0)" + kStore, "v9", "v0",
       stored},
      {"through scratch",
       kIndex + kScratchSetup + "scratch_store_dword off, @, off; scratch_load_dword v2, off, off; s_waitcnt vmcnt(0)" +
           kStore,
       "v9", "v0", stored, kWithScratch},
      {"low half of an append",
       kSetLds +
           "s_waitcnt lgkmcnt(0); s_barrier; ds_append v3; s_waitcnt lgkmcnt(0); v_readlane_b32 s9, v3, @; v_mov_b32 "
           "v2, s9" +
           kStore,
       "0", "63", stored, kTwoWaves},
      {"address", "buffer_store_dword v0, @, s[4:7], 0 offen", "v9", "v0", "the address in v9"},
      {"loaded from it", kIndex + "buffer_load_dword v2, @, s[4:7], 0 offen; s_waitcnt vmcnt(0)" + kStore, "v9", "v1",
       stored},
      {"descriptor", "buffer_store_dword v0, off, @, 0", "s[8:11]", "s[4:7]", "the buffer descriptor depends"},
      {"exec", "v_cmpx_lt_u32 5, @; buffer_store_dword v0, off, s[4:7], 0", "v9", "v0", "exec depends"},
      {"branch", "s_cmp_eq_u32 @, 5; s_cbranch_scc1 end; end:", "s20", "s6", "the branch depends"},
  });
}

TEST(Checks, MoreThanTheHeaderDeclares) {
  expect_caught({
      {"VGPR", "v_mov_b32 @, 0", "v16", "v15", "v16 is beyond the 16 VGPRs"},
      {"VGPR pair in wave32",
       "v_lshlrev_b64 @, 1, 1",
       "v[7:8]",
       "v[6:7]",
       "v8 is beyond the 8 VGPRs",
       {.wave_size = 32, .vgprs = 8}},
      {"LDS", kIndex + "ds_write_b32 v1, v0 offset:@", "772", "768", "beyond the 1024 bytes"},
      {"scratch", kScratchSetup + "scratch_store_dword off, v0, off offset:@", "16", "12", "beyond the 16 bytes",
       kWithScratch},
      {"no scratch", "@", "scratch_store_dword off, v0, off", "", "declares no scratch"},
      {"scratch base unset",
       "s_add_u32 s0, s0, s8; @; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s1; scratch_store_dword off, v0, off", "",
       "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s0", "FLAT_SCRATCH was never set", kWithScratch},
      {"scratch offset forgotten", "@;" + kFlatScratch + "scratch_store_dword off, v0, off", "", "s_add_u32 s0, s0, s8",
       "not this wave's part", kWithScratch},
      {"wave size", kIndex + "v_cmp_lt_u32 vcc, 5, v0; @ ; v_cndmask_b32 v2, 0, v1, s[10:11]" + kStore,
       "s_mov_b32 s10, vcc_lo", "s_mov_b64 s[10:11], vcc", "lane 32"},
  });
}

TEST(Checks, AddressesAndCaches) {
  const std::string neighbour = "v_xor_b32 v3, 256, v1; buffer_load_dword v2, v3, s[4:7], 0 offen";
  expect_caught({
      {"unmapped", "v_mov_b32 v1, @; global_load_dword v2, v1, s[2:3]", "0x10000", "0xfffc",
       "read of unmapped address 0x110000"},
      {"scalar loads ignore exec", "s_mov_b64 exec, 0; s_mov_b64 s[2:3], 0; @", "s_load_dword s9, s[2:3], 0",
       "global_load_dword v2, v0, s[2:3]", "unmapped address 0"},
      {"typed fetch", "tbuffer_load_format_xyzw v[2:5], off, s[4:7], 0 format:[BUF_FMT_16_16_16_16_UNORM] offset:@",
       "2", "8", "wider than its alignment"},
      {"atomic", "buffer_atomic_add v0, off, s[4:7], 0 offset:@", "2", "4", "not aligned"},
      {"the other unit's cache",
       kIndex + neighbour +
           "; s_barrier; v_mov_b32 v4, 1; buffer_store_dword v4, v1, s[4:7], 0 offen; s_waitcnt_vscnt null, 0; "
           "s_barrier;" +
           neighbour + " @",
       "", "glc", "does not bypass the compute unit's cache", kTwoWaves},
      {"scalar cache",
       "s_load_dword s9, s[2:3], 0; buffer_store_dword v0, off, s[4:7], 0; s_waitcnt_vscnt null, 0; s_load_dword s10, "
       "s[2:3], 0 @",
       "", "glc", "does not bypass the scalar cache"},
  });
}

TEST(Checks, HazardsAndWhatIsNotModelled) {
  expect_caught({
      {"exec before a long image instruction",
       kImageSetup + "s_mov_b64 exec, 0; s_mov_b64 exec, -1; @; image_sample_d v2, [v3, v4, v3, v4, v3, v3], s[8:15], "
                     "s[16:19] dmask:1 dim:2D",
       "", "s_nop 0", "hazard"},
      {"unknown word", ".long @", "0xffffffff", "0xbf800000", "is not a known instruction"},
      {"constant bus", ".long 0xd76d0001, @", "0x00100602", "0x02000602", "illegal instruction"},
      {"opcode", "@", "s_sethalt 1", "s_nop 0", "not modelled"},
      {"export", "@", "exp null off, off, off, off done", "", "cannot export"},
      {"branch into an instruction", "s_branch @; v_mov_b32 v1, 0x12345", "1", "2", "does not land on an instruction"},
      {"past the end", "s_branch @", "1", "0", "past the end"},
      {"endless loop", "s_cmp_eq_u32 0, @; again: s_cbranch_scc1 again", "0", "1", "limit of 100000 instructions"},
  });
}

TEST(Checks, Gfx11Hazards) {
  const char* const wait = "s_waitcnt_depctr 0xfff";
  const std::string four = "v_nop; v_nop; v_nop; v_nop;";
  const std::string across_exec = "v_mov_b32 v1, 0; s_mov_b64 exec, -1; v_mov_b32 v2, 0;";
  const std::string mask = "s_mov_b64 s[10:11], 1; v_cndmask_b32 v1, 0, 1, s[10:11];";
  const std::string free = "; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS);";
  expect_caught(
      {
          {"transcendental", "v_rcp_f32 v1, v0; @; v_mov_b32 v2, v1", "", wait, "VALUTransUse"},
          {"five between", "v_rcp_f32 v1, v0;" + four + "v_nop; @; v_mov_b32 v2, v1", "s_nop 7", "v_nop",
           "VALUTransUse"},
          {"one more between", "v_rcp_f32 v1, v0; v_rcp_f32 v3, v0; @ v4, v0; v_mov_b32 v2, v1", "v_mov_b32",
           "v_rcp_f32", "VALUTransUse"},
          {"into an interpolation", "v_rcp_f32 v1, v0; @; v_interp_p2_f32 v2, v0, v1, v0", "", wait, "VALUTransUse"},
          {"into a pair",
           "v_rcp_f32 v1, v0; @; v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v1",
           "",
           wait,
           "VALUTransUse",
           {.wave_size = 32}},
          {"round a loop",
           "s_mov_b32 s9, 1; again: v_mov_b32 v2, v1; v_rcp_f32 v1, v0; @; s_sub_u32 s9, s9, 1; s_cbranch_scc0 again",
           "", wait, "VALUTransUse"},
          {"forwarding", across_exec + "@; v_add_f32 v3, v1, v2", "", wait, "VALUPartialForwarding"},
          {"forwarding, not of a kept half", across_exec + "v_fma_mixlo_f16 v1, v2, @, 0", "v1", "v0",
           "VALUPartialForwarding"},
          {"forwarding, four later", across_exec + four + "@; v_interp_p2_f32 v3, v1, v2, v2", "", "v_nop",
           "VALUPartialForwarding"},
          {"forwarding, two apart",
           "v_mov_b32 v1, 0; v_nop; v_nop; @; s_mov_b64 exec, -1; v_mov_b32 v2, 0; v_add_f32 v3, v1, v2", "", "v_nop",
           "VALUPartialForwarding"},
          {"mask, by the scalar ALU", mask + "s_mov_b64 s[10:11], 2; @; s_mov_b32 s12, s11", "",
           "s_waitcnt_depctr 0xfffe", "VALUMaskWrite"},
          {"mask, by the vector ALU", mask + "v_cmp_eq_u32 s[10:11], v0, v0; @; v_mov_b32 v2, s10",
           "s_waitcnt_depctr 0xfffd", "s_waitcnt_depctr 0xf1ff", "VALUMaskWrite"},
          {"mask, after another read", mask + "v_mov_b32 v2, @; s_mov_b64 s[10:11], 2; v_mov_b32 v2, s10", "v0", "s6",
           "VALUMaskWrite"},
          {"permlane", "v_cmpx_eq_u32 v0, v0; @; v_permlane64_b32 v1, v0", "s_nop 0", "v_nop", "VcmpxPermlane"},
          {"freeing", "@" + free, "", "s_nop 0", "needs an s_nop"},
          {"use after freeing", "s_nop 0" + free + "@", "v_mov_b32 v1, 0", "s_mov_b32 s9, 0", "after the wave freed"},
          {"freeing scratch", "scratch_store_b32 off, v0, off; @; s_nop 0" + free, "", "s_waitcnt_vscnt null, 0",
           "a store to scratch", kWithScratch},
      },
      "navi31");
}

TEST(Checks, Gfx11WaitsAndHeader) {
  expect_caught(
      {
          {"buffer load", kIndex + kLoad + "s_waitcnt @" + kStore, "lgkmcnt(0)", "vmcnt(0)", "v2 is read"},
          {"other lanes", kIndex + "s_mov_b64 exec, 3;" + kLoad + "s_mov_b64 exec, 12; @; v_mov_b32 v2, 0", "",
           "s_waitcnt vmcnt(0)", "v2 is overwritten"},
          {"answer to a message", "s_sendmsg_rtn_b64 s[10:11], sendmsg(MSG_RTN_GET_REALTIME); @; s_mov_b32 s9, s11", "",
           "s_waitcnt lgkmcnt(0)", "s11 is read"},
          {"scratch",
           "v_mov_b32 v1, 4; s_mov_b32 s9, @; scratch_store_b32 v1, v0, s9 offset:4",
           "4",
           "0",
           "beyond the 12 bytes",
           {.scratch_bytes_per_wave = 768}},
          {"no scratch offset", kIndex + "v_mov_b32 v2, @" + kStore, "s8", "s7", "the stored value", kWithScratch},
          {"an instruction of GFX10.3", ".long @", "0xc8000000, 0", "0xbf800000", "instruction"},
      },
      "navi31");
}

TEST(Checks, AFaultNamesItsInstructionAndKind) {
  Bench bench;
  EXPECT_EQ(bench.run("s_nop 0; v_mov_b32 v20, 0"),
            "v20 is beyond the 16 VGPRs that the shader declares\n"
            "  in wave 0 (wave64) of the compute shader at 0x200000, byte 0x4: v_mov_b32_e32 v20, 0");
  EXPECT_EQ(bench.fault, simulator::FaultKind::violation);
  bench.run("again: s_branch again");
  EXPECT_EQ(bench.fault, simulator::FaultKind::step_limit);
  EXPECT_EQ(bench.submit(packet(0xEE, {0})), "not modelled: packet 0xee");
  EXPECT_EQ(bench.fault, simulator::FaultKind::unmodelled);
}

}  // namespace
}  // namespace vkgraft::test
