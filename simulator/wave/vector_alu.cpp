// Runs a vector ALU instruction: fetches its sources, applies its kernel, and writes its results.

#include <algorithm>

#include "compiler/isa/dual.h"
#include "simulator/wave/cross_lane.h"
#include "simulator/wave/modifiers.h"

namespace vkgraft::simulator {
namespace {

using isa::Opcode;
using isa::Select;
using isa::Type;

constexpr unsigned kMaxAluSources = 3;

enum class Sample : uint8_t { value, twin };
// A packed instruction is two 16-bit ones.
enum class Pass : uint8_t { only, low, high };

// Their neg bits mark the signed sources.
bool mixes_signs(Opcode opcode) { return opcode == Opcode::v_dot4_i32_iu8 || opcode == Opcode::v_dot8_i32_iu4; }

bool starts_interpolation(Opcode opcode) {
  return opcode == Opcode::v_interp_p10_f32 || opcode == Opcode::v_interp_p10_f16_f32 ||
         opcode == Opcode::v_interp_p10_rtz_f16_f32;
}

bool rounds_toward_zero(Opcode opcode) {
  return opcode == Opcode::v_interp_p10_rtz_f16_f32 || opcode == Opcode::v_interp_p2_rtz_f16_f32;
}

bool is_packed_pair(const isa::OpcodeInfo& info) {
  return isa::is_packed(info.definitions[0].type) && isa::is_packed(info.sources[0].type);
}

Type half_of(Type type) { return type == Type::pk_f16 ? Type::f16 : Type::b16; }
Select word(bool high) { return high ? Select::word1 : Select::word0; }

// The sources whose high half goes into a packed result's. From GFX11 on, the short encoding gives an inline constant
// to both halves.
unsigned high_halves(const isa::Instruction& instruction, Generation generation) {
  if (instruction.encoding == isa::Format::vop3p) return instruction.modifiers.opsel_hi;
  const bool repeats_constant = generation == Generation::gfx11 && instruction.sources[0].is_inline_constant();
  return isa::kOpselHiPacked & ~unsigned{repeats_constant};
}

SourceForm source_form(const isa::Instruction& instruction, unsigned index, Pass pass, Generation generation) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  SourceForm form{.type = instruction.info().sources[index].type,
                  .absolute = bit(modifiers.abs, index),
                  .negated = bit(modifiers.neg, index) && !mixes_signs(instruction.opcode)};
  if (pass != Pass::only) {
    form.type = half_of(form.type);
    form.select = word(bit(pass == Pass::low ? modifiers.opsel : high_halves(instruction, generation), index));
    form.negated = bit(pass == Pass::low ? modifiers.neg : modifiers.neg_hi, index);
  } else if (modifiers.extension == isa::Extension::sdwa && index < 2) {
    form.select = index == 0 ? modifiers.src0_sel : modifiers.src1_sel;
    form.sign_extends = bit(modifiers.sext, index);
  } else {
    if (isa::is_mixed_precision(instruction.opcode) && bit(modifiers.opsel_hi, index)) form.type = Type::f16;
    if (isa::is_16_bit(form.type) && bit(modifiers.opsel, index)) form.select = Select::word1;
  }
  return form;
}

// One execution of an instruction.
class Execution {
 public:
  Execution(WaveState& wave, const Op& op)
      : wave_(wave),
        op_(op),
        instruction_(op.instruction),
        info_(op.instruction.info()),
        source_count_(std::min<unsigned>(instruction_.source_count, kMaxAluSources)),
        lanes_(wave.exec()) {}

  // Reads the sources and works out the results, but writes nothing yet.
  void run() {
    fetch_from_other_lanes();
    count_ = lanes_ >> kHalfWave != 0 ? kMaxLanes : kHalfWave;
    const bool known = check_sources();
    mask_ = Scalar(evaluate(Sample::value, results_[0].value, results_[1].value));
    if (!known) {
      mask_.twin = evaluate(Sample::twin, results_[0].twin, results_[1].twin);
      results_[0].compare_twins(lanes_);
      results_[1].compare_twins(lanes_);
      // Two samples of a one-bit result agree too often by chance.
      if (info_.format == isa::Format::vopc) mask_.twin = mask_.value ^ (lanes_with_unknown_sources() & lanes_);
    }
  }

  void write_results() {
    Scalar mask = mask_;
    const LaneMask uncertain = wave_.uncertain_lanes();
    mask.twin = (mask.twin & ~uncertain) | (~mask.value & uncertain);
    if (info_.has(isa::kWritesExec)) wave_.write_scalar(isa::exec(wave_.size), mask);
    for (const isa::Operand target : instruction_.used_definitions()) {
      if (!target.is_vgpr()) {
        wave_.write_scalar(target, mask);
        continue;
      }
      for (unsigned i = 0; i < target.dwords(); ++i)
        wave_.write_vgpr(target.index() + i, results_[i], lanes_, written_bits_);
    }
  }

