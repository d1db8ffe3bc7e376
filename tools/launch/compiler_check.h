#pragma once

#include <string>

namespace vkgraft::tools {

// Throws Error unless the file is a compiler library that the layer can use, and it knows these options.
void check_compiler(const std::string& library, const std::string& options);

}  // namespace vkgraft::tools
