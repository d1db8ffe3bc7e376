// Each optimisation of the backend, seen in the emitted code with its switch on and off. All of it is also executed.
#include <gtest/gtest.h>

#include "tests/compiler/backend/code/checked_code.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {
namespace {

// Small whole numbers, so that float results are exact whether or not they are fused.
const std::string kFloats = R"(
  float x = float(inputs[id] & 15u), y = float(inputs[id + 64u] & 15u), z = float(inputs[id + 128u] & 15u);
)";
const std::string kHalves = R"(
  f16vec2 a = unpackFloat2x16(inputs[id] & 0x8300u * 0x10001u | 0x44004400u);
  f16vec2 b = unpackFloat2x16(inputs[id + 64u] & 0x8300u * 0x10001u | 0x44004400u);
  f16vec2 c = unpackFloat2x16(inputs[id + 128u] & 0x8300u * 0x10001u | 0x44004400u);
)";

TEST(Affinity, ALoopsAccumulatorNeedsNoCopy) {
  const std::string body = kFloats + R"(
    for (uint i = 0u; i < push[1]; ++i) z = x * float(inputs[id + i] & 7u) + (y * float(i) + z);
    result = uint(z);)";
  const CheckedCode loop = CheckedCode(body).first_loop();
  EXPECT_EQ(loop.count("v_fmac_f32"), 2) << loop.text();
  EXPECT_EQ(loop.count("v_mov_b32"), 0) << loop.text();
  EXPECT_EQ(loop.count("s_mov_b32"), 0) << loop.text();
  EXPECT_LT(CheckedCode(body, "no-affinity").first_loop().count("v_fmac_f32"), 2);
}

TEST(Affinity, HalvesAccumulateInPlace) {
  const CheckedCode packed(kHalves + "for (uint i = 0u; i < push[0]; ++i) c = a * b + c; result = packFloat2x16(c);",
                           "no-hoist");
  EXPECT_EQ(packed.first_loop().count("v_pk_fmac_f16"), 1) << packed.text();
  const CheckedCode single(
      kHalves + "for (uint i = 0u; i < push[0]; ++i) c.x = a.x * b.x + c.x; result = uint(c.x * c.x > 900.0hf);",
      "no-hoist");
  EXPECT_EQ(single.first_loop().count("v_fmac_f16"), 1) << single.text();
}

TEST(Affinity, SwappedPhisKeepTheirValues) {
  const CheckedCode code(R"(
    uint a = inputs[id], b = inputs[id + 64u], c = push[2], d = push[3];
    for (uint i = 0u; i < (id & 3u) + push[0]; ++i) { uint t = a; a = b; b = t; t = c; c = d; d = t; }
    result = a - 3u * b + c - 5u * d;)");
  EXPECT_LE(code.first_loop().count("v_mov_b32"), 5) << code.text();
}

TEST(WideConstants, InlineOnesNeedNoRegister) {
  const std::string body = R"(
    double x = double(inputs[id] & 255u);
    double inverse_two_pi = uint64BitsToDouble(0x3FC45F306DC9C882ul);
    precise double y = (x * -4.0lf + 0.5lf) * inverse_two_pi;
    uint64_t n = doubleBitsToUint64(y);
    result = uint(n >> 20) + (n < 64ul ? 1u : 0u) + (int64_t(n) > -16l ? 2u : 0u);)";
  const CheckedCode code(body);
  EXPECT_EQ(code.count("0.1591549"), 1) << code.text();
  EXPECT_EQ(code.count("0x6dc9c882"), 0) << code.text();
  EXPECT_EQ(CheckedCode(body, "no-constants-64").count("0x6dc9c882"), 1);
}

TEST(WideConstants, OthersAreNotCutToALiteral) {
  const CheckedCode code(R"(
    uint64_t n = uint64_t(inputs[id]) << (id & 1u);
    precise double x = double(id) * 0.1lf + 1.0000000001lf;
    result = (n < 0x80000000ul ? 1u : 0u) + (n < 0xfffffff0ul ? 2u : 0u) + (n < 0x100000001ul ? 4u : 0u) +
             (int64_t(n) - 0x90000000l < -0x11l ? 8u : 0u) + (uint(doubleBitsToUint64(x)) << 4);)");
  EXPECT_EQ(code.count("0x9999999a"), 1) << code.text();
}

