// Valid use of Vulkan only: the validation layer watches these too.
#include <malloc.h>

#include <atomic>
#include <thread>

#include "tests/layer/pipelines.h"

namespace vkgraft::test {
namespace {

using store::Source;

constexpr VkPipelineCreateFlags kLibrary = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;

TEST(Libraries, AFastLinkUsesOurLibrariesAndAnOptimisedOneIsCompiledWhole) {
  Context context;
  Graphics graphics(context, 10, 20);
  const std::vector<VkPipeline> libraries = graphics.four_libraries();
  EXPECT_TRUE(is_ours(context.records[1]));
  EXPECT_TRUE(is_ours(context.records[2]));
  EXPECT_EQ(context.records[2].kind, store::PipelineKind::library);

  EXPECT_EQ(draw(context, graphics.link(libraries)), colour(10, 20));
  const store::PipelineRecord fast = context.last();
  EXPECT_TRUE(is_ours(fast, Source::linked));
  EXPECT_EQ(fast.kind, store::PipelineKind::link);
  EXPECT_EQ(fast.stages, (std::vector{context.records[1].stages.at(0), context.records[2].stages.at(0)}));

  EXPECT_EQ(draw(context, graphics.link(libraries, kOptimise)), colour(10, 20));
  const store::PipelineRecord optimised = context.last();
  EXPECT_TRUE(is_ours(optimised));
  EXPECT_NE(optimised.hash, fast.hash);
  context.pipeline(graphics.info);
  EXPECT_EQ(optimised.stages, context.last().stages);
}

TEST(Libraries, EveryGroupingOfThePartsDraws) {
  const std::vector<std::vector<VkGraphicsPipelineLibraryFlagsEXT>> groupings = {
      {kFragment | kOutput, kInput | kVertex},
      {kInput, kOutput, kVertex | kFragment},
      {kInput | kOutput, kVertex, kFragment},
      {kFragment | kOutput | kVertex, kInput}};
  Context context;
  uint32_t red = 0;
  for (const auto& grouping : groupings) {
    Graphics graphics(context, ++red, 9);
    std::vector<VkPipeline> libraries;
    libraries.reserve(grouping.size());
    for (const VkGraphicsPipelineLibraryFlagsEXT parts : grouping) libraries.push_back(graphics.library(parts));
    EXPECT_EQ(draw(context, graphics.link(libraries)), colour(red, 9));
    EXPECT_EQ(draw(context, graphics.link(libraries, kOptimise)), colour(red, 9));
    // The last group comes with the link itself. RADV 25.0 draws nothing if that is the output part.
    libraries.pop_back();
    EXPECT_EQ(draw(context, graphics.create(grouping.back(), 0, libraries)), colour(red, 9));
    EXPECT_EQ(draw(context, graphics.create(grouping.back(), kOptimise, libraries)), colour(red, 9));
  }
  for (const store::PipelineRecord& record : context.records) EXPECT_TRUE(is_ours(record, record.source));
}

TEST(Libraries, ModulesAndTheirWordsMayGoEarly) {
  Context context;
  Graphics graphics(context, 5, 6);
  Words words = shader("paint.frag");
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, words.size() * 4,
                                      words.data()};
  check(vkCreateShaderModule(context.device, &info, nullptr, &graphics.stages[1].module));
  std::string entry_point = "main";
  graphics.stages[1].pName = entry_point.c_str();
  const std::vector<VkPipeline> libraries = graphics.four_libraries();
  vkDestroyShaderModule(context.device, graphics.stages[1].module, nullptr);
  std::fill(words.begin(), words.end(), 0xdeadbeef);
  entry_point = "gone";
  graphics.green.value = 99;
  EXPECT_EQ(draw(context, graphics.link(libraries, kOptimise)), colour(5, 6));
  EXPECT_TRUE(is_ours(context.last()));
}

TEST(Libraries, LibrariesOfLibrariesLink) {
  for (const char* behaviour : {"", "refuse-pairs"}) {
    Context context({.variables = stand_in(behaviour)});
    Graphics graphics(context, 7, 8);
    const std::vector<VkPipeline> parts = graphics.four_libraries();
    VkPipeline shaders = graphics.link({parts[1], parts[2]}, kLibrary | kRetain);
    VkPipeline optimised = graphics.link({parts[1], parts[2]}, kLibrary | kRetain | kOptimise);
    VkPipeline deeper = graphics.link({parts[0], shaders}, kLibrary | kRetain);
    for (const VkPipelineCreateFlags flags : {0U, kOptimise}) {
      EXPECT_EQ(draw(context, graphics.link({parts[0], shaders, parts[3]}, flags)), colour(7, 8));
      EXPECT_EQ(draw(context, graphics.link({parts[0], optimised, parts[3]}, flags)), colour(7, 8));
      EXPECT_EQ(draw(context, graphics.link({deeper, parts[3]}, flags)), colour(7, 8));
    }
    for (const store::PipelineRecord& record : context.records) EXPECT_TRUE(is_ours(record, record.source));
  }
}

// Given such links, RADV would draw the second with the shaders of the first.
TEST(Libraries, OptimisedLinksThatWeCannotCompileKeepTheirOwnShaders) {
  for (const std::string behaviour : {"refuse-pairs", "refuse-fragments"}) {
    Context context({.variables = stand_in(behaviour)});
    for (const uint32_t red : {1, 2}) {
      Graphics graphics(context, red, 50);
      EXPECT_EQ(draw(context, graphics.link(graphics.four_libraries(), kOptimise)), colour(red, 50));
      if (behaviour == "refuse-pairs") {
        EXPECT_TRUE(is_ours(context.last(), Source::linked));
        EXPECT_EQ(context.last().note, "linked without optimisation: two stages");
      } else {
        EXPECT_TRUE(fell_back(context.last(), "a fragment shader"));
      }
    }
  }
}

TEST(Libraries, AnOptimisedLinkThatMayNotCompileWaitsForTheCache) {
  const TempDir cache;
  Context context({.variables = {{"VKGRAFT_CACHE", cache.path()}}});
  Graphics graphics(context, 1, 2);
  const std::vector<VkPipeline> libraries = graphics.four_libraries();
  EXPECT_NE(graphics.link(libraries, kNoCompiling), nullptr);
  EXPECT_EQ(graphics.link(libraries, kOptimise | kNoCompiling), nullptr);
  graphics.link(libraries, kOptimise);
  EXPECT_EQ(draw(context, graphics.link(libraries, kOptimise | kNoCompiling)), colour(1, 2));
  EXPECT_TRUE(is_ours(context.last(), Source::cache));
}

TEST(Libraries, TheDriversLinksHaveItsStatistics) {
  Context context({.variables = {{"VKGRAFT_COMPILER", "driver"}}});
  Graphics graphics(context, 1, 2);
  graphics.add_geometry_shader();
  const std::vector<VkPipeline> libraries = graphics.four_libraries();
  for (const VkPipelineCreateFlags flags : {0U, kOptimise}) {
    graphics.link(libraries, flags);
    ASSERT_EQ(context.last().stages.size(), 2);
    EXPECT_EQ(context.last().stages[0].stage, "vertex+geometry");
    EXPECT_EQ(context.last().source, flags ? Source::compiled : Source::linked);
  }
}

TEST(Memory, OptimisedLinksLeaveNothingBehind) {
  Context context;
  Graphics graphics(context, 1, 2);
  const auto cycle = [&] {
    std::vector<VkPipeline> made = graphics.four_libraries();
    made.push_back(graphics.link(made, kOptimise));
    made.push_back(graphics.link({made[1], made[2]}, kLibrary | kRetain));
    made.push_back(graphics.link({made[0], made.back()}, kLibrary | kRetain));
    made.push_back(graphics.link({made.back(), made[3]}, kOptimise));
    context.records.clear();
    context.destroy_last(made.size());
  };
  for (int i = 0; i < 10; ++i) cycle();
  const size_t before = mallinfo2().uordblks;
  constexpr size_t kCycles = 100;
  for (size_t i = 0; i < kCycles; ++i) cycle();
  // One leaked shader is over a kilobyte.
  EXPECT_LT(mallinfo2().uordblks, before + kCycles * 200);
}

// The end of any device waits for its instance's cache and log, whose backlogs have limits of their own.
void wait_for_writers(const Context& context) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
  VkDevice another = VK_NULL_HANDLE;
  check(vkCreateDevice(context.gpu, &info, nullptr, &another));
  vkDestroyDevice(another, nullptr);
}

