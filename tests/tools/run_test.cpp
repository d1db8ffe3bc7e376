#include <gtest/gtest.h>

#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

TEST(Run, KeepsArgumentsOutputAndStatus) {
  const ProcessResult result = run_vkgraft(
      {"run", "--no-layer", "--", "sh", "-c", "printf '%s|' \"$@\"; exit 7", "sh", "[a,b]", "", "--", "--gpu", "run"});
  EXPECT_EQ(result.out, "[a,b]||--|--gpu|run|");
  EXPECT_EQ(result.status, 7);
}

TEST(Run, NamesAMissingProgram) {
  const ProcessResult result = run_vkgraft({"run", "--no-layer", "--", "no-such-game"});
  EXPECT_EQ(result.status, 127);
  EXPECT_NE(result.err.find("cannot start no-such-game"), std::string::npos) << result.err;
}

TEST(Run, StartsEachDriverWithoutAGpu) {
  const Xvfb server;
  for (const auto& [gpu, name] : {std::pair{"navi21", "NAVI21"}, {"vangogh", "VANGOGH"}, {"lavapipe", "llvmpipe"}}) {
    const ProcessResult result =
        run_vkgraft({"run", "--no-layer", "--gpu", gpu, "--no-execute", "--", "vkcube", "--c", "1"},
                    {.environment = {server.variable()}});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_NE((result.out + result.err).find(name), std::string::npos) << result.out << result.err;
  }
}

}  // namespace
}  // namespace vkgraft::test
