#pragma once

#include <optional>

#include "compiler/backend/backend.h"
#include "compiler/backend/select/emitter.h"
#include "compiler/backend/select/survey.h"

namespace vkgraft::backend {

// What the parts of instruction selection share: the function, and where each of its values is.
//
// Every instruction is selected in turn. One that can absorb the maker of an operand looks through that operand, and
// what is left unused is removed afterwards. Values narrower than a dword have no defined upper bits, and booleans
// are lane masks with no defined bits in inactive lanes.
class Context : public Emitter {
 public:
  Context(const ir::Function& function, const Options& options, Program& program);

  const ir::Function& function;
  const Options& options;
  const Survey survey;
  ir::Value current = ir::Value::none;
  VirtualId first_own_register = 0;  // Of those made for the present instruction.

  // A constant or a register that equals exec, or off.
  Operand known_exec;
  // The pixels that are neither helpers nor killed, while exec may hold others. Otherwise off.
  Operand live_pixels;

  // The address of the constant data, and the block that has it.
  Operand data_address;
  uint32_t data_address_block = kNone;

  // Within a divergent construct: inactive lanes hold values that they will need.
  bool lanes_wait = false;

  void start(ir::Value value) {
    current = value;
    first_own_register = program().virtuals.size();
  }
  bool is_on(ir::Switch which) const { return options.switches[which]; }
  const ir::Instruction& instruction() const { return function[current]; }
  ir::Type type_of(ir::Value value) const { return function[value].type; }
  ir::Value input(unsigned position) const { return function.operand(current, position); }
  bool is_divergent(ir::Value value) const { return survey.uniformity.is_divergent_at(value, current); }
  unsigned dwords_of(ir::Type type) { return type == ir::Type::b1 ? program().mask_dwords() : ir::dword_count(type); }

  // Off for Value::none.
  Operand operand(ir::Value value);
  Operand source(unsigned position) { return operand(input(position)); }
  // In vector registers. The parts of a tuple go there directly.
  Operand vector_operand(ir::Value value);
  std::optional<uint64_t> constant_of(ir::Value value) const;

  // Whether the value is the result of `op`, and may be made again from that instruction's operands here.
  bool made_by(ir::Value value, ir::Op op) const {
    return function[value].op == op && !survey.uniformity.escapes(value);
  }
  bool made_only_for_this_by(ir::Value value, ir::Op op) const { return made_by(value, op) && survey[value].uses == 1; }
  // The machine instruction that writes the value, if only the present instruction reads it, so that it can be changed.
  Instruction* private_maker(ir::Value value);

  void define(ir::Value value, Operand operand);
  void define(Operand operand) { define(current, operand); }
  // The result is what an earlier, changed instruction writes.
  void define_as_changed(ir::Value value);
  // Where an escaping value is found behind its loop.
  Operand& escaped(ir::Value value) { return escaped_[ir::index(value)]; }

  // In a vector register that keeps its value in the lanes that have been turned off since it was made.
  Operand quad_operand(ir::Value value);
  bool is_defined(ir::Value value) const { return !locations_[ir::index(value)].operand.is_off(); }

  // Registers for use with all lanes on, until the next call.
  Operand whole_wave_registers(unsigned slot, unsigned dwords);
  // Within a construct: a register whose inactive lanes may be written. A few are used in turn.
  Operand next_whole_quad_register();
  // Called when the outermost construct opens or closes.
  void begin_outermost_construct();
  void end_outermost_construct();

  [[noreturn]] void reject() const;

 private:
  struct Location {
    Operand operand;
    uint32_t maker = kNone;
  };

  Operand floating_operand(const ir::Instruction& instruction);

  std::vector<Location> locations_;
  std::vector<Operand> escaped_;
  uint32_t outermost_begin_ = kNone;
  std::array<Operand, 4> whole_wave_;  // Two pairs, then the single ones for quads.
  unsigned whole_quad_turn_ = 0;
};

// `start` plus the bits of a 64-bit mask below this lane.
Operand count_below(Context& context, Operand mask, Operand start = Operand::constant(0));

// Each selects the present instruction.
void select_move(Context& context);
void select_integer(Context& context);
void select_float(Context& context);
void select_multiply_add(Context& context);
void select_packed(Context& context);
void select_boolean(Context& context);
void select_choice(Context& context);
void select_lanes(Context& context);
void select_reduction(Context& context);
void select_load(Context& context);
void select_store(Context& context);
void select_atomic(Context& context);
void select_barrier(Context& context);
void select_input(Context& context);
void select_export(Context& context);
void select_hardware(Context& context);

}  // namespace vkgraft::backend
