// A second build of the compiler library, which behaves as the variable STAND_IN says and otherwise like the real one.
#include <dlfcn.h>

#include <cstdlib>
#include <string>

#include "compiler/pipeline/interface.h"

namespace vkgraft::pipeline {
namespace {

bool behaves(std::string_view behaviour) {
  const char* chosen = std::getenv("STAND_IN");
  return chosen && behaviour == chosen;
}

const Compiler& real() {
  static void* const library = dlopen(VKGRAFT_REAL_COMPILER, RTLD_NOW | RTLD_LOCAL);
  return *reinterpret_cast<decltype(&vkgraft_compiler)>(dlsym(library, kEntryPoint))();
}

thread_local std::string reason;
thread_local Result refusal;

const Result* refuse(std::string text) {
  reason = std::move(text);
  refusal = {.status = Status::unsupported, .reason = reason.c_str()};
  return &refusal;
}

std::string offsets(const radv::Layout& layout) {
  std::string text = "offsets";
  for (const radv::Binding& binding : layout.bindings) text += " " + std::to_string(binding.offset);
  return text;
}

std::string unusual(const radv::Target& target) {
  const radv::Workarounds& workarounds = target.workarounds;
  const std::pair<bool, const char*> facts[] = {{workarounds.invariant_geometry, " invariant"},
                                                {workarounds.split_fma, " split"},
                                                {workarounds.non_uniform_textures, " textures"},
                                                {workarounds.zero_shared_memory, " zero"},
                                                {!target.has_fmask, " no-fmask"},
                                                {target.compute_wave_size == 32, " cs32"},
                                                {target.vertex_wave_size == 32, " vs32"},
                                                {target.fragment_wave_size == 32, " ps32"}};
  std::string text = "target";
  for (const auto& [holds, word] : facts) text += holds ? word : "";
  return text;
}

const Result* compile(const radv::Target* target, const Options* options, const Description* description,
                      Workspace workspace) {
  if (behaves("crash")) std::abort();
  if (behaves("tell-offsets")) return refuse(offsets(description->layout));
  if (behaves("tell-target")) return refuse(unusual(*target));
  if (behaves("refuse-pairs") && description->stages.size == 2) return refuse("two stages");
  if (behaves("refuse-fragments") && description->stages.end()[-1].stage == radv::ApiStage::fragment) {
    return refuse("a fragment shader");
  }
  return real().compile(target, options, description, workspace);
}

}  // namespace
}  // namespace vkgraft::pipeline

extern "C" __attribute__((visibility("default"))) const vkgraft::pipeline::Compiler* vkgraft_compiler() {
  using namespace vkgraft::pipeline;
  static Compiler compiler;
  compiler = real();
  compiler.interface_version += behaves("from-the-future") ? 1 : 0;
  compiler.build_id = [] {
    static const uint8_t id[] = {0xab, 0xcd};
    return vkgraft::radv::Array<uint8_t>{id, sizeof id};
  };
  compiler.compile = compile;
  compiler.release = [](const Result* result) {
    if (result != &refusal) real().release(result);
  };
  return &compiler;
}
