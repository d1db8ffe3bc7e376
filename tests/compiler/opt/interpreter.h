#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/ir.h"

namespace vkgraft::test {

struct Outcome {
  std::vector<uint8_t> buffer;
  bool killed = false;

  bool operator==(const Outcome&) const = default;
};

// Runs one lane. Argument n is arguments[n]; every buffer descriptor names `buffer`, and read-only loads see it as it
// was at the start. Throws on the use of a value that this run has not computed, and on an access out of bounds.
Outcome interpret(const ir::Function& function, const std::vector<uint64_t>& arguments, std::vector<uint8_t> buffer);

}  // namespace vkgraft::test
