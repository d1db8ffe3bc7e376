#include "compiler/isa/encode.h"

#include "compiler/isa/layout.h"

namespace vkgraft::isa {
namespace {

// Each function gives the operand and modifier fields of one format. Unused operand slots are off, which is zero.

uint64_t put_pair(const layout::Field (&fields)[2], unsigned bits) {
  return fields[0].put(bits) | fields[1].put(bits >> 1);
}

unsigned encoded_sources(const OpcodeInfo& row) { return row.source_count - (row.tied_source != kNotTied ? 1 : 0); }

uint64_t salu_fields(const Instruction& in) {
  using namespace layout::salu;
  uint64_t bits = in.definition_count != 0 ? kResult.put(in.definitions[0].reg()) : 0;
  const unsigned count = encoded_sources(in.info());
  for (unsigned i = 0; i < count; ++i) bits |= kSources[i].put(in.sources[i].reg());
  return bits;
}

uint64_t sopk_fields(const Instruction& in) {
  using namespace layout::salu;
  const Operand operand = in.definition_count != 0 ? in.definitions[0] : in.sources[0];
  return kImm.put(in.modifiers.imm) | (operand.is_literal() ? 0 : kResult.put(operand.reg()));
}

uint64_t smem_fields(const Instruction& in) {
  using namespace layout::smem;
  const Modifiers& mods = in.modifiers;
  return kData.put(in.definitions[0].reg()) | kBasePair.put(in.sources[0].index() / 2) |
         kOffsetRegister.put(in.sources[1].reg()) | kOffset.put(mods.offset) | kGlc.put(mods.glc) | kDlc.put(mods.dlc);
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

uint64_t dpp16_fields(const Modifiers& mods) {
  using namespace layout::dpp;
  return kControl.put(mods.dpp) | kFetchInactive.put(mods.fetch_inactive) | kBoundCtrl.put(mods.bound_ctrl) |
         kBankMask.put(mods.bank_mask) | kRowMask.put(mods.row_mask) | put_pair(kNeg, mods.neg) |
         put_pair(kAbs, mods.abs);
}

uint64_t short_valu_fields(const Instruction& in) {
  using namespace layout::vop;
  const Modifiers& mods = in.modifiers;
  uint64_t bits = in.encoding != Format::vopc ? kResult.put(in.definitions[0].index()) : 0;
  // Only v_fmamk has a literal second.
  if (in.encoding != Format::vop1) bits |= kSource1.put(in.sources[in.sources[1].is_literal() ? 2 : 1].index());
  if (mods.extension == Extension::none) return bits | kSource0.put(in.sources[0].reg());

  bits |= kExtensionSource0.put(in.sources[0].index());
  if (mods.extension == Extension::sdwa) return bits | kSource0.put(kSdwaMark) | sdwa_fields(in);
  if (mods.extension == Extension::dpp16) return bits | kSource0.put(kDpp16Mark) | dpp16_fields(mods);
  return bits | kSource0.put(mods.fetch_inactive ? kDpp8InactiveMark : kDpp8Mark) | layout::dpp::kLanes.put(mods.dpp);
}

uint64_t vop3_fields(const Instruction& in) {
  using namespace layout::vop3;
  const Modifiers& mods = in.modifiers;
  const OpcodeInfo& row = in.info();
  const unsigned first = row.has(kInterpolates) ? 1 : 0;
  uint64_t bits = kResult.put(row.has(kWritesExec) ? code(Reg::exec) : in.definitions[0].index()) |
                  kNeg.put(mods.neg << first) | kClampBit.put(mods.clamp);
  const unsigned count = encoded_sources(row);
  for (unsigned i = 0; i < count; ++i) bits |= kSources[first + i].put(in.sources[i].reg());
  if (in.encoding == Format::vop3p) {
    return bits | kAbs.put(mods.abs | mods.neg_hi) | kOpselLo.put(mods.opsel) | kOpselHi01.put(mods.opsel_hi) |
           kOpselHi2.put(mods.opsel_hi >> 2);
  }
  if (first != 0) bits |= kAttribute.put(mods.attribute) | kChannel.put(mods.channel) | kHigh.put(mods.high);
  bits |= kOmodBits.put(mods.omod);
  if (in.definition_count == 2) return bits | kCarry.put(in.definitions[1].reg());
  return bits | kAbs.put(mods.abs << first) | kOpselBits.put(mods.opsel);
}

uint64_t vintrp_fields(const Instruction& in) {
  using namespace layout::vintrp;
  const Modifiers& mods = in.modifiers;
  return kResult.put(in.definitions[0].index()) | kAttribute.put(mods.attribute) | kChannel.put(mods.channel) |
         (in.source_count != 0 ? kSource.put(in.sources[0].index()) : kSource.put(mods.parameter));
}

uint64_t ds_fields(const Instruction& in) {
  using namespace layout::ds;
  const Modifiers& mods = in.modifiers;
  uint64_t bits = kResult.put(in.definitions[0].index()) | kOffset.put(mods.offset) | kOffset1.put(mods.offset1) |
                  kGds.put(mods.gds);
  const unsigned first = in.opcode == Opcode::ds_write_addtid_b32 ? 1 : 0;
  const unsigned count = encoded_sources(in.info());
  for (unsigned i = 0; i < count; ++i) bits |= kSources[first + i].put(in.sources[i].index());
  return bits;
}

uint64_t buffer_fields(const Instruction& in) {
  using namespace layout::buffer;
  if (in.source_count == 0) return 0;
  const Modifiers& mods = in.modifiers;
  const bool sends_data = in.info().has(kStore | kAtomic);
  const Operand* address = in.sources + (sends_data ? 1 : 0);
  return kData.put((sends_data ? in.sources[0] : in.definitions[0]).index()) | kAddress.put(address[0].index()) |
         kResourceQuad.put(address[1].index() / 4) | kScalarOffset.put(address[2].reg()) | kOffset.put(mods.offset) |
         kOffen.put(mods.offen) | kIdxen.put(mods.idxen) | kGlc.put(mods.glc) | kDlc.put(mods.dlc) |
         kSlc.put(mods.slc) | kTfe.put(mods.tfe) |
         (in.encoding == Format::mtbuf ? kFormat.put(mods.format) : kLds.put(mods.lds));
}

// Addresses after the first take a byte each.
unsigned extra_address_words(const ImageOperands& operands) { return (operands.addresses.size() + 2) / 4; }

uint64_t image_fields(const Instruction& in) {
  using namespace layout::image;
  const Modifiers& mods = in.modifiers;
  const ImageOperands operands = image_operands(in);
  return kData.put((operands.data.is_off() ? in.definitions[0] : operands.data).index()) |
         kAddress.put(operands.addresses[0].index()) | kExtraWords.put(extra_address_words(operands)) |
         kResourceQuad.put(operands.resource.index() / 4) | kSamplerQuad.put(operands.sampler.index() / 4) |
         kDim.put(mods.dim) | kDmask.put(mods.dmask) | kUnorm.put(mods.unorm) | kGlc.put(mods.glc) |
         kDlc.put(mods.dlc) | kSlc.put(mods.slc) | kR128.put(mods.r128) | kTfe.put(mods.tfe) | kLwe.put(mods.lwe) |
         kA16.put(mods.a16) | kD16.put(mods.d16);
}

unsigned write_extra_addresses(const Instruction& in, uint32_t* words) {
  const ImageOperands operands = image_operands(in);
  for (unsigned i = 0; i + 1 < operands.addresses.size(); ++i) {
    if (i % 4 == 0) words[i / 4] = 0;
    words[i / 4] |= operands.addresses[i + 1].index() << 8 * (i % 4);
  }
  return extra_address_words(operands);
}

uint64_t flat_fields(const Instruction& in) {
  using namespace layout::flat;
  const Modifiers& mods = in.modifiers;
  const bool sends_data = in.info().has(kStore | kAtomic);
  const Operand address = in.sources[0];
  const Operand base = in.sources[sends_data ? 2 : 1];
  const unsigned base_code = !base.is_off() ? base.index() : address.is_off() ? kNoAddressOrBase : code(Reg::null);
  return kResult.put(in.definitions[0].index()) | kAddress.put(address.index()) | kBase.put(base_code) |
         (sends_data ? kData.put(in.sources[1].index()) : 0) | kOffset.put(mods.offset) | kGlc.put(mods.glc) |
         kDlc.put(mods.dlc) | kSlc.put(mods.slc) | kLds.put(mods.lds);
}

uint64_t export_fields(const Instruction& in) {
  using namespace layout::exp;
  const Modifiers& mods = in.modifiers;
  uint64_t bits = kEnabled.put(mods.dmask) | kTarget.put(mods.target) | kCompressed.put(mods.compressed) |
                  kDone.put(mods.done) | kValidMask.put(mods.valid_mask);
  for (unsigned i = 0; i < 4; ++i) bits |= kSources[i].put(in.sources[i].index());
  return bits;
}

uint64_t fields(const Instruction& in) {
  switch (in.encoding) {
    case Format::sop1:
    case Format::sop2:
    case Format::sopc: return salu_fields(in);
    case Format::sopk: return sopk_fields(in);
    case Format::sopp: return layout::salu::kImm.put(in.modifiers.imm);
    case Format::smem: return smem_fields(in);
    case Format::vop1:
    case Format::vop2:
    case Format::vopc: return short_valu_fields(in);
    case Format::vop3:
    case Format::vop3p: return vop3_fields(in);
    case Format::vintrp: return vintrp_fields(in);
    case Format::ds: return ds_fields(in);
    case Format::mubuf:
    case Format::mtbuf: return buffer_fields(in);
    case Format::mimg: return image_fields(in);
    case Format::global:
    case Format::scratch: return flat_fields(in);
    case Format::exp: return export_fields(in);
    case Format::none: break;
  }
  return 0;
}

unsigned fixed_words(const Instruction& in) {
  return in.modifiers.extension != Extension::none ? 2 : layout::of(in.encoding).words;
}

}  // namespace

unsigned encode(const Instruction& instruction, uint32_t* words) {
  const layout::FormatLayout& format = layout::of(instruction.encoding);
  const OpcodeInfo& row = instruction.info();
  const unsigned number = instruction.encoding == Format::vop3 ? vop3_number(row) : row.number;
  const uint64_t bits = format.mark | format.opcode.put(number) | format.opcode_top.put(number >> format.opcode.width) |
                        fields(instruction);
  unsigned count = fixed_words(instruction);
  words[0] = static_cast<uint32_t>(bits);
  if (count == 2) words[1] = static_cast<uint32_t>(bits >> 32);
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
