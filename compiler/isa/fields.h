// Named values for the fields of instructions.
#pragma once

#include <cstdint>

#include "compiler/isa/chip.h"

namespace vkgraft::isa {

enum class Omod : uint8_t { none, mul2, mul4, div2 };

// An extra word after a VOP1, VOP2 or VOPC instruction. GFX11 has no SDWA, and DPP in the long encodings too.
enum class Extension : uint8_t { none, dpp16, dpp8, sdwa };

// SDWA: the part of a register that is read or written, and what becomes of the rest of the result's register.
enum class Select : uint8_t { byte0, byte1, byte2, byte3, word0, word1, dword };
enum class Unused : uint8_t { pad, sign_extend, preserve };

// Values of Modifiers::dpp. A row is 16 lanes.
namespace dpp {
constexpr uint32_t quad_perm(unsigned a, unsigned b, unsigned c, unsigned d) { return a | b << 2 | c << 4 | d << 6; }
constexpr uint32_t row_shl(unsigned lanes) { return 0x100 | lanes; }
constexpr uint32_t row_shr(unsigned lanes) { return 0x110 | lanes; }
constexpr uint32_t row_ror(unsigned lanes) { return 0x120 | lanes; }
inline constexpr uint32_t kRowMirror = 0x140;
inline constexpr uint32_t kRowHalfMirror = 0x141;
constexpr uint32_t row_share(unsigned lane) { return 0x150 | lane; }
constexpr uint32_t row_xmask(unsigned mask) { return 0x160 | mask; }
}  // namespace dpp

// Offsets of ds_swizzle_b32.
namespace swizzle {
constexpr int32_t quad_perm(unsigned a, unsigned b, unsigned c, unsigned d) {
  return static_cast<int32_t>(0x8000 | dpp::quad_perm(a, b, c, d));
}
// Within 32 lanes, reads lane ((self & and_mask) | or_mask) ^ xor_mask.
constexpr int32_t bit_masks(unsigned and_mask, unsigned or_mask, unsigned xor_mask) {
  return static_cast<int32_t>(and_mask | or_mask << 5 | xor_mask << 10);
}
}  // namespace swizzle

enum class Dim : uint8_t { d1, d2, d3, cube, d1_array, d2_array, d2_msaa, d2_msaa_array };

// What v_interp_mov_f32 reads: the second or third vertex minus the first, or the first.
enum class InterpParameter : uint8_t { p10, p20, p0 };

// GFX11 has no `null` and no parameters. Only it has the two dual-source targets.
enum class ExportTarget : uint8_t {
  mrt0 = 0,
  mrtz = 8,
  null = 9,
  pos0 = 12,
  prim = 20,
  dual_source0 = 21,
  dual_source1 = 22,
  param0 = 32
};
constexpr ExportTarget operator+(ExportTarget first, unsigned index) {
  return static_cast<ExportTarget>(static_cast<unsigned>(first) + index);
}
constexpr bool is_position(ExportTarget t) { return t >= ExportTarget::pos0 && t < ExportTarget::prim; }
constexpr bool is_parameter(ExportTarget t) { return t >= ExportTarget::param0; }

// The immediate of s_sendmsg and s_sendmsg_rtn.
enum class Message : uint16_t {
  interrupt = 1,
  gs = 2,             // GFX10.3
  gs_done = 3,        // GFX10.3
  dealloc_vgprs = 3,  // GFX11
  ordered_ps_done = 7,
  gs_alloc_req = 9,
  get_realtime = 131,  // GFX11
};

enum class HardwareRegister : uint8_t {
  mode = 1,
  status = 2,
  trap_status = 3,
  gpr_alloc = 5,
  lds_alloc = 6,
  ib_status = 7,
  flat_scratch_lo = 20,
  flat_scratch_hi = 21,
  hw_id1 = 23,
  hw_id2 = 24,
  pops_packer = 25,
  shader_cycles = 29,
};
// The immediate of s_getreg_b32 and s_setreg_b32.
constexpr uint16_t hwreg(HardwareRegister reg, unsigned first_bit = 0, unsigned bits = 32) {
  return static_cast<uint16_t>(static_cast<unsigned>(reg) | first_bit << 6 | (bits - 1) << 11);
}

// The immediate of s_waitcnt: how many operations may stay outstanding. A counter's maximum waits for nothing.
struct WaitCounts {
  static constexpr uint8_t kMaxVm = 63;
  static constexpr uint8_t kMaxExp = 7;
  static constexpr uint8_t kMaxLgkm = 63;
  static constexpr uint8_t kMaxVs = 63;  // of s_waitcnt_vscnt

  uint8_t vm = kMaxVm;
  uint8_t exp = kMaxExp;
  uint8_t lgkm = kMaxLgkm;

