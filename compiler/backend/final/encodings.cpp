// Gives each instruction the shortest encoding that its registers and modifiers allow.
#include <algorithm>
#include <bit>

#include "compiler/backend/final/code.h"

namespace vkgraft::backend::final {
namespace {

using isa::Format;
using isa::Generation;
using isa::Instruction;
using isa::Modifiers;
using isa::Opcode;
using isa::Operand;
using isa::Reg;

// Vector ALU

// GFX11's short encodings can name either half of v0 to v127, and nothing above. GFX10.3's name no halves.
bool halves_fit(const Instruction& in, Generation generation) {
  const unsigned halves = generation == Generation::gfx11 ? in.info().half_operands : 0;
  if ((in.modifiers.opsel & ~halves) != 0) return false;
  for (unsigned rest = halves; rest != 0; rest &= rest - 1) {
    const unsigned bit = rest & ~(rest - 1);
    const Operand operand = bit == isa::kOpselResult ? in.definitions[0] : in.sources[std::countr_zero(bit)];
    if (operand.is_vgpr() ? operand.index() >= isa::kVgprCount / 2 : (in.modifiers.opsel & bit) != 0) return false;
  }
  return true;
}

// The word of DPP16 has room for neg and abs.
bool modifiers_fit(const Instruction& in, Generation generation) {
  const Modifiers& mods = in.modifiers;
  const bool signs_fit = (mods.neg | mods.abs | mods.neg_hi) == 0 || mods.extension == isa::Extension::dpp16;
  return signs_fit && !mods.clamp && mods.omod == isa::Omod::none && halves_fit(in, generation);
}

void swap_first_sources(Instruction& in) {
  std::swap(in.sources[0], in.sources[1]);
  const unsigned opsel = in.modifiers.opsel;
  in.modifiers.opsel = (opsel & ~3U) | (opsel & 1) << 1 | (opsel >> 1 & 1);
}

// The short encodings have no field for a lane mask.
bool masks_are_vcc(const Instruction& in, const isa::OpcodeInfo& row) {
  for (unsigned i = 0; i < row.definition_count; ++i) {
    if (row.definitions[i].type == isa::Type::mask && in.definitions[i].reg() != Reg::vcc) return false;
  }
  return row.sources[2].type != isa::Type::mask || in.sources[2].reg() == Reg::vcc;
}

// For an instruction without neg and abs. Commutes it if need be.
bool make_second_source_vgpr(Instruction& in) {
  if (in.sources[1].is_vgpr()) return true;
  const Opcode twin = in.info().commuted;
  if (!in.sources[0].is_vgpr() || twin == Opcode::invalid) return false;
  swap_first_sources(in);
  in.opcode = twin;
  return true;
}

struct MultiplyAddForms {
  Opcode accumulating = Opcode::invalid;
  Opcode literal_factor = Opcode::invalid;
  Opcode literal_addend = Opcode::invalid;
};

MultiplyAddForms multiply_add_forms(Opcode opcode) {
  switch (opcode) {
    case Opcode::v_fma_f32: return {Opcode::v_fmac_f32, Opcode::v_fmamk_f32, Opcode::v_fmaak_f32};
    case Opcode::v_fma_f16: return {Opcode::v_fmac_f16, Opcode::v_fmamk_f16, Opcode::v_fmaak_f16};
    case Opcode::v_fma_legacy_f32: return {Opcode::v_fmac_legacy_f32};
    case Opcode::v_pk_fma_f16: return {Opcode::v_pk_fmac_f16};
    case Opcode::v_dot2_f32_f16: return {Opcode::v_dot2c_f32_f16};
    case Opcode::v_dot4_i32_i8: return {Opcode::v_dot4c_i32_i8};
    default: return {};
  }
}

// The short packed forms cannot select halves, and read an inline constant's halves in their own way.
bool reads_plain_halves(const Instruction& in) {
  return in.modifiers.opsel_hi == isa::kOpselHiPacked && !in.sources[0].is_inline_constant() &&
         !in.sources[1].is_inline_constant();
}

void shorten_multiply_add(Instruction& in, Generation generation) {
  const MultiplyAddForms forms = multiply_add_forms(in.opcode);
  if (forms.accumulating == Opcode::invalid || in.modifiers.extension != isa::Extension::none ||
      !modifiers_fit(in, generation))
    return;
  if (in.encoding == Format::vop3p && !reads_plain_halves(in)) return;

  Operand* sources = in.sources;
  const auto literals = std::count_if(sources, sources + 3, [](Operand source) { return source.is_literal(); });
  const bool may_fold_literal = literals == 1 && forms.literal_factor != Opcode::invalid;
  const bool adds_to_own_half = (in.modifiers.opsel >> 2 & 1) == in.modifiers.opsel >> 3;
  if (sources[2] == in.definitions[0] && adds_to_own_half && make_second_source_vgpr(in)) {
    in.opcode = forms.accumulating;
  } else if (may_fold_literal && sources[2].is_literal() && make_second_source_vgpr(in)) {
    in.opcode = forms.literal_addend;
  } else if (may_fold_literal && sources[2].is_vgpr()) {
    if (sources[0].is_literal()) swap_first_sources(in);
    in.opcode = forms.literal_factor;
  } else {
    return;
  }
  in.encoding = Format::vop2;
  in.modifiers.opsel_hi = 0;
}

// a + -b is a - b, and a - -b is a + b.
void fold_negation(Instruction& in) {
  const bool is_single = in.opcode == Opcode::v_add_f32 || in.opcode == Opcode::v_sub_f32;
  if (!is_single && in.opcode != Opcode::v_add_f16 && in.opcode != Opcode::v_sub_f16) return;
  const bool subtracts = in.opcode == Opcode::v_sub_f32 || in.opcode == Opcode::v_sub_f16;
  constexpr Opcode kByNegatedSources[2][3] = {{Opcode::v_add_f16, Opcode::v_subrev_f16, Opcode::v_sub_f16},
                                              {Opcode::v_add_f32, Opcode::v_subrev_f32, Opcode::v_sub_f32}};
  const unsigned negated = in.modifiers.neg ^ (subtracts ? 2 : 0);
  if (negated >= 3) return;
  in.opcode = kByNegatedSources[is_single ? 1 : 0][negated];
  in.modifiers.neg = 0;
}

uint32_t reverse_bits(uint32_t bits) {
  bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
  bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
  bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
  return __builtin_bswap32(bits);
}

// Turns the move of a literal into the bit reversal of an inline constant, if there is one.
bool move_by_reversal(Instruction& in, Opcode reversal) {
  const std::optional<Reg> reversed = isa::inline_constant(reverse_bits(in.literal), isa::Type::b32);
  if (reversed) in = isa::make(reversal, {in.definitions[0]}, {{*reversed, 1}});
  return reversed.has_value();
}

void choose_valu_encoding(Instruction& in, Generation generation, bool shorten) {
  const isa::OpcodeInfo& row = in.info();
  in.encoding = row.format;
  const bool is_extended = in.modifiers.extension != isa::Extension::none;
  if ((is_extended && generation == Generation::gfx10_3) || row.has(isa::kOneEncoding)) return;
  if (row.format > Format::vopc) {
    if (shorten) shorten_multiply_add(in, generation);
    return;
  }
  if (shorten && in.modifiers.neg != 0) fold_negation(in);
  if (shorten && in.opcode == Opcode::v_mov_b32 && in.sources[0].is_literal())
    move_by_reversal(in, Opcode::v_bfrev_b32);

  const bool may_commute = (shorten || row.has(isa::kNoVop3)) && !is_extended;
  const bool fits =
      modifiers_fit(in, generation) && masks_are_vcc(in, row) &&
      (row.format == Format::vop1 || (may_commute ? make_second_source_vgpr(in) : in.sources[1].is_vgpr()));
  if (!fits) in.encoding = Format::vop3;
}

// Scalar ALU

bool fits_signed_16(uint32_t value) { return static_cast<int32_t>(value) == static_cast<int16_t>(value); }

Modifiers immediate(uint32_t value) { return {.imm = static_cast<uint16_t>(value)}; }

void shorten_scalar_move(Instruction& in) {
  const uint32_t value = in.literal;
  const int ones = std::popcount(value);
  const int shift = std::countr_zero(value);
  if (fits_signed_16(value)) {
    in = isa::make(Opcode::s_movk_i32, {in.definitions[0]}, {}, immediate(value));
  } else if (!move_by_reversal(in, Opcode::s_brev_b32) && std::countr_one(value >> shift) == ones) {
    in = isa::make(Opcode::s_bfm_b32, {in.definitions[0]}, {isa::inline_integer(ones), isa::inline_integer(shift)});
  }
}

// The s_cmp and s_cmpk rows are in the same order: six signed comparisons, equality first, then six unsigned.
void shorten_scalar_comparison(Instruction& in) {
  constexpr unsigned kPerSignedness = 6;
  constexpr unsigned kEqualities = 2;
  const bool is_reversed = in.sources[0].is_literal();
  const Operand other = in.sources[is_reversed ? 1 : 0];
  if (!other.is_scalar_register()) return;
  const unsigned number = isa::info(is_reversed ? in.info().commuted : in.opcode).number;
  const unsigned relation = number % kPerSignedness;
  const bool is_unsigned = relation < kEqualities ? in.literal <= UINT16_MAX : number >= kPerSignedness;
  if (is_unsigned ? in.literal > UINT16_MAX : !fits_signed_16(in.literal)) return;
  const unsigned first = isa::info(is_unsigned ? Opcode::s_cmpk_eq_u32 : Opcode::s_cmpk_eq_i32).number;
  in = isa::make(isa::find_opcode(Format::sopk, first + relation), {}, {other}, immediate(in.literal));
}

void shorten_scalar_update(Instruction& in, Opcode short_form) {
  const Operand result = in.definitions[0];
  const bool updates = in.sources[1] == result || (in.sources[0] == result && in.info().commuted == in.opcode);
  if (updates && fits_signed_16(in.literal)) in = isa::make(short_form, {result}, {result}, immediate(in.literal));
}

void shorten_scalar_literal(Instruction& in) {
  switch (in.opcode) {
    case Opcode::s_mov_b32: shorten_scalar_move(in); break;
    case Opcode::s_add_i32: shorten_scalar_update(in, Opcode::s_addk_i32); break;
    case Opcode::s_mul_i32: shorten_scalar_update(in, Opcode::s_mulk_i32); break;
    case Opcode::s_cselect_b32: shorten_scalar_update(in, Opcode::s_cmovk_i32); break;
    default:
      if (in.opcode >= Opcode::s_cmp_eq_i32 && in.opcode <= Opcode::s_cmp_le_u32) shorten_scalar_comparison(in);
  }
}

// Images

// Once the instruction has `full` sources, the register extends the last one if it can.
void add_address(Instruction& in, Reg reg, unsigned full) {
  Operand& last = in.sources[full - 1];
  if (in.source_count == full && last.reg() + last.dwords() == reg) {
    last = {last.reg(), last.dwords() + 1};
  } else {
    in.add_source({reg, 1});
  }
}

// The encoding takes one run of address registers, or single ones. On GFX11 the last that it has room for is a run.
void arrange_addresses(Instruction& in, Generation generation) {
  const isa::ImageOperands operands = isa::image_operands(in);
  const std::span<const Operand> addresses = operands.addresses;
  unsigned total = 0;
  bool is_one_run = true;
  for (const Operand address : addresses) {
    is_one_run &= address.reg() == addresses[0].reg() + total;
    total += address.dwords();
  }
  const unsigned most = isa::max_image_addresses(generation);
  if ((is_one_run ? addresses.size() == 1 : addresses.size() == total && total <= most) ||
      total > isa::kMaxImageAddresses)
    return;

  Instruction arranged = in;
  const unsigned first = operands.data.is_off() ? 0 : 1;
  arranged.source_count = first;
  std::fill(arranged.sources + arranged.source_count, std::end(arranged.sources), isa::kOff);
  if (is_one_run) {
    arranged.add_source({addresses[0].reg(), total});
  } else {
    for (const Operand address : addresses) {
      for (unsigned i = 0; i < address.dwords(); ++i) add_address(arranged, address.reg() + i, first + most);
    }
  }
  arranged.add_source(operands.resource);
  if (!operands.sampler.is_off()) arranged.add_source(operands.sampler);
  in = arranged;
}

}  // namespace

void choose_encodings(Code& code, bool shorten) {
  for (const Block& block : code.blocks) {
    for (Instruction& instruction : code.body(block)) {
      const Format format = instruction.info().format;
      if (isa::is_valu(format)) {
        choose_valu_encoding(instruction, code.generation, shorten);
        continue;
      }
      instruction.encoding = format;
      if (format == Format::mimg) arrange_addresses(instruction, code.generation);
      if (shorten && isa::is_salu(format) && instruction.has_literal()) shorten_scalar_literal(instruction);
    }
  }
}

}  // namespace vkgraft::backend::final
