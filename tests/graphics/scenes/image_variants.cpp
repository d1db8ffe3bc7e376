// Every combination of an image instruction's operands, beyond what lavapipe computes precisely or supports.
#include "tests/graphics/scenes/scene.h"

namespace vkgraft::test {
namespace {

// The two compilers may round a coordinate differently.
constexpr Tolerance kFilteredVariant{0.005, 0.004};

// Each row of the target takes one expression, which may use `uv` and the random vector `r`.
void sample_in_rows(Scene& scene, const std::string& type, const ImageSpec& spec,
                    const std::vector<std::string>& rows) {
  std::string statements;
  for (size_t i = 0; i < rows.size(); ++i) {
    statements += "value = vec4(" + rows[i] + "); if (p.y / 2 == " + std::to_string(i) + ") result = value;";
  }
  Pass pass = scene.pass(kFullScreen,
                         R"(
    #extension GL_ARB_sparse_texture_clamp : enable
    layout(binding = 0) uniform )" +
                             type + R"( t;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 result;
    void main() {
      ivec2 p = ivec2(gl_FragCoord.xy);
      vec4 r = noise(p.x + 64 * p.y) + 0.0013, value;
      result = vec4(0);)" + statements +
                             "}",
                         {.format = kFloats, .width = 16, .height = static_cast<uint32_t>(2 * rows.size())});
  pass.resources = {scene.sampled(scene.random_image(spec), {.magFilter = VK_FILTER_LINEAR,
                                                             .minFilter = VK_FILTER_LINEAR,
                                                             .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                                             .compareEnable = type.ends_with("Shadow"),
                                                             .compareOp = VK_COMPARE_OP_LESS})};
  scene.draw_and_report(type, pass, kFilteredVariant);
}

// `at` is the coordinate, `change` a gradient and `offset` a constant offset; the last is empty for cubes.
std::vector<std::string> variants(const std::string& at, const std::string& change, const std::string& offset) {
  std::vector<std::string> rows;
  const std::string gradients = ", " + change + " * r.x, " + change + " * -r.y";
  for (const bool shifted : {false, true}) {
    if (shifted && offset.empty()) continue;
    const auto call = [&](const std::string& name, const std::string& before, const std::string& after,
                          const std::string& suffix = "") {
      rows.push_back(joined(
          {name, shifted ? "Offset" : "", suffix, "(t, ", at, before, shifted ? ", " + offset : "", after, ")"}));
    };
    call("texture", "", "");
    call("texture", "", ", r.z * 2");
    call("texture", "", ", r.w * 3", "ClampARB");
    call("texture", "", ", r.w * 3, r.z * 2", "ClampARB");
    call("textureGrad", gradients, "");
    call("textureGrad", gradients, ", r.w * 3", "ClampARB");
    call("textureLod", ", r.z * 4", "");
    call("textureLod", ", 0", "");
  }
  return rows;
}

void sampling_variants(Scene& scene) {
  const ImageSpec flat{.width = 32, .height = 24, .levels = 5};
  ImageSpec depth = flat;
  depth.format = VK_FORMAT_D32_SFLOAT;
  sample_in_rows(scene, "sampler2D", flat, variants("uv", "vec2(0.2, 0.1)", "ivec2(-2, 3)"));
  sample_in_rows(scene, "sampler2DShadow", depth, variants("vec3(uv, r.x)", "vec2(0.2, 0.1)", "ivec2(1, -1)"));
  sample_in_rows(scene, "sampler1D", {.width = 32, .height = 1, .levels = 5, .type = VK_IMAGE_VIEW_TYPE_1D},
                 variants("uv.x", "0.2", "3"));
  sample_in_rows(scene, "sampler2DArray",
                 {.width = 32, .height = 8, .layers = 4, .levels = 5, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY},
                 variants("vec3(uv, p.x * 0.25 - 0.5)", "vec2(0.2, 0.1)", "ivec2(0, -8)"));
  sample_in_rows(scene, "sampler3D", {.width = 16, .height = 8, .depth = 8, .levels = 4, .type = VK_IMAGE_VIEW_TYPE_3D},
                 variants("uv.xyx", "vec3(0.2, 0.1, 0.3)", "ivec3(7, 0, -1)"));

  // RADV gives a gradient's outward part the wrong sign, so these lie across the direction's major axis.
  const ImageSpec cubes{.width = 16, .height = 16, .layers = 12, .levels = 5, .type = VK_IMAGE_VIEW_TYPE_CUBE_ARRAY};
  std::vector<std::string> rows;
  for (const std::string axes : {"xyz", "zxy", "yzx"}) {
    const std::string at = "vec4((vec3(uv - 0.4, 1) * (p.x < 8 ? 1 : -1))." + axes + ", r.y * 1.4)";
    for (const std::string& row : variants(at, "vec3(0.3, -0.2, 0)." + axes, "")) rows.push_back(row);
  }
  sample_in_rows(scene, "samplerCubeArray", cubes, rows);
}

void stored_samples(Scene& scene) {
  Pass pass = scene.pass(kFullScreen, R"(
    layout(binding = 0, rgba8ui) uniform uimage2DMSArray samples;
    layout(location = 0) out uvec4 result;
    void main() {
      ivec3 p = ivec3(gl_FragCoord.xy, int(gl_FragCoord.x) % 2);
      if (mode == 0) for (int i = 0; i < 4; ++i) imageStore(samples, p, i, uvec4(256 * noise(p.x + 8 * p.y + 64 * i)));
      result = mode == 0 ? uvec4(imageSize(samples), imageSamples(samples)) : imageLoad(samples, p, p.y % 4);
    })",
                         {kUints, 8, 8});
  pass.resources = {scene.storage(scene.device.image({.format = VK_FORMAT_R8G8B8A8_UINT,
                                                      .width = 8,
                                                      .height = 8,
                                                      .layers = 2,
                                                      .samples = VK_SAMPLE_COUNT_4_BIT,
                                                      .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                                      .storage = true}))};
  scene.draw_and_report("sizes", pass);
  pass.push_constants[0] = 1;
  scene.draw_and_report("samples", pass);
}

