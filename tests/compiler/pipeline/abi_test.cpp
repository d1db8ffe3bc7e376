// What a compiled shader asks of the driver. tests/graphics executes the code.
#include <gtest/gtest.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <stdexcept>

#include "tests/compiler/pipeline/library.h"

namespace vkgraft::test {
namespace {

using radv::ApiStage;
using radv::UserData;

std::vector<radv::ShaderInfo> infos(Pipeline& whole, const std::string& options = "validate") {
  const Compiled result = whole.compile(options);
  if (result->status != pipeline::Status::compiled) throw std::runtime_error(result->reason);
  std::vector<radv::ShaderInfo> all;
  for (const pipeline::Shader& shader : result->shaders) all.push_back(shader.info);
  return all;
}

radv::ShaderInfo compute(const std::string& declarations, const std::string& value,
                         const std::string& options = "validate") {
  Pipeline whole;
  whole.add(ApiStage::compute,
            declarations + "layout(binding = 0) buffer B { uint v; }; void main() { v = " + value + "; }");
  return infos(whole, options)[0];
}

radv::PixelInfo fragment(Pipeline whole, const std::string& declarations, const std::string& statements) {
  whole.add(ApiStage::fragment, declarations + "layout(location = 0) out vec4 c; void main() {" + statements + "}");
  return infos(whole)[0].pixel;
}

TEST(Compute, EnablesOnlyWhatItReads) {
  const radv::ShaderInfo info = compute("layout(local_size_x = 8, local_size_z = 4) in;",
                                        "gl_WorkGroupID.y + gl_LocalInvocationID.y + gl_LocalInvocationID.z");
  EXPECT_EQ(info.compute.uses_workgroup_id, (std::array{false, true, false}));
  EXPECT_EQ(info.compute.uses_local_id, (std::array{false, false, true}));
  EXPECT_FALSE(info.compute.uses_group_size_word);
  EXPECT_EQ(info.user_data[UserData::grid_size].first, -1);
  EXPECT_EQ(info.wave_size, 32);
  EXPECT_EQ(compute("layout(local_size_x = 33) in;", "1").wave_size, 64);
}

TEST(Compute, TakesPushConstantsInRegistersWhileTheyFit) {
  const std::string block = "layout(push_constant) uniform P { uint p[64]; };";
  const radv::UserDataMap few = compute(block, "p[1] + p[63]").user_data;
  EXPECT_EQ(few.inline_push_constant_mask, 0x8000000000000002U);
  EXPECT_EQ(few[UserData::push_constants].first, -1);

  std::string sum = "0";
  for (int i = 0; i < 14; ++i) sum += "+ p[" + std::to_string(i) + "]";
  const radv::UserDataMap many = compute(block, sum).user_data;
  EXPECT_EQ(many.inline_push_constant_mask, 0xffU);
  EXPECT_EQ(many[UserData::push_constants].count, 1);
  EXPECT_LE(many.sgpr_count, 16);
  EXPECT_EQ(compute(block, "p[1]", "no-inline-push-constants").user_data.inline_push_constant_mask, 0U);
}

TEST(Compute, LeavesRoomForThePointerThatAMisalignedPushConstantNeeds) {
  constexpr uint32_t kPlaceholder = 240;
  constexpr uint32_t kMisaligned = 2;
  // With the set's pointer, these fill the user SGPRs.
  std::string sum = "odd";
  for (int i = 0; i < 13; ++i) sum += "+ p[" + std::to_string(i) + "]";
  Pipeline whole;
  whole.add(ApiStage::compute,
            "layout(push_constant) uniform P { uint p[13]; layout(offset = 240) uint odd; };"
            "layout(binding = 0) buffer B { uint v; }; void main() { v = " +
                sum + "; }");
  ASSERT_EQ(std::ranges::count(whole.modules[0], kPlaceholder), 1);
  std::ranges::replace(whole.modules[0], kPlaceholder, kMisaligned);
  const radv::UserDataMap map = infos(whole)[0].user_data;
  EXPECT_EQ(map[UserData::push_constants].count, 1);
  EXPECT_LE(map.sgpr_count, 16);
}

TEST(Compute, KeepsNeighbouringSetsInNeighbouringRegisters) {
  const radv::UserDataMap map = compute(R"(
    layout(set = 1, binding = 0) uniform X { uint x; };
    layout(set = 2, binding = 0) uniform Y { uint y; };
    layout(set = 5, binding = 0) uniform Z { uint z; };)",
                                        "x + y + z")
                                    .user_data;
  EXPECT_EQ(map.sets[1].first, map.sets[0].first + 1);
  EXPECT_EQ(map.sets[2].first, map.sets[0].first + 2);
  EXPECT_EQ(map.sets[3].first, -1);
  EXPECT_EQ(map.sets[5].first % 2, 0);
}

TEST(Fragment, EnablesTheWeightsThatTheHardwareNeeds) {
  constexpr uint32_t kPerspectiveCentre = 0x2, kLinearCentre = 0x20, kW = 0x800;
  const std::string linear = "layout(location = 0) noperspective in vec4 a;";
  EXPECT_EQ(fragment({}, "", "c = vec4(1);").input_enable, kPerspectiveCentre);
  EXPECT_EQ(fragment({}, linear, "c = a;").input_enable, kLinearCentre);
  EXPECT_EQ(fragment({}, linear, "c = a * gl_FragCoord.w;").input_enable, kPerspectiveCentre | kLinearCentre | kW);
}

TEST(Fragment, ComputesOnlyTheComponentsThatCanHaveAnEffect) {
  const std::string inputs =
      "layout(location = 0) in vec2 a; layout(location = 1) in float b; layout(location = 2) in float d;";
  const std::string statements = "c = vec4(a, b, d);";
  Pipeline whole;
  radv::ColourAttachment& attachment = whole.graphics.fragment.attachments[0];
  EXPECT_EQ(fragment(whole, inputs, statements).location_mask, 7U);
  attachment.format = VK_FORMAT_R8G8_UNORM;
  EXPECT_EQ(fragment(whole, inputs, statements).location_mask, 1U);
  attachment.blends = attachment.blend_reads_source_alpha = true;
  EXPECT_EQ(fragment(whole, inputs, statements).location_mask, 5U);
  attachment.write_mask = 0;
  EXPECT_EQ(fragment(whole, inputs, statements).colour_formats, 0U);
  whole.graphics.fragment.alpha_to_coverage = radv::Setting::on;
  EXPECT_EQ(fragment(whole, inputs, statements).location_mask, 4U);
}

constexpr const char* kVertex = R"(
  layout(binding = 0) uniform U { float u; };
  layout(location = 0) in vec4 position;
  layout(location = 3) in vec4 extra;
  layout(location = 0) out vec2 kept;
  layout(location = 1) out vec2 same;
  layout(location = 2) out vec4 constants;
  layout(location = 3) out vec4 unread;
  layout(location = 4) out float of_the_draw;
  void main() {
    gl_Position = position;
    kept = position.xy * 3; same = kept.yx; constants = vec4(1, 2, 3, 4); unread = extra; of_the_draw = u;
  })";

