// Live programs under A/B tests, and what a run leaves for the next.
#include <algorithm>

#include "store/ab_result.h"
#include "store/hash.h"
#include "store/log_reader.h"
#include "tests/layer/pipelines.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {
namespace {

using Strings = std::vector<std::string>;

Strings operator+(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

testing::AssertionResult says(const std::string& text, std::string_view part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << text;
}

// The tests already run on the simulator, so they name no GPU.
class Live : public testing::Test {
 protected:
  ProcessResult run(const Strings& command, const Strings& environment = {}) const {
    return run_process(command, {Strings{"XDG_STATE_HOME=" + folder_.path(), "XDG_CACHE_HOME=" + folder_.path(),
                                         "VKGRAFT_LOG=" + folder_.file("log"), "MESA_SHADER_CACHE_DISABLE=true"} +
                                 environment});
  }

  static Strings tool(const Strings& arguments) { return Strings{build_dir() + "/bin/vkgraft"} + arguments; }

  static Strings frames(int count, int pipelines) {
    return {build_dir() + "/bin/sample_frames", "--frames", std::to_string(count), "--pipelines",
            std::to_string(pipelines)};
  }

  store::Log take_log() const {
    store::Log log = store::read_log(folder_.file("log"));
    std::remove(folder_.file("log").c_str());
    return log;
  }

  static store::AbResult result_of(const store::Activity& activity) {
    return analyse_ab(activity).value_or(store::AbResult{});
  }

  TempDir folder_;
};

TEST_F(Live, TheSlowerSideAndItsPipelinesAreNamed) {
  const Strings game = frames(96, 8);
  const ProcessResult tested =
      run(tool({"ab", "--a", "default:no-all", "--b", "default", "--per-pipeline", "--block", "4", "--"}) + game,
          {"VKGRAFT_SIM_NOISE=1"});
  EXPECT_EQ(tested.status, 0) << tested.err;
  EXPECT_TRUE(tested.out.starts_with(run(game, {"VKGRAFT_DISABLE=1"}).out));
  EXPECT_TRUE(says(tested.out, "A (default:no-all) is slower"));
  EXPECT_TRUE(says(tested.out, "(modelled)"));
  const store::Log log = take_log();
  const store::AbResult result = result_of(log.activity);
  EXPECT_EQ(result.pairs, 12);
  EXPECT_EQ(result.differing_share, 1);
  ASSERT_EQ(result.pipelines.size(), 8);
  for (const size_t rank : {0, 1}) EXPECT_TRUE(says(result.pipelines[rank].name, "heavy pass"));
  EXPECT_TRUE(says(tested.out, store::to_hex(result.pipelines[0].hash)));
}

TEST_F(Live, VariablesAloneGiveTheResultAndADurationEndsTheTest) {
  const ProcessResult game = run(frames(64, 2), {"VKGRAFT_A=default", "VKGRAFT_B=default", "VKGRAFT_AB_BLOCK=4"});
  EXPECT_TRUE(says(game.err, "8 pairs of blocks"));
  EXPECT_TRUE(says(game.err, "The code differed in 0.0%"));
  const ProcessResult ended = run(tool({"ab", "--b", "driver", "--block", "1", "--duration", "0.2", "--quit", "--"}) +
                                  frames(1'000'000'000, 1));
  EXPECT_TRUE(says(ended.out, "B: driver"));
}

// One long run is cut into the trials. Each has its own coins, and its own stretch of the noise and the drift.
TEST_F(Live, TheIntervalIsHonestAndFindsTwoPercent) {
  constexpr size_t kTrials = 200;
  constexpr size_t kBlocksPerTrial = 32;
  constexpr int kFramesPerBlock = 2;
  const Strings sides = {"VKGRAFT_A=driver", "VKGRAFT_B=driver", "VKGRAFT_AB_SEED=1",
                         "VKGRAFT_REPLACE=" + folder_.path(), "VKGRAFT_AB_BLOCK=" + std::to_string(kFramesPerBlock)};
  const auto measure = [&](int count, const char* noise) {
    run(frames(count, 1) + Strings{"--rounds", "300"}, sides + Strings{noise});
    return take_log();
  };
  const auto count_trials = [&](const char* noise, bool (*counts)(const store::Difference&)) {
    const store::Activity all = measure(kTrials * kBlocksPerTrial * kFramesPerBlock, noise).activity;
    EXPECT_EQ(all.blocks.size(), kTrials * kBlocksPerTrial);
    size_t count = 0;
    for (auto first = all.blocks.begin(); all.blocks.end() - first >= std::ptrdiff_t{kBlocksPerTrial};
         first += kBlocksPerTrial) {
      const store::Activity trial{.blocks = {first, first + kBlocksPerTrial}};
      const store::AbResult result = result_of(trial);
      count += result.gpu && counts(*result.gpu);
    }
    RecordProperty(noise, static_cast<int>(count));
    return count;
  };

  const size_t covering = count_trials("VKGRAFT_SIM_NOISE=1", [](const auto& gpu) { return !gpu.is_measurable(); });
  EXPECT_GE(covering, kTrials * 92 / 100);
  EXPECT_LE(covering, kTrials * 98 / 100);

  // Side B gets 2% more rounds, and without noise that is what it costs.
  std::string slower = read_file(source_dir() + "/samples/frames/frames.comp");
  slower.insert(slower.find("< kRounds") + 1, "kRounds / 50 + ");
  const std::string hash = store::to_hex(measure(1, "VKGRAFT_SIM_NOISE").pipelines.at(0).hash);
  folder_.write(hash + ".compute.spv", as_bytes(compile_glsl("comp", slower)));
  const double truth = result_of(measure(400, "VKGRAFT_SIM_NOISE").activity).gpu.value_or(store::Difference{}).estimate;
  RecordProperty("truth", std::to_string(truth));
  EXPECT_NEAR(truth, 0.019, 0.002);
  EXPECT_GE(count_trials("VKGRAFT_SIM_NOISE=2", [](const auto& gpu) { return gpu.low > 0; }), kTrials * 90 / 100);
}

TEST_F(Live, AProgramThatNeverRecordsAgainAlternatesWholeRuns) {
  const Xvfb screen;
  const Strings cube = {"vkcube", "--c", "12", "--width", "16", "--height", "16"};
  const ProcessResult tested =
      run(tool({"ab", "--b", "default:no-all", "--runs", "6", "--"}) + cube, {screen.variable()});
  EXPECT_EQ(tested.status, 0) << tested.err;
  EXPECT_TRUE(says(tested.err, "does not record its command buffers again"));
  EXPECT_TRUE(says(tested.out, "3 pairs of whole runs"));
  EXPECT_TRUE(says(tested.out, "B (default:no-all) is slower"));

  // With variables alone, the runs find each other in the state folder.
  const Strings variables = {screen.variable(), "VKGRAFT_B=driver", "VKGRAFT_LOG"};
  EXPECT_TRUE(says(run(cube, variables).err, "each run will keep one side"));
  const std::string said = run(cube, variables).err + run(cube, variables).err;
  for (const char* side : {"measured side A", "measured side B"}) EXPECT_TRUE(says(said, side));
}

TEST_F(Live, AWrongSideIsRefusedBeforeTheProgramStarts) {
  const std::pair<std::string, const char*> cases[] = {{"defualt", "did you mean default?"},
                                                       {"default:no-unrol", "no-unroll"},
                                                       {"binaries:/nowhere", "/nowhere is missing"},
                                                       {stand_in("")["VKGRAFT_COMPILER"], "has interface version"}};
  for (const auto& [side, reason] : cases) {
    const ProcessResult refused = run(tool({"ab", "--b", side, "--", "echo", "ran"}), {"STAND_IN=from-the-future"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_EQ(refused.out, "");
    EXPECT_TRUE(says(refused.err, reason));
  }
  EXPECT_TRUE(says(run(tool({"ab", "--b", "driver", "--", "true"})).err, "created no Vulkan device"));
}

TEST_F(Live, APipelineThatCrashedTheCompilerIsLeftToTheDriverByThatBuild) {
  const Strings crashing = {"VKGRAFT_COMPILER=" + stand_in("")["VKGRAFT_COMPILER"], "STAND_IN=crash"};
  EXPECT_GT(run(frames(1, 1), crashing).status, 128);
  take_log();
  for (const bool is_next : {true, false}) {
    const ProcessResult later = run(frames(1, 1), crashing);
    const store::Log log = take_log();
    EXPECT_EQ(later.status, 0);
    EXPECT_TRUE(fell_back(log.pipelines.at(0), "an earlier run ended"));
    EXPECT_EQ(says(later.err, store::to_hex(log.pipelines[0].hash)) && says(log.runs[0].note, "vkgraft bisect"),
              is_next);
  }
  run(frames(1, 1));
  EXPECT_TRUE(is_ours(take_log().pipelines.at(0)));
}

// The archive is Steam's, in a library of its own, and the game is this process.
TEST_F(Live, ReplayWarmsTheCacheAndExportsForTheGame) {
  const std::string steam = folder_.file(".local/share/Steam/steamapps");
  const std::string archives = folder_.file("more games/steamapps/shadercache/570/fozpipelinesv6");
  for (const std::string& path : {steam, archives}) tools::make_directories(path);
  write_file(steam + "/libraryfolders.vdf",
             R"("libraryfolders" { "1" { "path" ")" + folder_.file("more games") + "\" } }");
  write_file(archives + "/replay_cache.0123.foz", "no archive of pipelines");
  run(tool(
      {"compile", "--archive", archives + "/steam_pipeline_cache.foz", build_dir() + "/tests/layer/add.comp.spv"}));
  const Strings home = {"HOME=" + folder_.path()};
  EXPECT_EQ(run(tool({"replay", "--steam", "570"}), home).status, 0);
  EXPECT_TRUE(
      says(run(tool({"replay", "--steam", "570", "--export", folder_.file("aco")}), home).out, "of 1 pipeline\n"));
  EXPECT_TRUE(says(run(tool({"replay", "--steam", "571"}), home).err, "Steam has no pipelines for 571"));

  for (const std::string& compiler : Strings{"default", "binaries:" + folder_.file("aco")}) {
    // Unlike the replay, it enables no feature at all.
    Context game({.variables = {{"VKGRAFT_CACHE", folder_.file("vkgraft")}, {"VKGRAFT_COMPILER", compiler}},
                  .api_version = VK_API_VERSION_1_1});
    Compute compute(game, 0);
    compute.info.stage.pSpecializationInfo = nullptr;
    game.standard_set = game.set_layout({{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}});
    compute.info.layout = game.standard_layout =
        game.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                  {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &game.standard_set});
    EXPECT_EQ(dispatch(game, game.pipeline(compute.info)), 101);
    EXPECT_EQ(game.last().source, store::Source::cache) << compiler;
  }
}

}  // namespace
}  // namespace vkgraft::test
