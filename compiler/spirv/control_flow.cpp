// Walks the blocks that the entry point can reach, inlining calls, and turns their branches into nested constructs.
//
// Each open construct is a frame, and claims the blocks at which its parts end. A branch to a block that nobody has
// claimed just goes on there. A branch to a claimed block either ends the innermost part or breaks out of an IR block.
#include <utility>

#include "compiler/spirv/functions.h"
#include "compiler/spirv/switch_cases.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

using ir::ConstructId;

enum class FrameKind : uint8_t {
  branch,  // An if. Its else side, until that begins, is `other`.
  block,   // An IR block, which ends at a merge block, a continue target or a case that is fallen into.
  loop,    // Ends at its header, by the back edge.
  cases,   // The tests of a switch, between which its cases stand.
  call,    // An IR block that a return leaves.
};

struct Frame {
  FrameKind kind = FrameKind::block;
  Label* end = nullptr;
  uint32_t outer_claim = kNoFrame;  // On `end`: invalid modules, and continue targets, end two constructs at once.
  ConstructId block = ConstructId::none;
  Label* header = nullptr;
  Dominators::Node node = Dominators::kRoot;  // The header's; of a loop, that of the loop around it.
  Label* other = nullptr;
  Cases* cases = nullptr;
};

struct Call {
  Function* function = nullptr;
  const uint32_t* instruction = nullptr;  // None for the entry point.
  Label* calling_block = nullptr;
  uint32_t number = 0;
  uint32_t frame = 0;
  bool has_returned = false;
  Dominators::Node dominator = Dominators::kRoot;  // Of the returns so far.
  Local result;
};

// Selection and loop controls keep their two hints in the same bits.
ir::ControlHint hint_of(uint32_t control) {
  const auto mask = static_cast<spv::LoopControlMask>(control);
  if (has(mask, spv::LoopControlMask::DontUnroll)) return ir::ControlHint::keep;
  return has(mask, spv::LoopControlMask::Unroll) ? ir::ControlHint::flatten_or_unroll : ir::ControlHint::none;
}

class Walk {
 public:
  explicit Walk(Context& context) : c(context), b(context.b) {}
  void run();

 private:
  void translate_rest_of_block();
  void translate_terminator(Instruction in);
  void continue_frame();

  Label& label(Id id);
  void take_edge(Label& target);
  void note_edge(Label& target);
  void go_to(Label& target);
  void arrive_at(Label& target);
  void begin_block(Label& target);
  void begin_loop(Label& header);
  std::optional<ConstructId> break_target(const Label& target) const;
  Frame& push(FrameKind kind, Label* end);
  Frame pop();

  void translate_conditional(Instruction in);
  void begin_branch(Value condition, Label& first, Label& second, Label& merge, ir::ControlHint hint);
  Label* selection_merge();
  void begin_switch(Instruction in);
  void continue_switch(Frame& frame);
  void begin_call(Function& function, const uint32_t* instruction);
  void translate_return(Instruction in);
  void end_call();
  Op kill_op(spv::Op opcode) const;
  bool only_kills(const Label& target) const;
  void translate_kill(Instruction in);

  Context& c;
  ir::Builder& b;
  std::vector<Frame> frames_;
  std::vector<Call> calls_;
  uint32_t call_count_ = 0;
  Label* block_ = nullptr;
  const uint32_t* next_ = nullptr;  // In block_; none when the innermost frame's part has ended.
};

void Walk::run() {
  begin_call(*c.entry(c.module.entry_point, Kind::function, "is not a function").function, nullptr);
  while (!frames_.empty()) {
    if (next_ != nullptr) {
      translate_rest_of_block();
    } else {
      continue_frame();
    }
  }
}

