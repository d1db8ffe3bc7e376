// ACO's code on the simulator against a reference driver proves the simulator. Ours against both proves the compiler.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "tests/graphics/drawing.h"

namespace vkgraft::test {
namespace {

// SCENES=name draws one scene in place of each group, and SEEDS=first-last other seeds of the generator.
std::string whole_group(const std::string& group) {
  const char* chosen = std::getenv(group == "generated" ? "SEEDS" : "SCENES");
  return chosen != nullptr ? chosen : group == "generated" ? "1-40" : group;
}

class Scenes : public testing::TestWithParam<std::string> {
 protected:
  static Arguments whole() { return {whole_group(GetParam())}; }
  static Arguments from_libraries() { return {"--libraries", whole_group(GetParam())}; }

  static const Drawing& reference() {
    static std::map<std::string, Drawing> drawn;
    Drawing& drawing = drawn[GetParam()];
    const bool needs_helper_lanes = GetParam() == "helper_lane" || GetParam() == "generated";
    if (drawing.items.empty())
      drawing = needs_helper_lanes ? draw_with_swiftshader(whole()) : draw_with_lavapipe(whole());
    return drawing;
  }

  static const Drawing& aco() {
    static std::map<std::string, Drawing> drawn;
    Drawing& drawing = drawn[GetParam()];
    if (drawing.items.empty()) drawing = draw_with_aco(whole());
    return drawing;
  }
};

TEST_P(Scenes, AcoMatchesTheReference) { expect_alike(reference(), aco()); }

TEST_P(Scenes, AcoMatchesFromLibrariesInWave32) {
  expect_alike(reference(), draw_with_aco(from_libraries(), {"RADV_PERFTEST=gewave32,pswave32"}));
}

TEST_P(Scenes, OursMatchesTheReferenceAndAco) {
  const Drawing ours = draw_with_vkgraft(whole());
  expect_alike(reference(), ours);
  expect_alike(aco(), ours, &kSameGpu);
}

TEST_P(Scenes, OursMatchesFromLibrariesOnVanGogh) {
  expect_alike(reference(), draw_with_vkgraft(from_libraries(), chosen_pairing("vangogh").options()));
}

INSTANTIATE_TEST_SUITE_P(, Scenes,
                         testing::Values("geometry", "output", "texture", "transfer", "miscompile", "helper_lane",
                                         "generated"),
                         [](const auto& info) { return info.param; });

TEST(InvariantPositions, MatchAcosToTheBit) {
  expect_alike(draw_with_aco({"simulator"}), draw_with_vkgraft({"simulator"}));
}

TEST(InvariantPositions, MatchAcosWhereAGameNeedsSplitMultiplyAdds) {
  const Arguments option = {"radv_split_fma=true"};
  expect_alike(draw_with_aco({"simulator"}, option),
               draw_with_vkgraft({"simulator"}, chosen_pairing().options(), option));
}

}  // namespace
}  // namespace vkgraft::test
