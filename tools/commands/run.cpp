#include "tools/commands/commands.h"
#include "tools/commands/common_options.h"
#include "tools/launch/launch.h"
#include "tools/system/child.h"

namespace vkgraft::tools {
namespace {

struct RunOptions {
  LaunchOptions launch;
  std::vector<std::string> program;
};

// The program takes this process's place, so its streams, signals and exit status need no forwarding.
int run(const RunOptions& options) {
  export_environment(options.launch);
  return execute(options.program);
}

}  // namespace

Command run_command() {
  static RunOptions options;
  Command command{.name = "run",
                  .summary = "Run a program under the layer; its output and exit status are kept",
                  .examples = {"vkgraft run --gpu navi21 --log cube.jsonl -- vkcube --c 10"},
                  .run = [] { return run(options); }};
  add_launch_options(command, options.launch);
  command.option("--screenshot", "FILE.png", output_file(options.launch.screenshot), "Keep the last presented frame")
      .excludes("--no-execute");
  add_game_options(command);
  command.program(options.program);
  return command;
}

}  // namespace vkgraft::tools
