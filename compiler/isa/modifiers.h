#pragma once

#include <cstdint>

#include "compiler/isa/fields.h"

namespace vkgraft::isa {

// Every field of an instruction that is not an operand. Fields that a format lacks keep their defaults.
// In the per-source masks, bit i belongs to source i. No enum is a bit-field: GCC 12 cannot pass those in braces.
struct Modifiers {
  // Memory: bytes. SMEM has 21 signed bits (s_buffer_load: not negative), buffers 12 unsigned, global and scratch
  // 12 signed (GFX11: 13), DS 16 unsigned. With kTwoOffsets this and offset1 have 8 bits each and count elements.
  int32_t offset = 0;

  // DPP16: a value from namespace dpp. DPP8: three bits for each of eight lanes.
  uint32_t dpp : 24 = 0;
  uint32_t row_mask : 4 = 0xf;
  uint32_t bank_mask : 4 = 0xf;

  uint16_t imm = 0;  // SOPK and SOPP
  uint8_t offset1 = 0;

  // Vector ALU. In VOP3P `neg` is neg_lo, and v_fma_mix* takes `abs` in place of neg_hi. In v_dot*_iu*, `neg` marks a
  // signed source.
  uint8_t neg : 3 = 0;
  uint8_t abs : 3 = 0;
  Omod omod = Omod::none;
  // Read the high half; kOpselResult writes it. See OpcodeInfo::selectable_halves(). On GFX11 the short encodings have
  // this too, but their 16-bit operands reach only v0 to v127. A tied source has the bit of its result.
  // VOP3P: the half that feeds the low result.
  // v_permlane*: bit 0 fetches inactive lanes, bit 1 is bound_ctrl.
  uint8_t opsel : 4 = 0;
  // VOP3P: the half that feeds the high result, so a plain packed operation needs kOpselHiPacked.
  // v_fma_mix*: the source is f16, in the half that opsel picks.
  uint8_t opsel_hi : 3 = 0;
  bool clamp : 1 = false;
  uint8_t neg_hi : 3 = 0;
  // Waits that are part of a GFX11 instruction. Each maximum waits for nothing.
  uint8_t wait_vdst : 4 = Dependencies::kMaxVectorResults;  // LDSDIR: as Dependencies::va_vdst

  Extension extension = Extension::none;
  bool bound_ctrl : 1 = false;  // DPP16: a missing source lane reads zero; otherwise the result is not written
  bool fetch_inactive : 1 = false;
  bool high : 1 = false;                       // 16-bit interpolation: the attribute's high half
  uint8_t wait_exp : 3 = WaitCounts::kMaxExp;  // VINTERP: as WaitCounts::exp

  // SDWA
  Select src0_sel = Select::dword;
  Select src1_sel = Select::dword;
  uint8_t sext : 2 = 0;
  Select dst_sel = Select::dword;
  Unused dst_unused = Unused::pad;

  // Interpolation
  InterpParameter parameter = InterpParameter::p10;
  uint8_t attribute : 6 = 0;
  uint8_t channel : 2 = 0;

  // Memory
  BufferFormat format = BufferFormat::invalid;
  bool glc : 1 = false;  // on an atomic: return the old value
  bool slc : 1 = false;
  bool dlc : 1 = false;
  bool offen : 1 = false;
  bool idxen : 1 = false;
  bool tfe : 1 = false;
  bool lds : 1 = false;
  bool gds : 1 = false;

  // Images
  bool lwe : 1 = false;
  uint8_t dmask : 4 = 0;  // also the enabled channels of an export
  Dim dim = Dim::d1;
  bool unorm : 1 = false;
  bool r128 : 1 = false;
  bool a16 : 1 = false;
  bool d16 : 1 = false;

  // Exports
  bool compressed : 1 = false;
  bool done : 1 = false;
  bool valid_mask : 1 = false;
  bool row : 1 = false;  // GFX11: m0 names the row of a mesh shader's output
  ExportTarget target = ExportTarget::mrt0;

  constexpr bool operator==(const Modifiers&) const = default;
};

inline constexpr uint8_t kOpselResult = 8;
inline constexpr uint8_t kOpselHiPacked = 7;

}  // namespace vkgraft::isa
