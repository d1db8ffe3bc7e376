// How descriptors and push constants reach a shader.
#include "tests/graphics/scenes/stages.h"

namespace vkgraft::test {
namespace {

constexpr auto kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr auto kUniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;

std::vector<Resource> buffers(Scene& scene, unsigned count) {
  std::vector<Resource> result(count);
  for (Resource& resource : result) resource.buffer = scene.device.buffer(scene.random_bytes(4 * kBufferRange)).handle;
  return result;
}

// Each has its own size, and its own way of wrapping.
std::vector<Resource> textures(Scene& scene, unsigned count) {
  std::vector<Resource> result;
  for (unsigned i = 0; i < count; ++i) {
    const auto wrap = static_cast<VkSamplerAddressMode>(i % 3);
    result.push_back(scene.sampled(scene.random_image({.width = 4U << i % 2, .height = 4, .levels = 1 + i % 3}),
                                   {.addressModeU = wrap, .addressModeV = wrap}));
  }
  return result;
}

Resource texel_buffer(Scene& scene, VkFormat format) {
  return {.type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
          .texels = scene.device.create(
              vkCreateBufferView, vkDestroyBufferView,
              {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, buffers(scene, 1)[0].buffer, format, 0, 160})};
}

void push_constants(Scene& scene) {
  const auto sum_of_words = [](unsigned count, unsigned step) {
    std::string statements;
    for (unsigned i = 0; i < count; ++i)
      statements += "result = result.yzwx * 3 + i + words[" + std::to_string(i * step) + "];";
    return statements;
  };
  for (const unsigned count : {3, 10, 11, 24, 29, 33}) {
    run_in_each_stage(scene, std::to_string(count) + " words", {{}}, {"", sum_of_words(count, count < 25 ? 2 : 1)});
  }
  run_in_each_stage(scene, "indexed", {{}}, {"", sum_of_words(12, 3) + "result.x += words[53 * one] + words[two]"});
  run_in_each_stage(scene, "sizes", {{}},
                    {"", "result = uvec4(uint(wide >> i) + last, bytes[1] + bytes[3], halves[1], halves[0])"});
  run_in_each_stage(scene, "indexed sizes", {{}},
                    {"", "result = uvec4(bytes[one + two], bytes[one], halves[two - two * one], halves[one])"});
}

void many_sets(Scene& scene, unsigned count) {
  std::vector<Set> sets(count);
  Program program;
  for (unsigned i = 0; i < sets.size(); ++i) {
    if (i == 2) continue;
    const std::string n = std::to_string(i);
    sets[i].bindings = {{i, kUniform, buffers(scene, 1)}};
    program.declarations +=
        joined({"layout(set = ", n, ", binding = ", n, ") uniform B", n, " { uvec4 b", n, "[16]; };"});
    program.statements += joined({"result = result * 3 + b", n, "[i % 16] + words[", n, "];"});
  }
  run_in_each_stage(scene, std::to_string(count), sets, program);
}

void mixed_bindings(Scene& scene) {
  const Set set = {{{0, kUniform, buffers(scene, 3)},
                    {1, kCombined, textures(scene, 3)},
                    {3, VK_DESCRIPTOR_TYPE_SAMPLER, textures(scene, 3)},
                    {4, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, textures(scene, 3)},
                    {6,
                     VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                     {texel_buffer(scene, VK_FORMAT_R16G16_UINT), texel_buffer(scene, VK_FORMAT_R8_UINT),
                      texel_buffer(scene, VK_FORMAT_R32_UINT)}},
                    {7, kStorage, buffers(scene, 3)}}};
  const std::string declarations = R"(
    layout(binding = 0) uniform U { uvec4 v[16]; } uniforms[3];
    layout(binding = 1) uniform sampler2D combined[3];
    layout(binding = 3) uniform sampler samplers[3];
    layout(binding = 4) uniform texture2D images[3];
    layout(binding = 6) uniform utextureBuffer texels[3];
    layout(binding = 7) readonly buffer S { uint v[]; } storage[3];
    vec2 at(ivec2 p) { return (vec2(p) - 2.33) / 3.7; })";
  const std::string statements = R"(
    result = uniforms[A].v[i % 16] + storage[B].v[i] + storage[A].v.length();
    result += bytes_of(textureLod(combined[B], at(p), 0)) + textureSize(combined[one], 0).x + textureQueryLevels(combined[two]);
    result += 5 * bytes_of(textureLod(Q(sampler2D(images[A], samplers[B])), at(p), 0));
    result += texelFetch(texels[B], p.x) + textureSize(texels[one]))";
  const char* const indexes[][2] = {
      {"constant", "\n#define Q\n#define A 1\n#define B 2\n"},
      {"uniform", "\n#define Q\n#define A one\n#define B two\n"},
      {"uniform, but not visibly", "\n#define Q\n#define A (i / (64 * one))\n#define B (two + i / (64 * one))\n"},
      {"non-uniform", "\n#define Q nonuniformEXT\n#define A Q(i % 3)\n#define B Q(i / 5 % 3)\n"}};
  for (const auto& [label, macros] : indexes)
    run_in_each_stage(scene, label, {set}, {macros + declarations, statements});
}

