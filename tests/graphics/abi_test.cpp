// How descriptors, vertices and colours pass between the driver and a shader, on a device like a translation layer's.
#include <gtest/gtest.h>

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

INSTANTIATE_TEST_SUITE_P(, Abi, testing::Values("binding", "interface", "radv_binding", "radv_interface", "radv_image"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace vkgraft::test
