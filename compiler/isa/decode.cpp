#include "compiler/isa/decode.h"

#include <algorithm>
#include <array>

#include "compiler/isa/dual.h"
#include "compiler/isa/image.h"
#include "compiler/isa/layout.h"

namespace vkgraft::isa {
namespace {

// Formats whose marks are longer come before those that they would also match.
constexpr Format kMatchOrder[] = {
    Format::vop1,  Format::vopc,  Format::vop2,   Format::vop3, Format::sopp,    Format::sop1,   Format::sopc,
    Format::sopk,  Format::sop2,  Format::vintrp, Format::vopd, Format::vinterp, Format::ldsdir, Format::smem,
    Format::vop3p, Format::mubuf, Format::mimg,   Format::ds,   Format::mtbuf,   Format::exp,    Format::global};

// A word's top nine bits tell the formats apart, but for global and scratch.
constexpr unsigned kPrefixShift = 23;
using FormatIndex = std::array<Format, 1U << (32 - kPrefixShift)>;

constexpr FormatIndex index_formats(Generation generation) {
  FormatIndex index{};
  for (const Format format : kMatchOrder) {
    const layout::FormatLayout& row = layout::of(format, generation);
    for (uint32_t prefix = 0; row.mark_mask != 0 && prefix < index.size(); ++prefix) {
      const bool matches = (prefix & row.mark_mask >> kPrefixShift) == row.mark >> kPrefixShift;
      if (matches && index[prefix] == Format::none) index[prefix] = format;
    }
  }
  return index;
}

constexpr FormatIndex kFormatIndex[kGenerationCount] = {index_formats(Generation::gfx10_3),
                                                        index_formats(Generation::gfx11)};

Format find_format(uint32_t word, Generation generation) {
  const Format format = kFormatIndex[static_cast<size_t>(generation)][word >> kPrefixShift];
  if (format != Format::global) return format;
  for (const Format flat : {Format::global, Format::scratch}) {
    if ((word & layout::of(flat, generation).mark_mask) == layout::of(flat, generation).mark) return flat;
  }
  return Format::none;
}

bool is_dpp_mark(unsigned source) {
  using namespace layout::vop;
  return source == kDpp16Mark || source == kDpp8Mark || source == kDpp8InactiveMark;
}

// Reads one instruction. Words beyond the end of the code read as zero, and make it invalid.
class Reader {
 public:
  Reader(std::span<const uint32_t> code, unsigned wave_size, Generation generation, Instruction& out)
      : code_(code),
        bits_(word(0) | uint64_t{word(1)} << 32),
        wave_size_(wave_size),
        generation_(generation),
        out_(out),
        mods_(out.modifiers) {}

  // Returns the number of words.
  unsigned read() {
    out_.encoding = find_format(word(0), generation_);
    const layout::FormatLayout& format = layout::of(out_.encoding, generation_);
    words_ = format.words;
    const unsigned number = get(format.opcode) | get(format.opcode_top) << format.opcode.width;
    out_.opcode = out_.encoding == Format::vopd ? find_dual_opcode(get(layout::vopd::kOpcodes[0]))
                                                : find_opcode(out_.encoding, number, generation_);
    row_ = &out_.info();
    if (out_.encoding == Format::mimg) words_ += get(layout::image::kExtraWords);
    if (out_.opcode == Opcode::invalid) return words_;

    read_operands();
    if (has_literal_) out_.literal = word(words_++);
    if (malformed_ || words_ > code_.size()) out_ = {};
    return words_;
  }

 private:
  uint32_t word(size_t index) const { return index < code_.size() ? code_[index] : 0; }
  uint32_t get(layout::Field field) const { return field.get(bits_); }
  bool bit(layout::Field field) const { return get(field) != 0; }
  uint32_t get(const layout::MovedField& field) const { return get(field[generation_]); }
  bool bit(const layout::MovedField& field) const { return get(field) != 0; }
  bool is_gfx11() const { return generation_ == Generation::gfx11; }
  // One bit for each of two sources.
  uint8_t get_pair(const layout::Field (&fields)[2]) const { return get(fields[0]) | get(fields[1]) << 1; }
  unsigned size(OperandInfo operand) const { return dwords(operand.type, wave_size_); }
  unsigned next_source_size() const { return size(row_->sources[out_.source_count]); }

