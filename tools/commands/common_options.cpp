#include "tools/commands/common_options.h"

#include <cstdio>
#include <cstdlib>

#include "simulator/gpu/chips.h"
#include "store/settings.h"
#include "tools/launch/launch.h"
#include "tools/replay/batch.h"
#include "tools/system/error.h"
#include "tools/system/files.h"

namespace vkgraft::tools {
namespace {

void set_shard(BatchOptions& options, const std::string& text) {
  char rest = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): nine digits cannot overflow.
  if (std::sscanf(text.c_str(), "%9u/%9u%c", &options.shard, &options.shard_count, &rest) != 2 ||
      options.shard >= options.shard_count || text.find('-') != std::string::npos) {
    throw Error(text + " is not I/N with I from 0 to N-1");
  }
}

void add_only(BatchOptions& options, const std::string& text) {
  const std::optional<foz::Hash> hash = foz::parse_hash(text);
  if (!hash) throw Error(text + " is not a hash of 16 hexadecimal digits");
  options.only.push_back(*hash);
}

}  // namespace

Option::Setter output_file(std::string& target, FileKind kind) {
  return [&target, kind](const std::string& path) {
    check_output_file(path, kind);
    target = path;
  };
}

Option::Setter variable(const char* name) {
  return [name](const std::string& text) { setenv(name, text.c_str(), 1); };
}

Option::Setter path_variable(const char* name) {
  return [name](const std::string& text) {
    if (!text.empty()) variable(name)(text == "off" ? text : absolute_path(text));
  };
}

Option::Setter side_variable(const char* name) {
  return [name](const std::string& text) { export_side(name, text); };
}

void add_variable_flag(Command& command, const char* option, const char* name, const char* help) {
  const auto set = [name](const std::string&) { variable(name)("1"); };
  command.flag(option, set, help);
}

void add_game_options(Command& command) {
  add_variable_flag(command, "--count", store::kCountVariable, "Log each pipeline's binds, draws and dispatches");
  const auto set_status = [](const std::string& path) {
    check_output_file(path);
    path_variable(store::kStatusVariable)(path);
  };
  command.option("--status", "FILE", set_status, "Keep one line of status, for MangoHud");
}

void add_compiler_options(Command& command, LaunchOptions& options) {
  command.option("--compiler", "SIDE", options.compiler,
                 "default, driver (statistics only), another build's PATH, or binaries:DIR");
  command.option("--options", "a,no-b", options.options, "Compiler switches to turn on or off");
  command.option("--cache", "DIR", options.cache, "The cache (default: $XDG_CACHE_HOME/vkgraft)");
  command.flag("--no-cache", options.no_cache, "Compile every pipeline afresh").excludes("--cache");
}

void add_launch_options(Command& command, LaunchOptions& options) {
  add_compiler_options(command, options);
  command.option("--log", "FILE", output_file(options.log, FileKind::log),
                 "The log (default: a new file under $XDG_STATE_HOME/vkgraft)");
  command.option("--dump", "DIR", options.dump, "Keep each stage's SPIR-V, assembly and machine code");
  command.option("--replace", "DIR", path_variable(store::kReplaceVariable),
                 "Use edited SPIR-V, named as --dump names it");
  command.option("--settings", "FILE", path_variable(store::kSettingsVariable),
                 "Settings and rules (default: $XDG_CONFIG_HOME/vkgraft/settings.conf)");
  command.flag("--no-layer", options.no_layer, "Leave the layer out, to see what the driver does alone");
  add_gpu_options(command, options);
  command.flag("--no-execute", options.no_execute, "Create pipelines, but run no commands").needs("--gpu");
}

void add_gpu_options(Command& command, LaunchOptions& options) {
  std::vector<std::string> gpus;
  for (const simulator::Chip& chip : simulator::kChips) gpus.emplace_back(chip.name);
  gpus.emplace_back(kCpuDriver);
  command.option("--gpu", "NAME", options.gpu, "A simulated GPU, or Mesa's CPU driver, in place of the real one")
      .one_of(std::move(gpus));
  command.option("--mesa", "RELEASE", options.mesa, "The driver's release (default: 25.0)")
      .one_of({std::begin(kMesaReleases), std::end(kMesaReleases)})
      .needs("--gpu");
}

void add_batch_options(Command& command, BatchOptions& options) {
  command.option("--jobs", "N", number(options.threads, 1, 1024), "Threads (default: 1)").also("-j");
  command.option("--at-once", "N", number(options.most_devices, 1, 1024), "Archives at a time (default: one a thread)");
  command.option(
      "--shard", "I/N", [&options](const std::string& text) { set_shard(options, text); },
      "Only one share of the pipelines, from 0/N to N-1/N");
  command.list(
      "--only", "HASH,...", [&options](const std::string& text) { add_only(options, text); },
      "Only these pipelines, by the archive's hashes");
  command.option("--repeat", "N", number(options.repeats, 1, 100'000), "Go through each archive N times on one device");
  command.option("--results", "FILE", output_file(options.results), "Write each pipeline's result as a line of JSON");
  command.arguments("ARCHIVE.foz", options.archives, "Fossilize archives, or folders of them");
}

}  // namespace vkgraft::tools
