// Branches, scalar loads, and the parts of an address, by AMD's RDNA 2 and RDNA 3 instruction set references.
#include <numeric>

#include "tests/simulator/cases.h"

namespace vkgraft::test {
namespace {

using isa::Opcode;

class ControlOpcodes : public OpcodeCases {
 protected:
  // Word i of the cases' memory holds i. s[12:13] points to it, and s[16:19] describes it by bytes.
  std::string numbered_memory() {
    std::iota(bench.data.begin() + Bench::kBufferBytes / 4, bench.data.end(), 0);
    return set_sgprs(12, {kCaseMemory, 0}) + set_sgprs(16, {kCaseMemory, 0, Bench::kBufferBytes}) +
           "s_mov_b32 s19, s7;";
  }

  void expect_rows(const std::vector<std::pair<std::string, Words>>& rows) {
    std::vector<std::string> programs;
    programs.reserve(rows.size());
    const std::string start = numbered_memory() + "s_mov_b32 exec_lo, 1;";
    for (const auto& [code, expected] : rows) programs.push_back(start + code + ";");
    const std::vector<Results> results = run(programs);
    for (size_t i = 0; i < rows.size(); ++i) EXPECT_EQ(results[i], results_of(rows[i].second)) << rows[i].first;
  }
};

// A branch that is taken skips the move of 2.
TEST_P(ControlOpcodes, Branches) {
  std::vector<std::pair<std::string, Words>> rows;
  const auto add_branch = [&](const std::string& setup, const std::string& branch, bool taken) {
    rows.push_back({"s_mov_b32 s10, 1;" + setup + "; s_waitcnt_depctr 0;" + branch +
                        " 1; s_mov_b32 s10, 2; s_mov_b64 exec, 1; v_mov_b32 v16, s10",
                    {taken ? 1U : 2U}});
  };
  add_branch("s_nop 0", "s_branch", true);
  for (const bool set : {false, true}) {
    const char* value = set ? "1" : "0";
    add_branch(std::string("s_cmp_eq_u32 1, ").append(value), "s_cbranch_scc0", !set);
    add_branch(std::string("s_cmp_eq_u32 1, ").append(value), "s_cbranch_scc1", set);
    add_branch(std::string("s_lshl_b64 vcc, ").append(value).append(", 40"), "s_cbranch_vccz", !set);
    add_branch(std::string("s_lshl_b64 vcc, ").append(value).append(", 40"), "s_cbranch_vccnz", set);
    add_branch(std::string("s_mov_b64 exec, ").append(value), "s_cbranch_execz", !set);
    add_branch(std::string("s_mov_b64 exec, ").append(value), "s_cbranch_execnz", set);
  }
  // s_getpc_b64 gives the address of the next instruction, and each of these has four bytes.
  rows.push_back(
      {"s_getpc_b64 s[10:11]; s_add_u32 s10, s10, 16; v_mov_b32 v16, 1; s_setpc_b64 s[10:11]; v_mov_b32 v16, 2", {1}});
  expect_rows(rows);
}

TEST_P(ControlOpcodes, ScalarLoads) {
  constexpr unsigned kFirst = 32;
  for (const Opcode opcode : opcodes()) {
    const isa::OpcodeInfo& row = isa::info(opcode);
    if (row.format != isa::Format::smem || !has_word(opcode, "load")) continue;
    const unsigned dwords = isa::dwords(row.definitions[0].type, 64);
    const isa::Operand base = has_word(opcode, "buffer") ? isa::sgpr(16, 4) : isa::sgpr(12, 2);
    for (const bool coherent : {false, true}) {
      add(numbered_memory() + set_sgprs(10, {400}),
          isa::make(opcode, {isa::sgpr(kFirst, dwords)}, {base, isa::sgpr(10)},
                    {.offset = 20, .glc = coherent, .dlc = coherent}),
          {105, 105 + dwords - 1}, "v_mov_b32 v16, s32; v_mov_b32 v17, s" + std::to_string(kFirst + dwords - 1) + ";");
    }
  }
  expect_all();
}

#define THEN "; s_waitcnt 0; s_waitcnt_vscnt null, 0;"

TEST_P(ControlOpcodes, PartsOfAnAddress) {
  const std::string by_index = "s_or_b32 s17, s17, 16 << 16; v_mov_b32 v1, 3; v_mov_b32 v2, 8; v_mov_b32 v16, 50;";
  const std::string data = "v_mov_b32 v1, 64; v_mov_b32 v2, 7; v_mov_b32 v3, 8; v_mov_b32 v4, 9; v_mov_b32 v5, 10;";
  expect_rows({
      {by_index + "buffer_load_dword v16, v[1:2], s[16:19], 4 idxen offen offset:40 glc slc dlc",
       {(48 + 8 + 4 + 40) / 4}},
      {by_index + "buffer_atomic_add v16, v1, s[16:19], 0 idxen glc slc", {48 / 4}},
      {by_index + "buffer_atomic_add v16, v[1:2], s[16:19], 4 idxen offen offset:60 glc", {(48 + 8 + 4 + 60) / 4}},
      {data + "global_load_dword v16, v1, s[12:13] offset:-8 glc slc dlc", {(64 - 8) / 4}},
      {data + "global_store_dword v1, v2, s[12:13] offset:200 glc slc" THEN
              "buffer_load_dword v16, off, s[16:19], 0 offset:264 glc",
       {7}},
      {data + "global_store_dword v1, v3, s[12:13] offset:-4" THEN
              "buffer_load_dword v16, off, s[16:19], 0 offset:60 glc",
       {8}},
      {data + "global_atomic_add v16, v1, v2, s[12:13] offset:400 glc slc", {(64 + 400) / 4}},
      {data + "global_atomic_add v16, v1, v2, s[12:13] offset:-60 glc", {1}},
      {data + "ds_write_b32 v1, v2 offset:8; ds_add_u32 v1, v3 offset:8; ds_read_b32 v16, v1 offset:8", {15}},
      // Two offsets count elements, or 64 of them.
      {data + "ds_write_b128 v1, v[2:5]; ds_read2_b32 v[16:17], v1 offset0:3 offset1:1", {10, 8}},
      {data + "ds_write_b128 v1, v[2:5]; ds_read2_b64 v[16:19], v1 offset0:1", {9, 10, 7, 8}},
      {data + "ds_write2_b32 v1, v2, v5 offset0:1; ds_read_b64 v[16:17], v1", {10, 7}},
      {data + "ds_write2_b64 v1, v[2:3], v[4:5] offset0:1; ds_read_b128 v[16:19], v1", {9, 10, 7, 8}},
      {data + "ds_write2st64_b32 v1, v2, v3 offset1:1; ds_read_b32 v16, v1 offset:256", {8}},
      {data + "ds_write2st64_b64 v1, v[2:3], v[4:5] offset1:1; ds_read_b32 v16, v1 offset:512", {9}},
      {data + "ds_write_b32 v1, v2; ds_write_b32 v1, v3 offset:256; ds_read2st64_b32 v[16:17], v1 offset0:1", {8, 7}},
      {data + "ds_write_b64 v1, v[2:3]; ds_write_b64 v1, v[4:5] offset:512; ds_read2st64_b64 v[16:19], v1 offset0:1",
       {9, 10, 7, 8}},
  });
}

// The first wave runs first, and reads what the second writes.
TEST_P(ControlOpcodes, Barrier) {
  ASSERT_EQ(bench.run("v_lshlrev_b32 v1, 2, v0; ds_write_b32 v1, v0" THEN
                      "s_barrier; v_xor_b32 v2, 256, v1; ds_read_b32 v2, v2" THEN
                      "buffer_store_dword v2, v1, s[4:7], 0 offen",
                      {.invocations = 128}),
            "");
  EXPECT_EQ(bench.data[3], 67U);
  EXPECT_EQ(bench.data[67], 3U);
}

// m0 holds the base in its high half, and the size in its low one.
TEST_P(ControlOpcodes, GlobalDataShare) {
  expect_rows(
      {{"s_mov_b32 m0, 0x100100; v_mov_b32 v1, 8; v_mov_b32 v2, 5; ds_add_u32 v1, v2 offset:4 gds" THEN "s_nop 0",
        {}}});
  EXPECT_EQ(bench.gpu.gds[(16 + 8 + 4) / 4], 5U);
}

#undef THEN

ON_EACH_GENERATION(ControlOpcodes);

}  // namespace
}  // namespace vkgraft::test
