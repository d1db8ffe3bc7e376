#include "tests/support/shaders.h"

#include <cstring>
#include <stdexcept>

#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

std::vector<uint32_t> translate(std::vector<std::string> command, std::string_view source) {
  command.insert(command.end(), {"-o", "-", "-"});
  const ProcessResult result = run_process(command, {.environment = {"LD_PRELOAD"}, .input = std::string(source)});
  if (result.status != 0) throw std::runtime_error(command.front() + " failed:\n" + result.err);
  std::vector<uint32_t> words(result.out.size() / sizeof(uint32_t));
  std::memcpy(words.data(), result.out.data(), words.size() * sizeof(uint32_t));
  return words;
}

}  // namespace

std::vector<uint32_t> compile_glsl(std::string_view stage, std::string_view source,
                                   const std::vector<std::string>& flags) {
  std::vector<std::string> command = {"glslc", "-fshader-stage=" + std::string(stage), "--target-env=vulkan1.3"};
  command.insert(command.end(), flags.begin(), flags.end());
  return translate(command, source);
}

std::vector<uint32_t> assemble_spirv(std::string_view text, const std::string& target) {
  return translate({"spirv-as", "--target-env", target}, text);
}

std::string_view as_bytes(const std::vector<uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

}  // namespace vkgraft::test
