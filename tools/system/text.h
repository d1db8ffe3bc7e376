#pragma once

#include <string>

namespace vkgraft::tools {

// "1 pipeline", "2 pipelines".
inline std::string counted(size_t count, const char* noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace vkgraft::tools
