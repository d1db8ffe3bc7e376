#include <fmt/core.h>

#include <cstdlib>

#include "store/files.h"
#include "store/hash.h"
#include "store/log_reader.h"
#include "store/settings.h"
#include "tools/commands/commands.h"
#include "tools/commands/common_options.h"
#include "tools/launch/launch.h"
#include "tools/reflect/default_pipeline.h"
#include "tools/reflect/validate.h"
#include "tools/replay/replay_worker.h"
#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

struct CompileOptions {
  LaunchOptions launch;
  std::vector<std::string> shaders;
  std::string entry_point;  // Empty means each module's first.
  bool no_validate = false;
  std::string archive;  // Where to save the pipeline, in place of compiling it.
};

Shader load_shader(const std::string& path, const CompileOptions& options) {
  const std::string bytes = read_file(path);
  const auto invalid = [&](const std::string& cause) { return Error(path + ": not valid SPIR-V: " + cause); };
  if (bytes.empty()) throw invalid("the file is empty");
  if (bytes.find('\0') == std::string::npos) throw invalid("the file is text; glslc or spirv-as makes SPIR-V of it");
  Shader shader{path, to_words(bytes)};
  const std::string fault = options.no_validate ? check_spirv_framing(shader.code) : validate_spirv(shader.code);
  if (!fault.empty()) throw invalid(fault);
  if (bytes.size() % sizeof(uint32_t) != 0) throw invalid("its length is not a multiple of four bytes");
  try {
    shader.reflection = reflect(shader.code, options.entry_point);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
  return shader;
}

void print_stage(const store::PipelineRecord& pipeline, const store::StageRecord& stage, const std::string& dumps) {
  const bool ours = pipeline.compiler == store::Compiler::vkgraft;
  fmt::print("; {} shader, compiled by {}\n", stage.stage, ours ? "vkgraft" : "the driver");
  const std::string stem = fmt::format("{}/{}.{}", dumps, store::to_hex(pipeline.hash), stage.stage);
  if (exists(stem + ".ir")) fmt::print("{}\n", read_file(stem + ".ir"));
  fmt::print("{}\n", read_file(stem + ".s"));
  for (const store::StatisticField& field : store::kStatisticFields) {
    fmt::print("; {:<15} {}\n", field.name, stage.statistics.*field.member);
  }
  fmt::print("\n");
}

// The log and the dumps are how the code comes back, so both are on even if the user asked for neither.
store::Settings keep_results(const TempDir& scratch) {
  const store::Settings settings = store::read_settings();
  if (settings.log != store::LogChoice::path) setenv(store::kLogVariable, scratch.file("log.jsonl").c_str(), 1);
  if (settings.dump_folder.empty()) setenv(store::kDumpVariable, scratch.path().c_str(), 1);
  return store::read_settings();
}

int compile(CompileOptions options) {
  if (options.archive.empty()) {
    if (options.launch.gpu.empty() && !has_amd_gpu()) options.launch.gpu = kDefaultGpu;
    options.launch.no_execute = true;
    options.launch.no_cache = options.launch.cache.empty();
    enter_environment(options.launch);
  }
  std::vector<Shader> shaders;
  shaders.reserve(options.shaders.size());
  for (const std::string& path : options.shaders) shaders.push_back(load_shader(path, options));
  const std::string archive = default_pipeline_archive(shaders);
  if (!options.archive.empty()) {
    write_file(options.archive, archive);
    return kSuccess;
  }

  const TempDir scratch;
  const store::Settings settings = keep_results(scratch);
  const std::string archive_path = scratch.write(file_name(options.shaders.front()), archive);
  const BatchOutcome outcome = run_batch({.archives = {archive_path}}, make_replay_worker);
  if (outcome.exit_status() != kSuccess) return outcome.exit_status();
  const Result& result = outcome.results.at(0);
  if (!result.reason.empty()) {
    store::warn(options.shaders.front() + ": left to the driver: " + result.reason);
    return kFailure;
  }

  const store::Log log = store::read_log(settings.log_path);
  if (log.pipelines.empty()) throw Error(settings.log_path + ": the layer logged no pipeline");
  const store::PipelineRecord& pipeline = log.pipelines.back();
  for (const store::StageRecord& stage : pipeline.stages) print_stage(pipeline, stage, settings.dump_folder);
  fmt::print("; pipeline {} for {}, created in {} us\n", store::to_hex(pipeline.hash),
             log.runs.empty() ? "an unknown GPU" : log.runs.back().gpu, pipeline.create_us);
  return kSuccess;
}

}  // namespace

Command compile_command() {
  static CompileOptions options;
  Command command{.name = "compile",
                  .summary = "Compile one pipeline, and print its code and statistics",
                  .notes = "The layout comes from reflection. Without an AMD card, the GPU is a simulated navi21.",
                  .examples = {"vkgraft compile --compiler driver cube.vert.spv cube.frag.spv"},
                  .run = [] { return compile(options); }};
  add_launch_options(command, options.launch);
  command.option("--entry", "NAME", options.entry_point, "The entry point (default: the module's first)");
  command.flag("--no-validate", options.no_validate, "Compile a module that SPIRV-Tools rejects");
  command.option("--archive", "FILE.foz", output_file(options.archive, FileKind::archive),
                 "Only save the pipeline, for replay and verify");
  command.arguments("SHADER.spv", options.shaders, "A compute shader, or a vertex and a fragment shader");
  return command;
}

}  // namespace vkgraft::tools
