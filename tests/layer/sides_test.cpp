// Rules, replacements, exported binaries, and both sides of an A/B test in one process.
#include <dlfcn.h>

#include <set>

#include "store/ab_result.h"
#include "store/hash.h"
#include "store/log_reader.h"
#include "tests/layer/pipelines.h"
#include "tests/support/paths.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {
namespace {

using store::Source;
using Values = std::set<uint32_t>;

std::string hex(const store::PipelineRecord& record) { return store::to_hex(record.hash); }

std::string spirv(const char* stage, const std::string& source) {
  return std::string(as_bytes(compile_glsl(stage, "#version 450\n" + source, {"--target-env=vulkan1.0"})));
}

const std::string& writes_77() {
  static const std::string bytes =
      spirv("comp", "layout(binding = 0) buffer Data { uint words[]; }; void main() { words[1] = 77; }");
  return bytes;
}

const std::string& paints_white() {
  static const std::string bytes = spirv("frag", "layout(location = 0) out vec4 c; void main() { c = vec4(1); }");
  return bytes;
}

constexpr uint32_t kWhite = 0xffffffff;

// One of each way to make a pipeline. The records are in the order of the members.
struct Assortment {
  explicit Assortment(Context& context)
      : compute(context.pipeline(Compute(context, 1).info)),
        graphics(context, 1, 2),
        whole(context.pipeline(graphics.info)),
        libraries(graphics.four_libraries()),
        fast(graphics.link(libraries)),
        optimised(graphics.link(libraries, kOptimise)) {}

