// What Direct3D 12 games reach through vkd3d-proton, and lavapipe lacks.
#include <stdexcept>

#include "tests/graphics/scenes/stages.h"

namespace vkgraft::test {
namespace {

constexpr auto kStorageImage = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
constexpr Tolerance kRounded{1e-5};

// No page of it is ever bound.
Image unbound_image(Scene& scene, const ImageSpec& spec) {
  const VkImageUsageFlags storage = spec.storage ? VkImageUsageFlags{VK_IMAGE_USAGE_STORAGE_BIT} : 0;
  VkImage handle =
      scene.device.create(vkCreateImage, vkDestroyImage,
                          {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                           .flags = VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT,
                           .imageType = VK_IMAGE_TYPE_2D,
                           .format = spec.format,
                           .extent = {spec.width, spec.height, 1},
                           .mipLevels = spec.levels,
                           .arrayLayers = 1,
                           .samples = VK_SAMPLE_COUNT_1_BIT,
                           .usage = VK_IMAGE_USAGE_SAMPLED_BIT | storage});
  return {spec, handle, VK_IMAGE_ASPECT_COLOR_BIT};
}

// Each array holds a resident resource and one that is not, and neighbouring lanes take different ones.
void sparse_residency(Scene& scene) {
  const ImageSpec spec{.width = 8, .height = 8, .levels = 2, .storage = true};
  Image& present = scene.random_image(spec);
  Image absent = unbound_image(scene, spec);
  const Set set{{{0, kCombined, {scene.sampled(present), scene.sampled(absent)}},
                 {1, kStorageImage, {scene.storage(present), scene.storage(absent)}}}};
  const std::string declarations = R"(
    #extension GL_ARB_sparse_texture2 : enable
    layout(binding = 0) uniform sampler2D textures[2];
    layout(binding = 1, rgba8) uniform readonly image2D images[2];
    uint digest(int code, vec4 texel) {
      uvec4 bytes = bytes_of(texel);
      return (bytes.x + 3 * bytes.y + 5 * bytes.z + 7 * bytes.w) * 2 + uint(sparseTexelsResidentARB(code));
    })";
  const std::string statements = R"(
    vec2 uv = (p + 0.3) / 8.0;
    vec4 t;
    int code = sparseTextureLodARB(textures[WHICH], uv, float(i % 2), t);
    result.x = digest(code, t);
    code = sparseTextureGradOffsetARB(textures[WHICH], uv, vec2(0.01), vec2(0), ivec2(1, -2), t);
    result.x = result.x * 8191 + digest(code, t.yyww);
    code = sparseTextureGatherARB(textures[WHICH], uv, t, 2);
    result.y = digest(code, t);
    // RADV 25.0 forgets NonUniform when it splits such a gather.
    code = sparseTextureGatherOffsetsARB(textures[one], uv, ivec2[](ivec2(0), ivec2(1), ivec2(2), ivec2(-3)), t);
    result.y = result.y * 8191 + digest(code, t);
    code = sparseTexelFetchARB(textures[WHICH], p / 2, 1, t);
    result.z = digest(code, vec4(0));
    sparseTexelFetchARB(textures[WHICH], p, 0, t);
    result.z = result.z * 8191 + digest(0, t);
    for (uint round = 0; round < i % 4; ++round) {
      code = sparseImageLoadARB(images[WHICH], p ^ int(round), t);
      result.w = result.w * 31 + digest(code, t);
    })";
  for (const std::string which : {"nonuniformEXT(i / 3 % 2)", "one", "0"}) {
    run_in_each_stage(scene, which, {set}, {joined({"\n#define WHICH ", which, declarations}), statements});
  }
}

