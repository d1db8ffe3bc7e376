#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace vkgraft::test {

inline constexpr std::string_view kVertexShader = R"(#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec2 coordinates;
layout(location = 0) out vec2 uv;
layout(binding = 0) uniform Camera { mat4 transform; };
void main() { gl_Position = transform * position; uv = coordinates; })";

inline constexpr std::string_view kFragmentShader = R"(#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 1) uniform sampler2D picture;
layout(push_constant) uniform Look { vec4 tint; };
void main() { colour = texture(picture, uv) + tint; })";

// `body` sees the index `i`, and buffers of `words` and of `floats`.
std::string compute_shader(const std::string& body);

// For EXPECT_TRUE: both texts are shown on failure.
testing::AssertionResult contains(const std::string& text, std::string_view part);

// A test with a folder, and ways to put shaders and archives into it.
class ToolTest : public testing::Test {
 protected:
  // Each returns the path of a new file.
  std::string spirv(std::string_view stage, std::string_view source);
  std::string archive(const std::vector<std::string>& spirv_files);
  std::string compute_archive(const std::string& body) { return archive({spirv("comp", compute_shader(body))}); }

  // Runs a subcommand with a compiler that has the given fault (see faulty_compiler.cpp).
  static ProcessResult run_with_fault(std::vector<std::string> arguments, const std::string& fault);

  TempDir folder_;

 private:
  int files_ = 0;
};

}  // namespace vkgraft::test
