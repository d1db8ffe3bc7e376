#include "tests/fuzz/mutator.h"

#include <string_view>

namespace vkgraft::fuzz {
namespace {

// What follows the first separator from `position` on, up to the next comma at its depth.
std::string_view part_after(std::string_view text, size_t position, const char* separators) {
  const size_t separator = text.find_first_of(separators, position);
  if (separator == std::string_view::npos) return text.substr(text.size());
  text.remove_prefix(separator + 1);
  size_t length = 0;
  for (int depth = 0; length < text.size(); ++length) {
    const char letter = text[length];
    if (letter == '{' || letter == '[') ++depth;
    if ((letter == '}' || letter == ']') && --depth < 0) break;
    if ((letter == ',' || letter == '\n') && depth == 0) break;
  }
  return text.substr(0, length);
}

}  // namespace

void Mutator::change_bytes(std::string& bytes) {
  if (change_ != nullptr) return change_(bytes);
  if (!bytes.empty()) bytes[below(bytes.size())] = any_of(bytes);
}

void Mutator::change_json(std::string& text) {
  constexpr const char* kOddValues[] = {
      "null", "true",  "[]",     "{}",     "[0]",    "[{}]", "\"\"",    "0.5",
      "-1",   "1e308", "-1e308", "1e-320", "\"=1\"", "nan",  R"("\"")", R"("\n,\u0000")"};
  const auto any_value = [&] { return part_after(text, below(text.size()), one_in(4) ? ",[" : ":"); };
  const auto replace = [&](std::string_view old, const std::string& with) {
    text.replace(old.data() - text.data(), old.size(), with);
  };
  const std::string_view member = part_after(text, below(text.size()), ",[{\n");
  const std::string_view with_comma(member.data(), member.size() + (member.end() != std::string_view(text).end()));
  switch (below(8)) {
    case 0: return replace(any_value(), any_of(kOddValues));
    case 1:
    case 2: return replace(any_value(), std::to_string(edge(64)));
    case 3: return replace(any_value(), std::string(any_value()));
    case 4: return replace(with_comma.ends_with(',') ? with_comma : member, "");
    case 5:
      return replace(member, std::string(member) + (with_comma.ends_with('\n') ? '\n' : ',') + std::string(member));
    default: return change_bytes(text);
  }
}

}  // namespace vkgraft::fuzz
