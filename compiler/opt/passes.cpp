#include "compiler/opt/passes.h"

#include <utility>

#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"

namespace vkgraft::opt {
namespace {

// Unrolling inner loops shows the true size of those around them, and may make their counts known.
constexpr unsigned kUnrollRounds = 3;

class Runner {
 public:
  Runner(ir::Function& function, const PassOptions& options) : function_(function), options_(options) {}

  bool operator()(std::string_view name, bool (*pass)(ir::Function&, ir::Switches)) {
    return note(name, pass(function_, options_.switches) ? Change::with_dead_code : Change::none);
  }
  bool operator()(std::string_view name, Change (*pass)(ir::Function&, ir::Switches)) {
    return note(name, pass(function_, options_.switches));
  }

  // For before the passes that dead code would mislead.
  void clean_up() {
    if (!std::exchange(has_dead_code_, false)) return;
    remove_dead_code(function_);
    if (options_.after_pass) options_.after_pass("dead-code", function_);
  }

 private:
  bool note(std::string_view name, Change change) {
    if (change == Change::none) return false;
    has_dead_code_ |= change == Change::with_dead_code;
    if (options_.after_pass) options_.after_pass(name, function_);
    return true;
  }

  ir::Function& function_;
  const PassOptions& options_;
  bool has_dead_code_ = true;
};

}  // namespace

void run_early_passes(ir::Function& function, const PassOptions& options) {
  Runner run(function, options);
  run("read-only", infer_readonly);
  run("gather-inputs", gather_inputs);
  run("promote", promote_locals);
  run.clean_up();
  run("control-flow", simplify_control_flow);
  run.clean_up();
  if (has_loops(function)) run("if-convert", convert_branches);
  for (unsigned round = 0; round < kUnrollRounds && run("unroll", unroll_loops); ++round) {
    run("promote", promote_locals);
    run.clean_up();
    run("control-flow", simplify_control_flow);
  }
  run("promote", promote_locals);
  if (run("indexed-locals", lower_indexed_locals)) run("promote", promote_locals);
  run.clean_up();
  run("atomics", combine_atomics);
  run.clean_up();
  function.locals.clear();
}

void run_late_passes(ir::Function& function, const PassOptions& options) {
  Runner run(function, options);
  run.clean_up();
  run("factors", take_out_factors);
  run("if-convert", convert_branches);
  run("addresses", split_addresses);
  run("wide-memory", merge_accesses);
  run("pack-16bit", pair_halves);
  run.clean_up();
  run("code-motion", move_code);
}

}  // namespace vkgraft::opt
