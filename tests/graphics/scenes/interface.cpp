// What enters and leaves the stages, under the states that change their code.
#include "samples/offscreen/pipeline.h"
#include "tests/graphics/scenes/sets.h"

// After volk.h, which turns Vulkan's prototypes off.
#include <vulkan/utility/vk_format_utils.h>

namespace vkgraft::test {
namespace {

// One point for each pixel of an 8 by 8 target, which takes `value`.
Pass points(Scene& scene, const std::string& declarations, const std::string& value, const std::string& kind = "") {
  const std::string type = kind + "vec4";
  Pass pass = scene.pass(declarations + "layout(location = 0) out " + type + R"( value;
    void main() {
      gl_Position = vec4((vec2(gl_VertexIndex % 8, gl_InstanceIndex % 8) + 0.5) / 4.0 - 1.0, 0, 1);
      gl_PointSize = 1;
      value = )" + type + "(" +
                             value + "); }",
                         "layout(location = 0) flat in " + type + " value; layout(location = 0) out " + type +
                             " result; void main() { result = value; }",
                         {kind.empty() ? kFloats : kUints, 8, 8});
  pass.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  pass.draw = [](VkCommandBuffer commands) { vkCmdDraw(commands, 8, 8, 3, 2); };
  return pass;
}

// No half or float in them is infinite, denormal or NaN.
Buffer tame_bytes(Scene& scene, size_t count) {
  std::vector<uint8_t> bytes = scene.random_bytes(count);
  for (uint8_t& byte : bytes) byte = (byte & 0xbf) | 0x20;
  return scene.device.buffer(bytes);
}

// Each pipeline takes one run of formats, which differ in their numeric type, and reads other components of each.
void every_vertex_format(Scene& scene) {
  const char* const swizzles[] = {"xyzw", "wzyx", "yyww", "zzzz", "xxzw", "xyzw", "yzyz"};
  const std::pair<int, int> runs[] = {{VK_FORMAT_R8_UNORM, 6},
                                      {VK_FORMAT_R8G8_UNORM, 6},
                                      {VK_FORMAT_R8G8B8_UNORM, 6},
                                      {VK_FORMAT_B8G8R8_UNORM, 6},
                                      {VK_FORMAT_R8G8B8A8_UNORM, 6},
                                      {VK_FORMAT_B8G8R8A8_UNORM, 6},
                                      {VK_FORMAT_A8B8G8R8_UNORM_PACK32, 6},
                                      {VK_FORMAT_A2R10G10B10_UNORM_PACK32, 5},
                                      {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 5},
                                      {VK_FORMAT_R16_UNORM, 7},
                                      {VK_FORMAT_R16G16_UNORM, 7},
                                      {VK_FORMAT_R16G16B16_UNORM, 7},
                                      {VK_FORMAT_R16G16B16A16_UNORM, 7},
                                      {VK_FORMAT_R32_UINT, 12}};
  for (const auto& [first, count] : runs) {
    std::string declarations, value = "uvec4(0)";
    std::vector<VkVertexInputAttributeDescription> attributes;
    for (uint32_t i = 0; i < static_cast<uint32_t>(count); ++i) {
      const auto format = static_cast<VkFormat>(first + i);
      const std::string name = "a" + std::to_string(i);
      const std::string type = vkuFormatIsUINT(format) ? "uvec4" : vkuFormatIsSINT(format) ? "ivec4" : "vec4";
      const std::string read = name + "." + swizzles[(i + first) % std::size(swizzles)];
      declarations += joined({"layout(location = ", std::to_string(i), ") in ", type, " ", name, ";"});
      // Drivers may differ in the last bits of a normalised number.
      const bool is_float = type == "vec4";
      value = joined({"(", value, ") * 3 + ", is_float ? "(floatBitsToUint(" : "uvec4(", read,
                      is_float ? ") + 0x73 >> 10)" : ")"});
      const bool by_bytes = vkuFormatIs8bit(format) && first != VK_FORMAT_A8B8G8R8_UNORM_PACK32;
      attributes.push_back({i, i % 2, format, i * (by_bytes ? 3 : vkuFormatIs16bit(format) ? 6 : 4)});
    }
    Pass pass = points(scene, declarations, value, "u");
    pass.attributes = attributes;
    pass.vertex_buffers = {tame_bytes(scene, 1024), tame_bytes(scene, 1024)};
    pass.bindings = {{0, 64, VK_VERTEX_INPUT_RATE_VERTEX}, {1, 68, VK_VERTEX_INPUT_RATE_INSTANCE}};
    scene.draw_and_report("from format " + std::to_string(first), pass, {0, 0.02});
  }
}

void vertex_layouts(Scene& scene) {
  Pass pass = points(scene, R"(
    layout(location = 0) in uvec3 a;
    layout(location = 1) in uint b;
    layout(location = 2, component = 1) in uvec2 c;
    layout(location = 5) in uvec4 d;
    layout(location = 6) in uvec2 e;
    layout(location = 7) in uvec2 f;
    layout(location = 8) in vec2 g;
    layout(location = 9) in uvec2 far;)",
                     "uvec4(a, b) + 3 * c.xyxy + 5 * d + 7 * e.xyyx + uvec4(f, 64.0 * vec2(g)) + 11 * far.xyxy", "u");
  pass.attributes = {{0, 0, VK_FORMAT_R32G32B32_UINT, 4},    {1, 0, VK_FORMAT_R32_UINT, 0},
                     {2, 0, VK_FORMAT_R32G32B32A32_UINT, 8}, {5, 1, VK_FORMAT_R8G8B8A8_UINT, 0},
                     {6, 2, VK_FORMAT_R32G32_UINT, 0},       {7, 3, VK_FORMAT_R16G16_UINT, 2},
                     {8, 3, VK_FORMAT_R8G8_USCALED, 6},      {9, 0, VK_FORMAT_R32G32_UINT, 2040}};
  pass.vertex_buffers = {tame_bytes(scene, 4096), tame_bytes(scene, 256), tame_bytes(scene, 256),
                         tame_bytes(scene, 256)};
  pass.bindings = {{0, 24}, {1, 4, VK_VERTEX_INPUT_RATE_INSTANCE}, {2, 8, VK_VERTEX_INPUT_RATE_INSTANCE}, {3, 0}};
  const VkVertexInputBindingDivisorDescriptionEXT divisors[] = {{1, 3}, {2, 0}};
  const VkPipelineVertexInputDivisorStateCreateInfoEXT divided{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, nullptr, 2, divisors};
  VkPipelineVertexInputStateCreateInfo input;
  pass.adjust_pipeline = [&](VkGraphicsPipelineCreateInfo& info) {
    input = *info.pVertexInputState;
    input.pNext = &divided;
    info.pVertexInputState = &input;
  };
  scene.draw_and_report("divisors and overlaps", pass);

  Pass beyond = points(scene, "layout(location = 0) in uvec4 a; layout(location = 1) in uvec4 b;", "a + 3 * b", "u");
  beyond.attributes = {{0, 0, kUints, 0}, {1, 0, VK_FORMAT_R8G8B8A8_UINT, 16}};
  beyond.vertex_buffers = {tame_bytes(scene, 20 * 6 + 16)};
  beyond.bindings = {{0, 20}};
  scene.draw_and_report("beyond the buffer", beyond);
}

void dynamic_states(Scene& scene) {
  Pass pass = points(scene, "layout(location = 1) in vec4 a; layout(location = 4) in vec3 b;",
                     "a + vec4(b, gl_BaseInstance) / 4.0");
  const VkDynamicState states[] = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT};
  const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 2,
                                                 states};
  pass.adjust_pipeline = [&](VkGraphicsPipelineCreateInfo& info) { info.pDynamicState = &dynamic; };
  pass.vertex_buffers = {tame_bytes(scene, 256)};
  for (const VkFormat format : {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R16G16B16_SNORM}) {
    pass.draw = [&](VkCommandBuffer commands) {
      const VkVertexInputBindingDescription2EXT binding{
          VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, nullptr, 0, 14, VK_VERTEX_INPUT_RATE_VERTEX, 1};
      constexpr auto kAttribute = VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT;
      const VkVertexInputAttributeDescription2EXT attributes[] = {
          {kAttribute, nullptr, 1, 0, format, 2}, {kAttribute, nullptr, 4, 0, VK_FORMAT_R8G8_USCALED, 9}};
      vkCmdSetVertexInputEXT(commands, 1, &binding, 2, attributes);
      const VkColorComponentFlags mask = format == VK_FORMAT_B8G8R8A8_UNORM ? 0xf : 0xd;
      vkCmdSetColorWriteMaskEXT(commands, 0, 1, &mask);
      vkCmdDraw(commands, 8, 8, 3, 2);
    };
    scene.draw_and_report("format " + std::to_string(format), pass, {1e-6});
  }
}

