#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "compiler/backend/final/check.h"
#include "compiler/isa/decode.h"
#include "compiler/isa/encode.h"
#include "tests/compiler/backend/final/programs.h"

namespace vkgraft::test {
namespace {

using namespace isa;
using backend::make_branch;
using enum Opcode;

// The listing with each instruction but the waits and clauses as a dot.
std::string waits_in(const std::string& text) {
  std::istringstream parts(text);
  std::string waits;
  for (std::string part; std::getline(parts >> std::ws, part, ';');) {
    if (part.starts_with("BB")) part = part.substr(part.find(' ') + 1);
    const bool is_shown = part.starts_with("s_waitcnt") || part.starts_with("s_clause");
    waits += !is_shown ? "." : "[" + (part.starts_with("s_waitcnt ") ? part.substr(part.find(' ') + 1) : part) + "]";
  }
  return waits;
}

std::string waits(const Blocks& blocks) { return waits_in(listing(blocks)); }

Instruction use_sgpr(unsigned index) { return make(v_mov_b32, {vgpr(50)}, {sgpr(index)}); }

TEST(Waits, CountLaterLoadsOfTheSameQueue) {
  const Blocks blocks = {
      {buffer_load(0), sample(1), buffer_store(9), lds_read(2), copy(5, 0), copy(5, 1), copy(5, 0), end()}};
  EXPECT_EQ(waits(blocks), "....[vmcnt(1)].[vmcnt(0)]...");
  backend::FinalOptions uncounted = kInOrder;
  uncounted.counted_waits = false;
  EXPECT_EQ(waits_in(listing(blocks, uncounted)), "....[vmcnt(0)]....");
}

TEST(Waits, ScalarLoadsCompleteInAnyOrder) {
  EXPECT_EQ(waits({{scalar_load(20), lds_read(1), use_sgpr(20), end()}}), "..[lgkmcnt(0)]..");
  EXPECT_EQ(waits({{lds_read(0), scalar_load(20), lds_read(1), copy(5, 0), end()}}), "...[lgkmcnt(1)]..");
  EXPECT_EQ(waits({{scalar_load(20), scalar_load(20), end()}}), ".[lgkmcnt(0)]..");
}

TEST(Waits, LoadsOfDifferentKindsIntoOneRegisterAreOrdered) {
  EXPECT_EQ(waits({{lds_read(0), buffer_load(0), end()}}), ".[lgkmcnt(0)]..");
  EXPECT_EQ(waits({{buffer_load(0), lds_read(0), end()}}), ".[vmcnt(0)]..");
  EXPECT_EQ(waits({{buffer_load(0), sample(0), end()}}), ".[vmcnt(0)]..");
  EXPECT_EQ(waits({{buffer_load(0), buffer_load(0), end()}}), "...");
  const auto half = [](Opcode opcode) { return make(opcode, {vgpr(0)}, {vgpr(99), vgpr(0)}); };
  EXPECT_EQ(waits({{half(ds_read_u16_d16), half(ds_read_u16_d16_hi), end()}}), "...");
  EXPECT_EQ(waits({{buffer_load(0), half(ds_read_u16_d16_hi), end()}}), ".[vmcnt(0)]..");
  const Instruction other_lanes = make(s_andn2_b64, {exec(64)}, {sgpr(20, 2), exec(64)});
  EXPECT_EQ(waits({{make_branch(s_cbranch_execz, 2)},
                   {lds_read(0)},
                   {other_lanes, make_branch(s_cbranch_execz, 4)},
                   {buffer_load(0)},
                   {end()}}),
            "....[lgkmcnt(0)]..");
}

TEST(Waits, HoldOnEveryPathAndAroundLoops) {
  EXPECT_EQ(waits({{buffer_load(0), make_branch(s_cbranch_scc0, 2)}, {sample(1)}, {sample(2), copy(5, 0), end()}}),
            "....[vmcnt(1)]..");
  EXPECT_EQ(waits({{}, {copy(5, 0), buffer_load(0), sample(1), make_branch(s_cbranch_scc0, 1)}, {end()}}),
            "[vmcnt(1)].....");
}

TEST(Waits, ExportsHoldTheirSourcesAndExec) {
  const Instruction position = export_of(0, ExportTarget::pos0);
  EXPECT_EQ(waits({{position, copy(5, 0), copy(0, 5), end()}}), "..[expcnt(0)]..");
  EXPECT_EQ(
      waits({{position, export_of(1, ExportTarget::pos0 + 1), export_of(2, ExportTarget::param0), copy(0, 5), end()}}),
      "...[expcnt(1)]..");
  EXPECT_EQ(waits({{position, make(s_and_saveexec_b64, {sgpr(20, 2)}, {vcc(64)}), end()}}), ".[expcnt(0)]..");
}

TEST(Waits, RequestsAreMergedOrDropped) {
  const Instruction stores = make(s_waitcnt_vscnt, {}, {kNull});
  EXPECT_EQ(waits({{wait_for({0, 0, 0}), stores, end()}}), ".");
  EXPECT_EQ(waits({{buffer_load(0), lds_read(1), wait_for({.lgkm = 0}), stores, copy(5, 0), end()}}),
            "..[vmcnt(0) lgkmcnt(0)]..");
  EXPECT_EQ(waits({{buffer_store(0), stores}, {stores, end()}}), ".[s_waitcnt_vscnt null, 0x0].");
}

TEST(Waits, CloseOnesBecomeOne) {
  backend::FinalOptions merged = kInOrder;
  merged.merge_waits = true;
  const auto with_between = [&](const std::vector<Instruction>& between) {
    std::vector<Instruction> block = {buffer_load(0), sample(1), copy(5, 0)};
    block.insert(block.end(), between.begin(), between.end());
    block.insert(block.end(), {copy(5, 1), end()});
    return waits_in(listing({block}, merged));
  };
  EXPECT_EQ(with_between({copy(6, 7)}), "..[vmcnt(0)]....");
  EXPECT_EQ(with_between({buffer_load(2)}), "..[vmcnt(1)]..[vmcnt(1)]..");
  EXPECT_EQ(with_between(std::vector(4, copy(6, 7))), "..[vmcnt(1)].....[vmcnt(0)]..");
}

TEST(Waits, PrologAndEpilog) {
  backend::FinalProgram program =
      program_of({{copy(9, 5), copy(5, 13), lds_read(1), make(s_setpc_b64, {}, {sgpr(0, 2)})}});
  program.first_loading_vgpr = 9;
  program.loading_vgprs = 12;
  EXPECT_EQ(waits_in(listing_of(program)), "[vmcnt(2)].[vmcnt(1)]..[vmcnt(0) lgkmcnt(0)].");
}

TEST(Waits, AClauseIsWaitedForAsAWhole) {
  Instruction indexed = buffer_load(2);
  indexed.sources[2] = sgpr(20);
  EXPECT_EQ(waits({{scalar_load(20), buffer_load(1), indexed, buffer_load(3, 4), end()}}),
            ".[lgkmcnt(0)][s_clause 0x1]....");
  indexed.sources[0] = vgpr(1);
  indexed.modifiers.offen = true;
  EXPECT_EQ(waits({{buffer_load(1), indexed, end()}}), ".[vmcnt(0)]..");
}

TEST(Waits, DeepLoopNestsSettle) {
  constexpr uint32_t kDepth = 2000;
  Blocks blocks(2 * kDepth + 1);
  for (uint32_t level = 0; level < kDepth; ++level) {
    blocks[level] = {copy(95, level % 7), make_branch(s_cbranch_vccz, 2 * kDepth - level)};
    blocks[2 * kDepth - 1 - level] = {buffer_load(level % 90), make_branch(s_branch, level)};
  }
  blocks.back() = {end()};
  EXPECT_TRUE(listing(blocks).ends_with("s_endpgm"));
}

Blocks random_program(std::mt19937& random) {
  Blocks blocks(2 + random() % 8);
  for (std::vector<Instruction>& block : blocks) {
    for (unsigned count = random() % 7; count > 0; --count) {
      const unsigned reg = random() % 6;
      const Instruction choices[] = {buffer_load(reg),
                                     sample(reg),
                                     lds_read(reg),
                                     scalar_load(20 + reg),
                                     use_sgpr(20 + reg),
                                     buffer_store(reg),
                                     copy(reg, random() % 6),
                                     export_of(reg, ExportTarget::mrt0 + random() % 2 * 32),
                                     make(s_mov_b64, {exec(64)}, {sgpr(20, 2)})};
      block.push_back(choices[random() % std::size(choices)]);
    }
    if (random() % 2 == 0) block.push_back(make_branch(s_cbranch_scc1, random() % blocks.size()));
  }
  blocks.push_back({end()});
  return blocks;
}

// The checker passes what the passes make. Without any waits, it rejects just the programs that had some.
TEST(Checker, AgreesWithThePassesOnRandomPrograms) {
  std::mt19937 random(7);
  unsigned rejected = 0;
  for (unsigned round = 0; round < 1500; ++round) {
    backend::FinalProgram program = program_of(random_program(random));
    backend::MachineCode code = backend::finalise(program, {.clauses = round % 2 == 0, .validate = true});
    ASSERT_EQ(code.error, "") << "round " << round;
    code.words.resize(code.exec_words);
    bool had_wait = false;
    for (const Decoded& decoded : decode_all(code.words, 64, kGfx10)) {
      if (decoded.instruction.opcode != s_waitcnt) continue;
      encode(make(s_nop), &code.words[decoded.offset], kGfx10);
      had_wait = true;
    }
    ASSERT_EQ(!backend::check_waits_and_hazards({code.words}).empty(), had_wait) << "round " << round;
    rejected += had_wait;
  }
  EXPECT_GT(rejected, 1000U);
}

TEST(Checker, NamesTheFault) {
  EXPECT_EQ(check({lds_read(0), lds_read(1), wait_for({.lgkm = 1}), copy(5, 0), end()}), "");
  EXPECT_EQ(check({lds_read(0), scalar_load(20), wait_for({.lgkm = 1}), copy(5, 0), end()}),
            "'v_mov_b32_e32 v5, v0' at byte 20 does not wait for 'ds_read_b32 v0, v99' at byte 0");
  EXPECT_NE(check({buffer_load(0), buffer_store(1), wait_for({.vm = 1}), copy(5, 0), end()}), "");
  EXPECT_EQ(check({copy(1, 2)}), "the code runs off its end");
  EXPECT_EQ(check({make(s_branch, {}, {}, {.imm = 1}), lds_read(0), end()}),
            "'s_branch 1' at byte 0 does not go to an instruction");
  EXPECT_EQ(check({make(s_clause, {}, {}, {.imm = 1}), buffer_load(0), copy(1, 2), end()}),
            "'s_clause 0x1' at byte 0 covers more than one kind of access");
}

TEST(Hazards, ALongImageInstructionDoesNotFollowAWriteOfExec) {
  const Instruction lanes_on = make(s_mov_b64, {exec(64)}, {sgpr(20, 2)});
  const Instruction scattered =
      make(image_sample_d, {vgpr(0)}, {vgpr(9), vgpr(8), vgpr(7), vgpr(6), vgpr(5), vgpr(4), sgpr(8, 8), sgpr(0, 4)},
           {.dmask = 1, .dim = Dim::d2});
  EXPECT_NE(check({lanes_on, scattered, end()}).find("directly follows a write of exec"), std::string::npos);
  EXPECT_NE(listing({{lanes_on, scattered, end()}}).find("s_nop"), std::string::npos);
  EXPECT_NE(listing({{lanes_on}, {}, {scattered, end()}}).find("s_nop"), std::string::npos);
  EXPECT_EQ(listing({{lanes_on, sample(0), end()}}).find("s_nop"), std::string::npos);
}

}  // namespace
}  // namespace vkgraft::test
