#include <fmt/core.h>

#include <algorithm>

#include <cstdlib>

#include "store/ab_result.h"
#include "store/files.h"
#include "store/log_reader.h"
#include "store/settings.h"
#include "tools/commands/commands.h"
#include "tools/commands/common_options.h"
#include "tools/launch/launch.h"
#include "tools/launch/shared_log.h"
#include "tools/system/child.h"
#include "tools/system/error.h"
#include "tools/system/files.h"

namespace vkgraft::tools {
namespace {

struct AbOptions {
  LaunchOptions launch;
  std::vector<std::string> program;
  unsigned runs = 8;
  bool quit = false;
};

class AbTest {
 public:
  AbTest(const AbOptions& options, store::AbSettings settings, std::string log)
      : options_(options), settings_(std::move(settings)), log_path_(std::move(log)), start_(log_size()) {}

  int run() {
    int status = 0;
    if (settings_.mode != store::AbMode::runs) status = launch(false);
    if (status == 0 && needs_whole_runs()) status = alternate_runs();
    if (!printed_) print_result();
    if (status != 0) store::warn(fmt::format("the program ended with status {}", status));
    return status != 0 ? status : has_answer_ ? kSuccess : kFailure;
  }

 private:
  size_t log_size() const { return exists(log_path_) ? MappedFile(log_path_).bytes().size() : 0; }

  // What has been added since then.
  std::string log_from(size_t offset) const {
    if (log_size() <= offset) return "";
    return std::string(MappedFile(log_path_).bytes().substr(offset));
  }

  // Gives the program's status, or 0 if it was asked to end. After Ctrl-C, the result so far is still worth printing.
  int launch(bool whole_run) {
    setenv(store::kAbModeVariable, whole_run ? "runs" : "blocks", 1);
    watched_ = log_size();
    const ChildResult child =
        run_child([&] { return execute(options_.program); }, 0, [&] { return follow_events(whole_run); });
    interrupted_ = child.interrupted;
    return child.was_done || child.interrupted ? 0 : child.status;
  }

  // Gives whether the program has done its part. Without a duration, that is for the program or the player to say.
  bool follow_events(bool whole_run) {
    if (settings_.duration_seconds == 0 || printed_) return false;
    std::string added = log_from(watched_);
    added.erase(added.rfind('\n') + 1);
    watched_ += added.size();
    if (added.find(R"("type":"event")") == std::string::npos) return false;
    const std::vector<store::EventRecord> events = store::parse_log(added).activity.events;
    const auto finished = [](const store::EventRecord& record) { return record.event == store::Event::finished; };
    if (std::none_of(events.begin(), events.end(), finished)) return false;
    if (whole_run || needs_whole_runs()) return true;
    print_result();
    return options_.quit;
  }

  bool needs_whole_runs() const {
    if (settings_.mode != store::AbMode::automatic) return settings_.mode == store::AbMode::runs;
    const store::Log log = store::parse_log(log_from(start_));
    const std::optional<store::AbResult> result = analyse_ab(log.activity);
    if (!result || result->gpu || interrupted_) return false;
    // A game that the player left early is not started again.
    const bool is_a_short_job = result->unit == store::Unit::submission && settings_.duration_seconds == 0;
    return result->never_records || is_a_short_job;
  }

  int alternate_runs() {
    if (settings_.mode == store::AbMode::automatic) {
      const store::Log log = store::parse_log(log_from(start_));
      store::warn(fmt::format("the program {}, so the sides alternate in whole runs",
                              analyse_ab(log.activity).value_or(store::AbResult{}).never_records
                                  ? "does not record its command buffers again"
                                  : "ends too soon for the sides to take turns"));
    }
    for (unsigned run = 1; run <= options_.runs && !interrupted_; ++run) {
      store::warn(fmt::format("run {} of {}", run, options_.runs));
      const size_t before = log_size();
      if (const int status = launch(true); status != 0) return status;
      if (store::parse_log(log_from(before)).activity.blocks.empty()) break;
    }
    return 0;
  }

