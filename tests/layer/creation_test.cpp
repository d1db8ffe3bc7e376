// Valid use of Vulkan only: the validation layer watches these too.
#include <thread>

#include "store/hash.h"
#include "store/log_reader.h"
#include "tests/layer/pipelines.h"

namespace vkgraft::test {
namespace {

using store::Source;

const Variables kDriver = {{"VKGRAFT_COMPILER", "driver"}};
const Setup kWithMaintenance5 = {.more_extensions = {VK_KHR_MAINTENANCE_5_EXTENSION_NAME}};

TEST(Creation, WorksBehindEveryVulkanVersion) {
  for (uint32_t minor = 0; minor <= 4; ++minor) {
    Context context({.api_version = VK_MAKE_API_VERSION(0, 1, minor, 0)});
    EXPECT_EQ(dispatch(context, context.pipeline(Compute(context, 40).info)), 41);
    EXPECT_TRUE(is_ours(context.last())) << minor;
    EXPECT_EQ(vkGetDeviceProcAddr(context.device, "vkCreatePipelineBinariesKHR"), nullptr);
    EXPECT_EQ(vkGetDeviceProcAddr(context.device, "vkCmdBindIndexBuffer2KHR"), nullptr);
  }
}

TEST(Creation, BothCompilersGiveOneHashAndTheirOwnStatistics) {
  std::vector<store::PipelineRecord> records;
  for (const Variables& variables : {Variables{}, kDriver}) {
    Context context({.variables = variables});
    EXPECT_EQ(draw(context, context.pipeline(Graphics(context, 10, 20).info)), colour(10, 20));
    records.push_back(context.last());
    ASSERT_EQ(context.last().stages.size(), 2);
    EXPECT_EQ(context.last().stages[0].stage, "vertex");
    for (const store::StageRecord& stage : context.last().stages) EXPECT_GT(stage.statistics.instructions, 1);
  }
  EXPECT_TRUE(is_ours(records[0]));
  EXPECT_EQ(records[1].compiler, store::Compiler::driver);
  EXPECT_EQ(records[1].fallback, "");
  EXPECT_EQ(records[0].hash, records[1].hash);
  EXPECT_NE(records[0].stages[0].statistics.code_hash, records[1].stages[0].statistics.code_hash);
}

TEST(Creation, ARenderPassIsTheSameAsDynamicRendering) {
  Context context;
  Graphics graphics(context, 1, 2);
  context.pipeline(graphics.info);
  const VkAttachmentDescription attachments[] = {{.format = VK_FORMAT_R32_UINT,
                                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                                  .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                  .finalLayout = VK_IMAGE_LAYOUT_GENERAL},
                                                 {.format = Picture::kFormat,
                                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                                  .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                  .finalLayout = VK_IMAGE_LAYOUT_GENERAL}};
  const VkAttachmentReference references[] = {{0, VK_IMAGE_LAYOUT_GENERAL}, {1, VK_IMAGE_LAYOUT_GENERAL}};
  const VkSubpassDescription subpasses[] = {{.colorAttachmentCount = 1, .pColorAttachments = &references[0]},
                                            {.colorAttachmentCount = 1, .pColorAttachments = &references[1]}};
  graphics.info.pNext = nullptr;
  graphics.info.renderPass =
      context.make(vkCreateRenderPass, vkDestroyRenderPass,
                   {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 2, attachments, 2, subpasses});
  graphics.info.subpass = 1;
  context.pipeline(graphics.info);
  EXPECT_TRUE(is_ours(context.last()));
  EXPECT_EQ(context.records[0].hash, context.last().hash);
  EXPECT_EQ(context.records[0].stages, context.last().stages);
}

TEST(Creation, AnInlineModuleIsTheSameAsAnObject) {
  Context context(kWithMaintenance5);
  Compute compute(context, 5);
  context.pipeline(compute.info);
  const Words words = shader("add.comp");
  VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, words.size() * 4,
                                words.data()};
  compute.info.stage.module = VK_NULL_HANDLE;
  chain(compute.info.stage, code);
  EXPECT_EQ(dispatch(context, context.pipeline(compute.info)), 6);
  EXPECT_TRUE(is_ours(context.last()));
  EXPECT_EQ(context.records[0].hash, context.last().hash);
}

TEST(Creation, TheHashFollowsWhatAffectsCodeAndNothingElse) {
  struct Change {
    const char* what;
    bool matters;
    void (*apply)(Graphics&);
  };
  const Change changes[] = {
      {"constant", true, [](Graphics& g) { g.green.value = 9; }},
      {"attribute offset", true, [](Graphics& g) { g.attribute.offset = 4; }},
      {"input rate", true, [](Graphics& g) { g.binding.inputRate = VK_VERTEX_INPUT_RATE_INSTANCE; }},
      {"colour format", true, [](Graphics& g) { g.format = VK_FORMAT_R32_SFLOAT; }},
      {"write mask", true, [](Graphics& g) { g.attachment.colorWriteMask = 0; }},
      {"alpha to coverage", true, [](Graphics& g) { g.multisample.alphaToCoverageEnable = VK_TRUE; }},
      {"view mask", true, [](Graphics& g) { g.rendering.viewMask = 3; }},
      {"layout", true, [](Graphics& g) { g.info.layout = g.context.layout({}); }},
      {"viewport", false, [](Graphics& g) { g.viewport.width = 2; }},
      {"culling", false, [](Graphics& g) { g.rasterisation.cullMode = VK_CULL_MODE_BACK_BIT; }},
      {"factor without blending", false,
       [](Graphics& g) { g.attachment.srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA; }},
      {"stage order", false, [](Graphics& g) { std::swap(g.stages[0], g.stages[1]); }},
      {"another handle of the layout", false,
       [](Graphics& g) { g.info.layout = g.context.layout({g.context.standard_set}); }},
  };
  Context context;
  context.pipeline(Graphics(context, 1, 2).info);
  for (const Change& change : changes) {
    Graphics graphics(context, 1, 2);
    change.apply(graphics);
    context.pipeline(graphics.info);
    EXPECT_TRUE(is_ours(context.last())) << change.what;
    EXPECT_EQ(context.last().hash != context.records[0].hash, change.matters) << change.what;
  }
}

TEST(Creation, DynamicInputAndBlendingUseTheDriversPrologAndEpilog) {
  Context context;
  Graphics graphics(context, 30, 40);
  graphics.make_dynamic({VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT});
  graphics.attribute.offset = 4;
  graphics.attachment.colorWriteMask = 0;
  const auto set_state = [](VkCommandBuffer commands) {
    const VkVertexInputBindingDescription2EXT binding{
        VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, nullptr, 0, 8, VK_VERTEX_INPUT_RATE_VERTEX, 1};
    const VkVertexInputAttributeDescription2EXT attribute{VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT,
                                                          nullptr, 0, 0, VK_FORMAT_R32G32_SFLOAT};
    vkCmdSetVertexInputEXT(commands, 1, &binding, 1, &attribute);
    const VkColorComponentFlags all_but_red = 0xe;
    vkCmdSetColorWriteMaskEXT(commands, 0, 1, &all_but_red);
  };
  EXPECT_EQ(draw(context, context.pipeline(graphics.info), set_state), colour(0, 40));
  EXPECT_TRUE(is_ours(context.last()));
}

TEST(Creation, APipelineWithoutAFragmentShaderHasOneStage) {
  Context context;
  Graphics graphics(context, 1, 2);
  graphics.info.stageCount = 1;
  graphics.attachment.colorWriteMask = 0;
  EXPECT_EQ(draw(context, context.pipeline(graphics.info)), 0);
  EXPECT_TRUE(is_ours(context.last()));
  EXPECT_EQ(context.last().stages.size(), 1);
}

TEST(Creation, GeometryAndRayTracingGoToTheDriver) {
  Context context(
      {.more_extensions = {VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                           VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME}});
  Graphics graphics(context, 1, 2);
  graphics.add_geometry_shader();
  EXPECT_NE(context.pipeline(graphics.info), nullptr);
  EXPECT_TRUE(fell_back(context.last(), "geometry shader"));
  EXPECT_EQ(context.last().shaders, (std::vector<std::string>{"vertex", "geometry", "fragment"}));

  const VkPipelineShaderStageCreateInfo stage{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                              nullptr,
                                              0,
                                              VK_SHADER_STAGE_RAYGEN_BIT_KHR,
                                              context.module(shader("mark.rgen")),
                                              "main"};
  const VkRayTracingShaderGroupCreateInfoKHR group{VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                                                   nullptr,
                                                   VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
                                                   0,
                                                   VK_SHADER_UNUSED_KHR,
                                                   VK_SHADER_UNUSED_KHR,
                                                   VK_SHADER_UNUSED_KHR};
  VkRayTracingPipelineCreateInfoKHR info{
      VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR, nullptr, 0, 1, &stage, 1, &group};
  info.layout = context.standard_layout;
  VkPipeline rays = VK_NULL_HANDLE;
  EXPECT_EQ(vkCreateRayTracingPipelinesKHR(context.device, nullptr, nullptr, 1, &info, nullptr, &rays), VK_SUCCESS);
  context.adopt(rays);
  EXPECT_TRUE(fell_back(context.last(), "ray tracing"));
  EXPECT_EQ(context.last().kind, store::PipelineKind::ray_tracing);
}

TEST(Creation, FeedbackIsFilledIn) {
  Context context;
  Compute compute(context, 1);
  VkPipelineCreationFeedback whole{~0U, 0};
  VkPipelineCreationFeedback stage{~0U, 0};
  VkPipelineCreationFeedbackCreateInfo feedback{VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, nullptr,
                                                &whole, 1, &stage};
  chain(compute.info, feedback);
  context.pipeline(compute.info);
  EXPECT_TRUE(is_ours(context.last()));
  EXPECT_EQ(whole.flags, VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);
  EXPECT_EQ((whole.duration + 999) / 1000, context.last().create_us);
  EXPECT_EQ(stage.flags, 0);
}

TEST(Creation, ABatchGoesOnAfterAFailureUnlessToldToStop) {
  for (const bool stops : {false, true}) {
    Context context;
    const Compute first(context, 10), refused(context, 20), derived(context, 30);
    std::vector infos = {first.info, refused.info, derived.info};
    infos[0].flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT;
    infos[1].flags = kNoCompiling | (stops ? VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT : 0);
    infos[2].flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    infos[2].basePipelineIndex = 0;
    VkPipelineCache cache =
        context.make(vkCreatePipelineCache, vkDestroyPipelineCache, {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
    std::vector<VkPipeline> made(3, reinterpret_cast<VkPipeline>(1));
    EXPECT_EQ(vkCreateComputePipelines(context.device, cache, 3, infos.data(), nullptr, made.data()),
              VK_PIPELINE_COMPILE_REQUIRED);
    EXPECT_EQ(dispatch(context, context.adopt(made[0])), 11);
    EXPECT_EQ(made[1], nullptr);
    EXPECT_EQ(made[2] ? dispatch(context, context.adopt(made[2])) : 0, stops ? 0 : 31);
    EXPECT_EQ(context.records.size(), stops ? 1 : 2);
  }
}

// Under the validation layer, this fails if the driver is asked for a derivative of nothing.
TEST(Creation, ADerivativeOfAFailedPipelineIsCreatedWithEitherKindOfFlags) {
  Context context(kWithMaintenance5);
  for (const bool wide : {false, true}) {
    const Compute base(context, 10), derived(context, 20);
    std::vector infos = {base.info, derived.info};
    infos[0].flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT | kNoCompiling;
    infos[1].basePipelineIndex = 0;
    VkPipelineCreateFlags2CreateInfo flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                           VK_PIPELINE_CREATE_2_DERIVATIVE_BIT};
    if (wide) chain(infos[1], flags);
    infos[1].flags = wide ? kNoCompiling : VkPipelineCreateFlags{VK_PIPELINE_CREATE_DERIVATIVE_BIT};
    VkPipeline made[2];
    EXPECT_EQ(vkCreateComputePipelines(context.device, nullptr, 2, infos.data(), nullptr, made),
              VK_PIPELINE_COMPILE_REQUIRED);
    EXPECT_EQ(made[0], nullptr);
    EXPECT_EQ(dispatch(context, context.adopt(made[1])), 21);
  }
}

// Under the validation layer, this fails if the flags are in the chain twice.
TEST(Creation, FlagsAreChangedBehindAStructThatWeDoNotCompileWith) {
  Context context({kDriver,
                   VK_API_VERSION_1_3,
                   {VK_KHR_MAINTENANCE_5_EXTENSION_NAME, VK_AMD_MIXED_ATTACHMENT_SAMPLES_EXTENSION_NAME}});
  Graphics graphics(context, 1, 2);
  VkPipelineCreateFlags2CreateInfo flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                         VK_PIPELINE_CREATE_2_ALLOW_DERIVATIVES_BIT};
  VkAttachmentSampleCountInfoAMD samples{VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD, nullptr, 1,
                                         &graphics.multisample.rasterizationSamples};
  chain(graphics.info, flags);
  chain(graphics.info, samples);
  EXPECT_EQ(draw(context, context.pipeline(graphics.info)), colour(1, 2));
  EXPECT_EQ(context.last().stages.size(), 2);
}

TEST(Creation, ForbiddenCompilingSucceedsOnceThePipelineIsCached) {
  const TempDir cache;
  Context context(
      {.variables = {{"VKGRAFT_CACHE", cache.path()}}, .more_extensions = kWithMaintenance5.more_extensions});
  Compute forbidden(context, 7);
  VkPipelineCreateFlags2CreateInfo flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr, kNoCompiling};
  chain(forbidden.info, flags);
  EXPECT_EQ(context.pipeline(forbidden.info), nullptr);
  EXPECT_TRUE(context.records.empty());
  context.pipeline(Compute(context, 7).info);
  EXPECT_EQ(dispatch(context, context.pipeline(forbidden.info)), 8);
  EXPECT_TRUE(is_ours(context.last(), Source::cache));
  EXPECT_EQ(flags.flags, kNoCompiling);
}

