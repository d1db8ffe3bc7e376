#include "store/settings.h"

#include <charconv>
#include <cstdlib>

#include "store/files.h"

namespace vkgraft::store {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// The XDG specification has relative values ignored.
std::string xdg_folder(const char* name, const char* under_home) {
  if (const std::string_view base = variable(name); base.starts_with('/')) return std::string(base) + "/vkgraft";
  const std::string_view home = variable("HOME");
  return home.empty() ? "" : absolute_path(home) + under_home + "/vkgraft";
}

void read_compiler(Settings& settings) {
  const std::string_view compiler = variable(kCompilerVariable);
  if (compiler == "driver") {
    settings.compiler = CompilerChoice::driver;
  } else if (!compiler.empty() && compiler != "default") {
    settings.compiler = CompilerChoice::path;
    settings.compiler_path = absolute_path(compiler);
  }
  settings.options = variable(kOptionsVariable);
}

void read_log(Settings& settings) {
  settings.log_folder = xdg_folder("XDG_STATE_HOME", "/.local/state");
  const std::string_view log = variable(kLogVariable);
  if (log == "off") {
    settings.log = LogChoice::off;
  } else if (!log.empty()) {
    settings.log = LogChoice::path;
    settings.log_path = absolute_path(log);
  }
}

void read_cache(Settings& settings) {
  const std::string_view cache = variable(kCacheVariable);
  if (cache != "off")
    settings.cache_folder = cache.empty() ? xdg_folder("XDG_CACHE_HOME", "/.cache") : absolute_path(cache);

  const std::string_view limit = variable(kCacheLimitVariable);
  if (limit.empty()) return;
  if (const std::optional<uint64_t> bytes = parse_size(limit); bytes && *bytes > 0) {
    settings.cache_limit = *bytes;
  } else {
    settings.problems.push_back(std::string(kCacheLimitVariable) + "=" + std::string(limit) +
                                " is not a size such as 512M; the limit stays 1G");
  }
}

bool read_switch(const char* name, Settings& settings) {
  const std::string_view value = variable(name);
  if (!value.empty() && value != "0" && value != "1") {
    settings.problems.push_back(std::string(name) + "=" + std::string(value) + " is neither 0 nor 1; it counts as 0");
  }
  return value == "1";
}

}  // namespace

std::optional<uint64_t> parse_size(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  if (text.empty()) return number;

  const size_t unit = std::string_view("KkMmGgTt").find(text.front());
  text.remove_prefix(1);
  if (unit == std::string_view::npos || !(text.empty() || text == "B" || text == "iB")) return std::nullopt;
  const size_t shift = 10 * (unit / 2 + 1);
  if (number > (UINT64_MAX >> shift)) return std::nullopt;
  return number << shift;
}

Settings read_settings() {
  Settings settings;
  read_compiler(settings);
  read_log(settings);
  read_cache(settings);
  if (const std::string_view dump = variable(kDumpVariable); !dump.empty()) settings.dump_folder = absolute_path(dump);
  settings.keep_extensions = read_switch(kKeepExtensionsVariable, settings);
  return settings;
}

}  // namespace vkgraft::store
