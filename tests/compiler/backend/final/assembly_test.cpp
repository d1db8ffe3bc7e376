// Encodings, branches, scheduling and linking.
#include <gtest/gtest.h>

#include <random>

#include "compiler/isa/decode.h"
#include "tests/compiler/backend/final/programs.h"

namespace vkgraft::test {
namespace {

using namespace isa;
using backend::make_branch;
using enum Opcode;

TEST(Encodings, TheShortestIsChosen) {
  const Operand v0 = vgpr(0), v1 = vgpr(1), v2 = vgpr(2), s0 = sgpr(0), s1 = sgpr(1);
  const std::pair<Instruction, const char*> cases[] = {
      {make(v_sub_f32, {v0}, {v1, s0}), "v_subrev_f32_e32 v0, s0, v1"},
      {make(v_lshlrev_b32, {v0}, {v1, s0}), "v_lshlrev_b32_e64 v0, v1, s0"},
      {make(v_add_f32, {v0}, {v1, s0}, {.neg = 1}), "v_sub_f32_e32 v0, s0, v1"},
      {make(v_sub_f16, {v0}, {v1, v2}, {.neg = 2}), "v_add_f16_e32 v0, v1, v2"},
      {make(v_sub_f32, {v0}, {v1, v2}, {.neg = 1}), "v_sub_f32_e64 v0, -v1, v2"},
      {make(v_cmp_nlt_f32, {vcc(64)}, {v1, s0}), "v_cmp_ngt_f32_e32 vcc, s0, v1"},
      {make(v_cmp_lt_f32, {sgpr(2, 2)}, {v1, v2}), "v_cmp_lt_f32_e64 s[2:3], v1, v2"},
      {make(v_cndmask_b32, {v0}, {s0, v1, vcc(64)}), "v_cndmask_b32_e32 v0, s0, v1, vcc"},
      {make(v_cndmask_b32, {v0}, {v2, v1, sgpr(2, 2)}), "v_cndmask_b32_e64 v0, v2, v1, s[2:3]"},
      {make(v_fma_f32, {v0}, {v1, s0, v0}), "v_fmac_f32_e32 v0, s0, v1"},
      {make(v_fma_f32, {v0}, {v1, v2, v0}, {.neg = 1}), "v_fma_f32 v0, -v1, v2, v0"},
      {make(v_fma_f16, {v0}, {v1, v2, v0}), "v_fmac_f16_e32 v0, v1, v2"},
      {make(v_fma_f32, {v0}, {kLiteral, s0, v0}, {}, 99), "v_fmamk_f32 v0, s0, 0x63, v0"},
      {make(v_fma_f32, {v0}, {v1, s0, kLiteral}, {}, 99), "v_fmaak_f32 v0, s0, v1, 0x63"},
      {make(v_fma_f32, {v0}, {v1, kLiteral, s0}, {}, 99), "v_fma_f32 v0, v1, 0x63, s0"},
      {make(v_fma_f32, {v0}, {v1, kLiteral, kLiteral}, {}, 99), "v_fma_f32 v0, v1, 0x63, 0x63"},
      {make(v_pk_fma_f16, {v0}, {v1, v2, v0}, {.opsel_hi = kOpselHiPacked}), "v_pk_fmac_f16 v0, v1, v2"},
      {make(v_pk_fma_f16, {v0}, {v1, v2, v0}, {.opsel_hi = 6}), "v_pk_fma_f16 v0, v1, v2, v0 op_sel_hi:[0,1,1]"},
      {make(v_mov_b32, {v0}, {kLiteral}, {}, 0x80000000), "v_bfrev_b32_e32 v0, 1"},
      {make(s_mov_b32, {s0}, {kLiteral}, {}, -300), "s_movk_i32 s0, 0xfed4"},
      {make(s_mov_b32, {s0}, {kLiteral}, {}, 0xff00), "s_bfm_b32 s0, 8, 8"},
      {make(s_mov_b32, {s0}, {kLiteral}, {}, 0x8001), "s_mov_b32 s0, 0x8001"},
      {make(s_add_i32, {s0}, {s0, kLiteral}, {}, 300), "s_addk_i32 s0, 0x12c"},
      {make(s_add_i32, {s0}, {s1, kLiteral}, {}, 300), "s_add_i32 s0, s1, 0x12c"},
      {make(s_cselect_b32, {s0}, {kLiteral, s0}, {}, 300), "s_cmovk_i32 s0, 0x12c"},
      {make(s_cselect_b32, {s0}, {s0, kLiteral}, {}, 300), "s_cselect_b32 s0, s0, 0x12c"},
      {make(s_cmp_lt_u32, {}, {kLiteral, s0}, {}, 0x8000), "s_cmpk_gt_u32 s0, 0x8000"},
      {make(s_cmp_lt_i32, {}, {s0, kLiteral}, {}, 0x8000), "s_cmp_lt_i32 s0, 0x8000"},
      {make(s_cmp_lt_u32, {}, {s0, kLiteral}, {}, -300), "s_cmp_lt_u32 s0, 0xfffffed4"},
      {make(s_cmp_lg_u32, {}, {s0, kLiteral}, {}, -300), "s_cmpk_lg_i32 s0, 0xfed4"},
      {make(image_load, {v0}, {v1, v2, sgpr(8, 8)}, {.dmask = 1, .dim = Dim::d2}),
       "image_load v0, v[1:2], s[8:15] dmask:0x1 dim:SQ_RSRC_IMG_2D"},
      {make(image_load, {v0}, {vgpr(4, 2), v1, sgpr(8, 8)}, {.dmask = 1, .dim = Dim::d3}),
       "image_load v0, [v4, v5, v1], s[8:15] dmask:0x1 dim:SQ_RSRC_IMG_3D"},
  };
  for (const auto& [instruction, expected] : cases) {
    EXPECT_EQ(listing({{instruction, end()}}), expected + std::string("; s_endpgm"));
  }
}

TEST(Encodings, AnIllFormedProgramIsAnError) {
  EXPECT_EQ(listing({{make(v_fma_f32, {vgpr(0)}, {sgpr(0), sgpr(1), sgpr(2)}), end()}}),
            "too many scalar sources: v_fma_f32 v0, s0, s1, s2");
  EXPECT_EQ(listing({{make_branch(s_branch, 1)}}), "a branch names no block");
  EXPECT_EQ(listing({{make_branch(s_branch, 0), end()}}), "a branch is not last in its block");
  EXPECT_EQ(listing({{copy(0, 1)}}), "the program runs off its end");
}

bool keeps_skip_over(const std::vector<Instruction>& skipped) {
  return listing({{make_branch(s_cbranch_execz, 2)}, skipped, {end()}}).find("s_cbranch_execz") != std::string::npos;
}

TEST(Branches, OnlyShortHarmlessRunsLoseTheirSkip) {
  EXPECT_FALSE(keeps_skip_over(std::vector(16, copy(0, 1))));
  EXPECT_TRUE(keeps_skip_over(std::vector(17, copy(0, 1))));
  for (const Instruction& harmful :
       {scalar_load(20), buffer_load(0), export_of(0, ExportTarget::mrt0), make(s_sendmsg), make(s_barrier),
        make(v_readfirstlane_b32, {sgpr(0)}, {vgpr(0)}), make_branch(s_cbranch_scc0, 0)}) {
    EXPECT_TRUE(keeps_skip_over({harmful})) << name(harmful.opcode);
  }
  Instruction deciding = make_branch(s_cbranch_execz, 2);
  deciding.modifiers.imm = backend::kKeepBranch;
  EXPECT_TRUE(listing({{deciding}, {copy(0, 1)}, {end()}}).starts_with("s_cbranch_execz"));
}

TEST(Branches, AreThreadedAndInverted) {
  EXPECT_EQ(listing({{copy(0, 1), make_branch(s_cbranch_scc0, 2)},
                     {make_branch(s_branch, 0)},
                     {make_branch(s_branch, 4)},
                     {copy(2, 3)},
                     {end()}}),
            "BB1: v_mov_b32_e32 v0, v1; s_cbranch_scc1 BB1; s_endpgm");
  EXPECT_EQ(listing({{make_branch(s_cbranch_scc0, 2)}, {}, {end()}}), "s_endpgm");
  EXPECT_EQ(listing({{}, {make_branch(s_branch, 0)}}), "BB1: s_branch BB1");
}

// Follows s_branch from a word, and returns the first other instruction.
Instruction landing(const std::vector<uint32_t>& words, int64_t offset) {
  Decoded decoded = decode(words, offset, 64, kGfx10);
  while (decoded.instruction.opcode == s_branch) decoded = decode(words, decoded.branch_target(), 64, kGfx10);
  return decoded.instruction;
}

TEST(Branches, FarOnesGoByRelays) {
  // Block i starts by writing v[i], and its branch is told by the register that the comparison before it reads.
  constexpr uint32_t kBlocks = 24;
  std::mt19937 random(3);
  Blocks blocks(kBlocks);
  std::vector<uint32_t> targets;
  for (uint32_t i = 0; i < kBlocks; ++i) {
    targets.push_back((i + 2 + random() % (kBlocks - 2)) % kBlocks);
    blocks[i].assign(i == 5 ? 40000 : 3000, copy(100, 101));
    blocks[i].front() = copy(i, 101);
    blocks[i].insert(blocks[i].end(),
                     {make(s_cmp_eq_u32, {}, {sgpr(i), sgpr(i)}), make_branch(s_cbranch_scc1, targets[i])});
  }
  blocks.push_back({end()});
  backend::FinalProgram program = program_of(blocks);
  const backend::MachineCode code = backend::finalise(program, kInOrder);
  ASSERT_EQ(code.error, "");

  uint32_t block = 0;
  size_t executed = 0;
  for (Decoded at = decode(code.words, 0, 64, kGfx10); at.instruction.opcode != s_endpgm;) {
    const bool jumps = at.instruction.opcode == s_branch;
    if (at.instruction.opcode == s_cbranch_scc1) {
      EXPECT_EQ(landing(code.words, at.branch_target()), copy(targets[block++], 101));
    }
    executed += jumps ? 0 : 1;
    at = decode(code.words, jumps ? at.branch_target() : at.offset + at.words, 64, kGfx10);
  }
  EXPECT_EQ(executed + 1, program.instructions.size());
}

TEST(Assembly, ConstantDataIsAddressedAcrossLoopPadding) {
  const uint32_t data[] = {11, 22, 33};
  Blocks blocks = {std::vector(11, copy(0, 1)), std::vector(4, copy(0, 1)), {end()}};
  blocks[0].insert(blocks[0].begin() + 1,
                   {make(s_getpc_b64, {sgpr(0, 2)}, {}, {.imm = backend::kAddressesConstantData}),
                    make(s_add_u32, {sgpr(0)}, {sgpr(0), kLiteral}, {}, 8)});
  blocks[1].push_back(make_branch(s_cbranch_vccz, 1));
  backend::FinalProgram program = program_of(blocks);
  program.constant_data = data;
  const backend::MachineCode code = backend::finalise(program, {.peephole = false, .validate = true});
  ASSERT_EQ(code.error, "");
  EXPECT_EQ(code.words[2 + decode(code.words, 2, 64, kGfx10).instruction.literal / 4], 33U);
  EXPECT_EQ(decode(code.words, code.exec_words - 2, 64, kGfx10).branch_target(), 16);
  EXPECT_EQ(decode(code.words, code.exec_words + 4, 64, kGfx10).instruction.opcode, s_code_end);
}

constexpr backend::FinalOptions kScheduled{.peephole = false, .validate = true};

TEST(Schedule, InterleavesChainsAndStartsLoadsEarly) {
  EXPECT_EQ(listing({{copy(1, 0), copy(2, 1), copy(4, 3), copy(5, 4), lds_read(6), end()}}, kScheduled),
            "ds_read_b32 v6, v99; v_mov_b32_e32 v1, v0; v_mov_b32_e32 v4, v3; v_mov_b32_e32 v2, v1; v_mov_b32_e32 v5, "
            "v4; s_endpgm");
}

TEST(Schedule, KeepsEveryDependence) {
  const Instruction set_exec = make(s_mov_b64, {exec(64)}, {sgpr(20, 2)});
  const Instruction compare = make(s_cmp_eq_u32, {}, {sgpr(20), sgpr(21)});
  const Blocks orders = {
      {copy(1, 0), buffer_load(0)},
      {copy(0, 1), buffer_load(0)},
      {copy(0, 1), set_exec, buffer_load(2)},
      {copy(0, 1), buffer_store(0), buffer_load(2)},
      {copy(0, 1), buffer_store(0), make(s_barrier), lds_read(2)},
      {copy(0, 1), make(s_round_mode), buffer_load(2)},
      {make(s_cselect_b32, {sgpr(30)}, {sgpr(31), sgpr(32)}), compare,
       make(s_cselect_b32, {sgpr(0)}, {sgpr(31), sgpr(32)}), scalar_load(40)},
      {copy(99, 1), sample(2), buffer_load(3)},
  };
  for (std::vector<Instruction> order : orders) {
    order.push_back(end());
    EXPECT_EQ(listing({order}, kScheduled), listing({order}));
  }
}

}  // namespace
}  // namespace vkgraft::test
