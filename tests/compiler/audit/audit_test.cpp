// The machine code of our samples, and of the corpus where it is present.
#include "tests/compiler/audit/audit.h"

#include <gtest/gtest.h>

#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

using Lines = std::vector<std::string>;

// `slow_archives` are those that take RADV many seconds.
std::vector<DumpedShader> dump_code(const std::string& compiler, bool slow_archives) {
  const TempDir folder;
  // With shaderstats the layer leaves every pipeline to the driver.
  const std::string radv_debug = compiler == "driver" ? "RADV_DEBUG=shaderstats" : "RADV_DEBUG";
  const auto run = [&](const char* command, const Lines& operands) {
    Lines arguments = {command, "--gpu", "navi21", "--no-cache", "--compiler", compiler, "--dump", folder.path()};
    arguments.insert(arguments.end(), operands.begin(), operands.end());
    const ProcessResult result = run_vkgraft(arguments, {.environment = {radv_debug}});
    EXPECT_EQ(result.status, 0) << result.err;
  };
  run("run", {"--", build_dir() + "/bin/sample_prefix_sum"});
  run("run", {"--", build_dir() + "/bin/sample_torus", folder.file("torus.png")});
  Lines archives = corpus_archives();
  std::erase_if(archives, [&](const std::string& path) {
    return !slow_archives &&
           (path.ends_with("ggml.foz") || path.ends_with("dolphin.foz") || path.ends_with("gtk4.foz"));
  });
  if (!archives.empty()) run("replay", archives);
  return read_dump(folder.path());
}

TEST(Audit, OurCodeIsWhatLlvmReadsAndNeedsItsWaits) {
  const std::vector<DumpedShader> shaders = dump_code("default", true);
  ASSERT_GE(shaders.size(), 3U);
  EXPECT_EQ(differences_from_llvm(shaders), Lines{});
  EXPECT_EQ(wait_and_hazard_faults(shaders), Lines{});
  const RemovedWaits removed = remove_waits(shaders);
  EXPECT_GT(removed.rejected, removed.tried / 2);
}

TEST(Audit, AcosCodeIsReadAcceptedAndMeasuredAsRadvDoes) {
  const std::vector<DumpedShader> shaders = dump_code("driver", false);
  EXPECT_EQ(unknown_instructions(shaders), Lines{});
  EXPECT_EQ(wait_and_hazard_faults(shaders), Lines{});
  const ModelAgreement model = compare_model(shaders);
  ASSERT_GE(model.shaders, 3U);
  EXPECT_EQ(model.equal_instructions, model.shaders);
  EXPECT_GE(model.latency, 0.9);
  EXPECT_GE(model.inv_throughput, 0.9);
}

}  // namespace
}  // namespace vkgraft::test
