#pragma once

#include "tests/harness/generator.h"

namespace vkgraft::test {

// Takes lines and blocks out of a shader for as long as `tested` goes wrong in the same way beside `reference`.
GeneratedShader reduce(GeneratedShader shader, Way reference, Way tested, const RunOptions& options);

}  // namespace vkgraft::test
