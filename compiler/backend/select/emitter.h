#pragma once

#include <array>
#include <initializer_list>

#include "compiler/backend/mir.h"

namespace vkgraft::backend {

using Operands = std::initializer_list<Operand>;

// A place in the program that branches can name before it is reached.
enum class Label : uint32_t { none = kNone };

// The opcodes for lane masks in one wave size.
struct MaskOpcodes {
  Opcode mov, bit_and, bit_or, bit_xor, and_not, or_not, bit_not, xnor, nand, nor, select, and_saveexec, or_saveexec,
      wqm, find_first, shift_left;
};

// Appends instructions and blocks to a program, and keeps operands within the hardware's limits.
class Emitter {
 public:
  Emitter(Program& program, bool use_sdwa);

  // What is emitted during its life moves as one.
  class Glue {
   public:
    explicit Glue(Emitter& emitter);
    ~Glue();
    Glue(const Glue&) = delete;
    Glue& operator=(const Glue&) = delete;

   private:
    Emitter& emitter_;
  };

  Program& program() { return program_; }
  bool has(Opcode opcode) const { return isa::info(opcode).exists_on(program_.generation); }
  const MaskOpcodes& masks() const { return masks_; }
  Operand exec() const { return Operand::fixed(isa::Reg::exec, program_.mask_dwords()); }
  Operand no_mask() const { return Operand::fixed(isa::Reg::null, program_.mask_dwords()); }
  Operand mask_constant(uint64_t bits) const { return Operand::constant(bits, program_.mask_dwords()); }

  Operand new_scalar(unsigned dwords = 1) { return program_.new_registers(Operand::Kind::scalar, dwords); }
  Operand new_vector(unsigned dwords = 1) { return program_.new_registers(Operand::Kind::vector, dwords); }
  // For what is needed in inactive lanes too, which a spill would lose.
  Operand new_unspillable(unsigned dwords = 1);
  Operand new_mask() { return new_scalar(program_.mask_dwords()); }

  // As given. The reference lasts until the next instruction is emitted.
  Instruction& raw(Opcode opcode, std::span<const Operand> definitions, std::span<const Operand> sources,
                   const isa::Modifiers& modifiers = {}, Order order = Order::free);
  Instruction& raw(Opcode opcode, Operands definitions, Operands sources, const isa::Modifiers& modifiers = {},
                   Order order = Order::free) {
    return raw(opcode, std::span(definitions), std::span(sources), modifiers, order);
  }
  Instruction& pseudo(Pseudo which, std::span<const Operand> definitions, std::span<const Operand> sources,
                      Order order);
  Instruction& last() { return program_.instructions.back(); }

  // An ALU instruction. Sources that it cannot take are moved to registers first.
  Instruction& alu_into(Opcode opcode, Operands definitions, std::span<const Operand> sources,
                        const isa::Modifiers& modifiers = {});
  Instruction& alu_into(Opcode opcode, Operands definitions, Operands sources, const isa::Modifiers& modifiers = {}) {
    return alu_into(opcode, definitions, std::span(sources), modifiers);
  }
  // The same with a new result.
  Operand alu(Opcode opcode, std::span<const Operand> sources, const isa::Modifiers& modifiers = {});
  Operand alu(Opcode opcode, Operands sources, const isa::Modifiers& modifiers = {}) {
    return alu(opcode, std::span(sources), modifiers);
  }
  // An operation on masks that reads or writes exec, or updates an accumulator.
  void fence(Opcode opcode, Operand definition, Operands sources);

  // From a vector to a scalar register it copies the first active lane.
  void copy(Operand to, Operand from, Order order = Order::free);
  Operand concatenate(std::span<const Operand> parts, Operand::Kind kind);
  Operand concatenate(Operands parts, Operand::Kind kind) { return concatenate(std::span(parts), kind); }
  // Given its dwords, it copies those, so that the whole need not be gathered first.
  Operand in_vector(Operand operand, std::span<const Operand> dwords = {});
  Operand in_scalar(Operand operand);  // Of a value that is the same in all lanes.
  Operand not_in_vector(Operand operand) { return operand.is_vector() ? in_scalar(operand) : operand; }

  // Says that `result` is a byte or a half of `whole`, so that its readers in this block may select it themselves.
  void note_part(Operand result, Operand whole, isa::Select select, bool sign_extended);

  Label new_label();
  uint32_t block_index() const { return program_.blocks.size() - 1; }
  Block& block() { return program_.blocks.back(); }
  // Starts a block, unless the present one is still empty.
  void place(Label label);
  // Ends the block. `branch` may be Opcode::invalid for none. Lanes go on to the labels given, or nowhere.
  void end_block(Opcode branch, Label target, Label lanes, Label other_lanes = Label::none);
  void set_loop(uint16_t depth, uint32_t outermost);
  // Turns labels into blocks.
  void finish();

 private:
  struct Part {
    Operand whole;
    uint32_t block = kNone;
    isa::Select select = isa::Select::dword;
    bool sign_extended = false;
  };
  struct SharedCopy {
    Operand from;
    Operand to;
    uint32_t block = kNone;
    uint32_t position = 0;
  };

  Operand shared_copy(Operand operand, Operand::Kind kind, std::span<const Operand> dwords = {});
  void legalise_scalar(const isa::OpcodeInfo& info, std::span<Operand> sources);
  void legalise_vector(const isa::OpcodeInfo& info, std::span<Operand> sources, const isa::Modifiers& modifiers);
  void select_parts(const isa::OpcodeInfo& info, std::span<Operand> sources, isa::Modifiers& modifiers);
  Opcode convert_byte(Opcode opcode, Operand& source) const;
  const Part* part_of(Operand operand) const;
  void start_block();

  Program& program_;
  const MaskOpcodes& masks_;
  bool use_sdwa_;
  unsigned glue_depth_ = 0;
  uint32_t glue_start_ = 0;
  std::vector<uint32_t> label_blocks_;
  std::vector<Part> parts_;  // By virtual register.
  std::array<SharedCopy, 32> shared_copies_;
};

}  // namespace vkgraft::backend
