#pragma once

#include <string>

#include "compiler/pipeline/interface.h"
#include "store/side.h"

namespace vkgraft::layer {

// One build of libvkgraft_compiler.so, with the options that it is to use. It stays loaded until the process ends.
struct CompilerLibrary {
  const pipeline::Compiler* functions = nullptr;
  pipeline::Options options;
  std::string build;  // In hexadecimal.
  uint64_t build_hash = 0;
  std::string error;  // Why `functions` is null.
};

CompilerLibrary load_compiler(const store::Side& side);

}  // namespace vkgraft::layer
