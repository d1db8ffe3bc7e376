#pragma once

#include <string>

namespace vkgraft::test {

std::string source_dir();
std::string build_dir();

}  // namespace vkgraft::test
