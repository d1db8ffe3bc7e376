#include "compiler/ir/fold.h"
#include "compiler/ir/rules.h"

// Comparisons and selects. Translators from other languages keep booleans as 0 and 1, 0 and -1, or 0.0 and 1.0: these
// rules bring them back to b1.
namespace vkgraft::ir {
namespace {

using M = const Match&;

bool a_is_below_b(M m) { return m.bound('a') < m.bits('b'); }
bool b_is_at_most_a(M m) { return m.bound('b') <= m.bits('a'); }
bool a_is_one_bit(M m) { return m.bound('a') <= 1; }
bool both_positive(M m) { return m.bound('a') <= INT32_MAX && m.bound('b') <= INT32_MAX; }

// clang-format off
constexpr Rule kBooleanRules[] = {
    {"bit_not(ieq(a, b)) -> ine(a, b)"},
    {"bit_not(ine(a, b)) -> ieq(a, b)"},
    {"bit_not(ilt(a, b)) -> ige(a, b)"},
    {"bit_not(ige(a, b)) -> ilt(a, b)"},
    {"bit_not(ult(a, b)) -> uge(a, b)"},
    {"bit_not(uge(a, b)) -> ult(a, b)"},

    {"ieq(a, a) -> 1"},
    {"ine(a, a) -> 0"},
    {"ilt(a, a) -> 0"},
    {"ige(a, a) -> 1"},
    {"ult(a, a) -> 0"},
    {"uge(a, a) -> 1"},
    {"ult(a, 0) -> 0"},
    {"uge(a, 0) -> 1"},
    {"ult(0, a) -> ine(a, 0)"},
    {"uge(0, a) -> ieq(a, 0)"},
    {"ieq(a:32, #b) -> 0", a_is_below_b},
    {"ine(a:32, #b) -> 1", a_is_below_b},
    {"ult(a:32, #b) -> 1", a_is_below_b},
    {"uge(a:32, #b) -> 0", a_is_below_b},
    {"ult(#a:32, b) -> 0", b_is_at_most_a},
    {"uge(#a:32, b) -> 1", b_is_at_most_a},
    {"ilt(a:32, #b) -> ult(a, b)", both_positive},
    {"ige(a:32, #b) -> uge(a, b)", both_positive},
    {"ilt(#a:32, b) -> ult(a, b)", both_positive},
    {"ige(#a:32, b) -> uge(a, b)", both_positive},
    {"ieq(iadd(a, #b), #c) -> ieq(a, isub(c, b))"},
    {"ine(iadd(a, #b), #c) -> ine(a, isub(c, b))"},
    {"ieq(isub(a, b), 0) -> ieq(a, b)"},
    {"ine(isub(a, b), 0) -> ine(a, b)"},
    {"ieq(bit_xor(a, b), 0) -> ieq(a, b)"},
    {"ine(bit_xor(a, b), 0) -> ine(a, b)"},
    {"bit_and(ieq(a:32, 0), ieq(b:32, 0)) -> ieq(bit_or(a, b), 0)"},
    {"bit_or(ine(a:32, 0), ine(b:32, 0)) -> ine(bit_or(a, b), 0)"},

    {"select(bit_not(a), b, c) -> select(a, c, b)"},
    {"select:1(a, 1, b) -> bit_or(a, b)"},
    {"select:1(a, b, 0) -> bit_and(a, b)"},
    {"select:1(a, 0, b) -> bit_and(bit_not(a), b)"},
    {"select:1(a, b, 1) -> bit_or(bit_not(a), b)"},
    {"select(a, a, b) -> bit_or(a, b)"},
    {"select(a, b, a) -> bit_and(a, b)"},
    {"select:1(bit_and(a, b), c, a) -> bit_and(a, bit_or(bit_not(b), c))"},
    {"select(a, select(a, b, c), d) -> select(a, b, d)"},
    {"select(a, b, select(a, c, d)) -> select(a, b, d)"},
    {"select(a, select(b, c, d), d) -> select(bit_and(a, b), c, d)"},
    {"select(a, c, select(b, c, d)) -> select(bit_or(a, b), c, d)"},
    {"select:32(ilt(a, b), a, b) -> imin(a, b)"},
    {"select:32(ilt(a, b), b, a) -> imax(a, b)"},
    {"select:32(ige(a, b), a, b) -> imax(a, b)"},
    {"select:32(ige(a, b), b, a) -> imin(a, b)"},
    {"select:32(ult(a, b), a, b) -> umin(a, b)"},
    {"select:32(ult(a, b), b, a) -> umax(a, b)"},
    {"select:32(uge(a, b), a, b) -> umax(a, b)"},
    {"select:32(uge(a, b), b, a) -> umin(a, b)"},
    {"select(ieq(a, b), a, b) -> b"},
    {"select(ine(a, b), a, b) -> a"},
    {"select:32(ine(a:32, 0), 1, 0) -> a", a_is_one_bit},
    {"select:32(ieq(a:32, 0), 0, 1) -> a", a_is_one_bit},

    // An operation on a choice between constants is a choice between its results.
    {"ieq(select(a, #b, #c), #d) -> select(a, ieq(b, d), ieq(c, d))"},
    {"ine(select(a, #b, #c), #d) -> select(a, ine(b, d), ine(c, d))"},
    {"ilt(select(a, #b, #c), #d) -> select(a, ilt(b, d), ilt(c, d))"},
    {"ilt(#d, select(a, #b, #c)) -> select(a, ilt(d, b), ilt(d, c))"},
    {"feq(select(a, #b, #c), #d) -> select(a, feq(b, d), feq(c, d))"},
    {"flg(select(a, #b, #c), #d) -> select(a, flg(b, d), flg(c, d))"},
    {"flt(select(a, #b, #c), #d) -> select(a, flt(b, d), flt(c, d))"},
    {"flt(#d, select(a, #b, #c)) -> select(a, flt(d, b), flt(d, c))"},
    {"fge(select(a, #b, #c), #d) -> select(a, fge(b, d), fge(c, d))"},
    {"fge(#d, select(a, #b, #c)) -> select(a, fge(d, b), fge(d, c))"},
    {"bit_and:32(select(a, #b, #c), #d) -> select(a, bit_and(b, d), bit_and(c, d))"},
    {"bit_not:32(select(a, #b, #c)) -> select(a, bit_not(b), bit_not(c))"},
    {"isub:32(0, select(a, #b, #c)) -> select(a, isub(0, b), isub(0, c))"},
    {"shl:32(select(a, #b, 0), #d) -> select(a, shl(b, d), 0)"},
    {"imul:32(select(a, #b, 0), #d) -> select(a, imul(b, d), 0)"},
    {"zext:32(select(a, #b, #c)) -> select(a, zext(b), zext(c))"},
    {"i2f:32(select(a, #b, #c)) -> select(a, i2f(b), i2f(c))"},
    {"u2f:32(select(a, #b, #c)) -> select(a, u2f(b), u2f(c))"},
    {"f2i:32(select(a, #b, #c)) -> select(a, f2i(b), f2i(c))"},
    {"f2u:32(select(a, #b, #c)) -> select(a, f2u(b), f2u(c))"},
    {"f2f(select(a, #b, #c)) -> select(a, f2f(b), f2f(c))"},
    {"fadd(select(a, #b, #c), #d) -> select(a, fadd(b, d), fadd(c, d))"},
    {"fmul(select(a, #b, #c), #d) -> select(a, fmul(b, d), fmul(c, d))"},
    {"fneg(select(a, #b, #c)) -> select(a, fneg(b), fneg(c))"},

    {"bit_and(select(a, #c, 0), select(b, c, 0)) -> select(bit_and(a, b), c, 0)"},
    {"bit_or(select(a, #c, 0), select(b, c, 0)) -> select(bit_or(a, b), c, 0)"},
    {"bit_xor(select(a, #c, 0), select(b, c, 0)) -> select(bit_xor(a, b), c, 0)"},
    {"bit_and:32(select(a, -1, 0), b) -> select(a, b, 0)"},
    {"imul:32(select(a, 1, 0), b) -> select(a, b, 0)"},
    {"fmul(select(a, 1.0, 0), select(b, 1.0, 0)) -> select(bit_and(a, b), 1.0, 0)"},
    {"fmax(select(a, 1.0, 0), select(b, 1.0, 0)) -> select(bit_or(a, b), 1.0, 0)"},
    {"fmin(select(a, 1.0, 0), select(b, 1.0, 0)) -> select(bit_and(a, b), 1.0, 0)"},
};
// clang-format on

}  // namespace

std::span<const Rule> boolean_rules() { return kBooleanRules; }

}  // namespace vkgraft::ir
