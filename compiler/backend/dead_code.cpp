#include "compiler/backend/dead_code.h"

#include <algorithm>

namespace vkgraft::backend {

// One backward walk is enough: only fences carry values round a loop.
void remove_dead_code(Program& program) {
  std::vector<uint8_t> needed(program.virtuals.size());
  std::vector<uint8_t> keep(program.instructions.size());
  bool scc_needed = false;
  for (size_t i = program.instructions.size(); i-- > 0;) {
    const Instruction& instruction = program.instructions[i];
    const isa::OpcodeInfo& info = instruction.info();
    bool live = !instruction.is_removable() || (scc_needed && info.has(isa::kWritesScc));
    program.for_each_write(instruction, [&](VirtualId id) { live |= needed[id] != 0; });
    if (!live) continue;
    keep[i] = 1;
    scc_needed = info.has(isa::kReadsScc) || (scc_needed && !info.has(isa::kWritesScc));
    program.for_each_read(instruction, [&](VirtualId id) { needed[id] = 1; });
  }

  uint32_t next = 0;
  for (Block& block : program.blocks) {
    const uint32_t begin = next;
    bool run_has_head = false;
    for (uint32_t i = block.begin; i < block.end; ++i) {
      Instruction instruction = program.instructions[i];
      if (!instruction.glued) run_has_head = false;
      if (keep[i] == 0) continue;
      instruction.glued = run_has_head;
      run_has_head = true;
      program.instructions[next++] = instruction;
    }
    block.begin = begin;
    block.end = next;
  }
  program.instructions.resize(next);
}

namespace {

bool reads_exec(const Program& program, const Instruction& instruction) {
  const auto definitions = program.definitions(instruction);
  if (instruction.pseudo == Pseudo::copy || instruction.pseudo == Pseudo::swap_halves)
    return definitions[0].is_vector();
  if (instruction.pseudo == Pseudo::enter_quads || instruction.pseudo == Pseudo::jump_to_epilog) return true;
  if (isa::is_vector(instruction.info().format) || instruction.info().has(isa::kReadsExec)) return true;
  const auto sources = program.sources(instruction);
  return std::any_of(sources.begin(), sources.end(), [](const Operand& source) { return source.is(isa::Reg::exec); });
}

}  // namespace

ExecUses find_exec_uses(const Program& program) {
  ExecUses result{std::vector<bool>(program.instructions.size())};
  // Blocks that have not been seen yet, which are the tops of loops, count as needing it.
  std::vector<bool> needed_in(program.blocks.size(), true);
  for (size_t b = program.blocks.size(); b-- > 0;) {
    const Block& block = program.blocks[b];
    bool needed = false;
    for (const uint32_t successor : block.wave_successors)
      needed = needed || (successor != kNone && needed_in[successor]);
    for (uint32_t i = block.end; i-- > block.begin;) {
      const Instruction& instruction = program.instructions[i];
      if (instruction.definition_count != 0 && program.definitions(instruction)[0].is(isa::Reg::exec)) {
        // Something may branch on its scc.
        const bool feeds_next = i + 1 < block.end && program.instructions[i + 1].info().has(isa::kReadsScc);
        if (!needed && !feeds_next) {
          result.is_dead_write[i] = true;
          continue;
        }
        needed = false;
      }
      needed = needed || reads_exec(program, instruction);
    }
    needed_in[b] = needed;
  }
  result.needed_on_entry = needed_in[0];
  return result;
}

}  // namespace vkgraft::backend
