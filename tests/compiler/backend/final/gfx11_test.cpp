// Waits, hazards, delays, pairs and encodings on GFX11.
#include <gtest/gtest.h>

#include <random>

#include "compiler/backend/final/check.h"
#include "compiler/isa/decode.h"
#include "compiler/isa/encode.h"
#include "tests/compiler/backend/final/programs.h"

namespace vkgraft::test {
namespace {

using namespace isa;
using backend::FinalOptions;
using backend::make_branch;
using enum Opcode;
using Steps = std::vector<Instruction>;

std::string text_of(const Blocks& blocks, const FinalOptions& options = kInOrder, unsigned wave_size = 64) {
  return listing_of(program_of(blocks, wave_size, kGfx11), options);
}

bool contains(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

Steps operator+(Steps first, const Steps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Two ways to compute a VGPR from two others, which every rule must treat alike.
using Maker = Instruction (*)(unsigned result, unsigned a, unsigned b);
Instruction add(unsigned result, unsigned a, unsigned b) { return make(v_add_f32, {vgpr(result)}, {vgpr(a), vgpr(b)}); }
Instruction interpolate(unsigned result, unsigned a, unsigned b) {
  return make(v_interp_p10_f32, {vgpr(result)}, {vgpr(a), vgpr(b), vgpr(a)});
}

Instruction reciprocal(unsigned result, unsigned a) { return make(v_rcp_f32, {vgpr(result)}, {vgpr(a)}); }
Instruction parameter(unsigned result) { return make(lds_param_load, {vgpr(result)}); }
Instruction select_by(Operand mask) {
  Instruction select = make(v_cndmask_b32, {vgpr(40)}, {vgpr(41), vgpr(42), mask});
  select.encoding = Format::vop3;
  return select;
}
Instruction compare_into(Operand mask) {
  Instruction comparison = make(v_cmp_eq_u32, {mask}, {vgpr(41), vgpr(42)});
  comparison.encoding = Format::vop3;
  return comparison;
}
Instruction set_mask(Operand mask) { return make(s_mov_b64, {mask}, {sgpr(30, 2)}); }
Instruction narrow_exec() { return make(v_cmpx_eq_u32, {}, {vgpr(41), vgpr(42)}); }
Instruction permute() { return make(v_permlane64_b32, {vgpr(43)}, {vgpr(44)}); }

// `cause` directly before `victim` is the hazard of that name, or none if the name is null.
struct Case {
  const char* hazard;
  Steps cause;
  Steps victim;
  const char* remedy;
};

std::vector<Case> cases_with(Maker op) {
  const auto others = [op](unsigned count) { return Steps(count, op(50, 51, 52)); };
  const Operand mask = sgpr(20, 2);
  const Steps lanes_on = {set_mask(exec(64))};
  const Steps read_mask = {make(v_mov_b32, {vgpr(45)}, {sgpr(21)})};
  constexpr const char* kDrain = "s_waitcnt_depctr 0xfff;";
  return {
      {"VALUTransUse", {reciprocal(0, 1)}, {op(2, 3, 0)}, kDrain},
      {"VALUTransUse", Steps{reciprocal(0, 1), reciprocal(4, 1)} + others(4), {op(2, 0, 3)}, kDrain},
      {nullptr, Steps{reciprocal(0, 1)} + others(6), {op(2, 0, 3)}, kDrain},
      {nullptr, {reciprocal(0, 1), reciprocal(4, 1), reciprocal(5, 1)}, {op(2, 0, 3)}, kDrain},
      {nullptr, {reciprocal(0, 1), buffer_store(9)}, {op(2, 0, 3)}, kDrain},

      {"VALUPartialForwarding", {op(0, 8, 9)}, lanes_on + Steps{op(1, 8, 9), op(2, 0, 1)}, kDrain},
      {"VALUPartialForwarding", Steps{op(0, 8, 9)} + others(1) + lanes_on + others(1) + Steps{op(1, 8, 9)},
       others(4) + Steps{op(2, 1, 0)}, kDrain},
      {nullptr, Steps{op(0, 8, 9)} + others(3) + lanes_on, {op(1, 8, 9), op(2, 0, 1)}, kDrain},
      {nullptr, Steps{op(0, 8, 9)} + lanes_on + Steps{op(1, 8, 9)} + others(5), {op(2, 0, 1)}, kDrain},
      {nullptr, Steps{op(0, 8, 9)} + lanes_on, {op(0, 8, 9), op(2, 0, 1)}, kDrain},

      {"LdsDirectVALU", {op(2, 0, 1)}, {parameter(0)}, "wait_vdst:0"},
      {"LdsDirectVALU", {op(0, 2, 1)}, {reciprocal(4, 5), parameter(0)}, "wait_vdst:0"},
      {"LdsDirectVALU", Steps{reciprocal(4, 0)} + others(1), {parameter(0)}, "wait_vdst:0"},
      {nullptr, {op(2, 0, 1)}, others(15) + Steps{parameter(0)}, "wait_vdst:0"},

      {"LdsDirectVMEM", {buffer_store(0)}, {parameter(0)}, "s_waitcnt_depctr 0xffe3"},
      {"LdsDirectVMEM", {lds_read(0)}, {parameter(99)}, "s_waitcnt_depctr 0xffe3"},
      {nullptr, Steps{buffer_store(0)} + others(1), {parameter(0)}, "s_waitcnt_depctr"},

      {"VALUMaskWrite", {select_by(mask), set_mask(mask)}, read_mask, "s_waitcnt_depctr 0xfffe"},
      {"VALUMaskWrite",
       Steps{select_by(mask)} + others(9),
       {set_mask(mask), make(s_mov_b32, {sgpr(9)}, {sgpr(20)})},
       "s_waitcnt_depctr 0xfffe"},
      {"VALUMaskWrite", Steps{select_by(mask), compare_into(mask)} + others(1), read_mask, "s_waitcnt_depctr 0xf1ff"},
      {"VALUMaskWrite", {select_by(vcc(64)), compare_into(vcc(64))}, {select_by(vcc(64))}, "s_waitcnt_depctr 0xfffd"},
      {nullptr, Steps{select_by(mask)} + read_mask + Steps{set_mask(mask)}, read_mask, "s_waitcnt_depctr"},

      {"VcmpxPermlane", {narrow_exec()}, {permute()}, "v_nop"},
      {nullptr, Steps{narrow_exec()} + others(1), {permute()}, "v_nop"},
  };
}

TEST(Gfx11Hazards, AreNamedByTheCheckerAndResolvedOnEveryPath) {
  for (const Maker op : {add, interpolate}) {
    for (const Case& one : cases_with(op)) {
      const Steps straight = one.cause + one.victim + Steps{end()};
      const std::string verdict = check(straight, kGfx11);
      const std::string text = text_of({straight});
      SCOPED_TRACE(text);
      EXPECT_EQ(verdict.substr(0, verdict.find(':')), one.hazard != nullptr ? one.hazard : "");
      EXPECT_TRUE(text.ends_with("s_endpgm"));
      EXPECT_EQ(contains(text, one.remedy), one.hazard != nullptr);
      if (one.hazard == nullptr) continue;

      // The long way round is harmless; the short one is a taken branch, or the edge of a loop.
      const Steps harmless = Steps(16, make(v_mov_b32, {vgpr(60)}, {sgpr(0)}));
      const Blocks skip = {one.cause + Steps{make_branch(s_cbranch_execnz, 2)}, harmless, one.victim + Steps{end()}};
      const Blocks loop = {{}, one.victim + harmless + one.cause + Steps{make_branch(s_cbranch_execnz, 1)}, {end()}};
      for (const std::string& across : {text_of(skip), text_of(loop)}) {
        EXPECT_TRUE(across.ends_with("s_endpgm") && contains(across, one.remedy)) << across;
      }
    }
  }
}

TEST(Gfx11Hazards, AParameterLoadWaitsOnlyForWhatUsesItsRegister) {
  for (const Maker op : {add, interpolate}) {
    Steps steps = {op(2, 0, 1), op(3, 4, 5), op(6, 4, 5), parameter(0), end()};
    EXPECT_TRUE(contains(text_of({steps}), "wait_vdst:2"));
    steps[3].modifiers.wait_vdst = 3;
    EXPECT_NE(check(steps, kGfx11), "");
  }
}

TEST(Gfx11Hazards, OfWave64AreNoneInWave32) {
  const Steps run = {select_by(sgpr(20)),
                     make(s_mov_b32, {sgpr(20)}, {sgpr(30)}),
                     select_by(sgpr(20)),
                     make(s_mov_b32, {exec(32)}, {sgpr(30)}),
                     add(1, 8, 9),
                     add(2, 40, 1),
                     end()};
  const std::string text = text_of({run}, kInOrder, 32);
  EXPECT_TRUE(text.ends_with("s_endpgm") && !contains(text, "depctr")) << text;
}

TEST(Gfx11Hazards, AreAllOverAtTheJumpToAnEpilog) {
  const Instruction jump = make(s_setpc_b64, {}, {sgpr(2, 2)});
  EXPECT_NE(check({reciprocal(0, 1), jump}, kGfx11), "");
  EXPECT_NE(check({select_by(vcc(64)), jump}, kGfx11), "");
  EXPECT_TRUE(text_of({{reciprocal(0, 1), jump}}).ends_with("s_waitcnt_depctr 0xfff; s_setpc_b64 s[2:3]"));
  EXPECT_TRUE(text_of({{select_by(vcc(64)), jump}}).ends_with("v_cmp_eq_u32_e64 null, s2, 0; s_setpc_b64 s[2:3]"));
}

TEST(Gfx11Hazards, AWaitWithinTheAddressOfConstantDataIsCounted) {
  const Operand address = sgpr(20, 2);
  backend::FinalProgram program =
      program_of({{select_by(address), make(s_getpc_b64, {address}, {}, {.imm = backend::kAddressesConstantData}),
                   make(s_add_u32, {sgpr(20)}, {sgpr(20), kLiteral}, {}, 4), end()}},
                 64, kGfx11);
  const uint32_t data[] = {11, 22};
  program.constant_data = data;
  const backend::MachineCode code = backend::finalise(program, {.peephole = false, .validate = true});
  const std::vector<Decoded> all = decode_all(std::span(code.words).first(code.exec_words), 64, kGfx11);
  ASSERT_EQ(all.at(2).instruction.opcode, s_waitcnt_depctr);
  EXPECT_EQ(code.words.at(all[2].offset + all[all.size() - 2].instruction.literal / 4), 22U);
}

TEST(Gfx11Waits, InterpolationWaitsForItsParameters) {
  const Steps run = {parameter(2), parameter(3),         parameter(4), interpolate(5, 2, 0),
                     copy(6, 3),   interpolate(7, 4, 0), end()};
  EXPECT_TRUE(contains(text_of({run}),
                       "v_interp_p10_f32 v5, v2, v0, v2 wait_exp:2; s_waitcnt expcnt(1); v_mov_b32_e32 v6, v3; "
                       "v_interp_p10_f32 v7, v4, v0, v4 wait_exp:0"));
  FinalOptions separate = kInOrder;
  separate.built_in_waits = false;
  EXPECT_TRUE(contains(text_of({run}, separate), "s_waitcnt expcnt(2); v_interp_p10_f32 v5, v2, v0, v2 wait_exp:7"));
  EXPECT_TRUE(contains(check(run, kGfx11), "does not wait for 'lds_param_load v2"));
  EXPECT_TRUE(contains(text_of({{buffer_load(0), interpolate(5, 2, 0), end()}}), "vmcnt(0); v_interp"));
  EXPECT_TRUE(contains(text_of({{make(s_sendmsg_rtn_b64, {sgpr(30, 2)}), set_mask(vcc(64)), end()}}), "lgkmcnt(0)"));
}

TEST(Gfx11Waits, VgprsAreFreedOnlyWhereThatHelpsAndIsSafe) {
  const auto frees = [](const Steps& run, bool vgprs_limit_waves = true) {
    backend::FinalProgram program = program_of({run + Steps{end()}}, 64, kGfx11);
    program.vgprs_limit_waves = vgprs_limit_waves;
    return listing_of(program).ends_with("s_nop 0x0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); s_endpgm");
  };
  const Instruction spill = make(scratch_store_dword, {}, {kOff, vgpr(0), kOff});
  EXPECT_TRUE(frees({buffer_store(0)}));
  EXPECT_FALSE(frees({buffer_store(0)}, false));
  EXPECT_FALSE(frees({copy(0, 1)}));
  EXPECT_FALSE(frees({buffer_store(0), export_of(0, ExportTarget::pos0)}));
  EXPECT_FALSE(frees({spill}));
  const Instruction message = make(s_sendmsg, {}, {}, {.imm = static_cast<uint16_t>(Message::dealloc_vgprs)});
  EXPECT_NE(check({buffer_store(0), message, end()}, kGfx11), "");
  EXPECT_NE(check({spill, make(s_nop), message, end()}, kGfx11), "");
}

TEST(Gfx11Branches, InterpolationMayRunWithNoLaneActive) {
  const auto keeps_skip = [](const Instruction& skipped) {
    return contains(text_of({{make_branch(s_cbranch_execz, 2)}, {skipped}, {end()}}), "s_cbranch_execz");
  };
  EXPECT_FALSE(keeps_skip(interpolate(5, 2, 0)));
  EXPECT_TRUE(keeps_skip(parameter(2)));
}

TEST(Gfx11Delays, AnnounceStallsTwoToAnInstruction) {
  FinalOptions options = kInOrder;
  options.alu_delays = true;
  for (const Maker op : {add, interpolate}) {
    const std::string text =
        text_of({{op(0, 8, 9), op(1, 8, 9), op(2, 0, 9), op(3, 8, 9), op(4, 3, 9), end()}}, options, 32);
    EXPECT_TRUE(contains(text, "s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(VALU_DEP_1)")) << text;
    EXPECT_FALSE(
        contains(text_of({Steps{op(0, 8, 9)} + Steps(4, op(1, 8, 9)) + Steps{op(2, 0, 9), end()}}, options), "delay"));
  }
}

TEST(Gfx11Pairs, AreFormedInWave32WhereTheBanksAllow) {
  const auto paired = [](const Steps& run, unsigned wave_size = 32) {
    return text_of({run + Steps{end()}}, {.alu_delays = false, .validate = true}, wave_size);
  };
  EXPECT_EQ(paired({add(0, 4, 5), add(1, 6, 7)}), "v_dual_add_f32 v0, v4, v5 :: v_dual_add_f32 v1, v6, v7; s_endpgm");
  EXPECT_EQ(paired({make(v_sub_f32, {vgpr(0)}, {vgpr(4), vgpr(5)}), copy(1, 8)}),
            "v_dual_subrev_f32 v0, v5, v4 :: v_dual_mov_b32 v1, v8; s_endpgm");
  EXPECT_EQ(paired({make(v_and_b32, {vgpr(0)}, {vgpr(1), vgpr(5)}), copy(1, 8)}),
            "v_dual_mov_b32 v1, v8 :: v_dual_and_b32 v0, v1, v5; s_endpgm");
  for (const Steps& apart : {Steps{add(0, 4, 5), add(2, 6, 7)}, Steps{add(0, 4, 8), add(1, 12, 16)},
                             Steps{add(0, 4, 5), add(1, 0, 7)}, Steps{add(0, 4, 5), interpolate(1, 6, 7)}}) {
    EXPECT_FALSE(contains(paired(apart), "::"));
  }
  EXPECT_FALSE(contains(paired({add(0, 4, 5), add(1, 6, 7)}, 64), "::"));
}

TEST(Gfx11Encodings, AreTheShortestThatFit) {
  const std::pair<Instruction, const char*> cases[] = {
      {make(v_add_f16, {vgpr(0)}, {vgpr(1), sgpr(2)}, {.opsel = 1 | kOpselResult}), "v_add_f16_e32 v0.h, s2, v1.h"},
      {make(v_add_f16, {vgpr(0)}, {sgpr(2), vgpr(1)}, {.opsel = 1}), "v_add_f16_e64 v0, s2, v1 op_sel:[1,0,0]"},
      {make(v_add_f16, {vgpr(128)}, {vgpr(2), vgpr(1)}), "v_add_f16_e64 v128, v2, v1"},
      {make(v_cvt_f32_f16, {vgpr(128)}, {vgpr(2)}, {.opsel = 1}), "v_cvt_f32_f16_e32 v128, v2.h"},
      {make(v_fma_f16, {vgpr(0)}, {vgpr(1), vgpr(2), vgpr(0)}, {.opsel = 4 | kOpselResult}),
       "v_fmac_f16_e32 v0.h, v1, v2"},
      {make(v_fma_f16, {vgpr(0)}, {vgpr(1), vgpr(2), vgpr(0)}, {.opsel = 4}),
       "v_fma_f16 v0, v1, v2, v0 op_sel:[0,0,1,0]"},
      {make(v_fma_f16, {vgpr(0)}, {kLiteral, vgpr(2), vgpr(3)}, {.opsel = 6}, 99), "v_fmamk_f16 v0, v2.h, 0x63, v3.h"},
      {make(v_fma_f16, {vgpr(0)}, {kLiteral, vgpr(200), vgpr(3)}, {}, 99), "v_fma_f16 v0, 0x63, v200, v3"},
      {make(v_add_f32, {vgpr(0)}, {vgpr(1), vgpr(2)}, {.clamp = true, .extension = Extension::dpp8}),
       "v_add_f32_e64_dpp v0, v1, v2 clamp dpp8:[0,0,0,0,0,0,0,0]"},
      {make(image_sample_d, {vgpr(0)}, {vgpr(9, 2), vgpr(7), vgpr(3, 2), vgpr(5), sgpr(8, 8), sgpr(0, 4)},
            {.dmask = 1, .dim = Dim::d2}),
       "image_sample_d v0, [v9, v10, v7, v3, v[4:5]], s[8:15], s[0:3] dmask:0x1 dim:SQ_RSRC_IMG_2D"},
  };
  for (const auto& [instruction, expected] : cases)
    EXPECT_EQ(text_of({{instruction, end()}}), expected + std::string("; s_endpgm"));
}

Blocks random_gfx11_program(std::mt19937& random, unsigned wave_size) {
  Blocks blocks(2 + random() % 8);
  const Opcode move_mask = wave_size == 64 ? s_mov_b64 : s_mov_b32;
  for (Steps& block : blocks) {
    for (unsigned count = random() % 9; count > 0; --count) {
      // Some registers are 64 apart, which the pass does not tell apart.
      const auto reg = [&] { return static_cast<unsigned>(random() % 5 + (random() % 8 == 0 ? 64 : 0)); };
      const Operand mask = random() % 2 == 0 ? vcc(wave_size) : sgpr(20, wave_size / 32);
      const Instruction choices[] = {add(reg(), reg(), reg()),
                                     add(reg(), reg(), reg()),
                                     interpolate(reg(), reg(), reg()),
                                     reciprocal(reg(), reg()),
                                     parameter(reg()),
                                     random() % 2 == 0 ? buffer_store(reg()) : lds_read(reg()),
                                     select_by(mask),
                                     compare_into(mask),
                                     make(move_mask, {mask}, {exec(wave_size)}),
                                     make(move_mask, {exec(wave_size)}, {mask}),
                                     narrow_exec(),
                                     permute()};
      block.push_back(choices[random() % std::size(choices)]);
    }
    if (random() % 2 == 0)
      block.push_back(make_branch(random() % 2 == 0 ? s_cbranch_execnz : s_cbranch_vccz, random() % blocks.size()));
  }
  blocks.push_back({random() % 8 != 0 ? end() : make(s_setpc_b64, {}, {sgpr(2, 2)})});
  return blocks;
}

// The pass is more careful than it has to be where paths meet and before an epilog, so not every wait is needed.
TEST(Gfx11Checker, AcceptsRandomProgramsButNotWithoutTheirWaits) {
  std::mt19937 random(11);
  unsigned removed = 0;
  unsigned rejected = 0;
  for (unsigned round = 0; round < 1500; ++round) {
    const unsigned wave_size = round % 4 == 0 ? 32 : 64;
    backend::FinalProgram program = program_of(random_gfx11_program(random, wave_size), wave_size, kGfx11);
    backend::MachineCode code = backend::finalise(program, {.schedule_alu = round % 3 != 0, .validate = true});
    ASSERT_EQ(code.error, "") << "round " << round;
    code.words.resize(code.exec_words);
    for (const Decoded& decoded : decode_all(code.words, wave_size, kGfx11)) {
      if (decoded.instruction.opcode != s_waitcnt_depctr && decoded.instruction.opcode != v_nop) continue;
      std::vector<uint32_t> without = code.words;
      encode(make(s_nop), &without[decoded.offset], kGfx11);
      ++removed;
      rejected += !backend::check_waits_and_hazards({without, wave_size, kGfx11}).empty();
    }
  }
  EXPECT_GT(removed, 1500U);
  EXPECT_GT(rejected, removed * 2 / 3);
}

}  // namespace
}  // namespace vkgraft::test
