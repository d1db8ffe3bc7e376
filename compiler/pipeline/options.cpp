#include "compiler/pipeline/options.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace vkgraft::pipeline {
namespace {

constexpr unsigned kSwitchCount = static_cast<unsigned>(ir::Switch::count);
constexpr unsigned kValidate = kSwitchCount;
constexpr unsigned kPrintIr = kSwitchCount + 1;
static_assert(kSwitchCount <= 64);

template <size_t Size>
constexpr std::array<char, Size> with_hyphens(const char (&name)[Size]) {
  std::array<char, Size> result{};
  std::replace_copy(name, name + Size, result.begin(), '_', '-');
  return result;
}

#define X(name, description) constexpr auto kName_##name = with_hyphens(#name);
VKGRAFT_SWITCHES(X)
#undef X

// clang-format off
constexpr OptionInfo kOptions[] = {
#define X(name, description) {kName_##name.data(), description, true},
    VKGRAFT_SWITCHES(X)
#undef X
    {"validate", "Check the compiler's work after each pass", false},
    {"print-ir", "Keep the IR after each pass, for --dump", false},
};
// clang-format on

unsigned edit_distance(std::string_view from, std::string_view to) {
  std::vector<unsigned> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0U);
  for (const char letter : from) {
    unsigned diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const unsigned replace = diagonal + (letter != to[i - 1] ? 1 : 0);
      diagonal = row[i];
      row[i] = std::min({replace, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

void set_option(Options& options, unsigned which, bool on) {
  if (which == kValidate) {
    options.validate = on ? 1 : 0;
  } else if (which == kPrintIr) {
    options.print_ir = on ? 1 : 0;
  } else {
    const uint64_t bit = uint64_t{1} << which;
    options.switches_off = on ? options.switches_off & ~bit : options.switches_off | bit;
  }
}

std::string apply_option(std::string_view word, Options& options) {
  const std::string_view prefix = word.starts_with("no-") ? "no-" : "";
  const std::string_view name = word.substr(prefix.size());
  if (name == "all") {
    for (unsigned which = 0; which < kSwitchCount; ++which) set_option(options, which, prefix.empty());
    return {};
  }
  const OptionInfo* nearest = std::ranges::min_element(
      kOptions, {}, [name](const OptionInfo& option) { return edit_distance(name, option.name); });
  if (name != nearest->name) {
    return "unknown compiler option '" + std::string(word) + "'; the nearest is '" + std::string(prefix) +
           nearest->name + "'";
  }
  set_option(options, nearest - kOptions, prefix.empty());
  return {};
}

}  // namespace

radv::Array<OptionInfo> list_options() { return {kOptions, std::size(kOptions)}; }

std::string parse_options(std::string_view text, Options& options) {
  while (!text.empty()) {
    const size_t end = std::min(text.find(','), text.size());
    const std::string_view word = trim(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (word.empty()) continue;
    if (std::string error = apply_option(word, options); !error.empty()) return error;
  }
  return {};
}

ir::Switches switches_of(const Options& options) {
  ir::Switches switches;
  for (unsigned which = 0; which < kSwitchCount; ++which) {
    switches.set(static_cast<ir::Switch>(which), (options.switches_off >> which & 1) == 0);
  }
  return switches;
}

}  // namespace vkgraft::pipeline
