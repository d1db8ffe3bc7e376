#include "compiler/ir/validate.h"

#include <algorithm>

#include "compiler/ir/print.h"
#include "compiler/ir/unsupported.h"

namespace vkgraft::ir {
namespace {

// Straight runs of instructions are the nodes of a dominator tree, numbered in order.
using Run = uint32_t;
constexpr Run kUnreachable = 0;

class Validator {
 public:
  explicit Validator(const Function& function) : f_(function), run_of_(function.size()), open_(1) {
    joined_.resize(f_.constructs.size(), kUnreachable);
    last_break_.resize(f_.constructs.size(), Value::none);
  }
  void run();

 private:
  struct Open {
    ConstructId id = ConstructId::none;
    Run before = kUnreachable;
    bool in_else = false;
  };
  struct Node {
    Run parent;
    Run jump;  // An ancestor, chosen so that any is found in logarithmic time.
    uint32_t depth;
  };

  void require(bool holds, const char* fault) const {
    if (!holds) throw InternalError(std::string("invalid IR: ") + fault + ": " + print(f_, at_));
  }
  Run child_of(Run parent);
  Run ancestor_not_after(Run run, Run limit) const;
  void join(ConstructId id);
  void check_operands(const Instruction& instruction);
  void check_structure(const Instruction& instruction);
  void check_passed(const Instruction& instruction, ConstructId id);
  const Construct& begin(const Instruction& marker, ConstructKind kind);
  const Construct& arrive_at_end(const Instruction& marker, ConstructKind kind);
  void end();

