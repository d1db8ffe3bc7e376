#pragma once

#include "tools/verify/program.h"
#include "tools/verify/scene.h"

namespace vkgraft::tools::verify {

// Binds the pipeline, and seeded descriptors and push constants in whichever way its layout asks for: descriptor
// sets, push descriptors or descriptor buffers.
void bind_pipeline(Scene& scene, const Program& program);

}  // namespace vkgraft::tools::verify