TEST(PackedFma, FusesPackedAndScalarProducts) {
  const std::string packed = kHalves + "result = packFloat2x16(c - a.yx * b);";
  const CheckedCode code(packed);
  EXPECT_EQ(code.count("v_pk_fma_f16"), 1) << code.text();
  EXPECT_EQ(code.count("op_sel:"), 1) << code.text();
  EXPECT_EQ(code.count("neg_lo:"), 1) << code.text();
  EXPECT_EQ(CheckedCode(packed, "no-packed-fma").count("v_pk_fma"), 0);

  const CheckedCode scalar(kHalves + "result = packFloat2x16(c + f16vec2(-a.y * b.x));");
  EXPECT_EQ(scalar.count("v_pk_fma_f16"), 1) << scalar.text();
  EXPECT_EQ(scalar.count("v_mul_f16"), 0) << scalar.text();
}

TEST(PackedFma, FusesIntegers) {
  const std::string halves =
      "u16vec2 a = unpack16(inputs[id]), b = unpack16(inputs[id + 64u]), c = unpack16(inputs[id + 128u]);";
  const CheckedCode packed(halves + "result = pack32(a * b.yx + c);");
  EXPECT_EQ(packed.count("v_pk_mad_u16"), 1) << packed.text();
  const CheckedCode scalar(halves + "result = pack32(u16vec2(a.x * b.y) + c);");
  EXPECT_EQ(scalar.count("v_pk_mad_u16"), 1) << scalar.text();
}

TEST(PackedFma, LeavesWhatItCannotExpress) {
  for (const char* sum : {"precise f16vec2 s = a * b + c;", "f16vec2 s = f16vec2(abs(a.x) * b.x) + c;",
                          "f16vec2 s = clamp(a * b, 0.0hf, 1.0hf) + c;"}) {
    const CheckedCode code(kHalves + sum + "result = packFloat2x16(s);");
    EXPECT_EQ(code.count("v_pk_fma"), 0) << sum << "\n" << code.text();
  }
}

TEST(ConstantExec, IsRestoredFromTheConstant) {
  const std::string body = "if (inputs[id] > push[2]) result = inputs[id + 64u]; results[id + 64u] = id;";
  const CheckedCode wave64(body);
  EXPECT_EQ(wave64.count("s_mov_b64 exec, -1"), 1) << wave64.text();
  EXPECT_EQ(wave64.count("saveexec"), 0) << wave64.text();
  const CheckedCode wave32(body, "", 32);
  EXPECT_EQ(wave32.count("s_mov_b32 exec_lo, -1"), 1) << wave32.text();
  EXPECT_EQ(wave32.count("saveexec"), 0) << wave32.text();
  EXPECT_EQ(CheckedCode(body, "no-constant-exec").count("exec, -1"), 0);
}

TEST(ConstantExec, NoRegisterHoldsItInAVertexShader) {
  const TempDir folder;
  const std::string shader = folder.write(
      "a.spv", as_bytes(compile_glsl("vert", "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex); }")));
  for (const char* wave : {"RADV_PERFTEST", "RADV_PERFTEST=gewave32"}) {
    const auto saves_exec = [&](const std::string& options) {
      const ProcessResult result = run_vkgraft({"compile", "--options", options, shader}, {{wave}});
      EXPECT_EQ(result.status, 0) << result.err;
      EXPECT_EQ(result.out.find("exec_lo") != std::string::npos, wave != std::string("RADV_PERFTEST")) << result.out;
      return result.out.find("saveexec") != std::string::npos || result.out.find(", exec") != std::string::npos;
    };
    EXPECT_FALSE(saves_exec("validate")) << wave;
    EXPECT_TRUE(saves_exec("validate,no-constant-exec")) << wave;
  }
}

