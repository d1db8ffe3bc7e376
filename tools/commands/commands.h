#pragma once

#include <string>
#include <vector>

#include "tools/launch/launch.h"
#include "tools/replay/batch.h"
#include "tools/system/exit_status.h"

// One function per subcommand. Each returns the exit status, or throws Error.
namespace vkgraft::tools {

struct RunOptions {
  LaunchOptions launch;
  std::vector<std::string> command;
};
int run(const RunOptions& options);

struct ArchiveOptions {
  LaunchOptions launch;
  BatchOptions batch;
};
int replay(ArchiveOptions options);

struct VerifyOptions : ArchiveOptions {
  uint64_t seed = 0;
  unsigned input_sets = 2;  // How many must agree, where that many are conclusive.
};
int verify_archives(VerifyOptions options);

struct CompileOptions {
  LaunchOptions launch;
  std::vector<std::string> shaders;
  std::string entry_point;  // Empty means each module's first.
  bool no_validate = false;
  std::string archive;  // Where to save the pipeline, in place of compiling it.
};
int compile(CompileOptions options);

struct DiffOptions {
  std::string before;
  std::string after;
  unsigned top = 10;
  std::string rank_by = "instructions";
  bool by_program = false;
};
int diff(const DiffOptions& options);

}  // namespace vkgraft::tools