void half_texels(Scene& scene) {
  sample_in_rows(scene, "sampler2D", {.width = 16, .height = 8, .levels = 3},
                 {"f16vec4(texture(t, uv))", "f16vec3(textureLod(t, uv, r.x).gba), 1",
                  "f16vec4(textureGather(t, uv, 2))", "float16_t(texelFetch(t, p % 8, 0).b)",
                  "f16vec2(texture(t, uv.yx).ra), 0, 1", "f16vec2(texture(t, r.xy).rg), texture(t, r.xy).ba"});

  Pass pass = scene.pass(kFullScreen, R"(
    layout(binding = 0, rgba32f) uniform image2D texels;
    layout(location = 0) out vec4 result;
    void main() {
      ivec2 p = ivec2(gl_FragCoord.xy);
      f16vec4 h = f16vec4(floor(noise(p.x + 8 * p.y) * 64));
      if (p.y < 2) imageStore(texels, p, vec4(h));
      else if (p.y < 4) imageStore(texels, p, vec4(h.zyx, 0));
      else if (p.y < 6) imageStore(texels, p, vec4(h.w, 0.5, h.x, 1));
      else imageStore(texels, p, vec4(h.x, 0.1, 1e6, h.y));
      result = vec4(h);
    })",
                         {kFloats, 8, 8});
  Image& texels = scene.device.image({.format = kFloats, .width = 8, .height = 8, .storage = true});
  pass.resources = {scene.storage(texels)};
  scene.draw_and_report("halves", pass);
  scene.report("texels", texels);
}

void wide_texels(Scene& scene) {
  Pass pass = scene.pass(kFullScreen, R"(
    #extension GL_EXT_shader_image_int64 : enable
    layout(binding = 0, r64ui) uniform u64image2D wide;
    layout(location = 0) out uvec4 result;
    void main() {
      ivec2 p = ivec2(gl_FragCoord.xy);
      uint64_t old = imageLoad(wide, p).x, value = old * 0x9e3779b97f4a7c15ul;
      if (p.y < 2) imageStore(wide, p, u64vec4(value));
      else if (p.y < 4) value = imageAtomicMax(wide, p, value);
      else if (p.y < 6) value = imageAtomicAdd(wide, p, value);
      else value = imageAtomicCompSwap(wide, p, old + p.x % 2, value);
      result = uvec4(old, old >> 32, value, value >> 32);
    })",
                         {kUints, 8, 8});
  Image& wide = scene.random_image({.format = VK_FORMAT_R64_UINT, .width = 8, .height = 8, .storage = true});
  pass.resources = {scene.storage(wide)};
  scene.draw_and_report("results", pass);
  scene.report("texels", wide);
}

}  // namespace

std::vector<SceneEntry> radv_image_scenes() {
  return {{"sampling_variants", sampling_variants},
          {"stored_samples", stored_samples},
          {"half_texels", half_texels},
          {"wide_texels", wide_texels}};
}

}  // namespace vkgraft::test
