#include "compiler/isa/cost.h"

#include <array>

namespace vkgraft::isa {

namespace {

using enum Opcode;

// What GFX11's second ALU can do.
constexpr Opcode kDoubleRate[] = {
    v_fma_f32,         v_fmac_f32,     v_fmaak_f32,    v_fmamk_f32,   v_mul_f32,        v_add_f32,
    v_sub_f32,         v_subrev_f32,   v_max_f32,      v_min_f32,     v_mul_legacy_f32, v_fma_legacy_f32,
    v_fmac_legacy_f32, v_mov_b32,      v_cndmask_b32,  v_movreld_b32, v_movrels_b32,    v_writelane_b32,
    v_fma_f16,         v_fmac_f16,     v_fmaak_f16,    v_fmamk_f16,   v_mul_f16,        v_add_f16,
    v_sub_f16,         v_subrev_f16,   v_max_f16,      v_min_f16,     v_mov_b16,        v_cndmask_b16,
    v_add_nc_u16,      v_sub_nc_u16,   v_add_nc_i16,   v_sub_nc_i16,  v_mul_lo_u16,     v_mad_u16,
    v_mad_i16,         v_max_u16,      v_min_u16,      v_max_i16,     v_min_i16,        v_not_b16,
    v_and_b16,         v_or_b16,       v_xor_b16,      v_lshlrev_b16, v_lshrrev_b16,    v_ashrrev_i16,
    v_dot2_f16_f16,    v_dot2_f32_f16, v_dot2c_f32_f16};

constexpr std::array<bool, kOpcodeCount> kHasDoubleRate = [] {
  std::array<bool, kOpcodeCount> table{};
  for (const Opcode opcode : kDoubleRate) table[static_cast<size_t>(opcode)] = true;
  return table;
}();

// v_fma_mix* needs an addend as wide as its result, and at most two different VGPRs.
bool mixes_at_double_rate(const Instruction& in) {
  const bool adds_half = (in.modifiers.opsel_hi & 4) != 0;
  if (adds_half == (in.opcode == v_fma_mix_f32)) return false;
  const Operand* s = in.sources;
  return !s[0].is_vgpr() || !s[1].is_vgpr() || !s[2].is_vgpr() || s[0] == s[1] || s[0] == s[2] || s[1] == s[2];
}

}  // namespace

bool fits_second_alu(const Instruction& instruction) {
  if (instruction.modifiers.extension != Extension::none) return false;
  if (is_mixed_precision(instruction.opcode)) return mixes_at_double_rate(instruction);
  return kHasDoubleRate[static_cast<size_t>(instruction.opcode)];
}

unsigned memory_latency(const Instruction& instruction) {
  constexpr unsigned kExport = 16;
  constexpr unsigned kLdsDirect = 13;
  constexpr unsigned kLds = 20;
  constexpr unsigned kScalarCacheHit = 30;
  constexpr unsigned kScalarCacheMiss = 200;

  switch (instruction.info().cost) {
    case CostClass::exp: return kExport;
    case CostClass::lds_direct: return kLdsDirect;
    case CostClass::lds: return kLds;
    case CostClass::vmem: return instruction.source_count != 0 ? kVectorMemoryLatency : 0;
    case CostClass::smem: {
      // Descriptors and uniforms at fixed offsets are shared by all waves, so they are taken to be cached.
      const bool is_indexed = instruction.sources[0].dwords() == 4 && instruction.sources[1].is_register();
      return is_indexed ? kScalarCacheMiss : kScalarCacheHit;
    }
    default: return 0;
  }
}

}  // namespace vkgraft::isa
