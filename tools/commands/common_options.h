#pragma once

#include "tools/cli/command.h"

namespace vkgraft::tools {

struct BatchOptions;
struct LaunchOptions;

// For a subcommand that starts Vulkan. The first includes the other two.
void add_launch_options(Command& command, LaunchOptions& options);
void add_compiler_options(Command& command, LaunchOptions& options);
void add_gpu_options(Command& command, LaunchOptions& options);

// For one that goes through archives. This adds the archives as arguments, too.
void add_batch_options(Command& command, BatchOptions& options);

}  // namespace vkgraft::tools
