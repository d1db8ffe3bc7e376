#pragma once

#include <string>
#include <vector>

#include "tools/cli/command.h"

namespace vkgraft::tools {

// Hands the words that follow the subcommand's name to its options. Throws Error for wrong usage.
void parse_options(const Command& command, std::vector<std::string> words);

}  // namespace vkgraft::tools
