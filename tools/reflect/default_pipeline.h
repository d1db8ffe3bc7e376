#pragma once

#include <string>
#include <vector>

#include "tools/reflect/reflection.h"

namespace vkgraft::tools {

struct Shader {
  std::string path;  // For error messages.
  std::vector<uint32_t> code;
  Reflection reflection;
};

// The bytes of an archive with one pipeline of these shaders: its layout, vertex input and attachments are what they
// declare, and all other state is plain. A vertex or fragment shader alone gives a pipeline library.
// Throws Error if the shaders do not make a pipeline.
std::string default_pipeline_archive(const std::vector<Shader>& shaders);

// The 32 or 64-bit vertex format, or the 16-bit one, that feeds an input as it is declared.
VkFormat vertex_format(const Varying& input);

}  // namespace vkgraft::tools
