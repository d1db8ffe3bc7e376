// Every modifier on every vector ALU opcode that takes it. AMD's references define a modifier as a step before or after
// the operation, so each must equal the plain opcode with that step done here. opcodes_test.cpp has the plain results.
#include <bit>
#include <cmath>
#include <functional>

#include "compiler/isa/dual.h"
#include "compiler/isa/encode.h"
#include "compiler/isa/print.h"
#include "simulator/wave/lane_loops.h"
#include "simulator/wave/op.h"
#include "tests/simulator/cases.h"

namespace vkgraft::test {
namespace {

using isa::Format;
using isa::Instruction;
using isa::Opcode;
using isa::Select;
using isa::Type;
using Inputs = std::array<uint64_t, 3>;
using Step = std::function<uint64_t(uint64_t)>;

constexpr unsigned kFirstSource = 8;
constexpr uint64_t kLowHalf = 0xffff;

uint64_t sign_of(Type type) {
  return uint64_t{1} << (isa::is_64_bit(type) ? 63 : isa::is_16_bit(type) || type == Type::pk_f16 ? 15 : 31);
}
uint64_t swap_halves(uint64_t word) { return std::rotl(static_cast<uint32_t>(word), 16); }

uint64_t from_number(Type type, double number) {
  if (type == Type::f64) return std::bit_cast<uint64_t>(number);
  return type == Type::f32 ? float_bits(number) : half_bits(number) | half_bits(0.25 - number) << 16;
}

// Applies a function to the float or floats of a result.
Step on_floats(Type type, const std::function<double(double)>& function) {
  return [=](uint64_t bits) -> uint64_t {
    const auto half = [&](unsigned shift) {
      return half_bits(function(simulator::half_to_float(bits >> shift))) << shift;
    };
    if (type == Type::f64) return std::bit_cast<uint64_t>(function(std::bit_cast<double>(bits)));
    if (type == Type::f32)
      return bits >> 32 << 32 | float_bits(function(std::bit_cast<float>(static_cast<uint32_t>(bits))));
    return type == Type::f16 ? (bits & ~kLowHalf) | half(0) : bits >> 32 << 32 | half(0) | half(16);
  };
}

Instruction plain_form(Opcode opcode, unsigned wave_size, unsigned result = kResult,
                       unsigned first_source = kFirstSource) {
  const isa::OpcodeInfo& row = isa::info(opcode);
  Instruction instruction = isa::make(opcode);
  if (row.format == Format::vop3p && !isa::is_mixed_precision(opcode))
    instruction.modifiers.opsel_hi = isa::kOpselHiPacked;
  const auto place = [&](Type type, unsigned number) {
    return type == Type::mask ? isa::vcc(wave_size) : isa::vgpr(number, isa::dwords(type, wave_size));
  };
  for (unsigned i = 0; i < row.definition_count; ++i)
    instruction.add_definition(place(row.definitions[i].type, result));
  for (unsigned i = 0; i < row.source_count; ++i) {
    instruction.add_source(place(row.sources[i].type, i == row.tied_source ? result : first_source + 2 * i));
  }
  if (has_word(opcode, "fmaak") || has_word(opcode, "fmamk")) {
    instruction.sources[has_word(opcode, "fmaak") ? 2 : 1] = isa::kLiteral;
    instruction.literal = 0x41204900;
  }
  return instruction;
}

class ModifierOpcodes : public OpcodeCases {
 protected:
  bool can_run(const Instruction& instruction, unsigned wave_size = 64) const {
    simulator::Op op{.instruction = instruction};
    return isa::encoding_error(instruction, wave_size, generation) == nullptr &&
           simulator::prepare_vector_alu(op) != nullptr;
  }

  // Only `lane` has the inputs. The last two results are lane 0's bits of vcc and exec.
  static std::string program(const std::string& code, const Inputs& inputs, unsigned lane = 0) {
    Words words;
    for (const uint64_t input : inputs)
      words = words + Words{static_cast<uint32_t>(input), static_cast<uint32_t>(input >> 32)};
    return "s_denorm_mode 0; s_mov_b64 vcc, 1;" + set_vgprs(kFirstSource, Words(words.size())) + "s_mov_b32 exec_lo, " +
           std::to_string(1 << lane) + ";" + set_vgprs(kFirstSource, words) + "s_mov_b32 exec_lo, 15;" + code +
           "s_and_b32 s10, vcc_lo, 1; s_and_b32 s11, exec_lo, 1; s_mov_b32 exec_lo, 1; s_waitcnt_depctr 0;" +
           "v_mov_b32 v20, s10; v_mov_b32 v21, s11;";
  }

