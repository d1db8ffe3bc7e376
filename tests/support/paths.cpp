#include "tests/support/paths.h"

namespace vkgraft::test {

std::string source_dir() { return VKGRAFT_SOURCE_DIR; }
std::string build_dir() { return VKGRAFT_BUILD_DIR; }

}  // namespace vkgraft::test
