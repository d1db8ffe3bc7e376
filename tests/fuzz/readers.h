#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/fuzz/mutator.h"

namespace vkgraft::fuzz {

struct Reader {
  // Gives any bytes to one of the product's readers, and returns how many items it got out of them. Throws
  // std::logic_error if the reader broke a promise.
  size_t (*read)(std::string_view bytes);
  // Changes an input in a way that is likely to get past the reader's first checks.
  void (*mutate)(std::string& bytes, Mutator& mutator);
};

// A Fossilize archive.
extern const Reader kArchive;

// A log or a CSV file; or two to compare, with kBetweenLogs between them.
extern const Reader kLog;
inline constexpr char kBetweenLogs = '\f';

// A cache's database file, or the value of one entry.
extern const Reader kCache;
std::vector<std::string> cache_seeds();

// A module, or a vertex and a fragment module in a row. They go through the whole compiler and its validators.
extern const Reader kSpirv;

}  // namespace vkgraft::fuzz