void embedded_samplers(Scene& scene) {
  Resource image = scene.sampled(scene.random_image({.width = 4, .height = 4}));
  image.type = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
  Set samplers{.kind = SetKind::embedded_samplers};
  for (uint32_t binding = 0; binding < 3; ++binding) {
    const auto wrap = static_cast<VkSamplerAddressMode>(binding);
    const Resource sampler{.sampler =
                               scene.sampled(*image.image, {.addressModeU = wrap, .addressModeV = wrap}).sampler};
    samplers.bindings.push_back({binding, VK_DESCRIPTOR_TYPE_SAMPLER, {sampler}, true});
  }
  run_in_each_stage(scene, "three ways to wrap",
                    {{{{0, image.type, {image}}}, SetKind::in_buffer}, samplers, {.kind = SetKind::in_buffer}},
                    {R"(
    layout(set = 0, binding = 0) uniform texture2D image;
    layout(set = 1, binding = 0) uniform sampler repeating;
    layout(set = 1, binding = 1) uniform sampler mirroring;
    layout(set = 1, binding = 2) uniform sampler clamping;)",
                     R"(
    vec2 uv = (p + 0.5) / 4.0;
    result = bytes_of(textureLod(sampler2D(image, repeating), uv, 0)) +
             (bytes_of(textureLod(sampler2D(image, mirroring), uv, 0)) << 8) +
             (bytes_of(textureLod(sampler2D(image, clamping), uv, 0)) << 16))"});
}

// The vertices' own values, weighted, must also give the interpolated one.
void barycentrics(Scene& scene) {
  const std::string vertex =
      scattered(R"(
    layout(location = 1) out vec2 corner;
    layout(location = 2) out uint number;
    layout(location = 3) out float16_t narrow;)",
                "corner = colour.xy; number = id; narrow = float16_t(colour.z); gl_PointSize = 3;");
  const std::string fragment = R"(
    #extension GL_EXT_fragment_shader_barycentric : enable
    layout(location = 0) in vec4 colour;
    layout(location = 1) pervertexEXT in vec2 corners[3];
    layout(location = 2) pervertexEXT in uint numbers[3];
    layout(location = 3) pervertexEXT in float16_t narrow[3];
    layout(location = 0) out vec4 result;
    void main() {
      vec2 weighted = mat3x2(corners[0], corners[1], corners[2]) * gl_BaryCoordEXT;
      result = vec4(gl_BaryCoordEXT.yz + gl_BaryCoordNoPerspEXT.xy, numbers[uint(gl_FragCoord.x) % mode] + float(narrow[mode - 1]),
                    distance(weighted, colour.xy) > 1e-4 ? 1 : 0);
    })";
  for (const uint32_t corners : {1, 2, 3}) {
    constexpr VkPrimitiveTopology kTopologies[] = {VK_PRIMITIVE_TOPOLOGY_POINT_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                                                   VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
    Pass pass = scene.pass(vertex, fragment, {kFloats, 16, 16});
    pass.assembly.topology = kTopologies[corners - 1];
    pass.push_constants[0] = corners;
    pass.draw = Scene::vertices(24);
    scene.draw_and_report(std::to_string(corners) + " corners", pass, kRounded);
    const std::span<const uint8_t> bytes = scene.device.download(*pass.colours[0]);
    const std::span texels(reinterpret_cast<const std::array<float, 4>*>(bytes.data()), bytes.size() / 16);
    for (const auto& texel : texels) {
      if (texel[3] != 0) throw std::runtime_error("the weights do not belong to the vertices");
    }
  }
}

// The simulator shades every pixel, so this runs the code for coarse rates at the rate of one.
void shading_rate(Scene& scene) {
  Pass pass = scene.pass(scattered(), R"(
    #extension GL_EXT_fragment_shading_rate : enable
    layout(location = 0) out vec4 result;
    void main() { result = vec4(gl_ShadingRateEXT, gl_FragCoord.zw, 1); })",
                         {kFloats, 16, 16});
  const VkDynamicState state = VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR;
  const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 1,
                                                 &state};
  pass.adjust_pipeline = [&](VkGraphicsPipelineCreateInfo& info) { info.pDynamicState = &dynamic; };
  pass.draw = [](VkCommandBuffer commands) {
    const VkExtent2D size{1, 1};
    const VkFragmentShadingRateCombinerOpKHR keep[2] = {};
    vkCmdSetFragmentShadingRateKHR(commands, &size, keep);
    vkCmdDraw(commands, 24, 1, 0, 0);
  };
  scene.draw_and_report("dynamic", pass, kRounded);
}

