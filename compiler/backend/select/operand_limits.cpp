// The part of Emitter that fits sources to what an instruction can read.
#include <algorithm>

#include "compiler/backend/select/emitter.h"

namespace vkgraft::backend {
namespace {

// An instruction has one literal word, and a vector instruction reads two scalar values at most, the literal included.
class ScalarReads {
 public:
  explicit ScalarReads(unsigned limit) : limit_(limit) {}

  bool add_register(Operand operand) {
    if (std::find(registers_, registers_ + register_count_, operand) != registers_ + register_count_) return true;
    if (is_full()) return false;
    registers_[register_count_++] = operand;
    return true;
  }

  bool add_constant(Operand operand, isa::Type type) {
    if (isa::inline_constant(operand.bits(), type)) return true;
    const std::optional<uint32_t> word = isa::literal_word(operand.bits(), type);
    if (!word || (has_literal_ ? literal_ != *word : is_full())) return false;
    has_literal_ = true;
    literal_ = *word;
    return true;
  }

 private:
  bool is_full() const { return register_count_ + (has_literal_ ? 1 : 0) >= limit_; }

  unsigned limit_;
  unsigned register_count_ = 0;
  Operand registers_[2];
  bool has_literal_ = false;
  uint32_t literal_ = 0;
};

bool is_wide_shift(const isa::OpcodeInfo& info) {
  return &info == &isa::info(Opcode::v_lshlrev_b64) || &info == &isa::info(Opcode::v_lshrrev_b64) ||
         &info == &isa::info(Opcode::v_ashrrev_i64);
}

}  // namespace

void Emitter::legalise_scalar(const isa::OpcodeInfo& info, std::span<Operand> sources) {
  ScalarReads reads(1);
  for (unsigned i = 0; i < sources.size(); ++i) {
    Operand& source = sources[i];
    const bool fits = !source.is_constant() || reads.add_constant(source, source_type(info, i, program_.wave_size));
    if (source.is_vector() || !fits) source = in_scalar(source);
  }
}

void Emitter::legalise_vector(const isa::OpcodeInfo& info, std::span<Operand> sources,
                              const isa::Modifiers& modifiers) {
  ScalarReads reads(is_wide_shift(info) ? 1 : 2);
  const auto type_of = [&](unsigned i) { return source_type(info, i, program_.wave_size); };
  // Lane masks and lane numbers have nowhere else to go, so they come first.
  for (unsigned i = 0; i < sources.size(); ++i) {
    Operand& source = sources[i];
    if (info.sources[i].bank != isa::Bank::scalar) continue;
    const bool is_mask = info.sources[i].type == isa::Type::mask;
    if (source.is_constant() && !is_mask && isa::inline_constant(source.bits(), type_of(i))) continue;
    source = in_scalar(source);
    reads.add_register(source);
  }
  // Of two literals beside a vector register, the first costs the vector unit nothing in a scalar one.
  const auto is_literal = [&](unsigned i) {
    return sources[i].is_constant() && sources[i].dwords == 1 && !isa::inline_constant(sources[i].bits(), type_of(i));
  };
  if (sources.size() == 3 && sources[0].is_vector() && is_literal(1) && is_literal(2) && sources[1] != sources[2] &&
      info.format != isa::Format::vop3p)
    sources[1] = shared_copy(sources[1], Operand::Kind::scalar);
  const bool vectors_only = modifiers.extension == isa::Extension::dpp16;
  for (unsigned i = 0; i < sources.size(); ++i) {
    Operand& source = sources[i];
    if (source.is_vector() || info.sources[i].bank == isa::Bank::scalar) continue;
    const bool fits = !vectors_only && info.sources[i].bank != isa::Bank::vector &&
                      (source.is_constant() ? reads.add_constant(source, type_of(i)) : reads.add_register(source));
    if (fits) continue;
    // A 64-bit constant that is no literal is cheaper in scalar registers.
    if (!vectors_only && source.is_constant() && source.dwords == 2 && info.sources[i].bank != isa::Bank::vector) {
      source = in_scalar(source);
      if (reads.add_register(source)) continue;
    }
    source = in_vector(source);
  }
}

void Emitter::note_part(Operand result, Operand whole, isa::Select select, bool sign_extended) {
  if (!use_sdwa_ || !result.is_vector() || !whole.is_virtual()) return;
  parts_.resize(std::max<size_t>(parts_.size(), result.value + 1));
  parts_[result.value] = {whole, block_index(), select, sign_extended};
}

const Emitter::Part* Emitter::part_of(Operand operand) const {
  if (!operand.is_vector() || operand.dwords != 1 || operand.value >= parts_.size()) return nullptr;
  const Part& part = parts_[operand.value];
  return part.block == block_index() ? &part : nullptr;
}

// The conversion of an unsigned byte has an opcode for each place.
Opcode Emitter::convert_byte(Opcode opcode, Operand& source) const {
  using enum isa::Opcode;
  constexpr Opcode kByPlace[] = {v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3};
  const Part* part = part_of(source);
  if (part == nullptr || part->sign_extended || part->select > isa::Select::byte3) return opcode;
  source = part->whole;
  return kByPlace[static_cast<unsigned>(part->select)];
}

void Emitter::select_parts(const isa::OpcodeInfo& info, std::span<Operand> sources, isa::Modifiers& modifiers) {
  if (modifiers.extension != isa::Extension::none) return;
  const unsigned halves = info.has(isa::kCrossLane) ? 0 : info.selectable_halves(program_.generation);
  // With SDWA, masks other than a comparison's result would have to be in vcc, and there is no literal.
  bool has_sdwa = info.takes_sdwa(program_.generation) && sources.size() <= 2 && info.definition_count == 1 &&
                  modifiers.omod == isa::Omod::none;
  for (unsigned i = 0; i < sources.size(); ++i) {
    const Operand source = sources[i];
    if (source.is_constant() && !isa::inline_constant(source.bits(), info.sources[i].type)) has_sdwa = false;
  }
  for (unsigned i = 0; i < sources.size(); ++i) {
    const Part* part = part_of(sources[i]);
    if (part == nullptr || (halves & modifiers.opsel & 1U << i) != 0) continue;
    const isa::Type type = info.sources[i].type;
    if ((halves >> i & 1) != 0 && part->select == isa::Select::word1) {
      modifiers.opsel |= 1U << i;
    } else if (has_sdwa && (!isa::is_float(type) || (type == isa::Type::f16 && part->select == isa::Select::word1))) {
      modifiers.extension = isa::Extension::sdwa;
      if (i == 0) modifiers.src0_sel = part->select;
      if (i == 1) modifiers.src1_sel = part->select;
      if (part->sign_extended && !isa::is_float(type)) modifiers.sext |= 1U << i;
    } else {
      continue;
    }
    sources[i] = part->whole;
  }
}

}  // namespace vkgraft::backend
