#pragma once

#include <functional>
#include <string_view>

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"

// The target-independent optimisations, in the two groups between which a shader is linked, lowered and legalised.
namespace vkgraft::opt {

struct PassOptions {
  ir::Switches switches;
  std::function<void(std::string_view pass, const ir::Function&)> after_pass;  // May be empty.
};

// For the SPIR-V reader's output. Leaves no locals (what stays in memory is in Space::scratch or constant_data) and no
// dead code. Control flow is canonical, and loops are unrolled.
void run_early_passes(ir::Function& function, const PassOptions& options);

// For lowered, legal IR, which stays legal. Its result goes to the backend.
void run_late_passes(ir::Function& function, const PassOptions& options);

// Also drops dead phis and constructs. It compacts the function in place, and costs far less than a rebuild.
void remove_dead_code(ir::Function& function);

}  // namespace vkgraft::opt