  // No operand that comes out of here reaches beyond its register file.
  Operand operand(unsigned reg_code, unsigned count) {
    const Operand result(static_cast<Reg>(layout::translate_operand(reg_code, generation_)), count);
    has_literal_ |= result.is_literal();
    if (result.is_register()) {
      malformed_ |= reg_code + count > (result.is_vgpr() ? kRegCodeCount : code(Reg::zero));
    }
    return result;
  }
  Operand vector(unsigned index, unsigned count) { return count == 0 ? kOff : operand(code(Reg::v0) + index, count); }

  // Each of these adds the row's next operand.
  void add_source(unsigned reg_code) { out_.add_source(operand(reg_code, next_source_size())); }
  void add_vector_source(unsigned index) { add_source(code(Reg::v0) + index); }
  void add_definition(unsigned index) {
    const OperandInfo definition = row_->definitions[out_.definition_count];
    out_.add_definition(operand(definition.bank == Bank::vector ? code(Reg::v0) + index : index, size(definition)));
  }
  void add_tied_source() {
    if (row_->tied_source != kNotTied && !row_->has(kAtomic)) out_.add_source(out_.definitions[0]);
  }
  unsigned encoded_sources() const { return row_->source_count - (row_->tied_source != kNotTied ? 1 : 0); }

  void read_operands() {
    switch (out_.encoding) {
      case Format::sop1:
      case Format::sop2:
      case Format::sopc: read_salu(); break;
      case Format::sopk: read_sopk(); break;
      case Format::sopp: read_sopp(); break;
      case Format::smem: read_smem(); break;
      case Format::vop1:
      case Format::vop2:
      case Format::vopc: read_short_valu(); break;
      case Format::vop3: read_vop3(); break;
      case Format::vop3p: read_vop3p(); break;
      case Format::vopd: return read_pair();
      case Format::vinterp: read_vinterp(); break;
      case Format::ldsdir: read_lds_direct(); break;
      case Format::vintrp: read_vintrp(); break;
      case Format::ds: read_ds(); break;
      case Format::mubuf:
      case Format::mtbuf: read_buffer(); break;
      case Format::mimg: read_image(); break;
      case Format::global:
      case Format::scratch: read_flat(); break;
      case Format::exp: read_export(); break;
      case Format::none: break;
    }
    add_tied_source();
  }

  void read_salu() {
    using namespace layout::salu;
    if (row_->definition_count != 0) add_definition(get(kResult));
    for (unsigned i = 0; i < encoded_sources(); ++i) add_source(get(kSources[i]));
    if (row_->cost == CostClass::message) mods_.imm = get(kSources[0]);
  }

  void read_sopp() {
    using namespace layout::gfx11_waitcnt;
    mods_.imm = get(layout::salu::kImm);
    if (out_.opcode != Opcode::s_waitcnt || !is_gfx11()) return;
    mods_.imm =
        WaitCounts{static_cast<uint8_t>(get(kVm)), static_cast<uint8_t>(get(kExp)), static_cast<uint8_t>(get(kLgkm))}
            .pack();
  }

  void read_sopk() {
    using namespace layout::salu;
    mods_.imm = get(kImm);
    if (row_->definition_count != 0) {
      add_definition(get(kResult));
    } else {
      add_source(out_.opcode == Opcode::s_setreg_imm32_b32 ? code(Reg::literal) : get(kResult));
    }
  }

  void read_smem() {
    using namespace layout::smem;
    if (row_->definition_count != 0) add_definition(get(kData));
    if (row_->source_count == 0) return;
    add_source(get(kBasePair) * 2);
    add_source(get(kOffsetRegister));
    mods_.offset = kOffset.get_signed(bits_);
    mods_.glc = bit(kGlc);
    mods_.dlc = bit(kDlc);
  }

