#include "compiler/backend/select/control_flow.h"

#include "compiler/backend/select/conditions.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Op;
using ir::Value;

bool has_straight_then(const ir::Function& function, const ir::Construct& branch) {
  for (uint32_t i = ir::index(branch.begin) + 1; i < ir::index(branch.middle); ++i) {
    const Op op = function[Value{i}].op;
    const bool is_marker = ir::info(op).effect == ir::Effect::structure && op != Op::block_break;
    if (is_marker || op == Op::demote || op == Op::terminate) return false;
  }
  return true;
}

}  // namespace

void ControlFlow::select_marker() {
  switch (context_.instruction().op) {
    case Op::if_begin:
      if (!select_lone_break()) begin_branch();
      return;
    case Op::if_else: return select_else();
    case Op::if_end: return end_branch();
    case Op::loop_begin: return begin_loop();
    case Op::loop_end: return end_loop();
    case Op::block_begin: return begin_block();
    case Op::block_end: return end_block();
    case Op::block_break: return select_break();
    default: return context_.define(phi_registers(context_.current));
  }
}

ControlFlow::Frame& ControlFlow::open(ir::ConstructId id) {
  const auto facts = context_.survey.uniformity[id];
  Frame frame{
      .id = id, .divergent = facts.divergent, .leaks = facts.leaks, .kills = context_.survey.kills[ir::index(id)]};
  if (frames_.size() == 1) {
    context_.begin_outermost_construct();
    if (frame.kills) {
      running_ = context_.new_mask();
      context_.fence(context_.masks().mov, running_, {context_.exec()});
      surviving_ = context_.live_pixels.is_off() ? running_ : context_.live_pixels;
    }
  }
  frame.end = context_.new_label();
  frame.rejoin = frame.divergent ? frame.end : frames_.back().rejoin;
  frame.deepest_divergent = frame.divergent ? frames_.size() : frames_.back().deepest_divergent;
  frame.known_exec = context_.known_exec;
  context_.lanes_wait = frame.deepest_divergent != 0;
  depth_of_[ir::index(id)] = frames_.size();
  make_phis(frame);
  return frames_.emplace_back(frame);
}

void ControlFlow::close() {
  const Frame& frame = frames_.back();
  const bool lost_lanes = frame.leaks || frame.kills;
  context_.known_exec = lost_lanes ? Operand{} : frame.known_exec;
  if (!lost_lanes && !frame.saved.is_off() && context_.is_on(ir::Switch::constant_exec))
    context_.known_exec = frame.saved;
  frames_.pop_back();
  context_.lanes_wait = frames_.back().deepest_divergent != 0;
  if (frames_.size() > 1) return;
  context_.end_outermost_construct();
  running_ = surviving_ = {};
}

Operand ControlFlow::save_exec() {
  if (!context_.known_exec.is_off()) return context_.known_exec;
  const Operand saved = context_.new_mask();
  context_.fence(context_.masks().mov, saved, {context_.exec()});
  return saved;
}

void ControlFlow::restore_exec(const Frame& frame) {
  if (frame.kills) return context_.fence(context_.masks().bit_and, context_.exec(), {frame.saved, running_});
  context_.fence(context_.masks().mov, context_.exec(), {frame.saved});
}

void ControlFlow::skip_if_no_lanes(Label rejoin) {
  if (rejoin == Label::none) return;
  const Label next = context_.new_label();
  context_.end_block(s_cbranch_execz, rejoin, next);
  context_.place(next);
}

// The active lanes go to `lanes`, and the wave to where others wait.
void ControlFlow::leave_with_all_lanes(Label lanes) {
  context_.fence(context_.masks().mov, context_.exec(), {context_.mask_constant(0)});
  context_.end_block(s_branch, frames_.back().rejoin, lanes);
}

