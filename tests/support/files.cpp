#include "tests/support/files.h"

#include <cstdlib>

#include "tests/support/paths.h"

namespace vkgraft::test {

std::vector<std::string> corpus_archives() {
  const char* chosen = std::getenv("VKGRAFT_CORPUS");
  return find_files(chosen ? chosen : source_dir() + "/../shared/corpus", ".foz");
}

}  // namespace vkgraft::test
