#include "compiler/ir/rebuilder.h"

#include <algorithm>

#include "compiler/ir/fold.h"

namespace vkgraft::ir {

constexpr size_t kFewOperands = 32;

Rebuilder::Rebuilder(const Function& function, Switches switches, Source state)
    : source(function),
      b(function.facts, switches, function.size() + function.size() / 4),
      mappings_(function.size()),
      blocks_(function.constructs.size()),
      operands_(kFewOperands),

      least_change_(state == Source::simplified ? 0 : 1) {
  b.function().locals = source.locals;
  b.function().constant_data = source.constant_data;
}

void Rebuilder::walk() {
  const Value end{source.size()};
  for (Value old = after(Value::none); old < end;) old = source[old].op <= Op::undef ? after(old) : step(old);
}

Value Rebuilder::rewrite(Value /*old*/, const Instruction& instruction, Values operands) {
  return copy(instruction, operands);
}

// Floating instructions are made when first used, since they are valid even where the walk does not come.
Value Rebuilder::map_floating(Value old) {
  const Instruction& instruction = source[old];
  if (info(instruction.op).effect != Effect::floating) return b.undef(instruction.type);
  return mappings_[index(old)].value = copy(instruction, {});
}

Values Rebuilder::mapped_operands(const Instruction& instruction) {
  if (operands_.size() < instruction.operand_count) operands_.resize(instruction.operand_count);
  Value* next = operands_.data();
  for (const Value operand : source.operands(instruction)) *next++ = mapped(operand);
  return {operands_.data(), instruction.operand_count};
}

Value Rebuilder::step(Value old) {
  const Instruction& instruction = source[old];
  if (instruction.op <= Op::undef) return after(old);
  const Effect effect = info(instruction.op).effect;
  if (effect == Effect::structure) return step_structure(old, instruction);
  if (!b.reachable()) return after(old);

  const Values given = source.operands(instruction);
  if (given.size() > kFewOperands && operands_.size() < given.size()) operands_.resize(given.size());
  unsigned change = least_change_;
  Value* const operands = operands_.data();
  for (size_t i = 0; i < given.size(); ++i) {
    change = std::max(change, mappings_[index(given[i])].change);
    operands[i] = mapped(given[i]);
  }
  settled_ = change == 0 && effect == Effect::pure ? &instruction : nullptr;
  b.float_flags = Instruction{.payload = has_float_flags(instruction.op) ? instruction.payload : 0}.as<FloatFlags>();
  const Value value = rewrite(old, instruction, {operands, given.size()});
  const bool is_alike = b.op(value) == instruction.op || b.op(value) == Op::extract;
  mappings_[index(old)] = {value, is_alike ? std::max(change, 1U) - 1 : kPatternDepth};
  return after(old);
}

Value Rebuilder::map_phis(Value marker, Values values) {
  const Construct& construct = source[source[marker].as<Marker>().construct];
  const bool is_loop = construct.kind == ConstructKind::loop;
  for (unsigned position = 0; position < construct.phi_count && b.reachable(); ++position) {
    const Value phi = after(marker, 1 + position);
    set_mapped(phi, values[position]);
    if (!is_loop) continue;
    // A value that the loop never changes needs no phi.
    const Value first = source.operand(marker, position);
    const Value next = source[construct.end].operand_count != 0 ? source.operand(construct.end, position) : phi;
    if (next == phi || next == first || source[next].op == Op::undef) set_mapped(phi, mapped(first));
  }
  return after(marker, 1 + construct.phi_count);
}

Value Rebuilder::step_structure(Value old, const Instruction& instruction) {
  const ConstructId id = instruction.as<Marker>().construct;  // A break's target lies in the same bits.
  const Construct& construct = source[id];
  if (old == construct.begin && !b.reachable()) return construct.next();
  const Values operands = b.reachable() && instruction.op != Op::if_begin && instruction.op != Op::block_begin
                              ? pass(id, instruction)
                              : Values();
  switch (instruction.op) {
    case Op::block_break: b.break_to(mapped(id), operands); break;
    case Op::if_begin: b.begin_if(mapped(source.operand(old, 0)), construct.hint); break;
    case Op::if_else: b.begin_else(operands); break;
    case Op::if_end: return receive(old, b.end_if(operands));
    case Op::loop_begin: return receive(old, b.begin_loop(operands, construct.hint));
    case Op::loop_end: b.end_loop(operands); break;
    case Op::block_begin: mapped(id) = b.begin_block(); break;
    case Op::block_end: return receive(old, b.end_block(operands));
    default: break;
  }
  return after(old);
}

}  // namespace vkgraft::ir
