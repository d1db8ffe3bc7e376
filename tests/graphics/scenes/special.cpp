// Modules that GLSL cannot express or RADV cannot compile, and a scene for an option of the driver.
#include <spirv-tools/libspirv.hpp>
#include <stdexcept>

#include "tests/graphics/scenes/stages.h"

namespace vkgraft::test {
namespace {

// A fragment shader with two resources of the type %resource. Its body gets %uv, %column and %is_odd, and sets %colour.
std::vector<uint32_t> assemble(const std::string& types, const std::string& variables, const std::string& body) {
  const std::string text = R"(
    OpCapability Shader
    OpCapability SampledBuffer
    OpCapability SparseResidency
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %input %output
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %input Location 0
    OpDecorate %output Location 0
    OpDecorate %first DescriptorSet 0
    OpDecorate %first Binding 0
    OpDecorate %second DescriptorSet 0
    OpDecorate %second Binding 1
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %vec2 = OpTypeVector %float 2
    %vec4 = OpTypeVector %float 4
    %one = OpConstant %uint 1
    %level = OpConstant %float 0
    %width = OpConstant %float 8
    %grey = OpConstantComposite %vec4 %width %width %width %width)" +
                           types + R"(
    %to_resource = OpTypePointer UniformConstant %resource
    %to_input = OpTypePointer Input %vec2
    %to_output = OpTypePointer Output %vec4
    %first = OpVariable %to_resource UniformConstant
    %second = OpVariable %to_resource UniformConstant
    %input = OpVariable %to_input Input
    %output = OpVariable %to_output Output
    %main = OpFunction %void None %function
    %entry = OpLabel)" + variables +
                           R"(
    %uv = OpLoad %vec2 %input
    %u = OpCompositeExtract %float %uv 0
    %x = OpFMul %float %u %width
    %column = OpConvertFToU %uint %x
    %parity = OpBitwiseAnd %uint %column %one
    %is_odd = OpIEqual %bool %parity %one
    %a = OpLoad %resource %first
    %b = OpLoad %resource %second)" +
                           body + R"(
    OpStore %output %colour
    OpReturn
    OpFunctionEnd)";
  std::vector<uint32_t> words;
  if (!spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Assemble(text, &words)) throw std::runtime_error("bad assembly");
  return words;
}

Pass with_two_textures(Scene& scene, const std::string& fragment = "") {
  Pass pass = scene.pass(kFullScreen, fragment, {kFloats, 8, 8});
  pass.resources = {scene.sampled(scene.random_image({.width = 8, .height = 8})),
                    scene.sampled(scene.random_image({.width = 2, .height = 4}), {.magFilter = VK_FILTER_LINEAR})};
  return pass;
}

void chosen_results(Scene& scene) {
  const Pass pass = with_two_textures(scene, R"(
    layout(binding = 0) uniform sampler2D first;
    layout(binding = 1) uniform sampler2D second;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 colour;
    void main() { colour = uint(uv.x * 8) % 2 == 1 ? textureLod(first, uv, 0) : textureLod(second, uv, 0); })");
  for (const char* label : {"select", "phi", "variable"}) scene.draw_and_report(label, pass);
}

// HLSL compilers leave these behind when their clean-up fails.
void chosen_images(Scene& scene) {
  Pass pass = with_two_textures(scene);
  const auto draw = [&](const char* label, const std::string& choice) {
    pass.fragment_shader = assemble(R"(
      %image = OpTypeImage %float 2D 0 0 0 1 Unknown
      %resource = OpTypeSampledImage %image
      %to_local = OpTypePointer Function %resource)",
                                    "\n%local = OpVariable %to_local Function",
                                    choice + "\n%colour = OpImageSampleExplicitLod %vec4 %chosen %uv Lod %level");
    scene.draw_and_report(label, pass);
  };
  const std::string branch = "\nOpSelectionMerge %end None\nOpBranchConditional %is_odd %odd %end\n%odd = OpLabel\n";
  const std::string join = "\nOpBranch %end\n%end = OpLabel\n";
  draw("select", "\n%chosen = OpSelect %resource %is_odd %a %b");
  draw("phi", branch + join + "%chosen = OpPhi %resource %a %odd %b %entry");
  draw("variable", "\nOpStore %local %b" + branch + "OpStore %local %a" + join + "%chosen = OpLoad %resource %local");
}

