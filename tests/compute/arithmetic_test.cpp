// Every arithmetic operation and GLSL.std.450 function, in every type that it takes.

#include <gtest/gtest.h>

#include "tests/compute/expressions.h"
#include "tests/support/text.h"

namespace vkgraft::test {
namespace {

using Strings = std::vector<std::string>;

std::string define(const std::string& type, int width) {
  return "#define T " + type + "\n#define WIDTH " + std::to_string(width) + "u\n";
}

std::string define_float(int width) {
  const std::string prefix = width == 16 ? "f16" : width == 32 ? "f32" : "f64";
  std::string text = define("float" + std::to_string(width) + "_t", width);
  for (const char* size : {"2", "3", "4"}) {
    text += joined({"#define V", size, " ", prefix, "vec", size, "\n#define M", size, " ", prefix, "mat", size, "\n"});
  }
  return text;
}

TEST(Arithmetic, Integers) {
  const Strings common = {"x + y",
                          "x - y",
                          "x * y",
                          "x * y + z",
                          "-x",
                          "~x",
                          "x & y",
                          "x | y",
                          "x ^ y",
                          "x << n",
                          "x >> n",
                          "x << 3",
                          "x >> 5",
                          "x / divisor",
                          "x / T(7)",
                          "x / T(16)",
                          "x / T(100)",
                          "(x >> 1 & ~(T(1) << WIDTH - 1u)) % divisor",
                          "min(x, y)",
                          "max(x, y)",
                          "clamp(x, min(y, z), max(y, z))",
                          "x < y",
                          "x <= y",
                          "x > y",
                          "x >= y",
                          "x == y",
                          "x != y",
                          "x < y ? z : x",
                          "uint8_t(x)",
                          "int16_t(x)",
                          "uint(x)",
                          "int64_t(x)",
                          "uint64_t(x)",
                          "bool(x)",
                          "float(x >> WIDTH / 3u * 2u)",
                          "double(x >> WIDTH / 4u)",
                          "float16_t(x >> WIDTH - 8u)"};
  const std::string setup = R"(
    T x = T(pack64(uvec2(a, b))), y = T(pack64(uvec2(b, c))), z = T(pack64(uvec2(c, a)));
    uint n = c % WIDTH;
    T divisor = (y >> n & ~(T(1) << WIDTH - 1u)) | T(1);)";
  std::vector<ExpressionGroup> groups;
  for (const int width : {8, 16, 32, 64}) {
    const std::string type = "int" + std::to_string(width) + "_t";
    groups.push_back({type, setup, common, 0, define(type, width)});
    groups.back().expressions.insert(groups.back().expressions.end(),
                                     {"abs(x)", "sign(x)", "x / T(-9)", "(x >> 1) / -divisor"});
    groups.push_back({"u" + type, setup, common, 0, define("u" + type, width)});
    groups.back().expressions.insert(groups.back().expressions.end(),
                                     {"x % T(10)", "x / (y | T(1))", "x % (y | T(1))"});
  }
  EXPECT_EQ(compare_expressions(groups), "");
}

TEST(Arithmetic, BitsAndPacking) {
  const ExpressionGroup bits{"bits",
                             R"(int offset = int(b % 33u), count = int(c % (33u - offset));
         uint carry, borrow, high, low; int signed_high, signed_low;
         uint sum = uaddCarry(a, b, carry), rest = usubBorrow(a, b, borrow);
         umulExtended(a, b, high, low); imulExtended(int(a), int(b), signed_high, signed_low);)",
                             {"bitCount(a)",
                              "findLSB(a)",
                              "findMSB(a)",
                              "findMSB(int(a))",
                              "bitfieldReverse(a)",
                              "bitfieldExtract(a, offset, count)",
                              "bitfieldExtract(int(a), offset, count)",
                              "bitfieldInsert(a, b, offset, count)",
                              "bitfieldExtract(a, 0, int(b & 32u))",
                              "bitfieldInsert(a, b, 0, int(c & 32u))",
                              "sum",
                              "carry",
                              "rest",
                              "borrow",
                              "high",
                              "low",
                              "signed_high",
                              "signed_low",
                              "pack32(unpack8(a).wzxy)",
                              "pack32(unpack16(a).yx)",
                              "pack16(unpack8(a).zy)",
                              "pack64(u16vec4(unpack16(a), unpack16(b)).wxzy)",
                              "unpackDouble2x32(packDouble2x32(uvec2(a, b))).y",
                              "a << (b & 31u) | a >> (32u - b & 31u)",
                              "(a & b) | (~a & c)",
                              "pack32(unpack16(a) * unpack16(b) + unpack16(c).yx)",
                              "pack32(unpack16(a) << (unpack16(b) & uint16_t(15)))",
                              "pack32(max(unpack16(int(a)), unpack16(int(b))) >> int16_t(3))",
                              "pack32(unpack8(a) + unpack8(b) * unpack8(c))"}};
  const ExpressionGroup packing{
      "packing",
      "vec4 v = vec4(unpack8(int(a))) / 97.0; vec2 halves = vec2(unpack16(int(b)) >> int16_t(5)) / 8.0;",
      {"packUnorm4x8(v)", "packSnorm4x8(v)", "packUnorm2x16(v.xy)", "packSnorm2x16(v.zw)", "packHalf2x16(halves)",
       "unpackHalf2x16(a & 0xbfffbfffu | 0x04000400u).x", "unpackHalf2x16(a & 0xbfffbfffu | 0x04000400u).y",
       "packFloat2x16(f16vec2(halves) * float16_t(2) + float16_t(0.25))"}};
  const ExpressionGroup unpacking{
      "unpacking",
      "",
      {"unpackUnorm4x8(a).x", "unpackUnorm4x8(a).w", "unpackSnorm4x8(a).y", "unpackSnorm4x8(a).w",
       "unpackUnorm2x16(a).x", "unpackUnorm2x16(a).y", "unpackSnorm2x16(a).x", "unpackSnorm2x16(a).y"},
      2e-7F};
  EXPECT_EQ(compare_expressions({bits, packing, unpacking}), "");
}