// Shader Model 6.7 lets wave operations include helper lanes. The scissor cuts through quads.
void helpers_in_votes(Scene& scene) {
  constexpr const char* kShader = R"(
    #extension GL_EXT_spirv_intrinsics : enable
    #extension GL_KHR_shader_subgroup_clustered : enable
    #define QUAD_CONTROL extensions = ["SPV_KHR_quad_control"], capabilities = [5087]
    spirv_instruction(QUAD_CONTROL, id = 5110) bool all_in_quad(bool x);
    spirv_instruction(QUAD_CONTROL, id = 5111) bool any_in_quad(bool x);
    #ifdef FULL_QUADS
    spirv_execution_mode(QUAD_CONTROL, 5089);
    #elif defined(RECONVERGENCE)
    spirv_execution_mode(extensions = ["SPV_KHR_maximal_reconvergence"], 6023);
    #endif
    layout(location = 0) out vec4 result;
    void main() {
      vec4 n = noise(uint(gl_FragCoord.x + 8 * gl_FragCoord.y));
      result = vec4(0);
    #ifdef DERIVATIVE
      result.y = dFdxFine(n.y);
    #elif defined(RECONVERGENCE)
      if (n.x < 0.3) demote;
    #else
      if (n.x < 0.7) result.yz = vec2(all_in_quad(n.y < 0.7), any_in_quad(n.z < 0.3));
    #endif
      result.x = subgroupClusteredAdd(n.w, 4);
    })";
  for (const char* reason : {"NO_HELPERS", "DERIVATIVE", "RECONVERGENCE", "FULL_QUADS"}) {
    Pass pass = scene.pass(kFullScreen, std::string("#define ").append(reason).append(kShader), {kFloats, 8, 8});
    pass.scissors = {{{1, 1}, {6, 6}}};
    scene.draw_and_report(reason, pass);
  }
}

// The formats differ, so an output that goes to the wrong attachment is also packed wrongly.
void remapped_attachments(Scene& scene) {
  const std::vector<std::array<uint32_t, 3>> maps = {{2, 0, 1}, {1, VK_ATTACHMENT_UNUSED, 0}, {0, 2, 1}};
  for (const std::array<uint32_t, 3>& locations : maps) {
    Pass pass = scene.pass(kFullScreen, R"(
      layout(location = 0) out vec4 results[3];
      void main() { for (int i = 0; i < 3; ++i) results[i] = noise(uint(gl_FragCoord.x + 4 * gl_FragCoord.y) + 99 * i); })",
                           {kFloats, 4, 4});
    for (const VkFormat format : {VK_FORMAT_R16G16_UNORM, VK_FORMAT_R32_SFLOAT}) {
      pass.colours.push_back(&scene.device.image({format, 4, 4}));
    }
    const VkRenderingAttachmentLocationInfo map{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO, nullptr, 3,
                                                locations.data()};
    VkRenderingAttachmentLocationInfo chained = map;
    pass.adjust_pipeline = [&](VkGraphicsPipelineCreateInfo& info) {
      chained.pNext = info.pNext;
      info.pNext = &chained;
    };
    pass.draw = [&](VkCommandBuffer commands) {
      vkCmdSetRenderingAttachmentLocationsKHR(commands, &map);
      vkCmdDraw(commands, 3, 1, 0, 0);
    };
    scene.draw(pass);
    for (Image* colour : pass.colours) scene.report("first takes " + std::to_string(locations[0]), *colour);
  }
}

}  // namespace

std::vector<SceneEntry> radv_direct3d_scenes() {
  return {{"sparse_residency", sparse_residency}, {"embedded_samplers", embedded_samplers},
          {"barycentrics", barycentrics},         {"shading_rate", shading_rate},
          {"helpers_in_votes", helpers_in_votes}, {"remapped_attachments", remapped_attachments}};
}

}  // namespace vkgraft::test
