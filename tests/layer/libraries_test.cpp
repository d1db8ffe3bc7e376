// Valid use of Vulkan only: the validation layer watches these too.
#include <malloc.h>

#include <atomic>
#include <random>
#include <thread>

#include "tests/layer/pipelines.h"

namespace vkgraft::test {
namespace {

using store::Source;

constexpr VkPipelineCreateFlags kLibrary = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
constexpr VkGraphicsPipelineLibraryFlagsEXT kAllParts = kInput | kVertex | kFragment | kOutput;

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

// Some of the parts come with the call, and the rest from libraries that are made in the same way.
struct RandomTree {
  Graphics& graphics;
  std::mt19937 random;
  std::string shape;  // Each call's own parts as a number, with "!" if it optimises.

  VkPipeline make(VkGraphicsPipelineLibraryFlagsEXT parts, unsigned depth) {  // NOLINT(misc-no-recursion)
    const bool is_leaf = random() % 3 < depth;
    // RADV 25.0 draws nothing if the output part comes beside libraries.
    const VkGraphicsPipelineLibraryFlagsEXT own = is_leaf ? parts : parts & random() & random() & ~kOutput;
    const bool optimises = own != parts && random() % 2;
    shape.append("(").append(std::to_string(own)).append(optimises ? "!" : "");
    std::vector<VkPipeline> libraries;
    for (VkGraphicsPipelineLibraryFlagsEXT rest = parts & ~own; rest != 0;) {
      const VkGraphicsPipelineLibraryFlagsEXT some = rest & random();
      if (some == 0 || some == kAllParts) continue;
      libraries.push_back(make(some, depth + 1));
      rest &= ~some;
    }
    shape += ")";
    return graphics.create(own, (depth > 0 ? kLibrary | kRetain : 0) | (optimises ? kOptimise : 0), libraries);
  }
};

TEST(Libraries, RandomTreesOfLibrariesDrawWhoeverCompilesTheirStages) {
  for (const std::string behaviour : {"", "refuse-pairs", "refuse-fragments"}) {
    Context context({.variables = stand_in(behaviour)});
    for (uint32_t seed = 1; seed <= 60; ++seed) {
      const size_t before = context.owned();
      Graphics graphics(context, seed, 100 + seed);
      RandomTree tree{graphics, std::mt19937(seed)};
      VkPipeline pipeline = tree.make(kAllParts, 0);
      EXPECT_EQ(draw(context, pipeline), colour(seed, 100 + seed)) << behaviour << " " << seed << " " << tree.shape;
      EXPECT_TRUE(!behaviour.empty() || is_ours(context.last(), context.last().source)) << tree.shape;
      context.destroy_last(context.owned() - before);
    }
  }
}

TEST(Libraries, ALibraryWithIndependentSetsMeetsOthersWithOtherSets) {
  constexpr VkPipelineLayoutCreateFlags kIndependent = VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT;
  Context context;
  Graphics graphics(context, 1, 2);
  graphics.info.layout = context.layout({context.standard_set, VK_NULL_HANDLE}, kIndependent);
  std::vector libraries = {graphics.library(kInput | kVertex), graphics.library(kOutput), VkPipeline{}};
  graphics.stages[1].module = context.module(shader("uniform.frag"));
  const Buffer buffer = context.buffer();
  buffer.words[64] = colour(3, 4);
  for (const VkDescriptorType type : {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC}) {
    const uint32_t is_dynamic = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    const uint32_t offset = 256;
    VkDescriptorSetLayout set_layout = context.set_layout({{0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT}});
    VkDescriptorSet set = context.set(set_layout);
    const VkDescriptorBufferInfo range{buffer.handle, is_dynamic ? 0 : offset, 16};
    const VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 0, 0, 1, type, nullptr, &range};
    vkUpdateDescriptorSets(context.device, 1, &write, 0, nullptr);
    graphics.info.layout = context.layout({context.standard_set, set_layout}, kIndependent);
    libraries[2] = graphics.library(kFragment);
    const auto bind = [&](VkCommandBuffer commands) {
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, graphics.info.layout, 1, 1, &set, is_dynamic,
                              &offset);
    };
    for (const VkPipelineCreateFlags flags : {0U, kOptimise}) {
      EXPECT_EQ(draw(context, graphics.link(libraries, flags), bind), colour(3, 4)) << type << " " << flags;
      EXPECT_TRUE(is_ours(context.last(), context.last().source));
    }
  }
}

TEST(Libraries, LinksOfOtherShadersHaveOtherPipelineKeys) {
  Context context({.more_extensions = {VK_KHR_MAINTENANCE_5_EXTENSION_NAME, VK_KHR_PIPELINE_BINARY_EXTENSION_NAME}});
  volkLoadDevice(context.device);
  const auto key_of_link = [&](uint32_t red) {
    const std::vector<VkPipeline> libraries = Graphics(context, red, 2).four_libraries();
    const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, 4,
                                                libraries.data()};
    VkGraphicsPipelineCreateInfo link{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, &linked, kOptimise};
    link.layout = context.standard_layout;
    const VkPipelineCreateInfoKHR info{VK_STRUCTURE_TYPE_PIPELINE_CREATE_INFO_KHR, &link};
    VkPipelineBinaryKeyKHR key{VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
    check(vkGetPipelineKeyKHR(context.device, &info, &key));
    return std::vector(key.key, key.key + key.keySize);
  };
  EXPECT_EQ(key_of_link(1), key_of_link(1));
  EXPECT_NE(key_of_link(1), key_of_link(2));
}

// The driver would have compiled the link, and kept its text.
TEST(Libraries, ALinkThatLostItsOptimisationHasNoText) {
  Context context({.variables = stand_in("refuse-pairs")});
  Graphics graphics(context, 1, 2);
  const VkPipelineExecutableInfoKHR executable{
      VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr,
      graphics.link(graphics.four_libraries(),
                    kOptimise | VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR)};
  VkPipelineExecutableInternalRepresentationKHR text{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR};
  uint32_t count = 1;
  EXPECT_EQ(vkGetPipelineExecutableInternalRepresentationsKHR(context.device, &executable, &count, &text), VK_SUCCESS);
  EXPECT_EQ(count, 0);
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
    check(context.try_another_device());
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