// `if c { break } else {}` with nothing to pass needs neither a saved mask nor a block of its own.
bool ControlFlow::select_lone_break() {
  const ir::Function& function = context_.function;
  const ir::Construct& branch = function[context_.instruction().as<ir::Marker>().construct];
  const Value leaving = skip_floating(function, after(context_.current));
  if (function[leaving].op != Op::block_break || function[leaving].operand_count != 0 ||
      !else_is_empty(function, branch) || branch.phi_count != 0 || !is_reached(function[branch.end])) {
    return false;
  }
  const uint32_t depth = depth_of_[ir::index(function[leaving].as<ir::Break>().target)];
  const Frame& target = frames_[depth];
  const Value condition = context_.input(0);
  const Label next = context_.new_label();
  if (context_.is_divergent(condition) || frames_.back().deepest_divergent > depth) {
    if (target.gathered.is_off()) {
      narrow_exec(context_, condition, false);
    } else {
      const Operand leavers = context_.new_mask();
      context_.fence(context_.masks().bit_and, leavers, {context_.operand(condition), context_.exec()});
      context_.fence(context_.masks().bit_or, target.gathered, {target.gathered, leavers});
      context_.fence(context_.masks().and_not, context_.exec(), {context_.exec(), leavers});
    }
    context_.known_exec = {};
    context_.end_block(s_cbranch_execz, frames_.back().rejoin, next, target.end);
  } else {
    const Emitter::Glue glue(context_);
    const bool opposite = set_scc(context_, condition);
    context_.end_block(opposite ? s_cbranch_scc0 : s_cbranch_scc1, target.end, next, target.end);
  }
  context_.place(next);
  context_.current = branch.end;
  return true;
}

void ControlFlow::begin_branch() {
  Frame& frame = open(context_.instruction().as<ir::Marker>().construct);
  frame.one_sided = is_one_sided(frame);
  frame.middle = frame.one_sided ? frame.end : context_.new_label();
  frame.else_lanes = frame.divergent && !frame.one_sided ? context_.new_label() : frame.middle;
  const Label then_side = context_.new_label();
  pass_early(frame);
  if (frame.divergent) {
    begin_divergent_branch(frame);
    context_.end_block(s_cbranch_execz, frame.middle, then_side, frame.else_lanes);
  } else {
    const Emitter::Glue glue(context_);
    const bool opposite = set_scc(context_, context_.input(0));
    context_.end_block(opposite ? s_cbranch_scc1 : s_cbranch_scc0, frame.middle, then_side, frame.middle);
  }
  context_.place(then_side);
}

bool ControlFlow::is_one_sided(const Frame& frame) const {
  const ir::Function& function = context_.function;
  const ir::Construct& branch = function[frame.id];
  return branch.phi_count == 0 && !frame.leaks && is_reached(function[branch.middle]) &&
         is_reached(function[branch.end]) && else_is_empty(function, branch);
}

void ControlFlow::begin_divergent_branch(Frame& frame) {
  frame.rejoin = frame.middle;
  frame.straight_then = has_straight_then(context_.function, context_.function[frame.id]);
  const ir::Instruction& middle = context_.function[context_.function[frame.id].middle];
  frame.then_leaves = !is_reached(middle);
  // The else-side's lanes are those missing from exec, unless the then-side can lose some.
  const bool needs_condition = !frame.straight_then && (frame.leaks || frame.kills);
  if (context_.known_exec.is_off() || frame.then_leaves || needs_condition) {
    frame.condition = context_.source(0);
    frame.saved = context_.new_mask();
    context_.fence(context_.masks().and_saveexec, frame.saved, {frame.condition});
  } else {
    frame.saved = context_.known_exec;
    narrow_exec(context_, context_.input(0), true);
  }
  if (!needs_condition) frame.condition = context_.exec();
  context_.known_exec = {};
}

void ControlFlow::select_else() {
  Frame& frame = frames_.back();
  if (frame.one_sided) return;
  if (!is_unreachable()) {
    pass_values(frame, context_.current);
    context_.end_block(frame.divergent ? invalid : s_branch, frame.end, frame.end);
  }
  context_.place(frame.middle);
  if (!frame.divergent) {
    context_.known_exec = frame.known_exec;
    return;
  }
  if (frame.leaks && !frame.then_leaves) {
    frame.gathered = context_.new_mask();
    context_.fence(context_.masks().mov, frame.gathered, {context_.exec()});
  }
  context_.fence(context_.masks().and_not, context_.exec(), {frame.saved, frame.condition});
  if (!frame.leaks) context_.block().role = Role::switch_to_else;
  if (frame.then_leaves && frame.straight_then) context_.block().role = Role::after_break;
  // With no lane waiting at the end, the wave can skip further.
  frame.rejoin = frame.leaks && frame.then_leaves ? frames_[frames_.size() - 2].rejoin : frame.end;
  context_.end_block(s_cbranch_execz, frame.rejoin, Label::none);
  context_.place(frame.else_lanes);
  context_.known_exec = {};
}

