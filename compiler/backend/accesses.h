#pragma once

#include "compiler/backend/mir.h"

namespace vkgraft::backend {

// Positions are the gaps around instructions: each block has one before its first instruction, and one behind each.
constexpr uint32_t gap_after(uint32_t instruction, uint32_t block) { return instruction + block + 1; }
inline uint32_t first_gap(const Program& program, uint32_t block) { return program.blocks[block].begin + block; }
inline uint32_t last_gap(const Program& program, uint32_t block) { return program.blocks[block].end + block; }

// A read or write of one virtual register.
class Access {
 public:
  // A lasting read is one that the instruction may repeat after it has written.
  enum class Kind : uint8_t { read, lasting_read, write };

  constexpr Access() = default;
  constexpr Access(uint32_t gap, Kind kind) : bits_(gap << kKindBits | static_cast<uint32_t>(kind)) {}

  constexpr uint32_t gap() const { return bits_ >> kKindBits; }  // The one behind the instruction.
  constexpr bool writes() const { return kind() == Kind::write; }
  // The first gap in which this access no longer needs the register.
  constexpr uint32_t end() const { return gap() + (kind() != Kind::read ? 1 : 0); }

 private:
  static constexpr unsigned kKindBits = 2;
  constexpr Kind kind() const { return static_cast<Kind>(bits_ & ((1U << kKindBits) - 1)); }

  uint32_t bits_ = 0;
};

// A wave64 vector instruction runs in two passes, and the first may not overwrite a scalar that the second reads.
inline bool rereads_scalars(const Program& program, const Instruction& instruction) {
  if (instruction.definition_count == 0) return false;
  const Operand& last = program.definitions(instruction).back();
  return last.is_scalar() && last.dwords == 2 && program.wave_size == 64 && isa::is_valu(instruction.info().format);
}

// Visits the accesses of a block in order, an instruction's reads before its writes.
template <typename Read, typename Write>
void for_each_access(const Program& program, uint32_t block, Read read, Write write) {
  uint32_t gap = first_gap(program, block);
  for (const Instruction& instruction : program.instructions_of(block)) {
    ++gap;
    if (rereads_scalars(program, instruction)) [[unlikely]] {
      program.for_each_read(instruction, [&](VirtualId id) {
        read(id, Access(gap, program.virtuals[id].is_vector ? Access::Kind::read : Access::Kind::lasting_read));
      });
    } else {
      program.for_each_read(instruction, [&](VirtualId id) { read(id, Access(gap, Access::Kind::read)); });
    }
    program.for_each_write(instruction, [&](VirtualId id) { write(id, Access(gap, Access::Kind::write)); });
  }
}

}  // namespace vkgraft::backend
