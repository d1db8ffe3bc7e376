// Draws the scenes of scenes/ with one driver or another, and compares the results.
#pragma once

#include <string>
#include <vector>

#include "tests/graphics/scenes/result.h"
#include "tests/harness/pairing.h"

namespace vkgraft::test {

struct Drawing {
  struct Item {
    Result result;
    std::vector<double> values;
  };

  std::vector<Item> items;
};

using Arguments = std::vector<std::string>;

// `what` goes to draw_scenes. These fail the test if a scene fails or the simulator stops.
Drawing draw_with_lavapipe(const Arguments& what);
Drawing draw_with_swiftshader(const Arguments& what);
Drawing draw_with_aco(const Arguments& what, const Arguments& environment = {},
                      const Pairing& pairing = chosen_pairing());
// Also fails the test unless every pipeline was ours. `options` go to `vkgraft run`.
Drawing draw_with_vkgraft(const Arguments& what, const Arguments& options = chosen_pairing().options(),
                          Arguments environment = {});

// Both compilers' code runs on the same rasteriser, so only rounding may differ, or a texel at an edge.
inline constexpr Tolerance kSameGpu{0.0045, 0.001};

// Each result must lie within its own tolerance, or within `tolerance` where one is given.
void expect_alike(const Drawing& reference, const Drawing& drawing, const Tolerance* tolerance = nullptr);

}  // namespace vkgraft::test
