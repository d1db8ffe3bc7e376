// What programs do to a layer in the field, whether or not Vulkan allows it.
#include <pthread.h>
#include <sys/mman.h>

#include <cfenv>
#include <clocale>
#include <locale>
#include <sstream>

#include "store/log_reader.h"
#include "tests/layer/pipelines.h"
#include "tests/support/process.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {
namespace {

using store::Source;

template <typename Struct>
const Struct* unreadable() {
  static void* const page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return static_cast<const Struct*>(page);
}

TEST(Program, AnUnknownStructSendsThePipelineToTheDriverWithItsChainIntact) {
  for (const char* compiler : {"default", "driver"}) {
    Context context({.variables = {{"VKGRAFT_COMPILER", compiler}}});
    Graphics graphics(context, 1, 2);
    VkBaseOutStructure unknown{static_cast<VkStructureType>(1000999000)};
    VkPipelineCreationFeedback whole{};
    VkPipelineCreationFeedbackCreateInfo feedback{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, nullptr,
                                                  &whole};
    unknown.pNext = static_cast<VkBaseOutStructure*>(const_cast<void*>(std::exchange(graphics.info.pNext, &unknown)));
    chain(graphics.info, feedback);
    // The colour format lies behind the unknown struct.
    EXPECT_EQ(draw(context, context.pipeline(graphics.info)), colour(1, 2));
    EXPECT_TRUE(
        fell_back(context.last(), compiler == std::string("driver") ? "" : "unknown extension struct 1000999000"));
    EXPECT_EQ(feedback.pNext, &unknown);
  }
}

TEST(Program, UnknownFlagsAndStructsAnywhereSendThePipelineToTheDriver) {
  static const VkBaseInStructure unknown{static_cast<VkStructureType>(1000999000)};
  const std::pair<const char*, void (*)(Graphics&)> cases[] = {
      {"of the pipeline", [](Graphics& g) { g.info.flags = VK_PIPELINE_CREATE_PROTECTED_ACCESS_ONLY_BIT; }},
      {"of the shader stage", [](Graphics& g) { g.stages[0].flags = 1U << 20; }},
      {"in the shader stage", [](Graphics& g) { g.stages[1].pNext = &unknown; }},
      {"in the vertex input state", [](Graphics& g) { g.input.pNext = &unknown; }},
      {"in the input assembly state", [](Graphics& g) { g.assembly.pNext = &unknown; }},
      {"in the viewport state", [](Graphics& g) { g.viewports.pNext = &unknown; }},
      {"in the rasterisation state", [](Graphics& g) { g.rasterisation.pNext = &unknown; }},
      {"in the multisample state", [](Graphics& g) { g.multisample.pNext = &unknown; }},
      {"in the depth and stencil state",
       [](Graphics& g) {
         g.rendering.depthAttachmentFormat = VK_FORMAT_D16_UNORM;
         g.depth.pNext = &unknown;
       }},
      {"in the colour blend state", [](Graphics& g) { g.blend.pNext = &unknown; }},
      {"in the dynamic state", [](Graphics& g) { g.dynamic.pNext = &unknown; }},
      {"in the descriptor set layout",
       [](Graphics& g) { g.info.layout = g.context.layout({g.context.set_layout({}, 0, &unknown)}); }},
  };
  Context context;
  for (const auto& [reason, spoil] : cases) {
    Graphics graphics(context, 1, 2);
    spoil(graphics);
    EXPECT_NE(context.pipeline(graphics.info), nullptr);
    EXPECT_TRUE(fell_back(context.last(), reason)) << reason;
  }
}

TEST(Program, IgnoredPointersAreNotFollowed) {
  Context context;
  for (const bool poisoned : {false, true}) {
    Graphics graphics(context, 1, 2);
    graphics.rasterisation.rasterizerDiscardEnable = VK_TRUE;
    graphics.make_dynamic({VK_DYNAMIC_STATE_VERTEX_INPUT_EXT});
    VkGraphicsPipelineCreateInfo& info = graphics.info;
    const auto spoil = [&]<typename Struct>(const Struct*& pointer) {
      pointer = poisoned ? unreadable<Struct>() : nullptr;
    };
    spoil(info.pVertexInputState);
    spoil(info.pTessellationState);
    spoil(info.pViewportState);
    spoil(info.pMultisampleState);
    spoil(info.pDepthStencilState);
    spoil(info.pColorBlendState);
    spoil(graphics.rendering.pColorAttachmentFormats);
    EXPECT_NE(context.pipeline(info), nullptr);
    EXPECT_TRUE(is_ours(context.last()));
  }
  EXPECT_EQ(context.records[0].hash, context.records[1].hash);
}

TEST(Program, ALibraryIgnoresTheStateOfOtherParts) {
  Context context;
  Graphics graphics(context, 1, 2);
  graphics.library(kVertex);
  graphics.info.pVertexInputState = unreadable<VkPipelineVertexInputStateCreateInfo>();
  graphics.info.pInputAssemblyState = unreadable<VkPipelineInputAssemblyStateCreateInfo>();
  graphics.info.pMultisampleState = unreadable<VkPipelineMultisampleStateCreateInfo>();
  graphics.info.pDepthStencilState = unreadable<VkPipelineDepthStencilStateCreateInfo>();
  graphics.info.pColorBlendState = unreadable<VkPipelineColorBlendStateCreateInfo>();
  graphics.rendering.pColorAttachmentFormats = unreadable<VkFormat>();
  graphics.library(kVertex);
  EXPECT_TRUE(is_ours(context.last()));
  EXPECT_EQ(context.records[0].hash, context.records[1].hash);
}

TEST(Program, TheSurvivorOfTwoInstancesKeepsItsSettings) {
  for (const size_t survivor : {0, 1}) {
    const TempDir folders[2];
    std::optional<Context> contexts[2];
    for (const size_t i : {0, 1}) {
      contexts[i].emplace(
          test::Setup{{{"VKGRAFT_CACHE", folders[i].path()}, {"VKGRAFT_LOG", folders[i].path() + "/log"}}});
    }
    contexts[1 - survivor].reset();
    Context& context = *contexts[survivor];  // NOLINT(bugprone-unchecked-optional-access)
    context.listen();
    for (const Source source : {Source::compiled, Source::cache}) {
      EXPECT_EQ(dispatch(context, context.pipeline(Compute(context, 2).info)), 3);
      EXPECT_TRUE(is_ours(context.last(), source));
    }
    EXPECT_EQ(store::read_log(folders[survivor].path() + "/log").pipelines.size(), 2);
    EXPECT_EQ(store::read_log(folders[1 - survivor].path() + "/log").pipelines.size(), 0);
  }
}

// Word 0 becomes 1 inside `depth` nested branches on the buffer's length.
Words nested_branches(int depth) {
  const std::string text = R"(OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %data
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %array ArrayStride 4  OpMemberDecorate %Data 0 Offset 0  OpDecorate %Data Block
    OpDecorate %data DescriptorSet 0  OpDecorate %data Binding 0
    %void = OpTypeVoid  %function = OpTypeFunction %void  %bool = OpTypeBool  %uint = OpTypeInt 32 0
    %array = OpTypeRuntimeArray %uint  %Data = OpTypeStruct %array
    %to_data = OpTypePointer StorageBuffer %Data  %to_uint = OpTypePointer StorageBuffer %uint
    %data = OpVariable %to_data StorageBuffer  %zero = OpConstant %uint 0  %one = OpConstant %uint 1
    %main = OpFunction %void None %function  %entry = OpLabel
    %word = OpAccessChain %to_uint %data %zero %zero  %n0 = OpArrayLength %uint %data 0
  )";
  std::ostringstream body;
  for (int i = 0; i < depth; ++i) {
    body << "%n" << i + 1 << " = OpIAdd %uint %n" << i << " %n0\n"
         << "%c" << i << " = OpINotEqual %bool %n" << i + 1 << " %one\n"
         << "OpSelectionMerge %m" << i << " None\n"
         << "OpBranchConditional %c" << i << " %t" << i << " %m" << i << "  %t" << i << " = OpLabel\n";
  }
  body << "OpStore %word %one\n";
  for (int i = depth - 1; i >= 0; --i) body << "OpBranch %m" << i << "  %m" << i << " = OpLabel\n";
  return assemble_spirv(text + body.str() + "OpReturn OpFunctionEnd");
}

