#include <gtest/gtest.h>

#include "tests/compiler/backend/final/programs.h"

namespace vkgraft::test {
namespace {

using namespace isa;
using backend::make_branch;
using enum Opcode;

constexpr backend::FinalOptions kPeephole{
    .schedule_alu = false, .merge_waits = false, .align_loops = false, .validate = true};

constexpr Operand kExec = exec(64), kVcc = vcc(64), kZero = inline_integer(0);

Instruction use(Operand scalar) { return make(v_mov_b32, {vgpr(0)}, {{scalar.reg(), 1}}); }

const Instruction kMasked = make(s_and_b32, {sgpr(0)}, {sgpr(1), sgpr(2)});
const Instruction kIsZero = make(s_cmp_eq_u32, {}, {sgpr(0), kZero});
const Instruction kLess = make(v_cmp_lt_f32, {kVcc}, {vgpr(1), vgpr(2)});
const Instruction kNarrow = make(s_and_b64, {kExec}, {kVcc, kExec});
const Instruction kAnyLane = make(s_and_b64, {{Reg::null, 2}}, {kVcc, kExec});
const Instruction kSelect = make(s_cselect_b32, {sgpr(5)}, {sgpr(6), sgpr(7)});

TEST(Peephole, Rewrites) {
  const std::pair<Blocks, const char*> cases[] = {
      {{{copy(0, 1), make(s_mov_b64, {kExec}, {inline_integer(-1, 2)})}, {kMasked, end()}},
       "v_mov_b32_e32 v0, v1; s_endpgm"},
      {{{kMasked, kIsZero, kSelect, use(sgpr(5)), make_branch(s_cbranch_scc0, 0)}, {end()}},
       "BB1: s_and_b32 s0, s1, s2; s_cselect_b32 s5, s7, s6; v_mov_b32_e32 v0, s5; s_cbranch_scc1 BB1; s_endpgm"},
      {{{make(s_cmp_lt_u32, {}, {sgpr(1), sgpr(2)}), make(s_cselect_b32, {sgpr(0)}, {kZero, inline_integer(1)}),
         kIsZero, make_branch(s_cbranch_scc0, 0)},
        {end()}},
       "BB1: s_cmp_lt_u32 s1, s2; s_cbranch_scc0 BB1; s_endpgm"},
      {{{kMasked, make(s_mov_b32, {kM0}, {sgpr(0)}), make(s_sendmsg), end()}},
       "s_and_b32 m0, s1, s2; s_sendmsg 0x0; s_endpgm"},
      {{{make(s_mov_b32, {sgpr(1)}, {sgpr(7)}), make(s_mov_b32, {sgpr(0)}, {sgpr(6)}), scalar_load(9), end()}},
       "s_mov_b64 s[0:1], s[6:7]; s_load_dword s9, s[0:1], null; s_endpgm"},
      {{{kLess, kAnyLane, make_branch(s_cbranch_scc0, 0)}, {end()}},
       "BB1: v_cmp_lt_f32_e32 vcc, v1, v2; s_cbranch_vccz BB1; s_endpgm"},
      {{{kLess, copy(3, 4), kNarrow, copy(5, 6), end()}},
       "v_mov_b32_e32 v3, v4; v_cmpx_lt_f32_e32 v1, v2; v_mov_b32_e32 v5, v6; s_endpgm"},
      {{{kLess, make(s_and_saveexec_b64, {sgpr(0, 2)}, {kVcc}), use(sgpr(0)), end()}},
       "s_mov_b64 s[0:1], exec; v_cmpx_lt_f32_e32 v1, v2; v_mov_b32_e32 v0, s0; s_endpgm"},
  };
  for (const auto& [blocks, expected] : cases) EXPECT_EQ(listing(blocks, kPeephole), expected);
}

TEST(Peephole, LeavesWhatIsStillNeeded) {
  const Instruction other_lanes = make(s_mov_b64, {kExec}, {sgpr(20, 2)});
  const Blocks cases[] = {
      // Read around a loop, by an epilog, and by GDS.
      {{use(sgpr(0)), kMasked, make_branch(s_cbranch_vccz, 0)}, {end()}},
      {{kMasked, make(s_setpc_b64, {}, {sgpr(8, 2)})}},
      {{make(s_mov_b32, {kM0}, {sgpr(0)}), make(ds_add_u32, {}, {vgpr(0), vgpr(1)}, {.gds = true}), end()}},
      // scc is a carry, or is read where it cannot be inverted.
      {{make(s_add_u32, {sgpr(0)}, {sgpr(1), sgpr(2)}), kIsZero, make_branch(s_cbranch_scc0, 0)}, {end()}},
      {{kMasked, kIsZero}, {kSelect, use(sgpr(5)), end()}},
      {{kMasked, kIsZero, make(s_addc_u32, {sgpr(5)}, {sgpr(6), kZero}), use(sgpr(5)), end()}},
      // The old value of the destination is read in between.
      {{kMasked, use(sgpr(4)), make(s_mov_b32, {sgpr(4)}, {sgpr(0)}), use(sgpr(4)), end()}},
      // The comparison's source changes, its mask is read again, or it was made under another exec.
      {{kLess, copy(1, 4), kNarrow, copy(5, 6), end()}},
      {{kLess, kNarrow, use(kVcc), end()}},
      {{kLess, other_lanes, kAnyLane, make_branch(s_cbranch_scc0, 0)}, {end()}},
  };
  for (const Blocks& blocks : cases) EXPECT_EQ(listing(blocks, kPeephole), listing(blocks));
}

}  // namespace
}  // namespace vkgraft::test
