#pragma once

#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {

// Fetches the first source of a DPP instruction from the other lanes. Returns the lanes that the instruction writes.
LaneMask fetch_dpp_source(const WaveState& wave, const isa::Instruction& instruction, Vector& fetched);

}  // namespace vkgraft::simulator
