#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vkgraft::tools {

// "1 pipeline", "2 pipelines".
inline std::string counted(size_t count, const char* noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Empty parts are left out.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace vkgraft::tools