TEST(HalfTexels, AreConvertedByTheTextureUnitUnlessTheRoundingIsNamed) {
  const TempDir folder;
  const auto has_conversions = [&](const std::string& mode, const std::string& options) {
    const std::string shader = folder.write("a.spv", as_bytes(compile_glsl("comp", R"(#version 460
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      #extension GL_EXT_spirv_intrinsics : require
      layout(binding = 0, rgba16f) uniform image2D image;
      )" + mode + R"(
      void main() { imageStore(image, ivec2(0), vec4(f16vec4(imageLoad(image, ivec2(1))) * 3.0hf)); })")));
    const ProcessResult result = run_vkgraft({"compile", "--options", options, shader});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_NE(result.out.find("v_cvt_f") == std::string::npos, result.out.find(" d16") == std::string::npos)
        << result.out;
    return result.out.find("v_cvt_f") != std::string::npos;
  };
  EXPECT_FALSE(has_conversions("", "validate"));
  EXPECT_TRUE(has_conversions("", "validate,no-half-texels"));
  EXPECT_TRUE(has_conversions(
      R"(spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4467], 4462, 16);)",
      "validate"));
}

TEST(Selection, UniformValuesStayScalar) {
  const CheckedCode code("uint n = 1u; for (uint i = 0u; i < push[1]; ++i) n = n * table[i].x + push[2]; result = n;");
  EXPECT_EQ(code.first_loop().count(" v_"), 0) << code.text();
  EXPECT_EQ(code.count("exec"), 0) << code.text();
}

TEST(Selection, AUniformFloatResultGoesOnAsAScalar) {
  const std::string body =
      "uint n = uint(float(push[0]) * 7.0); result = id + ((n * n + 3u) * n + 5u) * n * push[2] * push[3];";
  const CheckedCode code(body);
  EXPECT_EQ(code.count("v_readfirstlane_b32"), 1) << code.text();
  EXPECT_EQ(code.count("v_mul_lo_u32"), 0) << code.text();
  EXPECT_EQ(CheckedCode(body, "no-scalarise").count("v_readfirstlane_b32"), 0);
}

TEST(Selection, ASelectsMaskIsInVcc) {
  const CheckedCode code("uint a = inputs[id], b = inputs[id + 64u]; result = (a < push[2]) != (b < push[3]) ? a : b;");
  EXPECT_EQ(code.count("v_cndmask_b32_e32"), 1) << code.text();
}

TEST(Selection, ADecidedConditionIsNotTestedAgain) {
  const std::string body = R"(
    bool low = inputs[id] < push[2];
    if (low) { results[id + 64u] = 1u; if (low) results[id + 128u] = 2u; else results[id + 192u] = 3u; })";
  EXPECT_EQ(CheckedCode(body).count("buffer_store") + 1,
            CheckedCode(body, "no-known-conditions").count("buffer_store"));
}

TEST(Selection, ASideThatIsKnownToBeDeadMayHoldAnyControlFlow) {
  const std::string dead = R"({
    for (uint i = 0u; i < n; ++i) { if (i == push[0]) continue; if (i == id) break; result += bitCount(i + id); }
    switch (id) { case 0u: result = 2u; case 1u: result += 3u; break; default: return; } })";
  for (const std::string& place :
       {"if (n == 3u) return; if (n == 3u) " + dead, "if (n == 3u) { if (n == 3u) result = 5u; else " + dead + "}",
        "if (n == 3u) return; switch (n) { case 3u: " + dead + " break; case 4u: result = 9u; }"}) {
    const CheckedCode code("uint n = inputs[id] & 7u; result = 1u;" + place);
    EXPECT_EQ(code.count("v_bcnt"), 0) << place << code.text();
  }
}

TEST(Loads, AStoredValueIsNotLoadedAgain) {
  const std::string body =
      "results[2u * id + 64u] = id * 3u; results[2u * id + 65u] = 1u; result = results[2u * id + 64u];";
  EXPECT_EQ(CheckedCode(body).count("buffer_load"), 0);
  EXPECT_EQ(CheckedCode(body, "no-forward-memory").count("buffer_load"), 1);
}

TEST(Loads, ABindingThatIsNotWrittenIsReadOnly) {
  const std::string body = "results[id + 64u] = id; result = totals[push[0]] + id;";
  EXPECT_EQ(CheckedCode(body).count("s_buffer_load"), 1);
  EXPECT_EQ(CheckedCode(body, "no-distinct-bindings").count("s_buffer_load"), 0);
}

TEST(Selection, MultipliesByOneMoreThanAPowerOfTwoWithAShift) {
  const CheckedCode code("result = inputs[id] * 3u ^ inputs[id + 64u] * 0x80000001u ^ inputs[id + 128u] * 11u;");
  EXPECT_EQ(code.count("v_mul_lo_u32"), 1) << code.text();
}

TEST(Selection, AShuffleFromOneLaneIsUniform) {
  const CheckedCode code("result = inputs[subgroupShuffle(inputs[id], push[0]) & 255u];", "", 64, Way::aco);
  EXPECT_EQ(code.count("s_buffer_load"), 1) << code.text();
}

