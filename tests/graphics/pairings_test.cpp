// A share of the scenes and of the generator's seeds on each pairing of GPU and driver.
#include <gtest/gtest.h>

#include "tests/graphics/drawing.h"

namespace vkgraft::test {
namespace {

class OnPairing : public testing::TestWithParam<Pairing> {
 protected:
  // The other tests draw all scenes on GFX10.3, so there a sample will do. GFX11's two pairings have them all.
  static Arguments share_of(Arguments what) {
    const unsigned shares = GetParam().gpu == "navi31" ? 2 : 12;
    what.insert(what.begin(), "--share=" + std::to_string(GetParam().number % shares) + "/" + std::to_string(shares));
    return what;
  }

  static void expect_both_match(const Drawing& reference, const Arguments& what) {
    {
      SCOPED_TRACE("ACO's code");
      expect_alike(reference, draw_with_aco(what, {}, GetParam()));
    }
    SCOPED_TRACE("our code");
    expect_alike(reference, draw_with_vkgraft(what, GetParam().options()));
  }
};

TEST_P(OnPairing, Scenes) {
  const Arguments what = share_of({"geometry", "output", "texture", "transfer", "miscompile"});
  expect_both_match(draw_with_lavapipe(what), what);
}

TEST_P(OnPairing, InterfacesFromLibraries) {
  const Arguments what = share_of({"--all-features", "--libraries", "binding", "interface"});
  expect_both_match(draw_with_lavapipe(what), what);
}

// lavapipe cannot draw these. Mesa 26.1 gets one of them wrong, so the reference is always ACO's code from 25.0.
TEST_P(OnPairing, WhatOnlyRadvDraws) {
  const Arguments what = share_of({"--all-features", "radv_binding", "radv_interface", "radv_image"});
  expect_alike(draw_with_aco(what, {}, all_pairings().front()), draw_with_vkgraft(what, GetParam().options()));
}

TEST_P(OnPairing, GeneratedShaders) {
  constexpr unsigned kFirstSeed = 41, kSeeds = 4;
  const unsigned first = kFirstSeed + GetParam().number * kSeeds;
  const Arguments what = {std::to_string(first) + "-" + std::to_string(first + kSeeds - 1)};
  expect_both_match(draw_with_swiftshader(what), what);
}

INSTANTIATE_TEST_SUITE_P(, OnPairing, testing::ValuesIn(all_pairings()), testing::PrintToStringParamName());

}  // namespace
}  // namespace vkgraft::test
