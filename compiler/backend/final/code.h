// The form in which the final passes share a program.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/final/final.h"

namespace vkgraft::backend::final {

inline constexpr uint32_t kNoBlock = UINT32_MAX;

// The wait counters. A wait holds the most operations that may stay outstanding on each.
enum Counter : uint8_t { kVm, kExp, kLgkm, kVs, kCounterCount };

struct Wait {
  static constexpr uint8_t kNone = 0xff;
  uint8_t most[kCounterCount] = {kNone, kNone, kNone, kNone};

  bool operator==(const Wait&) const = default;
  bool is_empty() const { return *this == Wait{}; }
};

// Branches are not among a block's instructions. The assembler makes those that the layout needs.
struct Block {
  uint32_t begin = 0;
  uint32_t end = 0;
  isa::Opcode condition = isa::Opcode::invalid;  // an s_cbranch_*, which goes to `taken`
  bool keeps_branch = false;
  bool is_reachable = true;
  uint32_t taken = kNoBlock;
  uint32_t next = kNoBlock;  // where control goes otherwise, unless the block ends the program
  Wait final_wait;           // between the instructions and the branches
  isa::Dependencies final_dependencies;

  bool is_conditional() const { return condition != isa::Opcode::invalid; }
};

// An instruction that does nothing but end a hazard of GFX11.
enum class Separator : uint8_t {
  none,
  vector_nop,
  scalar_read,  // a vector instruction that reads an SGPR
};

// What the assembler puts before an instruction.
struct Prefix {
  Wait wait;
  uint8_t group = 1;  // the length of the run of like memory instructions that starts here
  bool frees_vgprs = false;
  isa::Dependencies dependencies;
  Separator separator = Separator::none;  // after the waits
};

struct Code {
  std::span<isa::Instruction> instructions;
  std::vector<Block> blocks;
  std::vector<Prefix> prefixes;  // by instruction; empty until the order of instructions is settled
  unsigned wave_size = 64;
  isa::Generation generation = isa::Generation::gfx10_3;

  std::span<isa::Instruction> body(const Block& block) const {
    return instructions.subspan(block.begin, block.end - block.begin);
  }
};

// The passes, in order.

// Takes the branches out of the blocks. Returns what is wrong with the program's control flow, or null.
const char* read_control_flow(FinalProgram& program, Code& code);
void remove_skips(Code& code);
void apply_peepholes(Code& code);
void thread_jumps(Code& code);
void mark_reachable_blocks(Code& code);
void choose_encodings(Code& code, bool shorten);
void schedule_blocks(Code& code, const FinalProgram& program, bool dual_issue);
void group_memory_instructions(Code& code);
void place_waits(Code& code, const FinalProgram& program, const FinalOptions& options);
void merge_waits(Code& code);
void resolve_hazards(Code& code);
MachineCode assemble(const Code& code, std::span<const uint32_t> constant_data, const FinalOptions& options);

// Takes the instructions without an opcode out of the block.
void close_gaps(Code& code, Block& block);

// Whether two memory instructions are likely to touch nearby addresses, and so gain from being issued together.
bool belong_together(const isa::Instruction& first, const isa::Instruction& second);

inline bool is_memory_wait(const isa::Instruction& instruction) {
  return instruction.opcode == isa::Opcode::s_waitcnt || instruction.opcode == isa::Opcode::s_waitcnt_vscnt;
}

}  // namespace vkgraft::backend::final
