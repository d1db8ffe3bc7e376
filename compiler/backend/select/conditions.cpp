// Comparisons, logic on booleans, and what booleans choose.
#include "compiler/backend/select/conditions.h"

#include <bit>

#include "compiler/backend/select/alu_table.h"
#include "compiler/backend/select/float_sources.h"
#include "compiler/ir/fold.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::is_comparison;
using ir::is_integer_comparison;
using ir::Op;
using ir::Type;
using ir::Value;

bool is_open_comparison(const Context& context, Value value) {
  return is_comparison(context.function[value].op) && !context.survey.uniformity.escapes(value);
}

// The scalar instruction that makes the comparison here, or invalid.
Opcode scalar_comparison(Context& context, Value value) {
  if (!is_open_comparison(context, value) && value != context.current) return invalid;
  const auto operands = context.function.operands(value);
  const Opcode opcode = alu_row(context.function[value].op).scalar(context.type_of(operands[0]));
  if (opcode == invalid || context.operand(operands[0]).is_vector() || context.operand(operands[1]).is_vector()) {
    return invalid;
  }
  return opcode;
}

// Whether the mask has the same bit in all lanes, the inactive ones too.
bool is_solid(Context& context, Value value) {
  return scalar_comparison(context, strip_negation(context, value).value) != invalid;
}

void compare_scalars(Context& context, Value value, Opcode opcode) {
  const Value a = context.function.operand(value, 0);
  const Value b = context.function.operand(value, 1);
  const bool tests_zero = (opcode == s_cmp_eq_u32 || opcode == s_cmp_lg_u32) && context.constant_of(b) == 0;
  if (tests_zero && context.made_only_for_this_by(a, Op::bit_and) && context.is_on(ir::Switch::three_operand)) {
    const uint64_t bit = context.constant_of(context.function.operand(a, 1)).value_or(0);
    if (std::has_single_bit(bit)) {
      context.alu_into(opcode == s_cmp_eq_u32 ? s_bitcmp0_b32 : s_bitcmp1_b32, {},
                       {context.operand(context.function.operand(a, 0)), Operand::constant(std::countr_zero(bit))});
      return;
    }
  }
  context.alu_into(opcode, {}, {context.operand(a), context.operand(b)});
}

// With no definition it is the form that writes exec.
void compare_vectors(Context& context, Value value, bool negated, Operands definition) {
  const ir::Instruction& comparison = context.function[value];
  const auto operands = context.function.operands(comparison);
  Opcode opcode = alu_row(comparison.op).vector(context.type_of(operands[0]));
  if (opcode == invalid) context.reject();
  if (negated) opcode = isa::info(opcode).inverse;
  FloatSources sources(context);
  for (const Value operand : operands) {
    if (is_integer_comparison(comparison.op)) {
      sources.add(context.operand(operand));
    } else {
      sources.add(operand);
    }
  }
  constexpr unsigned kExecFormDistance = 0x10;
  const bool writes_exec = definition.size() == 0;
  if (writes_exec) opcode = isa::find_opcode(isa::Format::vopc, isa::info(opcode).number + kExecFormDistance);
  context.alu_into(opcode, definition, sources.operands(), sources.modifiers).order =
      writes_exec ? Order::fence : Order::free;
}

Operand comparison_mask(Context& context, Value value, bool negated) {
  const Operand result = context.new_mask();
  const Opcode opcode = scalar_comparison(context, value);
  if (opcode == invalid) {
    compare_vectors(context, value, negated, {result});
    return result;
  }
  const Emitter::Glue glue(context);
  compare_scalars(context, value, opcode);
  const Operand all = context.mask_constant(~uint64_t{0});
  const Operand none = context.mask_constant(0);
  context.alu_into(context.masks().select, {result}, {negated ? none : all, negated ? all : none});
  return result;
}

// A negation that is worth absorbing. One of a comparison that nothing else needs costs nothing.
Condition absorbable(Context& context, Value value) {
  const Condition condition = strip_negation(context, value);
  const bool is_free = is_open_comparison(context, condition.value) && context.survey[condition.value].uses == 1;
  return is_free ? Condition{value} : condition;
}

bool is_logic(Op op) { return op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor; }

Opcode logic_opcode(const MaskOpcodes& masks, Op op, unsigned negated_sources) {
  const Opcode ands[] = {masks.bit_and, masks.and_not, masks.nor};
  const Opcode ors[] = {masks.bit_or, masks.or_not, masks.nand};
  const Opcode xors[] = {masks.bit_xor, masks.xnor, masks.bit_xor};
  return (op == Op::bit_and ? ands : op == Op::bit_or ? ors : xors)[negated_sources];
}

void combine_masks(Context& context, Value value, Operand result, bool negated = false) {
  Op op = context.function[value].op;
  Condition a = absorbable(context, context.function.operand(value, 0));
  Condition b = absorbable(context, context.function.operand(value, 1));
  a.negated ^= negated;
  if (negated && op != Op::bit_xor) {
    b.negated = !b.negated;
    op = op == Op::bit_and ? Op::bit_or : Op::bit_and;
  }
  if (a.negated) std::swap(a, b);
  context.alu_into(logic_opcode(context.masks(), op, a.negated + b.negated), {result},
                   {context.operand(a.value), context.operand(b.value)});
}

