// Opcodes and their fixed properties. The rows are in table/*.def.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "compiler/isa/chip.h"

namespace vkgraft::isa {

enum class Opcode : uint16_t {
  invalid,
#define OP(name, ...) name,
#include "compiler/isa/table/rows.def"
#undef OP
  count,
};
inline constexpr size_t kOpcodeCount = static_cast<size_t>(Opcode::count);

// Encoding families. The predicates below rely on the order.
enum class Format : uint8_t {
  none,
  sop1,
  sop2,
  sopk,
  sopc,
  sopp,
  smem,
  vop1,
  vop2,
  vopc,
  vop3,
  vop3p,
  vopd,  // no row's own format: see dual.h
  vinterp,
  vintrp,
  ldsdir,
  ds,
  mubuf,
  mtbuf,
  mimg,
  global,
  scratch,
  exp,
};
inline constexpr size_t kFormatCount = static_cast<size_t>(Format::exp) + 1;

constexpr bool is_salu(Format f) { return f >= Format::sop1 && f <= Format::sopc; }
constexpr bool is_valu(Format f) { return f >= Format::vop1 && f <= Format::vintrp; }
constexpr bool is_vmem(Format f) { return f >= Format::mubuf && f <= Format::scratch; }
// Works lane by lane, under exec.
constexpr bool is_vector(Format f) { return f >= Format::vop1; }

// What an operand holds. `b` is bits or an integer, and `i64` an integer that sign-extends a literal. `mask` has one
// bit per lane. The size of `any` depends on the modifiers.
enum class Type : uint8_t { none, b16, f16, b32, f32, pk_b16, pk_f16, b64, i64, f64, b96, b128, b256, b512, mask, any };

constexpr bool is_float(Type t) { return t == Type::f16 || t == Type::f32 || t == Type::f64 || t == Type::pk_f16; }
constexpr bool is_16_bit(Type t) { return t == Type::b16 || t == Type::f16; }
constexpr bool is_packed(Type t) { return t == Type::pk_b16 || t == Type::pk_f16; }
constexpr bool is_64_bit(Type t) { return t >= Type::b64 && t <= Type::f64; }

// Registers that a value of the type takes; 0 for `any`.
constexpr unsigned dwords(Type type, unsigned wave_size) {
  constexpr uint8_t kDwords[] = {0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4, 8, 16, 0, 0};
  return type == Type::mask ? wave_size / 32 : kDwords[static_cast<size_t>(type)];
}

// Where an operand may be. `scalar` includes constants in the ALU formats and for a buffer's scalar offset.
enum class Bank : uint8_t { scalar, vector, either };

struct OperandInfo {
  Type type = Type::none;
  Bank bank = Bank::either;
};

enum class CostClass : uint8_t {
  valu,
  valu_64,
  valu_quarter,
  valu_trans,
  valu_double,
  valu_double_trans,
  salu,
  smem,
  vmem,
  lds,
  lds_direct,
  exp,
  branch,
  message,
  barrier,
  wait,
  other,
};

enum Flag : uint32_t {
  // Registers used without being operands. Vector formats all read exec.
  kReadsScc = 1U << 0,
  kWritesScc = 1U << 1,
  kReadsVcc = 1U << 2,
  kReadsExec = 1U << 3,
  kWritesExec = 1U << 4,
  kReadsM0 = 1U << 5,

  kBranch = 1U << 6,      // to a relative target
  kEndsFlow = 1U << 7,    // never goes on to the next instruction
  kSideEffect = 1U << 8,  // does something that neither operands nor other flags show
  kLoad = 1U << 9,
  kStore = 1U << 10,
  kAtomic = 1U << 11,
  kSampler = 1U << 12,
  kGather = 1U << 13,       // returns four texels of the one channel in dmask
  kDerivatives = 1U << 14,  // takes differences across the quad
  kCrossLane = 1U << 15,
  kInterpolates = 1U << 16,  // reads an attribute from LDS
  kTwoOffsets = 1U << 17,