// The operands are quarters from -4 to 4, so every result is exact, even in a half.
TEST(Arithmetic, ExactFloats) {
  const std::string setup = R"(
    T x = T(int(a % 33u) - 16) * T(0.25), y = T(int(b % 33u) - 16) * T(0.25), z = T(int(c % 33u) - 16) * T(0.25);
    T whole; T part = modf(x, whole); int exponent; T mantissa = frexp(abs(x) + T(1), exponent);
    V3 p = V3(x, y, z), q = V3(z, 1, -x); M2 m = M2(x, y, z, 1);)";
  const Strings expressions = {"x + y",
                               "x - y",
                               "x * y",
                               "-x",
                               "fma(x, y, z)",
                               "x / T(4)",
                               "abs(x)",
                               "sign(x)",
                               "floor(x)",
                               "ceil(x)",
                               "trunc(x)",
                               "roundEven(x)",
                               "round(x + T(0.125))",
                               "fract(x)",
                               "part",
                               "whole",
                               "mantissa",
                               "exponent",
                               "ldexp(x, int(b % 9u) - 4)",
                               "min(x, y)",
                               "max(x, y)",
                               "clamp(x, min(y, z), max(y, z))",
                               "clamp(x * y, T(0), T(1))",
                               "mix(x, y, fract(z))",
                               "step(x, y)",
                               "mod(x, T(2))",
                               "x < y",
                               "x <= y",
                               "x > y",
                               "x >= y",
                               "x == y",
                               "x != y",
                               "isnan(x)",
                               "isinf(x)",
                               "dot(p, q)",
                               "cross(p, q).y",
                               "faceforward(p, q, p.zxy).x",
                               "reflect(p, V3(0, 1, 0)).y",
                               "determinant(m)",
                               "(m * p.xy).y",
                               "(p.xy * m).x",
                               "(m * transpose(m))[1][0]",
                               "outerProduct(p, q)[2][1]",
                               "(m * z)[0][1]",
                               "matrixCompMult(m, m)[1][0]",
                               "int(x)",
                               "uint(abs(x))",
                               "int8_t(x)",
                               "int16_t(x * y)",
                               "uint16_t(abs(y))",
                               "int64_t(x)",
                               "uint64_t(abs(x))",
                               "float16_t(x)",
                               "float(x)",
                               "double(x)"};
  std::vector<ExpressionGroup> groups;
  for (const int width : {16, 32, 64})
    groups.push_back({"float" + std::to_string(width), setup, expressions, 0, define_float(width)});
  EXPECT_EQ(compare_expressions(groups), "");
}

TEST(Arithmetic, RoundedFloats) {
  const ExpressionGroup group{
      "rounding",
      R"(float x = uintBitsToFloat(a & 0x8fffffffu | 0x40000000u), y = uintBitsToFloat(b & 0x87ffffffu | 0x38000000u);
         double d = packDouble2x32(uvec2(c, a & 0x83ffffffu | 0x40000000u)) / 16.0;
         precise float sum = x + y, product = x * y, unfused = y * y - y;
         precise double wide = d * d + d;
         int64_t large = int64_t(pack64(uvec2(a, b)));
         float special = uintBitsToFloat(c | 0x7f800000u) * (a % 2u == 0u ? 1.0 : -1.0);)",
      {"sum",
       "product",
       "unfused",
       "wide",
       "float(a)",
       "float(int(a))",
       "float(d)",
       "double(x)",
       "double(large)",
       "double(uint64_t(large))",
       "float(large)",
       "float(uint64_t(large))",
       "int(x * 0.125)",
       "uint(abs(x) * 0.25)",
       "int64_t(x)",
       "uint64_t(abs(x))",
       "int64_t(d)",
       "uint64_t(abs(d))",
       "floor(d)",
       "ceil(d)",
       "trunc(d)",
       "roundEven(d)",
       "fract(d)",
       "isnan(special)",
       "isinf(special)",
       "isnan(double(special))",
       "isinf(float16_t(special))"}};
  EXPECT_EQ(compare_expressions({group}), "");
}

