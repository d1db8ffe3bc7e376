#include "store/cache.h"

#include <cstdlib>

#include "store/database.h"
#include "tests/fuzz/readers.h"
#include "tools/system/files.h"

namespace vkgraft::fuzz {
namespace {

constexpr uint64_t kEntries = 6;
constexpr uint64_t kLimit = 64 << 10;

// The longest do not fit a page.
std::string value_of(uint64_t number) {
  return std::string(1 + 200 * number * number, static_cast<char>('a' + number));
}

size_t play(const std::string& folder, uint64_t count) {
  store::Cache cache(folder, kLimit);
  size_t hits = 0;
  for (uint64_t number = 0; number < count; ++number) {
    const store::Digest key = store::digest_of(&number, sizeof number);
    const std::optional<std::string> found = cache.find(key);
    if (found && *found != value_of(number)) std::abort();
    if (!found) cache.insert(key, value_of(number));
    hits += found.has_value();
  }
  return hits;
}

}  // namespace

size_t read_cache(std::string_view bytes) {
  static const tools::TempDir folder;
  store::Database::delete_files(folder.path());
  tools::write_file(store::Database::path_in(folder.path()), bytes);
  return play(folder.path(), kEntries + 1);
}

std::string sound_cache() {
  const tools::TempDir folder;
  play(folder.path(), kEntries);
  return tools::read_file(store::Database::path_in(folder.path()));
}

}  // namespace vkgraft::fuzz
