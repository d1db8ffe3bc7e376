#pragma once

#include <string>
#include <vector>

#include "tools/verify/layout.h"

namespace vkgraft::tools::verify {

// Two floats agree when they differ by at most this share of the larger. Near zero the share is of the output's
// largest value, or of 1 if that is less. A format with coarser steps than that may differ by one step.
inline constexpr double kTolerance = 0x1p-14;

// Memory that the shaders can write, or the vertices that they exported.
struct Output {
  std::string name;
  Layout layout;
  std::string before;  // Empty for vertices.
  std::string after;
  const char* element = nullptr;  // What one stride of the layout is: "texel", "vertex". Null for a buffer.
  bool exact = false;             // An invariant position.
};

struct Mismatch {
  size_t count = 0;
  // Of the first.
  std::string place;
  std::string reference_value;
  std::string other_value;
};

// Values that the reference leaves infinite or NaN are not compared, since Vulkan leaves most of those undefined.
Mismatch compare(const std::vector<Output>& reference, const std::vector<Output>& other, double tolerance = kTolerance);

// Only the outputs that are marked exact, bit for bit.
Mismatch compare_exactly(const std::vector<Output>& reference, const std::vector<Output>& other);

// Whether the output holds a new value that compare() looks at.
bool was_written(const Output& output);

}  // namespace vkgraft::tools::verify
