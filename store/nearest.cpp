#include "store/nearest.h"

#include <algorithm>
#include <cstdint>

namespace vkgraft::store {
namespace {

constexpr size_t kLongestWord = 200;

char fold(char c) {
  if (c == '_') return '-';
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

// Each letter that is added, dropped, changed or swapped with its neighbour is one slip.
size_t count_slips(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> slips(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& least = slips[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      const auto same = [&](size_t back_a, size_t back_b) { return fold(a[i - back_a]) == fold(b[j - back_b]); };
      least = std::min({slips[i - 1][j] + 1, slips[i][j - 1] + 1, slips[i - 1][j - 1] + !same(1, 1)});
      if (i > 1 && j > 1 && same(1, 2) && same(2, 1)) least = std::min(least, slips[i - 2][j - 2] + 1);
    }
  }
  return slips.back().back();
}

}  // namespace

std::string_view nearest_name(std::string_view word, const std::vector<std::string_view>& names) {
  constexpr size_t kShortestPart = 3;
  if (word.size() > kLongestWord) return {};
  std::string_view nearest;
  size_t fewest = SIZE_MAX;
  for (const std::string_view name : names) {
    const size_t slips = count_slips(word, name);
    const bool is_part = word.size() >= kShortestPart && name.find(word) != std::string_view::npos;
    if (slips < fewest && (is_part || 2 * slips <= std::max(word.size(), name.size()))) {
      nearest = name;
      fewest = slips;
    }
  }
  return nearest;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& names) {
  const std::string_view nearest = nearest_name(word, names);
  return nearest.empty() ? "" : "; did you mean " + std::string(nearest) + "?";
}

}  // namespace vkgraft::store
