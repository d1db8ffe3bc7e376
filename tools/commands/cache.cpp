#include <fmt/core.h>

#include "store/database.h"
#include "store/files.h"
#include "store/settings.h"
#include "tools/commands/commands.h"
#include "tools/system/error.h"
#include "tools/system/files.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

using store::Database;
using store::DatabaseError;

constexpr int kPatienceMs = 5000;

struct CacheOptions {
  std::string action;
  std::string folder;
  std::optional<uint64_t> limit;
};

// The folder is the user's choice, so it may hold other files too.
uint64_t bytes_on_disk(const std::string& folder) {
  const std::string stem = file_name(Database::path_in(folder));
  uint64_t bytes = 0;
  for (const store::FolderEntry& file : store::list_folder(folder, ""))
    bytes += file.name.starts_with(stem) ? file.size : 0;
  return bytes;
}

uint64_t count_entries(const std::string& folder) {
  return exists(Database::path_in(folder)) ? Database(folder, kPatienceMs).entry_count() : 0;
}

void info(const std::string& folder, uint64_t limit) {
  const uint64_t entries = count_entries(folder);
  const uint64_t bytes = bytes_on_disk(folder);
  fmt::print("Folder:  {}\nEntries: {}\nSize:    {} ({:.0f}% of the limit)\nLimit:   {}\n", folder, entries,
             size_in_words(bytes), 100.0 * bytes / limit, size_in_words(limit));
}

void prune(const std::string& folder, uint64_t limit) {
  const uint64_t before = count_entries(folder);
  if (before > 0) Database(folder, kPatienceMs).write({}, {}, limit);
  const uint64_t after = count_entries(folder);
  fmt::print("Removed {} of {} entries; {} are left in {}\n", before - std::min(before, after), before,
             size_in_words(bytes_on_disk(folder)), folder);
}

// This reads nothing, so it also serves for a cache that is damaged or locked.
void clear(const std::string& folder) {
  const uint64_t bytes = bytes_on_disk(folder);
  Database::delete_files(folder);
  if (bytes_on_disk(folder) > 0) throw Error("cannot delete the cache in " + folder);
  fmt::print("Removed {} from {}\n", size_in_words(bytes), folder);
}

int manage_cache(const CacheOptions& options) {
  const store::Settings settings = store::read_settings();
  for (const std::string& problem : settings.problems) store::warn(problem);
  const std::string folder = options.folder.empty() ? settings.cache_folder : absolute_path(options.folder);
  if (folder.empty() || options.folder == "off") throw Error("the cache is off; --cache names a folder");
  if (exists(folder) && !is_directory(folder)) throw Error(folder + " is not a folder");
  const uint64_t limit = options.limit.value_or(settings.cache_limit);
  try {
    if (options.action == "info") info(folder, limit);
    if (options.action == "prune") prune(folder, limit);
    if (options.action == "clear") clear(folder);
  } catch (const DatabaseError& error) {
    const bool damaged = error.kind == DatabaseError::Kind::damaged;
    throw Error(fmt::format("cannot use the cache in {}: {}{}", folder, error.message,
                            damaged ? ". The next run or vkgraft cache clear begins it again" : ""));
  }
  return kSuccess;
}

}  // namespace

Command cache_command() {
  static CacheOptions options;
  Command command{.name = "cache",
                  .summary = "Show, shrink or delete the cache of compiled pipelines",
                  .examples = {"vkgraft cache info", "vkgraft cache prune --limit 200M"},
                  .run = [] { return manage_cache(options); }};
  command
      .argument("ACTION", options.action,
                "Show its size; drop the least recently used entries beyond the limit; delete it")
      .one_of({"info", "prune", "clear"});
  command.option("--cache", "DIR", options.folder, "The cache (default: VKGRAFT_CACHE, or $XDG_CACHE_HOME/vkgraft)");
  const auto set_limit = [](const std::string& text) {
    options.limit = store::parse_size(text);
    if (options.limit.value_or(0) == 0) throw Error(text + " is not a size such as 512M");
  };
  command.option("--limit", "SIZE", set_limit, "What to prune to (default: VKGRAFT_CACHE_LIMIT, or 1G)");
  return command;
}

}  // namespace vkgraft::tools
