// Control flow: reading it from the branches, and making it need fewer of them.
#include "compiler/backend/final/code.h"

namespace vkgraft::backend::final {
namespace {

using isa::Instruction;
using isa::Opcode;

const char* read_block(std::span<const Instruction> instructions, uint32_t block_count, Block& block) {
  const auto ends_with = [&](uint32_t flag) {
    return block.end > block.begin && instructions[block.end - 1].info().has(flag);
  };
  if (ends_with(isa::kEndsFlow)) {
    const bool jumps = ends_with(isa::kBranch);
    block.next = jumps ? instructions[--block.end].literal : kNoBlock;
    if (jumps && block.next >= block_count) return "a branch names no block";
  }
  if (ends_with(isa::kBranch) && !ends_with(isa::kEndsFlow)) {
    const Instruction& branch = instructions[--block.end];
    block.condition = branch.opcode;
    block.keeps_branch = branch.modifiers.imm == kKeepBranch;
    block.taken = branch.literal;
    if (block.taken >= block_count) return "a branch names no block";
  }
  return nullptr;
}

void drop_condition(Block& block) {
  block.condition = Opcode::invalid;
  block.taken = kNoBlock;
}

// A taken branch costs about this many cycles more than running on.
constexpr unsigned kSkipCycles = 16;
constexpr unsigned kMostSkippedBlocks = 32;

// What the instruction costs with no lane active; more than any skip if it must not run then.
unsigned idle_cycles(const Instruction& instruction) {
  constexpr unsigned kScalarCycles = 2;
  const isa::OpcodeInfo& row = instruction.info();
  const bool is_alu = row.cost == isa::CostClass::salu || isa::is_valu(row.format);
  if (!is_alu || row.has(isa::kSideEffect | isa::kCrossLane)) return kSkipCycles + 1;
  if (row.cost == isa::CostClass::salu) return kScalarCycles;
  const bool writes_scalar = instruction.definition_count != 1 || !instruction.definitions[0].is_vgpr();
  return 1 + (writes_scalar ? kScalarCycles : 0);
}

bool is_cheap_to_run_idle(const Code& code, uint32_t first, uint32_t end) {
  if (end - first > kMostSkippedBlocks) return false;
  unsigned cycles = 0;
  for (uint32_t index = first; index < end; ++index) {
    const Block& block = code.blocks[index];
    if (block.is_conditional() || block.next != index + 1) return false;
    for (const Instruction& instruction : code.body(block)) {
      cycles += idle_cycles(instruction);
      if (cycles > kSkipCycles) return false;
    }
  }
  return true;
}

}  // namespace

const char* read_control_flow(FinalProgram& program, Code& code) {
  const auto block_count = static_cast<uint32_t>(program.blocks.size());
  if (block_count == 0) return "the program has no block";
  code.instructions = program.instructions;
  code.wave_size = program.wave_size;
  code.generation = program.generation;
  code.blocks.reserve(block_count);
  for (const FinalBlock& range : program.blocks) {
    if (range.begin > range.end || range.end > program.instructions.size()) return "a block lies outside the program";
    Block block{.begin = range.begin, .end = range.end, .next = static_cast<uint32_t>(code.blocks.size() + 1)};
    if (const char* error = read_block(code.instructions, block_count, block)) return error;
    code.blocks.push_back(block);
  }
  return nullptr;
}

// Backwards, so that an outer skip can go once the inner ones have.
void remove_skips(Code& code) {
  for (auto index = static_cast<uint32_t>(code.blocks.size()); index-- > 0;) {
    Block& block = code.blocks[index];
    const bool is_skip = block.condition == Opcode::s_cbranch_execz && !block.keeps_branch && block.taken > index &&
                         block.next == index + 1;
    if (is_skip && is_cheap_to_run_idle(code, index + 1, block.taken)) drop_condition(block);
  }
}

// Backwards, so that the blocks further on already lead to their final targets.
void thread_jumps(Code& code) {
  const auto count = static_cast<uint32_t>(code.blocks.size());
  const auto through_empty = [&](uint32_t target, Opcode known_to_hold) {
    if (target >= count) return target;
    const Block& block = code.blocks[target];
    if (block.begin != block.end) return target;
    if (!block.is_conditional()) return block.next < count ? block.next : target;
    return block.condition == known_to_hold ? block.taken : target;
  };
  for (uint32_t index = count; index-- > 0;) {
    Block& block = code.blocks[index];
    block.next = through_empty(block.next, isa::info(block.condition).inverse);
    block.taken = through_empty(block.taken, block.condition);
    if (block.taken == block.next) drop_condition(block);
  }
}

void mark_reachable_blocks(Code& code) {
  for (Block& block : code.blocks) block.is_reachable = false;
  std::vector<uint32_t> stack;
  const auto reach = [&](uint32_t index) {
    if (index >= code.blocks.size() || code.blocks[index].is_reachable) return;
    code.blocks[index].is_reachable = true;
    stack.push_back(index);
  };
  reach(0);
  while (!stack.empty()) {
    const Block& block = code.blocks[stack.back()];
    stack.pop_back();
    reach(block.taken);
    reach(block.next);
  }
}

}  // namespace vkgraft::backend::final
