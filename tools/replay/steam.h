#pragma once

#include <string>
#include <vector>

namespace vkgraft::tools {

// The archives of pipelines that Steam keeps for a game, in any of its libraries. Throws Error if there are none.
std::vector<std::string> steam_archives(uint64_t app_id);

}  // namespace vkgraft::tools
