// Which scalar registers hold a value that may still be read.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/backend/final/code.h"

namespace vkgraft::backend::final {

// A bit for each scalar register code. scc has the place of null, which holds nothing.
using ScalarSet = unsigned __int128;

inline constexpr ScalarSet kSccSet = ScalarSet{1} << isa::code(isa::Reg::null);

constexpr ScalarSet set_of(isa::Operand operand) {
  if (operand.reg() >= isa::Reg::zero) return operand.reg() == isa::Reg::scc ? kSccSet : 0;
  return operand.reg() == isa::Reg::null ? 0 : ScalarSet{(1U << operand.dwords()) - 1} << operand.index();
}

struct ScalarUse {
  ScalarSet reads = 0;
  ScalarSet writes = 0;
};

ScalarUse scalar_use(const isa::Instruction& instruction, unsigned wave_size);
std::vector<ScalarUse> scalar_uses(const Code& code);

// What is live after each block's branches. `uses` is by instruction. Loops nested too deeply to settle in a few
// sweeps make everything live.
std::vector<ScalarSet> live_on_exit(const Code& code, const std::vector<ScalarUse>& uses);

ScalarSet branch_reads(const Block& block, unsigned wave_size);

}  // namespace vkgraft::backend::final
