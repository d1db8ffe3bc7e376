#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compiler/isa/instruction.h"

// The machine IR: the hardware's instructions, with virtual registers.
//
// A virtual register is one dword. Those that must be neighbours are a group, and an operand is a run within a group,
// so that each dword of a wide value lives only as long as it is needed. Registers are written once, except for phis,
// which the edges into them write, and accumulators.
namespace vkgraft::backend {

using isa::Opcode;
using VirtualId = uint32_t;

inline constexpr uint32_t kNone = UINT32_MAX;

struct Operand {
  enum class Kind : uint8_t { off, constant, fixed, scalar, vector };

  uint32_t value = 0;  // The first virtual register, the isa::Reg, or the low word of the constant.
  uint32_t high = 0;
  Kind kind = Kind::off;
  uint8_t dwords = 0;

  static constexpr Operand constant(uint64_t bits, unsigned dwords = 1) {
    return {static_cast<uint32_t>(bits), dwords > 1 ? static_cast<uint32_t>(bits >> 32) : 0, Kind::constant,
            static_cast<uint8_t>(dwords)};
  }
  static constexpr Operand fixed(isa::Reg reg, unsigned dwords = 1) {
    return {isa::code(reg), 0, Kind::fixed, static_cast<uint8_t>(dwords)};
  }

  constexpr bool is_off() const { return kind == Kind::off; }
  constexpr bool is_constant() const { return kind == Kind::constant; }
  constexpr bool is_scalar() const { return kind == Kind::scalar; }
  constexpr bool is_vector() const { return kind == Kind::vector; }
  constexpr bool is_virtual() const { return kind >= Kind::scalar; }
  constexpr bool is(isa::Reg reg) const { return kind == Kind::fixed && value == isa::code(reg); }
  constexpr uint64_t bits() const { return uint64_t{high} << 32 | value; }

  // A constant of more than two dwords is zero.
  constexpr Operand part(unsigned first, unsigned count = 1) const {
    if (is_constant()) return constant(first < 2 ? bits() >> (32 * first) : 0, count);
    return {value + first, 0, kind, static_cast<uint8_t>(count)};
  }

  constexpr bool operator==(const Operand&) const = default;
};

constexpr bool overlap(Operand a, Operand b) {
  return a.is_virtual() && b.is_virtual() && a.value < b.value + b.dwords && b.value < a.value + a.dwords;
}

enum class Pseudo : uint8_t {
  none,
  entry,          // Defines the arguments.
  enter_quads,    // Turns the helper lanes on. It may define the mask of live pixels.
  copy,           // One dword.
  undefine,       // Starts a register's life without giving it a value.
  data_address,   // Defines the address of the constant data.
  swap_halves,    // Each active lane of a wave64 gets the dword of the lane 32 away, through shared VGPRs.
  jump_to_epilog  // The address, then what goes into v0 onwards.
};

// What the scheduler and the removal of dead code may do with an instruction.
enum class Order : uint8_t {
  free,          // Bound by its operands only.
  lanes,         // Removable, but it depends on which lanes are active.
  read,          // Removable, but it stays on its side of `ordered` instructions.
  ordered,       // Stays, in order among its kind.
  leaves_quads,  // As `ordered`. Nothing before it moves behind it, and only what is `free` moves ahead of it.
  fence,         // Stays, and nothing moves across it.
};

struct Instruction {
  Opcode opcode = Opcode::invalid;
  Pseudo pseudo = Pseudo::none;
  Order order = Order::free;
  uint8_t definition_count = 0;
  uint8_t source_count = 0;
  bool glued : 1 = false;             // Moves as one with the instruction before it, whose scc or result it takes.
  bool keeps_definition : 1 = false;  // Writes only some lanes of its result, so it needs the old value.
  uint32_t first_operand = 0;
  uint32_t target = kNone;  // A branch's block.
  isa::Modifiers modifiers;

