// `vkgraft doctor`, and the layer on drivers that it has no profile for.
#include <map>

#include "store/log_reader.h"
#include "tests/harness/pairing.h"
#include "tests/support/paths.h"
#include "tests/tools/fixtures.h"

namespace vkgraft::test {
namespace {

using Strings = std::vector<std::string>;

class DoctorTest : public ToolTest {
 protected:
  // The state folder lasts for the whole test.
  ProcessResult tool(Strings arguments, Strings variables = {}) {
    arguments.insert(arguments.begin(), build_dir() + "/bin/vkgraft");
    for (const char* name : {"XDG_STATE_HOME=", "XDG_CACHE_HOME=", "XDG_CONFIG_HOME="}) {
      variables.insert(variables.begin(), name + folder_.path());
    }
    return run_process(arguments, {variables});
  }

  // Gives the log of a sample that checks its own results.
  store::Log run_sample(const Strings& variables, const std::string& gpu = "navi31") {
    const std::string log = folder_.write("log", "");
    const ProcessResult result = tool(
        {"run", "--gpu", gpu, "--mesa", "26.1", "--log", log, "--", build_dir() + "/bin/sample_prefix_sum"}, variables);
    EXPECT_EQ(result.status, 0) << result.err;
    return store::read_log(log);
  }

  // Mesa 26.1's profile with some text replaced, as the variable that selects it.
  std::string edited_profile(std::initializer_list<std::pair<std::string, std::string>> edits) {
    std::string text = read_file(source_dir() + "/compiler/radv/profile/releases/mesa-26.1.profile");
    for (const auto& [from, to] : edits) text.replace(text.find(from), from.size(), to);
    return "VKGRAFT_PROFILE=" + folder_.write("edited.profile", text);
  }

