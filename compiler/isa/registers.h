// The registers that an instruction touches, those that are no operands included.
#pragma once

#include <bit>
#include <cstdint>

#include "compiler/isa/instruction.h"

namespace vkgraft::isa {

// Calls visit(code) for each register of the operand. scc counts as a register, with the code of Reg::scc.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_register(Operand operand, Visit&& visit) {
  if (!operand.is_register() && operand.reg() != Reg::scc) return;
  const unsigned first = code(operand.reg());
  visit(first);
  if (operand.dwords() == 1) [[likely]]
    return;
  for (unsigned reg = first + 1; reg < first + operand.dwords(); ++reg) visit(reg);
}

// Leaves out the exec that every vector instruction reads.
template <typename Visit>
void for_each_read(const Instruction& instruction, unsigned wave_size, Visit&& visit) {
  for (const Operand source : instruction.used_sources()) for_each_register(source, visit);
  const OpcodeInfo& row = instruction.info();
  if (!row.has(kReadsScc | kReadsM0 | kReadsVcc | kReadsExec)) return;
  if (row.has(kReadsScc)) visit(code(Reg::scc));
  if (row.has(kReadsM0)) visit(code(Reg::m0));
  if (row.has(kReadsVcc)) for_each_register(vcc(wave_size), visit);
  if (row.has(kReadsExec)) for_each_register(exec(wave_size), visit);
}

template <typename Visit>
void for_each_write(const Instruction& instruction, unsigned wave_size, Visit&& visit) {
  for (const Operand definition : instruction.used_definitions()) for_each_register(definition, visit);
  const OpcodeInfo& row = instruction.info();
  if (row.has(kWritesScc)) visit(code(Reg::scc));
  if (row.has(kWritesExec)) for_each_register(exec(wave_size), visit);
}

inline bool writes_exec(const Instruction& instruction) {
  constexpr Operand kBothHalves = exec(64);
  return instruction.info().has(kWritesExec) || instruction.definitions[0].overlaps(kBothHalves) ||
         instruction.definitions[1].overlaps(kBothHalves);
}

// A set of register codes.
class RegisterSet {
 public:
  bool contains(unsigned reg) const { return (words_[reg / 64] >> reg % 64 & 1) != 0; }
  void insert(unsigned reg) { words_[reg / 64] |= uint64_t{1} << reg % 64; }
  void erase(unsigned reg) { words_[reg / 64] &= ~(uint64_t{1} << reg % 64); }

  void insert(Operand operand) {
    for_each_register(operand, [this](unsigned reg) { insert(reg); });
  }
  bool overlaps(Operand operand) const {
    bool found = false;
    for_each_register(operand, [&](unsigned reg) { found |= contains(reg); });
    return found;
  }

  RegisterSet& operator|=(const RegisterSet& other) {
    for (unsigned i = 0; i < kWords; ++i) words_[i] |= other.words_[i];
    return *this;
  }
  bool operator==(const RegisterSet&) const = default;

  // In rising order. `visit` may erase the register that it is given.
  template <typename Visit>
  void for_each(Visit&& visit) const {
    for (unsigned i = 0; i < kWords; ++i) {
      for (uint64_t bits = words_[i]; bits != 0; bits &= bits - 1) visit(i * 64 + std::countr_zero(bits));
    }
  }

 private:
  static constexpr unsigned kWords = kRegCodeCount / 64;
  uint64_t words_[kWords] = {};
};

}  // namespace vkgraft::isa
