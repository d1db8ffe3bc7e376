#include "tests/tools/fixtures.h"

#include "tests/support/paths.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {

std::string compute_shader(const std::string& body) {
  return R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Words { uint words[]; };
layout(set = 1, binding = 2) buffer Floats { float floats[]; };
void main() { uint i = gl_GlobalInvocationID.x; )" +
         body + " }";
}

testing::AssertionResult contains(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

std::string ToolTest::spirv(std::string_view stage, std::string_view source) {
  return folder_.write(std::to_string(++files_) + ".spv", as_bytes(compile_glsl(stage, source)));
}

std::string ToolTest::archive(const std::vector<std::string>& spirv_files) {
  std::string path = folder_.file(std::to_string(++files_) + ".foz");
  std::vector<std::string> arguments = {"compile", "--archive", path};
  arguments.insert(arguments.end(), spirv_files.begin(), spirv_files.end());
  const ProcessResult result = run_vkgraft(arguments);
  EXPECT_EQ(result.status, 0) << result.err;
  return path;
}

ProcessResult ToolTest::run_with_fault(std::vector<std::string> arguments, const std::string& fault) {
  arguments.insert(arguments.end(),
                   {"--gpu", "navi21", "--no-cache", "--compiler", build_dir() + "/tests/lib/libfaulty_compiler.so"});
  return run_vkgraft(arguments, {.environment = {"PLANTED_FAULT=" + fault}});
}

}  // namespace vkgraft::test
