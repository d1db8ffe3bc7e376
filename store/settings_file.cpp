#include "store/settings_file.h"

#include <algorithm>

namespace vkgraft::store {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";  // It comes with text that is copied from a web page.

bool is_quote(char c) { return c == '"' || c == '\''; }

// A comment follows a space, so that a path may hold a '#'.
std::string_view without_comment(std::string_view text) {
  return trim(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
}

std::string_view read_value(std::string_view text) {
  const size_t close = !text.empty() && is_quote(text.front()) ? text.find(text.front(), 1) : std::string_view::npos;
  return close == std::string_view::npos ? without_comment(text) : text.substr(1, close - 1);
}

std::string take_setting_line(std::string_view& text) {
  std::string line(text.substr(0, text.find_first_of("\r\n")));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
  for (size_t at = 0; (at = line.find(kNoBreakSpace, at)) != std::string::npos;) line[at] = line[at + 1] = ' ';
  return std::string(trim(line));
}

}  // namespace

std::vector<SettingLine> parse_settings_file(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    return {{.number = 1, .error = "this is not UTF-8 text; if it is UTF-16, save it again as UTF-8"}};
  }
  std::vector<SettingLine> lines;
  std::string section;
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string whole = take_setting_line(text);
    const std::string_view line = whole;
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    const size_t equals = line.find('=');
    if (line.starts_with('[')) {
      // Lines under a broken heading are for some program, so they must not count for all.
      const std::string_view heading = without_comment(line);
      const bool closed = heading.ends_with(']');
      section = lower_case(closed ? read_value(trim(heading.substr(1, heading.size() - 2))) : heading);
      if (section == "*") section.clear();
      if (!closed) lines.push_back({.number = number, .error = "the heading lacks its ]"});
    } else if (equals == std::string_view::npos) {
      lines.push_back({.number = number, .error = "this is neither NAME = VALUE nor [PROGRAM]"});
    } else {
      lines.push_back({number, section, std::string(trim(line.substr(0, equals))),
                       std::string(read_value(trim(line.substr(equals + 1))))});
    }
  }
  return lines;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace vkgraft::store