  // The operand codes of a VOP1, VOP2 or VOPC instruction, which an extension may change.
  struct ShortOperands {
    unsigned source0;
    unsigned source1;
    unsigned mask = code(Reg::vcc);
  };

  void read_sdwa(ShortOperands& codes) {
    using namespace layout::sdwa;
    mods_.extension = Extension::sdwa;
    if (bit(kIsScalar[0])) codes.source0 -= code(Reg::v0);
    if (bit(kIsScalar[1])) codes.source1 -= code(Reg::v0);
    mods_.src0_sel = static_cast<Select>(get(kSelect[0]));
    if (out_.encoding != Format::vop1) mods_.src1_sel = static_cast<Select>(get(kSelect[1]));
    mods_.sext = get_pair(kSext);
    mods_.neg = get_pair(kNeg);
    mods_.abs = get_pair(kAbs);
    if (out_.encoding == Format::vopc) {
      if (bit(kHasMask)) codes.mask = get(kMask);
    } else {
      mods_.dst_sel = static_cast<Select>(get(kResultSelect));
      mods_.dst_unused = static_cast<Unused>(get(kUnused));
      mods_.clamp = bit(kClampBit);
      mods_.omod = static_cast<Omod>(get(kOmodBits));
    }
    malformed_ |= std::max({mods_.src0_sel, mods_.src1_sel, mods_.dst_sel}) > Select::dword ||
                  mods_.dst_unused > Unused::preserve;
  }

  // `bits` has the DPP word as its second. Returns the code of the first source.
  unsigned read_dpp(unsigned mark, uint64_t bits) {
    using namespace layout::dpp;
    ++words_;
    if (mark == layout::vop::kDpp16Mark) {
      mods_.extension = Extension::dpp16;
      mods_.dpp = kControl.get(bits);
      mods_.fetch_inactive = kFetchInactive.get(bits) != 0;
      mods_.bound_ctrl = kBoundCtrl.get(bits) != 0;
      mods_.bank_mask = kBankMask.get(bits);
      mods_.row_mask = kRowMask.get(bits);
    } else {
      mods_.extension = Extension::dpp8;
      mods_.dpp = kLanes.get(bits);
      mods_.fetch_inactive = mark == layout::vop::kDpp8InactiveMark;
    }
    return code(Reg::v0) + layout::vop::kExtensionSource0.get(bits);
  }

  ShortOperands read_extension() {
    using namespace layout::vop;
    const unsigned first = get(kSource0);
    ShortOperands codes{first, code(Reg::v0) + get(kSource1)};
    if (first == kSdwaMark) {
      ++words_;
      codes.source0 = code(Reg::v0) + get(kExtensionSource0);
      read_sdwa(codes);
      malformed_ |= is_gfx11();
    } else if (is_dpp_mark(first)) {
      codes.source0 = read_dpp(first, bits_);
      if (first == kDpp16Mark) {
        mods_.neg = get_pair(layout::dpp::kNeg);
        mods_.abs = get_pair(layout::dpp::kAbs);
      }
    }
    return codes;
  }

  // Moves the top bit of a 16-bit operand's VGPR number into opsel.
  void take_half(unsigned& reg_code, unsigned opsel_bit) {
    if ((row_->half_operands & opsel_bit) == 0 || (reg_code & layout::vop::kHighHalf) == 0) return;
    reg_code -= layout::vop::kHighHalf;
    mods_.opsel |= opsel_bit;
  }

  void follow_result_half() {
    if (row_->tied_source == kNotTied || (row_->half_operands & kOpselResult) == 0) return;
    const unsigned tied = 1U << row_->tied_source;
    mods_.opsel = (mods_.opsel & kOpselResult) != 0 ? mods_.opsel | tied : mods_.opsel & ~tied;
  }