 private:
  void fetch_from_other_lanes() {
    const isa::Extension extension = instruction_.modifiers.extension;
    if (extension == isa::Extension::dpp16 || extension == isa::Extension::dpp8) {
      lanes_ = fetch_dpp_source(wave_, instruction_, fetched_[0]);
      fetched_sources_ = 1;
    } else if (info_.format == isa::Format::vinterp) {
      // A quad's lanes hold P0, P10 and P20.
      wave_.wait({.exp = instruction_.modifiers.wait_exp});
      const bool is_first = starts_interpolation(instruction_.opcode);
      fetch_from_quad(wave_, instruction_.sources[0].index(), is_first ? 1 : 2, fetched_[0]);
      if (is_first) fetch_from_quad(wave_, instruction_.sources[2].index(), 0, fetched_[2]);
      fetched_sources_ = is_first ? 0b101 : 1;
    }
  }

  // Hardware reads a scalar source as 32 bits even when it then picks a half.
  Scalar read_scalar_source(unsigned index, Type type) const {
    const isa::Operand operand = instruction_.sources[index];
    if (type == Type::mask) return wave_.read_scalar(operand, wave_.size == kMaxLanes ? Type::b64 : Type::b32);
    if (operand.is_literal() && isa::is_16_bit(type)) return wave_.read_scalar(operand, Type::b32);
    return wave_.read_scalar(operand, type == Type::f16 ? Type::pk_f16 : type == Type::b16 ? Type::b32 : type);
  }

  // Checks the waits, and says whether all that the active lanes read is known.
  bool check_sources() {
    LaneMask unknown = 0;
    for (unsigned index = 0; index < source_count_; ++index) {
      if (bit(fetched_sources_, index)) {
        unknown |= fetched_[index].unwritten;
        continue;
      }
      const isa::Operand operand = instruction_.sources[index];
      if (operand.is_vgpr()) {
        for (unsigned i = 0; i < operand.dwords(); ++i)
          unknown |= wave_.read_vgpr(operand.index() + i, lanes_).unwritten;
        continue;
      }
      const bool is_half = isa::is_mixed_precision(instruction_.opcode) && bit(instruction_.modifiers.opsel_hi, index);
      scalars_[index] = read_scalar_source(index, is_half ? Type::f16 : info_.sources[index].type);
      if (!scalars_[index].is_known()) unknown = lanes_;
    }
    return (unknown & lanes_) == 0;
  }

  SourceLanes raw_source(unsigned index, Sample sample, WideLanes& room) const {
    const auto pick = [sample](const Vector& vector) {
      return sample == Sample::value ? &vector.value : &vector.twins();
    };
    if (bit(fetched_sources_, index)) return {pick(fetched_[index])};
    const isa::Operand operand = instruction_.sources[index];
    if (operand.is_vgpr()) {
      const Vector* first = &wave_.vgprs[operand.index()];
      return {pick(first[0]), operand.dwords() > 1 ? pick(first[1]) : nullptr};
    }
    const uint64_t value = sample == Sample::value ? scalars_[index].value : scalars_[index].twin;
    const Type type = info_.sources[index].type;
    if (type == Type::mask) {
      expand_mask(value, 1, room.low);
    } else {
      room.low.fill(static_cast<uint32_t>(value));
      if (isa::is_64_bit(type)) room.high.fill(value >> 32);
    }
    return {&room.low, &room.high};
  }

  SourceLanes source(unsigned index, Sample sample, Pass pass, WideLanes& room) const {
    return apply_source_modifiers(raw_source(index, sample, room),
                                  source_form(instruction_, index, pass, wave_.generation), op_.alu->sources,
                                  wave_.mode, count_, room);
  }

  LaneMask lanes_with_unknown_sources() {
    LaneMask unknown = 0;
    for (unsigned index = 0; index < source_count_; ++index) {
      const SourceLanes value = source(index, Sample::value, Pass::only, rooms_[0]);
      const SourceLanes twin = source(index, Sample::twin, Pass::only, rooms_[1]);
      unknown |= differing_lanes(*value.low, *twin.low);
      if (isa::is_64_bit(info_.sources[index].type)) unknown |= differing_lanes(*value.high, *twin.high);
    }
    return unknown;
  }

  void compute(Sample sample, Pass pass, Lanes& low, Lanes& high) {
    KernelIo io{.result_low = low.data(),
                .result_high = high.data(),
                .carry = carry_.data(),
                .lanes = count_,
                .condition = op_.condition};
    for (unsigned index = 0; index < source_count_; ++index) {
      const SourceLanes lanes = source(index, sample, pass, rooms_[index]);
      io.low[index] = lanes.low->data();
      if (lanes.high != nullptr) io.high[index] = lanes.high->data();
    }
    const Type type = pass == Pass::only ? info_.definitions[0].type : half_of(info_.definitions[0].type);
    const ScopedRounding rounding(rounds_toward_zero(instruction_.opcode) ? Rounding::toward_zero
                                  : isa::is_float(type)                   ? wave_.mode.rounding(type)
                                                                          : Rounding::nearest);
    (instruction_.modifiers.clamp && op_.alu->saturating != nullptr ? op_.alu->saturating : op_.alu->kernel)(io);
    finish_float_result(low, high, type, instruction_.modifiers, wave_.mode, count_);
  }

