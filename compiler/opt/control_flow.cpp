#include <algorithm>

#include "compiler/ir/rebuilder.h"
#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"

// The walk follows control rather than the list. The end of a construct is a *join*. It is *open* if the walk just goes
// on through it: because only one path leads there, or because nothing but another join follows. Each run of code
// being emitted has an *exit*, the join that it reaches by falling off its end; arriving there needs no break.
namespace vkgraft::opt {
namespace {

using namespace ir;

struct Shape {
  ConstructId then_target = ConstructId::none;  // Where the last break of a side that does not fall through goes.
  ConstructId end_target = ConstructId::none;
  Value outermost_target = static_cast<Value>(UINT32_MAX);  // The first marker of it, over all breaks inside.
  Value last_phi_use = Value::none;
  uint32_t break_count = 0;
  bool is_left_from_loop = false;

  bool is_open = false;
  ConstructId same_as = ConstructId::none;   // The join that follows it with no code between, or itself.
  ConstructId leads_to = ConstructId::none;  // The same, past code that moves to its only break.
};

std::vector<Shape> find_shapes(const Function& function) {
  std::vector<Shape> shapes(function.constructs.size());
  std::vector<Value> loops = {Value::none};
  ConstructId current = ConstructId::none;
  ConstructId last_target = ConstructId::none;
  for (Value at = after(Value::none); index(at) < function.size(); at = after(at)) {
    const Instruction& instruction = function[at];
    for (const Value operand : function.operands(instruction)) {
      if (function[operand].op == Op::phi) shapes[index(function[operand].as<Phi>().construct)].last_phi_use = at;
    }
    if (info(instruction.op).effect != Effect::structure || instruction.op == Op::phi) continue;
    Shape& shape = shapes[index(current)];
    switch (instruction.op) {
      case Op::block_break:
        last_target = target_of(instruction);
        shape.outermost_target = std::min(shape.outermost_target, function[last_target].begin);
        ++shapes[index(last_target)].break_count;
        shapes[index(last_target)].is_left_from_loop |= loops.back() > function[last_target].begin;
        break;
      case Op::loop_begin: loops.push_back(function[construct_of(instruction)].begin); [[fallthrough]];
      case Op::if_begin:
      case Op::block_begin: current = construct_of(instruction); break;
      case Op::if_else: shape.then_target = last_target; break;
      case Op::loop_end:
        loops.pop_back();
        last_target = ConstructId::none;
        [[fallthrough]];
      default:
        shape.end_target = last_target;
        if (function[shape.then_target].begin > function[last_target].begin) last_target = shape.then_target;
        current = function[current].parent;
        shapes[index(current)].outermost_target =
            std::min(shapes[index(current)].outermost_target, shape.outermost_target);
    }
  }
  return shapes;
}

// Whether a side of a branch ends before it does anything.
bool is_idle(const Function& function, Value side) {
  const Op first = function[skip_floating(function, side)].op;
  return first == Op::if_else || first == Op::if_end || first == Op::block_break;
}

// Blocks hold a loop, and only a then-side jumps, with the rest of the code behind its branch.
bool is_canonical(const Function& function, const Construct& construct) {
  if (construct.kind == ConstructKind::block)
    return function[skip_floating(function, after(construct.begin))].op == Op::loop_begin;
  if (construct.kind == ConstructKind::loop) return true;
  const bool then_does_work = is_reached(function[construct.middle]) && !is_idle(function, after(construct.begin));
  return is_reached(function[construct.end]) && (then_does_work || else_is_empty(function, construct));
}

class Simplifier : public Rebuilder {
 public:
  Simplifier(const Function& function, Switches switches)
      : Rebuilder(function, switches, Source::simplified), shapes_(find_shapes(function)) {}

  Function simplify() {
    for (Value at = after(Value::none); index(at) < source.size();) {
      const Instruction& instruction = source[at];
      if (info(instruction.op).effect != Effect::structure) {
        at = step(at);
      } else if (instruction.op == Op::block_break) {
        at = arrive(target_of(instruction), mapped_operands(instruction));
      } else if (const ConstructId id = construct_of(instruction); at == source[id].begin) {
        at = begin(id);
      } else {
        at = is_reached(instruction) ? arrive(id, mapped_operands(instruction)) : end_run({});
      }
    }
    return b.finish();
  }

 private:
  enum class Part : uint8_t { body, then_side, else_side, jumping_side };

  struct Frame {
    ConstructId id;
    Part part;
    ConstructId outer_exit;
    Value other_side = Value::none;
  };

  Shape& shape(ConstructId id) { return shapes_[index(id)]; }

  // The join that comes after a construct with no code between, if it takes over all that the phis hold; or none.
  ConstructId following_join(ConstructId id) {
    const Value next = skip_floating(source, source[id].next());
    if (index(next) == source.size() || shape(id).last_phi_use > next) return ConstructId::none;
    switch (source[next].op) {
      case Op::block_break: return shape(target_of(source[next])).same_as;
      case Op::if_else:
      case Op::if_end:
      case Op::loop_end:
      case Op::block_end:
        return is_reached(source[next]) ? shape(construct_of(source[next])).same_as : ConstructId::none;
      default: return ConstructId::none;
    }
  }

  void open(ConstructId id) {
    shape(id).is_open = true;
    const ConstructId join = following_join(id);
    if (join != ConstructId::none) shape(id).same_as = shape(id).leads_to = join;
  }

