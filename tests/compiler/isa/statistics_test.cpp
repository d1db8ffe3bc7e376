#include "compiler/isa/statistics.h"

#include <gtest/gtest.h>

#include <random>

#include "compiler/isa/dual.h"
#include "compiler/isa/encode.h"

namespace vkgraft::isa {
namespace {

using enum Opcode;

Statistics measured(std::vector<Instruction> instructions, const ShaderResources& resources = {.wave_size = 32}) {
  instructions.push_back(make(s_endpgm));
  std::vector<uint32_t> code;
  for (const Instruction& instruction : instructions) {
    uint32_t words[kMaxInstructionWords];
    code.insert(code.end(), words, words + encode(instruction, words, resources.chip.generation));
  }
  return measure(code, resources);
}

Instruction add(unsigned to, unsigned from) { return make(v_add_f32, {vgpr(to)}, {vgpr(from), vgpr(from)}); }
Instruction branch(Opcode opcode, int words) { return make(opcode, {}, {}, {.imm = static_cast<uint16_t>(words)}); }

TEST(Statistics, Counts) {
  const Statistics statistics =
      measured({make(v_mov_b32, {vgpr(0)}, {kLiteral}, {}, 99), make(s_movk_i32, {sgpr(17)}), add(1, 2),
                make(s_mov_b64, {vcc(64)}, {sgpr(2, 2)}), branch(s_cbranch_vccz, 0)});
  EXPECT_EQ(statistics.instructions, 6U);
  EXPECT_EQ(statistics.code_size, 28U);
  EXPECT_EQ(statistics.copies, 3U);
  EXPECT_EQ(statistics.branches, 1U);
  EXPECT_EQ(statistics.sgprs, 18U);
}

TEST(Statistics, LatencyFollowsDependencesAndWaits) {
  EXPECT_EQ(measured({add(1, 0), add(2, 0)}).latency, 3U);
  EXPECT_EQ(measured({add(1, 0), add(2, 1)}).latency, 7U);
  EXPECT_EQ(measured({add(1, 0), add(2, 0)}, {.wave_size = 64}).latency, 5U);
  const Instruction load = make(buffer_load_dword, {vgpr(0)}, {kOff, sgpr(0, 4), kNull});
  const Instruction wait = make(s_waitcnt, {}, {}, {.imm = WaitCounts{.vm = 0}.pack()});
  EXPECT_EQ(measured({load, load, wait}).latency, 324U);
  EXPECT_EQ(measured({load, wait, load, wait}).latency, 645U);
  EXPECT_EQ(measured({load, wait}, {.wave_size = 32, .vgprs = 256}).inv_throughput, 162U);
}

TEST(Statistics, LoopsAndBranchesWeighTheirBlocks) {
  const auto latency_with = [](Instruction before, Instruction after) {
    std::vector<Instruction> instructions(102, add(1, 0));
    instructions.front() = before;
    instructions.back() = after;
    return measured(instructions).latency;
  };
  EXPECT_EQ(latency_with(make(s_nop), make(s_nop)), 103U);
  EXPECT_EQ(latency_with(branch(s_cbranch_scc0, 100), make(s_nop)), 53U);
  EXPECT_EQ(latency_with(branch(s_cbranch_execz, 100), make(s_nop)), 78U);
  EXPECT_EQ(latency_with(make(s_nop), branch(s_cbranch_scc0, -102)), 8 * 102 + 1U);
  EXPECT_EQ(latency_with(branch(s_cbranch_scc0, 101), branch(s_branch, -102)), 8 * 102 + 1U);
  // A loop that is entered at its end.
  EXPECT_NEAR(latency_with(branch(s_branch, 100), branch(s_cbranch_scc0, -101)), 8 * 101, 8);
  EXPECT_NEAR(latency_with(branch(s_branch, 100), branch(s_cbranch_scc0, -91)), 8 * 91, 8);  // Behind padding.
}

TEST(Statistics, Gfx11HasASecondAluAndMayHaveMoreRegisters) {
  constexpr Chip kNavi31{Generation::gfx11, true};
  const Instruction shift = make(v_lshlrev_b32, {vgpr(2)}, {vgpr(0), vgpr(0)});
  EXPECT_EQ(measured({add(1, 0), add(2, 0)}, {.wave_size = 64, .chip = kNavi31}).inv_throughput, 2U);
  EXPECT_EQ(measured({add(1, 0), shift}, {.wave_size = 64, .chip = kNavi31}).inv_throughput, 3U);
  const Statistics pair =
      measured({make_pair(add(1, 0), make(v_mov_b32, {vgpr(2)}, {vgpr(3)}))}, {.wave_size = 32, .chip = kNavi31});
  EXPECT_EQ(pair.latency, 2U);
  EXPECT_EQ(pair.copies, 1U);
  const Instruction interpolation = make(v_interp_p10_f32, {vgpr(1)}, {vgpr(2), vgpr(0), vgpr(2)}, {.wait_exp = 0});
  EXPECT_EQ(measured({make(lds_param_load, {vgpr(2)}), interpolation}, {.wave_size = 32, .chip = kNavi31}).latency,
            16U);
  EXPECT_EQ(waves_per_simd({.vgprs = 48, .chip = kNavi31}), 16U);
  EXPECT_EQ(waves_per_simd({.vgprs = 49, .chip = kNavi31}), 12U);
  EXPECT_EQ(waves_per_simd({.vgprs = 48, .chip = {Generation::gfx11}}), 10U);
}

TEST(Statistics, WavesAreLimitedByRegistersLdsAndWorkgroups) {
  EXPECT_EQ(waves_per_simd({.vgprs = 32}), 16U);
  EXPECT_EQ(waves_per_simd({.vgprs = 33}), 12U);
  EXPECT_EQ(waves_per_simd({.wave_size = 32, .vgprs = 65}), 12U);
  EXPECT_EQ(waves_per_simd({.vgprs = 256}), 2U);
  EXPECT_EQ(waves_per_simd({.lds_bytes = 32768, .workgroup_size = 256}), 4U);
  EXPECT_EQ(waves_per_simd({.vgprs = 40, .workgroup_size = 1024}), 8U);
}

TEST(Statistics, AnyWordsCanBeMeasured) {
  std::mt19937 random(5);
  std::vector<uint32_t> words(20000);
  for (uint32_t& word : words)
    word = random() % 4 == 0 ? 0xbf840000 | static_cast<uint16_t>(random() % 200 - 100) : random();
  EXPECT_GT(measure(words, {.wave_size = 0, .vgprs = UINT32_MAX}).unknown, 0U);
  EXPECT_GT(measure(words, {.chip = {Generation::gfx11}}).unknown, 0U);
  EXPECT_EQ(measure({}, {}).latency, 0U);
}

}  // namespace
}  // namespace vkgraft::isa
