// Ways of writing things that games have in common, seen in the emitted code and executed.
#include <gtest/gtest.h>

#include "tests/compiler/backend/code/checked_code.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {
namespace {

// In half of the lanes x is negative, and its root is a NaN that the shader means to drop.
const std::string kRoot = R"(
  float x = float(int(inputs[id] & 15u) - 8), y = float(inputs[id + 64u] & 15u);
  float root = floor(sqrt(x) + 0.25), has_root = step(0.0, x), lacks_root = float(x < 0.0);
)";

TEST(BooleanWeights, ABlendDropsTheSideThatIsNotChosen) {
  for (const char* blend : {"mix(y, root, has_root)", "mix(root, y, lacks_root)", "y + (root - y) * has_root",
                            "root * (1.0 - lacks_root) + y * lacks_root"}) {
    const CheckedCode code = CheckedCode::equal_to(kRoot + "result = uint(" + blend + " + 3.0);",
                                                   kRoot + "result = uint((x < 0.0 ? y : root) + 3.0);");
    EXPECT_EQ(code.count("v_cndmask_b32"), 1) << blend << code.text();
    EXPECT_EQ(code.count("v_fma") + code.count("v_mul"), 0) << blend << code.text();
  }
}

TEST(BooleanWeights, ATermThatIsSwitchedOffAddsNothing) {
  const std::string expected = kRoot + "result = uint(y * y + (x < 0.0 ? 0.0 : root) + 3.0);";
  for (const char* sum : {"y * y + has_root * root + 3.0", "fma(root, has_root, y * y) + 3.0",
                          "dot(vec2(root, y), vec2(has_root, y)) + 3.0", "3.0 + (y * y - -root * has_root)"}) {
    const CheckedCode code = CheckedCode::equal_to(kRoot + "result = uint(" + sum + ");", expected);
    EXPECT_EQ(code.count("v_cndmask_b32"), 1) << sum << code.text();
  }
}

TEST(BooleanWeights, APreciseProductKeepsItsNan) {
  CheckedCode::equal_to(kRoot + "precise float sum = root * has_root + y; result = uint(isnan(sum));",
                        kRoot + "result = uint(x < 0.0);");
}

TEST(Rotations, TakeOneInstruction) {
  const std::string body = R"(
    uint a = inputs[id], b = inputs[id + 64u];
    result = (a << 13 | a >> 19) * ((b >> 1) + (a << 31)) * (b << 7 ^ b >> 25) * (a << 9 | b >> 22);)";
  EXPECT_EQ(CheckedCode(body).count("v_alignbit_b32"), 3);
  EXPECT_EQ(CheckedCode(body, "no-three-operand").count("v_alignbit_b32"), 0);
}

TEST(RawBuffers, AByteAddressGivesUpItsWholeWords) {
  const std::string address = "uint at = inputs[id] & 2047u; result = inputs[at >> 2] ^ ";
  const CheckedCode words(address + "inputs[at + 4u >> 2] * inputs[at + 8u >> 2];");
  EXPECT_EQ(words.count("buffer_load"), 2) << words.text();
  const CheckedCode bytes(address + "inputs[at + 6u >> 2];");
  EXPECT_EQ(bytes.count("buffer_load"), 3) << bytes.text();
}

TEST(Stores, AUniformVectorIsCopiedOnce) {
  const CheckedCode code(R"(
    [[unroll]] for (uint i = 0u; i < 12u; ++i) results[64u + 32u * id + 8u * (i / 4u) + i % 4u] = push[i % 4u];)");
  EXPECT_EQ(code.count("buffer_store_dwordx4"), 3) << code.text();
  EXPECT_EQ(code.count("v_mov_b32"), 4) << code.text();
}

TEST(LocalArrays, StoresAtOneIndexKeepNoMaskForEachElement) {
  const CheckedCode code(R"(
    uint a[60], b[60];
    [[unroll]] for (uint i = 0u; i < 60u; ++i) a[i] = b[i] = i;
    for (uint i = 0u; i < push[1]; ++i) { uint at = inputs[id + i] % 60u; a[at] = i; b[at] = id; }
    [[unroll]] for (uint i = 0u; i < 60u; ++i) result = result * 3u + a[i] ^ b[i];)");
  EXPECT_EQ(code.count("v_writelane_b32"), 0) << code.text();
}

TEST(UniformFloats, AChainOfSelectsStaysInTheVectorUnit) {
  const CheckedCode code(R"(
    float lowest = float(push[2] & 63u);
    [[unroll]] for (uint i = 0u; i < 24u; ++i) lowest = float(inputs[i] & 63u) < 20.0 ? min(lowest, float(50u - i)) : lowest;
    result = uint(lowest);)");
  EXPECT_EQ(code.count("v_readfirstlane_b32"), 0) << code.text();
}

TEST(Unrolling, CountsAMultiplyAddAsTwo) {
  const auto branches = [](const std::string& step) {
    std::string body = "float x = float(inputs[id] & 1u), y = x - 1.0; for (uint i = 0u; i < 32u; ++i) {";
    for (unsigned i = 0; i < 16; ++i) body += step;
    return CheckedCode(body + "} result = uint(abs(y));").count("s_cbranch");
  };
  EXPECT_EQ(branches("y += x;"), 0);
  EXPECT_EQ(branches("y = fma(y, x, x);"), 1);
}

// Their descriptors together need more scalar registers than there are.
TEST(ManyTextures, AreAllSampledBeforeTheFirstIsAwaited) {
  const TempDir folder;
  const std::string shader = folder.write("a.spv", as_bytes(compile_glsl("frag", R"(#version 460
    #extension GL_EXT_control_flow_attributes : require
    layout(binding = 0) uniform sampler2D layers[10];
    layout(location = 0) in vec2 at;
    layout(location = 0) out vec2 colour;
    void main() {
      colour = at;
      [[unroll]] for (int i = 0; i < 10; ++i) colour = colour * at + texture(layers[i], at).xy;
    })")));
  const ProcessResult result = run_vkgraft({"compile", "--options", "validate", shader});
  ASSERT_EQ(result.status, 0) << result.err;
  ASSERT_NE(result.out.find("vmcnt"), std::string::npos) << result.out;
  EXPECT_LT(result.out.rfind("image_sample"), result.out.find("vmcnt")) << result.out;
}

}  // namespace
}  // namespace vkgraft::test
