#pragma once

#include <string>
#include <vector>

#include "tools/cli/command.h"

// What the commands' descriptions give apart from parsing.
namespace vkgraft::tools {

std::string version();
std::string overview(const std::vector<Command>& commands);
std::string help(const Command& command);
std::string man_page(const std::vector<Command>& commands);

// What the last of the words after "vkgraft" can grow into. Empty where the shell should offer files.
std::vector<std::string> completions(const std::vector<Command>& commands, const std::vector<std::string>& words);

}  // namespace vkgraft::tools