Operand choose_scalars(Context& context, Operand if_true, Operand if_false) {
  const Operand result = context.new_scalar(if_true.dwords);
  const unsigned step = result.dwords == 2 ? 2 : 1;
  const Emitter::Glue glue(context);
  if (set_scc(context, context.input(0))) std::swap(if_true, if_false);
  for (unsigned i = 0; i < result.dwords; i += step) {
    context.alu_into(step == 2 ? s_cselect_b64 : s_cselect_b32, {result.part(i, step)},
                     {if_true.part(i, step), if_false.part(i, step)});
  }
  return result;
}

Operand choose_masks(Context& context) {
  const MaskOpcodes& masks = context.masks();
  const Operand condition = context.source(0);
  const Operand taken = context.alu(masks.bit_and, {context.source(1), condition});
  return context.alu(masks.bit_or, {taken, context.alu(masks.and_not, {context.source(2), condition})});
}

Operand choose_vectors(Context& context) {
  Condition condition = absorbable(context, context.input(0));
  Value if_true = context.input(1);
  Value if_false = context.input(2);
  if (condition.negated) std::swap(if_true, if_false);
  Operand mask = context.operand(condition.value);
  // The short form needs its second source in a vector register; the opposite comparison swaps the sources.
  if (!context.operand(if_true).is_vector() && context.operand(if_false).is_vector() && !condition.negated) {
    const Condition inner = strip_negation(context, condition.value);
    if (context.survey[condition.value].uses == 1 && context.survey[inner.value].uses == 1 &&
        is_open_comparison(context, inner.value) && context.is_on(ir::Switch::short_encodings)) {
      mask = comparison_mask(context, inner.value, !inner.negated);
      std::swap(if_true, if_false);
    }
  }
  if (context.instruction().type == Type::b32) {
    return FloatSources(context).add(if_false).add(if_true).add(mask).emit(v_cndmask_b32);
  }
  const Operand result = context.new_vector(context.dwords_of(context.instruction().type));
  const Operand sources[] = {context.operand(if_false), context.operand(if_true)};
  for (unsigned i = 0; i < result.dwords; ++i) {
    context.alu_into(v_cndmask_b32, {result.part(i)}, {sources[0].part(i), sources[1].part(i), mask});
  }
  return result;
}

}  // namespace

Condition strip_negation(const Context& context, Value value) {
  if (!context.made_by(value, Op::bit_not)) return {value};
  return {context.function.operand(value, 0), true};
}

bool set_scc(Context& context, Value value) {
  const Condition condition = strip_negation(context, value);
  if (const Opcode opcode = scalar_comparison(context, condition.value); opcode != invalid) {
    compare_scalars(context, condition.value, opcode);
    return condition.negated;
  }
  const bool is_and_or = context.made_only_for_this_by(condition.value, Op::bit_and) ||
                         context.made_only_for_this_by(condition.value, Op::bit_or);
  if (is_and_or && is_solid(context, context.function.operand(condition.value, 0)) &&
      is_solid(context, context.function.operand(condition.value, 1))) {
    combine_masks(context, condition.value, context.no_mask());
  } else {
    context.alu_into(context.masks().bit_and, {context.no_mask()}, {context.operand(condition.value), context.exec()})
        .order = Order::lanes;
  }
  return condition.negated;
}

void narrow_exec(Context& context, Value value, bool wanted) {
  const Condition condition = strip_negation(context, value);
  const bool keep_false = condition.negated == wanted;
  if (is_open_comparison(context, condition.value) && context.survey[value].uses == 1 &&
      context.survey[condition.value].uses == 1) {
    return compare_vectors(context, condition.value, keep_false, {});
  }
  const bool from_all = context.known_exec.is_constant() && !keep_false;
  if (from_all && context.made_by(condition.value, Op::first_lanes) && context.exec().dwords == 2) {
    return mask_first_lanes(context, context.exec(), context.function.operand(condition.value, 0));
  }
  const Operand mask = context.operand(condition.value);
  if (from_all) return context.fence(context.masks().mov, context.exec(), {mask});
  if (keep_false) return context.fence(context.masks().and_not, context.exec(), {context.exec(), mask});
  context.fence(context.masks().bit_and, context.exec(), {mask, context.exec()});
}

void select_boolean(Context& context) {
  const Op op = context.instruction().op;
  if (is_comparison(op)) return context.define(comparison_mask(context, context.current, false));
  if (op == Op::bit_not) {
    const Value inner = context.input(0);
    if (is_open_comparison(context, inner) && context.survey[inner].uses == 1) {
      return context.define(comparison_mask(context, inner, true));
    }
    if (const Op logic = context.function[inner].op; is_logic(logic) && context.made_only_for_this_by(inner, logic)) {
      const Operand result = context.new_mask();
      combine_masks(context, inner, result, true);
      return context.define(result);
    }
    return context.define(context.alu(context.masks().bit_not, {context.source(0)}));
  }
  const Operand result = context.new_mask();
  combine_masks(context, context.current, result);
  context.define(result);
}

void select_choice(Context& context) {
  const Operand if_true = context.source(1);
  const Operand if_false = context.source(2);
  const bool is_boolean = context.instruction().type == Type::b1;
  if (!context.is_divergent(context.input(0)) && !if_true.is_vector() && !if_false.is_vector()) {
    // A vector comparison's mask would first have to be turned into scc.
    const Value inner = strip_negation(context, context.input(0)).value;
    const bool has_vector_mask =
        is_comparison(context.function[inner].op) && scalar_comparison(context, inner) == invalid;
    if (is_boolean || !has_vector_mask || if_true.dwords > 1)
      return context.define(choose_scalars(context, if_true, if_false));
  }
  context.define(is_boolean ? choose_masks(context) : choose_vectors(context));
}

}  // namespace vkgraft::backend
