#include <fmt/core.h>

#include <cstdlib>

#include "simulator/control.h"
#include "store/settings.h"
#include "tools/commands/commands.h"
#include "tools/commands/common_options.h"
#include "tools/launch/launch.h"
#include "tools/system/error.h"
#include "tools/system/text.h"
#include "tools/verify/judge.h"

namespace vkgraft::tools {
namespace {

struct VerifyOptions {
  LaunchOptions launch;
  BatchOptions batch;
  uint64_t seed = 0;
  unsigned input_sets = 2;  // How many must agree, where that many are conclusive.
};

// Instructions per wave. Seeded loop counts are small, so a wave that gets this far is stuck.
constexpr const char* kStepLimit = "300000";

Instance instance_without_layer(const foz::Application& application) {
  setenv(store::kDisableVariable, "1", 1);
  return Instance(application);
}

// Each thread makes itself a device with the layer and one without.
class VerifyWorker : public Worker {
 public:
  VerifyWorker(const foz::Archive& archive, foz::Hash application, unsigned most_threads, const VerifyOptions& options)
      : options_(options),
        archive_(archive),
        application_(foz::read_application(archive, application)),
        with_layer_(application_),
        without_layer_(instance_without_layer(application_)),
        sides_(most_threads) {
    sides_of(0);  // A device that cannot be made is the archive's trouble, and not each pipeline's.
  }

  Result process(foz::Key pipeline, unsigned thread) override {
    if (pipeline.tag == foz::Tag::ray_tracing_pipeline) throw Unavailable("it traces rays");
    Sides& sides = sides_of(thread);
    return verify::judge(sides.driver, sides.ours, pipeline, options_.seed, options_.input_sets);
  }

 private:
  struct Sides {
    verify::Side ours;
    verify::Side driver;
  };

  Sides& sides_of(unsigned thread) {
    std::unique_ptr<Sides>& sides = sides_[thread];
    if (!sides) sides.reset(new Sides{{archive_, with_layer_, application_}, {archive_, without_layer_, application_}});
    return *sides;
  }

  const VerifyOptions& options_;
  const foz::Archive& archive_;
  const foz::Application application_;
  const Instance with_layer_;
  const Instance without_layer_;
  std::vector<std::unique_ptr<Sides>> sides_;
};

void enter_simulator(LaunchOptions launch) {
  if (launch.gpu.empty()) launch.gpu = kDefaultGpu;
  if (!launch.simulated() || launch.no_execute || launch.no_layer) {
    throw Error(
        "verify executes the layer's code on the simulator; --gpu lavapipe, --no-execute and --no-layer rule that out");
  }
  // Every pipeline would be skipped, which looks like a pass.
  if (std::getenv(store::kDisableVariable)) throw Error("verify needs the layer, and VKGRAFT_DISABLE keeps it out");
  // The pipelines are edited, so they are of no use in the user's cache or among their logs.
  launch.no_cache = launch.cache.empty();
  if (launch.log.empty()) launch.log = "off";
  enter_environment(launch);
  // A vertex shader that culls exports no position for what it culled.
  prepend_to_variable("RADV_DEBUG", "nonggc", ',');
}

void print_verify_summary(const BatchOutcome& outcome) {
  const size_t executed =
      outcome.count(Verdict::same) + outcome.count(Verdict::different) + outcome.count(Verdict::inconclusive);
  fmt::print(
      "Executed {} of {} in {:.1f} s{}\n", executed, counted(outcome.results.size(), "pipeline"), outcome.wall_ns / 1e9,
      store::read_settings().compiler == store::CompilerChoice::driver ? ", the driver's code on both sides" : "");
  print_verdict(outcome, Verdict::same, "same", executed);
  print_verdict(outcome, Verdict::different, "different", executed);
  print_verdict(outcome, Verdict::inconclusive, "inconclusive", executed);
  print_verdict(outcome, Verdict::skipped, "skipped");
  print_verdict(outcome, Verdict::failed, "failed");
}

int verify_archives(VerifyOptions options) {
  setenv(simulator::kOnFaultVariable, "continue", 1);
  setenv(simulator::kStepLimitVariable, kStepLimit, 0);
  enter_simulator(options.launch);
  const BatchOutcome outcome =
      run_batch(options.batch, [&](const foz::Archive& archive, foz::Hash application, unsigned most_threads) {
        return std::make_unique<VerifyWorker>(archive, application, most_threads, options);
      });
  if (!outcome.results.empty() || outcome.archives_unread == 0) print_verify_summary(outcome);
  return outcome.exit_status();
}

}  // namespace

Command verify_command() {
  static VerifyOptions options;
  Command command{.name = "verify",
                  .summary = "Execute both compilers' code on the simulator, and compare",
                  .notes = "The exit status is 1 if a pipeline differs.",
                  .examples = {"vkgraft verify -j 4 game.foz"},
                  .run = [] { return verify_archives(options); }};
  add_launch_options(command, options.launch);
  add_batch_options(command, options.batch);
  command.option("--seed", "N", number(options.seed), "Chooses the inputs (default: 0)");
  command.option("--inputs", "N", number(options.input_sets, 1, 1000),
                 "Sets of inputs to compare each pipeline on (default: 2)");
  return command;
}

}  // namespace vkgraft::tools
