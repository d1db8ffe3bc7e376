// What programs do to a layer in the field, whether or not Vulkan allows it.
#include <pthread.h>
#include <sys/mman.h>

#include <cfenv>
#include <clocale>
#include <locale>
#include <sstream>

#include "store/log_reader.h"
#include "store/settings.h"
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

// Each case is made twice, with its ignored pointers null and then unreadable, and the second must be a cache hit.
class Ignoring : public Graphics {
 public:
  Ignoring(Context& context, uint32_t value, bool poisons) : Graphics(context, value, value), poisons_(poisons) {}

  template <typename... Structs>
  void ignore(const Structs*&... pointers) const {
    ((pointers = poisons_ ? unreadable<Structs>() : nullptr), ...);
  }

 private:
  bool poisons_;
};

TEST(Program, IgnoredPointersAreNotFollowed) {
  const std::pair<const char*, void (*)(Ignoring&)> cases[] = {
      {"no rasterisation",
       [](Ignoring& g) {
         g.rasterisation.rasterizerDiscardEnable = VK_TRUE;
         g.ignore(g.info.pTessellationState, g.info.pViewportState, g.info.pMultisampleState, g.info.pDepthStencilState,
                  g.info.pColorBlendState, g.rendering.pColorAttachmentFormats);
         g.context.pipeline(g.info);
       }},
      {"dynamic state",
       [](Ignoring& g) {
         g.make_dynamic({VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                         VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT,
                         VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT});
         g.ignore(g.info.pVertexInputState, g.viewports.pViewports, g.viewports.pScissors, g.blend.pAttachments);
         g.context.pipeline(g.info);
       }},
      {"no attachments",
       [](Ignoring& g) {
         g.format = VK_FORMAT_UNDEFINED;
         g.ignore(g.info.pDepthStencilState, g.info.pColorBlendState);
         g.context.pipeline(g.info);
       }},
      {"a render pass",
       [](Ignoring& g) {
         const VkSubpassDescription subpass{};
         g.info.renderPass =
             g.context.make(vkCreateRenderPass, vkDestroyRenderPass,
                            {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &subpass});
         g.ignore(g.rendering.pColorAttachmentFormats, g.info.pDepthStencilState, g.info.pColorBlendState);
         g.context.pipeline(g.info);
       }},
      {"empty arrays",
       [](Ignoring& g) {
         VkDescriptorSetLayoutBinding buffer{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL};
         VkDescriptorSetLayoutBinding none{1, VK_DESCRIPTOR_TYPE_SAMPLER};
         g.green.info = {};
         g.ignore(buffer.pImmutableSamplers, none.pImmutableSamplers, g.dynamic.pDynamicStates,
                  g.green.info.pMapEntries);
         g.info.layout = g.context.layout({g.context.set_layout({buffer, none})});
         g.context.pipeline(g.info);
       }},
      {"a vertex library",
       [](Ignoring& g) {
         g.ignore(g.info.pVertexInputState, g.info.pInputAssemblyState, g.info.pMultisampleState,
                  g.info.pDepthStencilState, g.info.pColorBlendState, g.rendering.pColorAttachmentFormats);
         g.library(kVertex);
       }},
      {"a fragment library",
       [](Ignoring& g) {
         g.ignore(g.info.pVertexInputState, g.info.pInputAssemblyState, g.info.pViewportState,
                  g.info.pRasterizationState, g.info.pColorBlendState, g.rendering.pColorAttachmentFormats);
         g.library(kFragment);
       }},
      {"a link",
       [](Ignoring& g) {
         const std::vector libraries = {g.library(kInput | kVertex), g.library(kFragment | kOutput)};
         VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, 2,
                                               libraries.data()};
         chain(g.info, linked);
         g.info.flags = kOptimise;
         g.info.stageCount = 0;
         g.ignore(g.info.pStages, g.info.pVertexInputState, g.info.pInputAssemblyState, g.info.pViewportState,
                  g.info.pRasterizationState, g.info.pMultisampleState, g.info.pDepthStencilState,
                  g.info.pColorBlendState, g.rendering.pColorAttachmentFormats);
         g.context.pipeline(g.info);
       }},
  };
  const TempDir cache;
  Context context({.variables = {{"VKGRAFT_CACHE", cache.path()}}});
  uint32_t value = 0;
  for (const auto& [name, create] : cases) {
    std::vector<uint64_t> hashes;
    ++value;
    for (const bool poisons : {false, true}) {
      Ignoring graphics(context, value, poisons);
      create(graphics);
      EXPECT_TRUE(is_ours(context.last(), poisons ? Source::cache : Source::compiled)) << name;
      hashes.push_back(context.last().hash);
    }
    EXPECT_EQ(hashes[0], hashes[1]) << name;
  }
}