  VkPipeline compute;
  Graphics graphics;
  VkPipeline whole;
  std::vector<VkPipeline> libraries;
  VkPipeline fast;
  VkPipeline optimised;
};

enum Record : uint8_t { kCompute, kWhole, kVertexLibrary = 3, kFragmentLibrary, kFast = 6, kOptimised };

const std::vector<store::PipelineRecord>& plain_records() {
  static const std::vector<store::PipelineRecord> records = [] {
    Context context;
    const Assortment made(context);
    return context.records;
  }();
  return records;
}

void write_replacements(const TempDir& folder) {
  folder.write(hex(plain_records()[kCompute]) + ".compute.spv", writes_77());
  for (const Record record : {kWhole, kFragmentLibrary}) {
    folder.write(hex(plain_records()[record]) + ".fragment.spv", paints_white());
  }
}

// With blocks of one submission, four in a row include both sides.
template <typename Run>
Values on_both_sides(Run run) {
  return {run(), run(), run(), run()};
}

TEST(Sides, RulesChooseByHashAndByStage) {
  const TempDir folder;
  const std::string rules = "rule fragment = driver\nrule " + hex(plain_records()[kWhole]) + " = same:no-all\n" +
                            "rule compute = /nowhere.so\n[another]\nrule all = driver\n";
  Context context({.variables = {{"VKGRAFT_SETTINGS", folder.write("settings.conf", rules)}}});
  const Assortment made(context);
  EXPECT_TRUE(fell_back(context.records[kCompute], "cannot load the compiler"));
  EXPECT_TRUE(is_ours(context.records[kWhole]));
  EXPECT_NE(context.records[kWhole].stages, plain_records()[kWhole].stages);
  EXPECT_TRUE(is_ours(context.records[kVertexLibrary]));
  for (const Record record : {kFragmentLibrary, kFast, kOptimised})
    EXPECT_TRUE(fell_back(context.records[record], "a rule"));
  for (VkPipeline pipeline : {made.whole, made.fast, made.optimised}) EXPECT_EQ(draw(context, pipeline), colour(1, 2));
}

TEST(Sides, ReplacedCodeRunsUnderTheSameHash) {
  const TempDir folder;
  write_replacements(folder);
  for (const char* compiler : {"default", "driver"}) {
    Context context({.variables = {{"VKGRAFT_REPLACE", folder.path()}, {"VKGRAFT_COMPILER", compiler}}});
    const Assortment made(context);
    EXPECT_EQ(dispatch(context, made.compute), 77);
    for (VkPipeline pipeline : {made.whole, made.fast, made.optimised}) EXPECT_EQ(draw(context, pipeline), kWhite);
    for (const Record record : {kCompute, kWhole, kFragmentLibrary})
      EXPECT_EQ(context.records[record].source, Source::replaced);
    EXPECT_EQ(context.records[kVertexLibrary].source, Source::compiled);
    EXPECT_EQ(context.records[kOptimised].hash, plain_records()[kOptimised].hash);
  }
}

TEST(Sides, AnInvalidReplacementIsReportedAndTheOriginalRuns) {
  std::string undefined_id = writes_77();
  undefined_id.replace(undefined_id.size() - 12, 1, "\x01");
  const std::pair<std::string, const char*> cases[] = {
      {"#version 450", "magic number"},
      {writes_77().substr(0, 101), "whole number of words"},
      {writes_77().substr(0, writes_77().size() - 4), "truncated"},
      {undefined_id, "is not used"},
      {paints_white(), "no compute entry point named main"},
      {spirv("comp", "layout(binding = 9) buffer Data { uint word; }; void main() { word = 77; }"), "is not used"}};
  for (const auto& [bytes, reason] : cases) {
    const TempDir folder;
    folder.write(hex(plain_records()[kCompute]) + ".compute.spv", bytes);
    Context context({.variables = {{"VKGRAFT_REPLACE", folder.path()}}});
    EXPECT_EQ(dispatch(context, context.pipeline(Compute(context, 1).info)), 2);
    EXPECT_TRUE(is_ours(context.last()));
    EXPECT_NE(context.last().note.find(reason), std::string::npos) << context.last().note;
  }
}

// Only side B has the replacements, so the results tell which side ran.
TEST(Sides, EveryKindOfPipelineRunsOnBothSides) {
  const TempDir folder;
  write_replacements(folder);
  for (const auto& [a, b] : {std::pair("default", "driver"), {"driver", "default:no-all"}}) {
    Context context({.variables = {{"VKGRAFT_A", a},
                                   {"VKGRAFT_B", b},
                                   {"VKGRAFT_AB_BLOCK", "1"},
                                   {"VKGRAFT_AB_PIPELINES", "1"},
                                   {"_VKGRAFT_AB_WATCHED", "1"},
                                   {"VKGRAFT_REPLACE", folder.path()}}});
    const Assortment made(context);
    EXPECT_EQ(on_both_sides([&] { return dispatch(context, made.compute); }), (Values{2, 77}));
    for (VkPipeline pipeline : {made.whole, made.fast, made.optimised}) {
      EXPECT_EQ(on_both_sides([&] { return draw(context, pipeline); }), (Values{colour(1, 2), kWhite}));
    }
  }
}

TEST(Sides, TwoBuildsOfTheLibraryWorkInOneProcess) {
  Variables variables = stand_in("refuse-fragments");
  variables["VKGRAFT_A"] = "default";
  variables["VKGRAFT_B"] = variables["VKGRAFT_COMPILER"] + ":no-all";
  {
    Context context({.variables = variables});
    context.pipeline(Compute(context, 1).info);
    context.pipeline(Graphics(context, 1, 2).info);
    ASSERT_EQ(context.records.size(), 4);
    for (const size_t record : {0, 1, 2}) EXPECT_TRUE(is_ours(context.records[record]));
    EXPECT_NE(context.records[0].stages, context.records[1].stages);
    EXPECT_TRUE(fell_back(context.last(), "a fragment shader"));
    EXPECT_EQ(context.last().side, store::AbSide::b);
  }
  variables["STAND_IN"] = "from-the-future";
  Context context({.variables = variables});
  EXPECT_EQ(dispatch(context, context.pipeline(Compute(context, 1).info)), 2);
  EXPECT_TRUE(fell_back(context.last(), "libstand_in_compiler.so has interface version"));
}

TEST(Sides, APipelineThatMayNotCompileWaitsForBothSides) {
  const TempDir cache;
  for (const char* b : {"default", "default:no-all"}) {
    Context context({.variables = {{"VKGRAFT_B", b}, {"VKGRAFT_CACHE", cache.path()}}});
    Compute compute(context, 1);
    for (const VkPipelineCreateFlags flags : {kNoCompiling, 0U}) {
      compute.info.flags = flags;
      EXPECT_EQ(context.pipeline(compute.info) != nullptr, flags == 0);
    }
    compute.info.flags = kNoCompiling;
    EXPECT_NE(context.pipeline(compute.info), nullptr);
  }
}

TEST(Sides, BinariesOfAWave32DriverRunAgainstTheDefaultDriver) {
  const TempDir folder;
  {
    Context exporting({.variables = {{"VKGRAFT_EXPORT", folder.path()}, {"RADV_PERFTEST", "pswave32"}}});
    const Assortment made(exporting);
  }
  Context context({.variables = {{"VKGRAFT_A", "driver"},
                                 {"VKGRAFT_B", "binaries:" + folder.path()},
                                 {"VKGRAFT_AB_BLOCK", "1"},
                                 {"_VKGRAFT_AB_WATCHED", "1"}}});
  const Assortment made(context);
  for (VkPipeline pipeline : {made.whole, made.fast, made.optimised}) {
    EXPECT_EQ(on_both_sides([&] { return draw(context, pipeline); }), Values{colour(1, 2)});
  }
  const auto on_side = [&](Record which, store::AbSide side) {
    return *std::find_if(context.records.begin(), context.records.end(), [&](const store::PipelineRecord& record) {
      return record.hash == plain_records()[which].hash && record.side == side;
    });
  };
  for (const Record record : {kWhole, kOptimised}) {
    EXPECT_EQ(on_side(record, store::AbSide::a).stages.at(1).statistics.wave_size, 64);
    EXPECT_EQ(on_side(record, store::AbSide::b).stages.at(1).statistics.wave_size, 32);
  }
  EXPECT_TRUE(fell_back(on_side(kFragmentLibrary, store::AbSide::b), "an epilog of another wave size"));

  // Lines have the same hash, and the driver's code for triangles would cull them.
  Graphics lines(context, 1, 2);
  lines.assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  context.pipeline(lines.info);
  EXPECT_TRUE(fell_back(context.last(), "not among the exported binaries"));
  for (const std::string& path : find_files(folder.path(), ".binaries")) write_file(path, read_file(path) + "x");
  context.pipeline(Compute(context, 1).info);
  EXPECT_TRUE(fell_back(context.last(), "damaged"));
}

TEST(Use, NoDrawOrSubmitIsHookedUnlessAskedFor) {
  for (const Variables& asked : {Variables{}, {{"VKGRAFT_COUNT", "1"}}, {{"VKGRAFT_B", "driver"}}}) {
    Context context({.variables = asked});
    for (const char* name : {"vkCmdDraw", "vkCmdDrawIndexed", "vkCmdDispatch", "vkCmdBindPipeline", "vkQueueSubmit",
                             "vkQueueSubmit2", "vkBeginCommandBuffer"}) {
      Dl_info owner{};
      ASSERT_NE(dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(context.device, name)), &owner), 0);
      EXPECT_EQ(std::string(owner.dli_fname).ends_with("libVkLayer_vkgraft.so"), !asked.empty()) << name;
    }
  }
}

