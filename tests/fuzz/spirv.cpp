#include "compiler/spirv/spirv.h"

#include <cstring>
#include <vector>

#include "compiler/ir/unsupported.h"
#include "compiler/ir/validate.h"
#include "tests/fuzz/readers.h"

namespace vkgraft::fuzz {

// Whatever is accepted must be valid IR. The validator's ir::InternalError is left to end the process.
size_t read_spirv(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  size_t accepted = 0;
  for (const ir::Stage stage : {ir::Stage::vertex, ir::Stage::fragment, ir::Stage::compute}) {
    try {
      ir::validate(spirv::read({.words = words, .stage = stage}).function);
      ++accepted;
    } catch (const ir::InvalidInput&) {
      continue;
    } catch (const ir::Unsupported&) {
      continue;
    }
  }
  return accepted;
}

}  // namespace vkgraft::fuzz