  // Accepted modifiers. Rows give only those that do not follow from the format and the signature. The decoder reads
  // a few more, which the hardware takes but LLVM cannot confirm: see docs/hardware.md.
  kClamp = 1U << 18,
  kOmod = 1U << 19,
  kOpsel = 1U << 20,
  kDpp = 1U << 21,
  kSdwa = 1U << 22,
  kSignModifiers = 1U << 23,  // neg and abs, on the sources in OpcodeInfo::sign_sources
  kNoVop3 = 1U << 24,
  kOneEncoding = 1U << 25,  // no VOP3 twin, DPP or SDWA
  kNoDpp = 1U << 26,
  kNoOutputModifiers = 1U << 27,
  kDppOnGfx11 = 1U << 28,  // where the long encodings and comparisons have DPP too; kDpp and kSdwa are for GFX10.3

  // How an LDS instruction's sources lie in its fields.
  kNoAddress = 1U << 29,
  kComparesFirst = 1U << 30,  // the comparand, then the new value; GFX11 encodes them the other way round
};

inline constexpr uint8_t kNotTied = 0xff;
inline constexpr uint16_t kAbsent = 0xffff;

struct OpcodeInfo {
  uint32_t flags = 0;
  // The opcode field in `format` on GFX10.3, where related operations have related numbers, and on GFX11.
  uint16_t number = 0;
  uint16_t gfx11_number = 0;
  Opcode commuted = Opcode::invalid;  // the same result with sources 0 and 1 swapped
  Opcode inverse = Opcode::invalid;   // the opposite comparison or branch
  Format format = Format::none;       // the shortest encoding
  CostClass cost = CostClass::other;
  uint8_t definition_count = 0;
  uint8_t source_count = 0;
  uint8_t tied_source = kNotTied;  // the source that shares the registers of definition 0
  uint8_t sign_sources = 0;        // bit i: source i takes neg and abs (VINTERP: neg only)
  uint8_t half_operands = 0;       // the operands of 16 bits, as bits of Modifiers::opsel; none in VOP3P
  OperandInfo definitions[2];
  OperandInfo sources[4];

  // Whether any of the flags is set.
  constexpr bool has(uint32_t mask) const { return (flags & mask) != 0; }
  constexpr uint16_t number_on(Generation g) const { return g == Generation::gfx11 ? gfx11_number : number; }
  constexpr bool exists_on(Generation g) const { return number_on(g) != kAbsent; }
  constexpr bool takes_dpp(Generation g) const { return has(g == Generation::gfx11 ? kDppOnGfx11 : kDpp); }
  constexpr bool takes_sdwa(Generation g) const { return g == Generation::gfx10_3 && has(kSdwa); }
  // The operands that Modifiers::opsel can put in the high half of their register.
  constexpr uint8_t selectable_halves(Generation g) const {
    return g == Generation::gfx11 || has(kOpsel) ? half_operands : 0;
  }
};

struct OpcodeTable {
  OpcodeInfo rows[kOpcodeCount];
};
extern const OpcodeTable kOpcodeTable;

inline const OpcodeInfo& info(Opcode opcode) { return kOpcodeTable.rows[static_cast<size_t>(opcode)]; }

// The enumerator's name, and what the generation's assembler calls it.
std::string_view name(Opcode opcode);
std::string_view mnemonic(Opcode opcode, Generation generation);

// The opcode with this number in a format; in `vop3` also the VOP1, VOP2 and VOPC ones. `invalid` if there is none.
Opcode find_opcode(Format format, unsigned number, Generation generation);

// For arithmetic on OpcodeInfo::number.
inline Opcode find_opcode(Format format, unsigned number) { return find_opcode(format, number, Generation::gfx10_3); }

// The opcode field of a VOP1, VOP2, VOPC or VOP3 instruction in the VOP3 encoding.
constexpr unsigned vop3_number(const OpcodeInfo& row, Generation generation) {
  return row.number_on(generation) + (row.format == Format::vop1 ? 0x180 : row.format == Format::vop2 ? 0x100 : 0);
}

}  // namespace vkgraft::isa