  static std::string why_nothing(const store::Log& log) {
    if (log.runs.empty()) return "the program created no Vulkan device under the layer";
    const auto is_active = [](const store::RunRecord& run) { return run.inactive.empty(); };
    if (std::none_of(log.runs.begin(), log.runs.end(), is_active)) {
      return "the layer was inactive: " + log.runs.back().inactive;
    }
    return "the program submitted no draw or dispatch after the delay and the trigger";
  }

  void print_result() {
    printed_ = true;
    const store::Log log = store::parse_log(log_from(start_));
    const std::optional<store::AbResult> result = analyse_ab(log.activity);
    if (!result) return store::warn("nothing was measured: " + why_nothing(log));
    has_answer_ = result->gpu.has_value();
    fmt::print("{}\nLog: {}\n", describe_ab(*result, log.runs), log_path_);
    std::fflush(stdout);
  }

  const AbOptions& options_;
  const store::AbSettings settings_;
  const std::string log_path_;
  const size_t start_;
  size_t watched_ = 0;
  bool interrupted_ = false;
  bool printed_ = false;
  bool has_answer_ = false;
};

int ab(const AbOptions& options) {
  export_environment(options.launch);
  const store::AbSettings settings = store::read_settings().ab;
  if (!settings.is_on()) throw Error("name the sides to compare, with --a and --b");
  if (options.launch.no_execute) throw Error("an A/B test times the program's commands, which --no-execute rules out");
  if (options.quit && settings.duration_seconds == 0) store::warn("--quit does nothing without --duration");
  const std::string log = options.launch.no_layer ? "" : choose_shared_log("ab");
  if (log.empty()) throw Error("an A/B test needs the layer and its log");
  setenv(store::kAbWatchedVariable, "1", 1);

  return AbTest(options, settings, log).run();
}

}  // namespace

Command ab_command() {
  static AbOptions options;
  Command command{
      .name = "ab",
      .summary = "Measure two compilers against each other in one run of a program",
      .notes =
          "A SIDE is driver, default[:OPTIONS], another build's PATH[:OPTIONS], or binaries:DIR. One that is left "
          "out is the usual compiler.\nThe exit status is the program's, or 1 if too little was measured.",
      .examples = {"vkgraft ab --a driver --b default --delay 60 --duration 30 -- ./game",
                   "vkgraft ab --gpu navi21 --a default --b default:no-all --per-pipeline -- sample_frames"},
      .run = [] { return ab(options); }};
  command.option("--a", "SIDE", side_variable(store::kSideAVariable), "The side to compare with");
  command.option("--b", "SIDE", side_variable(store::kSideBVariable), "The side under test");
  command.option("--delay", "SECONDS", variable(store::kAbDelayVariable), "Wait this long before measuring");
  command.option("--duration", "SECONDS", variable(store::kAbDurationVariable), "Measure for this long");
  command.option("--trigger", "FILE", path_variable(store::kAbTriggerVariable), "Measure only while this file exists");
  command.flag("--quit", options.quit, "End the program when the duration is over");
  command.option("--block", "N", variable(store::kAbBlockVariable), "Frames between changes of side (default: 16)");
  add_variable_flag(command, "--per-pipeline", store::kAbPipelinesVariable,
                    "Time each pipeline's draws and dispatches");
  command.option("--mode", "MODE", variable(store::kAbModeVariable), "Change sides in blocks or in whole runs")
      .one_of({"auto", "blocks", "runs"});
  command.option("--runs", "N", number(options.runs, 2, 10'000), "How many whole runs, if any (default: 8)");
  command.option("--seed", "N", variable(store::kAbSeedVariable), "Fixes the order of the sides");
  add_launch_options(command, options.launch);
  add_game_options(command);
  command.program(options.program);
  return command;
}

}  // namespace vkgraft::tools