void Walk::translate_rest_of_block() {
  const uint32_t* position = std::exchange(next_, nullptr);
  for (; position != block_->terminator; position = Instruction(position).end()) {
    const Instruction in(position);
    c.position = position;
    if (in.opcode() == OpFunctionCall) {
      return begin_call(*c.entry(in[3], Kind::function, "is not a function").function, position);
    }
    translate_instruction(c, in);
  }
  c.position = position;
  translate_terminator(Instruction(position));
}

void Walk::translate_terminator(Instruction in) {
  switch (in.opcode()) {
    case OpBranch: return go_to(label(in[1]));
    case OpBranchConditional: return translate_conditional(in);
    case OpSwitch: return begin_switch(in);
    case OpKill:
    case OpTerminateInvocation: return translate_kill(in);
    default: return translate_return(in);
  }
}

void Walk::continue_frame() {
  Frame& top = frames_.back();
  if (top.kind == FrameKind::call) return end_call();
  if (top.kind == FrameKind::cases) return continue_switch(top);
  if (top.other != nullptr) {
    b.begin_else();
    block_ = top.header;
    c.dominators.enter_child_of(top.node);
    return go_to(*std::exchange(top.other, nullptr));
  }
  const Frame frame = pop();
  if (frame.kind == FrameKind::loop) {
    c.innermost_loop = frame.node;
    return b.end_loop();
  }
  if (frame.kind == FrameKind::branch) {
    b.end_if();
  } else {
    b.end_block();
  }
  if (b.reachable()) arrive_at(*frame.end);
}

Label& Walk::label(Id id) {
  Label& found = *c.entry(id, Kind::label, "is not a label").label;
  if (found.function != calls_.back().function) invalid(id, "is in another function");
  return found;
}

void Walk::note_edge(Label& target) {
  const uint32_t call = calls_.back().number;
  if (target.reached_in_call == call) {
    target.dominator = c.dominators.meet(target.dominator);
    return;
  }
  target.reached_in_call = call;
  target.dominator = c.dominators.current();
  if (target.has_phis) begin_phis(c, target);
}

void Walk::take_edge(Label& target) {
  note_edge(target);
  if (target.has_phis) store_phis(c, *block_, target);
}

void Walk::go_to(Label& target) {
  take_edge(target);
  arrive_at(target);
}

void Walk::arrive_at(Label& target) {
  if (target.claimed_by == kNoFrame) return begin_block(target);
  if (&target == frames_.back().end) return;
  const std::optional<ConstructId> block = break_target(target);
  if (!block) unsupported("a branch that leaves a construct in an unstructured way");
  b.break_to(*block);
}

// In code that the builder knows to be dead, a block has no construct.
std::optional<ConstructId> Walk::break_target(const Label& target) const {
  for (uint32_t frame = target.claimed_by; frame != kNoFrame; frame = frames_[frame].outer_claim) {
    if (frames_[frame].kind == FrameKind::block) return frames_[frame].block;
    if (frames_[frame].kind == FrameKind::loop) break;
    c.spend(1);
  }
  return std::nullopt;
}

void Walk::begin_block(Label& target) {
  const uint32_t call = calls_.back().number;
  if (target.translated_in_call == call) unsupported("control flow that is not structured");
  if (target.reached_in_call != call) note_edge(target);
  target.translated_in_call = call;
  c.spend(Instruction(target.terminator).end() - target.body);
  c.dominators.enter_child_of(target.dominator);
  block_ = &target;
  next_ = target.body;
  if (target.merge != nullptr && Instruction(target.merge).opcode() == OpLoopMerge) begin_loop(target);
  if (target.has_phis) next_ = load_phis(c, target);
}

void Walk::begin_loop(Label& header) {
  const Instruction merge(header.merge);
  push(FrameKind::block, &label(merge[1]));
  push(FrameKind::loop, &header).node = std::exchange(c.innermost_loop, c.dominators.current());
  b.begin_loop({}, hint_of(merge[3]));
  push(FrameKind::block, &label(merge[2]));
}

