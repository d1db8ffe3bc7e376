#include "compiler/backend/final/final.h"

#include "compiler/backend/final/check.h"
#include "compiler/backend/final/code.h"
#include "compiler/isa/encode.h"
#include "compiler/isa/print.h"

namespace vkgraft::backend {
namespace {

std::string find_encoding_error(const final::Code& code) {
  for (const final::Block& block : code.blocks) {
    for (isa::Instruction instruction : code.body(block)) {
      if (final::is_memory_wait(instruction)) continue;
      if (instruction.opcode == isa::Opcode::s_getpc_b64) instruction.modifiers.imm = 0;
      if (const char* error = isa::encoding_error(instruction, code.wave_size, code.generation)) {
        return std::string(error) + ": " + isa::to_string(instruction, code.generation);
      }
    }
  }
  return {};
}

}  // namespace

MachineCode finalise(FinalProgram& program, const FinalOptions& options) {
  final::Code code;
  if (const char* error = final::read_control_flow(program, code)) return {.error = error};
  if (options.remove_skips) final::remove_skips(code);
  if (options.peephole) final::apply_peepholes(code);
  if (options.thread_jumps) final::thread_jumps(code);
  final::mark_reachable_blocks(code);
  final::choose_encodings(code, options.short_encodings);
  if (options.validate) {
    if (std::string error = find_encoding_error(code); !error.empty()) return {.error = std::move(error)};
  }
  const bool is_gfx11 = code.generation == isa::Generation::gfx11;
  if (options.schedule_alu)
    final::schedule_blocks(code, program, options.dual_issue && is_gfx11 && code.wave_size == 32);
  code.prefixes.resize(code.instructions.size());
  if (options.clauses) final::group_memory_instructions(code);
  final::place_waits(code, program, options);
  if (options.merge_waits) final::merge_waits(code);
  if (is_gfx11) final::resolve_hazards(code);
  MachineCode result = final::assemble(code, program.constant_data, options);
  if (options.validate && result.error.empty()) {
    result.error = check_waits_and_hazards({std::span(result.words).first(result.exec_words), program.wave_size,
                                            code.generation, program.first_loading_vgpr, program.loading_vgprs});
  }
  return result;
}

}  // namespace vkgraft::backend