TEST(Arithmetic, ApproximateFloats) {
  const std::string setup = R"(
    T x = T(float(a % 1999u) / 1024.0 - 0.97), y = T(float(b % 1999u) / 512.0 + 0.25), z = T(float(c % 1999u) / 400.0 - 2.501);
    V3 p = V3(x, y, z);
    M3 m3 = M3(T(6)) + outerProduct(p, V3(0.5, 0.25, x * T(0.5)));
    M4 m4 = M4(T(3)) + outerProduct(V4(x, 0, x, 0.5), V4(0.25, x, 0, 0.5));)";
  const Strings algebraic = {"x / y",
                             "T(1) / y",
                             "sqrt(y)",
                             "inversesqrt(y)",
                             "length(p)",
                             "distance(p, p.yzx)",
                             "normalize(p).y",
                             "smoothstep(T(-2), y, z)",
                             "refract(normalize(p), V3(0, -1, 0), T(0.75)).y",
                             "mod(y + T(0.0009), T(8))",
                             "determinant(m3)",
                             "determinant(m4)",
                             "inverse(M2(m3))[0][1]",
                             "inverse(m3)[1][2]",
                             "inverse(m4)[3][0]"};
  const Strings transcendental = {
      "radians(z)", "degrees(z)",  "sin(z)",  "cos(z)",  "tan(x)",  "asin(x)",          "acos(x)",  "atan(z)",
      "atan(x, z)", "atan(z, -y)", "sinh(z)", "cosh(z)", "tanh(z)", "tanh(z * T(100))", "asinh(z)", "acosh(y + T(1))",
      "atanh(x)",   "pow(y, z)",   "exp(z)",  "exp2(z)", "log(y)",  "log2(y)"};
  // lavapipe lacks some of these for halves.
  const std::string half = "#ifdef REFERENCE\n" + define_float(32) + "#else\n" + define_float(16) + "#endif\n";
  EXPECT_EQ(compare_expressions({{"algebraic16", setup, algebraic, 1e-2F, half},
                                 {"algebraic32", setup, algebraic, 4e-6F, define_float(32)},
                                 {"algebraic64", setup, algebraic, 4e-7F, define_float(64)},
                                 {"transcendental16", setup, transcendental, 2e-2F, half},
                                 {"transcendental32", setup, transcendental, 5e-4F, define_float(32)}}),
            "");
}

TEST(Arithmetic, DotProducts) {
  struct Product {
    const char* name;
    int opcode;
    const char *result, *first, *second;  // "u" for unsigned.
  };
  constexpr Product kProducts[] = {
      {"signed_dot", 4450, "", "", ""}, {"unsigned_dot", 4451, "u", "u", "u"}, {"mixed_dot", 4452, "", "", "u"}};
  ExpressionGroup group{.name = "dot products", .declarations = "#extension GL_EXT_spirv_intrinsics : require\n"};
  for (const Product& product : kProducts) {
    const std::string name = product.name, result = std::string(product.result) + "int";
    const std::string first = *product.first != 0 ? "u" : "i", second = *product.second != 0 ? "u" : "i";
    const std::string a = std::string(product.first) + "int(a)", b = std::string(product.second) + "int(b)";
    const auto declare = [&](int opcode, const std::string& signature) {
      group.declarations += joined(
          {R"(spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6016, 6017, 6018, 6019], id = )",
           std::to_string(opcode), ") ", result, " ", signature, ";\n"});
    };
    for (const char* shape : {"8vec4", "16vec2"}) {
      const std::string parameters = joined({first, shape, " x, ", second, shape, " y"});
      const char* unpack = *shape == '8' ? "unpack8(" : "unpack16(";
      const std::string operands = joined({unpack, a, "), ", unpack, b, *shape == '8' ? ")" : " >> 2 & 0x3fff3fff)"});
      declare(product.opcode, joined({name, "(", parameters, ")"}));
      declare(product.opcode + 3, joined({name, "_saturated(", parameters, ", ", result, " z)"}));
      group.expressions.push_back(joined({name, "(", operands, ")"}));
      group.expressions.push_back(joined({name, "_saturated(", operands, ", ", result, "(c))"}));
    }
    declare(product.opcode, name + "_packed(uint x, uint y, spirv_literal int format)");
    declare(product.opcode + 3,
            joined({name, "_packed_saturated(uint x, uint y, ", result, " z, spirv_literal int format)"}));
    group.expressions.push_back(name + "_packed(a, b, 0)");
    group.expressions.push_back(joined({name, "_packed_saturated(a, b, ", result, "(c), 0)"}));
  }
  EXPECT_EQ(compare_expressions({group}), "");
}

}  // namespace
}  // namespace vkgraft::test
