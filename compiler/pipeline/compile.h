#pragma once

#include <string>
#include <vector>

#include "compiler/pipeline/interface.h"

namespace vkgraft::pipeline {

struct CompiledShader {
  radv::ShaderInfo info;
  std::vector<uint32_t> code;
  uint32_t instruction_bytes = 0;
  std::string trace;
};

// Throws the exceptions of compiler/ir/unsupported.h, and then leaves the traces so far in `shaders`.
void compile(const radv::Target& target, const Options& options, const Description& description,
             std::vector<CompiledShader>& shaders);

}  // namespace vkgraft::pipeline
