// From a fragment shader's outputs to the targets.
#include "tests/graphics/scenes/scene.h"

namespace vkgraft::test {
namespace {

constexpr Tolerance kBytes{0.008, 0.004};  // Two steps of an 8-bit channel.
constexpr ImageSpec kFloatTarget{.format = kFloats};

// `kind` is "", "i" or "u".
Pass read_as_floats(Scene& scene, Image& image, const std::string& kind = "") {
  Pass pass = scene.pass(kFullScreen, "layout(binding = 0) uniform " + kind + R"(sampler2D source;
    layout(location = 0) out vec4 result;
    void main() { result = vec4(texelFetch(source, ivec2(gl_FragCoord.xy), 0)); })",
                         {.format = kFloats, .width = image.width, .height = image.height});
  pass.resources = {scene.sampled(image)};
  return pass;
}

void colour_formats(Scene& scene) {
  struct Case {
    VkFormat format;
    const char* kind;
    double error;
  };
  constexpr Case kCases[] = {{VK_FORMAT_R8_UNORM, "", 0.004},
                             {VK_FORMAT_R8G8_SNORM, "", 0.008},
                             {VK_FORMAT_B8G8R8A8_SRGB, "", 0.01},
                             {VK_FORMAT_R5G6B5_UNORM_PACK16, "", 0.033},
                             {VK_FORMAT_A1R5G5B5_UNORM_PACK16, "", 0.033},
                             {VK_FORMAT_B4G4R4A4_UNORM_PACK16, "", 0.067},
                             {VK_FORMAT_A2B10G10R10_UNORM_PACK32, "", 0.001},
                             {VK_FORMAT_B10G11R11_UFLOAT_PACK32, "", 0.032},
                             {VK_FORMAT_R16G16_UNORM, "", 2e-5},
                             {VK_FORMAT_R16G16B16A16_SNORM, "", 4e-5},
                             {VK_FORMAT_R16G16B16A16_SFLOAT, "", 0.001},
                             {VK_FORMAT_R32_SFLOAT, "", 0},
                             {VK_FORMAT_R32G32_SFLOAT, "", 0},
                             {VK_FORMAT_R8G8B8A8_UINT, "u", 0},
                             {VK_FORMAT_R16G16_UINT, "u", 0},
                             {VK_FORMAT_R32_UINT, "u", 0},
                             {VK_FORMAT_R8G8_SINT, "i", 0},
                             {VK_FORMAT_R16G16B16A16_SINT, "i", 0}};
  for (const auto& [format, kind, error] : kCases) {
    const std::string type = kind + std::string("vec4");
    const std::string scale = *kind == 'u' ? " * 256.0" : *kind == 'i' ? " * 256.0 - 128.0" : " * 2.5 - 1.125";
    const Pass pass = scene.pass(kFullScreen,
                                 joined({"layout(location = 0) out ", type, " result; void main() { result = ", type,
                                         "(noise(uint(gl_FragCoord.x + 16 * gl_FragCoord.y))", scale, "); }"}),
                                 {.format = format, .width = 9, .height = 7});
    scene.draw(pass);
    scene.draw_and_report("format " + std::to_string(format), read_as_floats(scene, *pass.colours[0], kind), {error});
  }
}

void several_targets(Scene& scene) {
  Pass pass = scene.pass(scattered(), R"(
    layout(location = 0) in vec4 colour;
    layout(location = 0) out vec4 first;
    layout(location = 2) out uvec4 second;
    layout(location = 3) out float third;
    void main() { first = colour; second = uvec4(gl_FragCoord.xy, 7, 8); third = colour.a; })",
                         kFloatTarget);
  pass.colours.insert(pass.colours.end(),
                      {nullptr, &scene.device.image({kUints}), &scene.device.image({VK_FORMAT_R32_SFLOAT})});
  pass.blend.colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_B_BIT;
  pass.clear_colour = {.float32 = {0.25, 0.5, 0.75, 1}};
  pass.draw = Scene::vertices(12);
  scene.draw(pass);
  for (const unsigned target : {0, 2, 3})
    scene.report("target " + std::to_string(target), *pass.colours[target], kEdges);
}