TEST(Selection, NegationsOfMasksCostNothing) {
  for (const char* logic : {"p && q", "p || q", "p != q", "p && !q", "!p || q", "!p != q", "!p && !q", "!p || !q"}) {
    const CheckedCode code(kFloats + "bool p = x < y, q = y < z; results[id + 64u] = p ? 1u : q ? id : 3u; result = " +
                               "subgroupBallot(!(" + logic + ")).x >> gl_SubgroupInvocationID & 1u;",
                           "", 32, Way::aco);
    EXPECT_EQ(code.count("s_not"), 0) << logic << "\n" << code.text();
  }
}

TEST(Selection, ABooleanFactorIsASelectUnlessItsProductIsAdded) {
  const CheckedCode product(kFloats + "result = uint(float(x < y) * z) + 16u * uint((x < z ? 0.0 : 1.0) * y);");
  EXPECT_EQ(product.count("v_mul_f32"), 0) << product.text();
  const CheckedCode sums(kFloats + "float s = float(x < y); result = uint(x + s * z) + 64u * uint(y + s * x);");
  EXPECT_EQ(sums.count("v_cndmask_b32"), 1) << sums.text();
}

TEST(Selection, ASecondLiteralGoesToAScalarRegister) {
  const CheckedCode code(kFloats + "result = uint(x * 100.0 + 7.0) ^ uint(y * 100.0 + 9.0);");
  EXPECT_EQ(code.count("v_fmaak_f32"), 2) << code.text();
  EXPECT_EQ(code.count("0x42c80000"), 1) << code.text();
}

TEST(Selection, LoadsFromTablesShareTheirAddress) {
  const CheckedCode code(R"(
    const uint table[8] = uint[](3u, 1u, 4u, 1u, 5u, 9u, 2u, 6u);
    result = table[id & 7u] + 16u * table[inputs[id] & 7u];)");
  EXPECT_EQ(code.count("s_getpc_b64"), 1) << code.text();
}

TEST(Reassociation, AnAddendGoesToTheStartOfAChainOfProducts) {
  for (const char* sum : {"(x * y + z * z) + y", "y - (x * y - z * z)", "dot(vec3(x, y, z), vec3(y, z, x)) - z",
                          "z - fma(x, y, -(z * y))", "(x * x - fma(y, z, z * x)) + x"}) {
    const std::string body = kFloats + "result = uint(int(" + sum + "));";
    const CheckedCode code(body);
    EXPECT_EQ(code.count("v_add_f32") + code.count("v_sub_f32") + code.count("v_mul_f32"), 0) << sum << code.text();
    EXPECT_EQ(CheckedCode(body, "no-reassociate").count("v_mul_f32"), 1) << sum;
  }
  EXPECT_EQ(CheckedCode(kFloats + "precise float s = fma(x, y, z * x) + y; result = uint(s);").count("v_add_f32"), 1);
  // The addition would be the first instruction of its block.
  const CheckedCode apart(kFloats + "float s = x * y + z * z; [[dont_flatten]] if (x < y) result = uint(s + z);");
  EXPECT_EQ(apart.count("v_add_f32"), 1) << apart.text();
  // Here the chain's first product has become an output modifier.
  const CheckedCode scaled(kFloats + "result = uint(fma(x, y, (z + y) * 2.0) + z);");
  EXPECT_EQ(scaled.count("mul:2"), 1) << scaled.text();
}

TEST(Reassociation, ACommonFactorIsTakenOut) {
  const std::string body = kFloats + "result = uint(y + (x * x * z + z * (y * x)));";
  const auto arithmetic = [](const CheckedCode& code) { return code.count("v_fma") + code.count("v_mul_f32"); };
  EXPECT_EQ(arithmetic(CheckedCode(body)), 3);
  EXPECT_EQ(arithmetic(CheckedCode(body, "no-reassociate")), 4);
  const CheckedCode halves(kFloats + "result = uint(float16_t(x) * 0.25hf + float16_t(y) * 0.25hf);");
  EXPECT_EQ(halves.count("v_add_f16"), 0) << halves.text();
}

