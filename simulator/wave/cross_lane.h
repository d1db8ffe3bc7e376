#pragma once

#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {

// Fetches the first source of a DPP instruction from the other lanes. Returns the lanes that the instruction writes.
LaneMask fetch_dpp_source(const WaveState& wave, const isa::Instruction& instruction, Vector& fetched);

// Gives each active lane the value of one position in its quad, active or not.
void fetch_from_quad(const WaveState& wave, unsigned vgpr, unsigned position, Vector& fetched);

}  // namespace vkgraft::simulator
