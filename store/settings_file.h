#pragma once

#include <string>
#include <string_view>
#include <vector>

// The syntax of a settings file, apart from what its names mean.
namespace vkgraft::store {

struct SettingLine {
  size_t number;        // From 1.
  std::string section;  // In lower case. Empty where the line is for every program.
  std::string name;
  std::string value;
  std::string error;  // Set for a line that is neither a setting nor a section.
};

// A byte-order mark, any line ends, blank lines, comments, spaces and quotes around a value are all fine.
std::vector<SettingLine> parse_settings_file(std::string_view text);

std::string_view trim(std::string_view text);

// Of ASCII letters, whatever the program's locale.
std::string lower_case(std::string_view text);

}  // namespace vkgraft::store
