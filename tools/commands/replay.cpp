#include <fmt/core.h>

#include "store/log_writer.h"
#include "tools/commands/commands.h"
#include "tools/commands/common_options.h"
#include "tools/launch/launch.h"
#include "tools/replay/replay_worker.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

struct ReplayOptions {
  LaunchOptions launch;
  BatchOptions batch;
};

// Every archive gets a process of its own, and all of them are to share one log. Empty if the log is off.
std::string choose_log(const LaunchOptions& launch) {
  const store::Settings settings = store::read_settings();
  if (launch.no_layer || settings.log == store::LogChoice::off) return "";
  if (settings.log == store::LogChoice::path) return settings.log_path;
  if (settings.log_folder.empty()) return "";
  std::string path = store::per_run_log_path(settings.log_folder, "replay");
  setenv(store::kLogVariable, path.c_str(), 1);
  return path;
}

void print_summary(const BatchOutcome& outcome) {
  size_t from_cache = 0;
  uint64_t cpu_ns = 0;
  for (const Result& result : outcome.results) {
    from_cache += result.figures.from_cache;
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
  options.launch.no_execute = true;
  enter_environment(options.launch);
  const std::string log = choose_log(options.launch);
  const BatchOutcome outcome = run_batch(options.batch, make_replay_worker);
  if (!outcome.results.empty() || outcome.archives_unread == 0) print_summary(outcome);
  if (!log.empty() && exists(log)) fmt::print("Log: {}\n", log);
  return outcome.exit_status();
}

}  // namespace

Command replay_command() {
  static ReplayOptions options;
  Command command{.name = "replay",
                  .summary = "Create every pipeline of Fossilize archives through the layer",
                  .examples = {"vkgraft replay --gpu navi21 -j 4 --no-cache --log ours.jsonl game.foz"},
                  .run = [] { return replay(options); }};
  add_launch_options(command, options.launch);
  add_batch_options(command, options.batch);
  return command;
}

}  // namespace vkgraft::tools