  void push(ConstructId id, Part part, ConstructId exit, Value other_side = Value::none) {
    frames_.push_back({id, part, exit_, other_side});
    exit_ = exit;
  }

  Value begin(ConstructId id) {
    const Construct& construct = source[id];
    shape(id).same_as = shape(id).leads_to = id;
    if (construct.kind == ConstructKind::branch) return begin_branch(id, construct);
    if (construct.kind == ConstructKind::block) return begin_block(id, construct);
    push(id, Part::body, id);
    return map_phis(construct.begin, b.begin_loop(mapped_operands(source[construct.begin]), construct.hint));
  }

  Value begin_block(ConstructId id, const Construct& block) {
    const Shape& own = shape(id);
    const Construct& parent = source[block.parent];
    const bool ends_with_exit =
        exit_ != ConstructId::none && source[exit_].kind == ConstructKind::block && following_join(id) == exit_;
    const bool has_one_path =
        own.break_count == 1 && !is_reached(source[block.end]) && parent.last_break != Value::none;
    if (own.break_count == 0 || (ends_with_exit && !own.is_left_from_loop)) {
      open(id);
    } else if (has_one_path && !own.is_left_from_loop) {  // A case of a switch: its code moves to the break.
      shape(id).is_open = true;
      shape(id).leads_to =
          shape(is_reached(source[parent.end]) ? block.parent : shape(block.parent).end_target).leads_to;
    } else {
      mapped(id) = b.begin_block();
      push(id, Part::body, id);
    }
    return after(block.begin);
  }

  Value begin_branch(ConstructId id, const Construct& branch) {
    const Value condition = mapped(source.operand(branch.begin, 0));
    const Value then_side = after(branch.begin);
    const Value else_side = after(branch.middle);
    const bool then_falls = is_reached(source[branch.middle]);
    const bool else_falls = is_reached(source[branch.end]);
    const bool has_exit = exit_ != ConstructId::none;
    if (!then_falls || !else_falls ||
        (has_exit && shape(id).outermost_target < branch.begin && following_join(id) == exit_)) {
      open(id);
    }
    if (only_terminates(then_side)) return terminate(condition, else_side);
    if (only_terminates(else_side)) return terminate(b.bit_not(condition), then_side);

    const auto reaches_exit = [&](ConstructId target) { return has_exit && shape(target).leads_to == exit_; };
    if (!then_falls && !reaches_exit(shape(id).then_target)) return begin_jump(id, condition, then_side, else_side);
    if (!else_falls && !reaches_exit(shape(id).end_target))
      return begin_jump(id, b.bit_not(condition), else_side, then_side);
    // Only an empty else-side costs nothing.
    const bool swaps = is_idle(source, then_side) && (then_falls ? !is_idle(source, else_side) : else_falls);
    b.begin_if(swaps ? b.bit_not(condition) : condition, branch.hint);
    push(id, Part::then_side, shape(id).is_open ? exit_ : id, swaps ? then_side : else_side);
    return swaps ? else_side : then_side;
  }

  Value begin_jump(ConstructId id, Value condition, Value jumping_side, Value other_side) {
    b.begin_if(condition, source[id].hint);
    push(id, Part::jumping_side, ConstructId::none, other_side);
    return jumping_side;
  }

  // Lanes that have ended need no break, unless it is all that keeps the code behind a loop alive.
  bool only_terminates(Value side) {
    const Value first = skip_floating(source, side);
    if (source[first].op != Op::terminate || source[source.operand(first, 0)].op != Op::constant ||
        source[source.operand(first, 0)].payload == 0)
      return false;
    const Instruction& second = source[skip_floating(source, after(first))];
    if (second.op != Op::block_break) return false;
    const Construct& target = source[target_of(second)];
    return is_reached(source[target.end]) || --shape(target_of(second)).break_count != 0;
  }

  Value terminate(Value condition, Value other_side) {
    b.emit(Op::terminate, Type::none, {condition});
    return other_side;
  }

  Value arrive(ConstructId join, Values values) {
    if (shape(join).is_open) return map_phis(source[join].end, values);
    if (join == exit_) return end_run(values);
    b.break_to(mapped(join), values);
    return end_run({});
  }

  // Returns where the walk goes on.
  Value end_run(Values values) {
    while (!frames_.empty()) {
      const Frame frame = frames_.back();
      if (frame.part == Part::then_side) {
        b.begin_else(values);
        frames_.back().part = Part::else_side;
        return frame.other_side;
      }
      frames_.pop_back();
      exit_ = frame.outer_exit;
      const Construct& construct = source[frame.id];
      if (frame.part == Part::jumping_side) {
        b.end_if();
        return frame.other_side;
      }
      if (construct.kind == ConstructKind::loop) {
        b.end_loop(values);
        return construct.next();
      }
      values = construct.kind == ConstructKind::block ? b.end_block(values) : b.end_if(values);
      if (!shape(frame.id).is_open) return map_phis(construct.end, values);
    }
    return static_cast<Value>(source.size());
  }

  std::vector<Shape> shapes_;
  std::vector<Frame> frames_;
  ConstructId exit_ = ConstructId::none;
};

}  // namespace

bool simplify_control_flow(Function& function, Switches switches) {
  const auto needs_work = [&](const Construct& construct) { return !is_canonical(function, construct); };
  if (std::none_of(function.constructs.begin() + 1, function.constructs.end(), needs_work)) return false;
  function = Simplifier(function, switches).simplify();
  return true;
}

}  // namespace vkgraft::opt
