// Where the fields of each format lie in an instruction's first two words. Shared by encoder and decoder.
#pragma once

#include <cstdint>

#include "compiler/isa/operand.h"

namespace vkgraft::isa::layout {

struct Field {
  unsigned first;
  unsigned width;

  constexpr uint64_t mask() const { return (uint64_t{1} << width) - 1; }
  constexpr uint32_t get(uint64_t bits) const { return static_cast<uint32_t>(bits >> first & mask()); }
  constexpr int32_t get_signed(uint64_t bits) const {
    return static_cast<int32_t>(get(bits) << (32 - width)) >> (32 - width);
  }
  template <typename T>
  constexpr uint64_t put(T value) const {
    return (static_cast<uint64_t>(value) & mask()) << first;
  }
};

// A field that GFX11 has elsewhere. One that a generation lacks has no width there.
struct MovedField {
  Field on[kGenerationCount];

  constexpr Field operator[](Generation generation) const { return on[static_cast<size_t>(generation)]; }
};
constexpr MovedField moved(Field gfx10_3, Field gfx11) { return {{gfx10_3, gfx11}}; }
inline constexpr Field kNoField{0, 0};

// GFX11 swaps the codes of m0 and null. This translates either way.
constexpr unsigned translate_operand(unsigned reg_code, Generation generation) {
  return generation == Generation::gfx11 && (reg_code | 1) == code(Reg::null) ? reg_code ^ 1 : reg_code;
}

struct FormatLayout {
  uint32_t mark;       // the fixed bits of the first word
  uint32_t mark_mask;  // which bits those are
  uint8_t words;       // without a literal, an extension or further addresses
  Field opcode;
  Field opcode_top = kNoField;  // a last opcode bit that lies elsewhere
};

// A format that no word matches.
inline constexpr FormatLayout kNoFormat{1, 0, 1, kNoField};

constexpr FormatLayout describe(Format format, Generation generation) {
  const auto pick = [generation](FormatLayout gfx10_3, FormatLayout gfx11) {
    return generation == Generation::gfx11 ? gfx11 : gfx10_3;
  };
  switch (format) {
    case Format::sop1: return {0xbe800000, 0xff800000, 1, {8, 8}};
    case Format::sop2: return {0x80000000, 0xc0000000, 1, {23, 7}};
    case Format::sopk: return {0xb0000000, 0xf0000000, 1, {23, 5}};
    case Format::sopc: return {0xbf000000, 0xff800000, 1, {16, 7}};
    case Format::sopp: return {0xbf800000, 0xff800000, 1, {16, 7}};
    case Format::smem: return {0xf4000000, 0xfc000000, 2, {18, 8}};
    case Format::vop1: return {0x7e000000, 0xfe000000, 1, {9, 8}};
    case Format::vop2: return {0x00000000, 0x80000000, 1, {25, 6}};
    case Format::vopc: return {0x7c000000, 0xfe000000, 1, {17, 8}};
    case Format::vop3: return {0xd4000000, 0xfc000000, 2, {16, 10}};
    case Format::vop3p: return {0xcc000000, 0xff800000, 2, {16, 7}};
    case Format::vopd: return pick(kNoFormat, {0xc8000000, 0xfc000000, 2, kNoField});
    case Format::vinterp: return pick(kNoFormat, {0xcd000000, 0xff800000, 2, {16, 7}});
    case Format::vintrp: return pick({0xc8000000, 0xfc000000, 1, {16, 2}}, kNoFormat);
    case Format::ldsdir: return pick(kNoFormat, {0xce000000, 0xff000000, 1, {20, 2}});
    case Format::ds: return {0xd8000000, 0xfc000000, 2, {18, 8}};
    case Format::mubuf: return {0xe0000000, 0xfc000000, 2, {18, 8}};
    case Format::mtbuf:
      return pick({0xe8000000, 0xfc000000, 2, {16, 3}, {53, 1}}, {0xe8000000, 0xfc000000, 2, {15, 4}});
    case Format::mimg: return pick({0xf0000000, 0xfc000000, 2, {18, 7}, {0, 1}}, {0xf0000000, 0xfc000000, 2, {18, 8}});
    case Format::global: return pick({0xdc008000, 0xfc00c000, 2, {18, 7}}, {0xdc020000, 0xfc030000, 2, {18, 7}});
    case Format::scratch: return pick({0xdc004000, 0xfc00c000, 2, {18, 7}}, {0xdc010000, 0xfc030000, 2, {18, 7}});
    case Format::exp: return {0xf8000000, 0xfc000000, 2, kNoField};
    case Format::none: break;
  }
  return kNoFormat;
}

struct FormatTable {
  FormatLayout rows[kGenerationCount][kFormatCount];
};

inline constexpr FormatTable kFormats = [] {
  FormatTable table{};
  for (unsigned generation = 0; generation < kGenerationCount; ++generation) {
    for (size_t format = 0; format < kFormatCount; ++format) {
      table.rows[generation][format] = describe(static_cast<Format>(format), static_cast<Generation>(generation));
    }
  }
  return table;
}();

constexpr const FormatLayout& of(Format format, Generation generation) {
  return kFormats.rows[static_cast<size_t>(generation)][static_cast<size_t>(format)];
}

namespace salu {
inline constexpr Field kSources[] = {{0, 8}, {8, 8}};
inline constexpr Field kResult{16, 7}, kImm{0, 16};
}  // namespace salu

namespace gfx11_waitcnt {
inline constexpr Field kExp{0, 3}, kLgkm{4, 6}, kVm{10, 6};
}

namespace smem {
inline constexpr Field kBasePair{0, 6}, kData{6, 7}, kOffset{32, 21}, kOffsetRegister{57, 7};
inline constexpr MovedField kDlc = moved({14, 1}, {13, 1}), kGlc = moved({16, 1}, {14, 1});
}  // namespace smem

// VOP1, VOP2 and VOPC. Special codes in the first source announce an extension, which holds the real one.
namespace vop {
inline constexpr Field kSource0{0, 9}, kSource1{9, 8}, kResult{17, 8}, kExtensionSource0{32, 8};
inline constexpr uint32_t kDpp8Mark = 0xe9, kDpp8InactiveMark = 0xea, kSdwaMark = 0xf9, kDpp16Mark = 0xfa;
// On GFX11, the top bit of a 16-bit operand's VGPR number picks the half.
inline constexpr uint32_t kHighHalf = 0x80;
}  // namespace vop

// As the second word. A long encoding has it third, and keeps its own neg and abs.
namespace dpp {
inline constexpr Field kControl{40, 9}, kFetchInactive{50, 1}, kBoundCtrl{51, 1}, kBankMask{56, 4}, kRowMask{60, 4};
inline constexpr Field kNeg[] = {{52, 1}, {54, 1}}, kAbs[] = {{53, 1}, {55, 1}};
inline constexpr Field kLanes{40, 24};
}  // namespace dpp

namespace sdwa {
inline constexpr Field kResultSelect{40, 3}, kUnused{43, 2}, kClampBit{45, 1}, kOmodBits{46, 2};
inline constexpr Field kMask{40, 7}, kHasMask{47, 1};
inline constexpr Field kSelect[] = {{48, 3}, {56, 3}}, kSext[] = {{51, 1}, {59, 1}}, kIsScalar[] = {{55, 1}, {63, 1}};
inline constexpr Field kNeg[] = {{52, 1}, {60, 1}}, kAbs[] = {{53, 1}, {61, 1}};
}  // namespace sdwa

// Also VOP3P and VINTERP. A carry takes the place of abs and opsel, and an attribute that of the first source.
namespace vop3 {
inline constexpr Field kResult{0, 8}, kAbs{8, 3}, kOpselBits{11, 4}, kCarry{8, 7}, kClampBit{15, 1}, kOmodBits{59, 2},
    kNeg{61, 3};
inline constexpr Field kSources[] = {{32, 9}, {41, 9}, {50, 9}};
inline constexpr Field kAttribute{32, 6}, kChannel{38, 2}, kHigh{40, 1};
inline constexpr Field kOpselLo{11, 3}, kOpselHi01{59, 2}, kOpselHi2{14, 1};
inline constexpr Field kWaitExp{8, 3};
}  // namespace vop3

// By half. The second result's lowest bit is the opposite of the first's.
namespace vopd {
inline constexpr Field kOpcodes[] = {{22, 4}, {17, 5}}, kSources0[] = {{0, 9}, {32, 9}},
                       kSources1[] = {{9, 8}, {41, 8}};
inline constexpr Field kFirstResult{56, 8}, kSecondResultPair{49, 7};
}  // namespace vopd

namespace ldsdir {
inline constexpr Field kResult{0, 8}, kChannel{8, 2}, kAttribute{10, 6}, kWaitVdst{16, 4};
}

namespace vintrp {
inline constexpr Field kSource{0, 8}, kChannel{8, 2}, kAttribute{10, 6}, kResult{18, 8};
}

namespace ds {
inline constexpr Field kOffset{0, 16}, kOffset0{0, 8}, kOffset1{8, 8}, kGds{17, 1}, kResult{56, 8};
inline constexpr Field kSources[] = {{32, 8}, {40, 8}, {48, 8}};
}  // namespace ds

namespace buffer {
inline constexpr Field kOffset{0, 12}, kGlc{14, 1}, kFormat{19, 7}, kAddress{32, 8}, kData{40, 8}, kResourceQuad{48, 5};
inline constexpr Field kScalarOffset{56, 8};
inline constexpr MovedField kOffen = moved({12, 1}, {54, 1}), kIdxen = moved({13, 1}, {55, 1});
inline constexpr MovedField kDlc = moved({15, 1}, {13, 1}), kSlc = moved({54, 1}, {12, 1});
inline constexpr MovedField kLds = moved({16, 1}, kNoField), kTfe = moved({55, 1}, {53, 1});
}  // namespace buffer

namespace image {
inline constexpr Field kDmask{8, 4}, kR128{15, 1}, kAddress{32, 8}, kData{40, 8}, kResourceQuad{48, 5};
inline constexpr MovedField kExtraWords = moved({1, 2}, {0, 1}), kDim = moved({3, 3}, {2, 3});
inline constexpr MovedField kDlc = moved({7, 1}, {13, 1}), kGlc = moved({13, 1}, {14, 1});
inline constexpr MovedField kSlc = moved({25, 1}, {12, 1}), kUnorm = moved({12, 1}, {7, 1});
inline constexpr MovedField kTfe = moved({16, 1}, {53, 1}), kLwe = moved({17, 1}, {54, 1});
inline constexpr MovedField kA16 = moved({62, 1}, {16, 1}), kD16 = moved({63, 1}, {17, 1});
inline constexpr MovedField kSamplerQuad = moved({53, 5}, {58, 5});
}  // namespace image

// Global and scratch. A base of `null` is off. Scratch says that it has no address with a bit on GFX11; on GFX10.3 it
// has none beside a base, or with a special code for the base.
namespace flat {
inline constexpr Field kAddress{32, 8}, kData{40, 8}, kBase{48, 7}, kResult{56, 8};
inline constexpr MovedField kOffset = moved({0, 12}, {0, 13}), kDlc = moved({12, 1}, {13, 1});
inline constexpr MovedField kGlc = moved({16, 1}, {14, 1}), kSlc = moved({17, 1}, {15, 1});
inline constexpr MovedField kLds = moved({13, 1}, kNoField), kHasScratchAddress = moved(kNoField, {55, 1});
inline constexpr uint32_t kNoAddressOrBase = 0x7f;
}  // namespace flat

namespace exp {
inline constexpr Field kEnabled{0, 4}, kTarget{4, 6}, kDone{11, 1};
inline constexpr MovedField kCompressed = moved({10, 1}, kNoField), kValidMask = moved({12, 1}, kNoField);
inline constexpr MovedField kRow = moved(kNoField, {13, 1});
inline constexpr Field kSources[] = {{32, 8}, {40, 8}, {48, 8}, {56, 8}};
}  // namespace exp

// The field of an LDS instruction that holds its source `index`.
constexpr Field ds_source(const OpcodeInfo& row, unsigned index, Generation generation) {
  if (row.has(kComparesFirst) && generation == Generation::gfx11 && index != 0) return ds::kSources[3 - index];
  return ds::kSources[row.has(kNoAddress) ? index + 1 : index];
}

}  // namespace vkgraft::isa::layout
