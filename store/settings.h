#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vkgraft::store {

inline constexpr const char* kEnableVariable = "VKGRAFT";
inline constexpr const char* kDisableVariable = "VKGRAFT_DISABLE";
inline constexpr const char* kCompilerVariable = "VKGRAFT_COMPILER";
inline constexpr const char* kOptionsVariable = "VKGRAFT_OPTIONS";
inline constexpr const char* kLogVariable = "VKGRAFT_LOG";
inline constexpr const char* kCacheVariable = "VKGRAFT_CACHE";
inline constexpr const char* kCacheLimitVariable = "VKGRAFT_CACHE_LIMIT";
inline constexpr const char* kDumpVariable = "VKGRAFT_DUMP";
inline constexpr const char* kKeepExtensionsVariable = "VKGRAFT_KEEP_EXTENSIONS";

inline constexpr uint64_t kDefaultCacheLimit = uint64_t{1} << 30;

enum class CompilerChoice : uint8_t { bundled, driver, path };
enum class LogChoice : uint8_t { per_run, path, off };

struct Settings {
  CompilerChoice compiler = CompilerChoice::bundled;
  std::string compiler_path;
  std::string options;
  LogChoice log = LogChoice::per_run;
  std::string log_path;
  std::string log_folder;    // Holds the logs that have no given path. Empty without a home folder.
  std::string cache_folder;  // Empty when the cache is off.
  uint64_t cache_limit = kDefaultCacheLimit;
  std::string dump_folder;
  bool keep_extensions = false;       // Show the extensions through which shaders would bypass the layer.
  std::vector<std::string> problems;  // One sentence for each value that was not understood, and so not used.
};

// Reads the variables above. Paths come back absolute, since games change their working folder.
Settings read_settings();

// "4096", "64K", "512M", "1G", "2GiB": powers of 1024.
std::optional<uint64_t> parse_size(std::string_view text);

}  // namespace vkgraft::store
