#include "compiler/pipeline/compile.h"

#include "compiler/ir/unsupported.h"

namespace vkgraft::pipeline {

void compile(const radv::Target& /*target*/, const Options& /*options*/, const Description& /*description*/,
             std::vector<CompiledShader>& /*shaders*/) {
  throw ir::Unsupported("this build has no passes");
}

}  // namespace vkgraft::pipeline