// Each pipeline is new, so each is compiled, cached and logged. TEST_PIPELINES sets their number.
TEST(Memory, StaysFlatUnderManyPipelinesFromEightThreads) {
  constexpr uint32_t kThreads = 8;
  const char* chosen = std::getenv("TEST_PIPELINES");
  const uint32_t total = chosen ? std::stoul(chosen) : 100'000;
  const TempDir folder;
  Context context({.variables = {{"VKGRAFT_CACHE", folder.path()},
                                 {"VKGRAFT_CACHE_LIMIT", "8M"},
                                 {"VKGRAFT_LOG", folder.file("log")},
                                 {"VKGRAFT_LOG_AT_ONCE", "0"}}});
  const Compute model(context, 0);
  std::atomic<uint32_t> next = 0;
  const auto bytes_in_use_after = [&](uint32_t count) {
    std::vector<std::jthread> threads(kThreads);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (uint32_t i = 0; i < count / kThreads; ++i) {
          const Constant constant(next++);
          VkComputePipelineCreateInfo info = model.info;
          info.stage.pSpecializationInfo = &constant.info;
          VkPipeline pipeline = VK_NULL_HANDLE;
          EXPECT_EQ(vkCreateComputePipelines(context.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), VK_SUCCESS);
          vkDestroyPipeline(context.device, pipeline, nullptr);
        }
      });
    }
    threads.clear();
    wait_for_writers(context);
    return mallinfo2().uordblks;
  };
  const size_t early = bytes_in_use_after(total / 5);
  const size_t late = bytes_in_use_after(total - total / 5);
  RecordProperty("growth", std::to_string(static_cast<int64_t>(late - early)));
  // One allocation that each pipeline left behind would come to 2.5 MB.
  EXPECT_LT(late, early + (size_t{1} << 20));
  const std::string log = read_file(folder.file("log"));
  EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), 3 + next);
  EXPECT_EQ(log.find(R"("compiler":"driver")"), std::string::npos);
}

}  // namespace
}  // namespace vkgraft::test
