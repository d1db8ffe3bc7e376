#pragma once

#include <string>
#include <vector>

#include "tools/launch/launch.h"

// One function per subcommand. Each returns the exit status, or throws Error.
namespace vkgraft::tools {

constexpr int kSuccess = 0;
constexpr int kFailure = 1;  // The command ran, and found a difference or a pipeline that could not be created.
constexpr int kTrouble = 2;  // Wrong usage, or input that could not be read.

struct RunOptions {
  LaunchOptions launch;
  std::vector<std::string> command;
};
int run(const RunOptions& options);

}  // namespace vkgraft::tools
