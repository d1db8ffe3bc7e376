// Compiles in this process, since glslang spends most of a small shader's time on setting itself up.

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

#include <memory>
#include <spirv-tools/optimizer.hpp>
#include <stdexcept>

#include "tests/harness/harness.h"

namespace vkgraft::test {
namespace {

Words translate(const std::string& glsl) {
  [[maybe_unused]] static const int initialised = glslang_initialize_process();
  const glslang_input_t input{.language = GLSLANG_SOURCE_GLSL,
                              .stage = GLSLANG_STAGE_COMPUTE,
                              .client = GLSLANG_CLIENT_VULKAN,
                              .client_version = GLSLANG_TARGET_VULKAN_1_2,
                              .target_language = GLSLANG_TARGET_SPV,
                              .target_language_version = GLSLANG_TARGET_SPV_1_5,
                              .code = glsl.c_str(),
                              .default_version = 460,
                              .resource = glslang_default_resource()};
  const std::shared_ptr<glslang_shader_t> shader(glslang_shader_create(&input), glslang_shader_delete);
  if (!glslang_shader_preprocess(shader.get(), &input) || !glslang_shader_parse(shader.get(), &input)) {
    throw std::runtime_error(glslang_shader_get_info_log(shader.get()));
  }
  const std::shared_ptr<glslang_program_t> program(glslang_program_create(), glslang_program_delete);
  glslang_program_add_shader(program.get(), shader.get());
  if (!glslang_program_link(program.get(), GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT)) {
    throw std::runtime_error(glslang_program_get_info_log(program.get()));
  }
  glslang_program_SPIRV_generate(program.get(), input.stage);
  const uint32_t* words = glslang_program_SPIRV_get_ptr(program.get());
  return {words, words + glslang_program_SPIRV_get_size(program.get())};
}

Words optimise(const Words& spirv, SpirvForm form) {
  spvtools::Optimizer optimiser(SPV_ENV_VULKAN_1_2);
  std::string messages;
  optimiser.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* text) { messages += text; });
  if (form == SpirvForm::phis) {
    optimiser.RegisterPass(spvtools::CreateSSARewritePass());
  } else {
    optimiser.RegisterPerformancePasses();
  }
  Words result;
  if (!optimiser.Run(spirv.data(), spirv.size(), &result)) throw std::runtime_error("spirv-opt failed: " + messages);
  return result;
}

}  // namespace

const char* const kStandardHeader = R"(#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };
layout(binding = 2) uniform Table { uvec4 table[64]; };
layout(binding = 3) buffer Totals { uint totals[]; };
layout(push_constant) uniform Push { uint push[8]; };
)";

Words compile_compute(std::string_view glsl, SpirvForm form) {
  const Words spirv = translate(std::string(glsl));
  return form == SpirvForm::plain ? spirv : optimise(spirv, form);
}

}  // namespace vkgraft::test
