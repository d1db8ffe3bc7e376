#pragma once

#include "tools/verify/program.h"
#include "tools/verify/scene.h"

namespace vkgraft::tools::verify {

inline constexpr const char* kDepthOutput = "depth attachment";

// Records one draw, with seeded attachments, descriptors and vertices, and every dynamic state that the pipeline has.
void record_draw(Scene& scene, const Program& program);

}  // namespace vkgraft::tools::verify
