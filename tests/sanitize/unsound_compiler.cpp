// The real compiler, but each compilation first commits the fault that PLANTED_FAULT names in a sanitizer's words.
#include <dlfcn.h>

#include <climits>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <thread>

#include "compiler/pipeline/interface.h"

namespace {

using vkgraft::pipeline::Compiler;

void commit(std::string_view fault) {
  auto numbers = std::make_unique<volatile int[]>(fault.size());
  if (fault == "heap-buffer-overflow") numbers[fault.size()] = 1;
  if (fault == "signed integer overflow") numbers[0] = INT_MAX - numbers[1] + static_cast<int>(fault.size());
  if (fault == "Direct leak") *numbers.release() = 1;
  if (fault == "data race") {
    const std::jthread other([&] { numbers[0] = 1; });
    numbers[0] = 2;
  }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const Compiler* vkgraft_compiler() {
  static void* const entry = dlsym(dlopen(VKGRAFT_REAL_COMPILER, RTLD_NOW), vkgraft::pipeline::kEntryPoint);
  static const Compiler& real = *reinterpret_cast<decltype(&vkgraft_compiler)>(entry)();
  static Compiler unsound = real;
  unsound.compile = [](auto... arguments) {
    if (const char* fault = std::getenv("PLANTED_FAULT")) commit(fault);
    return real.compile(arguments...);
  };
  return &unsound;
}
