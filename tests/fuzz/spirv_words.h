#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tests/fuzz/mutator.h"

namespace vkgraft::fuzz {

using Words = std::vector<uint32_t>;

inline constexpr size_t kHeaderWords = 5;
// It names the tool that made the module, so the compiler ignores it. Here it seeds the pipeline's state.
inline constexpr size_t kGeneratorWord = 2;

struct Module {
  Words words;
  std::vector<size_t> starts;  // Of the whole instructions.
};

// A second module starts where an instruction would have the magic number. There is always at least one.
std::vector<Module> split_modules(std::string_view bytes);

void mutate_spirv(std::string& bytes, Mutator& mutator);

}  // namespace vkgraft::fuzz
