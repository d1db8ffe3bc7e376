#pragma once

#include <array>
#include <cstdint>

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"
#include "compiler/radv/shader_info.h"
#include "compiler/radv/state.h"
#include "compiler/radv/target.h"

// From the API's view of a shader to the hardware's, as RADV sets the hardware up. See docs/radv-abi.md.
namespace vkgraft::radv {

// All that a stage's code depends on, besides its IR.
struct Environment {
  const Target& target;
  const Layout& layout;
  const GraphicsState& graphics;
  const StageState& stage;
  ir::Switches switches;
  const PixelInfo* pixel_shader = nullptr;  // For the stage before it, if they are compiled together.
};

struct LoweredShader {
  ir::Function function;
  ShaderInfo info;  // Its resources are those of the arguments alone.
  uint8_t scratch_offset_sgpr = 0;
};

// The function has no locals and no dead code.
LoweredShader lower(const ir::Function& function, const Environment& environment);

// What the shader sees as its subgroup size, and then the size of its waves. Both are as RADV chooses them.
uint8_t subgroup_size(const StageState& stage);
uint8_t wave_size(const ir::ShaderFacts& facts, bool uses_subgroup_operations, const Environment& environment);

// For each output location of a fragment shader, the components that can have an effect.
std::array<uint8_t, kMaxColours> needed_colour_components(const FragmentState& state);

uint32_t scratch_bytes_per_wave(const Target& target, uint32_t bytes_per_lane, unsigned wave_size);

}  // namespace vkgraft::radv