  void read_short_valu() {
    ShortOperands codes = read_extension();
    unsigned result = get(layout::vop::kResult);
    const bool literal_first = out_.opcode == Opcode::v_fmamk_f32 || out_.opcode == Opcode::v_fmamk_f16;
    if (is_gfx11() && row_->half_operands != 0) {
      take_half(result, kOpselResult);
      if (codes.source0 >= code(Reg::v0)) take_half(codes.source0, 1);
      if (out_.encoding != Format::vop1) take_half(codes.source1, literal_first ? 4 : 2);
      follow_result_half();
    }
    if (out_.opcode == Opcode::v_swap_b32 || out_.opcode == Opcode::v_swap_b16) {
      add_definition(result);
      add_definition(codes.source0 % kVgprCount);
      add_source(codes.source0);
      add_vector_source(result);
      return;
    }
    for (unsigned i = 0; i < row_->definition_count; ++i) {
      add_definition(row_->definitions[i].type == Type::mask ? codes.mask : result);
    }
    const unsigned count = encoded_sources();
    if (count > 0) add_source(codes.source0);
    if (count > 1) add_source(literal_first ? code(Reg::literal) : codes.source1);
    if (count > 2) {
      add_source(literal_first ? codes.source1 : code(row_->sources[2].type == Type::mask ? Reg::vcc : Reg::literal));
    }
  }

  void read_long_sources(unsigned first_field) {
    for (unsigned i = 0; i < encoded_sources(); ++i) {
      const unsigned source = get(layout::vop3::kSources[first_field + i]);
      add_source(i == 0 && is_gfx11() && is_dpp_mark(source) ? read_dpp(source, uint64_t{word(2)} << 32) : source);
    }
  }

  void read_vop3() {
    using namespace layout::vop3;
    const unsigned first = row_->has(kInterpolates) ? 1 : 0;
    if (row_->definition_count != 0) add_definition(get(kResult));
    if (row_->definition_count == 2) {
      add_definition(get(kCarry));
    } else {
      mods_.abs = get(kAbs) >> first;
      mods_.opsel = get(kOpselBits);
    }
    read_long_sources(first);
    follow_result_half();
    mods_.neg = get(kNeg) >> first;
    mods_.clamp = bit(kClampBit);
    mods_.omod = static_cast<Omod>(get(kOmodBits));
    if (row_->has(kInterpolates)) {
      mods_.attribute = get(kAttribute);
      mods_.channel = get(kChannel);
      mods_.high = bit(kHigh);
    }
  }

  void read_vop3p() {
    using namespace layout::vop3;
    add_definition(get(kResult));
    read_long_sources(0);
    mods_.opsel = get(kOpselLo);
    mods_.opsel_hi = get(kOpselHi01) | get(kOpselHi2) << 2;
    mods_.neg = get(kNeg);
    mods_.clamp = bit(kClampBit);
    if (is_mixed_precision(out_.opcode)) {
      mods_.abs = get(kAbs);
    } else {
      mods_.neg_hi = get(kAbs);
    }
  }

  void read_vinterp() {
    using namespace layout::vop3;
    add_definition(get(kResult));
    for (const layout::Field source : kSources) add_source(get(source));
    mods_.wait_exp = get(kWaitExp);
    mods_.opsel = get(kOpselBits);
    mods_.neg = get(kNeg);
    mods_.clamp = bit(kClampBit);
  }

  void read_pair() {
    using namespace layout::vopd;
    out_.second_opcode = find_dual_opcode(get(kOpcodes[1]));
    malformed_ |= out_.second_opcode == Opcode::invalid;
    out_.add_definition(vgpr(get(kFirstResult)));
    out_.add_definition(vgpr(get(kSecondResultPair) * 2 + 1 - get(kFirstResult) % 2));
    for (unsigned half = 0; half < 2; ++half) {
      const Opcode opcode = half == 0 ? out_.opcode : out_.second_opcode;
      const OpcodeInfo& row = info(opcode);
      out_.add_source(operand(get(kSources0[half]), 1));
      if (opcode == Opcode::v_fmamk_f32) out_.add_source(operand(code(Reg::literal), 1));
      if (row.format == Format::vop2) out_.add_source(vgpr(get(kSources1[half])));
      if (opcode == Opcode::v_fmaak_f32) out_.add_source(operand(code(Reg::literal), 1));
      if (opcode == Opcode::v_cndmask_b32) out_.add_source(vcc(wave_size_));
      if (row.tied_source != kNotTied) out_.add_source(out_.definitions[half]);
    }
  }

