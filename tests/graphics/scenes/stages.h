// Runs one piece of GLSL in the vertex, fragment and compute stages.
#pragma once

#include "tests/graphics/scenes/sets.h"

namespace vkgraft::test {

// `statements` compute `uvec4 result` from `uint i` and `ivec2 p`, which differ in each of 64 invocations.
struct Program {
  std::string declarations;
  std::string statements;
  std::vector<uint32_t> dynamic_offsets;
};

void run_in_each_stage(Scene& scene, const std::string& label, std::vector<Set> shape, const Program& program);

VkPipeline compute_pipeline(Scene& scene, const Sets& sets, const std::vector<uint32_t>& code);

}  // namespace vkgraft::test