Pipeline with_vertex_shader() {
  Pipeline whole;
  whole.graphics.vertex.attributes[0] = {.format = VK_FORMAT_R32G32B32A32_SFLOAT};
  whole.graphics.vertex.attributes[3] = {.format = VK_FORMAT_R8G8B8A8_UNORM, .binding = 1};
  return whole.add(ApiStage::vertex, kVertex);
}

TEST(Link, DropsDeadConstantAndEqualVaryingsAndPacksTheRest) {
  Pipeline whole = with_vertex_shader();
  whole.add(ApiStage::fragment, R"(
    layout(location = 0) in vec2 kept;
    layout(location = 1) in vec2 same;
    layout(location = 2) in vec4 constants;
    layout(location = 4) in float of_the_draw;
    layout(location = 0) out vec4 c;
    void main() { c = vec4(kept, same) * constants + of_the_draw; })");
  const auto linked = infos(whole);
  EXPECT_EQ(linked[0].vertex.parameter_exports, 1);
  EXPECT_EQ(linked[0].vertex.buffer_descriptor_mask, 1U);
  EXPECT_FALSE(linked[0].vertex.exports_primitive_id);
  EXPECT_EQ(linked[1].pixel.attribute_count, 1);

  const auto apart = infos(whole, "validate,no-link");
  EXPECT_EQ(apart[0].vertex.parameter_exports, 5);
  EXPECT_EQ(apart[1].pixel.attribute_count, 4);
}

