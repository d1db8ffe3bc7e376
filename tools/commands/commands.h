#pragma once

#include "tools/cli/command.h"
#include "tools/system/exit_status.h"

// Each subcommand has a file in this folder that describes it, and a place in main.cpp's list.
namespace vkgraft::tools {

Command run_command();
Command ab_command();
Command replay_command();
Command verify_command();
Command compile_command();
Command diff_command();
Command report_command();
Command bisect_command();
Command cache_command();
Command doctor_command();

}  // namespace vkgraft::tools
