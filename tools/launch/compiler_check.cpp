#include "tools/launch/compiler_check.h"

#include <dlfcn.h>

#include "compiler/pipeline/interface.h"
#include "tools/launch/installation.h"
#include "tools/system/error.h"
#include "tools/system/files.h"

namespace vkgraft::tools {
namespace {

// The library stays loaded.
const pipeline::Compiler& load_compiler(const std::string& path) {
  const std::string library = path.empty() ? installation_prefix() + "/lib/libvkgraft_compiler.so" : path;
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) throw Error(std::string("cannot load the compiler: ") + dlerror());
  const auto entry = reinterpret_cast<decltype(&vkgraft_compiler)>(dlsym(handle, pipeline::kEntryPoint));
  if (!entry) throw Error(library + " is not a build of vkgraft's compiler");
  const pipeline::Compiler& compiler = *entry();
  if (compiler.interface_version != pipeline::kInterfaceVersion) {
    throw Error(library + " has interface version " + std::to_string(compiler.interface_version) +
                ", and this vkgraft needs version " + std::to_string(pipeline::kInterfaceVersion));
  }
  return compiler;
}

}  // namespace

void check_compiler(const std::string& library, const std::string& options) {
  pipeline::Options parsed;
  char problem[1024] = {};
  if (!load_compiler(library).parse_options(options.c_str(), &parsed, problem, sizeof problem)) throw Error(problem);
}

std::vector<std::string> list_switches(const std::string& library) {
  std::vector<std::string> names;
  for (const pipeline::OptionInfo& option : load_compiler(library).list_options()) {
    if (option.is_switch) names.emplace_back(option.name);
  }
  return names;
}

}  // namespace vkgraft::tools
