#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/support/paths.h"

// These tests call Vulkan themselves, so the program starts again under `vkgraft run`.
int main(int argc, char** argv) {
  if (!std::getenv("VKGRAFT")) {
    const std::string tool = vkgraft::test::build_dir() + "/bin/vkgraft";
    std::vector<const char*> command = {tool.c_str(), "run", "--gpu", "navi21", "--log", "off", "--"};
    command.insert(command.end(), argv, argv + argc + 1);
    execv(tool.c_str(), const_cast<char**>(command.data()));
    return EXIT_FAILURE;
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
