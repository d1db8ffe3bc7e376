// The passes after register allocation: from instructions with physical registers to machine words.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compiler/isa/instruction.h"

namespace vkgraft::backend {

// A run of FinalProgram::instructions. Control enters at the top only, and falls into the next block unless the last
// instruction ends the flow. Branches come last in a block: at most one s_cbranch_*, then at most one s_branch.
struct FinalBlock {
  uint32_t begin = 0;
  uint32_t end = 0;
};

// What the instructions look like on the way in:
//  - A vector ALU instruction may have any operands and modifiers that VOP3 allows, whatever its `encoding` says.
//    With Modifiers::extension set it must fit that extension, commuted if need be. The fields wait_exp and wait_vdst
//    are at their defaults, and there are no VOPD pairs. v_fma_* and s_mov_b32, s_cmp_*,
//    s_add_i32 with a literal need not be in their short forms. Image addresses may be single registers in any order.
//  - A branch has the index of its target block in `literal`: see make_branch().
//  - Waits for registers are added here. An s_waitcnt or s_waitcnt_vscnt that is already there orders memory: a
//    counter below its maximum asks that all earlier accesses on that counter be complete. It is merged with others,
//    or dropped when nothing is outstanding.
//  - s_getpc_b64 with Modifiers::imm = kAddressesConstantData, directly followed by s_add_u32 with a literal, yields
//    the address of constant_data plus the literal, in bytes.
//  - An s_cbranch_execz is only a shortcut: the code that it skips may also be run with no lane active, if that
//    code is harmless then. Set Modifiers::imm = kKeepBranch where the branch decides something.
struct FinalProgram {
  std::vector<isa::Instruction> instructions;
  std::vector<FinalBlock> blocks;  // in layout order; block 0 is the entry
  std::span<const uint32_t> constant_data;
  isa::Generation generation = isa::Generation::gfx10_3;
  uint8_t wave_size = 64;
  bool vgprs_limit_waves = false;  // more waves would fit if it took fewer
  // VGPRs that a prolog is still loading on entry.
  uint16_t first_loading_vgpr = 0;
  uint16_t loading_vgprs = 0;
};

inline constexpr uint16_t kAddressesConstantData = 1;
inline constexpr uint16_t kKeepBranch = 1;

inline isa::Instruction make_branch(isa::Opcode opcode, uint32_t target_block) {
  return isa::make(opcode, {}, {}, {}, target_block);
}

struct FinalOptions {
  bool remove_skips = true;     // no s_cbranch_execz over a short harmless run
  bool thread_jumps = true;     // branches to branches, and branches over branches
  bool short_encodings = true;  // commuting, v_fmac, v_fmaak, v_fmamk, SOPK forms
  bool peephole = true;         // copies and comparisons that the registers make needless
  bool schedule_alu = true;     // local reordering that hides ALU latency and groups loads
  bool counted_waits = true;    // otherwise every wait is for zero
  bool merge_waits = true;      // one wait for two that are close together
  bool clauses = true;          // s_clause
  bool align_loops = true;      // small loops start on a cache line
  bool built_in_waits = true;   // GFX11: a wait for the export counter alone goes into a VINTERP instruction
  bool dual_issue = true;       // GFX11 in wave32
  bool alu_delays = true;       // GFX11: s_delay_alu
  bool free_vgprs = true;       // GFX11: at the end, while stores are in flight
  bool validate = false;        // check each instruction's encoding, and the waits and hazards of the words
};

struct MachineCode {
  std::vector<uint32_t> words;  // instructions, five s_code_end, constant data
  uint32_t exec_words = 0;      // the instructions alone
  std::string error;            // not empty: the words must not be used
};

// Uses up `program`.
MachineCode finalise(FinalProgram& program, const FinalOptions& options);

}  // namespace vkgraft::backend