// Replaces the stage's module by its identifier.
struct Identified {
  Identified(Context& context, VkPipelineShaderStageCreateInfo& stage) {
    vkGetShaderModuleIdentifierEXT(context.device, std::exchange(stage.module, VK_NULL_HANDLE), &identifier);
    info.identifierSize = identifier.identifierSize;
    chain(stage, info);
  }

  VkShaderModuleIdentifierEXT identifier{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
  VkPipelineShaderStageModuleIdentifierCreateInfoEXT info{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, nullptr, 0, identifier.identifier};
};

TEST(Creation, ModuleIdentifiersFindThePipelinesOfAnEarlierRun) {
  const TempDir cache;
  uint64_t hash = 0;
  for (const bool known : {false, true}) {
    Context context({.variables = {{"VKGRAFT_CACHE", cache.path()}}});
    Graphics graphics(context, 3, 4);
    const Identified vertex(context, graphics.stages[0]), fragment(context, graphics.stages[1]);
    graphics.info.flags = kNoCompiling;
    VkPipeline pipeline = context.pipeline(graphics.info);
    ASSERT_EQ(pipeline != nullptr, known);
    if (!known) pipeline = context.pipeline(Graphics(context, 3, 4).info);
    EXPECT_EQ(draw(context, pipeline), colour(3, 4));
    EXPECT_TRUE(is_ours(context.last(), known ? Source::cache : Source::compiled));
    EXPECT_EQ(std::exchange(hash, context.last().hash) == context.last().hash, known);

    graphics.green.value = 5;
    EXPECT_EQ(context.pipeline(graphics.info), nullptr);
  }
}

TEST(Creation, ThreadsShareOneDeviceCacheAndLog) {
  constexpr uint32_t kThreads = 6, kEach = 20;
  const TempDir folder;
  const std::string log = folder.path() + "/log.jsonl";
  Context context({.variables = {{"VKGRAFT_CACHE", folder.path()}, {"VKGRAFT_LOG", log}}});
  const Compute model(context, 0);
  std::vector<VkPipeline> made(size_t{kThreads} * kEach);
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&, thread] {
        for (uint32_t i = 0; i < kEach; ++i) {
          const Constant addend(i);
          VkComputePipelineCreateInfo info = model.info;
          info.stage.pSpecializationInfo = &addend.info;
          EXPECT_EQ(vkCreateComputePipelines(context.device, nullptr, 1, &info, nullptr, &made[thread * kEach + i]),
                    VK_SUCCESS);
        }
      });
    }
  }
  for (VkPipeline pipeline : made) context.adopt(pipeline);
  for (size_t i = 0; i < made.size(); i += 7) EXPECT_EQ(dispatch(context, made[i]), i % kEach + 1);
  const store::Log written = store::read_log(log);
  EXPECT_EQ(written.pipelines.size(), made.size());
  EXPECT_TRUE(written.damaged_lines.empty());
  for (const store::PipelineRecord& record : written.pipelines) EXPECT_TRUE(is_ours(record, record.source));
}