void dynamic_buffers(Scene& scene) {
  const std::vector<Set> sets = {{{{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, buffers(scene, 1)},
                                   {1, kUniform, buffers(scene, 1)},
                                   {2, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, buffers(scene, 1)}}},
                                 {{{3, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, buffers(scene, 3)}}}};
  run_in_each_stage(scene, "two sets", sets,
                    {R"(
    layout(binding = 1) uniform A { uvec4 a[16]; };
    layout(binding = 2) uniform B { uvec4 b[16]; };
    layout(set = 1, binding = 3) uniform C { uvec4 v[16]; } c[3];)",
                     "result = a[i % 16] + 3 * b[one] + 5 * c[0].v[2] + 7 * c[two].v[i % 16] + words[7]",
                     {256, 512, 768, 0, 256}});
}

void inline_blocks(Scene& scene) {
  const Set set = {
      {{0, kCombined, textures(scene, 1)},
       {.number = 1, .type = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, .inline_bytes = scene.random_bytes(20)},
       {.number = 2, .type = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, .inline_bytes = scene.random_bytes(64)}}};
  run_in_each_stage(scene, "two blocks", {set},
                    {R"(
    layout(binding = 1) uniform A { uvec4 a; uint b; };
    layout(binding = 2) uniform C { uvec4 c[4]; };)",
                     "result = a + b + 3 * c[i % 4] + 5 * c[two]"});
}

void immutable_samplers(Scene& scene) {
  for (const SetKind kind : {SetKind::pooled, SetKind::pushed}) {
    const Set set = {{{0, VK_DESCRIPTOR_TYPE_SAMPLER, textures(scene, 3), true},
                      {1, kCombined, textures(scene, 3), true},
                      {2, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, textures(scene, 1)}},
                     kind};
    const std::string index = kind == SetKind::pooled ? "one" : "1";
    run_in_each_stage(
        scene, "index " + index, {set},
        {R"(
      layout(binding = 0) uniform sampler samplers[3];
      layout(binding = 1) uniform sampler2D combined[3];
      layout(binding = 2) uniform texture2D image;)",
         "vec2 at = (vec2(p) - 2.33) / 3.7; result = bytes_of(textureLod(sampler2D(image, samplers[2]), at, 0)) +"
         "3 * bytes_of(textureLod(combined[" +
             index + "], at, 0)) + 5 * bytes_of(textureGather(combined[2], at, 1))"});
  }
}

void two_sets(Scene& scene, SetKind kind) {
  const Set first = {{{1, kCombined, textures(scene, 2)}, {2, kStorage, buffers(scene, 2)}}, kind};
  const Set second = {{{0, kStorage, buffers(scene, 1)}}, kind == SetKind::pushed ? SetKind::pooled : kind};
  run_in_each_stage(scene, "two sets", {first, second},
                    {R"(
      layout(binding = 1) uniform sampler2D combined[2];
      layout(binding = 2) readonly buffer A { uint v[]; } a[2];
      layout(set = 1, binding = 0) readonly buffer B { uint b[]; };)",
                     "result = bytes_of(texelFetch(combined[one], p % 4, 0)) + a[1].v[i] + 3 * b[i]"});
}

void mutable_descriptors(Scene& scene) {
  Resource image = textures(scene, 1)[0];
  image.type = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
  const Set set = {
      {{0, kUniform, buffers(scene, 1)},
       {1, VK_DESCRIPTOR_TYPE_MUTABLE_EXT, {texel_buffer(scene, VK_FORMAT_R8G8_UINT), image, buffers(scene, 1)[0]}}}};
  run_in_each_stage(
      scene, "a heap", {set},
      {R"(
    layout(binding = 1) uniform utextureBuffer texels[];
    layout(binding = 1) uniform texture2D images[];
    layout(binding = 1) readonly buffer S { uint v[]; } storage[];)",
       "result = texelFetch(texels[one - 1], p.x) + bytes_of(texelFetch(images[one], p % 4, 0)) + storage[two].v[i]"});
}

