#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The records of the log. docs/formats.md describes each field.
namespace vkgraft::store {

inline constexpr uint32_t kLogFormat = 1;

enum class PipelineKind : uint8_t { compute, graphics, library, link, ray_tracing };
enum class Compiler : uint8_t { vkgraft, driver };
enum class Source : uint8_t { compiled, cache, linked, replaced };
enum class AbSide : uint8_t { a, b, none };

inline constexpr std::array<std::string_view, 5> kKindNames = {"compute", "graphics", "library", "link", "ray_tracing"};
inline constexpr std::array<std::string_view, 2> kCompilerNames = {"vkgraft", "driver"};
inline constexpr std::array<std::string_view, 4> kSourceNames = {"compiled", "cache", "linked", "replaced"};
inline constexpr std::array<std::string_view, 3> kAbSideNames = {"a", "b", ""};

constexpr std::string_view name(PipelineKind kind) { return kKindNames[static_cast<size_t>(kind)]; }
constexpr std::string_view name(Compiler compiler) { return kCompilerNames[static_cast<size_t>(compiler)]; }
constexpr std::string_view name(Source source) { return kSourceNames[static_cast<size_t>(source)]; }
constexpr std::string_view name(AbSide side) { return kAbSideNames[static_cast<size_t>(side)]; }

struct ShaderStatistics {
  uint64_t code_hash = 0;
  uint64_t wave_size = 0;
  uint64_t instructions = 0;
  uint64_t code_size = 0;
  uint64_t vgprs = 0;
  uint64_t sgprs = 0;
  uint64_t spills = 0;
  uint64_t scratch = 0;
  uint64_t lds = 0;
  uint64_t waves = 0;
  uint64_t copies = 0;
  uint64_t branches = 0;
  uint64_t latency = 0;
  uint64_t inv_throughput = 0;
  bool operator==(const ShaderStatistics&) const = default;
};

struct StatisticField {
  std::string_view name;
  uint64_t ShaderStatistics::*member;
};

// Every number of a stage, in the log's order.
inline constexpr std::array<StatisticField, 13> kStatisticFields = {{
    {"wave_size", &ShaderStatistics::wave_size},
    {"instructions", &ShaderStatistics::instructions},
    {"code_size", &ShaderStatistics::code_size},
    {"vgprs", &ShaderStatistics::vgprs},
    {"sgprs", &ShaderStatistics::sgprs},
    {"spills", &ShaderStatistics::spills},
    {"scratch", &ShaderStatistics::scratch},
    {"lds", &ShaderStatistics::lds},
    {"waves", &ShaderStatistics::waves},
    {"copies", &ShaderStatistics::copies},
    {"branches", &ShaderStatistics::branches},
    {"latency", &ShaderStatistics::latency},
    {"inv_throughput", &ShaderStatistics::inv_throughput},
}};

// One hardware shader.
struct StageRecord {
  std::string stage;  // "vertex", "fragment", "compute", "vertex+geometry", ...
  ShaderStatistics statistics;
  bool operator==(const StageRecord&) const = default;
};

// One of a pipeline's executables, in the driver's own words.
struct ExecutableRecord {
  std::string name;
  uint64_t subgroup_size = 0;
  std::vector<std::pair<std::string, std::string>> statistics;  // Each value is JSON: a number, a truth value or null.
  bool operator==(const ExecutableRecord&) const = default;
};

struct PipelineRecord {
  uint64_t run = 0;  // The `id` of its run record.
  uint64_t hash = 0;
  PipelineKind kind = PipelineKind::compute;
  Compiler compiler = Compiler::driver;
  Source source = Source::compiled;
  std::string fallback;  // Why the driver compiled it although vkgraft was asked. Empty is null in the log.
  std::string note;      // Anything else that went differently than the program asked.
  uint64_t create_us = 0;
  std::vector<std::string> shaders;  // The API stages, those of its libraries too.
  std::vector<StageRecord> stages;   // Empty where the driver's code was not read. A fast link repeats its libraries'.
  std::string archive;               // From `replay` only, like `archive_hash`.
  uint64_t archive_hash = 0;
  AbSide side = AbSide::none;                 // An A/B test has a record for each side of a pipeline.
  std::vector<ExecutableRecord> executables;  // In place of `stages`, where the layer has no profile.
  bool operator==(const PipelineRecord&) const = default;
};

// One Vulkan device of one process.
struct RunRecord {
  uint64_t id = 0;
  uint64_t pid = 0;
  std::string time;  // UTC, ISO 8601.
  std::string program;
  std::string application;
  std::string engine;
  std::string driver;
  std::string gpu;
  std::string profile;
  std::string compiler;  // "default", "driver" or a path.
  std::string compiler_build;
  std::string options;
  std::string inactive;  // Why the layer changes nothing on this device. Empty is null in the log.
  std::vector<std::string> hidden_extensions;
  std::string side_a;  // As the user wrote them. Empty outside an A/B test.
  std::string side_b;
  std::string note;       // How this program's last run ended, if badly.
  bool modelled = false;  // The GPU is simulated, so its times come from a model.
  bool operator==(const RunRecord&) const = default;
};

// One line of JSON, with its line feed. Bytes that are not UTF-8 become U+FFFD.
std::string to_json_line(const RunRecord& record);
std::string to_json_line(const PipelineRecord& record);

}  // namespace vkgraft::store
