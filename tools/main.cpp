#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>

#include "tools/commands/commands.h"

namespace vkgraft::tools {
namespace {

void add_launch_options(CLI::App& command, LaunchOptions& options) {
  command.add_option("--compiler", options.compiler, "vkgraft's own, RADV's (statistics only), or another build")
      ->type_name("default|driver|PATH");
  command.add_option("--options", options.options, "Compiler switches to turn on or off")->type_name("a,no-b");
  command.add_option("--log", options.log, "The log (default: a new file under $XDG_STATE_HOME/vkgraft)")
      ->type_name("FILE");
  auto* cache = command.add_option("--cache", options.cache, "The cache (default: $XDG_CACHE_HOME/vkgraft)");
  cache->type_name("DIR");
  command.add_flag("--no-cache", options.no_cache, "Compile every pipeline afresh")->excludes(cache);
  command.add_option("--dump", options.dump, "Keep each stage's SPIR-V, assembly and machine code")->type_name("DIR");
  command.add_flag("--no-layer", options.no_layer, "Leave the layer out, to see what the driver does alone");
  auto* gpu =
      command.add_option("--gpu", options.gpu, "A simulated GPU, or Mesa's CPU driver, in place of the real one");
  gpu->check(CLI::IsMember({"navi21", "vangogh", "navi31", "lavapipe"}))->type_name("NAME");
  command.add_option("--mesa", options.mesa, "The driver's release")
      ->check(CLI::IsMember({"25.0", "26.1"}))
      ->type_name("RELEASE")
      ->capture_default_str()
      ->needs(gpu);
  command.add_flag("--no-execute", options.no_execute, "Create pipelines, but run no commands")->needs(gpu);
}

CLI::App& add_run(CLI::App& app, RunOptions& options) {
  CLI::App& command = *app.add_subcommand("run", "Run a program under the layer; its output and exit status are kept");
  add_launch_options(command, options.launch);
  command.add_option("--screenshot", options.launch.screenshot, "Keep the last presented frame")
      ->type_name("FILE.png")
      ->needs("--gpu")
      ->excludes("--no-execute");
  command.add_option("program", options.command, "The program and its arguments, after --")->required();
  command.positionals_at_end();
  command.footer("Example:\n  vkgraft run --gpu navi21 --log cube.jsonl -- vkcube --c 10");
  return command;
}

int dispatch(int argc, char** argv) {
  CLI::App app("Compiles Vulkan programs' shaders with its own RDNA compiler, under an unmodified RADV.", "vkgraft");
  app.set_version_flag("--version", "vkgraft " VKGRAFT_VERSION);
  app.require_subcommand(1);
  RunOptions run_options;
  add_run(app, run_options);
  // CLI11 would split or unquote some of the program's arguments, so it sees only the first of them.
  char** const end = argv + argc;
  char** const separator = std::find(argv, end, std::string_view("--"));
  const bool has_program = argc > 1 && std::string_view(argv[1]) == "run" && separator + 1 < end;
  try {
    app.parse(has_program ? static_cast<int>(separator + 2 - argv) : argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kTrouble;
  }
  if (has_program) run_options.command.insert(run_options.command.end(), separator + 2, end);
  return run(run_options);
}

}  // namespace
}  // namespace vkgraft::tools

int main(int argc, char** argv) {
  try {
    return vkgraft::tools::dispatch(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "vkgraft: %s\n", error.what());
    return vkgraft::tools::kTrouble;
  }
}