void varyings(Scene& scene) {
  const auto declarations = [](const std::string& direction) {
    return "\n#define D " + direction + R"(
      layout(location = 1) D vec3 constants;
      layout(location = 2) D vec2 twice;
      layout(location = 3) flat D vec2 twice_flat;
      layout(location = 4) noperspective D float twice_linear;
      layout(location = 6) D vec4 unread;
      layout(location = 7) D vec3 of_the_draw;
      layout(location = 11) flat D dvec3 doubles;
      layout(location = 13) centroid D vec2 list[3];)";
  };
  Pass pass = scene.pass(scattered(declarations("out"), R"(
    gl_Position.xyz *= vec3(0.8, 0.8, 0);  // lavapipe clips noperspective values badly.
    constants = vec3(0.25, colour.r, 1); twice = colour.gg; twice_flat = colour.gb; twice_linear = colour.g;
    unread = noise(id + 9); of_the_draw = vec3(mode, 0.5 * mode, 3 - mode);
    doubles = dvec3(colour.rgb) / 3.0lf;
    for (int i = 0; i < 3; ++i) list[i] = noise(id + i).xy;)"),
                         declarations("in") + R"(
    layout(location = 0) in vec4 colour;
    layout(location = 0) out vec4 result;
    void main() {
      if (mode == 0) result = vec4(constants, colour.r) + vec4(of_the_draw, 0);
      if (mode == 1) result = vec4(twice, twice_flat) + vec4(twice_linear, of_the_draw);
      if (mode == 2) result = vec4(doubles, list[int(gl_FragCoord.x) % 3].y);
    })",
                         {.format = kFloats});
  pass.draw = Scene::vertices(18);
  for (uint32_t mode = 0; mode < 3; ++mode) {
    pass.push_constants[0] = mode;
    scene.draw_and_report("mode " + std::to_string(mode), pass, kEdges);
  }
}

