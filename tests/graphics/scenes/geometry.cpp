// From draw calls to interpolated values.
#include "tests/graphics/scenes/scene.h"

namespace vkgraft::test {
namespace {

constexpr Tolerance kLines{0.03, 0.04};  // Drivers may choose among several ways to draw them.
constexpr ImageSpec kTarget{.format = kFloats, .width = 45, .height = 37};

Pass with_depth(Scene& scene, Pass pass) {
  ImageSpec spec = *pass.colours[0];
  spec.format = VK_FORMAT_D32_SFLOAT;
  pass.depth_stencil = &scene.device.image(spec);
  return pass;
}

void topologies(Scene& scene) {
  const std::string fragment = R"(
    layout(location = 0) in vec4 colour;
    layout(location = 1) flat in uint provoking;
    layout(location = 0) out vec4 result;
    void main() { result = vec4(colour.rg, provoking, gl_PrimitiveID); })";
  Pass pass = scene.pass(scattered("layout(location = 1) out uint provoking;", "provoking = id;"), fragment, kTarget);
  pass.draw = Scene::vertices(14, 2);
  pass.rasterisation.cullMode = VK_CULL_MODE_BACK_BIT;
  for (int topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST; topology < VK_PRIMITIVE_TOPOLOGY_PATCH_LIST; ++topology) {
    pass.assembly.topology = static_cast<VkPrimitiveTopology>(topology);
    const bool is_lines = topology == 1 || topology == 2 || topology == 6 || topology == 7;
    scene.draw_and_report("topology " + std::to_string(topology), pass, is_lines ? kLines : kEdges);
  }
}

// Enough small triangles for several subgroups, so that RADV's shader culls and compacts them through LDS.
void many_triangles(Scene& scene) {
  Pass pass = with_depth(scene, scene.pass(scattered("", R"(
    gl_Position.xy = gl_Position.xy * 0.15 + (noise(id / 3 + 77).xy * 2.6 - 1.3) * w;)"),
                                           kPassColour, kTarget));
  pass.draw = Scene::vertices(900, 2);
  for (const VkCullModeFlags cull : {VK_CULL_MODE_NONE, VK_CULL_MODE_FRONT_BIT, VK_CULL_MODE_BACK_BIT}) {
    pass.rasterisation.cullMode = cull;
    scene.draw_and_report("cull mode " + std::to_string(cull), pass, {0.01, 0.004});
  }
}

void indexed_and_indirect(Scene& scene) {
  Pass pass = scene.pass(scattered("", "colour.ba = vec2(gl_DrawID, gl_BaseVertex + 100 * gl_BaseInstance);"),
                         kPassColour, kTarget);
  pass.assembly = {.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, .primitiveRestartEnable = VK_TRUE};
  const Buffer short_indices =
      scene.device.buffer(std::vector<uint16_t>{9, 4, 7, 1, 0xffff, 2, 3, 0xffff, 8, 5, 4, 6, 7});
  const Buffer long_indices = scene.device.buffer(std::vector<uint32_t>{0, 70000, 0xffff, 3, ~0u, 5, 6, 7});
  const Buffer indexed =
      scene.device.buffer(std::vector<VkDrawIndexedIndirectCommand>{{4, 2, 0, 3, 1}, {5, 1, 8, -2, 7}});
  const Buffer plain =
      scene.device.buffer(std::vector<VkDrawIndirectCommand>{{4, 1, 9, 2}, {3, 2, 1, 0}, {9, 1, 0, 0}});
  const Buffer two = scene.device.buffer(std::vector<uint32_t>{2});
  const auto report = [&](const char* label, const std::function<void(VkCommandBuffer)>& draw) {
    pass.draw = [&](VkCommandBuffer commands) {
      vkCmdBindIndexBuffer(commands, short_indices.handle, 0, VK_INDEX_TYPE_UINT16);
      draw(commands);
    };
    scene.draw_and_report(label, pass, kEdges);
  };
  report("16-bit indices", [&](VkCommandBuffer commands) { vkCmdDrawIndexed(commands, 12, 2, 1, 5, 3); });
  report("32-bit indices", [&](VkCommandBuffer commands) {
    vkCmdBindIndexBuffer(commands, long_indices.handle, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, 8, 1, 0, 0, 0);
  });
  report("indexed indirect", [&](VkCommandBuffer commands) {
    vkCmdDrawIndexedIndirect(commands, indexed.handle, 0, 2, sizeof(VkDrawIndexedIndirectCommand));
  });
  report("indirect count", [&](VkCommandBuffer commands) {
    vkCmdDrawIndirectCount(commands, plain.handle, 0, two.handle, 0, 3, sizeof(VkDrawIndirectCommand));
  });
}

void vertex_formats(Scene& scene) {
  const std::string vertex = R"(
    layout(location = 0) in vec4 a;
    layout(location = 1) in vec4 b;
    layout(location = 3) in ivec4 c;
    layout(location = 4) in uvec4 d;
    layout(location = 0) out vec4 colour;
    void main() {
      gl_Position = vec4((vec2(gl_VertexIndex, gl_InstanceIndex) + 0.5) / 4.0 - 1.0, 0, 1);
      gl_PointSize = 1;
      colour = mode == 0 ? a + 2.0 * b : vec4(c + 3 * ivec4(d));
    })";
  constexpr VkFormat kFormats[][4] = {
      {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R16G16_SNORM, VK_FORMAT_R8G8_SINT, VK_FORMAT_R16G16B16A16_UINT},
      {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R16G16B16_UNORM, VK_FORMAT_R16G16B16_SINT, VK_FORMAT_R8G8B8_UINT},
      {VK_FORMAT_A2B10G10R10_SNORM_PACK32, VK_FORMAT_R8G8B8_SSCALED, VK_FORMAT_R8_SINT,
       VK_FORMAT_A2B10G10R10_UINT_PACK32},
      {VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_FORMAT_R16_USCALED, VK_FORMAT_R8G8B8A8_SINT, VK_FORMAT_R16_UINT}};
  Pass pass = scene.pass(vertex, kPassColour, {.format = kFloats, .width = 8, .height = 8});
  pass.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  pass.draw = [](VkCommandBuffer commands) { vkCmdDraw(commands, 7, 6, 1, 2); };
  pass.vertex_buffers = {scene.device.buffer(scene.random_bytes(256)), scene.device.buffer(scene.random_bytes(256))};
  pass.bindings = {{0, 20, VK_VERTEX_INPUT_RATE_VERTEX}, {1, 28, VK_VERTEX_INPUT_RATE_INSTANCE}};
  for (const auto& formats : kFormats) {
    pass.attributes = {{0, 0, formats[0], 4}, {1, 1, formats[1], 2}, {3, 0, formats[2], 10}, {4, 1, formats[3], 12}};
    for (const uint32_t mode : {0, 1}) {
      pass.push_constants[0] = mode;
      scene.draw_and_report("format " + std::to_string(formats[2 * mode]), pass, {1e-6});
    }
  }
}

