// The part of ControlFlow that starts and ends a wave, and keeps track of helper lanes and killed pixels.
#include "compiler/backend/select/conditions.h"
#include "compiler/backend/select/control_flow.h"

namespace vkgraft::backend {

using enum isa::Opcode;

namespace {

bool starts_with_all_lanes(const ir::ShaderFacts& facts, const Options& options) {
  return options.exec_undefined_on_entry ||
         (facts.stage == ir::Stage::compute && facts.invocations() % facts.wave_size == 0);
}

}  // namespace

void ControlFlow::begin_shader() {
  frames_.emplace_back();
  Program& program = context_.program();
  std::vector<Operand> arguments;
  if (const unsigned count = context_.survey.scalar_arguments; count != 0) {
    arguments.push_back(program.scalar_arguments = context_.new_scalar(count));
  }
  if (const unsigned count = context_.survey.vector_arguments; count != 0) {
    arguments.push_back(program.vector_arguments = context_.new_vector(count));
  }
  context_.pseudo(Pseudo::entry, arguments, {}, Order::fence);
  if (context_.survey.quads_until != ir::Value::none) {
    const bool keeps_mask = context_.survey.minds_helpers;
    if (keeps_mask) context_.live_pixels = context_.new_mask();
    context_.pseudo(Pseudo::enter_quads, {&context_.live_pixels, keeps_mask ? 1U : 0U}, {}, Order::fence);
  }
  // Nothing else in a fragment shader needs m0.
  if (context_.survey.primitive_mask != ir::Value::none) {
    context_.fence(s_mov_b32, Operand::fixed(isa::Reg::m0), {context_.operand(context_.survey.primitive_mask)});
  }
  if (starts_with_all_lanes(context_.function.facts, context_.options) && context_.is_on(ir::Switch::constant_exec)) {
    context_.known_exec = context_.mask_constant(~uint64_t{0});
  }
}

void ControlFlow::end_shader() {
  const bool has_ended = context_.last().pseudo == Pseudo::jump_to_epilog;
  context_.end_block(has_ended ? invalid : s_endpgm, Label::none, Label::none);
  if (all_killed_ == Label::none) return;
  context_.place(all_killed_);
  context_.fence(context_.masks().mov, context_.exec(), {context_.mask_constant(0)});
  isa::Modifiers modifiers;
  modifiers.done = true;
  if (context_.options.generation == isa::Generation::gfx10_3) {
    modifiers.target = isa::ExportTarget::null;
    modifiers.valid_mask = true;
  } else {
    // With no null target, it must be one that the wave has room in.
    modifiers.target = context_.survey.exports_only_depth ? isa::ExportTarget::mrtz : isa::ExportTarget::mrt0;
  }
  context_.raw(exp, {}, {Operand{}, Operand{}, Operand{}, Operand{}}, modifiers, Order::fence);
  context_.end_block(s_endpgm, Label::none, Label::none);
}

void ControlFlow::leave_quads() {
  if (context_.live_pixels.is_off()) return;
  context_.fence(context_.masks().mov, context_.exec(), {context_.live_pixels});
  context_.last().order = Order::leaves_quads;
  context_.live_pixels = {};
  context_.known_exec = {};
}

void ControlFlow::select_is_helper() {
  if (context_.live_pixels.is_off()) return context_.define(context_.mask_constant(0));
  const Operand result = context_.new_mask();
  context_.fence(context_.masks().bit_not, result, {context_.live_pixels});
  context_.define(result);
}

void ControlFlow::select_kill() {
  const MaskOpcodes& masks = context_.masks();
  const Operand exec = context_.exec();
  const bool has_helpers = !context_.live_pixels.is_off();
  const bool is_nested = frames_.size() > 1;
  const Operand surviving = has_helpers ? context_.live_pixels : is_nested ? surviving_ : exec;
  Operand killed = context_.source(0);
  if (is_nested && killed == context_.mask_constant(~uint64_t{0})) {
    killed = context_.new_mask();
    context_.fence(masks.mov, killed, {exec});
  } else if (is_nested) {
    const Operand condition = killed;
    killed = context_.new_mask();
    context_.fence(masks.bit_and, killed, {condition, exec});
  }
  if (all_killed_ == Label::none) all_killed_ = context_.new_label();
  const Label next = context_.new_label();
  {
    const Emitter::Glue glue(context_);
    context_.fence(masks.and_not, surviving, {surviving, killed});
    context_.end_block(s_cbranch_scc0, all_killed_, next);
  }
  context_.place(next);
  context_.known_exec = {};

  // Demoted pixels go on as helpers, as long as their quad has a live one.
  const bool keeps_helpers = has_helpers && context_.instruction().op == ir::Op::demote;
  quads_are_whole_ &= keeps_helpers;
  if (quads_are_whole_ && !is_nested) {
    context_.fence(masks.wqm, exec, {surviving});
  } else if (keeps_helpers) {
    const Operand quads = context_.new_mask();
    context_.fence(masks.wqm, quads, {surviving});
    if (is_nested) context_.fence(masks.bit_and, running_, {running_, quads});
    context_.fence(masks.bit_and, exec, {exec, quads});
  } else {
    if (is_nested && has_helpers) context_.fence(masks.and_not, running_, {running_, killed});
    if (surviving != exec) context_.fence(masks.and_not, exec, {exec, killed});
  }
  skip_if_no_lanes(frames_.back().rejoin);
}

}  // namespace vkgraft::backend
