// What the IR says, where running the code cannot tell.

#include <gtest/gtest.h>

#include "compiler/ir/print.h"
#include "compiler/ir/validate.h"
#include "compiler/opt/passes.h"
#include "tests/compiler/spirv/modules.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {
namespace {

Words compile(const char* stage, const std::string& text) {
  return compile_glsl(stage,
                      "#version 460\n#extension GL_EXT_nonuniform_qualifier : require\n"
                      "#extension GL_KHR_memory_scope_semantics : require\n" +
                          text,
                      {"--target-env=vulkan1.2"});
}

std::string text_of(const spirv::Source& source) {
  ir::Function function = spirv::read(source).function;
  ir::validate(function);
  opt::remove_dead_code(function);
  return ir::print(function);
}

std::string text_of(const char* stage, const std::string& glsl) { return text_of(source_of(compile(stage, glsl))); }

size_t count(const std::string& text, const std::string& part) {
  size_t found = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

TEST(SpirvReader, SpecialisationDecidesBranchesAndSizes) {
  const Words words = compile("comp", R"(
    layout(local_size_x_id = 0, local_size_y = 2) in;
    layout(constant_id = 1) const bool kFast = false;
    layout(constant_id = 2) const uint kLength = 1;
    layout(binding = 0) buffer B { float x; };
    shared float row[kLength * 2], unused[100];
    void main() { bool fast = kFast; row[0] = x; if (fast) x = sqrt(x); else x = exp2(x); })");
  spirv::Source source = source_of(words);
  const spirv::Specialisation given[] = {{0, 16}, {1, 1}, {2, 5}};
  source.specialisations = given;
  const std::string text = text_of(source);
  EXPECT_EQ(text.substr(0, text.find('\n')), "compute wave=64 x=16 y=2 z=1 shared=40 distinct=1");
  EXPECT_EQ(count(text, "fsqrt"), 1) << text;
  EXPECT_EQ(count(text, "fexp2") + count(text, "if_begin"), 0) << text;
}

TEST(SpirvReader, ALocalIsLoadedOnlyWhereAStoreMayReachAndStoredOnlyWhenItChanges) {
  const auto text_of_main = [](const std::string& body) {
    return text_of("comp",
                   "layout(binding = 0) buffer B { vec2 given, result; int n; };"
                   "void main() { vec2 r; " +
                       body + " result = r; }");
  };
  const std::string straight = text_of_main("r = vec2(given.x, r.y); r = vec2(r.x, given.y);");
  EXPECT_EQ(count(straight, "load_local"), 0) << straight;
  EXPECT_EQ(count(straight, "store_local"), 2) << straight;

  // In a loop, the store of the round before reaches the load, and may have changed what was known.
  const std::string loop = text_of_main("r.x = 1; do { result.y = r.y; r.x = 1; r.y = given.y; } while (--n > 0);");
  EXPECT_EQ(count(loop, "load_local"), 1) << loop;
  EXPECT_EQ(count(loop, "store_local"), 3) << loop;
}

TEST(SpirvReader, MemoryFlags) {
  const std::string blocks = R"(
    layout(location = 0) out float colour;
    layout(binding = 0) buffer A { float plain; coherent float seen; volatile float polled; readonly float constant; };)";
  const std::string reads = "colour = plain + seen + polled + constant;";
  const std::string reading = text_of("frag", blocks + "void main() {" + reads + "}");
  EXPECT_EQ(count(reading, "[readonly alignment=4]"), 1) << reading;
  EXPECT_EQ(count(reading, "[offset=4 coherent alignment=4]"), 1) << reading;
  EXPECT_EQ(count(reading, "[offset=8 coherent volatile alignment=4]"), 1) << reading;

  const std::string writing = text_of("frag", blocks + "void main() {" + reads + "plain = 1; }");
  EXPECT_EQ(count(writing, "readonly"), 1) << writing;
  EXPECT_EQ(count(writing, "[offset=12 readonly alignment=4]"), 1) << writing;
}

TEST(SpirvReader, OneAliasedVariableLetsAllBindingsShareMemory) {
  const auto has_distinct_bindings = [](const std::string& decoration) {
    const Words words = assemble_spirv(R"(
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      OpDecorate %buffer DescriptorSet 0
      OpDecorate %buffer Binding 0
      OpDecorate %buffer )" + decoration +
                                       R"(
      %void = OpTypeVoid
      %function = OpTypeFunction %void
      %uint = OpTypeInt 32 0
      %block = OpTypeStruct %uint
      %pointer = OpTypePointer StorageBuffer %block
      %buffer = OpVariable %pointer StorageBuffer
      %main = OpFunction %void None %function
      %entry = OpLabel
      OpReturn
      OpFunctionEnd)");
    return spirv::read(source_of(words)).function.facts.distinct_bindings;
  };
  EXPECT_TRUE(has_distinct_bindings("Restrict"));
  EXPECT_FALSE(has_distinct_bindings("Aliased"));
}

TEST(SpirvReader, AnImageStoreKeepsTheChannelsOfTheDeclaredFormat) {
  const auto channels = [](const std::string& format) {
    return count(text_of("comp", "layout(binding = 0" + format + R"() writeonly uniform image2D image;
      layout(push_constant) uniform P { vec4 colour; };
      void main() { imageStore(image, ivec2(0), exp2(colour)); })"),
                 "fexp2");
  };
  EXPECT_EQ(channels(", r16f"), 1);
  EXPECT_EQ(channels(", rg8"), 2);
  EXPECT_EQ(channels(", r11f_g11f_b10f"), 3);
  EXPECT_EQ(channels(", rgb10_a2"), 4);
  EXPECT_EQ(channels(""), 4);
}