void blending(Scene& scene) {
  const std::string fragment = R"(
    layout(location = 0, index = 0) out vec4 result;
    layout(location = 0, index = 1) out vec4 second;
    void main() { result = noise(uint(gl_FragCoord.x + 16 * gl_FragCoord.y)); second = result.wzxy; })";
  const ImageSpec spec{.format = VK_FORMAT_B8G8R8A8_UNORM, .width = 8, .height = 8};
  Pass pass = scene.pass(kFullScreen, fragment, spec);
  pass.clears = false;
  pass.blending = {.blendConstants = {0.2f, 0.9f, 0.4f, 0.6f}};
  constexpr int kFactors = VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA + 1;
  for (int i = 0; i < kFactors; ++i) {
    const auto factor = [&](int step) { return static_cast<VkBlendFactor>((i + step) % kFactors); };
    const auto op = [&](int step) { return static_cast<VkBlendOp>((i + step) % 7 % 5); };
    pass.colours = {&scene.random_image(spec)};
    pass.blend = {VK_TRUE, factor(0), factor(7), op(0), factor(3), factor(12), op(2), offscreen::kAllChannels};
    scene.draw(pass);
    scene.draw_and_report("factor " + std::to_string(i), read_as_floats(scene, *pass.colours[0]), {0.008});
  }
}

void logic_ops(Scene& scene) {
  const ImageSpec spec{.format = VK_FORMAT_R8G8B8A8_UINT, .width = 4, .height = 4};
  Pass pass = scene.pass(kFullScreen, R"(
    layout(location = 0) out uvec4 result;
    void main() { result = uvec4(256.0 * noise(uint(gl_FragCoord.x + 16 * gl_FragCoord.y))); })",
                         spec);
  pass.clears = false;
  for (int op = 0; op <= VK_LOGIC_OP_SET; ++op) {
    pass.colours = {&scene.random_image(spec)};
    pass.blending = {.logicOpEnable = VK_TRUE, .logicOp = static_cast<VkLogicOp>(op)};
    scene.draw_and_report("operation " + std::to_string(op), pass);
  }
}

void depth_and_stencil(Scene& scene) {
  Pass pass = scene.pass(scattered(), kPassColour, kFloatTarget);
  pass.depth_stencil = &scene.device.image({VK_FORMAT_D32_SFLOAT_S8_UINT});
  pass.clear_depth_stencil = {0.5, 3};
  pass.draw = Scene::vertices(45);
  pass.tests.stencilTestEnable = VK_TRUE;
  for (int i = 0; i <= VK_COMPARE_OP_ALWAYS; ++i) {
    const auto op = [&](int step) { return static_cast<VkStencilOp>((i + step) % 8); };
    const auto compare = [&](int step) { return static_cast<VkCompareOp>((i + step) % 8); };
    pass.tests.depthCompareOp = compare(0);
    pass.tests.front = {op(0), op(3), op(6), compare(3), 0x0f, 0xff, 4};
    pass.tests.back = {op(2), op(7), op(4), compare(5), 0xff, 0x3e, 2};
    const std::string label = "comparison " + std::to_string(i);
    scene.draw_and_report(label, pass, kEdges);
    scene.report(label + ", depth", *pass.depth_stencil, kEdges);
    scene.report(label + ", stencil", *pass.depth_stencil, {0, 0.004}, VK_IMAGE_ASPECT_STENCIL_BIT);
  }
}

void depth_only(Scene& scene) {
  Pass pass = scene.pass(scattered("", "gl_Position.z = (0.3 + 0.6 * place.z) * w;"), "");
  pass.colours.clear();
  pass.draw = Scene::vertices(15);
  pass.depth_stencil = &scene.device.image({VK_FORMAT_D16_UNORM});
  pass.rasterisation = {
      .depthBiasEnable = VK_TRUE, .depthBiasClamp = 0.1f, .depthBiasSlopeFactor = 1.5, .lineWidth = 1};
  scene.draw(pass);
  scene.report("biased by slope", *pass.depth_stencil, kEdges);
  pass.depth_stencil = &scene.device.image({VK_FORMAT_D32_SFLOAT});
  pass.rasterisation.depthBiasConstantFactor = -1e6;
  scene.draw(pass);
  scene.report("biased by a constant too", *pass.depth_stencil, kEdges);

  Pass discarding = scene.pass(scattered(), "layout(location = 0) in vec4 c; void main() { if (c.r < 0.5) discard; }");
  discarding.colours.clear();
  discarding.draw = pass.draw;
  discarding.depth_stencil = pass.depth_stencil;
  scene.draw(discarding);
  scene.report("discarding", *pass.depth_stencil, kEdges);
}