Frame& Walk::push(FrameKind kind, Label* end) {
  if (frames_.size() == kMaxNesting) unsupported("constructs or calls that are nested too deeply");
  Frame frame{.kind = kind, .end = end, .header = block_, .node = c.dominators.current()};
  if (end != nullptr) frame.outer_claim = std::exchange(end->claimed_by, frames_.size());
  if (kind == FrameKind::block || kind == FrameKind::call) frame.block = b.begin_block();
  return frames_.emplace_back(frame);
}

Frame Walk::pop() {
  const Frame frame = frames_.back();
  frames_.pop_back();
  if (frame.end != nullptr) frame.end->claimed_by = frame.outer_claim;
  return frame;
}

Label* Walk::selection_merge() {
  const bool has_one = block_->merge != nullptr && Instruction(block_->merge).opcode() == OpSelectionMerge;
  return has_one ? &label(Instruction(block_->merge)[1]) : nullptr;
}

void Walk::translate_conditional(Instruction in) {
  Value condition = c.scalar(in[1], ir::Type::b1);
  Label* first = &label(in[2]);
  Label* second = &label(in[3]);
  Label* merge = selection_merge();
  const auto swap_sides = [&] {
    std::swap(first, second);
    condition = b.bit_not(condition);
  };

  // The killed lanes go along with the others, so that `if (c) discard;` needs no branch.
  if (only_kills(*second)) swap_sides();
  if (only_kills(*first)) {
    b.emit(kill_op(Instruction(first->terminator).opcode()), ir::Type::none, {condition});
    first = second;
  }
  if (const auto taken = b.truth(condition)) first = second = *taken ? first : second;
  if (first == second) {
    if (merge == nullptr) return go_to(*first);
    return begin_branch(b.boolean(true), *first, *first, *merge, ir::ControlHint::none);
  }
  if (merge != nullptr) return begin_branch(condition, *first, *second, *merge, hint_of(Instruction(block_->merge)[2]));

  // Without a merge block, one side leaves a construct. Prefer to break on the side that cannot just fall there.
  const auto must_break = [&](const Label& target) {
    return &target != frames_.back().end && break_target(target).has_value();
  };
  if (!must_break(*first) && must_break(*second)) swap_sides();
  if (!must_break(*first)) {
    if (frames_.back().end == nullptr) unsupported("a conditional branch without a merge block");
    return begin_branch(condition, *first, *second, *frames_.back().end, ir::ControlHint::none);
  }
  const Dominators::Node node = c.dominators.current();
  b.begin_if(condition);
  c.dominators.enter_child_of(node);
  go_to(*first);
  b.end_if();
  c.dominators.enter_child_of(node);
  go_to(*second);
}

void Walk::begin_branch(Value condition, Label& first, Label& second, Label& merge, ir::ControlHint hint) {
  Frame& frame = push(FrameKind::branch, &merge);
  if (&second != &first) frame.other = &second;
  b.begin_if(condition, hint);
  c.dominators.enter_child_of(frame.node);
  go_to(first);
}

// A case that another falls into stands behind the tests, at the end of an IR block that both break from.
void Walk::begin_switch(Instruction in) {
  Label* merge = selection_merge();
  if (merge == nullptr) unsupported("a switch without a merge block");
  Cases& cases = read_cases(c, in);
  push(FrameKind::block, merge);
  for (const Arm& arm : cases.arms) label(arm.target->id);
  if (cases.arms.size() == 1) return go_to(*cases.arms[0].target);
  for (Label* joined : joined_cases(c, cases)) push(FrameKind::block, joined);
  cases.chained &= frames_.back().end == merge;
  push(FrameKind::cases, cases.chained ? merge : nullptr).cases = &cases;
}

