// A guess, from the shape of the control flow alone, at how often each block runs.
#pragma once

#include <span>
#include <vector>

#include "compiler/isa/flow.h"

namespace vkgraft::isa {

// Runs per wave. A loop goes round 8 times, one inside it 4 times, and deeper ones twice. A uniform branch is taken
// half the time, a skip for want of active lanes a quarter of the time, and the exit of a discarded wave never.
std::vector<double> block_frequencies(std::span<const Decoded> code, std::span<const FlowBlock> blocks);

}  // namespace vkgraft::isa