// Which components must be exported depends on the format, the write mask and the blend.
void blended_formats(Scene& scene, const std::string& type) {
  for (const VkFormat format :
       {VK_FORMAT_R8_UNORM, VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_SNORM, VK_FORMAT_R16G16B16A16_UNORM,
        VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_B8G8R8A8_UNORM}) {
    for (const VkBlendFactor factor : {VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_SRC_COLOR}) {
      Pass pass = scene.pass(kFullScreen,
                             joined({"layout(location = 0) out ", type, " result; void main() { result = ", type,
                                     "(noise(uint(gl_FragCoord.x + 8 * gl_FragCoord.y))); }"}),
                             {format, 8, 8});
      pass.clear_colour = {.float32 = {0.25, 0.5, 0.75, 0.5}};
      pass.blend = {VK_TRUE,
                    factor,
                    VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
                    VK_BLEND_OP_ADD,
                    VK_BLEND_FACTOR_ONE,
                    VK_BLEND_FACTOR_ZERO,
                    VK_BLEND_OP_ADD,
                    factor == VK_BLEND_FACTOR_SRC_ALPHA ? 0x5U : 0xbU};
      scene.draw(pass);
      Pass read = scene.pass(kFullScreen, R"(
        layout(binding = 0) uniform sampler2D source;
        layout(location = 0) out vec4 result;
        void main() { result = texelFetch(source, ivec2(gl_FragCoord.xy), 0); })",
                             {kFloats, 8, 8});
      read.resources = {scene.sampled(*pass.colours[0])};
      scene.draw_and_report("format " + std::to_string(format) + ", factor " + std::to_string(factor), read, {0.008});
    }
  }
}

