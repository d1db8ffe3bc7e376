#include "tools/system/text.h"

#include <algorithm>
#include <cctype>
#include <cstdio>

namespace vkgraft::tools {

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string out;
  for (const std::string& part : parts) out.append(&part == parts.data() ? "" : separator).append(part);
  return out;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("_-+=.,/:").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  std::string out = "'";
  for (const char c : text) out += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return out + "'";
}

std::string size_in_words(uint64_t bytes) {
  constexpr double kStep = 1024;
  if (bytes < kStep) return counted(bytes, "byte");
  double size = bytes / kStep;
  const char* unit = "KMGTPE";
  for (; size >= kStep; size /= kStep) ++unit;
  char text[32];
  std::snprintf(text, sizeof text, "%.1f %ciB", size, *unit);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(separator));
    if (!part.empty()) parts.push_back(part);
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return parts;
}

}  // namespace vkgraft::tools
