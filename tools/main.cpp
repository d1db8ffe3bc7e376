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
  gpu->check(CLI::IsMember({"navi21", "vangogh", "navi31", "navi33", "phoenix", "lavapipe"}))->type_name("NAME");
  command.add_option("--mesa", options.mesa, "The driver's release")
      ->check(CLI::IsMember({"25.0", "26.1"}))
      ->type_name("RELEASE")
      ->capture_default_str()
      ->needs(gpu);
  command.add_flag("--no-execute", options.no_execute, "Create pipelines, but run no commands")->needs(gpu);
}

void set_shard(BatchOptions& options, const std::string& text) {
  unsigned index = 0;
  unsigned count = 0;
  char rest = 0;
  if (std::sscanf(text.c_str(), "%9u/%9u%c", &index, &count, &rest) != 2 || index >= count ||
      text.find('-') != std::string::npos) {
    throw CLI::ValidationError("--shard", text + " is not I/N with I from 0 to N-1");
  }
  options.shard = index;
  options.shard_count = count;
}

void set_only(BatchOptions& options, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    const std::optional<foz::Hash> hash = foz::parse_hash(text);
    if (!hash) throw CLI::ValidationError("--only", text + " is not a hash of 16 hexadecimal digits");
    options.only.push_back(*hash);
  }
}

void add_archive_options(CLI::App& command, ArchiveOptions& options) {
  BatchOptions& batch = options.batch;
  add_launch_options(command, options.launch);
  command.add_option("-j,--jobs", batch.threads, "Threads")->check(CLI::Range(1, 1024))->type_name("N");
  command
      .add_option_function<std::string>(
          "--shard", [&batch](const std::string& text) { set_shard(batch, text); },
          "Only one share of the pipelines, from 0/N to N-1/N")
      ->type_name("I/N");
  command
      .add_option_function<std::vector<std::string>>(
          "--only", [&batch](const std::vector<std::string>& texts) { set_only(batch, texts); },
          "Only these pipelines, by the archive's hashes")
      ->type_name("HASH,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--results", batch.results, "Write each pipeline's result as a line of JSON")->type_name("FILE");
  command.add_option("archives", batch.archives, "Fossilize archives (.foz), or folders of them")->required();
}

struct Arguments {
  RunOptions run;
  ArchiveOptions replay;
  VerifyOptions verify;
  CompileOptions compile;
  DiffOptions diff;
};

void add_run(CLI::App& app, RunOptions& options) {
  CLI::App& command = *app.add_subcommand("run", "Run a program under the layer; its output and exit status are kept");
  add_launch_options(command, options.launch);
  command.add_option("--screenshot", options.launch.screenshot, "Keep the last presented frame")
      ->type_name("FILE.png")
      ->excludes("--no-execute");
  command.add_option("program", options.command, "The program and its arguments, after --")->required();
  command.footer("Example:\n  vkgraft run --gpu navi21 --log cube.jsonl -- vkcube --c 10");
}

void add_replay(CLI::App& app, ArchiveOptions& options) {
  CLI::App& command = *app.add_subcommand("replay", "Create every pipeline of Fossilize archives through the layer");
  add_archive_options(command, options);
  command.footer("Example:\n  vkgraft replay --gpu navi21 -j 4 --no-cache --log ours.jsonl game.foz");
}

void add_verify(CLI::App& app, VerifyOptions& options) {
  CLI::App& command = *app.add_subcommand("verify", "Execute both compilers' code on the simulator, and compare");
  add_archive_options(command, options);
  command.add_option("--seed", options.seed, "Chooses the inputs")->type_name("N")->capture_default_str();
  command.add_option("--inputs", options.input_sets, "Sets of inputs to compare each pipeline on")
      ->check(CLI::Range(1, 1000))
      ->type_name("N")
      ->capture_default_str();
  command.footer("The exit status is 1 if a pipeline differs.\n\nExample:\n  vkgraft verify -j 4 game.foz");
}

void add_compile(CLI::App& app, CompileOptions& options) {
  CLI::App& command = *app.add_subcommand("compile", "Compile one pipeline, and print its code and statistics");
  add_launch_options(command, options.launch);
  command.add_option("--entry", options.entry_point, "The entry point (default: the module's first)")
      ->type_name("NAME");
  command.add_flag("--no-validate", options.no_validate, "Compile a module that SPIRV-Tools rejects");
  command.add_option("--archive", options.archive, "Only save the pipeline, for replay and verify")
      ->type_name("FILE.foz");
  command.add_option("shaders", options.shaders, "SPIR-V: a compute shader, or a vertex and a fragment shader")
      ->required();
  command.footer(
      "The layout comes from reflection. Without an AMD card, the GPU is a simulated navi21.\n\n"
      "Example:\n  vkgraft compile --compiler driver cube.vert.spv cube.frag.spv");
}

void add_diff(CLI::App& app, DiffOptions& options) {
  CLI::App& command = *app.add_subcommand("diff", "Compare the shader statistics of two logs");
  command.add_option("--top", options.top, "How many of the most helped and hurt shaders to list")
      ->type_name("N")
      ->capture_default_str();
  command.add_option("--by", options.rank_by, "The log's statistic to rank them by")
      ->type_name("FIELD")
      ->capture_default_str();
  command.add_flag("--programs", options.by_program, "Add a table of ratios per archive or program");
  command.add_option("before", options.before, "The first log")->required();
  command.add_option("after", options.after, "The second log")->required();
  command.footer("Example:\n  vkgraft diff --by latency aco.jsonl ours.jsonl");
}

int dispatch(int argc, char** argv) {
  CLI::App app("Compiles Vulkan programs' shaders with its own RDNA compiler, under an unmodified RADV.", "vkgraft");
  app.set_version_flag("--version", "vkgraft " VKGRAFT_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(34);
  Arguments arguments;
  add_run(app, arguments.run);
  add_replay(app, arguments.replay);
  add_verify(app, arguments.verify);
  add_compile(app, arguments.compile);
  add_diff(app, arguments.diff);

  // CLI11 would split or unquote some of a program's arguments, so it sees only the program's name.
  char** const end = argv + argc;
  char** const separator = std::find(argv, end, std::string_view("--"));
  const bool has_program = argc > 1 && std::string_view(argv[1]) == "run" && separator + 1 < end;
  try {
    app.parse(has_program ? static_cast<int>(separator + 2 - argv) : argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kTrouble;
  }
  if (has_program) arguments.run.command.insert(arguments.run.command.end(), separator + 2, end);

  if (app.got_subcommand("run")) return run(arguments.run);
  if (app.got_subcommand("replay")) return replay(arguments.replay);
  if (app.got_subcommand("verify")) return verify_archives(arguments.verify);
  if (app.got_subcommand("compile")) return compile(arguments.compile);
  if (app.got_subcommand("diff")) return diff(arguments.diff);
  std::fputs(app.help().c_str(), stderr);
  return kTrouble;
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
