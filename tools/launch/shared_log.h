#pragma once

#include <string>
#include <string_view>

namespace vkgraft::tools {

// Has all the processes that this one starts share a log, and gives its path. Empty if the log is off.
// `name` begins the name of a per-run log.
std::string choose_shared_log(std::string_view name);

}  // namespace vkgraft::tools