  void read_lds_direct() {
    using namespace layout::ldsdir;
    add_definition(get(kResult));
    mods_.attribute = get(kAttribute);
    mods_.channel = get(kChannel);
    mods_.wait_vdst = get(kWaitVdst);
  }

  void read_vintrp() {
    using namespace layout::vintrp;
    add_definition(get(kResult));
    mods_.attribute = get(kAttribute);
    mods_.channel = get(kChannel);
    if (row_->source_count != 0) {
      add_vector_source(get(kSource));
    } else {
      mods_.parameter = static_cast<InterpParameter>(get(kSource) & 3);
      malformed_ |= mods_.parameter > InterpParameter::p0;
    }
  }

  void read_ds() {
    using namespace layout::ds;
    if (row_->definition_count != 0) add_definition(get(kResult));
    if (row_->definition_count == 2) add_definition(get(kSources[0]));
    for (unsigned i = 0; i < encoded_sources(); ++i) add_vector_source(get(layout::ds_source(*row_, i, generation_)));
    mods_.offset = static_cast<int32_t>(get(row_->has(kTwoOffsets) ? kOffset0 : kOffset));
    if (row_->has(kTwoOffsets)) mods_.offset1 = get(kOffset1);
    mods_.gds = bit(kGds);
  }

  bool returns_data() const { return row_->has(kLoad) || (row_->has(kAtomic) && mods_.glc); }

  void read_buffer() {
    using namespace layout::buffer;
    if (row_->source_count == 0) return;
    mods_.offset = static_cast<int32_t>(get(kOffset));
    mods_.offen = bit(kOffen);
    mods_.idxen = bit(kIdxen);
    mods_.glc = bit(kGlc);
    mods_.dlc = bit(kDlc);
    mods_.slc = bit(kSlc);
    mods_.tfe = bit(kTfe);
    if (out_.encoding == Format::mtbuf) {
      mods_.format = find_buffer_format(get(kFormat), generation_);
    } else {
      mods_.lds = bit(kLds);
    }
    if (returns_data()) out_.add_definition(vector(get(kData), size(row_->definitions[0]) + (mods_.tfe ? 1 : 0)));
    if (row_->has(kStore | kAtomic)) add_vector_source(get(kData));
    out_.add_source(vector(get(kAddress), get(kOffen) + get(kIdxen)));
    add_source(get(kResourceQuad) * 4);
    add_source(get(kScalarOffset));
    malformed_ |= has_literal_;
  }

  // The registers of address `index` of a GFX11 instruction, when `left` are still to come.
  unsigned gfx11_address_size(unsigned index, unsigned left) const {
    constexpr unsigned kVector = 3;
    if (out_.opcode == Opcode::image_bvh64_intersect_ray && index == 0) return 2;
    if (row_->definitions[0].type == Type::b128) return index < 2 ? 1 : kVector;
    return index + 1 == max_image_addresses(generation_) ? left : 1;
  }

  void read_image_addresses() {
    unsigned left = image_address_layout(out_.opcode, mods_).dwords;
    const unsigned extra_words = get(layout::image::kExtraWords);
    if (extra_words == 0) return out_.add_source(vector(get(layout::image::kAddress), left));
    for (unsigned i = 0; left != 0; ++i) {
      const unsigned first = i == 0 ? get(layout::image::kAddress) : word(2 + (i - 1) / 4) >> 8 * ((i - 1) % 4) & 0xff;
      const unsigned size = is_gfx11() ? gfx11_address_size(i, left) : 1;
      malformed_ |= i > extra_words * 4;
      out_.add_source(vector(first, size));
      left -= size;
    }
  }

