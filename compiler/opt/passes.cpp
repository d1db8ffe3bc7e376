#include "compiler/opt/passes.h"

#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"

namespace vkgraft::opt {
namespace {

class Runner {
 public:
  Runner(ir::Function& function, const PassOptions& options) : function_(function), options_(options) {}

  // Each pass starts without dead code, which would only slow it down and mislead its estimates.
  bool operator()(std::string_view name, bool (*pass)(ir::Function&, ir::Switches)) {
    if (!pass(function_, options_.switches)) return false;
    clean_up(name);
    return true;
  }

  void clean_up(std::string_view name) {
    remove_dead_code(function_);
    if (options_.after_pass) options_.after_pass(name, function_);
  }

 private:
  ir::Function& function_;
  const PassOptions& options_;
};

}  // namespace

void run_early_passes(ir::Function& function, const PassOptions& options) {
  Runner run(function, options);
  gather_inputs(function, options.switches);
  if (!run("promote", promote_locals)) run.clean_up("dead-code");
  run("control-flow", simplify_control_flow);
  if (has_loops(function)) run("if-convert", convert_branches);
  if (run("unroll", unroll_loops)) run("control-flow", simplify_control_flow);
  run("promote", promote_locals);
  if (run("indexed-locals", lower_indexed_locals)) run("promote", promote_locals);
  function.locals.clear();
}

void run_late_passes(ir::Function& function, const PassOptions& options) {
  Runner run(function, options);
  run.clean_up("dead-code");
  run("if-convert", convert_branches);
  run("addresses", split_addresses);
  run("wide-memory", merge_accesses);
  run("pack-16bit", pair_halves);
  run("narrow-multiply", narrow_multiplies);
  run("code-motion", move_code);
}

}  // namespace vkgraft::opt