void interpolation(Scene& scene) {
  const std::string vertex =
      scattered(R"(
    layout(location = 1) noperspective out vec2 screen;
    layout(location = 1, component = 2) noperspective out float packed;
    layout(location = 5) flat out ivec2 whole;)",
                "screen = colour.ba; packed = colour.r; whole = ivec2(id, -id);"
                "gl_Position.xyz = vec3(gl_Position.xy * 0.7, place.z * w);" /* lavapipe cannot clip `screen`. */);
  Pass pass = scene.pass(vertex, R"(
    layout(location = 0) in vec4 colour;
    layout(location = 1) noperspective in vec2 screen;
    layout(location = 1, component = 2) noperspective in float packed;
    layout(location = 5) flat in ivec2 whole;
    layout(location = 0) out vec4 result;
    void main() {
      if (mode == 0) result = vec4(screen, packed, whole.x + 3 * whole.y);
      if (mode == 1) result = gl_FragCoord;
      if (mode == 2) result = vec4(dFdxFine(colour.r), dFdyFine(colour.g), fwidth(screen.x), gl_FrontFacing);
      if (mode == 3) result = vec4(interpolateAtOffset(screen, vec2(0.25, -0.375)), interpolateAtCentroid(colour).rg);
    })",
                         kTarget);
  pass.draw = Scene::vertices(24);
  for (uint32_t mode = 0; mode < 4; ++mode) {
    pass.push_constants[0] = mode;
    scene.draw_and_report("mode " + std::to_string(mode), pass, kEdges);
  }
}

void clipping(Scene& scene) {
  Pass behind = scene.pass(scattered("", "gl_Position.w -= 0.9; gl_Position.z *= 0.2;"), kPassColour, kTarget);
  behind.draw = Scene::vertices(21);
  scene.draw_and_report("behind the eye", behind, kEdges);

  Pass distances = scene.pass(scattered("out float gl_ClipDistance[5]; out float gl_CullDistance[2];", R"(
      for (int i = 0; i < 5; ++i) gl_ClipDistance[i] = noise(id * 8 + i).x - 0.2;
      for (int i = 0; i < 2; ++i) gl_CullDistance[i] = noise(id * 8 + i).y - 0.6;)"),
                              R"(
    in float gl_ClipDistance[5];
    layout(location = 0) in vec4 colour;
    layout(location = 0) out vec4 result;
    void main() { result = vec4(colour.rg, gl_ClipDistance[1], gl_ClipDistance[4]); })",
                              kTarget);
  distances.draw = Scene::vertices(60);
  scene.draw_and_report("distances", distances, kEdges);

  Pass clamped = with_depth(scene, scene.pass(scattered(), kPassColour, kTarget));
  clamped.rasterisation.depthClampEnable = VK_TRUE;
  clamped.viewports = {{4, 34, 37, -30, 0.75, 0.25}};
  clamped.scissors = {{{7, 1}, {29, 30}}};
  clamped.draw = Scene::vertices(30);
  scene.draw_and_report("clamped depth", clamped, kEdges);
  scene.report("its depths", *clamped.depth_stencil, kEdges);
}