TEST(SpirvReader, AtomicSemanticsBecomeBarriers) {
  const std::string text = text_of("comp", R"(
    layout(binding = 0) buffer B { uint lock; };
    void main() { atomicAdd(lock, 1u, gl_ScopeDevice, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease); })");
  EXPECT_LT(text.find("barrier [memory=device release shared buffers_and_images]"), text.find(" atomic ")) << text;
  EXPECT_NE(text.find("barrier [memory=device acquire shared buffers_and_images]", text.find(" atomic ")),
            std::string::npos);
}

TEST(SpirvReader, NonUniformReachesTheDescriptor) {
  const Words words = compile("frag", R"(
    layout(location = 0) flat in int i;
    layout(location = 0) out vec4 colour;
    layout(binding = 0) uniform texture2D images[];
    layout(binding = 1) uniform sampler samplers[4];
    layout(binding = 2) buffer B { vec4 v; } buffers[];
    vec4 look_up(texture2D image) { return texture(sampler2D(image, samplers[0]), vec2(0)); }
    void main() {
      colour = look_up(images[nonuniformEXT(i)]) + buffers[nonuniformEXT(i)].v +
               texture(nonuniformEXT(sampler2D(images[i + 1], samplers[i])), vec2(0)) +
               texture(sampler2D(images[i + 2], samplers[0]), vec2(0));
    })");
  spirv::Source source = source_of(words);
  const std::string text = text_of(source);
  EXPECT_EQ(count(text, "kind=sampled_image non_uniform]"), 2) << text;
  EXPECT_EQ(count(text, "kind=sampled_image]"), 1) << text;
  EXPECT_EQ(count(text, "kind=sampler non_uniform]"), 1) << text;
  EXPECT_EQ(count(text, "[binding=2 non_uniform]"), 1) << text;
  source.workarounds.non_uniform_images = true;
  EXPECT_EQ(count(text_of(source), "kind=sampled_image]"), 0);
}

TEST(SpirvReader, OnlyWhatFeedsAnInvariantOutputIsExact) {
  const std::string shader = R"(
    layout(location = 0) in vec2 v;
    layout(location = 0) out float other;
    void scale(inout float x) { x = sqrt(x); }
    float total;
    void main() { total = log2(v.x); float y = total; scale(y); gl_Position = vec4(y); gl_PointSize = floor(v.y); other = exp2(v.y); })";
  const std::string text = text_of("vert", "invariant gl_Position;" + shader);
  EXPECT_EQ(count(text, "[exact]"), 2) << text;

  const Words plain = compile("vert", shader);
  spirv::Source source = source_of(plain);
  EXPECT_EQ(count(text_of(source), "[exact]"), 0);
  source.workarounds.invariant_geometry = true;
  EXPECT_EQ(count(text_of(source), "[exact]"), 3);
}

TEST(SpirvReader, InvariantQuotientsAndRootsOfDoublesAreLeftToTheDriver) {
  const auto verdict_on = [](const std::string& position, const std::string& other) {
    const std::string outputs = "gl_Position = vec4(" + position + "); y = vec2(" + other + ");";
    return verdict(source_of(compile("vert", R"(
      invariant gl_Position;
      layout(location = 0) in dvec2 x;
      layout(location = 0) out vec2 y;
      void main() {)" + outputs + "}")));
  };
  for (const char* formula : {"x.x / x.y", "inversesqrt(x.x)", "length(x)"}) {
    EXPECT_NE(verdict_on(formula, "0").find("an invariant quotient or root"), std::string::npos) << formula;
  }
  EXPECT_EQ(verdict_on("x.x * x.y", "normalize(x) / x"), "accepted");
}

TEST(SpirvReader, KillDemotesWithoutABranchButTerminatesInALoop) {
  const std::string inputs = "layout(location = 0) in float x; layout(location = 0) out float colour;";
  const std::string straight = text_of("frag", inputs + "void main() { if (x < 0) discard; colour = dFdx(x); }");
  EXPECT_EQ(count(straight, "demote"), 1) << straight;
  EXPECT_EQ(count(straight, "if_begin"), 0) << straight;
  const std::string looping =
      text_of("frag", inputs + "void main() { for (float y = x;; y -= 1) if (y < 0) discard; }");
  EXPECT_EQ(count(looping, "terminate"), 1) << looping;
}

TEST(SpirvReader, InterfaceLocations) {
  const std::string text = text_of("vert", R"(
    layout(location = 1) out Block { layout(location = 1) dvec3 wide; layout(location = 5, component = 2) int row[2]; mat2 m; } o;
    void main() { o.wide.z = 1; o.row[1] = 2; o.m[1][0] = 3; })");
  EXPECT_EQ(count(text, "store_output"), 4) << text;
  for (const char* slot : {"b32:0x0 [location=2]", "b32:0x3ff00000 [location=2 component=1]",
                           "b32:0x2 [location=6 component=2 kind=sint]", "b32:0x40400000 [location=8]"}) {
    EXPECT_EQ(count(text, slot), 1) << slot << " in " << text;
  }
}

}  // namespace
}  // namespace vkgraft::test
