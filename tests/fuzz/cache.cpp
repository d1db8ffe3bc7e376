#include "store/cache.h"

#include <stdexcept>

#include "layer/create/cache_entry.h"
#include "store/database.h"
#include "tests/fuzz/readers.h"
#include "tools/system/files.h"

namespace vkgraft::fuzz {
namespace {

constexpr uint64_t kEntries = 7;
constexpr uint64_t kCacheLimit = 64 << 10;
constexpr size_t kPageBytes = 4096;

// The longest do not fit a page.
std::string value_of(uint64_t number) {
  const std::string binary(200 * number * number, static_cast<char>('a' + number));
  return layer::to_cache_entry({.binaries = {binary}, .records = {{.stage = "compute"}}});
}

// One run of a game. Returns its hits.
size_t play(const std::string& folder, uint64_t count) {
  store::Cache cache(folder, kCacheLimit);
  size_t hits = 0;
  for (uint64_t number = 0; number < count; ++number) {
    const store::Digest key = store::digest_of(&number, sizeof number);
    const std::optional<std::string> found = cache.find(key);
    if (found && *found != value_of(number)) throw std::logic_error("the cache gave a wrong value");
    if (!found) cache.insert(key, value_of(number));
    hits += found.has_value();
  }
  return hits;
}

// A repair drops the entries that its run had found, so it is the third run that must find them all.
size_t read_database(std::string_view bytes) {
  static const tools::TempDir folder;
  store::Database::delete_files(folder.path());
  tools::write_file(store::Database::path_in(folder.path()), bytes);
  const size_t hits = play(folder.path(), kEntries);
  if (play(folder.path(), kEntries) < kEntries && play(folder.path(), kEntries) < kEntries) {
    throw std::logic_error("the cache stays unusable");
  }
  return hits;
}

// In a database, a changed value never gets past its checksum.
size_t read_value(std::string_view bytes) {
  const std::optional<layer::Shaders> shaders = layer::from_cache_entry(bytes);
  if (shaders && layer::to_cache_entry(*shaders) != bytes) throw std::logic_error("an entry does not read back");
  return shaders ? shaders->binaries.size() : 0;
}

size_t read_cache(std::string_view bytes) {
  return bytes.size() < kPageBytes ? read_value(bytes) : read_database(bytes);
}

// Pages stay in place. Their headers are at the start and their rows at the end; the rest is mostly zeros.
void mutate_cache(std::string& bytes, Mutator& mutator) {
  constexpr size_t kFileHeaderBytes = 100;
  if (bytes.size() < kPageBytes || mutator.one_in(16)) return mutator.change_bytes(bytes);
  const size_t page = mutator.below(bytes.size() / kPageBytes) * kPageBytes;
  const size_t places[] = {mutator.below(kFileHeaderBytes + 20), page + mutator.below(24),
                           page + kPageBytes - 1 - mutator.below(80), page + mutator.below(kPageBytes),
                           kPageBytes - 1 - mutator.below(500)};
  char& byte = bytes[mutator.any_of(places)];
  const uint64_t values[] = {mutator.edge(8), mutator.below(256), byte + mutator.below(5) - 2};
  byte = static_cast<char>(mutator.any_of(values));
}

}  // namespace

const Reader kCache = {read_cache, mutate_cache};

std::vector<std::string> cache_seeds() {
  const tools::TempDir folder;
  play(folder.path(), kEntries - 1);
  return {tools::read_file(store::Database::path_in(folder.path())), value_of(1)};
}

}  // namespace vkgraft::fuzz
