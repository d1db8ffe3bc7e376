// audit_code [--forms] FOLDER: checks the machine code that `vkgraft replay --dump FOLDER` wrote.
#include <cstdio>
#include <exception>
#include <string_view>

#include "tests/compiler/audit/audit.h"

namespace {

using namespace vkgraft::test;

size_t report(const char* title, const std::vector<std::string>& faults) {
  std::printf("%s: %zu\n", title, faults.size());
  for (const std::string& fault : faults) std::printf("  %s\n", fault.c_str());
  return faults.size();
}

int audit(const std::vector<DumpedShader>& shaders) {
  std::printf("Distinct shaders: %zu\n", shaders.size());
  size_t faults = report("Instructions that our decoder does not know", unknown_instructions(shaders));
  faults += report("Instructions that LLVM reads differently", differences_from_llvm(shaders));
  faults += report("Shaders with a missing wait or a hazard", wait_and_hazard_faults(shaders));
  const RemovedWaits removed = remove_waits(shaders);
  std::printf("Removed waits that the checker missed: %zu of %zu\n", removed.tried - removed.rejected, removed.tried);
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
  const bool lists_forms = argc == 3 && std::string_view(argv[1]) == "--forms";
  if (argc != 2 && !lists_forms) {
    std::fputs("usage: audit_code [--forms] DUMP_FOLDER\n", stderr);
    return 2;
  }
  try {
    const std::vector<DumpedShader> shaders = read_dump(argv[argc - 1]);
    if (!lists_forms) return audit(shaders);
    for (const std::string& form : forms_in(shaders)) std::puts(form.c_str());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "audit_code: %s\n", error.what());
    return 2;
  }
}
