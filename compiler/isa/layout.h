// Where the fields of each GFX10 format lie in an instruction's first two words. Shared by encoder and decoder.
#pragma once

#include <cstdint>

#include "compiler/isa/opcode.h"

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

struct FormatLayout {
  uint32_t mark;       // the fixed bits of the first word
  uint32_t mark_mask;  // which bits those are
  uint8_t words;       // without a literal, an extension or further addresses
  Field opcode;
  Field opcode_top = {0, 0};  // a last opcode bit that lies elsewhere
};

// By Format.
inline constexpr FormatLayout kFormats[kFormatCount] = {
    {0, 0, 1, {0, 0}},                              // none
    {0xbe800000, 0xff800000, 1, {8, 8}},            // sop1
    {0x80000000, 0xc0000000, 1, {23, 7}},           // sop2
    {0xb0000000, 0xf0000000, 1, {23, 5}},           // sopk
    {0xbf000000, 0xff800000, 1, {16, 7}},           // sopc
    {0xbf800000, 0xff800000, 1, {16, 7}},           // sopp
    {0xf4000000, 0xfc000000, 2, {18, 8}},           // smem
    {0x7e000000, 0xfe000000, 1, {9, 8}},            // vop1
    {0x00000000, 0x80000000, 1, {25, 6}},           // vop2
    {0x7c000000, 0xfe000000, 1, {17, 8}},           // vopc
    {0xd4000000, 0xfc000000, 2, {16, 10}},          // vop3
    {0xcc000000, 0xff800000, 2, {16, 7}},           // vop3p
    {0xc8000000, 0xfc000000, 1, {16, 2}},           // vintrp
    {0xd8000000, 0xfc000000, 2, {18, 8}},           // ds
    {0xe0000000, 0xfc000000, 2, {18, 8}},           // mubuf
    {0xe8000000, 0xfc000000, 2, {16, 3}, {53, 1}},  // mtbuf
    {0xf0000000, 0xfc000000, 2, {18, 7}, {0, 1}},   // mimg
    {0xdc008000, 0xfc00c000, 2, {18, 7}},           // global
    {0xdc004000, 0xfc00c000, 2, {18, 7}},           // scratch
    {0xf8000000, 0xfc000000, 2, {0, 0}},            // exp
};

constexpr const FormatLayout& of(Format format) { return kFormats[static_cast<size_t>(format)]; }

namespace salu {
inline constexpr Field kSources[] = {{0, 8}, {8, 8}};
inline constexpr Field kResult{16, 7}, kImm{0, 16};
}  // namespace salu

namespace smem {
inline constexpr Field kBasePair{0, 6}, kData{6, 7}, kDlc{14, 1}, kGlc{16, 1}, kOffset{32, 21}, kOffsetRegister{57, 7};
}

// VOP1, VOP2 and VOPC. Special codes in the first source announce an extension, which holds the real one.
namespace vop {
inline constexpr Field kSource0{0, 9}, kSource1{9, 8}, kResult{17, 8}, kExtensionSource0{32, 8};
inline constexpr uint32_t kDpp8Mark = 0xe9, kDpp8InactiveMark = 0xea, kSdwaMark = 0xf9, kDpp16Mark = 0xfa;
}  // namespace vop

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

// Also VOP3P. A carry takes the place of abs and opsel, and an attribute that of the first source.
namespace vop3 {
inline constexpr Field kResult{0, 8}, kAbs{8, 3}, kOpselBits{11, 4}, kCarry{8, 7}, kClampBit{15, 1}, kOmodBits{59, 2},
    kNeg{61, 3};
inline constexpr Field kSources[] = {{32, 9}, {41, 9}, {50, 9}};
inline constexpr Field kAttribute{32, 6}, kChannel{38, 2}, kHigh{40, 1};
inline constexpr Field kOpselLo{11, 3}, kOpselHi01{59, 2}, kOpselHi2{14, 1};
}  // namespace vop3

namespace vintrp {
inline constexpr Field kSource{0, 8}, kChannel{8, 2}, kAttribute{10, 6}, kResult{18, 8};
}

namespace ds {
inline constexpr Field kOffset{0, 16}, kOffset0{0, 8}, kOffset1{8, 8}, kGds{17, 1}, kResult{56, 8};
inline constexpr Field kSources[] = {{32, 8}, {40, 8}, {48, 8}};
}  // namespace ds

namespace buffer {
inline constexpr Field kOffset{0, 12}, kOffen{12, 1}, kIdxen{13, 1}, kGlc{14, 1}, kDlc{15, 1}, kLds{16, 1};
inline constexpr Field kFormat{19, 7}, kAddress{32, 8}, kData{40, 8}, kResourceQuad{48, 5}, kSlc{54, 1}, kTfe{55, 1};
inline constexpr Field kScalarOffset{56, 8};
}  // namespace buffer

namespace image {
inline constexpr Field kExtraWords{1, 2}, kDim{3, 3}, kDlc{7, 1}, kDmask{8, 4}, kUnorm{12, 1}, kGlc{13, 1};
inline constexpr Field kR128{15, 1}, kTfe{16, 1}, kLwe{17, 1}, kSlc{25, 1}, kAddress{32, 8}, kData{40, 8};
inline constexpr Field kResourceQuad{48, 5}, kSamplerQuad{53, 5}, kA16{62, 1}, kD16{63, 1};
}  // namespace image

// Global and scratch. A base of `null` is off.
namespace flat {
inline constexpr Field kOffset{0, 12}, kDlc{12, 1}, kLds{13, 1}, kGlc{16, 1}, kSlc{17, 1}, kAddress{32, 8};
inline constexpr Field kData{40, 8}, kBase{48, 7}, kResult{56, 8};
inline constexpr uint32_t kNoAddressOrBase = 0x7f;
}  // namespace flat

namespace exp {
inline constexpr Field kEnabled{0, 4}, kTarget{4, 6}, kCompressed{10, 1}, kDone{11, 1}, kValidMask{12, 1};
inline constexpr Field kSources[] = {{32, 8}, {40, 8}, {48, 8}, {56, 8}};
}  // namespace exp

}  // namespace vkgraft::isa::layout