void Walk::continue_switch(Frame& frame) {
  Cases& cases = *frame.cases;
  if (cases.next_arm == cases.arms.size()) {
    for (size_t i = 1; cases.chained && i < cases.arms.size(); ++i) b.end_if();
    pop();
    return;
  }
  if (cases.next_arm != 0 && cases.chained) b.begin_else();
  if (cases.next_arm != 0 && !cases.chained) b.end_if();
  const Arm& arm = cases.arms[cases.next_arm++];
  block_ = frame.header;
  c.dominators.enter_child_of(frame.node);
  if (cases.next_arm != cases.arms.size()) b.begin_if(arm_condition(b, cases, arm));
  go_to(*arm.target);
}

void Walk::begin_call(Function& function, const uint32_t* instruction) {
  require(!function.is_active, "a function calls itself");
  if (function.first_block == nullptr) unsupported("a function without a body");
  function.is_active = true;
  Call call{&function, instruction, block_, ++call_count_, static_cast<uint32_t>(frames_.size())};
  if (instruction != nullptr) {
    bind_parameters(c, function, Instruction(instruction));
    call.result = Local(c.type(Instruction(instruction)[1]).scalar_count);
  }
  calls_.push_back(call);
  push(FrameKind::call, nullptr);
  begin_block(*function.first_block);
}

// Also for OpUnreachable, which may do anything.
void Walk::translate_return(Instruction in) {
  Call& call = calls_.back();
  const bool is_last = frames_.size() == call.frame + 1;
  if (in.opcode() == OpReturnValue && call.instruction != nullptr) {
    const Instruction caller(call.instruction);
    const Type& type = c.type(caller[1]);
    if (is_last && !call.has_returned) {
      c.define_copy(caller[2], c.use(in[1]));
      call.result = {};
    } else {
      const Value* values = c.value(in[1], type);
      c.spend(type.scalar_count);
      for (uint32_t i = 0; i < type.scalar_count; ++i) call.result.store(c, i, values[i]);
    }
  }
  call.dominator = call.has_returned ? c.dominators.meet(call.dominator) : c.dominators.current();
  call.has_returned = true;
  if (!is_last) b.break_to(frames_[call.frame].block);
}

void Walk::end_call() {
  Call call = calls_.back();
  calls_.pop_back();
  pop();
  b.end_block();
  call.function->is_active = false;
  c.dominators.enter_child_of(call.dominator);
  if (call.instruction == nullptr || !b.reachable()) return;
  const Instruction in(call.instruction);
  if (call.result.size() != 0) {
    const Type& type = c.type(in[1]);
    c.define_each(in, type, [&](uint32_t i) { return call.result.load(c, i, type.scalar_type(i)); });
  }
  block_ = call.calling_block;
  next_ = in.end();
}

// Games take derivatives after OpKill, so it demotes, as in RADV. Not in a loop, which a helper might never leave.
Op Walk::kill_op(spv::Op opcode) const {
  require(c.source.stage == ir::Stage::fragment, "only a fragment shader can be killed");
  const bool demotes = opcode == OpKill || c.source.workarounds.terminate_as_demote;
  return demotes && c.innermost_loop == Dominators::kRoot ? Op::demote : Op::terminate;
}

bool Walk::only_kills(const Label& target) const {
  const spv::Op opcode = Instruction(target.terminator).opcode();
  return (opcode == OpKill || opcode == OpTerminateInvocation) && skip_debug_lines(c, target.body) == target.terminator;
}

// Demoted lanes go on where the construct ends, unless what follows may use values that they have skipped.
void Walk::translate_kill(Instruction in) {
  b.emit(kill_op(in.opcode()), ir::Type::none, {b.boolean(true)});
  const Frame& top = frames_.back();
  if (top.kind == FrameKind::branch && top.other == top.end) return note_edge(*top.end);
  if (top.kind == FrameKind::call) return translate_return(in);
  b.break_to(frames_.front().block);
  calls_.front().has_returned = true;
  calls_.front().dominator = Dominators::kRoot;
}

}  // namespace

void translate_entry_point(Context& c) { Walk(c).run(); }

}  // namespace vkgraft::spirv
