#include <fmt/core.h>

#include "store/settings.h"
#include "tools/commands/commands.h"
#include "tools/commands/common_options.h"
#include "tools/launch/launch.h"
#include "tools/launch/shared_log.h"
#include "tools/replay/replay_worker.h"
#include "tools/replay/steam.h"
#include "tools/system/error.h"
#include "tools/system/files.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

struct ReplayOptions {
  LaunchOptions launch;
  BatchOptions batch;
  uint64_t steam_id = 0;
};

void print_replay_summary(const BatchOutcome& outcome) {
  size_t from_cache = 0;
  uint64_t cpu_ns = 0;
  for (const Result& result : outcome.results) {
    from_cache += result.verdict == Verdict::ours && result.figures.from_cache;
    cpu_ns += result.figures.cpu_ns;
  }
  const size_t with_shaders = outcome.count(Verdict::ours) + outcome.count(Verdict::driver);
  fmt::print("Replayed {} of {} in {:.2f} s ({:.3f} s of CPU time in creating them)\n",
             counted(outcome.results.size(), "pipeline"), counted(outcome.archives_read, "archive"),
             outcome.wall_ns / 1e9, cpu_ns / 1e9);
  print_verdict(outcome, Verdict::ours, "compiled by vkgraft", with_shaders);
  if (from_cache > 0) fmt::print("{:>13}  from the cache\n", from_cache);
  print_verdict(outcome, Verdict::driver, "compiled by the driver", with_shaders);
  print_verdict(outcome, Verdict::no_shaders, "libraries without shaders");
  print_verdict(outcome, Verdict::skipped, "skipped");
  print_verdict(outcome, Verdict::failed, "failed");
}

int replay(ReplayOptions options) {
  if (options.steam_id != 0) {
    for (std::string& path : steam_archives(options.steam_id)) options.batch.archives.push_back(std::move(path));
  }
  if (options.batch.archives.empty()) throw Error("name an archive, a folder of archives, or a game with --steam");
  options.launch.no_execute = true;
  enter_environment(options.launch);
  const std::string exported = store::read_settings().export_folder;
  if (const std::string cause = exported.empty() ? "" : why_unwritable(exported); !cause.empty()) {
    throw Error("cannot export: " + cause);
  }
  const std::string log = options.launch.no_layer ? "" : choose_shared_log("replay");
  const BatchOutcome outcome = run_batch(options.batch, make_replay_worker);
  if (!outcome.results.empty() || outcome.archives_unread == 0) print_replay_summary(outcome);
  if (!exported.empty()) {
    fmt::print("{} holds the binaries of {}\n", exported,
               counted(find_files(exported, ".binaries").size(), "pipeline"));
  }
  if (exists(log) && !is_directory(log)) fmt::print("Log: {}\n", log);
  return outcome.exit_status();
}

}  // namespace

Command replay_command() {
  static ReplayOptions options;
  Command command{.name = "replay",
                  .summary = "Create every pipeline of Fossilize archives through the layer",
                  .examples = {"vkgraft replay --gpu navi21 -j 4 --no-cache --log ours.jsonl game.foz",
                               "vkgraft replay -j 8 --steam 1091500",
                               "RADV_PERFTEST=pswave32 vkgraft replay --export wave32 game.foz"},
                  .run = [] { return replay(options); }};
  add_launch_options(command, options.launch);
  command.option("--steam", "APPID", number(options.steam_id), "The archives that Steam keeps for this game");
  command
      .option("--export", "DIR", path_variable(store::kExportVariable),
              "Save the driver's binaries, for the side binaries:DIR")
      .excludes("--compiler")
      .excludes("--no-layer");
  add_batch_options(command, options.batch);
  command.options.back().required(false);
  return command;
}

}  // namespace vkgraft::tools
