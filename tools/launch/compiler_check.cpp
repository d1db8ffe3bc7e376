#include "tools/launch/compiler_check.h"

#include <dlfcn.h>

#include <memory>

#include "compiler/pipeline/interface.h"
#include "tools/system/error.h"

namespace vkgraft::tools {

void check_compiler(const std::string& library, const std::string& options) {
  const std::unique_ptr<void, int (*)(void*)> handle(dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose);
  if (!handle) throw Error(std::string("cannot load the compiler: ") + dlerror());
  const auto entry = reinterpret_cast<decltype(&vkgraft_compiler)>(dlsym(handle.get(), pipeline::kEntryPoint));
  if (!entry) throw Error(library + " is not a build of vkgraft's compiler");
  const pipeline::Compiler& compiler = *entry();
  if (compiler.interface_version != pipeline::kInterfaceVersion) {
    throw Error(library + " has interface version " + std::to_string(compiler.interface_version) +
                ", and this vkgraft needs version " + std::to_string(pipeline::kInterfaceVersion));
  }
  pipeline::Options parsed;
  char problem[1024] = {};
  if (!compiler.parse_options(options.c_str(), &parsed, problem, sizeof problem)) throw Error(problem);
}

}  // namespace vkgraft::tools
