// The part of ControlFlow that gives phis their values: each edge writes the phi's registers, under its own exec.
#include "compiler/backend/select/control_flow.h"

namespace vkgraft::backend {

using ir::Op;
using ir::Value;

void ControlFlow::make_phis(const Frame& frame) {
  const ir::Construct& construct = context_.function[frame.id];
  if (construct.phi_count != 0) phi_registers_.resize(context_.function.size());
  for (unsigned k = 0; k < construct.phi_count; ++k) {
    const Value phi = after(first_phi(frame), k);
    const unsigned dwords = context_.dwords_of(context_.type_of(phi));
    phi_registers(phi) = context_.survey[phi].in_vector ? context_.new_vector(dwords) : context_.new_scalar(dwords);
    // The lanes arrive in several parts, and each part adds its bits.
    if (frame.divergent && context_.type_of(phi) == ir::Type::b1 && construct.kind == ir::ConstructKind::block) {
      context_.copy(phi_registers(phi), context_.mask_constant(0), Order::fence);
    }
  }
}

// What needs an instruction in any case is written before the branch, so that the else-side may stay empty.
bool ControlFlow::is_passed_early(const Frame& frame, Value phi, Value value) {
  const ir::Construct& branch = context_.function[frame.id];
  const ir::Instruction& maker = context_.function[value];
  if (branch.kind != ir::ConstructKind::branch || maker.op == Op::undef) return false;
  if (value > branch.begin && ir::info(maker.op).effect != ir::Effect::floating) return false;
  if (context_.type_of(phi) == ir::Type::b1) return frame.divergent;
  if (!else_is_empty(context_.function, branch)) return false;
  return maker.op == Op::constant || (phi_registers(phi).is_vector() && context_.operand(value).is_scalar());
}

void ControlFlow::pass_early(const Frame& frame) {
  const ir::Construct& branch = context_.function[frame.id];
  const auto values = context_.function.operands(branch.end);
  for (unsigned k = 0; k < branch.phi_count; ++k) {
    const Value phi = after(first_phi(frame), k);
    const Operand registers = phi_registers(phi);
    const bool is_early = !values.empty() && is_passed_early(frame, phi, values[k]);
    if (context_.type_of(phi) != ir::Type::b1 || !frame.divergent) {
      if (is_early) context_.copy(registers, context_.operand(values[k]), Order::fence);
    } else if (!is_early || context_.constant_of(values[k]) == 0) {
      context_.copy(registers, context_.mask_constant(0), Order::fence);
    } else {
      // With no bit in the then-side's lanes, which add their own.
      context_.fence(context_.masks().and_not, registers, {context_.operand(values[k]), context_.source(0)});
    }
  }
}

void ControlFlow::pass_value(const Frame& frame, Value phi, Value value, bool starts_empty) {
  const Operand registers = phi_registers(phi);
  if (context_.type_of(phi) == ir::Type::b1 && frame.divergent) {
    const Operand mask = context_.operand(value);
    if (mask == context_.mask_constant(0)) return;
    Operand active = context_.exec();
    if (!mask.is_constant() || mask != context_.mask_constant(~uint64_t{0})) {
      active = starts_empty ? registers : context_.new_mask();
      context_.fence(context_.masks().bit_and, active, {mask, context_.exec()});
    }
    if (active != registers) context_.fence(context_.masks().bit_or, registers, {registers, active});
  } else if (context_.function[value].op == Op::undef && registers.is_vector()) {
    context_.pseudo(Pseudo::undefine, {&registers, 1}, {}, Order::fence);
  } else {
    context_.copy(registers, context_.operand(value), Order::fence);
  }
}

void ControlFlow::pass_values(const Frame& frame, Value marker) {
  const ir::Construct& construct = context_.function[frame.id];
  const auto values = context_.function.operands(marker);
  const auto others = context_.function.operands(construct.end);
  for (unsigned k = 0; k < values.size(); ++k) {
    const Value phi = after(first_phi(frame), k);
    if (marker == construct.end && is_passed_early(frame, phi, values[k])) continue;
    const bool starts_empty =
        marker == construct.middle && context_.type_of(phi) == ir::Type::b1 &&
        (others.empty() || !is_passed_early(frame, phi, others[k]) || context_.constant_of(others[k]) == 0);
    pass_value(frame, phi, values[k], starts_empty);
  }
}

// The phis change all at once, so one that feeds another is read before any is written.
void ControlFlow::pass_to_next_round(const Frame& frame) {
  const auto values = context_.function.operands(context_.current);
  if (values.empty()) return;
  const Operand first = phi_registers(first_phi(frame));
  const Operand last = phi_registers(after(first_phi(frame), values.size() - 1));
  std::vector<Operand> sources;
  sources.reserve(values.size());
  for (unsigned k = 0; k < values.size(); ++k) {
    const Operand source = context_.operand(values[k]);
    const Operand own = phi_registers(after(first_phi(frame), k));
    const bool is_phi = source.is_virtual() && source.value >= first.value && source.value < last.value + last.dwords;
    const bool is_overwritten = is_phi && source != own && (source.value < own.value || overlap(source, own));
    sources.push_back(is_overwritten ? context_.concatenate({source}, source.kind) : source);
    if (is_overwritten) context_.last().order = Order::fence;
  }
  for (unsigned k = 0; k < values.size(); ++k) {
    const Operand own = phi_registers(after(first_phi(frame), k));
    if (sources[k] != own && context_.function[values[k]].op != Op::undef) context_.copy(own, sources[k], Order::fence);
  }
}

}  // namespace vkgraft::backend