  const Function& f_;
  Value at_ = Value::none;
  std::vector<Node> nodes_ = {{kUnreachable, kUnreachable, 0}};
  std::vector<Run> run_of_;
  std::vector<Open> open_;
  std::vector<Run> joined_;  // By construct: what dominates all ways to its end so far.
  std::vector<Value> last_break_;
  Run current_ = kUnreachable;
  uint32_t phis_seen_ = 0;
  uint32_t phis_expected_ = 0;
  uint32_t constructs_seen_ = 1;
};

Run Validator::child_of(Run parent) {
  const Node above = nodes_[parent];
  const Node skipped = nodes_[above.jump];
  const bool equal_strides = above.depth - skipped.depth == skipped.depth - nodes_[skipped.jump].depth;
  nodes_.push_back({parent, equal_strides ? skipped.jump : parent, above.depth + 1});
  return nodes_.size() - 1;
}

Run Validator::ancestor_not_after(Run run, Run limit) const {
  while (run > limit) run = nodes_[run].jump >= limit ? nodes_[run].jump : nodes_[run].parent;
  return run;
}

void Validator::join(ConstructId id) {
  Run& common = joined_[index(id)];
  for (Run other = current_; common != other;) {
    if (common == kUnreachable) common = other;
    other = ancestor_not_after(other, common);
    common = ancestor_not_after(common, other);
  }
  current_ = kUnreachable;
}

void Validator::check_operands(const Instruction& instruction) {
  const int8_t expected = info(instruction.op).operand_count;
  require(expected < 0 || expected == instruction.operand_count, "the number of operands is wrong");
  for (const Value operand : f_.operands(instruction)) {
    if (operand == Value::none) continue;
    require(index(operand) < f_.size() && f_[operand].type != Type::none, "an operand has no value");
    require(operand < at_, "an operand comes after its use");
    if (info(f_[operand].op).effect == Effect::floating) continue;
    const Run run = run_of_[index(operand)];
    require(run != kUnreachable && ancestor_not_after(current_, run) == run, "an operand does not dominate its use");
  }
  const char* fault = find_type_fault(f_, instruction);
  require(fault == nullptr, fault);
}

void Validator::check_passed(const Instruction& instruction, ConstructId id) {
  const Construct& construct = f_[id];
  require(instruction.operand_count == construct.phi_count, "it passes the wrong number of values");
  const Value marker = construct.kind == ConstructKind::loop ? construct.begin : construct.end;
  require(uint64_t{index(marker)} + construct.phi_count < f_.size(), "its construct has no room for its phis");
  for (unsigned i = 0; i < construct.phi_count; ++i) {
    require(f_[f_.operands(instruction)[i]].type == f_[after(marker, i + 1)].type,
            "it passes a value of the wrong type");
  }
}

const Construct& Validator::begin(const Instruction& marker, ConstructKind kind) {
  const ConstructId id = marker.as<Marker>().construct;
  require(id != ConstructId::none && index(id) < f_.constructs.size(), "its construct does not exist");
  const Construct& construct = f_[id];
  require(construct.kind == kind && construct.begin == at_ && construct.parent == open_.back().id,
          "its construct's entry is wrong");
  open_.push_back({id, current_});
  current_ = child_of(current_);
  ++constructs_seen_;
  return construct;
}

const Construct& Validator::arrive_at_end(const Instruction& marker, ConstructKind kind) {
  const auto [id, unreachable] = marker.as<Marker>();
  require(open_.size() > 1 && id == open_.back().id && f_[id].kind == kind, "it does not match the open construct");
  require((unreachable != 0) == (current_ == kUnreachable), "its `unreachable` is wrong");
  if (current_ == kUnreachable) {
    require(marker.operand_count == 0, "it is unreachable and passes values");
    return f_[id];
  }
  check_passed(marker, id);
  if (kind != ConstructKind::loop) join(id);
  current_ = kUnreachable;
  return f_[id];
}

void Validator::end() {
  const ConstructId id = open_.back().id;
  require(f_[id].end == at_, "its construct's entry has another end");
  require(f_[id].last_break == last_break_[index(id)], "its construct's last break is wrong");
  if (joined_[index(id)] != kUnreachable) current_ = child_of(joined_[index(id)]);
  phis_expected_ = f_[id].kind == ConstructKind::loop ? 0 : f_[id].phi_count;
  open_.pop_back();
}

void Validator::check_structure(const Instruction& instruction) {
  phis_seen_ = phis_expected_ = 0;
  switch (instruction.op) {
    case Op::if_begin: begin(instruction, ConstructKind::branch); break;
    case Op::block_begin: begin(instruction, ConstructKind::block); break;
    case Op::loop_begin:
      phis_expected_ = begin(instruction, ConstructKind::loop).phi_count;
      check_passed(instruction, open_.back().id);
      break;
    case Op::if_else:
      require(arrive_at_end(instruction, ConstructKind::branch).middle == at_,
              "its construct's entry has another else");
      open_.back().in_else = true;
      current_ = child_of(open_.back().before);
      break;
    case Op::block_break: {
      const auto [target, previous] = instruction.as<Break>();
      require(index(target) < f_.constructs.size() && f_[target].kind == ConstructKind::block &&
                  target != ConstructId::none && f_[target].begin < at_ && at_ < f_[target].end,
              "its target is no block around it");
      require(previous == last_break_[index(target)], "the chain of breaks is wrong");
      last_break_[index(target)] = at_;
      check_passed(instruction, target);
      join(target);
      break;
    }
    default:
      require(instruction.op != Op::if_end || open_.back().in_else, "its branch has no else");
      arrive_at_end(instruction, instruction.op == Op::if_end     ? ConstructKind::branch
                                 : instruction.op == Op::loop_end ? ConstructKind::loop
                                                                  : ConstructKind::block);
      end();
      break;
  }
}

void Validator::run() {
  current_ = child_of(kUnreachable);
  for (at_ = Value{1}; index(at_) < f_.size(); at_ = after(at_)) {
    const Instruction& instruction = f_[at_];
    if (uint64_t{instruction.first_operand} + instruction.operand_count > f_.operand_pool.size()) {
      throw InternalError("invalid IR: operands lie outside the pool");
    }
    const Op op = instruction.op;
    require((op == Op::phi) == (phis_seen_ < phis_expected_), "a phi is missing or out of place");
    const bool closes = op == Op::if_else || op == Op::if_end || op == Op::loop_end || op == Op::block_end;
    require(current_ != kUnreachable || closes || info(op).effect == Effect::floating, "nothing reaches it");
    check_operands(instruction);
    run_of_[index(at_)] = current_;
    if (op == Op::phi) {
      const Phi phi = instruction.as<Phi>();
      const Instruction& marker = f_[Value{index(at_) - 1 - phis_seen_}];
      require(phi.position == phis_seen_++ && phi.construct == marker.as<Marker>().construct, "its payload is wrong");
    } else if (info(op).effect == Effect::structure) {
      check_structure(instruction);
    }
  }
  at_ = Value{f_.size() - 1};
  require(open_.size() == 1 && phis_seen_ == phis_expected_, "the function ends inside a construct");
  require(constructs_seen_ == f_.constructs.size(), "the table holds a construct that is not in the list");
}

}  // namespace

void validate(const Function& function) { Validator(function).run(); }

}  // namespace vkgraft::ir
