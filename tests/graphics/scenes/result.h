// What draw_scenes writes to its standard output: a Result, then its values as doubles, and so on.
#pragma once

#include <cstdint>

namespace vkgraft::test {

// How far a result may be from the reference driver's.
struct Tolerance {
  double error = 0;     // Absolute up to 1, and relative beyond.
  double outliers = 0;  // The share of values that may be further off, as at edges that round the other way.
};

struct Result {
  char label[128] = {};
  Tolerance tolerance;
  uint32_t width = 1, channels = 1;  // For naming the place of a difference.
  uint64_t count = 0;
};

}  // namespace vkgraft::test
