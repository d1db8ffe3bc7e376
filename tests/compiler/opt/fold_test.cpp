#include "compiler/ir/fold.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "compiler/ir/float_bits.h"

namespace vkgraft::test {
namespace {

using namespace ir;
using enum Type;

constexpr uint64_t f(float value) { return std::bit_cast<uint32_t>(value); }
constexpr uint64_t kNan = 0x7FC00000;
constexpr FloatMode kKeep = {.keep_denormals_32 = true};
constexpr FloatMode kToZero = {.round_to_zero_32 = true, .round_to_zero_16_64 = true};

struct Case {
  Computation computation;
  std::optional<uint64_t> result;
  FloatMode mode = {};
};

const Case kCases[] = {
    {{Op::fmin, b32, b32, {kNan, f(2)}}, f(2)},
    {{Op::fmin, b32, b32, {f(2), kNan}}, f(2)},
    {{Op::fmax, b32, b32, {kNan, f(-2)}}, f(-2)},
    {{Op::fmax, b32, b32, {f(-2), kNan}}, f(-2)},
    {{Op::fmin, b32, b32, {f(0), f(-0.0F)}}, f(-0.0F)},
    {{Op::fmax, b32, b32, {f(-0.0F), f(0)}}, f(0)},
    {{Op::fsat, b32, b32, {kNan}}, f(0)},
    {{Op::fround_even, b32, b32, {f(-0.25F)}}, f(-0.0F)},
    {{Op::fround_even, b32, b32, {f(-0.0F)}}, f(-0.0F)},
    {{Op::fround_even, b32, b32, {f(2.5F)}}, f(2)},
    {{Op::ftrunc, b32, b32, {f(-0.25F)}}, f(-0.0F)},
    {{Op::fceil, b32, b32, {f(-0.25F)}}, f(-0.0F)},
    {{Op::ffract, b32, b32, {f(-1e-20F)}}, f(1) - 1},
    {{Op::fmul, b32, b32, {1, f(2)}}, 0},
    {{Op::fmul, b32, b32, {1, f(2)}}, 2, kKeep},
    {{Op::fadd, b32, b32, {f(1), f(-1e-30F)}}, f(1)},
    {{Op::fadd, b32, b32, {f(1), f(-1e-30F)}}, f(1) - 1, kToZero},
    {{Op::fadd, b64, b64, {1, 1}}, std::nullopt, kToZero},
    {{Op::fsin_turns, b32, b32, {f(0.5F)}}, f(0)},
    {{Op::fcos_turns, b32, b32, {f(0.5F)}}, f(-1)},
    {{Op::fldexp, b32, b32, {f(1), 0x7FFFFFFF}}, f(INFINITY)},
    {{Op::frexp_exp, b32, b32, {f(0.125F)}}, 0xFFFFFFFE},
    {{Op::flg, b1, b32, {kNan, f(1)}}, 0},
    {{Op::f2f, b16, b32, {f(65520)}}, 0x7C00},
    {{Op::f2f, b16, b32, {f(0x1p-25F)}}, 0},
    {{Op::f2f, b16, b32, {f(0x1.8p-24F)}}, 2},
    {{Op::pack_half_rtz, b32, b32, {f(1e9F), f(-1.0009F)}}, 0xBC007BFF},
    {{Op::f2i, b32, b32, {f(-1e20F)}}, 0x80000000},
    {{Op::f2u, b32, b32, {f(-1)}}, 0},
    {{Op::f2u, b32, b32, {kNan}}, 0},
    {{Op::u2f, b32, b64, {0x8000008000000001}}, f(0x1.000002p63F)},
    {{Op::u2f, b64, b64, {0x8000000000000001}}, std::bit_cast<uint64_t>(0x1p63)},
    {{Op::i2f, b64, b32, {0x80000000}}, std::bit_cast<uint64_t>(-0x1p31)},
    {{Op::fadd, b16x2, b16x2, {0x3C004000, 0x3C003C00}}, 0x40004200},
    {{Op::sdiv, b32, b32, {0x80000000, 0xFFFFFFFF}}, 0x80000000},
    {{Op::udiv, b32, b32, {1, 0}}, std::nullopt},
    {{Op::smod, b8, b8, {0xF9, 3}}, 2},
    {{Op::srem, b8, b8, {0xF9, 3}}, 0xFF},
    {{Op::shl, b16, b16, {1, 17}}, 2},
    {{Op::sbfe, b32, b32, {0x80000000, 28, 8}}, 0xFFFFFFF8},
    {{Op::ubfe, b32, b32, {0xFF, 0, 32}}, 0},
    {{Op::find_smsb, b32, b32, {0xFFFFFFFF}}, 0xFFFFFFFF},
    {{Op::imul_high, b64, b64, {UINT64_MAX, 2}}, UINT64_MAX},
    {{Op::sdot4, b32, b32, {0x0102FF7F, 0x0101017F, 0x7FFFFFF0}, 1}, 0x7FFFFFFF},
    {{Op::udot2, b32, b32, {0x00020003, 0x00050007, 1}}, 32},
};

TEST(Fold, GivesTheHardwaresResults) {
  for (const Case& test : kCases) {
    EXPECT_EQ(evaluate(test.computation, test.mode), test.result)
        << "case " << &test - kCases << ", " << info(test.computation.op).name;
  }
}

TEST(Fold, RoundsOnceAsTheHostsFloatsDo) {
  std::mt19937 random(3);
  for (unsigned round = 0; round < 20000; ++round) {
    const auto a = std::bit_cast<float>(static_cast<uint32_t>(random()));
    const auto b = std::bit_cast<float>(static_cast<uint32_t>(random()));
    const float c = std::ldexp(-a * b, static_cast<int>(random() % 60) - 30);
    for (const auto& [op, expected] : {std::pair(Op::fadd, a + b), {Op::fmul, a * b}, {Op::ffma, std::fma(a, b, c)}}) {
      ASSERT_EQ(evaluate({op, b32, b32, {f(a), f(b), f(c)}}, kKeep), std::isnan(expected) ? kNan : f(expected));
    }
  }
}

TEST(Fold, EveryHalfSurvivesDecodingAndEncoding) {
  for (uint64_t bits = 0; bits <= 0xFFFF; ++bits) {
    const double value = decode_float(b16, bits);
    ASSERT_EQ(std::isnan(value), (bits & 0x7FFF) > 0x7C00);
    ASSERT_TRUE(std::isnan(value) || encode_float(b16, value) == bits);
  }
}

}  // namespace
}  // namespace vkgraft::test
