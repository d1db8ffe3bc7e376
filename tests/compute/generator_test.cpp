// A quick share of the seeded generator. `three_ways 0-999` is the full run.

#include "tests/harness/generator.h"

#include <gtest/gtest.h>

#include "compiler/pipeline/options.h"

namespace vkgraft::test {
namespace {

std::vector<Job> jobs_of(std::initializer_list<uint32_t> seeds) {
  std::vector<Job> jobs;
  for (const uint32_t seed : seeds) jobs.push_back(make_job("seed " + std::to_string(seed), generate_shader(seed)));
  return jobs;
}

TEST(Generator, AgreesThreeWays) {
  EXPECT_EQ(compare_three_ways(jobs_of({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 14, 15, 16})), "");
}

class GeneratorOnPairing : public testing::TestWithParam<Pairing> {};

TEST_P(GeneratorOnPairing, AgreesThreeWays) {
  const uint32_t first = 100 + 10 * GetParam().number;
  EXPECT_EQ(compare_three_ways(jobs_of({first, first + 1, first + 2, first + 4, first + 5}), {.pairing = GetParam()}),
            "");
}

INSTANTIATE_TEST_SUITE_P(, GeneratorOnPairing, testing::ValuesIn(all_pairings()), testing::PrintToStringParamName());

TEST(Generator, AgreesWithEachSwitchOff) {
  const std::vector<Job> jobs = jobs_of({25, 37, 44, 58});
  const std::vector<JobResult> reference = run_jobs(Way::aco, jobs);
  for (const pipeline::OptionInfo& option : pipeline::list_options()) {
    if (!option.is_switch) continue;
    const std::string options = std::string("no-") + option.name + ",validate";
    EXPECT_EQ(compare_with(reference, Way::ours, jobs, {.compiler_options = options}), "") << options;
  }
}

// The comparison is worth something only if it can fail.
TEST(Generator, TheHarnessReportsDifferencesAndFallbacks) {
  std::vector<Job> jobs = jobs_of({0});
  std::vector<JobResult> reference = run_jobs(Way::aco, jobs);
  reference[0].buffers[kResultsBinding][8] ^= 1;
  EXPECT_NE(compare_with(reference, Way::ours, jobs).find("1 words differ; binding 1 word 8"), std::string::npos);
  EXPECT_NE(run_jobs(Way::ours, jobs, {.compiler_options = "no-such-switch"})[0].error, "");
}

}  // namespace
}  // namespace vkgraft::test
