#include "compiler/backend/dead_code.h"

#include <vector>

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

}  // namespace vkgraft::backend
