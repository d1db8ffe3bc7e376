#include "tests/compiler/pipeline/library.h"

#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <stdexcept>

#include "tests/support/paths.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {

std::string library_path() { return build_dir() + "/lib/libvkgraft_compiler.so"; }

const pipeline::Compiler& compiler() {
  static void* const library = dlopen(library_path().c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error("cannot load " + library_path());
  return *reinterpret_cast<decltype(&vkgraft_compiler)>(dlsym(library, pipeline::kEntryPoint))();
}

Pipeline::Pipeline() {
  graphics.fragment.attachments[0] = {.format = VK_FORMAT_R8G8B8A8_UNORM, .write_mask = 0xf};
  for (uint8_t set = 0; set < radv::kMaxSets; ++set) bindings.push_back({.set = set, .count = 1, .stride = 16});
}

Pipeline& Pipeline::add(radv::ApiStage stage, const std::string& source) {
  const char* name = stage == radv::ApiStage::vertex ? "vert" : stage == radv::ApiStage::fragment ? "frag" : "comp";
  modules.push_back(compile_glsl(name, "#version 460\n" + source));
  stages.push_back({.stage = stage});
  return *this;
}

pipeline::Description Pipeline::description() {
  for (size_t i = 0; i < stages.size(); ++i) stages[i].spirv = {modules[i].data(), modules[i].size()};
  return {{stages.data(), stages.size()}, {{bindings.data(), bindings.size()}, {}, {256}}, graphics};
}

Compiled Pipeline::compile(const std::string& options) {
  pipeline::Options parsed;
  char error[256];
  if (!compiler().parse_options(options.c_str(), &parsed, error, sizeof error)) throw std::runtime_error(error);
  const pipeline::Description whole = description();
  return {compiler().compile(&target, &parsed, &whole, {}), compiler().release};
}

}  // namespace vkgraft::test
