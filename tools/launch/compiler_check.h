#pragma once

#include <string>
#include <vector>

// An empty `library` is the compiler that came with this program.
namespace vkgraft::tools {

// Throws Error unless the file is a compiler library that the layer can use, and it knows these options.
void check_compiler(const std::string& library, const std::string& options);

// The names of its optimisations.
std::vector<std::string> list_switches(const std::string& library);

}  // namespace vkgraft::tools
