// Shaders of the kinds that other compilers have got wrong in shipped games.
#include <dlfcn.h>

#include <bit>
#include <stdexcept>

#include "simulator/control.h"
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
        colour = )" +
           colour + ";}";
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

// The bits of the positions that a pass exports. Only the simulator can tell them.
std::vector<uint32_t> exported_positions(Scene& scene, const Pass& pass) {
  const auto observe =
      reinterpret_cast<simulator::ObservePrimitivesFunction>(dlsym(RTLD_DEFAULT, simulator::kObservePrimitivesSymbol));
  if (observe == nullptr) throw std::runtime_error("this scene needs the simulator");
  std::vector<uint32_t> words;
  observe(
      [](void* user, simulator::ExportedVertex* point, uint32_t /*count*/) {
        for (const float value : point->position)
          static_cast<std::vector<uint32_t>*>(user)->push_back(std::bit_cast<uint32_t>(value));
      },
      &words);
  scene.draw(pass);
  observe(nullptr, nullptr);
  return words;
}

// A game may draw one pass with our code and the next with the driver's, so these must match ACO's to the bit.
void invariant_positions(Scene& scene) {
  for (const std::string position : {"a * b + c",
                                     "a * b - c * d",
                                     "fma(a, b, c)",
                                     "m * a",
                                     "a * m",
                                     "m * n * vec4(a.xyz, 1)",
                                     "m * (n * a)",
                                     "(m * a.x + n * a.y) * vec4(b.xyz, 1)",
                                     "vec4(mat3(m) * a.xyz + b.xyz, 1)",
                                     "vec4(dot(a, b), dot(a.xyz, c.xyz), dot(a.xy, d.xy), 1)",
                                     "a + b + c + d",
                                     "a * 0.3 + 0.7 + b * 3.0 * 1.1",
                                     "mix(a, b, c)",
                                     "mix(a, b, 0.3)",
                                     "a / b",
                                     "a / 3.0",
                                     "a / b.w + c",
                                     "vec4(normalize(a.xyz), length(b))",
                                     "vec4(cross(a.xyz, b.xyz), distance(c, d))",
                                     "sin(a) * b + cos(c)",
                                     "smoothstep(a - 1.0, b + 1.0, c)",
                                     "vec4(reflect(a.xyz, b.xyz), pow(c.x, d.x))",
                                     "mod(a * 7.0, b)",
                                     "vec4(inverse(mat3(m)) * a.xyz, determinant(n))",
                                     "clamp(a * b + c, 0.0, 1.0) * exp(d)",
                                     "vec4(asin(a.xy * 1.8 - 1.08), acos(b.xy * 1.8 - 1.08))",
                                     "vec4(atan(a.xy * 6.0 - 3.0), tanh(b.xy * 24.0 - 13.0))",
                                     "atan(a - 0.6, b - 0.6)",
                                     "vec4(asin(float16_t(a.x - 0.5)), acos(float16_t(a.y - 0.5)), c.xy)",
                                     "vec4(atan(float16_t(b.x * 4.0)), tanh(float16_t(b.y)), c.xy)",
                                     "vec4(atan(f16vec2(a.xy - 0.6), f16vec2(b.xy - 0.6)), tan(c.x), sinh(c.y))",
                                     "vec4(cosh(a.x), asinh(a.y), acosh(a.z + 1.0), atanh(a.w - 0.5))",
                                     "vec4(refract(a.xyz, b.xyz, c.x), log(d.x))",
                                     "faceforward(a, b - 0.6, c) * inversesqrt(d) + sqrt(b) * sign(c - 0.5)"}) {
    std::vector<uint32_t> alone;
    // The second shader also uses parts of the position for something else.
    for (const char* colour : {"vec4(0)", "a * b + m * a + c * d"}) {
      Pass pass = scene.pass(R"(
        invariant gl_Position;
        layout(binding = 0) readonly buffer Inputs { mat4 m, n; vec4 values[]; };
        layout(location = 0) out vec4 colour;
        void main() {
          vec4 a = values[gl_VertexIndex], b = values[gl_VertexIndex + 1], c = values[gl_VertexIndex + 2], d = values[gl_VertexIndex + 3];
          gl_PointSize = 1;
          gl_Position = )" + position +
                                 "; colour = " + colour + ";}",
                             kPassColour, {.width = 2, .height = 2});
      std::vector<float> inputs;
      for (std::mt19937 random; inputs.size() < 256;) inputs.push_back(static_cast<float>(random()) * 0x1p-32f + 0.1f);
      pass.resources = {{.buffer = scene.device.buffer(inputs).handle}};
      pass.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
      pass.clears = false;
      pass.draw = Scene::vertices(48);
      const std::vector<uint32_t> words = exported_positions(scene, pass);
      if (!alone.empty() && words != alone) throw std::runtime_error("other outputs change the position " + position);
      alone = words;
    }
    scene.report(position, scene.device.buffer(alone));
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
    })",
                         {.format = kFloats});
  pass.resources = {
      scene.sampled(scene.random_image({.width = 4, .height = 4, .depth = 4, .type = VK_IMAGE_VIEW_TYPE_3D}))};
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
      stores[1029 + atomicAdd(stores[1029], 1)] = 1;
      atomicAdd(stores[1028], value);
    })",
                         {.format = kUints});
  const Resource source = scene.sampled(scene.random_image({.width = 16, .height = 16, .levels = 3}));
  pass.scissors = {{{1, 3}, {28, 26}}};
  for (uint32_t mode = 0; mode < 3; ++mode) {
    const Buffer stores = scene.device.buffer(std::vector<uint32_t>(2048, 5));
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
    })",
                         {.format = kUints});
  pass.scissors = {{{1, 1}, {30, 30}}};
  scene.draw_and_report("result", pass);
}

}  // namespace

std::vector<SceneEntry> miscompile_scenes() {
  return {{"invariance", invariance}, {"exec_before_image", exec_before_image}};
}

std::vector<SceneEntry> simulator_scenes() { return {{"invariant_positions", invariant_positions}}; }

std::vector<SceneEntry> helper_lane_scenes() { return {{"demotion", demotion}, {"helper_query", helper_query}}; }

}  // namespace vkgraft::test
