#include "compiler/backend/final/pairing.h"

#include <algorithm>

#include "compiler/isa/dual.h"

namespace vkgraft::backend::final {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Operand;

std::optional<Instruction> pair_as_they_are(const Instruction& a, const Instruction& b) {
  if (isa::pairing_error(a, b) == nullptr) return isa::make_pair(a, b);
  if (isa::pairing_error(b, a) == nullptr) return isa::make_pair(b, a);
  return std::nullopt;
}

// Commuting moves the sources of `a` to each other's register ports.
std::optional<Instruction> pair_commuted(Instruction a, const Instruction& b) {
  const Opcode twin = a.info().commuted;
  if (twin == Opcode::invalid || !a.sources[0].is_vgpr()) return std::nullopt;
  a.opcode = twin;
  std::swap(a.sources[0], a.sources[1]);
  return pair_as_they_are(a, b);
}

}  // namespace

bool may_be_paired(const Instruction& instruction) {
  if (instruction.encoding != isa::Format::vop1 && instruction.encoding != isa::Format::vop2) return false;
  if (instruction.modifiers.extension != isa::Extension::none || !isa::dual_number(instruction.opcode)) return false;
  // A half of a pair reads the halves of an inline constant differently.
  if (instruction.opcode == Opcode::v_dot2c_f32_f16 && instruction.sources[0].is_inline_constant()) return false;
  const std::span<const Operand> sources = instruction.used_sources();
  const auto is_scalar_value = [](Operand source) { return source.is_scalar_register() || source.is_literal(); };
  return std::count_if(sources.begin(), sources.end(), is_scalar_value) <= 1;
}

std::optional<Instruction> try_pair(const Instruction& a, const Instruction& b) {
  if (a.definitions[0].index() % 2 == b.definitions[0].index() % 2) return std::nullopt;
  std::optional<Instruction> pair = pair_as_they_are(a, b);
  if (!pair) pair = pair_commuted(a, b);
  return pair ? pair : pair_commuted(b, a);
}

}  // namespace vkgraft::backend::final