  // In each encoding that has the modifiers. `after` turns the plain result into the expected one.
  void compare(const isa::Modifiers& modifiers, const Inputs& inputs, const Inputs& plain_inputs,
               const Step& after = {}) {
    for (const Format encoding : {plain_.encoding, Format::vop3}) {
      Instruction modified = plain_;
      modified.modifiers = modifiers;
      modified.encoding = encoding;
      if (!can_run(modified)) continue;
      const bool moves = modifiers.extension == isa::Extension::dpp16 || modifiers.extension == isa::Extension::dpp8;
      // Only the first source comes from another lane.
      const std::string others =
          moves ? set_vgprs(kFirstSource + 2, {static_cast<uint32_t>(inputs[1]), 0, static_cast<uint32_t>(inputs[2])})
                : "";
      programs_.push_back(program(others + encoded(modified, generation), inputs, moves ? 2 : 0));
      programs_.push_back(program(encoded(plain_, generation), plain_inputs));
      checks_.push_back({isa::to_string(modified, generation), after});
      if (plain_.encoding == Format::vop3) break;
    }
  }

  template <typename Change>
  isa::Modifiers with(Change change) const {
    isa::Modifiers modifiers = plain_.modifiers;
    change(modifiers);
    return modifiers;
  }

  Inputs changed(unsigned source, uint64_t value) const {
    Inputs inputs = inputs_;
    inputs[source] = value;
    return inputs;
  }

  void add_signs(unsigned i) {
    const uint8_t bit = 1 << i;
    const Type type = plain_.info().sources[i].type;
    const uint64_t sign = sign_of(type), negative = inputs_[i] | sign, positive = negative ^ sign;
    compare(with([&](auto& m) { m.neg = bit; }), inputs_, changed(i, inputs_[i] ^ sign));
    compare(with([&](auto& m) { m.abs = bit; }), changed(i, negative), changed(i, positive));
    compare(with([&](auto& m) { m.abs = m.neg = bit; }), changed(i, negative), changed(i, negative));
    if (type == Type::pk_f16)
      compare(with([&](auto& m) { m.neg_hi = bit; }), inputs_, changed(i, inputs_[i] ^ sign << 16));
  }

  void add_halves(unsigned i) {
    const uint8_t bit = 1 << i;
    const uint64_t input = inputs_[i];
    if (isa::is_mixed_precision(plain_.opcode)) {
      compare(with([&](auto& m) { m.opsel_hi = bit; }), changed(i, half_bits(3)), changed(i, float_bits(3)));
      compare(with([&](auto& m) { m.opsel = m.opsel_hi = bit; }), changed(i, half_bits(3) << 16),
              changed(i, float_bits(3)));
    } else if (plain_.encoding == Format::vop3p) {
      if (!isa::is_packed(plain_.info().definitions[0].type)) return;  // A dot product reads whole registers.
      compare(with([&](auto& m) { m.opsel = bit; }), inputs_, changed(i, (input >> 16 & kLowHalf) * 0x10001));
      compare(with([&](auto& m) { m.opsel_hi &= ~bit; }), inputs_, changed(i, (input & kLowHalf) * 0x10001));
    } else if ((plain_.info().selectable_halves(generation) & bit) != 0) {
      compare(with([&](auto& m) { m.opsel = bit; }), changed(i, swap_halves(input)), inputs_);
    }
  }

  void add_parts(unsigned i) {
    const bool is_float = isa::is_float(plain_.info().sources[i].type);
    const auto selecting = [&](Select select, bool extends) {
      return with([&](auto& m) {
        m.extension = isa::Extension::sdwa;
        (i == 0 ? m.src0_sel : m.src1_sel) = select;
        m.sext = extends ? 1 << i : 0;
        m.dst_unused = plain_.info().format == Format::vopc ? isa::Unused::pad : isa::Unused::preserve;
        if (isa::is_16_bit(plain_.info().definitions[0].type)) m.dst_sel = Select::word0;
      });
    };
    compare(selecting(Select::word1, false), changed(i, swap_halves(inputs_[i])), changed(i, inputs_[i] & kLowHalf));
    if (!is_float) compare(selecting(Select::byte2, true), changed(i, 0x12fd3456), changed(i, 0xfffffffd));
  }

  void add_results() {
    const isa::OpcodeInfo& row = plain_.info();
    const Type type = row.definitions[0].type;
    const Step to_high_half = [](uint64_t bits) {
      return bits >> 32 << 32 | (bits & kLowHalf) << 16 | (kUntouched & kLowHalf);
    };
    if ((row.selectable_halves(generation) & isa::kOpselResult) != 0 && row.tied_source == isa::kNotTied) {
      compare(with([](auto& m) { m.opsel = isa::kOpselResult; }), inputs_, inputs_, to_high_half);
    }
    if (row.format != Format::vopc && row.takes_sdwa(generation)) {
      compare({.extension = isa::Extension::sdwa, .dst_sel = Select::word1, .dst_unused = isa::Unused::preserve},
              inputs_, inputs_, to_high_half);
    }
    if (!isa::is_float(type) || has_word(plain_.opcode, "mixhi") || has_word(plain_.opcode, "pkrtz")) return;
    const auto clamped = [](double x) { return std::fmin(std::fmax(x, 0), 1) + 0.0; };
    compare(with([](auto& m) { m.clamp = true; }), inputs_, inputs_, on_floats(type, clamped));
    for (const std::pair<isa::Omod, double>& scale :
         {std::pair{isa::Omod::mul2, 2.0}, {isa::Omod::mul4, 4.0}, {isa::Omod::div2, 0.5}}) {
      compare(with([&](auto& m) { m.omod = scale.first; }), inputs_, inputs_,
              on_floats(type, [=](double x) { return x * scale.second + 0.0; }));
    }
  }