  constexpr uint16_t pack() const { return static_cast<uint16_t>((vm & 0xf) | exp << 4 | lgkm << 8 | (vm >> 4) << 14); }
  static constexpr WaitCounts unpack(uint16_t imm) {
    return {static_cast<uint8_t>((imm & 0xf) | (imm >> 14) << 4), static_cast<uint8_t>(imm >> 4 & kMaxExp),
            static_cast<uint8_t>(imm >> 8 & kMaxLgkm)};
  }
  constexpr bool operator==(const WaitCounts&) const = default;
};

// The immediate of s_waitcnt_depctr: how many ALU results and operand reads may stay outstanding, under the hardware's
// names. A field's maximum waits for nothing.
struct Dependencies {
  static constexpr uint8_t kMaxVectorResults = 15;

  uint8_t va_vdst = kMaxVectorResults;  // vector ALU instructions that write a VGPR
  uint8_t va_sdst = 7;                  // those that write an SGPR
  uint8_t va_ssrc = 1;                  // those that read an SGPR
  uint8_t vm_vsrc = 7;                  // memory instructions that have yet to read their VGPRs
  uint8_t va_vcc = 1;                   // vector ALU instructions that write vcc
  uint8_t sa_sdst = 1;                  // scalar ALU instructions that write an SGPR

  constexpr uint16_t pack() const {
    constexpr unsigned kOtherBits = 0xe0;
    return static_cast<uint16_t>(va_vdst << 12 | va_sdst << 9 | va_ssrc << 8 | kOtherBits | vm_vsrc << 2 | va_vcc << 1 |
                                 sa_sdst);
  }
  static constexpr Dependencies unpack(uint16_t imm) {
    const auto field = [imm](unsigned first, unsigned mask) { return static_cast<uint8_t>(imm >> first & mask); };
    return {field(12, 15), field(9, 7), field(8, 1), field(2, 7), field(1, 1), field(0, 1)};
  }
  constexpr bool operator==(const Dependencies&) const = default;
};

// What s_delay_alu makes an instruction wait for: the result of the vector ALU or transcendental instruction that many
// back, or that many cycles after a scalar one. It is a hint, without which a stalled wave holds up the others.
enum class AluDelay : uint8_t {
  none,
  valu1,
  valu2,
  valu3,
  valu4,
  trans1,
  trans2,
  trans3,
  accumulate,
  salu1,
  salu2,
  salu3
};
inline constexpr unsigned kMaxDelaySkip = 5;
// `first` is for the next instruction, and `second` for the one `skip` after that.
constexpr uint16_t alu_delays(AluDelay first, unsigned skip = 0, AluDelay second = AluDelay::none) {
  return static_cast<uint16_t>(static_cast<unsigned>(first) | skip << 4 | static_cast<unsigned>(second) << 7);
}

// The format of a typed buffer access or descriptor, by its GFX10.3 code. Each layout has its number formats in a run.
enum class BufferFormat : uint8_t {
  invalid = 0,
  x8_unorm = 1,
  x8_snorm,
  x8_uscaled,
  x8_sscaled,
  x8_uint,
  x8_sint,
  x16_unorm = 7,
  x16_snorm,
  x16_uscaled,
  x16_sscaled,
  x16_uint,
  x16_sint,
  x16_float,
  x8y8_unorm = 14,
  x8y8_snorm,
  x8y8_uscaled,
  x8y8_sscaled,
  x8y8_uint,
  x8y8_sint,
  x32_uint = 20,
  x32_sint,
  x32_float,
  x16y16_unorm = 23,
  x16y16_snorm,
  x16y16_uscaled,
  x16y16_sscaled,
  x16y16_uint,
  x16y16_sint,
  x16y16_float,
  x11y11z10_float = 36,
  x10y11z11_float = 43,
  x2y10z10w10_unorm = 44,
  x2y10z10w10_snorm,
  x2y10z10w10_uscaled,
  x2y10z10w10_sscaled,
  x2y10z10w10_uint,
  x2y10z10w10_sint,
  x10y10z10w2_unorm = 50,
  x10y10z10w2_snorm,
  x10y10z10w2_uscaled,
  x10y10z10w2_sscaled,
  x10y10z10w2_uint,
  x10y10z10w2_sint,
  x8y8z8w8_unorm = 56,
  x8y8z8w8_snorm,
  x8y8z8w8_uscaled,
  x8y8z8w8_sscaled,
  x8y8z8w8_uint,
  x8y8z8w8_sint,
  x32y32_uint = 62,
  x32y32_sint,
  x32y32_float,
  x16y16z16w16_unorm = 65,
  x16y16z16w16_snorm,
  x16y16z16w16_uscaled,
  x16y16z16w16_sscaled,
  x16y16z16w16_uint,
  x16y16z16w16_sint,
  x16y16z16w16_float,
  x32y32z32_uint = 72,
  x32y32z32_sint,
  x32y32z32_float,
  x32y32z32w32_uint = 75,
  x32y32z32w32_sint,
  x32y32z32w32_float,
};

// To and from the code in a generation's descriptors and instructions. What the generation lacks is invalid, code 0.
unsigned buffer_format_code(BufferFormat format, Generation generation);
BufferFormat find_buffer_format(unsigned code, Generation generation);

}  // namespace vkgraft::isa
