#include "compiler/isa/dual.h"

#include <algorithm>

namespace vkgraft::isa {
namespace {

using enum Opcode;

// By number.
constexpr Opcode kDualOpcodes[] = {v_fmac_f32, v_fmaak_f32,  v_fmamk_f32,      v_mul_f32, v_add_f32,
                                   v_sub_f32,  v_subrev_f32, v_mul_legacy_f32, v_mov_b32, v_cndmask_b32,
                                   v_max_f32,  v_min_f32,    v_dot2c_f32_f16,  invalid,   invalid,
                                   invalid,    v_add_nc_u32, v_lshlrev_b32,    v_and_b32};

constexpr uint8_t kNotDual = 0xff;

constexpr std::array<uint8_t, kOpcodeCount> index_dual_numbers() {
  std::array<uint8_t, kOpcodeCount> numbers{};
  numbers.fill(kNotDual);
  for (size_t number = 0; number < std::size(kDualOpcodes); ++number) {
    if (kDualOpcodes[number] != invalid) numbers[static_cast<size_t>(kDualOpcodes[number])] = number;
  }
  return numbers;
}

constexpr std::array<uint8_t, kOpcodeCount> kDualNumbers = index_dual_numbers();

// The register file has four banks, each with one port for each source position. The third position has two ports in
// all.
bool share_a_port(Operand a, Operand b, unsigned position) {
  const unsigned banks = position == 2 ? 2 : 4;
  return a.is_vgpr() && b.is_vgpr() && a.index() % banks == b.index() % banks;
}

// A literal and a lane mask count as scalar values too.
unsigned scalar_values(const Instruction& first, const Instruction& second) {
  Reg seen[6];
  unsigned count = 0;
  for (const Instruction* half : {&first, &second}) {
    for (const Operand source : half->used_sources()) {
      if (!source.is_scalar_register() && !source.is_literal()) continue;
      if (std::find(seen, seen + count, source.reg()) == seen + count) seen[count++] = source.reg();
    }
  }
  return count;
}

}  // namespace

std::optional<unsigned> dual_number(Opcode opcode) {
  const uint8_t number = kDualNumbers[static_cast<size_t>(opcode)];
  return number == kNotDual ? std::nullopt : std::optional<unsigned>(number);
}

Opcode find_dual_opcode(unsigned number) { return number < std::size(kDualOpcodes) ? kDualOpcodes[number] : invalid; }

const char* pairing_error(const Instruction& first, const Instruction& second) {
  if (dual_number(first.opcode).value_or(kNotDual) >= kSecondHalfOnly || !dual_number(second.opcode)) {
    return "the opcode cannot be this half of a pair";
  }
  if (first.definitions[0].index() % 2 == second.definitions[0].index() % 2) {
    return "a pair needs one even and one odd result";
  }
  for (unsigned i = 0; i < std::min(first.source_count, second.source_count); ++i) {
    if (share_a_port(first.sources[i], second.sources[i], i)) return "the halves of a pair read the same VGPR bank";
  }
  if (first.has_literal() && second.has_literal() && first.literal != second.literal) return "a pair has one literal";
  return scalar_values(first, second) > 2 ? "too many scalar sources" : nullptr;
}

Instruction make_pair(const Instruction& first, const Instruction& second) {
  Instruction pair = first;
  pair.encoding = Format::vopd;
  pair.second_opcode = second.opcode;
  pair.add_definition(second.definitions[0]);
  for (const Operand source : second.used_sources()) pair.add_source(source);
  if (second.has_literal()) pair.literal = second.literal;
  return pair;
}

std::array<Instruction, 2> dual_halves(const Instruction& pair) {
  std::array<Instruction, 2> halves = {make(pair.opcode, {pair.definitions[0]}),
                                       make(pair.second_opcode, {pair.definitions[1]})};
  const Operand* source = pair.sources;
  for (Instruction& half : halves) {
    while (half.source_count < half.info().source_count) half.add_source(*source++);
    if (half.has_literal()) half.literal = pair.literal;
  }
  return halves;
}

}  // namespace vkgraft::isa
