#pragma once

#include <string>

#include "tools/bisect/session.h"

namespace vkgraft::tools::bisect {

// Throws Error if the folder cannot be written, or the reproducer would replace files that are not an earlier one's.
void check_reproducer_folder(const std::string& folder);

// Fills a folder with the culprits' shaders and code, and a script that compiles them. Returns what to tell the user.
std::string write_reproducer(const Session& session, const Finding& finding, const std::string& summary);

}  // namespace vkgraft::tools::bisect