  // Returns the lane mask that the instruction makes, if it makes one.
  LaneMask evaluate(Sample sample, Lanes& low, Lanes& high) {
    if (is_packed_pair(info_)) {
      compute(sample, Pass::low, low, low);
      compute(sample, Pass::high, high, high);
      for_lanes(count_, [&](size_t lane) { low[lane] = (low[lane] & 0xffff) | high[lane] << 16; });
      return 0;
    }
    compute(sample, Pass::only, low, high);
    if (info_.format != isa::Format::vopc) place(low);
    return makes_mask() ? nonzero_lanes(carry_) & lanes_ : 0;
  }

  void place(Lanes& result) {
    const isa::Modifiers& modifiers = instruction_.modifiers;
    const bool narrow = isa::is_16_bit(info_.definitions[0].type);
    if (modifiers.extension == isa::Extension::sdwa) {
      const Select select = narrow && modifiers.dst_sel == Select::dword ? Select::word0 : modifiers.dst_sel;
      written_bits_ = place_result(result, select, modifiers.dst_unused, count_);
    } else if (narrow) {
      const bool high = (modifiers.opsel & isa::kOpselResult) != 0 || instruction_.opcode == Opcode::v_fma_mixhi_f16;
      written_bits_ = place_result(result, word(high), isa::Unused::preserve, count_);
    }
  }

  bool makes_mask() const { return info_.format == isa::Format::vopc || info_.definition_count == 2; }

  WaveState& wave_;
  const Op& op_;
  const isa::Instruction& instruction_;
  const isa::OpcodeInfo& info_;
  const unsigned source_count_;
  LaneMask lanes_;                // Those that are written.
  unsigned count_ = 0;            // Those that are computed, from lane 0.
  unsigned fetched_sources_ = 0;  // A bit for each that comes from other lanes.
  uint32_t written_bits_ = ~0u;
  Scalar scalars_[kMaxAluSources];
  Vector fetched_[kMaxAluSources];
  Scalar mask_;
  Vector results_[2];
  WideLanes rooms_[kMaxAluSources];
  Lanes carry_;
};

void execute(WaveState& wave, const Op& op) {
  Execution execution(wave, op);
  execution.run();
  execution.write_results();
}

void execute_pair(WaveState& wave, const Op& op) {
  Execution first(wave, op.halves[0]), second(wave, op.halves[1]);
  first.run();
  second.run();
  first.write_results();
  second.write_results();
}

const AluRow* find_row(Opcode opcode) {
  static const auto rows = [] {
    std::array<const AluRow*, isa::kOpcodeCount> by_opcode{};
    for (const AluRow& row : integer_rows()) by_opcode[static_cast<size_t>(row.opcode)] = &row;
    for (const AluRow& row : float_rows()) by_opcode[static_cast<size_t>(row.opcode)] = &row;
    return by_opcode;
  }();
  return rows[static_cast<size_t>(opcode)];
}

// A dot product reads whole registers, so it is modelled only with the usual choice of halves.
bool has_unmodelled_modifier(const Op& op) {
  const isa::Instruction& instruction = op.instruction;
  const isa::Modifiers& modifiers = instruction.modifiers;
  const isa::OpcodeInfo& info = instruction.info();
  if (modifiers.clamp && !isa::is_float(info.definitions[0].type) && op.alu->saturating == nullptr) return true;
  const bool is_dot =
      info.format == isa::Format::vop3p && !is_packed_pair(info) && !isa::is_mixed_precision(instruction.opcode);
  return is_dot && (modifiers.opsel != 0 || bits(modifiers.opsel_hi, 0, 2) != 3 ||
                    (modifiers.neg != 0 && !mixes_signs(instruction.opcode)) || modifiers.neg_hi != 0);
}

}  // namespace

Handler prepare_vector_alu(Op& op) {
  if (op.instruction.encoding == isa::Format::vopd) {
    for (const isa::Instruction& half : isa::dual_halves(op.instruction)) {
      if (prepare_vector_alu(op.halves.emplace_back(Op{.instruction = half})) == nullptr) return nullptr;
    }
    return execute_pair;
  }
  const Opcode opcode = op.instruction.opcode;
  if (mixes_signs(opcode)) op.condition = op.instruction.modifiers.neg;
  op.alu = isa::info(opcode).format == isa::Format::vopc ? comparison_row(opcode, op.condition) : find_row(opcode);
  return op.alu != nullptr && !has_unmodelled_modifier(op) ? execute : nullptr;
}

}  // namespace vkgraft::simulator
