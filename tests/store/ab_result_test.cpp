#include "store/ab_result.h"

#include <gtest/gtest.h>

namespace vkgraft::store {
namespace {

// A takes 1000 in each pair, and B as given. The first side alternates.
Activity pairs_of(const std::vector<uint64_t>& b_times, bool whole_runs = false) {
  Activity activity;
  for (uint64_t index = 0; index < 2 * b_times.size(); ++index) {
    const bool is_b = (index + index / 2) % 2 == 1;
    activity.blocks.push_back({.run = whole_runs ? index : 0,
                               .index = whole_runs ? 0 : index,
                               .side = is_b ? AbSide::b : AbSide::a,
                               .whole_run = whole_runs,
                               .draws = 4,
                               .differing_draws = 1,
                               .gpu_ns = {is_b ? b_times[index / 2] : 1000},
                               .frame_ns = {20'000'000}});
  }
  return activity;
}

AbResult analysed(const Activity& activity) { return analyse_ab(activity).value_or(AbResult{}); }

// The factors are those of any table of Student's t.
TEST(AbResult, TheIntervalIsStudentsOverThePairs) {
  for (const bool whole_runs : {false, true}) {
    const Difference three = analysed(pairs_of({1010, 1020, 1030}, whole_runs)).gpu.value_or(Difference{});
    EXPECT_NEAR(three.estimate, 0.02, 1e-12);
    EXPECT_NEAR(three.high - three.estimate, 4.3027 * 0.0057735, 1e-6);
    EXPECT_NEAR(three.detectable, (4.3027 + 1.0607) * 0.0057735, 1e-6);
  }
  const Difference six = analysed(pairs_of({990, 1010, 990, 1010, 990, 1010})).gpu.value_or(Difference{});
  EXPECT_NEAR(six.low, -2.5706 * 0.0044721, 1e-6);
}

TEST(AbResult, ABlockWithoutItsPartnerIsLeftOut) {
  Activity activity = pairs_of({1020, 5000, 1020, 1020});
  activity.blocks.erase(activity.blocks.begin() + 3);
  EXPECT_NEAR(analysed(activity).gpu.value_or(Difference{}).estimate, 0.02, 1e-12);
  activity.blocks.pop_back();
  EXPECT_FALSE(analysed(activity).gpu);
}

TEST(AbResult, AFrameCapHidesNoGpuTime) {
  Activity activity = pairs_of(std::vector<uint64_t>(100, 1100));
  activity.blocks[0].frame_ns = {100'000'000};
  const AbResult result = analysed(activity);
  EXPECT_FALSE(result.frame.value_or(Difference{.low = 1}).is_measurable());
  EXPECT_DOUBLE_EQ(result.sides[0].low_fps, 10);
  EXPECT_DOUBLE_EQ(result.sides[1].fps, 50);
  const RunRecord run{.side_a = "driver", .side_b = "default"};
  EXPECT_NE(describe_ab(result, {&run, 1}).find("B (default) is slower: it takes 10.00% more"), std::string::npos);
}

TEST(AbResult, NoDifferenceComesWithWhatCouldHaveBeenSeen) {
  const std::string text = describe_ab(analysed(pairs_of({990, 1000, 1010})), {});
  EXPECT_NE(text.find("No measurable difference in GPU time. The smallest that this test could have seen is 3.10%.\n"
                      "The code differed in 25.0% of the draws"),
            std::string::npos)
      << text;
}

}  // namespace
}  // namespace vkgraft::store
