#include "tests/harness/harness.h"

#include <csignal>
#include <cstdio>
#include <sstream>

#include "tests/harness/random.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {
namespace {

constexpr unsigned kShownDifferences = 4;

std::vector<std::string> launch_arguments(Way way, const RunOptions& options, const std::string& log) {
  std::vector<std::string> arguments = (way == Way::lavapipe ? Pairing{"lavapipe", "25.0"} : options.pairing).options();
  arguments.insert(arguments.begin(), "run");
  if (way == Way::ours) {
    arguments.insert(arguments.end(), {"--no-cache", "--log", log});
    if (!options.compiler_options.empty()) arguments.insert(arguments.end(), {"--options", options.compiler_options});
    if (!options.dump_folder.empty()) arguments.insert(arguments.end(), {"--dump", options.dump_folder});
  } else {
    arguments.emplace_back("--no-layer");
  }
  arguments.insert(arguments.end(), {"--", build_dir() + "/tests/bin/run_jobs"});
  if (options.robust) arguments.emplace_back("--robust");
  return arguments;
}

// Each job makes one pipeline, so the log's records are in the order of the results.
void require_our_code(const std::string& log, bool log_is_complete, std::vector<JobResult>& results) {
  std::istringstream lines(exists(log) ? read_file(log) : "");
  size_t index = 0;
  for (std::string line; std::getline(lines, line) && index < results.size();) {
    if (line.find(R"("type":"pipeline")") == std::string::npos) continue;
    if (line.find(R"("compiler":"vkgraft")") == std::string::npos) {
      const size_t reason = line.find(R"("fallback")");
      results[index].error = "the driver compiled it: " + line.substr(reason, line.find(R"(",")", reason) - reason);
    }
    ++index;
  }
  for (; index < results.size(); ++index) {
    results[index].error = log_is_complete ? "the log has no record of it" : "its log record was lost in a later crash";
  }
}

// Goes on until the process ends. If that is early, the last result is the crash.
std::vector<JobResult> run_in_one_process(Way way, std::span<const Job> jobs, const RunOptions& options) {
  const TempDir folder;
  const std::string log = folder.path() + "/log.jsonl";
  Words input;
  for (const Job& job : jobs) append(input, job);
  const ProcessResult process =
      run_vkgraft(launch_arguments(way, options, log),
                  {.environment = {"VKGRAFT_SIM_ON_FAULT=continue", "VKGRAFT_SIM_STEP_LIMIT=5000000",
                                   "MESA_SHADER_CACHE_DISABLE=true", "LP_NUM_THREADS=1", "GALLIVM_PERF=nopt"},
                   .input = std::string(as_bytes(input))});

  const Words output = to_words(process.out);
  std::span<const uint32_t> rest = output;
  std::vector<JobResult> results;
  for (JobResult result; consume(rest, result);) results.push_back(result);
  if (way == Way::ours) require_our_code(log, process.status == 0, results);
  if (process.status == 128 + SIGPROF && results.size() < jobs.size()) {
    results.push_back({.error = "it ran out of CPU time"});
  } else if (results.size() < jobs.size()) {
    results.push_back(
        {.error = "the process ended with status " + std::to_string(process.status) + ": " + process.err});
  }
  return results;
}

Words random_words(Random& random, size_t count) {
  constexpr uint32_t kEdges[] = {0, 1, 2, 0xff, 0x8000, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff};
  Words words(count);
  for (uint32_t& word : words) word = random.chance(12) ? random.pick(kEdges) : random.word();
  return words;
}

}  // namespace

const char* name(Way way) { return way == Way::lavapipe ? "lavapipe" : way == Way::aco ? "ACO" : "vkgraft"; }

std::vector<JobResult> run_jobs(Way way, const std::vector<Job>& jobs, const RunOptions& options) {
  std::vector<JobResult> results;
  while (results.size() < jobs.size()) {
    const std::vector<JobResult> more = run_in_one_process(way, std::span(jobs).subspan(results.size()), options);
    results.insert(results.end(), more.begin(), more.end());
  }
  return results;
}

std::string difference(const JobResult& expected, const JobResult& actual) {
  if (!expected.error.empty()) return "the reference failed: " + expected.error;
  if (!actual.error.empty()) return actual.error;
  std::string shown;
  unsigned count = 0;
  for (size_t binding = 0; binding < expected.buffers.size(); ++binding) {
    const Words &wanted = expected.buffers[binding], &got = actual.buffers.at(binding);
    for (size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i] == got.at(i) || ++count > kShownDifferences) continue;
      char item[96];
      std::snprintf(item, sizeof item, "; binding %zu word %zu is %#x, not %#x", binding, i, got[i], wanted[i]);
      shown += item;
    }
  }
  return count == 0 ? "" : std::to_string(count) + " words differ" + shown;
}

std::string compare_with(const std::vector<JobResult>& reference, Way way, const std::vector<Job>& jobs,
                         const RunOptions& options) {
  const std::vector<JobResult> results = run_jobs(way, jobs, options);
  std::string report;
  for (size_t i = 0; i < jobs.size(); ++i) {
    const std::string problem = difference(reference[i], results[i]);
    if (!problem.empty()) report += jobs[i].name + ", " + name(way) + ": " + problem + "\n";
  }
  return report;
}

std::string compare_three_ways(const std::vector<Job>& jobs, const RunOptions& options) {
  const std::vector<JobResult> reference = run_jobs(Way::lavapipe, jobs, options);
  return compare_with(reference, Way::aco, jobs, options) + compare_with(reference, Way::ours, jobs, options);
}

Job standard_job(std::string name, Words spirv, size_t result_words) {
  Random random(1);
  Job job{.name = std::move(name), .spirv = std::move(spirv), .uniform_bindings = 1u << 2};
  job.buffers = {random_words(random, 1024), Words(result_words), random_words(random, 256), Words(64)};
  job.push_constants = random_words(random, 8);
  job.push_constants[0] = 3;
  job.push_constants[1] = 5;
  return job;
}

}  // namespace vkgraft::test