void coverage_and_depth(Scene& scene) {
  const ImageSpec spec{.width = 16, .height = 16, .samples = VK_SAMPLE_COUNT_4_BIT};
  const VkDynamicState state = VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT;
  const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 1,
                                                 &state};
  for (const std::string outputs :
       {"", "gl_FragDepth = result.r;", "gl_SampleMask[0] = 7;", "gl_FragDepth = result.g; gl_SampleMask[0] = 13;"}) {
    for (const std::string mode : {"coverage", "and one", "and one, dynamic"}) {
      Pass pass = scene.pass(kFullScreen,
                             R"(
        layout(location = 0) out vec4 result;
        void main() {
          result = noise(uint(gl_FragCoord.x + 16 * gl_FragCoord.y));
          result.a = step(0.4, result.a);)" +
                                 outputs + "}",
                             spec);
      pass.depth_stencil =
          &scene.device.image({.format = VK_FORMAT_D32_SFLOAT, .width = 16, .height = 16, .samples = spec.samples});
      pass.clear_depth_stencil.depth = 0.7;
      pass.resolve = &scene.device.image({.width = 16, .height = 16});
      pass.multisample = {.alphaToCoverageEnable = VK_TRUE, .alphaToOneEnable = mode != "coverage"};
      // Without a sample mask, RADV's epilog puts the alpha in another channel than its whole shaders do.
      const bool suits_epilog = mode == "coverage" || outputs.find("gl_SampleMask") != std::string::npos;
      pass.from_libraries &= suits_epilog;
      if (mode.ends_with("dynamic")) {
        if (!suits_epilog) continue;
        pass.adjust_pipeline = [&](VkGraphicsPipelineCreateInfo& info) { info.pDynamicState = &dynamic; };
        pass.draw = [](VkCommandBuffer commands) {
          vkCmdSetAlphaToCoverageEnableEXT(commands, VK_TRUE);
          vkCmdDraw(commands, 3, 1, 0, 0);
        };
      }
      scene.draw(pass);
      Pass read = scene.pass(kFullScreen, R"(
        layout(binding = 0) uniform sampler2D source;
        layout(location = 0) out vec4 result;
        void main() { result = texelFetch(source, ivec2(gl_FragCoord.xy), 0); })",
                             {kFloats, 16, 16});
      read.resources = {scene.sampled(*pass.resolve)};
      scene.draw_and_report(joined({mode, ": ", outputs}), read, {0.008});
    }
  }
}

void generated_primitives(Scene& scene) {
  offscreen::Device& device = scene.device;
  VkQueryPool pool =
      device.create(vkCreateQueryPool, vkDestroyQueryPool,
                    {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, 1});
  vkResetQueryPool(device.handle(), pool, 0, 1);
  Pass pass = scene.pass(scattered("", "gl_Position.xy *= 0.05;"), kPassColour);
  pass.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  pass.draw = [&](VkCommandBuffer commands) {
    vkCmdDraw(commands, 9, 1, 0, 0);
    vkCmdBeginQuery(commands, pool, 0, 0);
    vkCmdDraw(commands, 203, 2, 0, 0);
    vkCmdEndQuery(commands, pool, 0);
  };
  scene.draw(pass);
  const Buffer count = device.buffer(std::vector<uint32_t>(1));
  device.submit([&](VkCommandBuffer commands) {
    vkCmdCopyQueryPoolResults(commands, pool, 0, 1, count.handle, 0, 4, VK_QUERY_RESULT_WAIT_BIT);
  });
  scene.report("count", count);
}

// Reads `source` as the input attachment of a render pass of its own.
void read_attachment(Scene& scene, Image& source, const Pass& reader) {
  offscreen::Device& device = scene.device;
  Image& target = *reader.colours[0];
  const auto describe = [](const Image& image) {
    return VkAttachmentDescription{.format = image.format,
                                   .samples = image.samples,
                                   .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                   .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
  };
  const VkAttachmentDescription attachments[] = {describe(source), describe(target)};
  const VkAttachmentReference input{0, VK_IMAGE_LAYOUT_GENERAL}, output{1, VK_IMAGE_LAYOUT_GENERAL};
  const VkSubpassDescription subpass{0, VK_PIPELINE_BIND_POINT_GRAPHICS, 1, &input, 1, &output};
  VkRenderPass render_pass =
      device.create(vkCreateRenderPass, vkDestroyRenderPass,
                    {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 2, attachments, 1, &subpass});
  const VkImageView views[] = {device.view(source, source.type, source.whole()),
                               device.view(target, target.type, target.whole())};
  VkFramebuffer framebuffer = device.create(
      vkCreateFramebuffer, vkDestroyFramebuffer,
      {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, render_pass, 2, views, target.width, target.height, 1});

  const Sets sets(device, {{{{0, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, {{.image = &source, .view = views[0]}}}}}});
  Pass pass = reader;
  pass.adjust_pipeline = [&](VkGraphicsPipelineCreateInfo& info) { info.renderPass = render_pass; };
  VkPipeline pipeline = offscreen::create_pipeline(device, pass, sets.layout());
  device.submit([&](VkCommandBuffer commands) {
    target.change_layout(commands, VK_IMAGE_LAYOUT_GENERAL);
    const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                      nullptr,
                                      render_pass,
                                      framebuffer,
                                      {{}, {target.width, target.height}}};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    sets.bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    pass.draw(commands);
    vkCmdEndRenderPass(commands);
  });
}

