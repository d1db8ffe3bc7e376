// The real compiler with a fault planted in it, to show that the tools notice. PLANTED_FAULT chooses the fault:
//   FROM:TO        it takes one SPIR-V opcode for another
//   FROM:TO:fused  the same, but not in a module that forbids contraction
//   FROM:TO:unroll the same, but only while the switch `unroll` is on
//   FROM:0         it crashes on that opcode
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <spirv/unified1/spirv.hpp11>
#include <vector>

#include "compiler/pipeline/interface.h"

namespace {

using namespace vkgraft;

const pipeline::Compiler& real_compiler() {
  static void* const entry = dlsym(dlopen(VKGRAFT_REAL_COMPILER, RTLD_NOW), pipeline::kEntryPoint);
  return *reinterpret_cast<decltype(&vkgraft_compiler)>(entry)();
}

void plant(std::vector<uint32_t>& code, const pipeline::Options& options) {
  constexpr size_t kHeaderWords = 5;
  const char* fault = std::getenv("PLANTED_FAULT");
  unsigned from = 0;
  unsigned to = 0;
  char suffix = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the tests write the numbers.
  if (!fault || std::sscanf(fault, "%u:%u:%c", &from, &to, &suffix) < 2) return;
  if (pipeline::Options off; suffix == 'u' && real_compiler().parse_options("no-unroll", &off, nullptr, 0)) {
    if (options.switches_off & off.switches_off) return;
  }
  for (size_t at = kHeaderWords; at < code.size(); at += code[at] >> spv::WordCountShift) {
    const uint32_t opcode = code[at] & spv::OpCodeMask;
    const bool forbids_contraction =
        spv::Op{opcode} == spv::Op::OpDecorate && spv::Decoration{code[at + 2]} == spv::Decoration::NoContraction;
    if (suffix == 'f' && forbids_contraction) return;
    if (opcode != from) continue;
    if (to == 0) std::abort();
    code[at] += to - from;
  }
}

const pipeline::Result* compile(const radv::Target* target, const pipeline::Options* options,
                                const pipeline::Description* description, pipeline::Workspace workspace) {
  std::vector<pipeline::StageDescription> stages(description->stages.begin(), description->stages.end());
  std::vector<std::vector<uint32_t>> modules(stages.size());
  for (size_t i = 0; i < stages.size(); ++i) {
    modules[i].assign(stages[i].spirv.begin(), stages[i].spirv.end());
    plant(modules[i], *options);
    stages[i].spirv.data = modules[i].data();
  }
  pipeline::Description changed = *description;
  changed.stages.data = stages.data();
  return real_compiler().compile(target, options, &changed, workspace);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const pipeline::Compiler* vkgraft_compiler() {
  static pipeline::Compiler faulty = real_compiler();
  faulty.compile = compile;
  return &faulty;
}