void points_and_lines(Scene& scene) {
  Pass points = scene.pass(scattered("", "gl_Position.xy *= 0.8; gl_PointSize = 1 + id % 7;"), R"(
    layout(location = 0) in vec4 colour;
    layout(location = 0) out vec4 result;
    void main() { result = vec4(colour.rg, gl_PointCoord); })",
                           kTarget);
  points.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  points.draw = Scene::vertices(50);
  scene.draw_and_report("points", points, {0.005, 0.004});

  Pass lines = scene.pass(scattered("", "gl_Position.xy *= 0.7; gl_Position.z = 0;"), kPassColour, kTarget);
  lines.rasterisation.polygonMode = VK_POLYGON_MODE_LINE;
  lines.draw = Scene::vertices(9);
  scene.draw_and_report("wire frame", lines, kLines);
  lines.assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  lines.rasterisation.lineWidth = 3;
  scene.draw_and_report("wide lines", lines, kLines);
}

void layers_and_viewports(Scene& scene) {
  const ImageSpec layered{.format = kFloats, .width = 24, .height = 20, .layers = 3};
  Pass pass = scene.pass(scattered("", "gl_Layer = int(id / 3 % 3); gl_ViewportIndex = int(id / 3 % 2);"), R"(
    layout(location = 0) in vec4 colour;
    layout(location = 0) out vec4 result;
    void main() { result = vec4(colour.rg, gl_Layer, gl_ViewportIndex); })",
                         layered);
  pass.from_libraries = false;  // RADV 25.0 leaves gl_Layer undefined in a fragment shader library.
  pass.viewports = {{0, 0, 14, 20, 0, 1}, {10, 4, 14, 12, 0, 1}};
  pass.draw = Scene::vertices(36);
  scene.draw_and_report("from the shader", pass, {0.005, 0.004});

  Pass views = scene.pass(scattered("", "gl_Position.x += 0.25 * gl_ViewIndex;"), R"(
    layout(location = 0) in vec4 colour;
    layout(location = 0) out vec4 result;
    void main() { result = vec4(colour.rgb, gl_ViewIndex); })",
                          layered);
  views.view_mask = 7;
  views.draw = Scene::vertices(12);
  scene.draw_and_report("multiview", views, {0.005, 0.004});
}

void queries(Scene& scene) {
  offscreen::Device& device = scene.device;
  VkQueryPool occlusion =
      device.create(vkCreateQueryPool, vkDestroyQueryPool,
                    {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_OCCLUSION, 1});
  VkQueryPool statistics =
      device.create(vkCreateQueryPool, vkDestroyQueryPool,
                    {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1,
                     VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |
                         VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT |
                         VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT});
  for (VkQueryPool pool : {occlusion, statistics}) vkResetQueryPool(device.handle(), pool, 0, 1);
  Pass pass = with_depth(scene, scene.pass(kFullScreen, R"(
    layout(location = 0) out vec4 result;
    void main() { result = noise(uint(gl_FragCoord.x + 64 * gl_FragCoord.y)); if (result.x < 0.3) discard; })"));
  pass.draw = [&](VkCommandBuffer commands) {
    vkCmdBeginQuery(commands, occlusion, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    vkCmdBeginQuery(commands, statistics, 0, 0);
    vkCmdDraw(commands, 3, 2, 0, 0);
    for (VkQueryPool pool : {occlusion, statistics}) vkCmdEndQuery(commands, pool, 0);
  };
  scene.draw(pass);
  const Buffer counts = device.buffer(std::vector<uint32_t>(4));
  device.submit([&](VkCommandBuffer commands) {
    vkCmdCopyQueryPoolResults(commands, occlusion, 0, 1, counts.handle, 0, 4, VK_QUERY_RESULT_WAIT_BIT);
    vkCmdCopyQueryPoolResults(commands, statistics, 0, 1, counts.handle, 4, 12, VK_QUERY_RESULT_WAIT_BIT);
  });
  scene.report("counts", counts);
}

}  // namespace

std::vector<SceneEntry> geometry_scenes() {
  return {{"topologies", topologies},
          {"many_triangles", many_triangles},
          {"indexed_and_indirect", indexed_and_indirect},
          {"vertex_formats", vertex_formats},
          {"interpolation", interpolation},
          {"clipping", clipping},
          {"points_and_lines", points_and_lines},
          {"layers_and_viewports", layers_and_viewports},
          {"queries", queries}};
}

}  // namespace vkgraft::test
