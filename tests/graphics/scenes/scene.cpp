#include "tests/graphics/scenes/scene.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <vulkan/utility/vk_format_utils.h>

#include <cstdio>
#include <cstring>
#include <stdexcept>

namespace vkgraft::test {
namespace {

constexpr const char* kPreamble = R"(#version 460
#extension GL_EXT_demote_to_helper_invocation : enable
#extension GL_EXT_multiview : enable
#extension GL_EXT_nonuniform_qualifier : enable
#extension GL_EXT_samplerless_texture_functions : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_ARB_shader_stencil_export : enable
#extension GL_ARB_shader_viewport_layer_array : enable
#extension GL_KHR_shader_subgroup_quad : enable
vec4 noise(uint n) {
  n = (n + 1u) * 0x9e3779b1u;
  n = (n ^ n >> 15) * 0x85ebca6bu;
  n ^= n >> 13;
  return vec4(uvec4(n, n >> 8, n >> 16, n >> 24) & 255u) / 256.0;
}
#line 1
)";

constexpr const char* kModeConstant = "layout(push_constant) uniform Constants { uint mode; };\n";

// In this process, since starting glslc for each of some hundred shaders would take most of the tests' time.
std::vector<uint32_t> compile(EShLanguage stage, const std::string& body) {
  static const bool is_ready = glslang::InitializeProcess();
  if (body.empty()) return {};
  const bool has_constants = body.find("push_constant") != std::string::npos;
  const std::string source = std::string(kPreamble) + (has_constants ? "" : kModeConstant) + body;
  const char* text = source.c_str();
  glslang::TShader shader(stage);
  shader.setStrings(&text, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, stage, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);
  glslang::TProgram program;
  program.addShader(&shader);
  if (!is_ready || !shader.parse(GetDefaultResources(), 460, false, EShMsgDefault) || !program.link(EShMsgDefault)) {
    throw std::runtime_error(std::string(shader.getInfoLog()) + program.getInfoLog() + body);
  }
  std::vector<uint32_t> words;
  glslang::GlslangToSpv(*program.getIntermediate(stage), words);
  return words;
}

template <typename T>
void append_values(std::span<const uint8_t> bytes, std::vector<double>& values) {
  const auto* first = reinterpret_cast<const T*>(bytes.data());
  values.insert(values.end(), first, first + bytes.size() / sizeof(T));
}

bool holds_floats(VkFormat format) {
  return vkuFormatDepthSize(format) == 32 || (vkuFormatIsSFLOAT(format) && vkuFormatIs32bit(format));
}

}  // namespace

const std::string kFullScreen = R"(
  layout(location = 0) out vec2 uv;
  void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
  })";

const std::string kPassColour = R"(
  layout(location = 0) in vec4 colour;
  layout(location = 0) out vec4 result;
  void main() { result = colour; })";

std::string scattered(const std::string& declarations, const std::string& statements) {
  return declarations + R"(
    layout(location = 0) out vec4 colour;
    void main() {
      uint id = gl_VertexIndex + 1000 * gl_InstanceIndex;
      vec4 place = noise(id);
      float w = 0.5 + place.w * 2.0;
      gl_Position = vec4(place.xy * 2.47 - 1.21, place.z * 1.3 - 0.15, 1.0) * w;
      colour = noise(id + 500);
    )" + statements +
         "}";
}

Scene::Scene(offscreen::Device& device, std::string name, bool from_libraries)
    : device(device), name_(std::move(name)), from_libraries_(from_libraries) {}

Pass Scene::pass(const std::string& vertex, const std::string& fragment, const ImageSpec& target) {
  return {.vertex_shader = compile(EShLangVertex, vertex),
          .fragment_shader = compile(EShLangFragment, fragment),
          .from_libraries = from_libraries_,
          .colours = {&device.image(target)}};
}

std::vector<uint32_t> Scene::compute_shader(const std::string& body) { return compile(EShLangCompute, body); }

std::vector<uint8_t> Scene::random_bytes(size_t count) {
  std::vector<uint8_t> bytes(count);
  for (uint8_t& byte : bytes) byte = random_();
  return bytes;
}

Image& Scene::random_image(const ImageSpec& spec) {
  Image& image = device.image(spec);
  for (uint32_t level = 0; level < spec.levels; ++level) {
    std::vector<uint8_t> bytes = random_bytes(offscreen::level_bytes(image, level));
    for (size_t i = 0; holds_floats(spec.format) && i < bytes.size(); i += sizeof(float)) {
      const float value = static_cast<float>(bytes[i]) / 256;
      std::memcpy(&bytes[i], &value, sizeof value);
    }
    device.upload(image, level, bytes);
  }
  return image;
}

Resource Scene::sampled(Image& image, VkSamplerCreateInfo sampler, const VkComponentMapping& swizzle) {
  sampler.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
  if (sampler.maxLod == 0 && !sampler.unnormalizedCoordinates) sampler.maxLod = VK_LOD_CLAMP_NONE;
  return {.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
          .image = &image,
          .view = device.view(image, image.type, {image.first_aspect(), 0, image.levels, 0, image.layers}, swizzle),
          .sampler = device.create(vkCreateSampler, vkDestroySampler, sampler)};
}

Resource Scene::storage(Image& image) {
  return {
      .type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = &image, .view = device.view(image, image.type, image.whole())};
}

void Scene::report(const std::string& label, Image& image, Tolerance tolerance, VkImageAspectFlags aspect) {
  std::vector<double> values;
  size_t row_values = 0;
  for (uint32_t level = 0; level < image.levels; ++level) {
    const auto bytes = device.download(image, level, aspect);
    if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT) {
      append_values<uint8_t>(bytes, values);
    } else if (holds_floats(image.format)) {
      append_values<float>(bytes, values);
    } else if (vkuFormatIs32bit(image.format)) {
      append_values<uint32_t>(bytes, values);
    } else if (vkuFormatHasDepth(image.format)) {
      append_values<uint16_t>(bytes, values);
    } else {
      append_values<uint8_t>(bytes, values);
    }
    if (level == 0) row_values = values.size() / (image.height * image.depth * image.layers);
  }
  const auto channels = static_cast<uint32_t>(std::max<size_t>(row_values / image.width, 1));
  write(label, {.tolerance = tolerance, .width = image.width, .channels = channels}, values);
}

void Scene::report(const std::string& label, const Buffer& words) {
  std::vector<double> values;
  append_values<uint32_t>(words.bytes, values);
  write(label, {.width = static_cast<uint32_t>(values.size())}, values);
}

void Scene::draw_and_report(const std::string& label, const Pass& pass, Tolerance tolerance) {
  draw(pass);
  report(label, pass.resolve != nullptr ? *pass.resolve : *pass.colours[0], tolerance);
}

void Scene::write(const std::string& label, Result result, const std::vector<double>& values) const {
  std::snprintf(result.label, sizeof result.label, "%s: %s", name_.c_str(), label.c_str());
  result.count = values.size();
  std::fwrite(&result, sizeof result, 1, stdout);
  std::fwrite(values.data(), sizeof(double), values.size(), stdout);
}

}  // namespace vkgraft::test
