#pragma once

#include <array>
#include <cstdint>

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"

// What passes between two stages that are compiled together.
namespace vkgraft::opt {

inline constexpr unsigned kLocations = 32;

// One bit for each component of each location.
using ComponentMasks = std::array<uint8_t, kLocations>;

ComponentMasks inputs_read(const ir::Function& function);

// These leave what fed the dropped outputs for the next removal of dead code. A second blend source counts as the
// next location.
void keep_outputs(ir::Function& function, const ComponentMasks& needed);
void drop_output(ir::Function& function, ir::Builtin builtin);

// Gives the fragment shader the constants among its inputs, passes equal values once, and packs the rest into the
// fewest locations. Neither function has locals, and neither is left with dead code.
void link_varyings(ir::Function& vertex, ir::Function& fragment, ir::Switches switches);

}  // namespace vkgraft::opt
