// The arithmetic of the integer and bitwise vector instructions.

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "simulator/gpu/registers.h"
#include "simulator/wave/bit_tricks.h"
#include "simulator/wave/kernel.h"

namespace vkgraft::simulator {
namespace {
namespace integer_kernels {

using enum isa::Opcode;
using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using i64 = int64_t;

// For a function that gives its exact result in 64 bits.
template <auto function>
void wrapped(const KernelIo& io) {
  for_lanes(io.lanes, [&](size_t lane) { io.result_low[lane] = kernel_detail::call(function, io, lane); });
}

template <typename T>
u32 saturate(i64 value) {
  return std::clamp<i64>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

template <auto function, typename T>
void saturated(const KernelIo& io) {
  for (size_t lane = 0; lane < io.lanes; ++lane) {
    io.result_low[lane] = saturate<T>(kernel_detail::call(function, io, lane));
  }
}

// A row whose result is a T, and may be clamped.
template <auto function, typename T>
constexpr AluRow clampable(isa::Opcode opcode) {
  return {opcode, wrapped<function>, saturated<function, T>, std::is_signed_v<T> ? Sources::signed16 : Sources::usual};
}

constexpr AluRow signed16(isa::Opcode opcode, Kernel kernel) { return {opcode, kernel, nullptr, Sources::signed16}; }

template <typename T>
i64 add(T a, T b) {
  return i64{a} + b;
}
template <typename T>
i64 subtract(T a, T b) {
  return i64{a} - b;
}
i64 subtract_reversed(u32 a, u32 b) { return i64{b} - a; }
template <typename T>
i64 multiply_add(T a, T b, T c) {
  return i64{a} * b + c;
}
i64 multiply_u24(u32 a, u32 b) { return i64{a & 0xffffff} * (b & 0xffffff); }
i64 multiply_i24(u32 a, u32 b) { return sign_extend(a, 24) * sign_extend(b, 24); }
i64 multiply_add_u24(u32 a, u32 b, u32 c) { return multiply_u24(a, b) + c; }
i64 multiply_add_i24(u32 a, u32 b, i32 c) { return multiply_i24(a, b) + c; }
u32 multiply_high_u24(u32 a, u32 b) { return multiply_u24(a, b) >> 32; }
u32 multiply_high_i24(u32 a, u32 b) { return multiply_i24(a, b) >> 32; }
u32 multiply(u32 a, u32 b) { return a * b; }
u32 multiply_high_unsigned(u32 a, u32 b) { return u64{a} * b >> 32; }
u32 multiply_high_signed(i32 a, i32 b) { return i64{a} * b >> 32; }

// With saturation, a carry gives all ones and a borrow zero.
template <bool saturates>
WithCarry<u32> with_carry(i64 exact) {
  return {saturates ? saturate<u32>(exact) : static_cast<u32>(exact), exact >> 32 != 0};
}
template <bool s>
WithCarry<u32> add_out(u32 a, u32 b) {
  return with_carry<s>(i64{a} + b);
}
template <bool s>
WithCarry<u32> subtract_out(u32 a, u32 b) {
  return with_carry<s>(i64{a} - b);
}
template <bool s>
WithCarry<u32> subtract_reversed_out(u32 a, u32 b) {
  return with_carry<s>(i64{b} - a);
}
template <bool s>
WithCarry<u32> add_in_out(u32 a, u32 b, u32 c) {
  return with_carry<s>(i64{a} + b + c);
}
template <bool s>
WithCarry<u32> subtract_in_out(u32 a, u32 b, u32 c) {
  return with_carry<s>(i64{a} - b - c);
}
template <bool s>
WithCarry<u32> subtract_reversed_in_out(u32 a, u32 b, u32 c) {
  return with_carry<s>(i64{b} - a - c);
}

template <typename Narrow, typename Wide>
WithCarry<Wide> multiply_add_wide(Narrow a, Narrow b, Wide c) {
  Wide sum = 0;
  const bool overflows = __builtin_add_overflow(Wide{a} * b, c, &sum);
  return {sum, overflows};
}

template <typename T>
T minimum(T a, T b) {
  return std::min(a, b);
}
template <typename T>
T maximum(T a, T b) {
  return std::max(a, b);
}
template <typename T>
T minimum3(T a, T b, T c) {
  return std::min(std::min(a, b), c);
}
template <typename T>
T maximum3(T a, T b, T c) {
  return std::max(std::max(a, b), c);
}
template <typename T>
T max_of_min(T a, T b, T c) {
  return std::max(std::min(a, b), c);
}

template <typename T>
T min_of_max(T a, T b, T c) {
  return std::min(std::max(a, b), c);
}

template <typename T>
T median(T a, T b, T c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

template <typename T, unsigned width>
T shift_left(u32 count, T value) {
  return value << (count % width);
}
template <typename T, unsigned width>
T shift_right(u32 count, T value) {
  return value >> (count % width);
}

u32 copy(u32 a) { return a; }
u32 select(u32 a, u32 b, u32 second) { return second != 0 ? b : a; }
u32 bit_not(u32 a) { return ~a; }
u32 bit_and(u32 a, u32 b) { return a & b; }
u32 bit_or(u32 a, u32 b) { return a | b; }
u32 bit_xor(u32 a, u32 b) { return a ^ b; }
u32 bit_xnor(u32 a, u32 b) { return ~(a ^ b); }
u32 xor3(u32 a, u32 b, u32 c) { return a ^ b ^ c; }
u32 or3(u32 a, u32 b, u32 c) { return a | b | c; }
u32 add3(u32 a, u32 b, u32 c) { return a + b + c; }
u32 and_or(u32 a, u32 b, u32 c) { return (a & b) | c; }
u32 xor_add(u32 a, u32 b, u32 c) { return (a ^ b) + c; }
u32 shift_add(u32 a, u32 b, u32 c) { return (a << (b & 31)) + c; }
u32 shift_or(u32 a, u32 b, u32 c) { return a << (b & 31) | c; }
u32 add_shift(u32 a, u32 b, u32 c) { return (a + b) << (c & 31); }

u32 reverse(u32 a) { return reverse_bits(a, 32); }
u32 find_top(u32 a) { return first_one_from_top(a, 32); }
u32 find_top_signed(u32 a) { return first_unlike_sign(a, 32); }
u32 find_bottom(u32 a) { return first_one_from_bottom(a); }
u32 count_bits(u32 a, u32 b) { return std::popcount(a) + b; }
u32 field_mask(u32 count, u32 offset) { return ((1u << (count & 31)) - 1) << (offset & 31); }
u32 extract(u32 a, u32 offset, u32 count) { return a >> (offset & 31) & field_mask(count, 0); }
i32 extract_signed(i32 a, u32 offset, u32 count) {
  return (count & 31) == 0 ? 0 : static_cast<i32>(sign_extend(a >> (offset & 31), count & 31));
}
u32 insert(u32 mask, u32 set, u32 clear) { return (mask & set) | (~mask & clear); }
u32 align_bits(u32 high, u32 low, u32 count) { return (u64{high} << 32 | low) >> (count & 31); }
u32 align_bytes(u32 high, u32 low, u32 count) { return align_bits(high, low, count * 8); }

u32 permute_bytes(u32 high, u32 low, u32 selectors) {
  constexpr u32 kFirstSign = 8, kZero = 12;
  const u64 bytes = u64{high} << 32 | low;
  u32 result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const u32 selector = bits(selectors, i * 8, 8);
    u32 byte = selector == kZero ? 0 : 0xff;
    if (selector < kFirstSign) {
      byte = bytes >> (selector * 8) & 0xff;
    } else if (selector < kZero) {
      byte = (bytes >> ((selector - kFirstSign) * 16 + 15) & 1) * 0xff;
    }
    result |= byte << (i * 8);
  }
  return result;
}

template <unsigned half>
void count_lanes_below(const KernelIo& io) {
  for (unsigned lane = 0; lane < io.lanes; ++lane) {
    io.result_low[lane] = count_bits(io.low[0][lane] & first_lanes(lane) >> (half * kHalfWave), io.low[1][lane]);
  }
}

template <unsigned width, bool is_signed>
i64 part(u32 word, unsigned index) {
  return is_signed ? sign_extend(word >> (index * width), width) : i64{bits(word, index * width, width)};
}

template <unsigned width, typename T>
i64 dot(u32 a, u32 b, T c) {
  constexpr bool kSigned = std::is_signed_v<T>;
  i64 sum = c;
  for (unsigned i = 0; i < 32 / width; ++i) sum += part<width, kSigned>(a, i) * part<width, kSigned>(b, i);
  return sum;
}

// The condition says which of the two sources are signed.
template <unsigned width, bool saturates>
void mixed_dot(const KernelIo& io) {
  for (size_t lane = 0; lane < io.lanes; ++lane) {
    const auto factor = [&](unsigned source, unsigned index) {
      return (bit(io.condition, source) ? part<width, true> : part<width, false>)(io.low[source][lane], index);
    };
    i64 sum = static_cast<i32>(io.low[2][lane]);
    for (unsigned i = 0; i < 32 / width; ++i) sum += factor(0, i) * factor(1, i);
    io.result_low[lane] = saturates ? saturate<i32>(sum) : static_cast<u32>(sum);
  }
}

// With `masked`, parts in which the reference `b` is zero do not count.
template <unsigned width, bool masked = false, unsigned shift = 0>
i64 sum_differences(u32 a, u32 b, u32 c) {
  i64 sum = 0;
  for (unsigned i = 0; i < 32 / width; ++i) {
    const i64 reference = part<width, false>(b, i);
    if (!masked || reference != 0) sum += std::abs(part<width, false>(a, i) - reference);
  }
  return (sum << shift) + c;
}

u32 average_bytes(u32 a, u32 b, u32 rounding) {
  u32 result = 0;
  for (unsigned i = 0; i < 32; i += 8) result |= (bits(a, i, 8) + bits(b, i, 8) + bits(rounding, i, 1)) / 2 << i;
  return result;
}

u32 pack_unsigned(u32 a, u32 b) { return saturate<uint16_t>(a) | saturate<uint16_t>(b) << 16; }
u32 pack_signed(i32 a, i32 b) { return (saturate<int16_t>(a) & 0xffff) | saturate<int16_t>(b) << 16; }
u32 pack_bytes(u32 a) { return saturate<uint8_t>(part<16, true>(a, 0)) | saturate<uint8_t>(part<16, true>(a, 1)) << 8; }

constexpr AluRow kRows[] = {
    {v_mov_b32, each<copy>},
    {v_cndmask_b32, each<select>},
    {v_not_b32, each<bit_not>},
    {v_and_b32, each<bit_and>},
    {v_or_b32, each<bit_or>},
    {v_xor_b32, each<bit_xor>},
    {v_mov_b16, each<copy>},
    {v_cvt_u32_u16, each<copy>},
    signed16(v_cvt_i32_i16, each<copy>),
    {v_cndmask_b16, each<select>},
    {v_not_b16, each<bit_not>},
    {v_and_b16, each<bit_and>},
    {v_or_b16, each<bit_or>},
    {v_xor_b16, each<bit_xor>},
    {v_xnor_b32, each<bit_xnor>},
    {v_xor3_b32, each<xor3>},
    {v_or3_b32, each<or3>},
    {v_add3_u32, each<add3>},
    {v_and_or_b32, each<and_or>},
    {v_xad_u32, each<xor_add>},
    {v_lshl_add_u32, each<shift_add>},
    {v_lshl_or_b32, each<shift_or>},
    {v_add_lshl_u32, each<add_shift>},

    {v_bfrev_b32, each<reverse>},
    {v_ffbh_u32, each<find_top>},
    {v_ffbh_i32, each<find_top_signed>},
    {v_ffbl_b32, each<find_bottom>},
    {v_bcnt_u32_b32, each<count_bits>},
    {v_mbcnt_lo_u32_b32, count_lanes_below<0>},
    {v_mbcnt_hi_u32_b32, count_lanes_below<1>},
    {v_bfm_b32, each<field_mask>},
    {v_bfe_u32, each<extract>},
    {v_bfe_i32, each<extract_signed>},
    {v_bfi_b32, each<insert>},
    {v_alignbit_b32, each<align_bits>},
    {v_alignbyte_b32, each<align_bytes>},
    {v_perm_b32, each<permute_bytes>},

    {v_lshlrev_b32, each<shift_left<u32, 32>>},
    {v_lshrrev_b32, each<shift_right<u32, 32>>},
    {v_ashrrev_i32, each<shift_right<i32, 32>>},
    {v_lshlrev_b64, each<shift_left<u64, 64>>},
    {v_lshrrev_b64, each<shift_right<u64, 64>>},
    {v_ashrrev_i64, each<shift_right<i64, 64>>},
    {v_lshlrev_b16, each<shift_left<u32, 16>>},
    {v_pk_lshlrev_b16, each<shift_left<u32, 16>>},
    {v_lshrrev_b16, each<shift_right<u32, 16>>},
    {v_pk_lshrrev_b16, each<shift_right<u32, 16>>},
    signed16(v_ashrrev_i16, each<shift_right<i32, 16>>),
    signed16(v_pk_ashrrev_i16, each<shift_right<i32, 16>>),

    clampable<add<u32>, u32>(v_add_nc_u32),
    clampable<add<i32>, i32>(v_add_nc_i32),
    clampable<add<u32>, uint16_t>(v_add_nc_u16),
    clampable<add<u32>, uint16_t>(v_pk_add_u16),
    clampable<add<i32>, int16_t>(v_add_nc_i16),
    clampable<add<i32>, int16_t>(v_pk_add_i16),
    clampable<subtract<u32>, u32>(v_sub_nc_u32),
    clampable<subtract_reversed, u32>(v_subrev_nc_u32),
    clampable<subtract<i32>, i32>(v_sub_nc_i32),
    clampable<subtract<u32>, uint16_t>(v_sub_nc_u16),
    clampable<subtract<u32>, uint16_t>(v_pk_sub_u16),
    clampable<subtract<i32>, int16_t>(v_sub_nc_i16),
    clampable<subtract<i32>, int16_t>(v_pk_sub_i16),
    {v_add_co_u32, each<add_out<false>>, each<add_out<true>>},
    {v_sub_co_u32, each<subtract_out<false>>, each<subtract_out<true>>},
    {v_subrev_co_u32, each<subtract_reversed_out<false>>, each<subtract_reversed_out<true>>},
    {v_add_co_ci_u32, each<add_in_out<false>>, each<add_in_out<true>>},
    {v_sub_co_ci_u32, each<subtract_in_out<false>>, each<subtract_in_out<true>>},
    {v_subrev_co_ci_u32, each<subtract_reversed_in_out<false>>, each<subtract_reversed_in_out<true>>},

    {v_mul_lo_u32, each<multiply>},
    {v_mul_lo_u16, each<multiply>},
    {v_pk_mul_lo_u16, each<multiply>},
    {v_mul_hi_u32, each<multiply_high_unsigned>},
    {v_mul_hi_i32, each<multiply_high_signed>},
    {v_mul_hi_u32_u24, each<multiply_high_u24>},
    {v_mul_hi_i32_i24, each<multiply_high_i24>},
    clampable<multiply_u24, u32>(v_mul_u32_u24),
    clampable<multiply_i24, i32>(v_mul_i32_i24),
    clampable<multiply_add_u24, u32>(v_mad_u32_u24),
    clampable<multiply_add_i24, i32>(v_mad_i32_i24),
    clampable<multiply_add<u32>, uint16_t>(v_mad_u16),
    clampable<multiply_add<u32>, uint16_t>(v_pk_mad_u16),
    clampable<multiply_add<i32>, int16_t>(v_mad_i16),
    clampable<multiply_add<i32>, int16_t>(v_pk_mad_i16),
    clampable<multiply_add<u32>, u32>(v_mad_u32_u16),
    clampable<multiply_add<i32>, i32>(v_mad_i32_i16),
    {v_mad_u64_u32, each<multiply_add_wide<u32, u64>>},
    {v_mad_i64_i32, each<multiply_add_wide<i32, i64>>},

    {v_min_u32, each<minimum<u32>>},
    {v_min_u16, each<minimum<u32>>},
    {v_pk_min_u16, each<minimum<u32>>},
    {v_min_i32, each<minimum<i32>>},
    signed16(v_min_i16, each<minimum<i32>>),
    signed16(v_pk_min_i16, each<minimum<i32>>),
    {v_max_u32, each<maximum<u32>>},
    {v_max_u16, each<maximum<u32>>},
    {v_pk_max_u16, each<maximum<u32>>},
    {v_max_i32, each<maximum<i32>>},
    signed16(v_max_i16, each<maximum<i32>>),
    signed16(v_pk_max_i16, each<maximum<i32>>),
    {v_min3_u32, each<minimum3<u32>>},
    {v_min3_u16, each<minimum3<u32>>},
    {v_min3_i32, each<minimum3<i32>>},
    signed16(v_min3_i16, each<minimum3<i32>>),
    {v_max3_u32, each<maximum3<u32>>},
    {v_max3_u16, each<maximum3<u32>>},
    {v_max3_i32, each<maximum3<i32>>},
    signed16(v_max3_i16, each<maximum3<i32>>),
    {v_minmax_u32, each<max_of_min<u32>>},
    {v_minmax_i32, each<max_of_min<i32>>},
    {v_maxmin_u32, each<min_of_max<u32>>},
    {v_maxmin_i32, each<min_of_max<i32>>},
    {v_med3_u32, each<median<u32>>},
    {v_med3_u16, each<median<u32>>},
    {v_med3_i32, each<median<i32>>},
    signed16(v_med3_i16, each<median<i32>>),

    clampable<dot<16, u32>, u32>(v_dot2_u32_u16),
    clampable<dot<16, i32>, i32>(v_dot2_i32_i16),
    clampable<dot<8, u32>, u32>(v_dot4_u32_u8),
    clampable<dot<8, i32>, i32>(v_dot4_i32_i8),
    clampable<dot<8, i32>, i32>(v_dot4c_i32_i8),
    clampable<dot<4, u32>, u32>(v_dot8_u32_u4),
    clampable<dot<4, i32>, i32>(v_dot8_i32_i4),
    {v_dot4_i32_iu8, mixed_dot<8, false>, mixed_dot<8, true>},
    {v_dot8_i32_iu4, mixed_dot<4, false>, mixed_dot<4, true>},
    clampable<sum_differences<8>, u32>(v_sad_u8),
    clampable<sum_differences<8, false, 16>, u32>(v_sad_hi_u8),
    clampable<sum_differences<8, true>, u32>(v_msad_u8),
    clampable<sum_differences<16>, u32>(v_sad_u16),
    clampable<sum_differences<32>, u32>(v_sad_u32),
    {v_lerp_u8, each<average_bytes>},
    {v_cvt_pk_u16_u32, each<pack_unsigned>},
    {v_cvt_pk_i16_i32, each<pack_signed>},
    {v_sat_pk_u8_i16, each<pack_bytes>},
};

}  // namespace integer_kernels
}  // namespace

std::span<const AluRow> integer_rows() { return integer_kernels::kRows; }

}  // namespace vkgraft::simulator
