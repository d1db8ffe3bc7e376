// Sampling, fetching and storing.
#include "tests/graphics/scenes/scene.h"

namespace vkgraft::test {
namespace {

constexpr Tolerance kExact{1e-6};
constexpr Tolerance kFiltered{0.008, 0.002};
constexpr Tolerance kComputedLod{0.06, 0.01};  // lavapipe approximates the logarithm.

constexpr VkSamplerCreateInfo kTrilinear{
    .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR, .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR};
constexpr ImageSpec kMipmapped{.width = 21, .height = 13, .levels = 5};

struct Lookup {
  const char* expression;
  Tolerance tolerance;
};

// Each expression may use the `source`, `uv`, the pixel `p`, and the random vectors `r`, from 0 to 1, and `s`, from
// -1.5 to 2.5. The random values avoid the edges of texels.
void look_up(Scene& scene, const std::string& label, const std::string& type, const Resource& source,
             std::initializer_list<Lookup> lookups, uint32_t size = 16) {
  std::string cases;
  uint32_t mode = 0;
  for (const Lookup& lookup : lookups) {
    cases += "if (mode == " + std::to_string(mode++) + ") result = vec4(" + lookup.expression + ");\n";
  }
  Pass pass = scene.pass(kFullScreen, "layout(binding = 0) uniform " + type + R"( source;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 result;
    void main() {
      ivec2 p = ivec2(gl_FragCoord.xy);
      vec4 r = noise(p.x + 64 * p.y) + 0.0013, s = noise(p.x + 64 * p.y + 9999) * 4.0 - 1.4937;
      result = vec4(0);
    )" + cases + "}",
                         {.format = kFloats, .width = size, .height = size});
  pass.resources = {source};
  pass.push_constants[0] = 0;
  for (const Lookup& lookup : lookups) {
    scene.draw_and_report(label + " " + lookup.expression, pass, lookup.tolerance);
    ++pass.push_constants[0];
  }
}

void formats(Scene& scene) {
  for (const VkFormat format :
       {VK_FORMAT_R8_SNORM, VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_B8G8R8A8_UNORM,
        VK_FORMAT_B4G4R4A4_UNORM_PACK16, VK_FORMAT_B5G6R5_UNORM_PACK16, VK_FORMAT_R5G5B5A1_UNORM_PACK16,
        VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R16G16B16A16_UNORM,
        VK_FORMAT_B10G11R11_UFLOAT_PACK32, VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, VK_FORMAT_D16_UNORM}) {
    look_up(scene, "format " + std::to_string(format), "sampler2D", scene.sampled(scene.random_image({format, 16, 16})),
            {{"texelFetch(source, p, 0)", {format == VK_FORMAT_R8G8B8A8_SRGB ? 0.003 : 1e-6}}});
  }
}

void compressed_formats(Scene& scene) {
  for (int format = VK_FORMAT_BC1_RGB_UNORM_BLOCK; format <= VK_FORMAT_BC7_SRGB_BLOCK; ++format) {
    // The older formats leave the precision of their interpolation open.
    const bool is_exact = format >= VK_FORMAT_BC6H_UFLOAT_BLOCK && format <= VK_FORMAT_BC7_UNORM_BLOCK;
    const uint32_t size = is_exact ? 96 : 16;
    look_up(scene, "format " + std::to_string(format), "sampler2D",
            scene.sampled(scene.random_image({static_cast<VkFormat>(format), size, size})),
            {{"texelFetch(source, p, 0)", {is_exact ? 1e-6 : 0.02}}}, size);
  }
}

void wrapping(Scene& scene) {
  Image& image = scene.random_image({.format = VK_FORMAT_B8G8R8A8_UNORM, .width = 5, .height = 3});
  const VkSamplerCustomBorderColorCreateInfoEXT custom{VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT,
                                                       nullptr,
                                                       {.float32 = {0.2f, 0.4f, 0.6f, 0.8f}},
                                                       image.format};
  for (int i = 0; i < 10; ++i) {
    const VkFilter filter = i < 5 ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    const VkSamplerCreateInfo sampler{.pNext = i < 5 ? &custom : nullptr,
                                      .magFilter = filter,
                                      .minFilter = filter,
                                      .addressModeU = static_cast<VkSamplerAddressMode>(i % 5),
                                      .addressModeV = static_cast<VkSamplerAddressMode>((i + 1) % 5),
                                      .borderColor = i < 5        ? VK_BORDER_COLOR_FLOAT_CUSTOM_EXT
                                                     : i % 2 == 0 ? VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE
                                                                  : VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK};
    look_up(
        scene, "sampler " + std::to_string(i), "sampler2D", scene.sampled(image, sampler),
        {{"textureLod(source, s.xy, 0)", kFiltered}, {"textureLodOffset(source, s.xy, 0, ivec2(-3, 2))", kFiltered}});
  }
  const VkSamplerCreateInfo unnormalised{.magFilter = VK_FILTER_LINEAR,
                                         .minFilter = VK_FILTER_LINEAR,
                                         .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                         .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                                         .unnormalizedCoordinates = VK_TRUE};
  look_up(scene, "unnormalised", "sampler2D", scene.sampled(image, unnormalised),
          {{"textureLod(source, s.xy * 2, 0)", kFiltered}});
}

void levels(Scene& scene) {
  Image& image = scene.random_image(kMipmapped);
  VkSamplerCreateInfo limited = kTrilinear;
  limited.mipLodBias = 0.5;
  limited.minLod = 0.75;
  limited.maxLod = 2.5;
  const VkComponentMapping swizzle{VK_COMPONENT_SWIZZLE_B, VK_COMPONENT_SWIZZLE_ONE, VK_COMPONENT_SWIZZLE_R,
                                   VK_COMPONENT_SWIZZLE_G};
  int number = 0;
  for (const Resource& source : {scene.sampled(image, kTrilinear), scene.sampled(image, limited, swizzle),
                                 scene.sampled(image, {.magFilter = VK_FILTER_LINEAR})}) {
    look_up(scene, "sampler " + std::to_string(number++), "sampler2D", source,
            {{"textureLod(source, s.xy, r.x * 6 - 1)", kFiltered},
             {"texture(source, uv * 3.1 + 0.01)", kComputedLod},
             {"texture(source, uv * 1.55 + 0.01, floor(r.x * 4) - 1)", kComputedLod},
             {"textureProjOffset(source, vec3(uv * 3.1 + 0.01, 0.5), ivec2(1, -2))", kComputedLod},
             {"textureGrad(source, s.xy, vec2(exp2(floor(r.x * 4)) / 21, 0), vec2(0, 0.01))", kComputedLod},
             {"textureQueryLod(source, uv * 3.1), textureQueryLevels(source), 0", kComputedLod},
             {"texelFetch(source, p % max(textureSize(source, 0) >> p.x % 5, 1), p.x % 5)", kExact}});
  }
}

void gathering(Scene& scene) {
  look_up(scene, "colour", "sampler2D", scene.sampled(scene.random_image(kMipmapped)),
          {{"textureGather(source, s.xy, 2)", {1e-6, 0.01}},
           {"textureGatherOffset(source, s.xy, p - 8, 1)", {1e-6, 0.01}},
           {"textureGatherOffsets(source, s.xy, ivec2[](ivec2(1, 2), ivec2(-3, 0), ivec2(4, -4), ivec2(0)))",
            {1e-6, 0.01}}});
  look_up(scene, "integer", "isampler2D", scene.sampled(scene.random_image({VK_FORMAT_R8G8_SINT, 7, 9})),
          {{"textureGather(source, s.xy, 1)", {0, 0.01}}, {"texture(source, s.xy)", {0, 0.01}}});
}

void comparison(Scene& scene) {
  VkSamplerCreateInfo sampler = kTrilinear;
  sampler.compareEnable = VK_TRUE;
  for (const VkFormat format : {VK_FORMAT_D16_UNORM, VK_FORMAT_D32_SFLOAT}) {
    sampler.compareOp = format == VK_FORMAT_D16_UNORM ? VK_COMPARE_OP_LESS : VK_COMPARE_OP_GREATER_OR_EQUAL;
    look_up(scene, "format " + std::to_string(format), "sampler2DArrayShadow",
            scene.sampled(
                scene.random_image(
                    {.format = format, .width = 9, .height = 6, .layers = 3, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY}),
                sampler),
            {{"texture(source, vec4(s.xyz, r.x))", kFiltered},
             {"textureGradOffset(source, vec4(s.xyz, r.x), vec2(0), vec2(0), ivec2(2, -1))", kFiltered},
             {"textureGather(source, s.xyz, r.x)", {0, 0.01}}});
  }
}

void dimensions(Scene& scene) {
  const auto source = [&](const ImageSpec& spec) { return scene.sampled(scene.random_image(spec), kTrilinear); };
  look_up(scene, "1D", "sampler1DArray",
          source({.width = 19, .height = 1, .layers = 3, .levels = 3, .type = VK_IMAGE_VIEW_TYPE_1D_ARRAY}),
          {{"textureLod(source, s.xy, r.x * 3)", kFiltered},
           {"texelFetch(source, p % ivec2(9, 3), 1)", kExact},
           {"textureSize(source, 2), 0, 0", kExact}});
  look_up(scene, "3D", "sampler3D",
          source({.width = 37, .height = 18, .depth = 11, .levels = 5, .type = VK_IMAGE_VIEW_TYPE_3D}),
          {{"textureLodOffset(source, s.xyz, r.x * 5, ivec3(1, -2, 3))", kFiltered},
           {"texture(source, vec3(uv.x, 0.3, uv.y * 5.8))", kComputedLod},
           {"textureGrad(source, s.xyz, vec3(0, 0, 2.0 / 11), vec3(0))", kComputedLod},
           {"textureSize(source, int(mode)), 0", kExact}});
  look_up(scene, "cube", "samplerCube",
          source({.width = 8, .height = 8, .layers = 6, .levels = 4, .type = VK_IMAGE_VIEW_TYPE_CUBE}),
          {{"textureLod(source, s.xyz - 0.5, r.x * 3)", {0.008, 0.01}},
           {"texture(source, vec3(uv * 0.4 + 0.7, 1.003))", kFiltered},
           {"textureGrad(source, vec3(0.01, -1, 0.02), vec3(exp2(floor(r.x * 3)) / 4, 0, 0), vec3(0))", kComputedLod},
           {"textureGather(source, s.xyz - 0.5)", {0.008, 0.02}}});
  look_up(scene, "cube array", "samplerCubeArray",
          source({.width = 5, .height = 5, .layers = 18, .type = VK_IMAGE_VIEW_TYPE_CUBE_ARRAY}),
          {{"texture(source, vec4(s.xyz - 0.5, s.w * 1.5))", {0.008, 0.01}}, {"textureSize(source, 0), 0", kExact}});
}

// RADV turns these conversions into 16-bit coordinates, gradients and results.
void sixteen_bits(Scene& scene) {
  look_up(scene, "halves", "sampler2D", scene.sampled(scene.random_image(kMipmapped), kTrilinear),
          {{"f16vec4(textureLod(source, vec2(f16vec2(noise(p.x + 16 * p.y).xy)), float(float16_t(p.x) / 4.0hf)))",
            kFiltered},
           {"f16vec3(texelFetch(source, ivec2(i16vec2(p / 2)), 0).gba), 0", {0.001}},
           {"textureGrad(source, s.xy, vec2(f16vec2(p.x / 8 * 0.19, 0)), vec2(f16vec2(0, p.y / 8 * 0.01)))",
            kComputedLod}});
}

void storage_images(Scene& scene) {
  Pass pass = scene.pass(kFullScreen, R"(
    layout(binding = 0, rgba8_snorm) readonly uniform image2DArray source;
    layout(binding = 1, rgba16f) writeonly uniform image3D halves;
    layout(binding = 2, r32i) uniform iimage2D counters;
    layout(binding = 3) uniform samplerBuffer texels;
    layout(location = 0) out vec4 result;
    void main() {
      ivec2 p = ivec2(gl_FragCoord.xy);
      vec4 r = noise(p.x + 32 * p.y);
      result = imageLoad(source, ivec3(p, p.x % 3)) + texelFetch(texels, p.x + p.y) + imageSize(halves).z;
      if (r.w < 0.8) imageStore(halves, ivec3(p.x, p.y / 4, p.y % 4), r);
      int value = int(r.x * 1000) - 500;
      imageAtomicAdd(counters, ivec2(p.x, 0), value);
      imageAtomicMin(counters, ivec2(p.x, 1), value);
      imageAtomicAdd(counters, ivec2(5, 0), value);
      imageAtomicXor(counters, ivec2(p.x, 2), value);
      if (p.y == 9) result.x = imageAtomicCompSwap(counters, ivec2(p.x, 3), imageLoad(counters, ivec2(p.x, 3)).x + p.x % 2, value) & 255;
    })",
                         {.format = kFloats});
  Image& halves = scene.random_image({.format = VK_FORMAT_R16G16B16A16_SFLOAT,
                                      .height = 8,
                                      .depth = 4,
                                      .type = VK_IMAGE_VIEW_TYPE_3D,
                                      .storage = true});
  Image& counters = scene.random_image({.format = VK_FORMAT_R32_SINT, .height = 4, .storage = true});
  VkBufferView texels = scene.device.create(
      vkCreateBufferView, vkDestroyBufferView,
      {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, scene.device.buffer(scene.random_bytes(256)).handle,
       VK_FORMAT_R8G8B8A8_UNORM, 0, VK_WHOLE_SIZE});
  pass.resources = {
      scene.storage(scene.random_image(
          {.format = VK_FORMAT_R8G8B8A8_SNORM, .layers = 3, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .storage = true})),
      scene.storage(halves),
      scene.storage(counters),
      {.type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, .texels = texels}};
  scene.draw_and_report("loads", pass, kExact);
  scene.report("stores", halves);
  scene.report("atomics", counters);
}

}  // namespace

std::vector<SceneEntry> texture_scenes() {
  return {{"formats", formats},
          {"compressed_formats", compressed_formats},
          {"wrapping", wrapping},
          {"levels", levels},
          {"gathering", gathering},
          {"comparison", comparison},
          {"dimensions", dimensions},
          {"sixteen_bits", sixteen_bits},
          {"storage_images", storage_images}};
}

}  // namespace vkgraft::test
