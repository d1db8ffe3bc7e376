#include "tests/support/files.h"

#include <cstdlib>

#include "tests/support/paths.h"

namespace vkgraft::test {

std::string corpus_dir() {
  const char* chosen = std::getenv("VKGRAFT_CORPUS");
  return chosen ? chosen : source_dir() + "/../shared/corpus";
}

std::vector<std::string> corpus_archives() { return find_files(corpus_dir(), ".foz"); }

}  // namespace vkgraft::test
