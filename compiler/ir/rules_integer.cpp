#include <bit>

#include "compiler/ir/fold.h"
#include "compiler/ir/rules.h"

namespace vkgraft::ir {
namespace {

using M = const Match&;

bool is_low_mask(uint64_t bits) { return bits != 0 && bits < UINT32_MAX && (bits & (bits + 1)) == 0; }
uint64_t possible_bits(M m, char letter) {
  return (std::bit_ceil(m.bound(letter) + 1) - 1) & (UINT64_MAX << m.zeros(letter));
}
bool a_is_positive(M m) { return m.bound('a') <= INT32_MAX; }
bool shifts_stay_inside(M m) { return m.bits('b') + m.bits('c') < bit_size(m.type); }
bool same_type(M m) { return m.type_of('a') == m.type; }
bool counts_five_bits(M m) { return (m.bits('c') & 31) == 31; }

// A float comparison has an opposite.
bool negations_cost(M m) { return !is_comparison(m.builder.op(m['a'])) && !is_comparison(m.builder.op(m['b'])); }

// clang-format off
constexpr Rule kIntegerRules[] = {
    // Moves between types.
    {"pack64(low32(a), high32(a)) -> a"},
    {"pack16(a, 0) -> zext(a)"},
    {"low32(zext(a)) -> zext(a)"},
    {"high32(zext(a)) -> 0"},
    {"low32(sext(a)) -> sext(a)"},
    {"trunc:32(a:64) -> low32(a)"},
    {"trunc(zext(a)) -> a", same_type},
    {"trunc(sext(a)) -> a", same_type},
    {"trunc(trunc(a)) -> trunc(a)"},
    {"trunc:16(pack16(a, b)) -> a"},
    {"trunc:16(lshr(a:32, 16)) -> half[1](a)"},
    {"half[0](zext(a:16)) -> a"},
    {"half[1](zext(a)) -> 0"},
    {"zext(zext(a)) -> zext(a)"},
    {"sext(sext(a)) -> sext(a)"},
    {"sext(zext(a)) -> zext(a)"},
    {"zext:32(trunc:8(a:32)) -> bit_and(a, 255)"},
    {"zext:32(trunc:16(a:32)) -> bit_and(a, 65535)"},
    {"zext:32(half[0](a)) -> bit_and(a, 65535)"},
    {"zext:32(half[1](a)) -> lshr(a, 16)"},
    {"sext:32(trunc:8(a:32)) -> sbfe(a, 0, 8)"},
    {"sext:32(trunc:16(a:32)) -> sbfe(a, 0, 16)"},
    {"sext:32(half[0](a)) -> sbfe(a, 0, 16)"},
    {"sext:32(half[1](a)) -> ashr(a, 16)"},

    // Sums and products.
    {"iadd(a, 0) -> a"},
    {"iadd(iadd(a, #b), #c) -> iadd(a, iadd(b, c))"},
    {"iadd(isub(#a, b), #c) -> isub(iadd(a, c), b)"},
    {"iadd(a, isub(0, b)) -> isub(a, b)"},
    {"iadd(isub(a, b), b) -> a"},
    {"iadd(sdot4(a, b, 0), c) -> sdot4(a, b, c)"},
    {"iadd(udot4(a, b, 0), c) -> udot4(a, b, c)"},
    {"iadd(sdot2(a, b, 0), c) -> sdot2(a, b, c)"},
    {"iadd(udot2(a, b, 0), c) -> udot2(a, b, c)"},
    {"isub(a, a) -> 0"},
    {"isub(a, #b) -> iadd(a, isub(0, b))"},
    {"isub(a, isub(0, b)) -> iadd(a, b)"},
    {"isub(0, isub(a, b)) -> isub(b, a)"},
    {"isub(#a, iadd(b, #c)) -> isub(isub(a, c), b)"},
    {"isub(iadd(a, b), a) -> b"},
    {"isub(a, isub(a, b)) -> b"},
    {"isub(a, bit_and(a, #b)) -> bit_and(a, bit_not(b))"},
    {"imul(a, 0) -> 0"},
    {"imul(a, -1) -> isub(0, a)"},
    {"imul(imul(a, #b), #c) -> imul(a, imul(b, c))"},
    {"imul(shl(a, #b), #c) -> imul(a, shl(c, b))"},
    {"imul(a, #b) -> shl(a, find_lsb(b))", [](M m) { return std::has_single_bit(m.bits('b')); }},
    {"usub_sat(a, 0) -> a"},
    {"uadd_sat(a, 0) -> a"},
    {"umul_high(a, 0) -> 0"},
    {"iabs(iabs(a)) -> iabs(a)"},
    {"iabs(isub(0, a)) -> iabs(a)"},
    {"iabs:32(a) -> a", a_is_positive},

    // Minima and maxima.
    {"imin(a, a) -> a"},
    {"imax(a, a) -> a"},
    {"umin(a, a) -> a"},
    {"umax(a, a) -> a"},
    {"umin(a, 0) -> 0"},
    {"umax(a, 0) -> a"},
    {"umin:32(a, #b) -> a", [](M m) { return m.bound('a') <= m.bits('b'); }},
    {"imin:32(a, #b) -> a", [](M m) { return m.bound('a') <= m.bits('b') && m.bits('b') <= INT32_MAX; }},
    {"imax:32(a, 0) -> a", a_is_positive},
    {"imin(imin(a, #b), #c) -> imin(a, imin(b, c))"},
    {"imax(imax(a, #b), #c) -> imax(a, imax(b, c))"},
    {"umin(umin(a, #b), #c) -> umin(a, umin(b, c))"},

    // Bits. These hold for b1, too.
    {"bit_and(a, 0) -> 0"},
    {"bit_and(a, -1) -> a"},
    {"bit_and(a, a) -> a"},
    {"bit_and(a, bit_not(a)) -> 0"},
    {"bit_and(bit_and(a, #b), #c) -> bit_and(a, bit_and(b, c))"},
    {"bit_and(bit_and(a, b), a) -> bit_and(a, b)"},
    {"bit_and(bit_or(a, b), a) -> a"},
    {"bit_and(bit_not(a), bit_not(b)) -> bit_not(bit_or(a, b))", negations_cost},
    {"bit_and:32(a, #b) -> a", [](M m) { return (possible_bits(m, 'a') & ~m.bits('b')) == 0; }},
    {"bit_and:32(a, #b) -> 0", [](M m) { return (possible_bits(m, 'a') & m.bits('b')) == 0; }},
    {"bit_and:32(bit_or(a, b), #c) -> bit_and(b, c)", [](M m) { return (possible_bits(m, 'a') & m.bits('c')) == 0; }},
    {"bit_and:32(iadd(a, b), #c) -> bit_and(b, c)", [](M m) { return m.bits('c') >> m.zeros('a') == 0; }},
    {"bit_and:32(lshr(a, b), #c) -> ubfe(a, b, bit_count(c))", [](M m) { return is_low_mask(m.bits('c')); }},
    {"bit_and:32(ashr(a, #b), #c) -> ubfe(a, b, bit_count(c))",
     [](M m) { return is_low_mask(m.bits('c')) && m.bits('b') + std::popcount(m.bits('c')) <= 32; }},
    {"bit_and:32(ubfe(a, b, #d), #c) -> ubfe(a, b, bit_count(c))",
     [](M m) { return is_low_mask(m.bits('c')) && std::bit_width(m.bits('c')) <= (m.bits('d') & 31); }},
    {"bit_or(a, 0) -> a"},
    {"bit_or(a, -1) -> -1"},
    {"bit_or(a, a) -> a"},
    {"bit_or(a, bit_not(a)) -> -1"},
    {"bit_or(bit_or(a, #b), #c) -> bit_or(a, bit_or(b, c))"},
    {"bit_or(bit_or(a, b), a) -> bit_or(a, b)"},
    {"bit_or(bit_and(a, b), a) -> a"},
    {"bit_or(bit_not(a), bit_not(b)) -> bit_not(bit_and(a, b))", negations_cost},
    {"bit_or(bit_and(bit_not(a), b), a) -> bit_or(a, b)"},
    {"bit_or(bit_and(a, #b), bit_and(a, #c)) -> bit_and(a, bit_or(b, c))"},
    {"bit_or:32(bit_and(a, b), bit_and(bit_not(a), c)) -> bit_select(a, b, c)"},
    {"bit_or:32(bit_and(a, #b), bit_and(c, #d)) -> bit_select(b, a, c)",
     [](M m) { return (m.bits('b') ^ m.bits('d')) == UINT32_MAX; }},
    {"bit_xor(a, 0) -> a"},
    {"bit_xor(a, -1) -> bit_not(a)"},
    {"bit_xor(a, a) -> 0"},
    {"bit_xor(bit_xor(a, #b), #c) -> bit_xor(a, bit_xor(b, c))"},
    {"bit_xor(bit_xor(a, b), a) -> b"},
    {"bit_not(bit_not(a)) -> a"},
    {"bit_select(0, a, b) -> b"},
    {"bit_select(-1, a, b) -> a"},
    {"bit_select(a, b, 0) -> bit_and(a, b)"},

    // Shifts and fields.
    {"shl(a, 0) -> a"},
    {"shl(0, a) -> 0"},
    {"shl:32(a, bit_and(b, #c)) -> shl(a, b)", counts_five_bits},
    {"shl(shl(a, #b), #c) -> shl(a, iadd(b, c))", shifts_stay_inside},
    {"shl(imul(a, #b), #c) -> imul(a, shl(b, c))"},
    {"shl(lshr(a, #b), b) -> bit_and(a, shl(-1, b))"},
    {"shl(ashr(a, #b), b) -> bit_and(a, shl(-1, b))"},
    {"shl(ubfe(a, #b, #c), b) -> bit_and(a, shl(iadd(shl(1, c), -1), b))"},
    {"lshr(a, 0) -> a"},
    {"lshr(0, a) -> 0"},
    {"lshr:32(a, bit_and(b, #c)) -> lshr(a, b)", counts_five_bits},
    {"lshr:32(a, #b) -> 0", [](M m) { return m.bound('a') >> (m.bits('b') & 31) == 0; }},
    {"lshr(lshr(a, #b), #c) -> lshr(a, iadd(b, c))", shifts_stay_inside},
    {"lshr(shl(a, #b), b) -> bit_and(a, lshr(-1, b))"},
    {"lshr:32(shl(a, #b), #c) -> ubfe(a, isub(c, b), isub(32, c))",
     [](M m) { return m.bits('b') < m.bits('c') && m.bits('c') < 32; }},
    {"lshr:32(shl(a, #b), #c) -> shl(a, isub(b, c))",
     [](M m) { return m.bits('c') < m.bits('b') && m.bits('b') < 32 && m.bound('a') << m.bits('b') <= UINT32_MAX; }},
    {"lshr:32(bit_and(a, #b), #c) -> bit_and(lshr(a, c), lshr(b, c))",
     [](M m) { return is_low_mask(m.bits('b') >> (m.bits('c') & 31)); }},
    {"ashr(a, 0) -> a"},
    {"ashr(0, a) -> 0"},
    {"ashr:32(a, b) -> lshr(a, b)", a_is_positive},
    {"ashr:32(a, bit_and(b, #c)) -> ashr(a, b)", counts_five_bits},
    {"ashr(ashr(a, #b), #c) -> ashr(a, iadd(b, c))", shifts_stay_inside},
    {"ashr:32(shl(a, #b), #c) -> sbfe(a, isub(c, b), isub(32, c))",
     [](M m) { return m.bits('b') <= m.bits('c') && m.bits('c') < 32; }},
    {"ubfe(a, b, 0) -> 0"},
    {"ubfe(a, 0, #b) -> bit_and(a, iadd(shl(1, b), -1))"},
    {"ubfe(a, #b, #c) -> lshr(a, b)", [](M m) { return m.bound('a') >> (m.bits('b') & 31) >> (m.bits('c') & 31) == 0; }},
    {"ubfe(lshr(a, #b), #c, d) -> ubfe(a, iadd(b, c), d)", shifts_stay_inside},
    {"ubfe(ubfe(a, #b, #d), #c, 1) -> ubfe(a, iadd(b, c), 1)",
     [](M m) { return shifts_stay_inside(m) && m.bits('c') < (m.bits('d') & 31); }},
    {"sbfe(a, b, 0) -> 0"},
    {"sbfe(a, #b, #c) -> ashr(a, b)", [](M m) { return m.bits('b') + m.bits('c') == 32 && m.bits('c') % 32 != 0; }},
    {"sbfe(lshr(a, #b), 0, #c) -> sbfe(a, b, c)", [](M m) { return m.bits('b') + m.bits('c') <= 32; }},
    {"sbfe(ubfe(a, #b, #c), 0, c) -> sbfe(a, b, c)", [](M m) { return m.bits('b') + m.bits('c') <= 32; }},
};
// clang-format on

}  // namespace

std::span<const Rule> integer_rules() { return kIntegerRules; }

}  // namespace vkgraft::ir