void robustness(Scene& scene) {
  const Set set = {{{0, kStorage, {buffers(scene, 1)[0], {}}},
                    {1, kUniform, {buffers(scene, 1)[0], {}}},
                    {2, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, {textures(scene, 1)[0], {}}},
                    {3, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, {texel_buffer(scene, VK_FORMAT_R8G8B8A8_UINT), {}}}}};
  const std::string declarations = R"(
    layout(binding = 0) readonly buffer S { uint v[]; } storage[2];
    layout(binding = 1) uniform U { uvec4 v[64]; } uniforms[2];
    layout(binding = 2) uniform texture2D images[2];
    layout(binding = 3) uniform utextureBuffer texels[2];)";
  run_in_each_stage(scene, "out of bounds", {set}, {declarations, R"(
    result = uvec4(storage[0].v[2 * i - 8], storage[0].v[2 * i - 7], storage[0].v[63 + one], storage[0].v[62 + one]);
    result += uniforms[0].v[i] + uniforms[0].v[16 * one] + texelFetch(texels[0], int(i));
    result += bytes_of(texelFetch(images[0], p - 1, 0)))"});
  run_in_each_stage(scene, "null descriptors", {set}, {declarations, R"(
    result = uvec4(storage[1].v[i], storage[1].v.length(), textureSize(images[1], 0)) + uniforms[1].v[i] + i;
    result.xy += bytes_of(texelFetch(images[1], p, 0)).xy + texelFetch(texels[1], p.x).xy + textureSize(texels[1]))"});
}

void image_views(Scene& scene) {
  const auto view = [&](const ImageSpec& spec, const VkImageSubresourceRange& range) {
    Image& image = scene.random_image(spec);
    return std::vector<Resource>{{.image = &image, .view = scene.device.view(image, spec.type, range)}};
  };
  constexpr auto kColour = VK_IMAGE_ASPECT_COLOR_BIT;
  constexpr auto kSampled = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
  constexpr auto kStored = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
  const Set set = {
      {{0, kSampled,
        view({.width = 70, .height = 9, .layers = 5, .levels = 6, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY},
             {kColour, 2, 4, 1, 3})},
       {1, kSampled,
        view({.width = 16, .height = 16, .layers = 18, .levels = 4, .type = VK_IMAGE_VIEW_TYPE_CUBE_ARRAY},
             {kColour, 1, 3, 6, 12})},
       {2, kStored,
        view({.width = 16,
              .height = 16,
              .layers = 12,
              .levels = 2,
              .type = VK_IMAGE_VIEW_TYPE_CUBE_ARRAY,
              .storage = true},
             {kColour, 1, 1, 0, 12})},
       {3, kStored,
        view({.width = 17, .height = 16, .depth = 9, .levels = 2, .type = VK_IMAGE_VIEW_TYPE_3D, .storage = true},
             {kColour, 1, 1, 0, 1})},
       {4, kStored,
        view({.width = 9, .height = 1, .layers = 4, .type = VK_IMAGE_VIEW_TYPE_1D_ARRAY, .storage = true},
             {kColour, 0, 1, 1, 2})}}};
  const std::string declarations = R"(
    layout(binding = 0) uniform texture2DArray layers;
    layout(binding = 1) uniform textureCubeArray cubes;
    layout(binding = 2, rgba8) readonly uniform imageCubeArray stored_cubes;
    layout(binding = 3, rgba8) readonly uniform image3D volume;
    layout(binding = 4, rgba8) readonly uniform image1DArray rows;)";
  run_in_each_stage(scene, "sizes", {set}, {declarations, R"(
    result.xyz = textureSize(layers, int(one + two)) + 100 * textureSize(cubes, 1) + 10000 * imageSize(stored_cubes) + 1000000 * imageSize(volume);
    result.w = textureQueryLevels(layers) + 10 * imageSize(rows).x + 1000 * imageSize(rows).y)"});
  run_in_each_stage(scene, "texels", {set}, {declarations, R"(
    result = bytes_of(texelFetchOffset(layers, ivec3(p.x % 4, 1, p.y % 3), 1, ivec2(3, -1)));
    result += 256 * bytes_of(imageLoad(stored_cubes, ivec3(p, i % 12)));
    result.yw += 65536 * bytes_of(imageLoad(volume, ivec3(p, i % 4))).yw;
    result.x += 65536 * bytes_of(imageLoad(rows, ivec2(p.x, p.y % 2))).z)"});
}

}  // namespace

std::vector<SceneEntry> binding_scenes() {
  return {{"push_constants", push_constants},
          {"eight_sets", [](Scene& scene) { many_sets(scene, 8); }},
          {"mixed_bindings", mixed_bindings},
          {"dynamic_buffers", dynamic_buffers},
          {"inline_blocks", inline_blocks},
          {"immutable_samplers", immutable_samplers},
          {"push_descriptors", [](Scene& scene) { two_sets(scene, SetKind::pushed); }},
          {"mutable_descriptors", mutable_descriptors},
          {"robustness", robustness},
          {"image_views", image_views}};
}

std::vector<SceneEntry> radv_binding_scenes() {
  return {{"descriptor_buffers", [](Scene& scene) { two_sets(scene, SetKind::in_buffer); }},
          {"table_of_sets", [](Scene& scene) {
             for (const unsigned count : {12, 25, 32}) many_sets(scene, count);
           }}};
}

}  // namespace vkgraft::test
