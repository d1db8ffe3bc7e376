#include "compiler/isa/encode.h"

#include "compiler/isa/dual.h"
#include "compiler/isa/layout.h"

namespace vkgraft::isa {
namespace {

// Each function gives the operand and modifier fields of one format. Unused operand slots are off, which is zero.

uint64_t put_pair(const layout::Field (&fields)[2], unsigned bits) {
  return fields[0].put(bits) | fields[1].put(bits >> 1);
}

unsigned encoded(Operand operand, Generation g) { return layout::translate_operand(code(operand.reg()), g); }

unsigned encoded_sources(const OpcodeInfo& row) { return row.source_count - (row.tied_source != kNotTied ? 1 : 0); }

uint64_t salu_fields(const Instruction& in, Generation g) {
  using namespace layout::salu;
  uint64_t bits = in.definition_count != 0 ? kResult.put(encoded(in.definitions[0], g)) : 0;
  const unsigned count = encoded_sources(in.info());
  for (unsigned i = 0; i < count; ++i) bits |= kSources[i].put(encoded(in.sources[i], g));
  return in.info().cost == CostClass::message ? bits | kSources[0].put(in.modifiers.imm) : bits;
}

uint64_t sopk_fields(const Instruction& in, Generation g) {
  using namespace layout::salu;
  const Operand operand = in.definition_count != 0 ? in.definitions[0] : in.sources[0];
  return kImm.put(in.modifiers.imm) | (operand.is_literal() ? 0 : kResult.put(encoded(operand, g)));
}

uint64_t sopp_fields(const Instruction& in, Generation g) {
  using namespace layout::gfx11_waitcnt;
  if (in.opcode != Opcode::s_waitcnt || g != Generation::gfx11) return layout::salu::kImm.put(in.modifiers.imm);
  const WaitCounts counts = WaitCounts::unpack(in.modifiers.imm);
  return kVm.put(counts.vm) | kExp.put(counts.exp) | kLgkm.put(counts.lgkm);
}

uint64_t smem_fields(const Instruction& in, Generation g) {
  using namespace layout::smem;
  const Modifiers& mods = in.modifiers;
  return kData.put(encoded(in.definitions[0], g)) | kBasePair.put(in.sources[0].index() / 2) |
         kOffsetRegister.put(encoded(in.sources[1], g)) | kOffset.put(mods.offset) | kGlc[g].put(mods.glc) |
         kDlc[g].put(mods.dlc);
}

uint64_t sdwa_fields(const Instruction& in) {
  using namespace layout::sdwa;
  const Modifiers& mods = in.modifiers;
  uint64_t bits = kSelect[0].put(mods.src0_sel) | kIsScalar[0].put(!in.sources[0].is_vgpr()) |
                  put_pair(kSext, mods.sext) | put_pair(kNeg, mods.neg) | put_pair(kAbs, mods.abs);
  if (in.encoding != Format::vop1) bits |= kSelect[1].put(mods.src1_sel) | kIsScalar[1].put(!in.sources[1].is_vgpr());
  if (in.encoding != Format::vopc) {
    return bits | kResultSelect.put(mods.dst_sel) | kUnused.put(mods.dst_unused) | kClampBit.put(mods.clamp) |
           kOmodBits.put(mods.omod);
  }
  if (in.definition_count == 0 || in.definitions[0].reg() == Reg::vcc) return bits;
  return bits | kMask.put(in.definitions[0].reg()) | kHasMask.put(1);
}

uint64_t dpp_fields(const Modifiers& mods) {
  using namespace layout::dpp;
  if (mods.extension == Extension::dpp8) return kLanes.put(mods.dpp);
  return kControl.put(mods.dpp) | kFetchInactive.put(mods.fetch_inactive) | kBoundCtrl.put(mods.bound_ctrl) |
         kBankMask.put(mods.bank_mask) | kRowMask.put(mods.row_mask);
}

uint32_t extension_mark(const Modifiers& mods) {
  using namespace layout::vop;
  if (mods.extension == Extension::dpp8) return mods.fetch_inactive ? kDpp8InactiveMark : kDpp8Mark;
  return mods.extension == Extension::sdwa ? kSdwaMark : kDpp16Mark;
}

// Only v_fmamk has a literal second.
unsigned second_field_source(const Operand* sources) { return sources[1].is_literal() ? 2 : 1; }

uint64_t short_valu_fields(const Instruction& in, Generation g) {
  using namespace layout::vop;
  const Modifiers& mods = in.modifiers;
  const auto half = [&mods](unsigned opsel_bit) { return (mods.opsel & opsel_bit) != 0 ? kHighHalf : 0; };
  uint64_t bits = in.encoding != Format::vopc ? kResult.put(in.definitions[0].index() | half(kOpselResult)) : 0;
  if (in.encoding != Format::vop1) {
    const unsigned second = second_field_source(in.sources);
    bits |= kSource1.put(in.sources[second].index() | half(1U << second));
  }
  if (mods.extension == Extension::none) return bits | kSource0.put(encoded(in.sources[0], g) | half(1));

  bits |= kSource0.put(extension_mark(mods)) | kExtensionSource0.put(in.sources[0].index() | half(1));
  if (mods.extension == Extension::sdwa) return bits | sdwa_fields(in);
  if (mods.extension == Extension::dpp8) return bits | dpp_fields(mods);
  return bits | dpp_fields(mods) | put_pair(layout::dpp::kNeg, mods.neg) | put_pair(layout::dpp::kAbs, mods.abs);
}

uint64_t vop3_fields(const Instruction& in, Generation g) {
  using namespace layout::vop3;
  const Modifiers& mods = in.modifiers;
  const OpcodeInfo& row = in.info();
  const unsigned first = row.has(kInterpolates) ? 1 : 0;
  uint64_t bits = kResult.put(row.has(kWritesExec) ? code(Reg::exec) : encoded(in.definitions[0], g)) |
                  kNeg.put(mods.neg << first) | kClampBit.put(mods.clamp);
  const unsigned count = encoded_sources(row);
  for (unsigned i = 0; i < count; ++i) {
    const bool is_mark = i == 0 && mods.extension != Extension::none;
    bits |= kSources[first + i].put(is_mark ? extension_mark(mods) : encoded(in.sources[i], g));
  }
  if (in.encoding == Format::vinterp) return bits | kWaitExp.put(mods.wait_exp) | kOpselBits.put(mods.opsel);
  if (in.encoding == Format::vop3p) {
    return bits | kAbs.put(mods.abs | mods.neg_hi) | kOpselLo.put(mods.opsel) | kOpselHi01.put(mods.opsel_hi) |
           kOpselHi2.put(mods.opsel_hi >> 2);
  }
  if (first != 0) bits |= kAttribute.put(mods.attribute) | kChannel.put(mods.channel) | kHigh.put(mods.high);
  bits |= kOmodBits.put(mods.omod);
  if (in.definition_count == 2) return bits | kCarry.put(encoded(in.definitions[1], g));
  return bits | kAbs.put(mods.abs << first) | kOpselBits.put(mods.opsel);
}

uint64_t pair_fields(const Instruction& in, Generation g) {
  using namespace layout::vopd;
  uint64_t bits = kFirstResult.put(in.definitions[0].index()) | kSecondResultPair.put(in.definitions[1].index() / 2);
  const Operand* sources = in.sources;
  for (unsigned half = 0; half < 2; ++half) {
    const Opcode opcode = half == 0 ? in.opcode : in.second_opcode;
    bits |= kOpcodes[half].put(dual_number(opcode).value_or(0)) | kSources0[half].put(encoded(sources[0], g));
    if (info(opcode).format == Format::vop2) bits |= kSources1[half].put(sources[second_field_source(sources)].index());
    sources += info(opcode).source_count;
  }
  return bits;
}

uint64_t lds_direct_fields(const Instruction& in) {
  using namespace layout::ldsdir;
  const Modifiers& mods = in.modifiers;
  return kResult.put(in.definitions[0].index()) | kAttribute.put(mods.attribute) | kChannel.put(mods.channel) |
         kWaitVdst.put(mods.wait_vdst);
}

uint64_t vintrp_fields(const Instruction& in) {
  using namespace layout::vintrp;
  const Modifiers& mods = in.modifiers;
  return kResult.put(in.definitions[0].index()) | kAttribute.put(mods.attribute) | kChannel.put(mods.channel) |
         (in.source_count != 0 ? kSource.put(in.sources[0].index()) : kSource.put(mods.parameter));
}

uint64_t ds_fields(const Instruction& in, Generation g) {
  using namespace layout::ds;
  const Modifiers& mods = in.modifiers;
  uint64_t bits = kResult.put(in.definitions[0].index()) | kOffset.put(mods.offset) | kOffset1.put(mods.offset1) |
                  kGds.put(mods.gds);
  const unsigned count = encoded_sources(in.info());
  for (unsigned i = 0; i < count; ++i) bits |= layout::ds_source(in.info(), i, g).put(in.sources[i].index());
  return bits;
}

uint64_t buffer_fields(const Instruction& in, Generation g) {
  using namespace layout::buffer;
  if (in.source_count == 0) return 0;
  const Modifiers& mods = in.modifiers;
  const bool sends_data = in.info().has(kStore | kAtomic);
  const Operand* address = in.sources + (sends_data ? 1 : 0);
  return kData.put((sends_data ? in.sources[0] : in.definitions[0]).index()) | kAddress.put(address[0].index()) |
         kResourceQuad.put(address[1].index() / 4) | kScalarOffset.put(encoded(address[2], g)) |
         kOffset.put(mods.offset) | kOffen[g].put(mods.offen) | kIdxen[g].put(mods.idxen) | kGlc.put(mods.glc) |
         kDlc[g].put(mods.dlc) | kSlc[g].put(mods.slc) | kTfe[g].put(mods.tfe) |
         (in.encoding == Format::mtbuf ? kFormat.put(buffer_format_code(mods.format, g)) : kLds[g].put(mods.lds));
}

// Addresses after the first take a byte each.
unsigned extra_address_words(const ImageOperands& operands) { return (operands.addresses.size() + 2) / 4; }

uint64_t image_fields(const Instruction& in, Generation g) {
  using namespace layout::image;
  const Modifiers& mods = in.modifiers;
  const ImageOperands operands = image_operands(in);
  return kData.put((operands.data.is_off() ? in.definitions[0] : operands.data).index()) |
         kAddress.put(operands.addresses[0].index()) | kExtraWords[g].put(extra_address_words(operands)) |
         kResourceQuad.put(operands.resource.index() / 4) | kSamplerQuad[g].put(operands.sampler.index() / 4) |
         kDim[g].put(mods.dim) | kDmask.put(mods.dmask) | kUnorm[g].put(mods.unorm) | kGlc[g].put(mods.glc) |
         kDlc[g].put(mods.dlc) | kSlc[g].put(mods.slc) | kR128.put(mods.r128) | kTfe[g].put(mods.tfe) |
         kLwe[g].put(mods.lwe) | kA16[g].put(mods.a16) | kD16[g].put(mods.d16);
}

unsigned write_extra_addresses(const Instruction& in, uint32_t* words) {
  const ImageOperands operands = image_operands(in);
  for (unsigned i = 0; i + 1 < operands.addresses.size(); ++i) {
    if (i % 4 == 0) words[i / 4] = 0;
    words[i / 4] |= operands.addresses[i + 1].index() << 8 * (i % 4);
  }
  return extra_address_words(operands);
}

uint64_t flat_fields(const Instruction& in, Generation g) {
  using namespace layout::flat;
  const Modifiers& mods = in.modifiers;
  const bool sends_data = in.info().has(kStore | kAtomic);
  const Operand address = in.sources[0];
  const Operand base = in.sources[sends_data ? 2 : 1];
  const bool has_neither = g == Generation::gfx10_3 && address.is_off() && base.is_off();
  const unsigned base_code = has_neither ? kNoAddressOrBase : encoded(base.is_off() ? kNull : base, g);
  return kHasScratchAddress[g].put(in.encoding == Format::scratch && !address.is_off()) |
         kResult.put(in.definitions[0].index()) | kAddress.put(address.index()) | kBase.put(base_code) |
         (sends_data ? kData.put(in.sources[1].index()) : 0) | kOffset[g].put(mods.offset) | kGlc[g].put(mods.glc) |
         kDlc[g].put(mods.dlc) | kSlc[g].put(mods.slc) | kLds[g].put(mods.lds);
}

uint64_t export_fields(const Instruction& in, Generation g) {
  using namespace layout::exp;
  const Modifiers& mods = in.modifiers;
  uint64_t bits = kEnabled.put(mods.dmask) | kTarget.put(mods.target) | kCompressed[g].put(mods.compressed) |
                  kDone.put(mods.done) | kValidMask[g].put(mods.valid_mask) | kRow[g].put(mods.row);
  for (unsigned i = 0; i < 4; ++i) bits |= kSources[i].put(in.sources[i].index());
  return bits;
}

uint64_t fields(const Instruction& in, Generation g) {
  switch (in.encoding) {
    case Format::sop1:
    case Format::sop2:
    case Format::sopc: return salu_fields(in, g);
    case Format::sopk: return sopk_fields(in, g);
    case Format::sopp: return sopp_fields(in, g);
    case Format::smem: return smem_fields(in, g);
    case Format::vop1:
    case Format::vop2:
    case Format::vopc: return short_valu_fields(in, g);
    case Format::vop3:
    case Format::vop3p:
    case Format::vinterp: return vop3_fields(in, g);
    case Format::vopd: return pair_fields(in, g);
    case Format::ldsdir: return lds_direct_fields(in);
    case Format::vintrp: return vintrp_fields(in);
    case Format::ds: return ds_fields(in, g);
    case Format::mubuf:
    case Format::mtbuf: return buffer_fields(in, g);
    case Format::mimg: return image_fields(in, g);
    case Format::global:
    case Format::scratch: return flat_fields(in, g);
    case Format::exp: return export_fields(in, g);
    case Format::none: break;
  }
  return 0;
}

// No format's length differs between the generations that have it.
unsigned fixed_words(const Instruction& in) {
  return layout::of(in.encoding, Generation::gfx11).words + (in.modifiers.extension != Extension::none ? 1 : 0);
}

}  // namespace

[[gnu::flatten]] unsigned encode(const Instruction& instruction, uint32_t* words, Generation generation) {
  const layout::FormatLayout& format = layout::of(instruction.encoding, generation);
  const OpcodeInfo& row = instruction.info();
  const unsigned number =
      instruction.encoding == Format::vop3 ? vop3_number(row, generation) : row.number_on(generation);
  const uint64_t bits = format.mark | format.opcode.put(number) | format.opcode_top.put(number >> format.opcode.width) |
                        fields(instruction, generation);
  unsigned count = fixed_words(instruction);
  words[0] = static_cast<uint32_t>(bits);
  if (count >= 2) words[1] = static_cast<uint32_t>(bits >> 32);
  if (count == 3) {
    words[2] =
        (layout::vop::kExtensionSource0.put(instruction.sources[0].index()) | dpp_fields(instruction.modifiers)) >> 32;
  }
  if (instruction.encoding == Format::mimg) return count + write_extra_addresses(instruction, words + count);
  if (instruction.has_literal()) words[count++] = instruction.literal;
  return count;
}

unsigned encoded_words(const Instruction& instruction) {
  const unsigned count = fixed_words(instruction);
  if (instruction.encoding == Format::mimg) return count + extra_address_words(image_operands(instruction));
  return count + (instruction.has_literal() ? 1 : 0);
}

}  // namespace vkgraft::isa
