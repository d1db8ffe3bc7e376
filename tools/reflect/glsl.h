#pragma once

#include <string>
#include <string_view>

namespace vkgraft::tools {

// A module's bytes as GLSL, by SPIRV-Cross. Where that fails, a comment with the cause.
std::string to_glsl(std::string_view spirv);

}  // namespace vkgraft::tools
