#include <cmath>

#include "compiler/ir/float_bits.h"
#include "compiler/ir/rules.h"

namespace vkgraft::ir {
namespace {

using M = const Match&;

double value_of(M m, char constant) { return decode_float(m.type_of(constant), m.bits(constant)); }

// Dropping the operation lets a denormal through, which is allowed unless the shader asks for flushing.
bool may_keep_denormals(M m) { return !m.builder.function().facts.float_mode.must_flush; }

// Constants are gathered only if their product stays well within the type's range.
bool product_is_normal(M m) {
  const double product = std::fabs(value_of(m, 'b') * value_of(m, 'c'));
  return m.type == Type::b16 ? product > 0x1p-14 && product < 0x1p15 : product > 0x1p-100 && product < 0x1p100;
}

// Adding and subtracting a large number is a known way to round, so those two stay.
bool sum_keeps_precision(M m) {
  const double limit = m.type == Type::b16 ? 0x1p5 : 0x1p16;
  return std::fabs(value_of(m, 'b')) < limit && std::fabs(value_of(m, 'c')) < limit;
}

bool a_is_whole(M m) {
  const Op op = m.builder.op(m['a']);
  return (op >= Op::ffloor && op <= Op::fround_even) || op == Op::i2f || op == Op::u2f;
}

bool a_is_not_negative(M m) {
  const Op op = m.builder.op(m['a']);
  if (op == Op::fmul) return m.builder.operand(m['a'], 0) == m.builder.operand(m['a'], 1);
  return op == Op::fabs || op == Op::fsat || op == Op::fexp2 || op == Op::fsqrt || op == Op::frsq || op == Op::u2f ||
         op == Op::ffract;
}

bool converts_exactly(M m) { return m.bound('a') <= 1 << 24; }

// clang-format off
constexpr Rule kFloatRules[] = {
    // Signs move outwards, where they cancel or become modifiers.
    {"fneg(fneg(a)) -> a"},
    {"fabs(fneg(a)) -> fabs(a)"},
    {"fabs(fabs(a)) -> fabs(a)"},
    {"fabs(fsat(a)) -> fsat(a)"},
    {"fabs(a) ~> a", a_is_not_negative},
    {"fmul(fneg(a), fneg(b)) -> fmul(a, b)"},
    {"fmul(fabs(a), fabs(a)) -> fmul(a, a)"},
    {"fmul(fneg(a), #b) -> fmul(a, fneg(b))"},
    {"ffma(fneg(a), fneg(b), c) -> ffma(a, b, c)"},

    {"fadd(a, -0.0) -> a", may_keep_denormals},
    {"fadd(a, 0.0) ~> a", may_keep_denormals},
    {"fadd(a, fneg(a)) ~> 0.0"},
    {"fadd(fadd(a, #b), #c) ~> fadd(a, fadd(b, c))", sum_keeps_precision},
    {"fadd(fneg(fadd(a, #b)), #c) ~> fadd(fneg(a), fadd(c, fneg(b)))", sum_keeps_precision},
    {"fadd(a, fneg(ffloor(a))) ~> ffract(a)"},
    {"fadd(a, fneg(ffract(a))) ~> ffloor(a)"},
    {"fmul(a, 1.0) -> a", may_keep_denormals},
    {"fmul(a, -1.0) -> fneg(a)", may_keep_denormals},
    {"fmul(a, 0.0) ~> 0.0"},
    {"fmul(a, -0.0) ~> 0.0"},
    {"fmul(fmul(a, #b), #c) ~> fmul(a, fmul(b, c))", product_is_normal},
    {"fmul_legacy(a, 0.0) -> 0.0"},
    {"fmul_legacy(a, #b) ~> fmul(a, b)", [](M m) { return std::isnormal(static_cast<float>(value_of(m, 'b'))); }},
    {"ffma_legacy(a, 0.0, b) -> fadd(b, 0.0)"},
    {"ffma(a, 1.0, b) -> fadd(a, b)"},
    {"ffma(a, -1.0, b) -> fadd(fneg(a), b)"},
    {"ffma(a, b, -0.0) -> fmul(a, b)"},
    {"ffma(a, b, 0.0) ~> fmul(a, b)"},
    {"ffma(a, 0.0, b) ~> b", may_keep_denormals},
    {"ffma(a, -0.0, b) ~> b", may_keep_denormals},
    {"ffma(#a, #b, c) ~> fadd(c, fmul(a, b))"},
    {"ffma(fmul(a, #b), #c, d) ~> ffma(a, fmul(b, c), d)", product_is_normal},
    {"fdiv(a, 1.0) -> a", may_keep_denormals},

    // A blend by step() is a select, as with RADV. Games rely on that to drop a NaN on the side that is not chosen.
    {"ffma(fadd(b, fneg(a)), select(c, 1.0, 0), a) ~> select(c, b, a)", may_keep_denormals},
    {"ffma(fadd(b, fneg(a)), select(c, 0, 1.0), a) ~> select(c, a, b)", may_keep_denormals},
    {"fadd(fmul(fadd(b, fneg(a)), select(c, 1.0, 0)), a) ~> select(c, b, a)", may_keep_denormals},
    {"fadd(fmul(fadd(b, fneg(a)), select(c, 0, 1.0)), a) ~> select(c, a, b)", may_keep_denormals},
    {"ffma(b, select(c, 1.0, 0), ffma(fneg(a), select(c, 1.0, 0), a)) ~> select(c, b, a)", may_keep_denormals},
    {"ffma(b, select(c, 0, 1.0), ffma(fneg(a), select(c, 0, 1.0), a)) ~> select(c, a, b)", may_keep_denormals},
    {"ffma(a, select(c, 1.0, 0), fmul(b, select(c, 0, 1.0))) ~> select(c, a, b)", may_keep_denormals},
    {"ffma(a, select(c, 0, 1.0), fmul(b, select(c, 1.0, 0))) ~> select(c, b, a)", may_keep_denormals},
    {"fadd(fmul(a, select(c, 1.0, 0)), fmul(b, select(c, 0, 1.0))) ~> select(c, a, b)", may_keep_denormals},

    {"fmin(a, a) -> a", may_keep_denormals},
    {"fmax(a, a) -> a", may_keep_denormals},
    {"fmin(fmax(a, 0.0), 1.0) -> fsat(a)"},
    {"fmax(fmin(a, 1.0), 0.0) ~> fsat(a)"},
    {"fmin(fmin(a, #b), #c) -> fmin(a, fmin(b, c))"},
    {"fmax(fmax(a, #b), #c) -> fmax(a, fmax(b, c))"},
    {"fmax(a, fneg(a)) -> fabs(a)", may_keep_denormals},
    {"fmin(fsat(a), 1.0) -> fsat(a)"},
    {"fmax(fsat(a), 0.0) -> fsat(a)"},
    {"fmin(a, 1.0) ~> fsat(a)", a_is_not_negative},
    {"fsat(fsat(a)) -> fsat(a)"},
    {"fsat(fmax(a, 0.0)) -> fsat(a)"},
    {"fsat(fmin(a, 1.0)) ~> fsat(a)"},
    {"fsat(select(a, #b, #c)) -> select(a, fsat(b), fsat(c))"},

    {"frcp(frcp(a)) ~> a"},
    {"frcp(fsqrt(a)) ~> frsq(a)"},
    {"frcp(frsq(a)) ~> fsqrt(a)"},
    {"fmul(fsqrt(a), fsqrt(a)) ~> fabs(a)"},
    {"fsqrt(fmul(a, a)) ~> fabs(a)"},
    {"fexp2(flog2(a)) ~> a"},
    {"flog2(fexp2(a)) ~> a"},
    {"fexp2(fmul(flog2(a), 0.5)) ~> fsqrt(a)"},
    {"fexp2(fmul(flog2(a), 2.0)) ~> fmul(a, a)"},
    {"fexp2(fmul(flog2(a), 3.0)) ~> fmul(fmul(a, a), a)"},
    {"fexp2(fmul(flog2(a), 4.0)) ~> fmul(fmul(a, a), fmul(a, a))"},
    {"fexp2(fmul(flog2(a), 5.0)) ~> fmul(fmul(fmul(a, a), fmul(a, a)), a)"},
    {"fexp2(fmul(flog2(a), 8.0)) ~> fmul(fmul(fmul(a, a), fmul(a, a)), fmul(fmul(a, a), fmul(a, a)))"},
    {"fexp2(fneg(flog2(a))) ~> frcp(a)"},
    {"fldexp(a, 0) -> a", may_keep_denormals},

    {"ffloor(a) -> a", a_is_whole},
    {"fceil(a) -> a", a_is_whole},
    {"ftrunc(a) -> a", a_is_whole},
    {"fround_even(a) -> a", a_is_whole},
    {"f2i(ftrunc(a)) -> f2i(a)"},
    {"f2u(ftrunc(a)) -> f2u(a)"},
    {"f2u(ffloor(a)) -> f2u(a)"},
    {"f2u:32(u2f:32(a:32)) -> a", converts_exactly},
    {"f2i:32(u2f:32(a:32)) -> a", converts_exactly},
    {"i2f(a:32) -> u2f(a)", [](M m) { return m.bound('a') <= INT32_MAX; }},
    {"f2f:16(f2f:32(a:16)) -> a", may_keep_denormals},
    {"f2f:32(f2f:64(a:32)) -> a", may_keep_denormals},

    {"feq(fneg(a), #b) -> feq(a, fneg(b))"},
    {"feq(fabs(a), 0.0) -> feq(a, 0.0)"},
    {"flt(fneg(a), fneg(b)) -> flt(b, a)"},
    {"fge(fneg(a), fneg(b)) -> fge(b, a)"},
    {"flt(fneg(a), #b) -> flt(fneg(b), a)"},
    {"fge(fneg(a), #b) -> fge(fneg(b), a)"},
    {"flt(#b, fneg(a)) -> flt(a, fneg(b))"},
    {"fge(#b, fneg(a)) -> fge(a, fneg(b))"},
    {"flt(a, a) -> 0"},
    {"flt(0.0, fsat(a)) -> flt(0.0, a)"},
    {"flt(0.0, fmax(a, 0.0)) -> flt(0.0, a)"},
    {"flt(fadd(a, fneg(b)), 0.0) ~> flt(a, b)"},
    {"flt(0.0, fadd(a, fneg(b))) ~> flt(b, a)"},
    {"fge(fadd(a, fneg(b)), 0.0) ~> fge(a, b)"},
    {"fge(0.0, fadd(a, fneg(b))) ~> fge(b, a)"},
    {"select(flt(a, b), a, b) ~> fmin(a, b)"},
    {"select(flt(a, b), b, a) ~> fmax(a, b)"},
    {"select(fge(a, b), a, b) ~> fmax(a, b)"},
    {"select(fge(a, b), b, a) ~> fmin(a, b)"},
};
// clang-format on

}  // namespace

std::span<const Rule> float_rules() { return kFloatRules; }

}  // namespace vkgraft::ir