TEST(Selection, ALoopOverAReducedMaskIsScalar) {
  const CheckedCode code(R"(
    result = 0u;
    for (uint mask = subgroupOr(1u << inputs[id] % 5u); mask != 0u; mask &= mask - 1u) result += inputs[findLSB(mask)];)",
                         "", 64, Way::aco);
  EXPECT_EQ(code.first_loop().count("s_ff1_i32_b32"), 1) << code.text();
  EXPECT_EQ(code.first_loop().count("v_readfirstlane_b32"), 0) << code.text();
}

TEST(Selection, FoldsModifiers) {
  const std::string body =
      kFloats + "result = floatBitsToUint(clamp(-abs(x - 8.0) * 0.125 + sqrt(y * y) * 0.25, 0.0, 1.0));";
  const CheckedCode code(body);
  EXPECT_EQ(code.count(" clamp"), 1) << code.text();
  EXPECT_EQ(code.count("v_max_f32"), 0) << code.text();
  EXPECT_EQ(CheckedCode(body, "no-modifiers").count("v_max_f32"), 1);
}

TEST(Selection, CombinesThreeOperands) {
  const std::string body = "result = (inputs[id] << 3) + inputs[id + 64u];";
  EXPECT_EQ(CheckedCode(body).count("v_lshl_add_u32"), 1);
  EXPECT_EQ(CheckedCode(body, "no-three-operand").count("v_lshl_add_u32"), 0);
}

TEST(Selection, SelectsBytesInTheReader) {
  const std::string body = "result = uint(bitfieldExtract(int(inputs[id]), 8, 8)) - (inputs[id + 64u] >> 24);";
  const CheckedCode code(body);
  EXPECT_EQ(code.count("src0_sel:BYTE_1 src1_sel:BYTE_3"), 1) << code.text();
  EXPECT_EQ(CheckedCode(body, "no-sdwa").count("BYTE_"), 0);
}

TEST(Selection, SwizzlesInTheReader) {
  const std::string body = "result = subgroupClusteredAdd(inputs[id], 4);";
  EXPECT_EQ(CheckedCode(body).count("v_add_nc_u32_dpp"), 2);
  EXPECT_EQ(CheckedCode(body, "no-dpp").count("v_add_nc_u32_dpp"), 0);
}

TEST(Scheduling, IssuesIndependentLoadsBeforeWaiting) {
  const CheckedCode code(
      "uint n = 0u; [[unroll]] for (uint i = 0u; i < 8u; ++i) n = n * 3u ^ inputs[id + 70u * i]; result = n;");
  EXPECT_LT(code.text().rfind("buffer_load"), code.text().find("vmcnt")) << code.text();
}

// Every value is needed in every round, so no order of instructions helps.
std::string many_live_values(unsigned count, bool uniform) {
  std::string first;
  std::string round;
  std::string last;
  for (unsigned i = 0; i < count; ++i) {
    const std::string n = std::to_string(i);
    first.append("uint v" + n).append(uniform ? " = inputs[" : " = inputs[id + ").append(n + "u];\n");
    round += "v" + n + " += v" + std::to_string((i + 7) % count) + ";\n";
    last += "sum = sum * 5u ^ v" + n + ";\n";
  }
  return first + "for (uint i = 0u; i < push[0]; ++i) {" + round + "}\nuint sum = id;" + last + "result = sum;";
}

TEST(Scheduling, WorkThatNeedsNoLoadFillsItsLatency) {
  const CheckedCode code(R"(
    uint a = inputs[id], b = id;
    [[unroll]] for (uint i = 0u; i < 40u; ++i) a = (a ^ i) + (a >> 3);
    [[unroll]] for (uint i = 0u; i < 40u; ++i) b = bitfieldReverse(b) + i;
    result = a ^ b;)");
  EXPECT_GE(code.up_to("vmcnt(0)").count("v_bfrev_b32"), 36) << code.text();
}

// lavapipe takes many seconds over these.
TEST(Spilling, VectorsGoToScratchAndScalarsToLanes) {
  for (const uint32_t wave_size : {32, 64}) {
    EXPECT_GT(CheckedCode(many_live_values(270, false), "", wave_size, Way::aco).count("scratch_store"), 0);
    const CheckedCode scalars(many_live_values(180, true), "", wave_size, Way::aco);
    EXPECT_GT(scalars.count("v_writelane"), wave_size);
    EXPECT_EQ(scalars.count("scratch_store"), 0);
  }
}

}  // namespace
}  // namespace vkgraft::test