TEST(Program, TheStaticValuesOfDynamicStatesDoNotCount) {
  const std::pair<VkDynamicState, void (*)(Graphics&)> cases[] = {
      {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, [](Graphics& g) { g.attribute.offset = 4; }},
      {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY,
       [](Graphics& g) { g.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST; }},
      {VK_DYNAMIC_STATE_POLYGON_MODE_EXT, [](Graphics& g) { g.rasterisation.polygonMode = VK_POLYGON_MODE_POINT; }},
      {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE,
       [](Graphics& g) { g.rasterisation.rasterizerDiscardEnable = VK_TRUE; }},
      {VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT,
       [](Graphics& g) { g.multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT; }},
      {VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT,
       [](Graphics& g) { g.multisample.alphaToCoverageEnable = VK_TRUE; }},
      {VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT, [](Graphics& g) { g.multisample.alphaToOneEnable = VK_TRUE; }},
      {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, [](Graphics& g) { g.attachment.blendEnable = VK_TRUE; }},
      {VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT, [](Graphics& g) { g.attachment.colorWriteMask = 1; }}};
  Context context;
  for (const auto& [state, change] : cases) {
    for (const bool is_dynamic : {false, true}) {
      Graphics graphics(context, 1, 2);
      if (is_dynamic) graphics.make_dynamic({state});
      context.pipeline(graphics.info);
      const uint64_t before = context.last().hash;
      change(graphics);
      context.pipeline(graphics.info);
      EXPECT_TRUE(is_ours(context.last())) << state;
      EXPECT_EQ(context.last().hash == before, is_dynamic) << state;
    }
  }
}

// The driver may give their handles to the next objects of their kinds.
TEST(Program, LayoutsAndSamplersMayGoEarly) {
  Context context;
  Graphics graphics(context, 5, 6);
  const auto make_layout = [&](VkDescriptorType type) {
    VkSampler sampler = context.make(vkCreateSampler, vkDestroySampler, {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO});
    graphics.info.layout = context.layout({context.set_layout({{0, type, 1, VK_SHADER_STAGE_ALL, &sampler}})});
  };
  const auto own_library = [&](VkGraphicsPipelineLibraryFlagsEXT parts) {
    make_layout(VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
    VkPipeline library = graphics.library(parts);
    context.destroy_before_last(3);
    return library;
  };
  const std::vector libraries = {own_library(kInput | kVertex), own_library(kFragment | kOutput)};
  make_layout(VK_DESCRIPTOR_TYPE_SAMPLER);
  graphics.library(kInput | kVertex);
  EXPECT_NE(context.last().hash, context.records[0].hash);
  make_layout(VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
  EXPECT_EQ(draw(context, graphics.link(libraries, kOptimise)), colour(5, 6));
  EXPECT_TRUE(is_ours(context.last()));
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

TEST(Program, AForkedChildThatExitsLeavesItsParentsFilesAlone) {
  const TempDir folder;
  Context context({.variables = {{"VKGRAFT_CACHE", folder.file("cache")},
                                 {"VKGRAFT_LOG", folder.file("log")},
                                 {"VKGRAFT_STATUS", folder.file("status")},
                                 {"XDG_STATE_HOME", folder.path()}}});
  context.pipeline(Compute(context, 1).info);
  EXPECT_EXIT(std::exit(0), testing::ExitedWithCode(0), "");
  EXPECT_EQ(read_file(folder.file("status")), "vkgraft on: 1 of 1 pipelines\n");
  EXPECT_EQ(find_files(folder.path(), ".running").size(), 1);
  EXPECT_EQ(dispatch(context, context.pipeline(Compute(context, 1).info)), 2);
  EXPECT_TRUE(is_ours(context.last(), Source::cache));
  EXPECT_EQ(store::read_log(folder.file("log")).pipelines.size(), 2);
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
    setenv(store::kAbDelayVariable, "2.5", 1);
    EXPECT_EQ(store::read_settings().ab.delay_seconds, 2.5);
    unsetenv(store::kAbDelayVariable);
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