// The second buffer has no page bound.
void sparse_texels(Scene& scene) {
  constexpr VkDeviceSize kBytes = 64;
  VkBuffer absent =
      scene.device.create(vkCreateBuffer, vkDestroyBuffer,
                          {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                           .flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT | VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT,
                           .size = kBytes,
                           .usage = VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT});
  Pass pass = scene.pass(kFullScreen, "", {kFloats, 8, 8});
  for (VkBuffer buffer : {scene.device.buffer(scene.random_bytes(kBytes)).handle, absent}) {
    const VkBufferViewCreateInfo view{
        VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, buffer, VK_FORMAT_R8G8B8A8_UNORM, 0, kBytes};
    pass.resources.push_back({.type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                              .texels = scene.device.create(vkCreateBufferView, vkDestroyBufferView, view)});
  }
  for (const std::string buffer : {"%a", "%b"}) {
    pass.fragment_shader = assemble(R"(
      %resource = OpTypeImage %float Buffer 0 0 0 1 Unknown
      %pair = OpTypeStruct %uint %vec4
      %bvec4 = OpTypeVector %bool 4)",
                                    "", "\n%both = OpImageSparseFetch %pair " + buffer + R"( %column
      %code = OpCompositeExtract %uint %both 0
      %texel = OpCompositeExtract %vec4 %both 1
      %resident = OpImageSparseTexelsResident %bool %code
      %each = OpCompositeConstruct %bvec4 %resident %resident %resident %resident
      %colour = OpSelect %vec4 %each %texel %grey)");
    scene.draw_and_report(buffer, pass);
  }
}

// Each invocation that finds its derivatives and its mip level right counts itself.
void square_derivatives(Scene& scene) {
  for (const std::string size :
       {"8, local_size_y = 8", "6, local_size_y = 4, local_size_z = 2", "2, local_size_y = 2"}) {
    const Buffer results = scene.device.buffer(std::vector<uint8_t>(kBufferRange));
    const Resource texture = scene.sampled(scene.random_image({.width = 8, .height = 8, .levels = 3}));
    const Sets sets(scene.device, {{{{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {{.buffer = results.handle}}},
                                     {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, {texture}}}}});
    VkPipeline pipeline = compute_pipeline(scene, sets, Scene::compute_shader(R"(
      #extension GL_NV_compute_shader_derivatives : enable
      layout(binding = 0) buffer Results { uint results[]; };
      layout(binding = 1) uniform sampler2D source;
      layout(local_size_x = )" + size + R"() in;
      layout(derivative_group_quadsNV) in;
      void main() {
        vec3 id = vec3(gl_LocalInvocationID);
        float value = id.x * id.x + 16 * id.y * id.y + id.x * id.y + id.z;
        vec2 corner = floor(id.xy / 2) * 2;
        bool is_right = dFdxFine(value) == 2 * corner.x + 1 + id.y && dFdyFine(value) == 32 * corner.y + 16 + id.x;
        vec2 uv = id.xy / 4 + 0.1;
        bool has_right_level = texture(source, uv) == textureLod(source, uv, 1);
        uvec3 size = gl_WorkGroupSize;
        if (is_right && has_right_level && gl_LocalInvocationIndex == uint((id.z * size.y + id.y) * size.x + id.x)) {
          atomicAdd(results[gl_LocalInvocationIndex], 1);
        }
      })"));
    scene.device.submit([&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      sets.bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
      vkCmdDispatch(commands, 1, 1, 1);
    });
    scene.report(size, results);
  }
}

void nan_colours(Scene& scene) {
  Pass pass = scene.pass(kFullScreen, R"(
    layout(location = 0) out vec4 colour;
    void main() { colour = vec4(gl_FragCoord.x, uintBitsToFloat(mode), -0.5, uintBitsToFloat(mode >> 23 << 23)); })",
                         {kFloats, 4, 4});
  pass.push_constants[0] = 0x7fc00000;
  scene.draw_and_report("a NaN and an infinity", pass);
}

}  // namespace

std::vector<SceneEntry> special_scenes() {
  return {{"chosen_results", chosen_results},
          {"chosen_images", chosen_images},
          {"sparse_texels", sparse_texels},
          {"square_derivatives", square_derivatives},
          {"nan_colours", nan_colours}};
}

}  // namespace vkgraft::test
