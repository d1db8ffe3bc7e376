#include "compiler/backend/backend.h"

#include <algorithm>

#include "compiler/backend/dead_code.h"
#include "compiler/backend/lower.h"
#include "compiler/backend/register_budget.h"
#include "compiler/backend/schedule/schedule.h"
#include "compiler/backend/select/select.h"
#include "compiler/ir/unsupported.h"
#include "compiler/isa/statistics.h"

namespace vkgraft::backend {
namespace {

using ir::Switch;

void trace(const Options& options, const char* pass, const Program& program) {
  if (options.trace != nullptr) *options.trace += std::string("; after ") + pass + "\n" + to_string(program);
}

FinalOptions final_options(const Options& options) {
  FinalOptions result;
  result.remove_skips = result.thread_jumps = options.switches[Switch::short_branches];
  result.short_encodings = options.switches[Switch::short_encodings];
  result.peephole = result.merge_waits = options.switches[Switch::late_peepholes];
  result.schedule_alu = options.switches[Switch::late_schedule];
  result.clauses = options.switches[Switch::clauses];
  result.counted_waits = options.switches[Switch::counted_waits];
  result.align_loops = options.switches[Switch::align_loops];
  result.built_in_waits = options.switches[Switch::built_in_waits];
  result.dual_issue = options.switches[Switch::dual_issue];
  result.alu_delays = options.switches[Switch::alu_delays];
  result.free_vgprs = options.switches[Switch::free_vgprs];
  result.validate = options.validate;
  return result;
}

// An epilog's inputs may be moved to registers that nothing else uses.
unsigned epilog_inputs(const Program& program) {
  unsigned count = 0;
  for (const Block& block : program.blocks) {
    if (block.begin == block.end) continue;
    const Instruction& last = program.instructions[block.end - 1];
    if (last.pseudo == Pseudo::jump_to_epilog) count = last.source_count - 1;
  }
  return count;
}

bool vgprs_limit_waves(unsigned vgprs, unsigned wave_size, const Options& options) {
  const isa::Chip chip{options.generation, options.large_register_file};
  return isa::waves_per_simd({.wave_size = wave_size, .vgprs = vgprs, .chip = chip}) <
         isa::waves_per_simd({.chip = chip});
}

}  // namespace

Output compile(const ir::Function& function, const Options& options) {
  Program program = select_instructions(function, options);
  const RegisterBudget budget(function.facts, options, program.shared_vgprs);
  remove_dead_code(program);
  trace(options, "selection", program);
  if (options.switches[Switch::schedule]) {
    schedule(program, budget);
    trace(options, "scheduling", program);
  }
  const Allocation allocation = allocate_registers(program, budget, options.switches);
  if (options.validate) check_allocation(program, allocation);

  FinalProgram lowered = lower(program, allocation, options);
  std::vector<uint32_t> data((function.constant_data.size() + 3) / 4);
  std::copy(function.constant_data.begin(), function.constant_data.end(), reinterpret_cast<uint8_t*>(data.data()));
  lowered.constant_data = data;
  lowered.first_loading_vgpr = options.first_loading_vgpr;
  lowered.loading_vgprs = options.loading_vgprs;
  lowered.vgprs_limit_waves = vgprs_limit_waves(allocation.vector_count, program.wave_size, options);
  MachineCode code = finalise(lowered, final_options(options));
  if (!code.error.empty()) throw ir::InternalError(code.error);

  return {.words = std::move(code.words),
          .instruction_bytes = code.exec_words * 4,
          .vgprs = static_cast<uint16_t>(std::max(own_vgprs(program, allocation, options), epilog_inputs(program))),
          .sgprs = static_cast<uint16_t>(allocation.scalar_count),
          .shared_vgprs = program.shared_vgprs,
          .spilled_vgprs = program.spilled_vectors,
          .spilled_sgprs = program.spilled_scalars,
          .scratch_bytes_per_lane = program.scratch_bytes};
}

}  // namespace vkgraft::backend
