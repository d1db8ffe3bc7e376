// The arithmetic of the floating-point vector instructions. Where hardware is accurate to about one unit in the last
// place (reciprocals, roots, exponentials, sines), these give the correctly rounded result.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "simulator/gpu/registers.h"
#include "simulator/wave/bit_tricks.h"
#include "simulator/wave/kernel.h"

namespace vkgraft::simulator {
namespace {
namespace float_kernels {

using enum isa::Opcode;
using u32 = uint32_t;
using i32 = int32_t;

template <typename T>
T add(T a, T b) {
  return a + b;
}
template <typename T>
T multiply(T a, T b) {
  return a * b;
}
template <typename T>
T fused(T a, T b, T c) {
  return std::fma(a, b, c);
}
float subtract(float a, float b) { return a - b; }
float subtract_reversed(float a, float b) { return b - a; }
// Zero times anything is zero.
float multiply_legacy(float a, float b) { return a == 0 || b == 0 ? 0.0F : a * b; }
float fused_legacy(float a, float b, float c) { return a == 0 || b == 0 ? 0.0F + c : std::fma(a, b, c); }

// Rounds to odd, so that the later rounding to a half is the only one that shows.
float fused_for_half(float a, float b, float c) {
  const double exact = double{a} * b + c;
  const auto near = static_cast<float>(exact);
  if (near == exact || !std::isfinite(near)) return near;
  return std::bit_cast<float>((std::bit_cast<u32>(near) - (std::abs(near) > std::abs(exact) ? 1 : 0)) | 1);
}

float dot_halves(u32 a, u32 b, float c) {
  return static_cast<float>(double{half_to_float(a)} * half_to_float(b) +
                            double{half_to_float(a >> 16)} * half_to_float(b >> 16) + c);
}

// A NaN loses against a number, and -0 is below +0.
template <typename T>
T minimum(T a, T b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}
template <typename T>
T maximum(T a, T b) {
  return std::isnan(b) || a > b || (a == b && std::signbit(b)) ? a : b;
}
float minimum3(float a, float b, float c) { return minimum(minimum(a, b), c); }
float maximum3(float a, float b, float c) { return maximum(maximum(a, b), c); }
float max_of_min(float a, float b, float c) { return maximum(minimum(a, b), c); }
float min_of_max(float a, float b, float c) { return minimum(maximum(a, b), c); }

float median(float a, float b, float c) {
  if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return minimum3(a, b, c);
  return maximum(minimum(a, b), minimum(maximum(a, b), c));
}

template <typename T>
T round_down(T a) {
  return std::floor(a);
}
template <typename T>
T round_up(T a) {
  return std::ceil(a);
}
template <typename T>
T round_inward(T a) {
  return std::trunc(a);
}
float round_even(float a) { return ::roundevenf(a); }
double round_even_double(double a) { return ::roundeven(a); }

// Never 1, even when the difference rounds to it. `digits` is the result's precision.
template <typename T, unsigned digits>
T fraction(T a) {
  return std::min(a - std::floor(a), 1 - T{1} / static_cast<T>(uint64_t{1} << digits));
}

template <typename T>
T reciprocal(T a) {
  return 1 / a;
}
template <typename T>
T root(T a) {
  return std::sqrt(a);
}
template <typename T>
T reciprocal_root(T a) {
  return static_cast<T>(1 / std::sqrt(double{a}));
}
float power_of_two(float a) { return std::exp2(a); }
float logarithm(float a) { return std::log2(a); }

// The argument is in turns. Folding it into a quarter turn keeps the zeros exact.
float sine_of_turns(double turns) {
  const double part = turns - ::roundeven(turns);
  const double folded = std::abs(part) > 0.25 ? std::copysign(0.5, part) - part : part;
  return static_cast<float>(std::sin(folded * 2 * std::numbers::pi));
}
float sine(float a) { return a == 0 ? a : sine_of_turns(a); }
float cosine(float a) { return std::isinf(a) ? sine(a) : sine_of_turns(0.25 - std::abs(double{a} - round_even(a))); }

template <typename T>
T scale(T a, i32 exponent) {
  return std::ldexp(a, exponent);
}
template <typename T>
T mantissa(T a) {
  int exponent = 0;
  return std::frexp(a, &exponent);
}
template <typename T>
i32 exponent_of(T a) {
  int exponent = 0;
  if (std::isfinite(a)) std::frexp(a, &exponent);
  return exponent;
}

template <typename To, typename From>
To convert(From a) {
  return static_cast<To>(a);
}

// Saturates, and takes NaN to zero.
template <typename Integer, typename From>
u32 to_integer(From a) {
  using Limits = std::numeric_limits<Integer>;
  const double limited = std::isnan(a) ? 0 : std::clamp<double>(a, Limits::min(), Limits::max());
  return static_cast<u32>(static_cast<int64_t>(limited));
}
u32 floor_to_integer(float a) { return to_integer<i32>(std::floor(a)); }
u32 nearest_up_to_integer(float a) { return to_integer<i32>(std::floor(a + 0.5)); }
template <unsigned byte>
float from_byte(u32 a) {
  return static_cast<float>(static_cast<i32>(bits(a, byte * 8, 8)));
}
float from_sixteenths(u32 a) { return static_cast<float>(sign_extend(a, 4)) / 16; }

u32 to_unorm16(float a) { return to_integer<uint16_t>(round_even_double(a * 65535.0)); }
u32 to_snorm16(float a) { return to_integer<int16_t>(round_even_double(std::max(a, -1.0F) * 32767.0)) & 0xffff; }
u32 pack_unorm16(float a, float b) { return to_unorm16(a) | to_unorm16(b) << 16; }
u32 pack_snorm16(float a, float b) { return to_snorm16(a) | to_snorm16(b) << 16; }
u32 pack_toward_zero(float a, float b) { return float_to_half_toward_zero(a) | float_to_half_toward_zero(b) << 16; }
template <typename Integer>
u32 pack_integers(float a, float b) {
  return (to_integer<Integer>(a) & 0xffff) | to_integer<Integer>(b) << 16;
}

u32 pack_halves(u32 a, u32 b) { return a | b << 16; }
u32 insert_byte(float a, u32 position, u32 word) {
  const unsigned shift = position % 4 * 8;
  return (word & ~(0xffu << shift)) | to_integer<uint8_t>(round_even(a)) << shift;
}

struct CubeFace {
  float id, s, t, major;
};
CubeFace cube_face(float x, float y, float z) {
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y))
    return z < 0 ? CubeFace{5, -x, -y, z} : CubeFace{4, x, -y, z};
  if (std::abs(y) >= std::abs(x)) return y < 0 ? CubeFace{3, x, -z, y} : CubeFace{2, x, z, y};
  return x < 0 ? CubeFace{1, z, -y, x} : CubeFace{0, -z, -y, x};
}
float cube_id(float x, float y, float z) { return cube_face(x, y, z).id; }
float cube_s(float x, float y, float z) { return cube_face(x, y, z).s; }
float cube_t(float x, float y, float z) { return cube_face(x, y, z).t; }
float cube_major(float x, float y, float z) { return 2 * cube_face(x, y, z).major; }

constexpr AluRow kRows[] = {
    {v_add_f32, each<add<float>>},
    {v_add_f16, each<add<float>>},
    {v_pk_add_f16, each<add<float>>},
    {v_add_f64, each<add<double>>},
    {v_sub_f32, each<subtract>},
    {v_sub_f16, each<subtract>},
    {v_subrev_f32, each<subtract_reversed>},
    {v_subrev_f16, each<subtract_reversed>},
    {v_mul_f32, each<multiply<float>>},
    {v_mul_f16, each<multiply<float>>},
    {v_pk_mul_f16, each<multiply<float>>},
    {v_mul_f64, each<multiply<double>>},
    {v_mul_legacy_f32, each<multiply_legacy>},

    {v_fma_f32, each<fused<float>>},
    {v_fmac_f32, each<fused<float>>},
    {v_fmamk_f32, each<fused<float>>},
    {v_fmaak_f32, each<fused<float>>},
    {v_fma_mix_f32, each<fused<float>>},
    {v_fma_mixlo_f16, each<fused<float>>},
    {v_fma_mixhi_f16, each<fused<float>>},
    {v_fma_f16, each<fused_for_half>},
    {v_fmac_f16, each<fused_for_half>},
    {v_fmamk_f16, each<fused_for_half>},
    {v_fmaak_f16, each<fused_for_half>},
    {v_pk_fma_f16, each<fused_for_half>},
    {v_pk_fmac_f16, each<fused_for_half>},
    {v_fma_f64, each<fused<double>>},
    {v_fma_legacy_f32, each<fused_legacy>},
    {v_fmac_legacy_f32, each<fused_legacy>},
    {v_dot2_f32_f16, each<dot_halves>},
    {v_dot2c_f32_f16, each<dot_halves>},

    {v_dot2_f16_f16, each<dot_halves>},
    {v_interp_p10_f32, each<fused<float>>},
    {v_interp_p2_f32_inreg, each<fused<float>>},
    {v_interp_p10_f16_f32, each<fused<float>>},
    {v_interp_p10_rtz_f16_f32, each<fused<float>>},
    {v_interp_p2_f16_f32, each<fused_for_half>},
    {v_interp_p2_rtz_f16_f32, each<fused_for_half>},
    {v_minmax_f32, each<max_of_min>},
    {v_minmax_f16, each<max_of_min>},
    {v_maxmin_f32, each<min_of_max>},
    {v_maxmin_f16, each<min_of_max>},
    {v_min_f32, each<minimum<float>>},
    {v_min_f16, each<minimum<float>>},
    {v_pk_min_f16, each<minimum<float>>},
    {v_min_f64, each<minimum<double>>},
    {v_max_f32, each<maximum<float>>},
    {v_max_f16, each<maximum<float>>},
    {v_pk_max_f16, each<maximum<float>>},
    {v_max_f64, each<maximum<double>>},
    {v_min3_f32, each<minimum3>},
    {v_min3_f16, each<minimum3>},
    {v_max3_f32, each<maximum3>},
    {v_max3_f16, each<maximum3>},
    {v_med3_f32, each<median>},
    {v_med3_f16, each<median>},

    {v_floor_f32, each<round_down<float>>},
    {v_floor_f16, each<round_down<float>>},
    {v_floor_f64, each<round_down<double>>},
    {v_ceil_f32, each<round_up<float>>},
    {v_ceil_f16, each<round_up<float>>},
    {v_ceil_f64, each<round_up<double>>},
    {v_trunc_f32, each<round_inward<float>>},
    {v_trunc_f16, each<round_inward<float>>},
    {v_trunc_f64, each<round_inward<double>>},
    {v_rndne_f32, each<round_even>},
    {v_rndne_f16, each<round_even>},
    {v_rndne_f64, each<round_even_double>},
    {v_fract_f32, each<fraction<float, 24>>},
    {v_fract_f16, each<fraction<float, 11>>},
    {v_fract_f64, each<fraction<double, 53>>},

    {v_rcp_f32, each<reciprocal<float>>},
    {v_rcp_iflag_f32, each<reciprocal<float>>},
    {v_rcp_f16, each<reciprocal<float>>},
    {v_rcp_f64, each<reciprocal<double>>},
    {v_sqrt_f32, each<root<float>>},
    {v_sqrt_f16, each<root<float>>},
    {v_sqrt_f64, each<root<double>>},
    {v_rsq_f32, each<reciprocal_root<float>>},
    {v_rsq_f16, each<reciprocal_root<float>>},
    {v_rsq_f64, each<reciprocal_root<double>>},
    {v_exp_f32, each<power_of_two>},
    {v_exp_f16, each<power_of_two>},
    {v_log_f32, each<logarithm>},
    {v_log_f16, each<logarithm>},
    {v_sin_f32, each<sine>},
    {v_sin_f16, each<sine>},
    {v_cos_f32, each<cosine>},
    {v_cos_f16, each<cosine>},

    {v_ldexp_f32, each<scale<float>>},
    {v_ldexp_f16, each<scale<float>>, nullptr, Sources::signed16},
    {v_ldexp_f64, each<scale<double>>},
    {v_frexp_mant_f32, each<mantissa<float>>},
    {v_frexp_mant_f16, each<mantissa<float>>},
    {v_frexp_mant_f64, each<mantissa<double>>},
    {v_frexp_exp_i32_f32, each<exponent_of<float>>},
    {v_frexp_exp_i16_f16, each<exponent_of<float>>},
    {v_frexp_exp_i32_f64, each<exponent_of<double>>},

    {v_cvt_f16_f32, each<convert<float, float>>},
    {v_cvt_f32_f16, each<convert<float, float>>},
    {v_cvt_f32_f64, each<convert<float, double>>},
    {v_cvt_f64_f32, each<convert<double, float>>},
    {v_cvt_f32_i32, each<convert<float, i32>>},
    {v_cvt_f32_u32, each<convert<float, u32>>},
    {v_cvt_f16_u16, each<convert<float, i32>>},
    {v_cvt_f16_i16, each<convert<float, i32>>, nullptr, Sources::signed16},
    {v_cvt_f64_i32, each<convert<double, i32>>},
    {v_cvt_f64_u32, each<convert<double, u32>>},
    {v_cvt_i32_f32, each<to_integer<i32, float>>, each<to_integer<i32, float>>},
    {v_cvt_u32_f32, each<to_integer<u32, float>>, each<to_integer<u32, float>>},
    {v_cvt_i16_f16, each<to_integer<int16_t, float>>, each<to_integer<int16_t, float>>},
    {v_cvt_u16_f16, each<to_integer<uint16_t, float>>, each<to_integer<uint16_t, float>>},
    {v_cvt_i32_f64, each<to_integer<i32, double>>, each<to_integer<i32, double>>},
    {v_cvt_u32_f64, each<to_integer<u32, double>>, each<to_integer<u32, double>>},
    {v_cvt_flr_i32_f32, each<floor_to_integer>},
    {v_cvt_rpi_i32_f32, each<nearest_up_to_integer>},
    {v_cvt_f32_ubyte0, each<from_byte<0>>},
    {v_cvt_f32_ubyte1, each<from_byte<1>>},
    {v_cvt_f32_ubyte2, each<from_byte<2>>},
    {v_cvt_f32_ubyte3, each<from_byte<3>>},
    {v_cvt_off_f32_i4, each<from_sixteenths>},
    {v_cvt_norm_u16_f16, each<to_unorm16>},
    {v_cvt_norm_i16_f16, each<to_snorm16>},
    {v_cvt_pknorm_u16_f32, each<pack_unorm16>},
    {v_cvt_pknorm_u16_f16, each<pack_unorm16>},
    {v_cvt_pknorm_i16_f32, each<pack_snorm16>},
    {v_cvt_pknorm_i16_f16, each<pack_snorm16>},
    {v_cvt_pkrtz_f16_f32, each<pack_toward_zero>},
    {v_cvt_pk_i16_f32, each<pack_integers<int16_t>>},
    {v_cvt_pk_u16_f32, each<pack_integers<uint16_t>>},
    {v_cvt_pk_u8_f32, each<insert_byte>},
    {v_pack_b32_f16, each<pack_halves>, nullptr, Sources::raw_halves},

    {v_cubeid_f32, each<cube_id>},
    {v_cubesc_f32, each<cube_s>},
    {v_cubetc_f32, each<cube_t>},
    {v_cubema_f32, each<cube_major>},
};

}  // namespace float_kernels
}  // namespace

std::span<const AluRow> float_rows() { return float_kernels::kRows; }

}  // namespace vkgraft::simulator
