#include "compiler/backend/select/select.h"

#include "compiler/backend/select/control_flow.h"

namespace vkgraft::backend {
namespace {

using ir::Op;

// The operations of one kind are neighbours in ops.h.
bool is_between(Op op, Op first, Op last) { return op >= first && op <= last; }

void select_pure(Context& context, const ir::Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::select) return select_choice(context);
  if (is_between(op, Op::tuple, Op::trunc)) return select_move(context);
  if (is_between(op, Op::lane_index, Op::inverse_ballot)) return select_lanes(context);
  if (!is_between(op, Op::iadd, Op::u2f)) return select_hardware(context);
  if (instruction.type == ir::Type::b1) return select_boolean(context);
  if (op >= Op::fadd) return select_float(context);
  select_integer(context);
}

void select_one(Context& context, ControlFlow& flow) {
  const ir::Instruction& instruction = context.instruction();
  switch (ir::info(instruction.op).effect) {
    case ir::Effect::floating: return;
    case ir::Effect::structure: return flow.select_marker();
    case ir::Effect::pure:
      if (!context.is_defined(context.current)) select_pure(context, instruction);
      return;
    default: break;
  }
  switch (instruction.op) {
    case Op::load: return select_load(context);
    case Op::store: return select_store(context);
    case Op::atomic: return select_atomic(context);
    case Op::barrier: return select_barrier(context);
    case Op::reduce: return select_reduction(context);
    case Op::is_helper: return flow.select_is_helper();
    case Op::demote:
    case Op::terminate: return flow.select_kill();
    default:
      return is_between(instruction.op, Op::ballot, Op::derivative) ? select_lanes(context) : select_hardware(context);
  }
}

// Selects those that belong before the construct which begins at `position`, and returns the others.
auto select_early_coordinates(Context& context, ControlFlow& flow,
                              std::span<const std::pair<ir::ConstructId, ir::Value>> left, ir::Value position) {
  for (; !left.empty() && context.function[left.front().first].begin == position; left = left.subspan(1)) {
    context.start(left.front().second);
    select_one(context, flow);
  }
  return left;
}

}  // namespace

Program select_instructions(const ir::Function& function, const Options& options) {
  Program program;
  program.wave_size = function.facts.wave_size;
  program.generation = options.generation;
  program.scratch_bytes = function.facts.scratch_bytes;
  // A construct's markers become several instructions each, for exec and for the phis.
  const size_t expected = function.size() + 4 * function.constructs.size();
  program.instructions.reserve(expected * 3 / 2);
  program.operand_pool.reserve(expected * 4);
  program.virtuals.reserve(expected * 2);
  program.blocks.reserve(function.constructs.size() * 4);

  Context context(function, options, program);
  ControlFlow flow(context);
  flow.begin_shader();
  std::span early(context.survey.early_coordinates);
  for (uint32_t i = 1; i < function.size(); i = ir::index(context.current) + 1) {
    early = select_early_coordinates(context, flow, early, ir::Value{i});
    context.start(ir::Value{i});
    select_one(context, flow);
    if (context.current == context.survey.quads_until) flow.leave_quads();
  }
  flow.end_shader();
  context.finish();
  return program;
}

}  // namespace vkgraft::backend
