// The command processor and the address space.

#include <gtest/gtest.h>

#include "tests/simulator/bench.h"

namespace vkgraft::test {
namespace {

enum PacketOpcode : uint8_t {
  dispatch_direct = 0x15,
  dispatch_indirect = 0x16,
  set_predication = 0x20,
  cond_exec = 0x22,
  write_data = 0x37,
  wait_reg_mem = 0x3C,
  indirect_buffer = 0x3F,
  copy_data = 0x40,
  release_mem = 0x49,
  dma_data = 0x50,
  set_sh_reg_pairs_packed = 0xBB,
};

constexpr uint32_t at(uint32_t word) { return Bench::kData + word * 4; }
Words write(uint32_t word, const Words& values, bool predicated = false) {
  return packet(write_data, Words{5 << 8, at(word), 0} + values, predicated);
}
Words head(const Bench& bench, size_t count) { return {bench.data.begin(), bench.data.begin() + count}; }

TEST(Packets, MoveData) {
  Bench bench;
  EXPECT_EQ(
      bench.submit(write(0, {1, 2}) + packet(copy_data, {1 | 5 << 8 | 1 << 16, at(0), 0, at(2), 0}) +
                   packet(dma_data, {2u << 29, 7, 0, at(4), 0, 8}) + packet(dma_data, {1 << 20, at(1), 0, 16, 0, 4}) +
                   packet(copy_data, {3 | 5 << 8, 16, 0, at(6), 0}) +
                   packet(release_mem, {0, 1u << 29, at(7), 0, 9, 8, 0}) +
                   packet(wait_reg_mem, {3 | 1 << 4, at(7), 0, 9, ~0u, 4})),
      "");
  EXPECT_EQ(head(bench, 9), (Words{1, 2, 1, 2, 7, 7, 2, 9, 0}));
}

TEST(Packets, ACallReturnsAndAChainDoesNot) {
  Bench bench;
  const Words first = write(0, {1}), second = write(2, {3});
  std::copy(first.begin(), first.end(), &bench.data[100]);
  std::copy(second.begin(), second.end(), &bench.data[200]);
  EXPECT_EQ(bench.submit(packet(indirect_buffer, {at(100), 0, 5}) + write(1, {2}) +
                         packet(indirect_buffer, {at(200), 0, 5 | 1 << 20}) + write(3, {4})),
            "");
  EXPECT_EQ(head(bench, 4), (Words{1, 2, 3, 0}));
}

TEST(Packets, Predication) {
  Bench bench;
  const auto unless_zero = [](uint32_t word) { return packet(set_predication, {4 << 16 | 1 << 8, at(word), 0}); };
  EXPECT_EQ(bench.submit(unless_zero(9) + write(0, {1}, true) + write(1, {2}) + unless_zero(1) + write(2, {3}, true) +
                         packet(cond_exec, {at(9), 0, 0, 5}) + write(3, {4}) + packet(cond_exec, {at(1), 0, 0, 5}) +
                         write(4, {5})),
            "");
  EXPECT_EQ(head(bench, 5), (Words{0, 2, 3, 0, 5}));
}

TEST(Packets, DispatchesCountInvocationsAndAdvanceTheClock) {
  constexpr uint32_t kCountsThreads = 1 << 5;
  Bench bench;
  const Words shader = bench.bind("v_mov_b32 v1, 1; buffer_atomic_add v1, off, s[4:7], 0", {.invocations = 70});
  const auto timestamp = [](uint32_t word) { return packet(release_mem, {0, 3u << 29, at(word), 0, 0, 0, 0}); };
  EXPECT_EQ(bench.submit(shader + timestamp(2) + write(8, {2, 3, 1}) + packet(dispatch_indirect, {at(8), 0, 0}) +
                         packet(dispatch_direct, {75, 1, 1, kCountsThreads}) + packet(dispatch_direct, {4, 0, 1, 0}) +
                         timestamp(4)),
            "");
  EXPECT_EQ(bench.data[0], 6 * 70 + 75);
  EXPECT_EQ(bench.gpu.counters.compute_invocations, 6 * 70 + 75);
  EXPECT_EQ(bench.data[4] - bench.data[2], bench.gpu.counters.modelled_cycles);
  EXPECT_GT(bench.data[4], bench.data[2]);
}

// A group of 2 by 3 by 2, with all three ids enabled. The last invocation's store stays.
TEST(Packets, Gfx11PacksRegistersAndLocalIds) {
  constexpr uint32_t kThreadsX = 0x207, kRsrc2 = 0x213;
  const auto run = [](Bench& bench, uint32_t last_id) {
    const Words pairs = {
        4, kThreadsX | (kThreadsX + 1) << 16, 2, 3, kRsrc2 | (kThreadsX + 2) << 16, 8 << 1 | last_id << 11, 2};
    return bench.submit(bench.bind("buffer_store_dword v0, off, s[4:7], 0") + packet(set_sh_reg_pairs_packed, pairs) +
                        packet(dispatch_direct, {1, 1, 1, 0}));
  };
  Bench bench("navi31"), older;
  EXPECT_EQ(run(bench, 2), "");
  EXPECT_EQ(bench.data[0], 1 | 2 << 10 | 1 << 20);
  EXPECT_NE(run(bench, 1).find("depends on an unwritten register"), std::string::npos);
  EXPECT_EQ(run(older, 2), "packed register pairs do not exist before GFX11");
}

TEST(Packets, DualIssueTakesLessModelledTime) {
  const auto cycles = [](const char* code) {
    Bench bench("navi31");
    EXPECT_EQ(bench.run(code, {.wave_size = 32}), "");
    return bench.gpu.counters.modelled_cycles;
  };
  EXPECT_LT(cycles("v_dual_mov_b32 v2, 1 :: v_dual_mov_b32 v3, 2"), cycles("v_mov_b32 v2, 1; v_mov_b32 v3, 2"));
}

TEST(Packets, AWaveCanSpinOnAnotherWave) {
  Bench bench;
  EXPECT_EQ(bench.run(R"(v_readfirstlane_b32 s9, v0; s_cmp_eq_u32 s9, 0; s_cbranch_scc1 spin
                         buffer_store_dword v0, off, s[4:7], 0; s_endpgm
                   spin: s_load_dword s9, s[2:3], 0 glc; s_waitcnt lgkmcnt(0); s_cmp_eq_u32 s9, 0; s_cbranch_scc1 spin)",
                      {.invocations = 65}),
            "");
  EXPECT_EQ(bench.data[0], 64);
}

TEST(Memory, AnUnboundRangeSplitsAMapping) {
  Bench bench;
  simulator::Memory& memory = bench.gpu.memory;
  std::fill(bench.data.begin(), bench.data.end(), 7);
  memory.map({.address = at(1024), .size = 4096}, nullptr);
  const Words written = {1, 2};
  memory.write(at(2047), written.data(), 8);
  Words read(1027);
  memory.read(at(1023) | 0xffff'0000'0000'0000, read.data(), read.size() * 4);
  EXPECT_EQ(read, Words{7} + Words(1024) + (Words{2, 7}));
  memory.unmap(at(0), 4096);
  EXPECT_THROW(memory.load<uint32_t>(at(1023)), simulator::Fault);
}

}  // namespace
}  // namespace vkgraft::test
