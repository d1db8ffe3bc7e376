#pragma once

#include "tools/cli/command.h"
#include "tools/system/outputs.h"

namespace vkgraft::tools {

struct BatchOptions;
struct LaunchOptions;

// For a subcommand that starts Vulkan. The first includes the other two.
void add_launch_options(Command& command, LaunchOptions& options);
void add_compiler_options(Command& command, LaunchOptions& options);
void add_gpu_options(Command& command, LaunchOptions& options);

// For one that runs a program.
void add_game_options(Command& command);

// For an option that names a file to write. It refuses one that holds an input of another kind.
Option::Setter output_file(std::string& target, FileKind kind = FileKind::other);

// Options that only set one of the layer's variables. Paths are made absolute.
Option::Setter variable(const char* name);
Option::Setter path_variable(const char* name);
Option::Setter side_variable(const char* name);
void add_variable_flag(Command& command, const char* option, const char* name, const char* help);

// For one that goes through archives. This adds the archives as arguments, too.
void add_batch_options(Command& command, BatchOptions& options);

}  // namespace vkgraft::tools
