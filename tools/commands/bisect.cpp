#include <fmt/core.h>

#include <cstdlib>

#include "store/files.h"
#include "store/hash.h"
#include "store/settings.h"
#include "tools/bisect/reproducer.h"
#include "tools/commands/commands.h"
#include "tools/commands/common_options.h"
#include "tools/launch/launch.h"
#include "tools/report/input.h"
#include "tools/system/child.h"
#include "tools/system/clock.h"
#include "tools/system/error.h"
#include "tools/system/files.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

using bisect::Finding;
using bisect::Session;
using bisect::Trial;

// As for `git bisect run`.
constexpr int kCannotTellStatus = 125;

struct BisectOptions {
  std::string action;
  LaunchOptions launch;
  std::vector<std::string> test;
  double timeout_seconds = 0;
  std::string out;
};

std::string describe(const Session& session, const Trial& trial) {
  const std::string step = fmt::format("Step {}", session.evidence.verdicts.size() + 1);
  if (trial.is_first) return step + ": the program as it is";
  const size_t off = trial.switches_off.size();
  return fmt::format("{} of about {}: vkgraft compiles {} of {}{}", step,
                     session.evidence.verdicts.size() + trial.steps_left, trial.ours.size(),
                     counted(session.evidence.pipelines.size(), "pipeline"),
                     off == 0   ? ""
                     : off == 1 ? ", with " + bisect::options_for(trial.switches_off)
                                : fmt::format(", with {} switches off", off));
}

std::string describe(const Finding& finding) {
  switch (finding.kind) {
    case Finding::Kind::no_fault: return "The program is good as it is, so there is nothing to find.\n";
    case Finding::Kind::nothing_compiled:
      return "vkgraft compiled no pipeline in that launch, as far as its log tells. Either its code is not the cause, "
             "or the layer was not at work: see vkgraft doctor.\n";
    case Finding::Kind::also_with_driver:
      return "The fault also shows when the driver compiles every pipeline, so vkgraft's code is not the cause.\n";
    case Finding::Kind::erratic:
      return "The verdicts point to no few pipelines. The fault may come and go: let the test try several times.\n";
    case Finding::Kind::found: break;
  }
  std::vector<std::string> hashes;
  hashes.reserve(finding.pipelines.size());
  for (const uint64_t hash : finding.pipelines) hashes.push_back(store::to_hex(hash));
  std::string text = hashes.size() == 1 ? "The fault is in pipeline " + hashes[0] + ".\n"
                                        : "The fault takes pipelines " + join(hashes, " and ") + " together.\n";
  if (!finding.switches.empty()) {
    text += "It goes away with --options " + bisect::options_for(finding.switches) + ".\n";
  } else {
    text += finding.survives_all_switches ? "No switch matters: it stays with all of them off.\n"
                                          : "It goes away with --options no-all, but no few switches do that.\n";
  }
  return text + "This line in the settings file avoids it: rule " + hashes.back() + " = driver\n";
}

int conclude(const Session& session, const Finding& finding) {
  const std::string summary = describe(finding);
  fmt::print("{}", summary);
  const bool found = finding.kind == Finding::Kind::found;
  if (found) {
    Session::prepare_own({.is_first = true});  // The last step's rules must not reach `compile`.
    fmt::print("{}", bisect::write_reproducer(session, finding, summary));
  }
  Session::end();
  return found ? kSuccess : kFailure;
}

std::vector<std::string> own_logs() {
  return !store::read_file(bisect::own_log()).value_or("").empty() ? std::vector<std::string>{bisect::own_log()}
                                                                   : std::vector<std::string>{};
}

// Nothing, if the user stopped it.
std::optional<bisect::Verdict> launch(const BisectOptions& options, const Trial& trial) {
  const std::string rules = Session::prepare_own(trial);
  LaunchOptions launch = options.launch;
  launch.log = trial.is_first ? bisect::own_log() : "off";
  if (bisect::keeps_dumps(trial)) launch.dump = bisect::dump_folder();
  const ChildResult result = run_child(
      [&] {
        setenv(store::kRulesVariable, rules.c_str(), 1);
        export_environment(launch);
        return execute(options.test);
      },
      options.timeout_seconds);
  if (result.interrupted) return std::nullopt;
  if (result.status >= kCannotTellStatus && result.status <= kNotFoundStatus) {
    store::warn(fmt::format("the test's exit status is {}, which is neither good nor bad", result.status));
    return std::nullopt;
  }
  fmt::print("  {}\n", result.timed_out     ? "bad: it ran out of time"
                       : result.status == 0 ? "good"
                                            : fmt::format("bad: exit status {}", result.status));
  return result.status == 0 ? bisect::Verdict::good : bisect::Verdict::bad;
}

Session session_for_test(const BisectOptions& options) {
  const LaunchOptions& launch = options.launch;
  std::vector<std::string> command = options.test;
  command.insert(command.end(), {launch.compiler, launch.options, launch.gpu, launch.mesa});
  Session session = (options.action == "start" ? std::nullopt : Session::load()).value_or(Session{});
  if (!session.command.empty() && session.command != command) {
    if (!session.evidence.verdicts.empty()) {
      throw Error("a bisection with another test or other options is under way; vkgraft bisect reset discards it");
    }
    session = {};
  }
  if (session.evidence.verdicts.empty() && session.launches_begun == 0) Session::end();
  session.command = command;
  if (!launch.gpu.empty()) session.gpu = launch.gpu;
  if (!options.out.empty()) session.out = absolute_path(options.out);
  return session;
}