TEST(Vertex, ExportsEverythingOnlyForAnUnknownFragmentShader) {
  Pipeline whole = with_vertex_shader();
  const auto alone = infos(whole);
  ASSERT_EQ(alone.size(), 1U);
  EXPECT_EQ(alone[0].vertex.parameter_exports + alone[0].vertex.primitive_parameter_exports, 0);

  whole.graphics.other_stages_unknown = true;
  const radv::VertexInfo library = infos(whole)[0].vertex;
  EXPECT_EQ(library.parameter_exports, 5);
  EXPECT_EQ(library.parameters[radv::varying_primitive_id], 5);
}

TEST(Vertex, PutsThePrologsArgumentsFirst) {
  Pipeline whole = with_vertex_shader();
  whole.graphics.other_stages_unknown = whole.graphics.vertex.from_prolog = true;
  const radv::ShaderInfo info = infos(whole)[0];
  EXPECT_EQ(info.user_data[UserData::prolog_inputs].first, 0);
  EXPECT_EQ(info.user_data[UserData::vertex_buffers].first, 2);
  EXPECT_EQ(info.user_data[UserData::draw_parameters].first, 3);
  EXPECT_EQ(info.user_data[UserData::draw_parameters].count, 3);
  EXPECT_EQ(info.vertex.buffer_descriptor_mask, 0xfU);
  EXPECT_GE(info.resources.vgprs, 9 + 4 * 4);
}

TEST(Vertex, TheAttributeRingHasOneParameterOfAVertexAtLeast) {
  Pipeline whole;
  whole.graphics.other_stages_unknown = true;
  whole.add(ApiStage::vertex, "void main() { gl_Position = vec4(1); }");
  EXPECT_EQ(infos(whole)[0].vertex.parameters[radv::varying_primitive_id], 0);
  whole.target.gfx_level = radv::GfxLevel::gfx11;
  EXPECT_EQ(infos(whole)[0].vertex.parameters[radv::varying_primitive_id], 1);
}

TEST(Vertex, AsksEachReleaseForWhatItWrites) {
  Pipeline whole;
  whole.target.gfx_level = radv::GfxLevel::gfx11;
  whole.target.counts_primitives = true;
  whole.add(ApiStage::vertex, R"(
    out float gl_ClipDistance[3], gl_CullDistance[2];
    void main() { gl_ClipDistance[2] = 1; gl_CullDistance[1] = 2; })");
  const radv::ShaderInfo before = infos(whole)[0];
  EXPECT_EQ(before.user_data[UserData::ngg_lds_layout].count, 0);
  EXPECT_EQ(before.user_data[UserData::ngg_query_buffer].count, 0);
  EXPECT_EQ(before.vertex.clip_distance_mask | before.vertex.cull_distance_mask, 0b10100);

  whole.target.release = radv::Release::mesa_26_1;
  const radv::ShaderInfo after = infos(whole)[0];
  EXPECT_EQ(after.user_data[UserData::ngg_lds_layout].count, 1);
  EXPECT_EQ(after.user_data[UserData::ngg_query_buffer].count, 1);
  EXPECT_EQ(after.vertex.clip_distance_mask, 0b01);
  EXPECT_EQ(after.vertex.cull_distance_mask, 0b10);
}

TEST(Vertex, ALibraryAsksWhereItsDynamicBuffersStart) {
  Pipeline whole;
  whole.target.release = radv::Release::mesa_26_1;
  whole.bindings[0].kind = radv::BindingKind::dynamic_buffer;
  whole.add(ApiStage::vertex, "layout(binding = 0) uniform U { vec4 u; }; void main() { gl_Position = u; }");
  const radv::UserDataMap map = infos(whole)[0].user_data;
  EXPECT_EQ(map[UserData::dynamic_buffers].count, 1);
  EXPECT_EQ(map[UserData::dynamic_buffer_starts].count + map[UserData::push_constants].count, 0);
  whole.graphics.other_stages_unknown = true;
  EXPECT_EQ(infos(whole)[0].user_data[UserData::dynamic_buffer_starts].count, 1);
}

}  // namespace
}  // namespace vkgraft::test
