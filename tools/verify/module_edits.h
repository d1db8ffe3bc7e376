#pragma once

#include <cstdint>
#include <vector>

// Each takes away a freedom in which two right compilers may differ. The module's framing must be sound.
namespace vkgraft::tools::verify {

// Outputs, and private and local variables, start as zero. So is each OpUndef, and an index out of bounds.
void define_values(std::vector<uint32_t>& code);

// The same, and every floating-point operation is marked NoContraction.
void define_values_and_forbid_contraction(std::vector<uint32_t>& code);

}  // namespace vkgraft::tools::verify
