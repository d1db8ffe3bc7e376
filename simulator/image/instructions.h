// The kinds of image instruction.
#pragma once

#include "simulator/image/operands.h"

namespace vkgraft::simulator::image {

// Every instruction with a sampler: sample, gather4 and get_lod.
void execute_sample(const Operands& operands);

void execute_load(const Operands& operands);
void execute_store(const Operands& operands);
void execute_atomic(const Operands& operands);
void execute_resource_query(const Operands& operands);

}  // namespace vkgraft::simulator::image
