#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vkgraft::tools {

// "1 pipeline", "2 pipelines".
inline std::string counted(size_t count, const char* noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// As one word of a shell's command line.
std::string shell_word(std::string_view text);

// "512 bytes", "1.5 MiB".
std::string size_in_words(uint64_t bytes);

// Empty parts are left out.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace vkgraft::tools