int run_test(const BisectOptions& options) {
  // One launch that never ended may have been a power cut or a kill. Two are the fault.
  constexpr unsigned kLaunchesForAHang = 2;
  Session session = session_for_test(options);
  for (;;) {
    const std::variant<Trial, Finding> step = bisect::next_step(session.evidence);
    if (const auto* finding = std::get_if<Finding>(&step)) return conclude(session, *finding);
    fmt::print("{}\n", describe(session, std::get<Trial>(step)));
    std::optional<bisect::Verdict> verdict = bisect::Verdict::bad;
    if (session.launches_begun >= kLaunchesForAHang) {
      fmt::print("  bad: two launches never ended\n");
    } else {
      if (++session.launches_begun > 1)
        fmt::print("  Its last launch never ended. After a hang, vkgraft bisect bad saves repeating it.\n");
      session.save();
      verdict = launch(options, std::get<Trial>(step));
    }
    if (verdict) session.record(*verdict, own_logs());
    session.launches_begun = 0;
    session.save();
    if (!verdict) throw Error("stopped; the same command goes on from this step");
  }
}

// The user may have seen the fault before starting the bisection, so an earlier launch serves too.
std::vector<std::string> logs_of_first_launch(const Session& session, const BisectOptions& options) {
  if (!options.launch.log.empty()) return {options.launch.log};
  if (session.launches_begun > 0) return own_logs();
  if (const store::Settings settings = store::read_settings(); settings.log == store::LogChoice::path)
    return {settings.log_path};
  std::vector<std::string> logs =
      session.step_began_ns > 0 ? recent_logs(session.step_began_ns) : std::vector<std::string>{};
  if (logs.empty()) logs.push_back(read_last_log().name);
  return logs;
}

int step_by_hand(const BisectOptions& options) {
  const std::string& action = options.action;
  if (action == "start") Session::end();
  const std::optional<Session> saved = Session::load();
  if (!saved && action != "start" && action != "bad")
    throw Error("no bisection is under way; vkgraft bisect start begins one");
  Session session = saved.value_or(Session{});
  std::vector<bisect::Verdict>& verdicts = session.evidence.verdicts;
  if (!options.out.empty()) session.out = absolute_path(options.out);
  if (action == "undo" && !verdicts.empty()) verdicts.pop_back();
  if (action == "good") session.record(bisect::Verdict::good, {});
  if (action == "bad")
    session.record(bisect::Verdict::bad, verdicts.empty() ? logs_of_first_launch(session, options) : own_logs());

  const std::variant<Trial, Finding> step = bisect::next_step(session.evidence);
  if (action != "status") {
    session.launches_begun = 0;
    session.step_began_ns = static_cast<int64_t>(read_clock_ns(CLOCK_REALTIME_COARSE));
    session.save();
  }
  if (const auto* finding = std::get_if<Finding>(&step)) return conclude(session, *finding);
  if (action != "status") session.prepare_by_hand(std::get<Trial>(step));
  fmt::print("{}\nLaunch the program under vkgraft as usual, then say: vkgraft bisect good, or vkgraft bisect bad\n",
             describe(session, std::get<Trial>(step)));
  return kSuccess;
}

int run_bisect(const BisectOptions& options) {
  const std::string& action = options.action;
  const bool wants_test = action.empty() || action == "run";
  if (options.test.empty() && wants_test) {
    throw Error("bisect needs a test after --, or an action; vkgraft bisect --help shows the usage");
  }
  if (!options.test.empty() && !wants_test && action != "start") throw Error("bisect " + action + " takes no test");
  if (!options.out.empty()) bisect::check_reproducer_folder(options.out);
  if (!options.test.empty()) return run_test(options);
  const LaunchOptions& launch = options.launch;
  if (!(launch.compiler + launch.options + launch.cache + launch.gpu).empty() || launch.no_cache) {
    store::warn("without a test after --, bisect launches nothing: give the launch options to your own launches");
  }
  if (action != "reset") return step_by_hand(options);
  Session::end();
  fmt::print("No bisection is under way now.\n");
  return kSuccess;
}

}  // namespace

Command bisect_command() {
  static BisectOptions options;
  Command command{
      .name = "bisect",
      .summary = "Find the pipeline, and then the switch, that makes a program go wrong",
      .notes =
          "It gives halves of the pipelines back to the driver. A test's exit status judges each launch: 0 is good, "
          "125 to 127 stop the search, and all else is bad. Without a test, say start, and good or bad after each "
          "launch of your own.\nThe state is on the disk, so after a hang the same command goes on. The exit status is "
          "1 if no pipeline is to blame.",
      .examples = {"vkgraft bisect --timeout 60 -- ./check-picture.sh", "vkgraft bisect start", "vkgraft bisect bad"},
      .run = [] { return run_bisect(options); }};
  LaunchOptions& launch = options.launch;
  add_compiler_options(command, launch);
  add_gpu_options(command, launch);
  command.option("--timeout", "SECONDS", number(options.timeout_seconds, 0, 1e6), "A test that takes longer is bad");
  command.option("--log", "FILE", launch.log, "With the first bad: that launch's log, if it is not in the usual place");
  command.option("--out", "DIR", options.out, "The folder that reproduces the fault (default: vkgraft-bisect-HASH)");
  command
      .argument("ACTION", options.action,
                "For launches of your own. undo takes back the last verdict; reset ends the search")
      .one_of({"start", "good", "bad", "undo", "status", "reset", "run"})
      .required(false);
  command.program(options.test, "The test").required(false);
  return command;
}

}  // namespace vkgraft::tools
