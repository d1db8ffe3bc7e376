// Shaders of the kinds that other compilers have got wrong in shipped games.
#include "tests/graphics/scenes/scene.h"

namespace vkgraft::test {
namespace {

// A depth pass, then a pass that tests for equal depth, from a shader that also uses the position's product.
void invariance(Scene& scene) {
  const auto vertex = [](const std::string& colour) {
    return R"(
      invariant gl_Position;
      layout(location = 0) out vec4 colour;
      void main() {
        vec4 a = noise(gl_VertexIndex) * 1.37, b = noise(gl_VertexIndex + 40 + mode) * 0.71;
        vec4 product = a * b;
        gl_Position = product + vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 16.0 - 4.0, 0.013, 1.07);
        colour = )" + colour + ";}";
  };
  Pass first = scene.pass(vertex("vec4(0)"), kPassColour);
  Pass second = scene.pass(vertex("product + 1.0"), kPassColour);
  first.depth_stencil = second.depth_stencil = &scene.device.image({VK_FORMAT_D32_SFLOAT});
  second.colours = first.colours;
  second.clears = false;
  second.tests.depthCompareOp = VK_COMPARE_OP_EQUAL;
  for (uint32_t mode = 0; mode < 8; ++mode) {
    first.push_constants[0] = second.push_constants[0] = mode;
    scene.draw(first);
    scene.draw_and_report("position " + std::to_string(mode), second);
  }
}

// A divergent branch that ends with no lane, then an image instruction with scattered address registers.
void exec_before_image(Scene& scene) {
  Pass pass = scene.pass(kFullScreen, R"(
    layout(binding = 0) uniform sampler3D source;
    layout(location = 0) out vec4 result;
    void main() {
      ivec2 p = ivec2(gl_FragCoord.xy);
      vec4 a = noise(p.x), b = noise(p.y), c = noise(p.x + p.y);
      result = a + b + c;
      if (a.x > 2.0 - mode) result = textureGrad(source, a.xyz, b.xyz, c.xyz);
      else result += textureGrad(source, vec3(c.z, a.y, b.x) + 0.003, vec3(b.w, c.x, a.z), vec3(a.w, c.y, b.z));
    })", {.format = kFloats});
  pass.resources = {scene.sampled(scene.random_image({.width = 4, .height = 4, .depth = 4, .type = VK_IMAGE_VIEW_TYPE_3D}))};
  scene.draw_and_report("result", pass, {1e-6});
}

// Demotes part of each quad, then whole quads, then every lane, and goes on to derivatives, quad reads and stores.
void demotion(Scene& scene) {
  Pass pass = scene.pass(kFullScreen, R"(
    layout(binding = 0) buffer Stores { uint stores[]; };
    layout(binding = 1) uniform sampler2D source;
    layout(location = 0) out uvec4 result;
    void main() {
      ivec2 p = ivec2(gl_FragCoord.xy);
      uint index = p.x + 32 * p.y, value = index * index % 251;
      if (mode == 0 ? (p.x + p.y / 3) % 3 == 0 : mode == 1 ? (p.x / 2 + p.y / 2) % 2 == 0 : p.x >= 0) {
        value += 7;
        demote;
      }
      value += stores[1024 + index % 4];
      result = uvec4(dFdxFine(float(value)) + 999, dFdyFine(float(value)) + 999, subgroupQuadSwapDiagonal(value),
                     texture(source, gl_FragCoord.xy / 8.0 + 0.03).x * 255.0 + 0.5);
      stores[index] = value;
      atomicAdd(stores[1028], 1);
    })", {.format = kUints});
  const Resource source = scene.sampled(scene.random_image({.width = 16, .height = 16, .levels = 3}));
  pass.scissors = {{{1, 3}, {28, 26}}};
  for (uint32_t mode = 0; mode < 3; ++mode) {
    const Buffer stores = scene.device.buffer(std::vector<uint32_t>(1029, 5));
    pass.resources = {{.buffer = stores.handle}, source};
    pass.push_constants[0] = mode;
    scene.draw_and_report("colours " + std::to_string(mode), pass);
    scene.report("stores " + std::to_string(mode), stores);
  }
}

// The loop ends for a helper lane only because it knows that it is one.
void helper_query(Scene& scene) {
  Pass pass = scene.pass(kFullScreen, R"(
    layout(location = 0) out uvec4 result;
    void main() {
      ivec2 p = ivec2(gl_FragCoord.xy);
      float before = float(helperInvocationEXT());
      if (noise(p.x + 32 * p.y).x < 0.3) demote;
      uint turns = 0;
      while (!helperInvocationEXT() && turns < p.x % 5) ++turns;
      float after = float(helperInvocationEXT());
      result = uvec4(dFdxFine(before) + 1, dFdyFine(after) + 1, dFdxFine(after) + 1, dFdxFine(float(turns)) + 9);
    })", {.format = kUints});
  pass.scissors = {{{1, 1}, {30, 30}}};
  scene.draw_and_report("result", pass);
}

}  // namespace

std::vector<SceneEntry> miscompile_scenes() { return {{"invariance", invariance}, {"exec_before_image", exec_before_image}}; }

std::vector<SceneEntry> helper_lane_scenes() { return {{"demotion", demotion}, {"helper_query", helper_query}}; }

}  // namespace vkgraft::test
