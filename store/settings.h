#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/side.h"

// docs/settings.md describes each variable, and the files that can stand in for them.
namespace vkgraft::store {

inline constexpr const char* kEnableVariable = "VKGRAFT";
inline constexpr const char* kDisableVariable = "VKGRAFT_DISABLE";
inline constexpr const char* kSettingsVariable = "VKGRAFT_SETTINGS";
inline constexpr const char* kRulesVariable = "VKGRAFT_RULES";
inline constexpr const char* kCompilerVariable = "VKGRAFT_COMPILER";
inline constexpr const char* kOptionsVariable = "VKGRAFT_OPTIONS";
inline constexpr const char* kLogVariable = "VKGRAFT_LOG";
inline constexpr const char* kLogAtOnceVariable = "VKGRAFT_LOG_AT_ONCE";
inline constexpr const char* kCacheVariable = "VKGRAFT_CACHE";
inline constexpr const char* kCacheLimitVariable = "VKGRAFT_CACHE_LIMIT";
inline constexpr const char* kDumpVariable = "VKGRAFT_DUMP";
inline constexpr const char* kReplaceVariable = "VKGRAFT_REPLACE";
inline constexpr const char* kExportVariable = "VKGRAFT_EXPORT";
inline constexpr const char* kCountVariable = "VKGRAFT_COUNT";
inline constexpr const char* kStatusVariable = "VKGRAFT_STATUS";
inline constexpr const char* kKeepExtensionsVariable = "VKGRAFT_KEEP_EXTENSIONS";
inline constexpr const char* kProfileVariable = "VKGRAFT_PROFILE";
inline constexpr const char* kSideAVariable = "VKGRAFT_A";
inline constexpr const char* kSideBVariable = "VKGRAFT_B";
inline constexpr const char* kAbDelayVariable = "VKGRAFT_AB_DELAY";
inline constexpr const char* kAbDurationVariable = "VKGRAFT_AB_DURATION";
inline constexpr const char* kAbTriggerVariable = "VKGRAFT_AB_TRIGGER";
inline constexpr const char* kAbBlockVariable = "VKGRAFT_AB_BLOCK";
inline constexpr const char* kAbModeVariable = "VKGRAFT_AB_MODE";
inline constexpr const char* kAbPipelinesVariable = "VKGRAFT_AB_PIPELINES";
inline constexpr const char* kAbSeedVariable = "VKGRAFT_AB_SEED";

// The tool sets these when it prints the warnings, or an A/B test's result, so that the layer does not do so again.
inline constexpr const char* kWarnedVariable = "_VKGRAFT_WARNED";
inline constexpr const char* kAbWatchedVariable = "_VKGRAFT_AB_WATCHED";

inline constexpr uint64_t kDefaultCacheLimit = uint64_t{1} << 30;

enum class LogChoice : uint8_t { per_run, path, off };
enum class AbMode : uint8_t { automatic, blocks, runs };

struct AbSettings {
  std::array<std::optional<Side>, 2> sides;  // One that is not given is the run's compiler.
  double delay_seconds = 0;
  double duration_seconds = 0;  // 0 for no end.
  std::string trigger_path;
  uint32_t block_frames = 16;
  AbMode mode = AbMode::automatic;
  bool times_pipelines = false;
  std::optional<uint64_t> seed;

  bool is_on() const { return sides[0] || sides[1]; }
};

struct Settings {
  CompilerChoice compiler = CompilerChoice::bundled;
  std::string compiler_path;
  std::string compiler_options;  // Those that came with the compiler's name.
  std::string options;           // For every side that uses a library, before its own.
  Rules rules;
  std::string rules_path;  // The file that is read last. It need not exist.
  AbSettings ab;
  std::string config_folder;  // Empty without a home folder.
  std::string profile_path;

  LogChoice log = LogChoice::per_run;
  std::string log_path;
  bool log_at_once = false;
  std::string log_folder;    // Holds the logs that have no given path. Empty without a home folder.
  std::string cache_folder;  // Empty when the cache is off.
  uint64_t cache_limit = kDefaultCacheLimit;
  std::string dump_folder;
  std::string replace_folder;
  std::string export_folder;
  std::string status_path;
  bool counts_use = false;
  bool keep_extensions = false;  // Show the extensions through which shaders would bypass the layer.

  std::vector<std::string> problems;  // One sentence for each value that was not understood, and so not used.
  std::vector<std::string> warnings;  // One for each variable that looks like vkgraft's and is not.

  // The run's compiler alone, or A and B. Each has all of its options.
  std::vector<Side> sides() const;
  // What a rule's side comes to on one of those.
  Side under_rule(const Side& side, const Side& ruled) const;
};

// Reads the settings file, then the variables, then the rules file. Paths come back absolute, since games change their
// working folder. The sections of other programs are only checked.
Settings read_settings(std::string_view program = "");

// "4096", "64K", "512M", "1G", "2GiB": powers of 1024.
std::optional<uint64_t> parse_size(std::string_view text);

}  // namespace vkgraft::store
