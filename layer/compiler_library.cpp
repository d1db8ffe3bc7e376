#include "layer/compiler_library.h"

#include <dlfcn.h>

#include "layer/process.h"
#include "layer/workspace.h"
#include "store/hash.h"

namespace vkgraft::layer {

CompilerLibrary load_compiler(const store::Side& side) {
  const bool bundled = side.compiler != store::CompilerChoice::path;
  const std::string path = bundled ? own_folder() + "/libvkgraft_compiler.so" : side.path;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) return {.error = std::string("cannot load the compiler: ") + dlerror()};

  const auto entry_point = reinterpret_cast<decltype(&vkgraft_compiler)>(dlsym(library, pipeline::kEntryPoint));
  const pipeline::Compiler* functions = entry_point ? entry_point() : nullptr;
  if (!functions) return {.error = path + " is not a vkgraft compiler"};
  if (functions->interface_version != pipeline::kInterfaceVersion) {
    return {.error = path + " has interface version " + std::to_string(functions->interface_version) +
                     ", and this layer needs version " + std::to_string(pipeline::kInterfaceVersion)};
  }

  CompilerLibrary compiler{.functions = functions};
  char error[512] = "";
  if (!functions->parse_options(side.options.c_str(), &compiler.options, error, sizeof error)) {
    return {.error = error};
  }
  for (const uint8_t byte : functions->build_id()) compiler.build += store::to_hex(byte).substr(14);
  map_code_of_library(functions);
  WorkspaceLoan::prepare();
  compiler.build_hash = store::hash_of(compiler.build.data(), compiler.build.size());
  return compiler;
}

}  // namespace vkgraft::layer