TEST(Program, ThousandsOfNestedBranchesCompileOnASmallStack) {
  const TempDir folder;
  const std::string log = folder.path() + "/log";
  Context context({.variables = {{"VKGRAFT_CACHE", folder.path()}, {"VKGRAFT_LOG", log}}});
  const Compute compute(context, 0, nested_branches(2000));
  VkPipeline pipeline = VK_NULL_HANDLE;
  std::function<void()> create = [&] { pipeline = context.pipeline(compute.info); };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{64} * 1024);
  pthread_t thread{};
  const auto call = [](void* function) -> void* { return (*static_cast<std::function<void()>*>(function))(), nullptr; };
  ASSERT_EQ(pthread_create(&thread, &attributes, call, &create), 0);
  pthread_join(thread, nullptr);
  EXPECT_TRUE(is_ours(store::read_log(log).pipelines.at(0)));
  EXPECT_EQ(dispatch(context, pipeline, 0), 1);
}

TEST(Program, ItsRoundingModeDoesNotReachTheCompiler) {
  Context context;
  const Compute compute(context, 3, shader("inexact.comp"));
  context.pipeline(compute.info);
  std::fesetround(FE_UPWARD);
  context.pipeline(compute.info);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(is_ours(context.last()));
  EXPECT_EQ(context.records[0].stages, context.records[1].stages);
}

TEST(Program, ADecimalCommaLocaleChangesNothing) {
  const TempDir folder;
  ASSERT_EQ(run_process({"localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder.path() + "/de_DE"}).status, 0);
  setenv("LOCPATH", folder.path().c_str(), 1);
  std::vector<std::string> listings;
  std::vector<store::PipelineRecord> records;
  for (const std::string name : {"de_DE", "C"}) {
    std::locale::global(std::locale(name));
    const std::string stem = folder.path() + "/" + name;
    Context context(
        {{{"VKGRAFT_LOG", stem + ".log"}, {"VKGRAFT_DUMP", stem + ".dump"}, {"VKGRAFT_OPTIONS", "print-ir"}}});
    context.pipeline(Graphics(context, 100, 200).info);
    EXPECT_EQ(std::setlocale(LC_NUMERIC, nullptr), name);
    records.push_back(store::read_log(stem + ".log").pipelines.at(0));
    std::string& listing = listings.emplace_back();
    for (const char* ending : {".s", ".ir"}) {
      for (const std::string& path : find_files(stem + ".dump", ending)) listing += read_file(path);
    }
  }
  unsetenv("LOCPATH");
  EXPECT_TRUE(is_ours(records[0]));
  EXPECT_EQ(records[0].stages, records[1].stages);
  EXPECT_EQ(listings[0], listings[1]);
}

}  // namespace
}  // namespace vkgraft::test