  const isa::OpcodeInfo& info() const { return isa::info(opcode); }
  bool is_removable() const { return order < Order::ordered; }
};

// What lowering may drop once it knows that a side of a divergent branch needs no copies.
enum class Role : uint8_t {
  plain,
  switch_to_else,  // Turns the else-side's lanes on. Needless if that side is the next block, and empty.
  after_break,  // The same behind a then-side that breaks. If that is one empty block, its lanes can just leave exec.
};

// The wave follows the branches, so scalar registers live along those. One lane skips the blocks in which it is
// inactive, so vector registers live along `lane_successors`.
struct Block {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t wave_successors[2] = {kNone, kNone};
  uint32_t lane_successors[2] = {kNone, kNone};
  uint32_t outermost_loop = kNone;  // Its first block.
  uint16_t loop_depth = 0;
  Role role = Role::plain;
};

struct Virtual {
  VirtualId group = 0;  // Its first register.
  uint8_t group_size = 1;
  bool is_vector = false;
  bool unspillable = false;
  // Derivatives read it in inactive lanes too, so it lives along the wave's path as scalars do.
  bool read_by_neighbours = false;

  bool lives_per_lane() const { return is_vector && !read_by_neighbours; }
};

// Vector registers that are written in inactive lanes too. They are kept apart from all that any lane holds in these
// blocks.
struct WholeWaveRange {
  Operand registers;
  uint32_t first_block = 0;
  uint32_t last_block = 0;
};

struct Program {
  std::vector<Instruction> instructions;
  std::vector<Operand> operand_pool;
  std::vector<Block> blocks;
  std::vector<Virtual> virtuals;
  std::vector<WholeWaveRange> whole_wave;
  Operand scalar_arguments;  // Groups that lie at s0 and v0.
  Operand vector_arguments;
  uint32_t scratch_bytes = 0;  // For each lane.
  uint32_t spilled_scalars = 0;
  uint32_t spilled_vectors = 0;
  uint8_t wave_size = 64;
  uint8_t shared_vgprs = 0;
  isa::Generation generation = isa::Generation::gfx10_3;

  unsigned mask_dwords() const { return wave_size / 32; }
  Operand new_registers(Operand::Kind kind, unsigned dwords);
  Instruction make(Opcode opcode, std::span<const Operand> definitions, std::span<const Operand> sources);
  Instruction make_copy(Operand to, Operand from);

  std::span<Operand> definitions(const Instruction& i) {
    return {operand_pool.data() + i.first_operand, i.definition_count};
  }
  std::span<Operand> sources(const Instruction& i) {
    return {operand_pool.data() + i.first_operand + i.definition_count, i.source_count};
  }
  std::span<const Operand> definitions(const Instruction& i) const {
    return {operand_pool.data() + i.first_operand, i.definition_count};
  }
  std::span<const Operand> sources(const Instruction& i) const {
    return {operand_pool.data() + i.first_operand + i.definition_count, i.source_count};
  }

  std::span<const Instruction> instructions_of(uint32_t block) const {
    return {instructions.data() + blocks[block].begin, instructions.data() + blocks[block].end};
  }

  template <typename Visit>
  void for_each_read(const Instruction& instruction, Visit visit) const {
    for_each_virtual(sources(instruction), visit);
    if (instruction.keeps_definition) for_each_virtual(definitions(instruction), visit);
  }
  template <typename Visit>
  void for_each_write(const Instruction& instruction, Visit visit) const {
    for_each_virtual(definitions(instruction), visit);
  }

 private:
  template <typename Visit>
  static void for_each_virtual(std::span<const Operand> operands, Visit& visit) {
    for (const Operand& operand : operands) {
      if (!operand.is_virtual()) continue;
      VirtualId id = operand.value;
      const VirtualId end = id + operand.dwords;
      do {
        visit(id);
      } while (++id < end);
    }
  }
};

// How the hardware reads a source, which decides what a constant in it means.
isa::Type source_type(const isa::OpcodeInfo& info, unsigned position, unsigned wave_size);

std::string to_string(const Program& program);

}  // namespace vkgraft::backend