TEST(Creation, AnImportedPipelineShowsItsAssemblyAndStatistics) {
  Context context;
  Graphics graphics(context, 1, 2);
  const VkPipelineCreateFlags capture =
      VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR | VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  VkPipeline linked = graphics.link(graphics.four_libraries(capture), capture);
  graphics.info.flags = capture;
  for (VkPipeline pipeline : {context.pipeline(graphics.info), linked}) {
    for (const uint32_t index : {0, 1}) {
      const VkPipelineExecutableInfoKHR executable{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr, pipeline,
                                                   index};
      uint32_t count = 0;
      EXPECT_EQ(vkGetPipelineExecutableStatisticsKHR(context.device, &executable, &count, nullptr), VK_SUCCESS);
      EXPECT_GT(count, 5);
      EXPECT_EQ(vkGetPipelineExecutableInternalRepresentationsKHR(context.device, &executable, &count, nullptr),
                VK_SUCCESS);
      ASSERT_EQ(count, 1);
      VkPipelineExecutableInternalRepresentationKHR text{
          VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR};
      EXPECT_EQ(vkGetPipelineExecutableInternalRepresentationsKHR(context.device, &executable, &count, &text),
                VK_SUCCESS);
      std::string listing(text.dataSize, '?');
      text.pData = listing.data();
      EXPECT_EQ(vkGetPipelineExecutableInternalRepresentationsKHR(context.device, &executable, &count, &text),
                VK_SUCCESS);
      EXPECT_EQ(listing.find("exp pos0") != std::string::npos, index == 0) << listing;
      EXPECT_EQ(listing.back(), '\0');
      text.dataSize = 10;
      EXPECT_EQ(vkGetPipelineExecutableInternalRepresentationsKHR(context.device, &executable, &count, &text),
                VK_INCOMPLETE);
    }
  }
}

