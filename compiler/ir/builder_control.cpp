#include <algorithm>

#include "compiler/ir/builder.h"
#include "compiler/ir/unsupported.h"

// The builder's control flow. A phi is made only where different values meet.
namespace vkgraft::ir {

std::optional<bool> Builder::truth(Value condition) const {
  if (is_constant(condition)) return is_constant(condition, 1);
  const bool negated = op(condition) == Op::bit_not;
  const Truth known = known_[index(negated ? operand(condition, 0) : condition)].truth;
  return known == Truth::unknown ? std::nullopt : std::optional((known == Truth::holds) != negated);
}

// It lasts until paths can meet again: to the end of the innermost open construct, or of its side.
void Builder::assume(Value condition, bool holds) {
  if (!switches_[Switch::known_conditions]) return;
  const bool negated = op(condition) == Op::bit_not;
  assumed_.push_back(negated ? operand(condition, 0) : condition);
  known_[index(assumed_.back())].truth = holds != negated ? Truth::holds : Truth::fails;
}

void Builder::forget_assumptions(const Open& since) {
  for (; assumed_.size() > since.first_assumed; assumed_.pop_back())
    known_[index(assumed_.back())].truth = Truth::unknown;
}

void Builder::open_construct(Open& open, ConstructKind kind, ControlHint hint) {
  Construct construct;
  construct.kind = kind;
  construct.hint = hint;
  construct.parent = current_;
  construct.begin = static_cast<Value>(function_.size());
  current_ = static_cast<ConstructId>(function_.constructs.size());
  function_.constructs.push_back(construct);
  open.id = current_;
  open.first_assumed = assumed_.size();
}

Builder::Open Builder::close_construct() {
  if (open_.empty()) throw InternalError("a construct was ended and not begun");
  const Open open = open_.back();
  open_.pop_back();
  if (open.id == ConstructId::none) return open;
  current_ = function_[open.id].parent;
  forget_assumptions(open);
  return open;
}

Value Builder::append_marker(Op op, ConstructId id, Values passed) {
  last_lane_change_ = append(op, Type::none, reachable_ ? passed : Values(), to_bits(Marker{id, !reachable_}));
  return last_lane_change_;
}

void Builder::leave_scope(Value after) {
  const Value last{function_.size() - 1};
  uint32_t at = index(last);
  while (at > index(after)) {
    if (out_of_scope_.empty() || index(out_of_scope_.back().last) != at) {
      known_[at--].out_of_scope = true;
    } else {
      at = index(out_of_scope_.back().after);
      out_of_scope_.pop_back();
    }
  }
  if (Value{at} != last) out_of_scope_.push_back({Value{at}, last});
}

// The value that all of incoming_ pass at a position, if it is available after the construct.
Value Builder::common_value(unsigned position, Value construct_begin) const {
  Value common = Value::none;
  bool some_undefined = false;
  for (const Value from : incoming_) {
    const Value passed = operand(from, position);
    if (op(passed) == Op::undef) {
      some_undefined = true;
    } else if (common == Value::none) {
      common = passed;
    } else if (passed != common) {
      return Value::none;
    }
  }
  if (common == Value::none) return operand(incoming_[0], position);
  return !some_undefined || common < construct_begin || is_constant(common) ? common : Value::none;
}

// Joins what the markers and breaks in incoming_ pass, and drops from them the operands that need no phi.
Values Builder::merge_incoming(ConstructId id, Values passed) {
  reachable_ = !incoming_.empty();
  if (!reachable_) return give_back(passed);
  const unsigned count = function_[incoming_[0]].operand_count;
  for (const Value from : incoming_) {
    if (function_[from].operand_count != count) throw InternalError("paths that meet pass different numbers of values");
  }
  results_.resize(count);
  uint16_t phi_count = 0;
  for (unsigned position = 0; position < count; ++position) {
    results_[position] = common_value(position, function_[id].begin);
    if (results_[position] != Value::none) continue;
    Known known = {0, UINT8_MAX};
    for (const Value from : incoming_) {
      const Value value = operand(from, position);
      function_.operand_pool[function_[from].first_operand + phi_count] = value;
      known = {std::max(known.upper_bound, upper_bound(value)),
               std::min<uint8_t>(known.trailing_zeros, trailing_zeros(value))};
    }
    results_[position] = append(Op::phi, type(operand(incoming_[0], phi_count)), {}, to_bits(Phi{id, phi_count}));
    known_.back() = known;
    ++phi_count;
  }
  for (const Value from : incoming_) function_[from].operand_count = phi_count;
  function_[id].phi_count = phi_count;
  return results_;
}

Values Builder::give_back(Values passed) {
  saved_.assign(passed.begin(), passed.end());  // They may be results_ already.
  results_.swap(saved_);
  return results_;
}

void Builder::begin_if(Value condition, ControlHint hint) {
  Open open;
  open.entered = reachable_;
  const std::optional<bool> decided = op(condition) == Op::undef ? false : truth(condition);
  if (reachable_ && !decided) {
    open_construct(open, ConstructKind::branch, hint);
    append_marker(Op::if_begin, open.id, Values(&condition, 1));
    assume(condition, true);
  } else {
    open.then_taken = reachable_ = reachable_ && decided == true;
  }
  open_.push_back(open);
}

void Builder::begin_else(Values passed) {
  Open& open = open_.back();
  open.in_else = true;
  open.then_falls_through = reachable_;
  if (open.id != ConstructId::none) {
    function_[open.id].middle = append_marker(Op::if_else, open.id, passed);
    leave_scope(function_[open.id].begin);
    forget_assumptions(open);
    assume(operand(function_[open.id].begin, 0), false);
  } else {
    open.first_held = held_.size();
    if (reachable_) held_.insert(held_.end(), passed.begin(), passed.end());
  }
  reachable_ = open.entered && !open.then_taken;
}

Values Builder::end_if(Values passed) {
  if (!open_.empty() && !open_.back().in_else) begin_else();
  const Open open = close_construct();
  if (open.id == ConstructId::none) {
    if (!open.then_falls_through) return give_back(passed);
    reachable_ = true;
    give_back(Values(held_).subspan(open.first_held));
    held_.resize(open.first_held);
    return results_;
  }
  const Value end = function_[open.id].end = append_marker(Op::if_end, open.id, passed);
  if (open.then_falls_through || !reachable_) leave_scope(function_[open.id].begin);
  if (open.then_falls_through != reachable_) assume(operand(function_[open.id].begin, 0), open.then_falls_through);
  incoming_.clear();
  if (open.then_falls_through) incoming_.push_back(function_[open.id].middle);
  if (reachable_) incoming_.push_back(end);
  return merge_incoming(open.id, passed);
}

Values Builder::begin_loop(Values first, ControlHint hint) {
  Open open;
  open.outer_loop = innermost_loop_;
  give_back(first);
  if (reachable_) {
    open_construct(open, ConstructKind::loop, hint);
    innermost_loop_ = append_marker(Op::loop_begin, open.id, results_);
    function_[open.id].phi_count = results_.size();
    for (uint32_t position = 0; position < results_.size(); ++position) {
      results_[position] = append(Op::phi, type(results_[position]), {}, to_bits(Phi{open.id, position}));
    }
  }
  open_.push_back(open);
  return results_;
}

void Builder::end_loop(Values next) {
  const Open open = close_construct();
  innermost_loop_ = open.outer_loop;
  if (open.id == ConstructId::none) return;
  function_[open.id].end = append_marker(Op::loop_end, open.id, next);
  leave_scope(function_[open.id].begin);  // What is uniform in a loop need not be uniform after it.
  reachable_ = false;
}

ConstructId Builder::begin_block() {
  Open open;
  if (reachable_) {
    open_construct(open, ConstructKind::block, ControlHint::none);
    append_marker(Op::block_begin, open.id, {});
  }
  open_.push_back(open);
  return open.id;
}

void Builder::break_to(ConstructId block, Values passed) {
  if (!reachable_) return;
  Construct& target = function_[block];
  if (block == ConstructId::none || target.kind != ConstructKind::block || target.end != Value::none) {
    throw InternalError("a break to something other than a block around it");
  }
  target.last_break = append(Op::block_break, Type::none, passed, to_bits(Break{block, target.last_break}));
  reachable_ = false;
}

void Builder::break_if(Value condition, ConstructId block, Values passed) {
  begin_if(condition);
  break_to(block, passed);
  end_if();
}

// A break that stands directly before its block's end falls through instead.
Values Builder::undo_last_break(Construct& block) {
  Instruction& last = function_[block.last_break];
  const Values passed = function_.operands(last);
  block.last_break = last.as<Break>().previous;
  last = {};
  reachable_ = true;
  return give_back(passed);
}

Values Builder::end_block(Values passed) {
  const ConstructId id = close_construct().id;
  if (id == ConstructId::none) return give_back(passed);
  Construct& block = function_[id];
  if (block.last_break > last_lane_change_ && !reachable_) passed = undo_last_break(block);
  block.end = append_marker(Op::block_end, id, passed);
  incoming_.clear();
  for (Value from = block.last_break; from != Value::none; from = function_[from].as<Break>().previous) {
    incoming_.push_back(from);
  }
  if (!incoming_.empty()) leave_scope(incoming_.back());
  if (reachable_) incoming_.push_back(block.end);
  return merge_incoming(id, passed);
}

}  // namespace vkgraft::ir
