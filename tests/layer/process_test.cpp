// The layer as a whole in other processes: beside other layers, drivers and libraries.
#include "tests/support/process.h"
#include "store/log_reader.h"
#include "tests/layer/pipelines.h"
#include "tests/support/paths.h"

namespace vkgraft::test {
namespace {

using Strings = std::vector<std::string>;

const std::string kValidation = "VK_LAYER_KHRONOS_validation";
const std::string kNewValidation = VKGRAFT_DEPS_DIR "/validation/usr";

std::string layer_path() { return build_dir() + "/lib/libVkLayer_vkgraft.so"; }
std::string inherited(const char* name) { return std::getenv(name) ? std::getenv(name) : ""; }

Strings own_tests(const std::string& filter) {
  return {build_dir() + "/tests/bin/test_layer", "--gtest_brief=1", "--gtest_filter=" + filter};
}

Strings sample() { return {build_dir() + "/bin/sample_prefix_sum"}; }

struct SampleRun {
  std::string out;
  store::RunRecord run;
  store::PipelineRecord pipeline;
};

SampleRun run_sample(Strings environment) {
  const TempDir folder;
  environment.insert(environment.begin(), {"VKGRAFT_LOG=" + folder.path() + "/log", "VKGRAFT_CACHE=" + folder.path(),
                                           "MESA_SHADER_CACHE_DISABLE=true"});
  const ProcessResult result = run_process(sample(), {environment});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  const store::Log log = store::read_log(folder.path() + "/log");
  return log.pipelines.empty() ? SampleRun{result.out} : SampleRun{result.out, log.runs.at(0), log.pipelines[0]};
}

std::string add_archive(const TempDir& folder) {
  std::string archive = folder.path() + "/add.foz";
  EXPECT_EQ(run_vkgraft({"compile", "--archive", archive, build_dir() + "/tests/layer/add.comp.spv"}).status, 0);
  return archive;
}

// Implicit layers come before explicit ones, and among themselves in the order of XDG_DATA_DIRS.
void add_layer(const TempDir& folder, const std::string& library) {
  const std::string manifests = folder.path() + "/vulkan/implicit_layer.d";
  run_process({"mkdir", "-p", manifests});
  write_file(manifests + "/other.json", R"({"file_format_version": "1.2.0", "layer": {"name": "VK_LAYER_TEST_other",
      "type": "GLOBAL", "api_version": "1.4.309", "implementation_version": "1", "description": "Another layer",
      "disable_environment": {"NO_OTHER": "1"}, "library_path": ")" +
                                            library + "\"}}");
}

std::string put_above(const TempDir& folder, const std::string& library) {
  add_layer(folder, library);
  return "XDG_DATA_DIRS=" + folder.path() + ":" + inherited("XDG_DATA_DIRS");
}

// It comes from a newer Debian, with that one's C library.
void expect_valid(const std::string& filter, Strings environment) {
  const std::string libraries = kNewValidation + "/lib/x86_64-linux-gnu";
  Strings command = own_tests(filter);
  command.insert(command.begin(), {libraries + "/ld-linux-x86-64.so.2", "--library-path",
                                   libraries + ":" + inherited("LD_LIBRARY_PATH")});
  environment.insert(environment.end(),
                     {std::string(kValidateVariable) + "=1", "VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING=false"});
  const ProcessResult result = run_process(command, {environment});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST(Process, TheValidationLayerBelowSeesOnlyValidCalls) {
  expect_valid(
      "Creation.*:Libraries.*:Descriptors.*:Sides.*",
      {"VK_LAYER_PATH=" + kNewValidation + "/share/vulkan/explicit_layer.d", "VK_INSTANCE_LAYERS=" + kValidation});
}

TEST(Process, TheValidationLayerAboveSeesNothingAmiss) {
  const TempDir folder;
  expect_valid("Libraries.AFastLink*:Creation.ABatch*:Creation.AnImported*",
               {put_above(folder, kNewValidation + "/lib/x86_64-linux-gnu/libVkLayer_khronos_validation.so")});
}

TEST(Process, TheSamplesAndAReplayAreValidAboveAndBelow) {
  const TempDir folder;
  const std::string libraries = kNewValidation + "/lib/x86_64-linux-gnu";
  add_layer(folder, libraries + "/libVkLayer_khronos_validation.so");
  // The tool looks for its files beside the running executable, which here is the dynamic linker.
  tools::make_directories(folder.file("bin"));
  run_process({"cp", libraries + "/ld-linux-x86-64.so.2", folder.file("bin/ld.so")});
  run_process({"ln", "-s", build_dir() + "/lib", folder.path()});
  run_process({"mkdir", "-p", folder.file("share/vulkan/implicit_layer.d")});
  const std::string shaders = build_dir() + "/tests/layer/";
  run_vkgraft(
      {"compile", "--archive", folder.file("draw.foz"), shaders + "cover.vert.spv", shaders + "paint.frag.spv"});

  const std::string bin = build_dir() + "/bin/";
  const std::string ours = build_dir() + "/share";
  const std::pair<Strings, const char*> programs[] = {
      {{bin + "sample_prefix_sum"}, "VKGRAFT_COUNT=1"},
      {{bin + "sample_frames", "--frames", "40", "--pipelines", "2"}, "VKGRAFT_B=driver"},
      {{bin + "sample_torus", folder.file("torus.png")}, "VKGRAFT_SIM_NO_EXECUTE=1"},
      {{bin + "vkgraft", "replay", folder.file("draw.foz")}, "VKGRAFT_OPTIONS=validate"}};
  for (const std::string& order : {folder.path() + ":" + ours, ours + ":" + folder.path()}) {
    for (auto [command, setting] : programs) {
      command.insert(command.begin(),
                     {folder.file("bin/ld.so"), "--library-path", libraries + ":" + inherited("LD_LIBRARY_PATH")});
      const ProcessResult result = run_process(
          command,
          {{"XDG_DATA_DIRS=" + order, "VKGRAFT_LOG=" + folder.file("log"), "VKGRAFT_CACHE=off", setting,
            "VKGRAFT_AB_PIPELINES=1", "VK_LOADER_DEBUG=layer", "VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING=false"}});
      EXPECT_EQ(result.status, 0) << result.err;
      EXPECT_NE(result.err.find("Inserted device layer \"VK_LAYER_TEST_other\""), std::string::npos) << result.err;
      EXPECT_EQ((result.out + result.err).find("VUID"), std::string::npos) << result.out << result.err;
      EXPECT_TRUE(is_ours(store::read_log(folder.file("log")).pipelines.at(0)));
      std::remove(folder.file("log").c_str());
    }
  }
}

// Debian 12's would drop our binaries on their way down, and the driver would compile what we log as ours.
TEST(Process, AValidationLayerThatIsTooOldWorksAboveAndTurnsUsOffBelow) {
  const TempDir folder;
  const SampleRun above = run_sample({put_above(folder, "libVkLayer_khronos_validation.so")});
  EXPECT_TRUE(is_ours(above.pipeline));
  const SampleRun below = run_sample({"VK_INSTANCE_LAYERS=" + kValidation});
  EXPECT_TRUE(fell_back(below.pipeline, "validation layer is older"));
}

TEST(Process, ALayerBelowIsHarmlessUnlessItHidesTheDriverFromTheProbes) {
  const TempDir folder;
  add_layer(folder, build_dir() + "/tests/layer/libstand_in_layer.so");
  const std::string archive = add_archive(folder);
  const auto replay = [&](const std::string& behaviour) {
    const std::string log = folder.path() + "/log-" + behaviour;
    EXPECT_EQ(
        run_process({build_dir() + "/bin/vkgraft", "replay", "--log", log, "--no-cache", archive},
                    {{"XDG_DATA_DIRS=" + folder.path(), "STAND_IN=" + behaviour, "MESA_SHADER_CACHE_DISABLE=true"}})
            .status,
        0);
    return store::read_log(log).pipelines.at(0);
  };
  EXPECT_TRUE(is_ours(replay("record")));
  EXPECT_TRUE(fell_back(replay("replace-handles"), "a layer below replaces handles"));
  EXPECT_TRUE(fell_back(replay("move-registers"), "in \"compute\", regs_pgm_lo is 0"));
}

// The stand-in layer, on either side of ours.
struct BesideOurs {
  BesideOurs() { add_layer(folder, build_dir() + "/tests/layer/libstand_in_layer.so"); }

  const TempDir folder;
  const std::string above = "XDG_DATA_DIRS=" + folder.path() + ":" + inherited("XDG_DATA_DIRS");
  const std::string below = "XDG_DATA_DIRS=" + inherited("XDG_DATA_DIRS") + ":" + folder.path();
};

TEST(Process, TheOutputIsTheSameWithARecordingLayerAboveOrBelow) {
  const BesideOurs other;
  const SampleRun alone = run_sample({});
  for (const std::string& order : {other.above, other.below}) {
    const SampleRun run = run_sample({order, "STAND_IN=record"});
    EXPECT_TRUE(is_ours(run.pipeline));
    EXPECT_EQ(run.pipeline.stages, alone.pipeline.stages);
    EXPECT_EQ(run.out, alone.out);
  }
}

TEST(Process, AnotherBuildOfTheDriverMissesTheCache) {
  const BesideOurs other;
  const std::string cache = "VKGRAFT_CACHE=" + other.folder.file("cache");
  EXPECT_TRUE(is_ours(run_sample({cache}).pipeline));
  EXPECT_TRUE(is_ours(run_sample({cache, other.below, "STAND_IN=another-build"}).pipeline));
  EXPECT_TRUE(is_ours(run_sample({cache, other.below, "STAND_IN=record"}).pipeline, store::Source::cache));
}

TEST(Process, TheRunAfterALostDevicePointsToBisect) {
  const BesideOurs other;
  const std::string state = "XDG_STATE_HOME=" + other.folder.path();
  for (const char* call : {"STAND_IN=lose-device-in-vkQueueWaitIdle", "STAND_IN=lose-device-in-vkQueueSubmit"}) {
    EXPECT_NE(run_process(sample(), {{state, other.below, call, "VKGRAFT_CACHE=off"}}).status, 0);
    EXPECT_NE(
        run_sample({state}).run.note.find("lost device. If that does not happen without vkgraft, `vkgraft bisect`"),
        std::string::npos)
        << call;
    EXPECT_EQ(run_sample({state}).run.note, "");
  }
}

TEST(Process, TheJournalsFilesAreBounded) {
  const TempDir folder;
  tools::make_directories(folder.file("vkgraft/journal"));
  for (int i = 0; i < 250; ++i) {
    for (const char* kind : {".running", ".crash"})
      folder.write("vkgraft/journal/" + std::to_string(i).append(kind), "");
  }
  EXPECT_TRUE(is_ours(run_sample({"XDG_STATE_HOME=" + folder.path()}).pipeline));
  EXPECT_EQ(find_files(folder.file("vkgraft/journal"), "").size(), 400);
}

// It treats binaries beside libraries differently.
TEST(Process, PipelinesAndLinksWorkOnTheLaterMesaToo) {
  Strings command = own_tests("Creation.*:Libraries.*:Program.Ignored*:Memory.Optimised*");
  command.insert(command.begin(), {"run", "--gpu", "navi31", "--mesa", "26.1", "--log", "off", "--"});
  const ProcessResult result = run_vkgraft(command, {{"LD_PRELOAD", "LD_LIBRARY_PATH"}});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST(Process, StandardOutputIsTheProgramsAlone) {
  const TempDir dumps;
  const SampleRun plain = run_sample({"VKGRAFT_DISABLE=1"});
  const SampleRun verbose =
      run_sample({"VKGRAFT_DUMP=" + dumps.path(), "VKGRAFT_OPTIONS=print-ir,validate", "VKGRAFT_CACHE_LIMIT=lots"});
  EXPECT_EQ(plain.run.id, 0);
  EXPECT_EQ(run_sample({"VKGRAFT"}).run.id, 0);
  EXPECT_TRUE(is_ours(verbose.pipeline));
  EXPECT_EQ(plain.out, verbose.out);
}

TEST(Process, OtherDriversAndChipsAreLeftAlone) {
  const std::string lavapipe = VKGRAFT_DEPS_DIR "/mesa-25.0/usr/share/vulkan/icd.d/lvp_icd.json";
  const SampleRun other = run_sample({"VK_DRIVER_FILES=" + lavapipe, "VK_ICD_FILENAMES=" + lavapipe, "LD_PRELOAD"});
  EXPECT_TRUE(fell_back(other.pipeline, "the driver is not RADV"));
  EXPECT_EQ(other.run.inactive, other.pipeline.fallback);
  EXPECT_TRUE(other.run.hidden_extensions.empty());
  EXPECT_EQ(other.pipeline.hash, run_sample({}).pipeline.hash);
}

TEST(Process, EachChipPassesItsProbesAndHasItsOwnCacheEntries) {
  const TempDir folder;
  const std::string archive = add_archive(folder);
  const auto replay_on = [&](const std::string& chip) {
    const std::string log = folder.path() + "/" + chip;
    run_process({build_dir() + "/bin/vkgraft", "replay", "--log", log, "--cache", folder.path(), archive},
                {{"AMDGPU_GPU_ID=" + chip, "LD_PRELOAD=libamdgpu_noop_drm_shim.so", "MESA_SHADER_CACHE_DISABLE=true"}});
    return store::read_log(log).pipelines.at(0);
  };
  for (const char* chip : {"navi21", "vangogh", "raphael_mendocino"}) EXPECT_TRUE(is_ours(replay_on(chip))) << chip;
  EXPECT_TRUE(fell_back(replay_on("navi10"), "the chip NAVI10 is not supported"));
}

TEST(Process, TheLibrariesShareNoRuntimeWithTheProgram) {
  for (const std::string& library : {layer_path(), build_dir() + "/lib/libvkgraft_compiler.so"}) {
    const std::string exported = run_process({"nm", "--dynamic", "--defined-only", "--just-symbols", library}).out;
    EXPECT_EQ(exported, library == layer_path() ? "vkNegotiateLoaderLayerInterfaceVersion\n" : "vkgraft_compiler\n");
    const std::string needed = run_process({"readelf", "--dynamic", "--dyn-syms", "--wide", library}).out;
    for (const char* name : {"libstdc++", "libgcc_s", "sqlite", "libfmt", "expat", "GLIBCXX"})
      EXPECT_EQ(needed.find(name), std::string::npos) << name;
  }
  const std::string own_sqlite = build_dir() + "/tests/layer/libstand_in_runtime.so";
  EXPECT_TRUE(is_ours(run_sample({"LD_PRELOAD=" + inherited("LD_PRELOAD") + ":" + own_sqlite}).pipeline));
}

// A container shows the layer's files under another path. To a program of another word size they are as good as absent.
TEST(Process, TheLayerWorksFromAnyFolderAndIsSkippedAtAnotherWordSize) {
  const TempDir folder;
  const std::string manifest = folder.path() + "/share/vulkan/implicit_layer.d/vkgraft.json";
  run_process({"mkdir", folder.path() + "/lib"});
  run_process({"cp", "-r", build_dir() + "/share", folder.path()});
  run_process({"cp", layer_path(), build_dir() + "/lib/libvkgraft_compiler.so", folder.path() + "/lib"});
  const Strings moved = {"XDG_DATA_DIRS=" + folder.path() + "/share"};
  EXPECT_TRUE(is_ours(run_sample(moved).pipeline));

  std::string text = read_file(manifest);
  const std::string own_size = R"("library_arch": "64")";
  write_file(manifest, text.replace(text.find(own_size), own_size.size(), R"("library_arch": "32")"));
  EXPECT_EQ(run_sample(moved).run.id, 0);
}

}  // namespace
}  // namespace vkgraft::test
