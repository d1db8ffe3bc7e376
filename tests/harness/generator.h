#pragma once

// Seeded compute shaders whose results are the same on every correct Vulkan implementation.

#include <cstdint>
#include <string>

#include "tests/harness/harness.h"

namespace vkgraft::test {

struct GeneratedShader {
  // GLSL that follows kStandardHeader. Without any one of its lines or blocks it stays well defined, if it compiles.
  std::string body;
  SpirvForm form = SpirvForm::plain;
  uint32_t wave_size = 64;
  uint32_t group_size = 64;
};

// Shaders grow with the seed's last digit. One in twenty has enough live values to spill.
GeneratedShader generate_shader(uint32_t seed);

Job make_job(std::string name, const GeneratedShader& shader);
// With other code in place of the shader's.
Job make_job(std::string name, const GeneratedShader& shader, Words spirv);

}  // namespace vkgraft::test
