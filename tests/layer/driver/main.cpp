#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

#include "tests/harness/pairing.h"
#include "tests/support/process.h"

// These tests call the driver themselves, so the program starts again on each pairing, or on that of TEST_GPU.
int main(int argc, char** argv) {
  using namespace vkgraft::test;
  if (std::getenv("AMDGPU_GPU_ID")) {
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
  }
  std::vector<Pairing> pairings = all_pairings();
  pairings.insert(pairings.end(), {{"navi33", "26.1"}, {"phoenix", "26.1"}});
  if (std::getenv("TEST_GPU")) pairings = {chosen_pairing()};
  int status = EXIT_SUCCESS;
  for (const Pairing& pairing : pairings) {
    const std::string& gpu = pairing.gpu;
    const std::string& mesa = pairing.mesa;
    std::vector<std::string> command = {"run", "--no-layer", "--no-execute", "--gpu", gpu, "--mesa", mesa, "--"};
    if (gpu != "navi31") command.insert(command.end(), {"env", "GTEST_FILTER=-DriverOptions.*:ProfileText.*"});
    command.insert(command.end(), argv, argv + argc);
    const ProcessResult result = run_vkgraft(command, {{"TEST_GPU=" + gpu, "TEST_MESA=" + mesa, "GTEST_BRIEF=1"}});
    std::printf("%s on Mesa %s\n%s%s", gpu.c_str(), mesa.c_str(), result.out.c_str(), result.err.c_str());
    if (result.status != 0) status = EXIT_FAILURE;
  }
  return status;
}