TEST(Sides, UseIsCountedEachTimeThatItIsSubmitted) {
  const TempDir folder;
  {
    Context context({.variables = {{"VKGRAFT_COUNT", "1"}, {"VKGRAFT_LOG", folder.file("log")}}});
    const Assortment made(context);
    draw(context, made.fast);
    VkPipeline idle = context.pipeline(Compute(context, 0, compile_glsl("comp", "#version 450\nvoid main() {}")).info);
    VkCommandPool pool =
        context.make(vkCreateCommandPool, vkDestroyCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
    const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                                 VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
    VkCommandBuffer secondary = VK_NULL_HANDLE;
    check(vkAllocateCommandBuffers(context.device, &allocation, &secondary));
    const VkCommandBufferInheritanceInfo inheritance{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, 0, &inheritance};
    check(vkBeginCommandBuffer(secondary, &begin));
    vkCmdBindPipeline(secondary, VK_PIPELINE_BIND_POINT_COMPUTE, idle);
    for (int i = 0; i < 5; ++i) vkCmdDispatch(secondary, 1, 1, 1);
    check(vkEndCommandBuffer(secondary));
    for (int i = 0; i < 3; ++i)
      context.submit([&](VkCommandBuffer commands) { vkCmdExecuteCommands(commands, 1, &secondary); });
  }
  const store::Log log = store::read_log(folder.file("log"));
  std::map<uint64_t, std::array<uint64_t, 3>> counts;
  for (const store::UseRecord& use : total_uses(log.activity.uses))
    counts[use.hash] = {use.binds, use.draws, use.dispatches};
  EXPECT_EQ(counts,
            (decltype(counts){{log.pipelines.at(kFast).hash, {1, 1, 0}}, {log.pipelines.back().hash, {3, 0, 15}}}));
}

TEST(Use, TheStatusFileSaysWhatTheLayerDoes) {
  const TempDir folder;
  const std::string status = folder.file("status");
  {
    Variables variables = stand_in("refuse-fragments");
    variables["VKGRAFT_STATUS"] = status;
    Context context({.variables = variables});
    context.pipeline(Compute(context, 1).info);
    context.pipeline(Graphics(context, 1, 2).info);
    EXPECT_EQ(read_file(status), "vkgraft on: 1 of 2 pipelines\n");
  }
  EXPECT_EQ(read_file(status), "vkgraft off\n");
  const Context context({.variables = {{"VKGRAFT_STATUS", status}, {"VKGRAFT_COMPILER", "/nowhere.so"}}});
  EXPECT_TRUE(read_file(status).starts_with("vkgraft inactive: cannot load the compiler"));
}

}  // namespace
}  // namespace vkgraft::test
