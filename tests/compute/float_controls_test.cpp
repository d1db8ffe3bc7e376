// NaNs, signed zeros, denormals and rounding modes, against bits worked out from the specification.

#include <gtest/gtest.h>

#include <sstream>

#include "tests/harness/harness.h"

namespace vkgraft::test {
namespace {

// Execution modes, each with its capability.
constexpr const char* kKeepDenormals32 = "MODE(4464, 4459, 32)";
constexpr const char* kKeepDenormals16 = "MODE(4464, 4459, 16) MODE(4464, 4459, 64)";
constexpr const char* kFlushDenormals = "MODE(4465, 4460, 32)";
constexpr const char* kFlushDenormals16 = "MODE(4465, 4460, 16)";
constexpr const char* kKeepSpecials = "MODE(4466, 4461, 32)";
constexpr const char* kRoundToEven16 = "MODE(4467, 4462, 16)";
constexpr const char* kRoundToZero32 = "MODE(4468, 4463, 32)";
constexpr const char* kRoundToZero16 = "MODE(4468, 4463, 16)";

constexpr uint32_t kNan = 0x7fc00000, kInfinity = 0x7f800000, kMinusZero = 0x80000000, kMinusQuarter = 0xbe800000;
constexpr uint32_t kOne = 0x3f800000, kTwo = 0x40000000, kHalf = 0x3f000000;

constexpr const char* kDeclarations = R"(
#extension GL_EXT_spirv_intrinsics : require
#define MODE(capability, mode, width) spirv_execution_mode(capabilities = [capability], mode, width);
spirv_instruction(set = "GLSL.std.450", id = 79) float nmin(float x, float y);
spirv_instruction(set = "GLSL.std.450", id = 80) float nmax(float x, float y);
spirv_instruction(set = "GLSL.std.450", id = 81) float nclamp(float x, float low, float high);
spirv_instruction(id = 116) float quantise(float x);
spirv_instruction(id = 140) float remainder(float x, float y);
#define F(bits) uintBitsToFloat(bits)
#define H(bits) uint16BitsToFloat16(uint16_t(bits))
uint word(float x) { return floatBitsToUint(x); }
uint word(float16_t x) { return float16BitsToUint16(x); }
uint word(bool x) { return uint(x); }
layout(local_size_x = 2) in;
)";

struct Case {
  const char* expression;  // Of the bit patterns a and b.
  uint32_t a, b, expected;
};

struct Suite {
  const char* modes;
  std::vector<Case> cases;
};

// Each case gives four words: with constant, uniform and divergent operands, and with only `b` constant.
Job suite_job(const Suite& suite) {
  std::ostringstream source;
  source << kStandardHeader << kDeclarations << suite.modes
         << "\nvoid main() {\nif (gl_LocalInvocationIndex != totals[0]) return;\n";
  size_t slot = 0;
  for (const Case& test : suite.cases) {
    const char* divergent = "totals[gl_LocalInvocationIndex]";
    for (const auto& [a, b] :
         {std::pair("0u", "0u"), {"push[0] - 3u", "push[1] - 5u"}, {divergent, divergent}, {divergent, "0u"}}) {
      source << "{ uint a = " << test.a << "u + " << a << ", b = " << test.b << "u + " << b << "; results[" << slot++
             << "] = word(" << test.expression << "); }\n";
    }
  }
  source << "}\n";
  return standard_job(suite.modes, compile_compute(source.str()), slot);
}

void expect_results(const std::vector<Suite>& suites) {
  std::vector<Job> jobs(suites.size());
  std::transform(suites.begin(), suites.end(), jobs.begin(), suite_job);
  for (const Way way : {Way::aco, Way::ours}) {
    const std::vector<JobResult> results = run_jobs(way, jobs);
    for (size_t i = 0; i < suites.size(); ++i) {
      ASSERT_EQ(results[i].error, "") << name(way) << ", " << suites[i].modes;
      const Words& words = results[i].buffers[kResultsBinding];
      for (size_t slot = 0; slot < words.size(); ++slot) {
        if (way == Way::aco && slot % 4 == 0) continue;  // Mesa 25.0 folds some conversions in the wrong mode.
        const Case& test = suites[i].cases[slot / 4];
        EXPECT_EQ(words[slot], test.expected)
            << name(way) << ", " << suites[i].modes << ": " << test.expression << " of " << std::hex << test.a << ", "
            << test.b << " in form " << slot % 4;
      }
    }
  }
}

// Shaders translated from HLSL rely on the F forms behaving like the N forms.
TEST(FloatControls, MinMaxAndClampIgnoreNan) {
  const std::vector<Case> cases = {
      {"nmin(F(a), F(b))", kNan, kTwo, kTwo},
      {"nmin(F(a), F(b))", kTwo, kNan, kTwo},
      {"nmax(F(a), F(b))", kNan, kTwo, kTwo},
      {"nmax(F(a), F(b))", kTwo, kNan, kTwo},
      {"nclamp(F(a), F(b), 4.0)", kNan, kTwo, kTwo},
      {"nclamp(F(a), 0.0, 1.0)", kNan, 0, 0},
      {"nclamp(F(a), -1.0, 2.0)", kNan, 0, 0xbf800000},
      {"min(F(a), F(b))", kNan, kTwo, kTwo},
      {"min(F(a), F(b))", kTwo, kNan, kTwo},
      {"max(F(a), F(b))", kNan, kTwo, kTwo},
      {"max(F(a), F(b))", kTwo, kNan, kTwo},
      {"clamp(F(a), F(b), 4.0)", kNan, kTwo, kTwo},
      {"clamp(F(a), 0.0, 1.0)", kNan, 0, 0},
      {"clamp(F(a), -1.0, 2.0)", kNan, 0, 0xbf800000},
  };
  expect_results({{"", cases}, {kKeepSpecials, cases}});
}

TEST(FloatControls, SignedZerosInfinitiesAndNansArePreserved) {
  expect_results({{kKeepSpecials,
                   {{"roundEven(F(a))", kMinusZero, 0, kMinusZero},
                    {"roundEven(F(a))", kMinusQuarter, 0, kMinusZero},
                    {"trunc(F(a))", kMinusZero, 0, kMinusZero},
                    {"trunc(F(a))", kMinusQuarter, 0, kMinusZero},
                    {"ceil(F(a))", kMinusZero, 0, kMinusZero},
                    {"ceil(F(a))", kMinusQuarter, 0, kMinusZero},
                    {"F(a) + F(b)", kMinusZero, 0, 0},
                    {"F(b) - F(a)", 0, 0, 0},
                    {"F(a) * F(b)", kMinusQuarter, 0, kMinusZero},
                    {"F(a) * F(b)", kMinusZero, kTwo, kMinusZero},
                    {"(F(a) + F(a)) * F(b)", kMinusZero, kTwo, kMinusZero},
                    {"-(F(a) - F(b))", kOne, kOne, kMinusZero},
                    {"isnan(F(a) * F(b))", kInfinity, 0, 1},
                    {"isnan(F(a) - F(a))", kInfinity, 0, 1},
                    {"F(a) == F(a)", kNan, 0, 0},
                    {"!(F(a) < F(b))", kNan, kOne, 1},
                    {"F(a) != F(b)", kNan, kOne, 1},
                    {"F(a) < F(b) ? F(a) : F(b)", kOne, kNan, kNan}}}});
}

// As DXVK writes the products of Direct3D 9.
TEST(FloatControls, GuardedZeroTimesAnythingIsZero) {
  const char* product = "(F(b) == 0 ? 0 : F(a)) * (F(a) == 0 ? 0 : F(b))";
  const char* sum = "fma(F(b) == 0 ? 0 : -F(a), -F(a) == 0 ? 0 : F(b), 2.0)";
  expect_results({{"",
                   {{product, 0, kInfinity, 0},
                    {product, kNan, 0, 0},
                    {product, kTwo, kHalf, kOne},
                    {sum, 0, kNan, kTwo},
                    {sum, kInfinity, 0, kTwo},
                    {sum, kTwo, kHalf, kOne}}}});
}

TEST(FloatControls, Denormals) {
  expect_results({
      {kKeepDenormals32,
       {{"F(a) + F(b)", 3, 4, 7},
        {"F(a) * F(b)", 0x00800000, kHalf, 0x00400000},
        {"(F(a) + F(a)) * F(b)", 3, kTwo, 12},
        {"F(a) > F(b)", 1, 0, 1},
        {"max(F(a), F(b))", 5, 0, 5}}},
      {kFlushDenormals, {{"F(a) + F(b)", 3, 4, 0}, {"F(a) * F(b)", 0x00800000, kHalf, 0}, {"F(a) * F(b)", 5, kOne, 0}}},
      {kKeepDenormals16,
       {{"H(a) + H(b)", 3, 4, 7}, {"H(a) * H(b)", 0x0400, 0x3800, 0x0200}, {"float(H(a))", 1, 0, 0x33800000}}},
      {kFlushDenormals16, {{"H(a) * H(b)", 0x0400, 0x3800, 0}, {"float16_t(F(a))", 0x33800000, 0, 0}}},
  });
}

TEST(FloatControls, RoundingModes) {
  expect_results({
      {kRoundToZero32,
       {{"F(a) + F(b)", kOne, 0x33c00000, kOne},
        {"F(a) - F(b)", kOne, 0x30000000, kOne - 1},
        {"F(a) * F(b)", 0x3fc00001, 0x3fc00001, 0x40100001},
        {"float(a)", 0x01ffffff, 0, 0x4bffffff}}},
      {kRoundToZero16, {{"float16_t(F(a))", 0x3f803fff, 0, 0x3c01}, {"H(a) + H(b)", 0x3c00, 0x1200, 0x3c00}}},
      {kRoundToEven16,
       {{"float16_t(F(a))", 0x3f803fff, 0, 0x3c02},
        {"float16_t(F(a))", 0x3f801000, 0, 0x3c00},
        {"H(a) + H(b)", 0x3c00, 0x1200, 0x3c01}}},
  });
}

TEST(FloatControls, OperationsThatGlslLacks) {
  expect_results({{"",
                   {{"quantise(F(a))", 0x3f802000, 0, 0x3f802000},
                    {"quantise(F(a))", 0x47c00000, 0, kInfinity},
                    {"quantise(F(a))", 0x33800000, 0, 0},
                    {"remainder(F(a), F(b))", 0xc0a00000, kTwo, 0xbf800000}}}});
}

}  // namespace
}  // namespace vkgraft::test