void input_attachments(Scene& scene) {
  for (const bool multisampled : {false, true}) {
    Pass first =
        scene.pass(scattered(), kPassColour, {.samples = multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT});
    first.draw = Scene::vertices(18);
    scene.draw(first);
    const std::string type = multisampled ? "subpassInputMS" : "subpassInput";
    const std::string read = multisampled ? "subpassLoad(source, int(gl_FragCoord.x) % 4)" : "subpassLoad(source)";
    const Pass second =
        scene.pass(kFullScreen,
                   joined({"layout(input_attachment_index = 0, binding = 0) uniform ", type,
                           " source; layout(location = 0) out vec4 result; void main() { result = ", read, "; }"}),
                   {.format = kFloats});
    read_attachment(scene, *first.colours[0], second);
    scene.report(type, *second.colours[0], {0.008, 0.004});
  }
}

void storage_texel_buffers(Scene& scene) {
  Pass pass = scene.pass(kFullScreen, R"(
    layout(binding = 0, rgba8ui) uniform uimageBuffer texels;
    layout(binding = 1, r32ui) uniform uimageBuffer counters;
    layout(location = 0) out uvec4 result;
    void main() {
      int x = int(gl_FragCoord.x), i = x + 8 * int(gl_FragCoord.y);
      result = uvec4(imageLoad(texels, i).yw, imageSize(texels), imageAtomicExchange(counters, 64 + i, i));
      imageStore(texels, i, uvec4(result.y, i, 0, 0));
      imageAtomicMax(counters, x, result.w);
      imageAtomicCompSwap(counters, 128 + i, imageLoad(counters, 128 + i).x + i % 2, 5);
    })",
                         {kUints, 8, 8});
  const Buffer buffers[] = {tame_bytes(scene, 256), tame_bytes(scene, 768)};
  for (const VkFormat format : {VK_FORMAT_R8G8B8A8_UINT, VK_FORMAT_R32_UINT}) {
    VkBufferView view = scene.device.create(vkCreateBufferView, vkDestroyBufferView,
                                            {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0,
                                             buffers[pass.resources.size()].handle, format, 0, VK_WHOLE_SIZE});
    pass.resources.push_back({.type = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, .texels = view});
  }
  scene.draw_and_report("loads", pass);
  scene.report("stores", buffers[0]);
  scene.report("atomics", buffers[1]);
}

void halves_between_stages(Scene& scene) {
  Pass pass = scene.pass(scattered(R"(
    layout(location = 0) in u16vec2 shorts_in;
    layout(location = 1) in f16vec3 halves_in;
    layout(location = 1) out f16vec3 halves;
    layout(location = 2) flat out i16vec2 shorts;)",
                                   "halves = halves_in; shorts = i16vec2(shorts_in);"),
                         R"(
    layout(location = 0) in vec4 colour;
    layout(location = 1) in f16vec3 halves;
    layout(location = 2) flat in i16vec2 shorts;
    layout(location = 0) out f16vec4 result;
    layout(location = 1) out i16vec4 whole;
    void main() { result = f16vec4(halves, colour.g); whole = shorts.xyyx; })",
                         {.format = kFloats});
  pass.colours.push_back(&scene.device.image({VK_FORMAT_R16G16B16A16_SINT}));
  pass.attributes = {{0, 0, VK_FORMAT_R16G16_UINT, 0}, {1, 0, VK_FORMAT_R8G8B8A8_UNORM, 4}};
  pass.bindings = {{0, 8}};
  pass.vertex_buffers = {scene.device.buffer(scene.random_bytes(256))};
  pass.draw = Scene::vertices(18);
  scene.draw_and_report("halves", pass, kEdges);
  scene.report("shorts", *pass.colours[1]);
}