void depth_exports(Scene& scene) {
  for (const std::string outputs :
       {"gl_FragDepth = colour.r;", "gl_FragStencilRefARB = int(gl_FragCoord.x);",
        "gl_FragDepth = colour.g; gl_FragStencilRefARB = 9; if (colour.b > 0.7) discard;"}) {
    Pass pass = scene.pass(scattered(),
                           R"(
      layout(location = 0) in vec4 colour;
      layout(location = 0) out vec4 result;
      void main() { result = colour; )" +
                               outputs + "}",
                           kFloatTarget);
    pass.depth_stencil = &scene.device.image({VK_FORMAT_D32_SFLOAT_S8_UINT});
    pass.tests.stencilTestEnable = VK_TRUE;
    pass.tests.front = pass.tests.back = {
        .passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = 0xff, .reference = 1};
    pass.draw = Scene::vertices(18);
    scene.draw_and_report(outputs, pass, kEdges);
    scene.report(outputs + " depth", *pass.depth_stencil, kEdges);
    scene.report(outputs + " stencil", *pass.depth_stencil, {0, 0.004}, VK_IMAGE_ASPECT_STENCIL_BIT);
  }
}

void side_effects(Scene& scene) {
  for (const std::string order : {"", "layout(early_fragment_tests) in;"}) {
    Pass pass = scene.pass(kFullScreen, order + R"(
      layout(binding = 0) buffer Counts { uint counts[]; };
      void main() { atomicAdd(counts[int(gl_FragCoord.y)], 1); })");
    const Buffer counts = scene.device.buffer(std::vector<uint32_t>(32));
    pass.resources = {{.buffer = counts.handle}};
    pass.colours.clear();
    pass.depth_stencil = &scene.random_image({VK_FORMAT_D32_SFLOAT});
    pass.clears = false;
    pass.scissors = {{{3, 1}, {20, 28}}};
    scene.draw(pass);
    scene.report("counts " + order, counts);
  }
}

void multisampling(Scene& scene) {
  const ImageSpec spec{.samples = VK_SAMPLE_COUNT_4_BIT};
  const auto draw_samples = [&](const std::string& label, const std::string& qualifier, const std::string& statements,
                                const VkPipelineMultisampleStateCreateInfo& state = {}) {
    // Clipping would add inner edges, and lavapipe corrects perspective only at a pixel's centre.
    Pass pass = scene.pass(scattered("", "gl_Position = vec4(place.xy * 1.97 - 0.99, place.z, 1);"),
                           "layout(location = 0) " + qualifier + R"( in vec4 colour;
      layout(location = 0) out vec4 result;
      void main() { result = colour; )" +
                               statements + "}",
                           spec);
    pass.depth_stencil = &scene.device.image({.format = VK_FORMAT_D32_SFLOAT, .samples = spec.samples});
    pass.resolve = &scene.device.image({});
    pass.multisample = state;
    pass.draw = Scene::vertices(18);
    scene.draw(pass);
    scene.draw_and_report(label + ", resolved", read_as_floats(scene, *pass.resolve), kBytes);

    Pass fetch = scene.pass(kFullScreen, R"(
      layout(binding = 0) uniform sampler2DMS source;
      layout(location = 0) out vec4 result;
      void main() { ivec2 p = ivec2(gl_FragCoord.xy); result = texelFetch(source, p / 2, p.x % 2 + p.y % 2 * 2); })",
                            {.format = kFloats, .width = 64, .height = 64});
    fetch.resources = {scene.sampled(*pass.colours[0])};
    scene.draw_and_report(label + ", by sample", fetch, kBytes);
    fetch.resources = {scene.sampled(*pass.depth_stencil)};
    scene.draw_and_report(label + ", depth by sample", fetch, kEdges);
  };
  const VkSampleMask mask = 0xd;
  draw_samples("plain", "", "");
  draw_samples("masks", "", "result.r = gl_SampleMaskIn[0] / 15.0; gl_SampleMask[0] = int(gl_FragCoord.x);", {});
  draw_samples("pipeline mask", "", "", {.pSampleMask = &mask});
  draw_samples("per sample", "sample",
               "result.rgb = vec3(gl_SamplePosition, (gl_SampleID + gl_SampleMaskIn[0]) / 16.0);");
  draw_samples("at a sample", "", "result = interpolateAtSample(colour, int(gl_FragCoord.y) % 4);");
  draw_samples("alpha to coverage", "", "result.a = step(0.5, result.a);", {.alphaToCoverageEnable = VK_TRUE});
}

}  // namespace

std::vector<SceneEntry> output_scenes() {
  return {
      {"colour_formats", colour_formats}, {"several_targets", several_targets},     {"blending", blending},
      {"logic_ops", logic_ops},           {"depth_and_stencil", depth_and_stencil}, {"depth_only", depth_only},
      {"depth_exports", depth_exports},   {"side_effects", side_effects},           {"multisampling", multisampling}};
}

}  // namespace vkgraft::test