TEST(Creation, AProgramCanStoreOurBinariesUnderAKeyOfTheirOwn) {
  std::vector<std::string> global_keys;
  for (const Variables& variables : {Variables{}, kDriver}) {
    Context context(
        {variables, VK_API_VERSION_1_3, {VK_KHR_MAINTENANCE_5_EXTENSION_NAME, VK_KHR_PIPELINE_BINARY_EXTENSION_NAME}});
    volkLoadDevice(context.device);
    VkPipelineBinaryKeyKHR key{VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
    check(vkGetPipelineKeyKHR(context.device, nullptr, &key));
    global_keys.emplace_back(key.key, key.key + key.keySize);

    Compute captured(context, 50);
    VkPipelineCreateFlags2CreateInfo flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                           VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR};
    chain(captured.info, flags);
    const VkPipelineBinaryCreateInfoKHR source{.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR,
                                               .pipeline = context.pipeline(captured.info)};
    VkPipelineBinaryKHR binary = VK_NULL_HANDLE;
    VkPipelineBinaryHandlesInfoKHR handles{VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR, nullptr, 1, &binary};
    check(vkCreatePipelineBinariesKHR(context.device, &source, nullptr, &handles));

    Compute restored(context, 50);
    VkPipelineBinaryInfoKHR binaries{VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, nullptr, 1, &binary};
    chain(restored.info, binaries);
    EXPECT_EQ(dispatch(context, context.pipeline(restored.info)), 51);
    vkDestroyPipelineBinaryKHR(context.device, binary, nullptr);
    EXPECT_EQ(context.last().compiler, variables.empty() ? store::Compiler::vkgraft : store::Compiler::driver);
    EXPECT_EQ(context.last().source, Source::cache);
    EXPECT_EQ(context.last().stages, context.records[0].stages);
  }
  EXPECT_NE(global_keys[0], global_keys[1]);
}

TEST(Creation, DumpsAreNamedByHashAndStage) {
  const TempDir folder;
  Context context({.variables = {{"VKGRAFT_DUMP", folder.path() + "/new"}, {"VKGRAFT_OPTIONS", "print-ir"}}});
  context.pipeline(Compute(context, 1).info);
  const std::string stem = folder.path() + "/new/" + store::to_hex(context.last().hash) + ".compute";
  EXPECT_EQ(read_file(stem + ".spv").size(), shader("add.comp").size() * 4);
  EXPECT_EQ(read_file(stem + ".bin").size(), context.last().stages.at(0).statistics.code_size);
  EXPECT_NE(read_file(stem + ".s").find("s_endpgm"), std::string::npos);
  EXPECT_NE(read_file(stem + ".ir"), "");
}

}  // namespace
}  // namespace vkgraft::test
