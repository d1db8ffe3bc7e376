// run_jobs [--robust]: runs the jobs on standard input with the first Vulkan GPU, and writes their results.

#include <dlfcn.h>
#include <sys/time.h>

#include <cstdio>
#include <exception>

#include "samples/compute/device.h"
#include "simulator/control.h"
#include "tests/harness/job.h"

namespace vkgraft::test {
namespace {

Words read_input() {
  std::string bytes;
  char block[65536];
  while (const size_t size = std::fread(block, 1, sizeof block, stdin)) bytes.append(block, size);
  return to_words(bytes);
}

// lavapipe can take minutes over a large shader. SIGPROF then ends the process, and the harness goes on without it.
void limit_cpu_time() {
  constexpr itimerval kLimit{.it_value = {.tv_sec = 10}};
  setitimer(ITIMER_PROF, &kLimit, nullptr);
}

JobResult run(compute::Device& device, const Job& job) {
  limit_cpu_time();
  JobResult result{.buffers = job.buffers};
  device.run({.spirv = job.spirv,
              .uniform_bindings = job.uniform_bindings,
              .pushed_addresses = job.pushed_addresses,
              .push_constants = job.push_constants,
              .specialisation = job.specialisation,
              .subgroup_size = job.subgroup_size,
              .groups = job.groups},
             result.buffers);
  if (void* take = dlsym(RTLD_DEFAULT, simulator::kTakeReportSymbol)) {
    simulator::Report report;
    reinterpret_cast<simulator::TakeReportFunction>(take)(&report);
    result.error = report.message;
    result.modelled_cycles = report.modelled_cycles;
  }
  return result;
}

}  // namespace
}  // namespace vkgraft::test

int main(int argc, char** argv) try {
  using namespace vkgraft::test;
  const Words input = read_input();
  std::span<const uint32_t> rest = input;
  vkgraft::compute::Device device(argc > 1 && std::string_view(argv[1]) == "--robust");
  for (Job job; consume(rest, job);) {
    Words output;
    append(output, run(device, job));
    std::fwrite(output.data(), sizeof(uint32_t), output.size(), stdout);
    std::fflush(stdout);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
