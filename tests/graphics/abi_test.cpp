// How descriptors, vertices and colours pass between the driver and a shader, on a device like a translation layer's.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "tests/graphics/drawing.h"

namespace vkgraft::test {
namespace {

// SCENES=name draws one scene in place of each group.
Arguments selection(const std::string& group, bool from_libraries = false) {
  const char* chosen = std::getenv("SCENES");
  Arguments arguments = {"--all-features", chosen != nullptr ? chosen : group};
  if (from_libraries) arguments.insert(arguments.begin(), "--libraries");
  return arguments;
}

class Abi : public testing::TestWithParam<std::string> {};

TEST_P(Abi, AllWaysAgree) {
  const std::string& group = GetParam();
  const Drawing aco = draw_with_aco(selection(group));
  if (!group.starts_with("radv_")) {
    SCOPED_TRACE("ACO against lavapipe");
    expect_alike(draw_with_lavapipe(selection(group)), aco);
  }
  {
    SCOPED_TRACE("whole pipelines");
    expect_alike(aco, draw_with_vkgraft(selection(group)));
  }
  SCOPED_TRACE("libraries, on Van Gogh");
  expect_alike(aco, draw_with_vkgraft(selection(group, true), chosen_pairing("vangogh").options()));
}

INSTANTIATE_TEST_SUITE_P(, Abi,
                         testing::Values("binding", "interface", "radv_binding", "radv_interface", "radv_image",
                                         "radv_direct3d"),
                         [](const auto& info) { return info.param; });

// Vulkan forbids it and RADV cannot compile it, so the reference samples both images and then chooses.
TEST(ChosenImages, MatchAChoiceOfTheResults) {
  expect_alike(draw_with_aco(selection("chosen_results")), draw_with_vkgraft(selection("chosen_images")));
}

TEST(SparseTexelBuffers, MatchAco) {
  expect_alike(draw_with_aco(selection("sparse_texels")), draw_with_vkgraft(selection("sparse_texels")));
}

// RADV 25.0 lacks them, so the shader checks itself.
TEST(SquareDerivatives, AreRightInEveryInvocation) {
  const Drawing drawing = draw_with_vkgraft(selection("square_derivatives"));
  const std::vector<long> invocations = {8 * 8, 6 * 4 * 2, 2 * 2};
  std::vector<long> right;
  right.reserve(drawing.items.size());
  for (const Drawing::Item& item : drawing.items) right.push_back(std::ranges::count(item.values, 1));
  EXPECT_EQ(right, invocations);
}

TEST(NanColours, BecomeZeroWhereTheDriverIsToldSo) {
  const auto has_nan = [](const Drawing& drawing) {
    return std::ranges::any_of(drawing.items.at(0).values, [](double value) { return std::isnan(value); });
  };
  const Arguments option = {"radv_enable_mrt_output_nan_fixup=true"};
  EXPECT_TRUE(has_nan(draw_with_vkgraft({"nan_colours"})));
  const Drawing fixed = draw_with_vkgraft({"nan_colours"}, chosen_pairing().options(), option);
  EXPECT_FALSE(has_nan(fixed));
  expect_alike(draw_with_aco({"nan_colours"}, option), fixed);
}

}  // namespace
}  // namespace vkgraft::test