  void read_image() {
    using namespace layout::image;
    mods_.dim = static_cast<Dim>(get(kDim));
    mods_.dmask = get(kDmask);
    mods_.unorm = bit(kUnorm);
    mods_.glc = bit(kGlc);
    mods_.dlc = bit(kDlc);
    mods_.slc = bit(kSlc);
    mods_.r128 = bit(kR128);
    mods_.tfe = bit(kTfe);
    mods_.lwe = bit(kLwe);
    mods_.a16 = bit(kA16);
    mods_.d16 = bit(kD16);
    if (returns_data()) out_.add_definition(vector(get(kData), image_result_dwords(out_.opcode, mods_)));
    if (row_->has(kStore | kAtomic)) out_.add_source(vector(get(kData), image_data_dwords(out_.opcode, mods_)));
    read_image_addresses();
    const unsigned resource = row_->source_count - (row_->has(kSampler) ? 2 : 1);
    out_.add_source(operand(get(kResourceQuad) * 4, size(row_->sources[resource])));
    if (row_->has(kSampler)) out_.add_source(operand(get(kSamplerQuad) * 4, size(row_->sources[resource + 1])));
  }

  void read_flat() {
    using namespace layout::flat;
    mods_.offset = kOffset[generation_].get_signed(bits_);
    mods_.glc = bit(kGlc);
    mods_.dlc = bit(kDlc);
    mods_.slc = bit(kSlc);
    mods_.lds = bit(kLds);
    const bool is_global = out_.encoding == Format::global;
    const bool has_neither = !is_global && !is_gfx11() && get(kBase) == kNoAddressOrBase;
    const bool has_base = !has_neither && layout::translate_operand(get(kBase), generation_) != code(Reg::null);
    const unsigned pointer = is_global ? 2 : 1;
    if (returns_data()) add_definition(get(kResult));
    const unsigned beside_base = has_base || has_neither ? pointer - 1 : pointer;
    out_.add_source(vector(get(kAddress), is_gfx11() && !is_global ? get(kHasScratchAddress) : beside_base));
    if (row_->has(kStore | kAtomic)) add_vector_source(get(kData));
    out_.add_source(has_base ? operand(get(kBase), pointer) : kOff);
  }

  void read_export() {
    using namespace layout::exp;
    mods_.dmask = get(kEnabled);
    mods_.target = static_cast<ExportTarget>(get(kTarget));
    mods_.compressed = bit(kCompressed);
    mods_.done = bit(kDone);
    mods_.valid_mask = bit(kValidMask);
    mods_.row = bit(kRow);
    for (unsigned i = 0; i < 4; ++i) out_.add_source(vector(get(kSources[i]), exports_source(mods_, i) ? 1 : 0));
  }

  std::span<const uint32_t> code_;
  uint64_t bits_;
  unsigned wave_size_;
  Generation generation_;
  Instruction& out_;
  Modifiers& mods_;
  const OpcodeInfo* row_ = nullptr;
  unsigned words_ = 0;
  bool has_literal_ = false;
  bool malformed_ = false;
};

}  // namespace

Decoded decode(std::span<const uint32_t> code, uint32_t offset, unsigned wave_size, Generation generation) {
  Decoded decoded{.offset = offset, .words = 1};
  if (offset >= code.size()) return decoded;
  decoded.words = Reader(code.subspan(offset), wave_size, generation, decoded.instruction).read();
  return decoded;
}

// Flattened, so that the reader's state stays in registers. Every new pipeline is decoded for its statistics.
[[gnu::flatten]] std::vector<Decoded> decode_all(std::span<const uint32_t> code, unsigned wave_size,
                                                 Generation generation) {
  std::vector<Decoded> all;
  all.reserve(code.size());
  for (uint32_t offset = 0; offset < code.size(); offset += all.back().words) {
    Decoded& decoded = all.emplace_back();
    decoded.offset = offset;
    decoded.words = Reader(code.subspan(offset), wave_size, generation, decoded.instruction).read();
  }
  return all;
}

}  // namespace vkgraft::isa
