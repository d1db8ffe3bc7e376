#include "tests/graphics/scenes/stages.h"

namespace vkgraft::test {
namespace {

constexpr uint32_t kSide = 8;

const std::string kConstants = R"(
  layout(push_constant) uniform Constants {
    uint one, two, words[54]; uint64_t wide; uint8_t bytes[4]; uint16_t halves[2]; uint last;
  };
  uvec4 bytes_of(vec4 texel) { return uvec4(texel * 255.0 + 0.5); }
)";

}  // namespace

VkPipeline compute_pipeline(Scene& scene, const Sets& sets, const std::vector<uint32_t>& code) {
  VkShaderModule module =
      scene.device.create(vkCreateShaderModule, vkDestroyShaderModule,
                          {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 4 * code.size(), code.data()});
  const VkComputePipelineCreateInfo info{
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      nullptr,
      sets.pipeline_flags(),
      {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT, module, "main"},
      sets.layout()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  offscreen::check(vkCreateComputePipelines(scene.device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
                   "vkCreateComputePipelines");
  scene.device.on_release([device = scene.device.handle(), pipeline] { vkDestroyPipeline(device, pipeline, nullptr); });
  return pipeline;
}

void run_in_each_stage(Scene& scene, const std::string& label, std::vector<Set> shape, const Program& program) {
  std::vector<uint32_t> constants = {1, 2};
  for (uint32_t i = 2; i < kMostPushConstantBytes / 4; ++i) constants.push_back(i * 0x9e3779b1);
  const Buffer results = scene.device.buffer(std::vector<uint32_t>(4 * kBufferRange / 4));
  const std::string last_set = std::to_string(shape.size() - 1);
  shape.back().bindings.push_back({40, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {{.buffer = results.handle}}});
  const Sets sets(scene.device, shape);
  const auto bind = [&](VkCommandBuffer commands, VkPipelineBindPoint point) {
    sets.bind(commands, point, program.dynamic_offsets);
    vkCmdPushConstants(commands, sets.layout(), VK_SHADER_STAGE_ALL, 0, kMostPushConstantBytes, constants.data());
  };
  const std::string function = kConstants + program.declarations +
                               "uvec4 compute(uint i) { ivec2 p = ivec2(i % 8, i / 8); uvec4 result = uvec4(0);" +
                               program.statements + "; return result; }";

  const std::string vertex = R"(
    layout(location = 0) out uvec4 value;
    void main() {
      gl_Position = vec4((vec2(gl_VertexIndex % 8, gl_VertexIndex / 8) + 0.5) / 4.0 - 1.0, 0, 1);
      gl_PointSize = 1;
      value = compute(gl_VertexIndex);
    })";
  const std::string fragment = R"(
    layout(location = 0) flat in uvec4 value;
    layout(location = 0) out uvec4 target;
    void main() { target = value + 3 * compute(63 - uint(gl_FragCoord.x) - 8 * uint(gl_FragCoord.y)); })";
  Pass pass = scene.pass(function + vertex, function + fragment, {kUints, kSide, kSide});
  pass.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  pass.layout = sets.layout();
  pass.adjust_pipeline = [&](VkGraphicsPipelineCreateInfo& info) { info.flags = sets.pipeline_flags(); };
  pass.draw = [&](VkCommandBuffer commands) {
    bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    vkCmdDraw(commands, kSide * kSide, 1, 0, 0);
  };
  scene.draw_and_report(label + ", drawn", pass);

  const std::vector<uint32_t> code = Scene::compute_shader(function + "layout(set = " + last_set + R"(, binding = 40)
    buffer Results { uint results[]; };
    layout(local_size_x = 4, local_size_y = 4, local_size_z = 2) in;
    void main() {
      uint i = gl_LocalInvocationIndex + 32 * gl_WorkGroupID.z * (gl_NumWorkGroups.z - 1);
      uvec4 value = compute(i);
      results[i] = value.x + 3 * value.y + 5 * value.z + 7 * value.w;
    })");
  VkPipeline pipeline = compute_pipeline(scene, sets, code);
  scene.device.submit([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdDispatch(commands, 1, 1, 2);
  });
  scene.report(label + ", dispatched", Buffer{results.handle, results.bytes.first(kBufferRange)});
}

}  // namespace vkgraft::test