  void add_all(Opcode opcode) {
    constexpr double kNumbers[] = {1.625, -2.25, 0.75};
    constexpr uint64_t kIntegers[] = {0x00000007fff30005, 0x0000000200020003, 0x000000010009fff4};
    plain_ = plain_form(opcode, 64);
    if (!can_run(plain_)) return;
    const isa::OpcodeInfo& row = plain_.info();
    const unsigned sources = std::min<unsigned>(row.source_count, inputs_.size());
    for (unsigned i = 0; i < sources; ++i) {
      inputs_[i] = isa::is_float(row.sources[i].type) ? from_number(row.sources[i].type, kNumbers[i]) : kIntegers[i];
    }
    for (unsigned i = 0; i < sources; ++i) {
      if (i == row.tied_source || row.sources[i].type == Type::mask) continue;
      // The bits mean other things in dot products.
      const bool is_dot = isa::name(opcode).starts_with("v_dot");
      if ((row.sign_sources >> i & 1) != 0 && !is_dot) add_signs(i);
      add_halves(i);
      if (i < 2 && row.takes_sdwa(generation)) add_parts(i);
    }
    add_results();
    compare(with([](auto& m) { m.extension = isa::Extension::dpp16, m.dpp = isa::dpp::quad_perm(2, 0, 0, 0); }),
            inputs_, inputs_);
    compare(with([](auto& m) { m.extension = isa::Extension::dpp8, m.dpp = 2; }), inputs_, inputs_);
  }

  void expect_equal_results(uint32_t wave_size) {
    const std::vector<Results> results = run(programs_, wave_size);
    for (size_t i = 0; i < checks_.size(); ++i) {
      Results expected = results[2 * i + 1];
      if (checks_[i].after) {
        const uint64_t bits = checks_[i].after(uint64_t{expected[1]} << 32 | expected[0]);
        expected[0] = static_cast<uint32_t>(bits);
        expected[1] = bits >> 32;
      }
      EXPECT_EQ(results[2 * i], expected) << checks_[i].name;
    }
  }

  struct Check {
    std::string name;
    Step after;
  };

  Instruction plain_;
  Inputs inputs_{};
  std::vector<std::string> programs_;  // For each check, the modified instruction and then the plain one.
  std::vector<Check> checks_;
};

TEST_P(ModifierOpcodes, AreStepsAroundThePlainOperation) {
  for (const Opcode opcode : opcodes()) {
    const isa::OpcodeInfo& row = isa::info(opcode);
    if (row.format >= Format::vop1 && row.format <= Format::vop3p && !row.has(isa::kCrossLane | isa::kInterpolates))
      add_all(opcode);
  }
  EXPECT_GT(checks_.size(), 1000U);
  expect_equal_results(64);
}

class PairedOpcodes : public ModifierOpcodes {};

// Beside a move, as the first and as the second half.
TEST_P(PairedOpcodes, EqualTheTwoInstructions) {
  const Instruction move = plain_form(Opcode::v_mov_b32, 32, kResult + 1, kFirstSource + 1);
  const Inputs inputs = {uint64_t{7} << 32 | float_bits(1.625), float_bits(-2.25)};
  for (const Opcode opcode : opcodes()) {
    if (!isa::dual_number(opcode)) continue;
    Instruction half = plain_form(opcode, 32);
    if (has_word(opcode, "fmamk")) half.sources[2] = isa::vgpr(kFirstSource + 2);
    for (const auto& [first, second] : {std::pair{half, move}, {move, half}}) {
      if (isa::pairing_error(first, second) != nullptr || !can_run(half, 32)) continue;
      const Instruction pair = isa::make_pair(first, second);
      programs_.push_back(program(encoded(pair, generation), inputs));
      programs_.push_back(program(encoded(first, generation) + encoded(second, generation), inputs));
      checks_.push_back({isa::to_string(pair, generation)});
    }
  }
  EXPECT_GT(checks_.size(), 20U);
  expect_equal_results(32);
}

ON_EACH_GENERATION(ModifierOpcodes);
INSTANTIATE_TEST_SUITE_P(, PairedOpcodes, testing::Values("navi31"), [](const auto& info) { return info.param; });

}  // namespace
}  // namespace vkgraft::test