  const Strings check_ = {"doctor", "--gpu", "navi31", "--mesa", "26.1"};
  const Strings self_test_ = {"doctor", "--gpu", "navi31", "--mesa", "26.1", "--self-test"};
};

void expect_failure(const ProcessResult& result, std::string_view part) {
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_TRUE(contains(result.out, part));
}

void expect_passed_through(const store::Log& log, std::string_view reason) {
  const store::PipelineRecord& pipeline = log.pipelines.at(0);
  EXPECT_EQ(pipeline.compiler, store::Compiler::driver);
  EXPECT_TRUE(contains(pipeline.fallback, reason));
  EXPECT_GT(pipeline.create_us, 0);
}

void expect_drivers_statistics(const store::Log& log) {
  const store::ExecutableRecord& executable = log.pipelines.at(0).executables.at(0);
  EXPECT_NE(executable.name, "");
  const std::map<std::string, std::string> statistics(executable.statistics.begin(), executable.statistics.end());
  EXPECT_GT(std::stoi(statistics.at("VGPRs")), 0);
  EXPECT_GT(std::stoi(statistics.at("Instructions")), 10);
}

TEST_F(DoctorTest, TheSelfTestPassesOnEachPairing) {
  for (const Pairing& pairing : all_pairings()) {
    const ProcessResult result = tool({"doctor", "--self-test", "--gpu", pairing.gpu, "--mesa", pairing.mesa});
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    for (const char* part : {"loader", "manifest", "probes", "cache", "32-bit games are not covered", "tiles: both"}) {
      EXPECT_TRUE(contains(result.out, part));
    }
  }
}

// As under vkd3d-proton. The samplers move within their descriptors, and the code has to round array layers.
TEST_F(DoctorTest, TheSelfTestPassesUnderOptionsThatChangeImages) {
  const ProcessResult result =
      tool(self_test_, {"radv_force_64_byte_sampled_image=true", "radv_disable_trunc_coord=true"});
  EXPECT_EQ(result.status, 0) << result.out;
}

TEST_F(DoctorTest, SaysWhyNotAndWhatToDo) {
  expect_failure(tool({"doctor"}, {"VK_DRIVER_FILES=/none", "VK_ICD_FILENAMES=/none"}), "no Vulkan driver offers");
  expect_failure(tool({"doctor", "--gpu", "lavapipe"}), "the driver is not RADV");
  expect_failure(tool(check_, {"VKGRAFT_DISABLE=1"}), "Unset it.");
  expect_failure(tool(check_, {"RADV_DEBUG=hang"}), "RADV_DEBUG=hang needs the driver's compiler");
  expect_failure(tool(check_, {"VKGRAFT_OPTIONS=no-such"}), "settings");
  expect_failure(tool(check_, {"VKGRAFT_CACHE=" + folder_.write("file", "") + "/cache"}), "file is not a folder");

  // The layer waits for ever for a profile that nobody writes.
  run_process({"mkfifo", folder_.file("pipe")});
  expect_failure(tool({"doctor", "--gpu", "navi21", "--timeout", "1"}, {"VKGRAFT_PROFILE=" + folder_.file("pipe")}),
                 "it did not finish in 1 s");
}

TEST_F(DoctorTest, TheSelfTestCatchesWrongCodeAndACrash) {
  const auto with_fault = [&](const char* fault) { return run_with_fault({"doctor", "--self-test"}, fault); };
  expect_failure(with_fault("129:131"), "torus gives another result");  // Adding floats subtracts.
  expect_failure(with_fault("128:0"), "prefix_sum fails with vkgraft's code: it crashed");
}

TEST_F(DoctorTest, AnUnknownReleaseNeedsTheSelfTest) {
  const std::string other = edited_profile({{"mesa 26.1.", "mesa 26.0."}});
  const store::Log before = run_sample({other});
  expect_passed_through(before, "there is no profile for Mesa 26.1");
  expect_drivers_statistics(before);
  expect_failure(tool(check_, {other}), "--self-test");

  EXPECT_TRUE(contains(tool(self_test_, {other}).out, "confirmed"));
  EXPECT_EQ(tool(check_, {other}).status, 0);
  EXPECT_EQ(run_sample({other}).pipelines.at(0).compiler, store::Compiler::vkgraft);
  expect_passed_through(run_sample({other}, "navi21"), "there is no profile");

  // A self-test that fails takes the confirmation back.
  expect_failure(tool(self_test_, {other, "VKGRAFT_COMPILER=driver"}), "did not test vkgraft");
  expect_passed_through(run_sample({other}), "there is no profile");
}

TEST_F(DoctorTest, AWrongProfileEndsInACleanPassThrough) {
  const std::string swapped =
      edited_profile({{"ps_writes_z ", "ps_writes_memory  "}, {"ps_writes_memory 4", "ps_writes_z 4"}});
  const store::Log log = run_sample({swapped});
  expect_passed_through(log, "ps_writes_z is 0, not 1");
  expect_drivers_statistics(log);
  expect_failure(tool(self_test_, {swapped}), "derive-profile");
  expect_passed_through(run_sample({edited_profile({{"wave_size 3", "wave_size 2"}})}), "overlaps an earlier line");
  expect_passed_through(run_sample({"VKGRAFT_PROFILE=/none"}), "the profile /none cannot be used");
}

TEST_F(DoctorTest, AProfileInTheUsersFolderComesFirst) {
  tools::make_directories(folder_.file("vkgraft/profiles"));
  const std::string own = folder_.write("vkgraft/profiles/own.profile",
                                        read_file(source_dir() + "/compiler/radv/profile/releases/mesa-26.1.profile"));
  folder_.write("vkgraft/profiles/broken.profile", "what?");
  const store::Log log = run_sample({});
  EXPECT_TRUE(contains(log.runs.at(0).profile, own));
  EXPECT_EQ(log.pipelines.at(0).compiler, store::Compiler::vkgraft);
}

TEST_F(DoctorTest, OtherDriversAndChipsStillGetALog) {
  expect_passed_through(run_sample({}, "lavapipe"), "the driver is not RADV");
  const std::string log = folder_.file("navi10");
  tool({"run", "--gpu", "navi21", "--", "env", "AMDGPU_GPU_ID=navi10", "LD_PRELOAD=libamdgpu_noop_drm_shim.so",
        build_dir() + "/bin/vkgraft", "replay", "--log", log, compute_archive("words[i] = words[i + 1] / words[2];")});
  expect_passed_through(store::read_log(log), "the chip NAVI10 is not supported");
  expect_drivers_statistics(store::read_log(log));
}

}  // namespace
}  // namespace vkgraft::test
