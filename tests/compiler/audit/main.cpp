// audit_code FOLDER [GPU MESA]: checks the machine code that `vkgraft replay --dump FOLDER` wrote.
#include <cstdio>
#include <exception>

#include "tests/compiler/audit/audit.h"

namespace {

using namespace vkgraft::test;

size_t report(const char* title, const std::vector<std::string>& faults) {
  std::printf("%s: %zu\n", title, faults.size());
  for (const std::string& fault : faults) std::printf("  %s\n", fault.c_str());
  return faults.size();
}

void report_removed(const char* kind, const RemovedWaits& removed) {
  std::printf("Waits for %s taken out: %zu, of which barriers and epilogs need %zu\n", kind, removed.tried,
              removed.for_others);
  report("Others without which the checker accepts the code", removed.missed);
}

int audit(const std::vector<DumpedShader>& shaders) {
  std::printf("Distinct shaders: %zu\n", shaders.size());
  size_t faults = report("Instructions that our decoder does not know", unknown_instructions(shaders));
  faults += report("Instructions that LLVM reads differently", differences_from_llvm(shaders));
  faults += report("Shaders with a missing wait or a hazard", wait_and_hazard_faults(shaders));
  report_removed("memory", remove_memory_waits(shaders));
  report_removed("hazards", remove_hazard_waits(shaders));
  if (const ModelAgreement model = compare_model(shaders); model.shaders != 0) {
    std::printf("Beside RADV's statistics for %zu shaders: equal instructions in %zu, equal branches in %zu\n",
                model.shaders, model.equal_instructions, model.equal_branches);
    std::printf("Rank correlation: latency %.3f, inverse throughput %.3f, copies %.3f\n", model.latency,
                model.inv_throughput, model.copies);
  }
  return faults == 0 && !shaders.empty() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() == 1) arguments.insert(arguments.end(), {"navi21", "25.0"});
  if (arguments.size() != 3) {
    std::fputs("usage: audit_code DUMP_FOLDER [GPU MESA]\n", stderr);
    return 2;
  }
  try {
    return audit(read_dump(arguments[0], arguments[1], arguments[2]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "audit_code: %s\n", error.what());
    return 2;
  }
}