void doubles_and_packed_floats(Scene& scene) {
  Pass pass = points(
      scene, "layout(location = 0) in dvec3 a; layout(location = 2) in double b; layout(location = 3) in vec4 c;",
      "vec4(a, b) + c");
  pass.attributes = {{0, 0, VK_FORMAT_R64G64B64_SFLOAT, 8},
                     {2, 0, VK_FORMAT_R64_SFLOAT, 0},
                     {3, 1, VK_FORMAT_B10G11R11_UFLOAT_PACK32, 0}};
  pass.bindings = {{0, 32}, {1, 4}};
  std::vector<double> doubles(48);
  for (size_t i = 0; i < doubles.size(); ++i) doubles[i] = 1.0 / static_cast<double>(i + 1);
  pass.vertex_buffers = {scene.device.buffer(doubles), scene.device.buffer(std::vector<uint32_t>(12, 0x7a1c03d5))};
  scene.draw_and_report("sum", pass, {1e-6});
}

void smooth_lines(Scene& scene) {
  for (const auto mode :
       {VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH_EXT, VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT}) {
    const VkPipelineRasterizationLineStateCreateInfoEXT lines{
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT, nullptr, mode};
    Pass pass = scene.pass(scattered(), kPassColour, {.format = kFloats});
    pass.assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
    pass.rasterisation.pNext = &lines;
    pass.draw = Scene::vertices(12);
    scene.draw_and_report("mode " + std::to_string(mode), pass, kEdges);
  }
}

// Undefined in Vulkan, but games rely on it and RADV provides it.
void derivatives_in_partial_quads(Scene& scene) {
  const Resource source = scene.sampled(
      scene.random_image({.width = 128, .height = 64, .levels = 8}),
      {.magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR, .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR});
  for (const std::string statements :
       {"if (r.x < 0.5) result = texture(source, uv);",
        "if (r.x < 0.5) terminateInvocation; result = texture(source, uv);",
        "if (r.x < 0.5) return; result = texture(source, vec2(uv.y, 0.3), 1.5);",
        "for (float x = r.x; x < 0.9; x += 0.4) result = 0.5 * result + texture(source, uv);",
        "if (r.x < 0.5) result = vec4(dFdxFine(uv.x), dFdyCoarse(uv.y), texture(source, uv).xy) * 16;"}) {
    Pass pass = scene.pass(kFullScreen,
                           R"(
      #extension GL_EXT_terminate_invocation : enable
      layout(binding = 0) uniform sampler2D source;
      layout(location = 0) in vec2 uv;
      layout(location = 0) out vec4 result;
      void main() { vec4 r = noise(uint(gl_FragCoord.x + 32 * gl_FragCoord.y)); result = r;)" +
                               statements + "}",
                           {.format = kFloats});
    pass.resources = {source};
    scene.draw_and_report(statements, pass, {0.01});
  }
}

}  // namespace

std::vector<SceneEntry> interface_scenes() {
  return {{"every_vertex_format", every_vertex_format},
          {"vertex_layouts", vertex_layouts},
          {"dynamic_states", dynamic_states},
          {"varyings", varyings},
          {"blended_floats", [](Scene& scene) { blended_formats(scene, "vec4"); }},
          {"coverage_and_depth", coverage_and_depth},
          {"generated_primitives", generated_primitives},
          {"input_attachments", input_attachments},
          {"storage_texel_buffers", storage_texel_buffers}};
}

std::vector<SceneEntry> radv_interface_scenes() {
  return {{"halves_between_stages", halves_between_stages},
          {"doubles_and_packed_floats", doubles_and_packed_floats},
          {"smooth_lines", smooth_lines},
          {"derivatives_in_partial_quads", derivatives_in_partial_quads},
          {"blended_halves", [](Scene& scene) { blended_formats(scene, "f16vec4"); }}};
}

}  // namespace vkgraft::test
