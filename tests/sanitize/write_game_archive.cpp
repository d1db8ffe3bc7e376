// Writes the tests' archive, with its libraries, links and layouts of every kind, to standard output.
#include <cstdio>

#include "tests/tools/game_archive.h"

int main() {
  const std::string bytes = vkgraft::test::game_archive();
  return std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() ? 0 : 1;
}