void ControlFlow::end_branch() {
  Frame frame = frames_.back();
  const bool else_leaves = is_unreachable();
  if (!else_leaves) pass_values(frame, context_.current);
  // A block of its own, even if it is empty: lanes from the then-side must not meet the else-side's liveness.
  if (!else_leaves) context_.end_block(invalid, Label::none, frame.end);
  context_.place(frame.end);
  if (frame.divergent) return end_divergent_branch(frame, else_leaves);
  close();
}

void ControlFlow::end_divergent_branch(Frame& frame, bool else_leaves) {
  const bool anyone_waits = !frame.leaks || !frame.then_leaves;
  if (!frame.leaks) {
    restore_exec(frame);
  } else if (anyone_waits && else_leaves) {
    context_.fence(context_.masks().mov, context_.exec(), {frame.gathered});
  } else if (anyone_waits) {
    context_.fence(context_.masks().bit_or, context_.exec(), {context_.exec(), frame.gathered});
  }
  close();
  if (frame.then_leaves && else_leaves) {
    // Nothing follows but the end of a construct around it.
    if (frames_.back().rejoin != Label::none) leave_with_all_lanes(Label::none);
  } else if (anyone_waits && (frame.leaks || frame.kills)) {
    skip_if_no_lanes(frames_.back().rejoin);
  }
}

void ControlFlow::begin_loop() {
  const ir::ConstructId id = context_.instruction().as<ir::Marker>().construct;
  const auto& escaping = context_.survey.escaping_booleans;
  for (; next_escaping_boolean_ < escaping.size() && escaping[next_escaping_boolean_].first == id;
       ++next_escaping_boolean_) {
    Operand& gathered = context_.escaped(escaping[next_escaping_boolean_].second);
    gathered = context_.new_mask();
    context_.copy(gathered, context_.mask_constant(0), Order::fence);
  }
  Frame& frame = open(id);
  pass_values(frame, context_.current);
  frame.middle = context_.new_label();
  context_.end_block(invalid, Label::none, frame.middle);
  context_.place(frame.middle);
  if (loop_depth_++ == 0) outermost_loop_ = context_.block_index();
  context_.set_loop(loop_depth_, outermost_loop_);
  if (frame.leaks || frame.kills) context_.known_exec = {};
}

void ControlFlow::end_loop() {
  const Frame& frame = frames_.back();
  if (!is_unreachable()) {
    pass_to_next_round(frame);
    context_.end_block(s_branch, frame.middle, frame.middle);
  }
  if (--loop_depth_ == 0) outermost_loop_ = kNone;
  context_.set_loop(loop_depth_, outermost_loop_);
  close();
}

void ControlFlow::begin_block() {
  Frame& frame = open(context_.instruction().as<ir::Marker>().construct);
  if (!frame.divergent) return;
  if (frame.leaks) {
    frame.gathered = context_.new_mask();
    context_.copy(frame.gathered, context_.mask_constant(0), Order::fence);
  } else {
    frame.saved = save_exec();
  }
}

void ControlFlow::end_block() {
  const Frame frame = frames_.back();
  if (!is_unreachable()) {
    pass_values(frame, context_.current);
    context_.end_block(invalid, Label::none, frame.end);
  }
  context_.place(frame.end);
  if (frame.divergent && frame.leaks) {
    context_.fence(context_.masks().bit_or, context_.exec(), {context_.exec(), frame.gathered});
  } else if (frame.divergent) {
    restore_exec(frame);
  }
  close();
  if (frame.divergent && (frame.leaks || frame.kills)) skip_if_no_lanes(frames_.back().rejoin);
}

void ControlFlow::select_break() {
  const uint32_t depth = depth_of_[ir::index(context_.instruction().as<ir::Break>().target)];
  const Frame& target = frames_[depth];
  const Frame& inner = frames_.back();
  pass_values(target, context_.current);
  if (inner.deepest_divergent <= depth) return context_.end_block(s_branch, target.end, target.end);
  if (!target.gathered.is_off())
    context_.fence(context_.masks().bit_or, target.gathered, {target.gathered, context_.exec()});
  // What comes next sets exec anew, without regard to these lanes.
  const bool is_branch = context_.function[inner.id].kind == ir::ConstructKind::branch;
  const bool in_then_side = is_branch && context_.current < context_.function[inner.id].middle;
  if (inner.divergent && is_branch && (in_then_side || !inner.then_leaves)) {
    return context_.end_block(invalid, Label::none, target.end);
  }
  leave_with_all_lanes(target.end);
}

}  // namespace vkgraft::backend
