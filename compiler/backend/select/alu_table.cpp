#include "compiler/backend/select/alu_table.h"

#include <array>

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using enum AluRow::Trait;
using ir::Op;

constexpr isa::Opcode no = invalid;

// clang-format off
constexpr AluRow kRows[] = {
  // op            traits     vector32         vector16        vector64        packed            scalar32      scalar64
  {Op::iadd,       low_bits,  v_add_nc_u32,    v_add_nc_u16,   no,             v_pk_add_u16,     s_add_i32},
  {Op::isub,       low_bits,  v_sub_nc_u32,    v_sub_nc_u16,   no,             v_pk_sub_u16,     s_sub_i32},
  {Op::imul,       low_bits,  v_mul_lo_u32,    v_mul_lo_u16,   no,             v_pk_mul_lo_u16,  s_mul_i32},
  {Op::umul_high,  plain,     v_mul_hi_u32,    no,             no,             no,               s_mul_hi_u32},
  {Op::imul_high,  plain,     v_mul_hi_i32,    no,             no,             no,               s_mul_hi_i32},
  {Op::umul24,     plain,     v_mul_u32_u24,   no,             no,             no,               s_mul_i32},
  {Op::imul24,     plain,     v_mul_i32_i24,   no,             no,             no,               s_mul_i32},
  {Op::iabs,       plain,     no,              no,             no,             no,               s_abs_i32},
  {Op::imin,       plain,     v_min_i32,       v_min_i16,      no,             v_pk_min_i16,     s_min_i32},
  {Op::imax,       plain,     v_max_i32,       v_max_i16,      no,             v_pk_max_i16,     s_max_i32},
  {Op::umin,       plain,     v_min_u32,       v_min_u16,      no,             v_pk_min_u16,     s_min_u32},
  {Op::umax,       plain,     v_max_u32,       v_max_u16,      no,             v_pk_max_u16,     s_max_u32},
  {Op::uadd_sat,   saturates, v_add_nc_u32,    v_add_nc_u16,   no,             v_pk_add_u16},
  {Op::usub_sat,   saturates, v_sub_nc_u32,    v_sub_nc_u16,   no,             v_pk_sub_u16},
  {Op::iadd_sat,   saturates, v_add_nc_i32,    v_add_nc_i16,   no,             v_pk_add_i16},
  {Op::bit_and,    bitwise,   v_and_b32,       v_and_b32,      no,             v_and_b32,        s_and_b32,    s_and_b64},
  {Op::bit_or,     bitwise,   v_or_b32,        v_or_b32,       no,             v_or_b32,         s_or_b32,     s_or_b64},
  {Op::bit_xor,    bitwise,   v_xor_b32,       v_xor_b32,      no,             v_xor_b32,        s_xor_b32,    s_xor_b64},
  {Op::bit_not,    bitwise,   v_not_b32,       v_not_b32,      no,             v_not_b32,        s_not_b32,    s_not_b64},
  {Op::shl,        reversed,  v_lshlrev_b32,   v_lshlrev_b16,  v_lshlrev_b64,  v_pk_lshlrev_b16, s_lshl_b32,   s_lshl_b64},
  {Op::lshr,       reversed,  v_lshrrev_b32,   v_lshrrev_b16,  v_lshrrev_b64,  v_pk_lshrrev_b16, s_lshr_b32,   s_lshr_b64},
  {Op::ashr,       reversed,  v_ashrrev_i32,   v_ashrrev_i16,  v_ashrrev_i64,  v_pk_ashrrev_i16, s_ashr_i32,   s_ashr_i64},
  {Op::ubfe,       plain,     v_bfe_u32},
  {Op::sbfe,       plain,     v_bfe_i32},
  {Op::bit_select, plain,     v_bfi_b32},
  {Op::bit_reverse, plain,    v_bfrev_b32,     no,             no,             no,               s_brev_b32},
  {Op::bit_count,  plain,     no,              no,             no,             no,               s_bcnt1_i32_b32, s_bcnt1_i32_b64},
  {Op::find_lsb,   plain,     v_ffbl_b32,      no,             no,             no,               s_ff1_i32_b32, s_ff1_i32_b64},
  {Op::udot4,      plain,     v_dot4_u32_u8},
  {Op::sdot4,      plain,     v_dot4_i32_i8},
  {Op::udot2,      plain,     v_dot2_u32_u16,  no,             no,             v_dot2_u32_u16},
  {Op::sdot2,      plain,     v_dot2_i32_i16,  no,             no,             v_dot2_i32_i16},

  {Op::ieq,        plain,     v_cmp_eq_u32,    v_cmp_eq_u16,   v_cmp_eq_u64,   v_cmp_eq_u32,     s_cmp_eq_u32, s_cmp_eq_u64},
  {Op::ine,        plain,     v_cmp_ne_u32,    v_cmp_ne_u16,   v_cmp_ne_u64,   v_cmp_ne_u32,     s_cmp_lg_u32, s_cmp_lg_u64},
  {Op::ilt,        plain,     v_cmp_lt_i32,    v_cmp_lt_i16,   v_cmp_lt_i64,   no,               s_cmp_lt_i32},
  {Op::ige,        plain,     v_cmp_ge_i32,    v_cmp_ge_i16,   v_cmp_ge_i64,   no,               s_cmp_ge_i32},
  {Op::ult,        plain,     v_cmp_lt_u32,    v_cmp_lt_u16,   v_cmp_lt_u64,   no,               s_cmp_lt_u32},
  {Op::uge,        plain,     v_cmp_ge_u32,    v_cmp_ge_u16,   v_cmp_ge_u64,   no,               s_cmp_ge_u32},
  {Op::feq,        plain,     v_cmp_eq_f32,    v_cmp_eq_f16,   v_cmp_eq_f64},
  {Op::flt,        plain,     v_cmp_lt_f32,    v_cmp_lt_f16,   v_cmp_lt_f64},
  {Op::fge,        plain,     v_cmp_ge_f32,    v_cmp_ge_f16,   v_cmp_ge_f64},
  {Op::flg,        plain,     v_cmp_lg_f32,    v_cmp_lg_f16,   v_cmp_lg_f64},
  {Op::fordered,   plain,     v_cmp_o_f32,     v_cmp_o_f16,    v_cmp_o_f64},

  {Op::fadd,       plain,     v_add_f32,       v_add_f16,      v_add_f64,      v_pk_add_f16},
  {Op::fmul,       plain,     v_mul_f32,       v_mul_f16,      v_mul_f64,      v_pk_mul_f16},
  {Op::fmul_legacy, plain,    v_mul_legacy_f32},
  {Op::ffma_legacy, plain,    v_fma_legacy_f32},
  {Op::ffma,       plain,     v_fma_f32,       v_fma_f16,      v_fma_f64,      v_pk_fma_f16},
  {Op::fmin,       plain,     v_min_f32,       v_min_f16,      v_min_f64,      v_pk_min_f16},
  {Op::fmax,       plain,     v_max_f32,       v_max_f16,      v_max_f64,      v_pk_max_f16},
  {Op::frcp,       plain,     v_rcp_f32,       v_rcp_f16,      v_rcp_f64},
  {Op::frsq,       plain,     v_rsq_f32,       v_rsq_f16,      v_rsq_f64},
  {Op::fsqrt,      plain,     v_sqrt_f32,      v_sqrt_f16,     v_sqrt_f64},
  {Op::fexp2,      plain,     v_exp_f32,       v_exp_f16},
  {Op::flog2,      plain,     v_log_f32,       v_log_f16},
  {Op::fsin_turns, plain,     v_sin_f32,       v_sin_f16},
  {Op::fcos_turns, plain,     v_cos_f32,       v_cos_f16},
  {Op::ffloor,     plain,     v_floor_f32,     v_floor_f16,    v_floor_f64},
  {Op::fceil,      plain,     v_ceil_f32,      v_ceil_f16,     v_ceil_f64},
  {Op::ftrunc,     plain,     v_trunc_f32,     v_trunc_f16,    v_trunc_f64},
  {Op::fround_even, plain,    v_rndne_f32,     v_rndne_f16,    v_rndne_f64},
  {Op::ffract,     plain,     v_fract_f32,     v_fract_f16,    v_fract_f64},
  {Op::fldexp,     plain,     v_ldexp_f32,     v_ldexp_f16,    v_ldexp_f64},
  {Op::frexp_mant, plain,     v_frexp_mant_f32, v_frexp_mant_f16, v_frexp_mant_f64},
  {Op::frexp_exp,  plain,     v_frexp_exp_i32_f32, v_frexp_exp_i16_f16, v_frexp_exp_i32_f64},
  {Op::pack_half_rtz, plain,  v_cvt_pkrtz_f16_f32},
  {Op::f2i,        plain,     v_cvt_i32_f32,   v_cvt_i16_f16,  v_cvt_i32_f64},
  {Op::f2u,        plain,     v_cvt_u32_f32,   v_cvt_u16_f16,  v_cvt_u32_f64},
};
// clang-format on

constexpr std::array<AluRow, ir::kOpCount> index_rows() {
  std::array<AluRow, ir::kOpCount> rows{};
  for (const AluRow& row : kRows) rows[static_cast<unsigned>(row.op)] = row;
  return rows;
}

constexpr std::array<AluRow, ir::kOpCount> kRowsByOp = index_rows();

}  // namespace

isa::Opcode AluRow::vector(ir::Type type) const {
  switch (type) {
    case ir::Type::b16: return vector16;
    case ir::Type::b32: return vector32;
    case ir::Type::b64: return vector64;
    case ir::Type::b16x2: return packed;
    default: return invalid;
  }
}

isa::Opcode AluRow::scalar(ir::Type type) const {
  switch (type) {
    case ir::Type::b16: return is(low_bits) || is(bitwise) ? scalar32 : invalid;
    case ir::Type::b32: return scalar32;
    case ir::Type::b64: return scalar64;
    case ir::Type::b16x2: return is(bitwise) ? scalar32 : invalid;
    default: return invalid;
  }
}

const AluRow& alu_row(ir::Op op) { return kRowsByOp[static_cast<unsigned>(op)]; }

}  // namespace vkgraft::backend
