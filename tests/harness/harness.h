#pragma once

// Runs compute shaders three ways. Each call starts a process, so give it many jobs at once.
//
//   const Job job = standard_job("sum", compile_compute(source));
//   EXPECT_EQ(compare_three_ways({job}), "");

#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/job.h"
#include "tests/harness/pairing.h"

namespace vkgraft::test {

enum class Way : uint8_t { lavapipe, aco, ours };
const char* name(Way way);

struct RunOptions {
  Pairing pairing = chosen_pairing();  // lavapipe is always that of Mesa 25.0.
  std::string compiler_options = "validate";
  bool robust = false;  // Enables robustBufferAccess and robustBufferAccess2.
  std::string dump_folder;
};

// One result for each job. With Way::ours, a pipeline that the log does not show as ours is an error.
std::vector<JobResult> run_jobs(Way way, const std::vector<Job>& jobs, const RunOptions& options = {});

// Either one's error, or the first words that differ. Empty when they agree.
std::string difference(const JobResult& expected, const JobResult& actual);

// A line for each job in which a way differs from the reference results. Empty when all agree.
std::string compare_with(const std::vector<JobResult>& reference, Way way, const std::vector<Job>& jobs,
                         const RunOptions& options = {});
// ACO's code and ours against lavapipe.
std::string compare_three_ways(const std::vector<Job>& jobs, const RunOptions& options = {});

enum class SpirvForm : uint8_t {
  plain,      // As glslang writes it, with every variable in memory.
  phis,       // Variables become phis; functions stay.
  optimised,  // spirv-opt -O.
};
// Throws with the compiler's messages.
Words compile_compute(std::string_view glsl, SpirvForm form = SpirvForm::plain);

// Declares what standard_job binds, after the version line and the extensions for all arithmetic types and subgroups:
//   uint inputs[1024] and uvec4 table[64] (a uniform buffer), pseudo-random;  uint results[];  uint totals[64], zero;
//   push constants uint push[8]: 3, 5, then pseudo-random.
extern const char* const kStandardHeader;
inline constexpr size_t kResultsBinding = 1;
Job standard_job(std::string name, Words spirv, size_t result_words = 4096);

}  // namespace vkgraft::test
