// A backward slice from the invariant outputs, on ids and whole variables. It may mark more than they depend on, which
// only costs a little speed.
#include "compiler/spirv/functions.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

constexpr unsigned kMostSweeps = 12;

struct Step {
  Instruction instruction;
  Id function;
};

class Slice {
 public:
  explicit Slice(Context& context) : c(context), marked_(context.id_bound()) {}

  bool mark_outputs();
  void run(const uint32_t* position, const uint32_t* end);

 private:
  bool is_marked(Id id) const { return id < marked_.size() && marked_[id]; }
  void mark(Id id);
  void mark_words(Instruction in, uint32_t first, uint32_t end);
  bool is_needed(Id pointer);
  bool has_invariant_member(Id variable, Id index);
  void visit(const Step& step);
  void visit_call(Instruction in);

  Context& c;
  std::vector<bool> marked_;
  bool changed_ = false;
};

void Slice::mark(Id id) {
  if (id >= marked_.size() || marked_[id]) return;
  marked_[id] = true;
  changed_ = true;
}

void Slice::mark_words(Instruction in, uint32_t first, uint32_t end) {
  for (uint32_t word = first; word < std::min(end, in.size()); ++word) mark(in[word]);
}

// Of an output block: in the member that the constant `index` names, or in any if that is 0.
bool Slice::has_invariant_member(Id variable, Id index) {
  const Entry& entry = c.entry(variable);
  if (entry.kind != Kind::pointer || entry.type->storage != spv::StorageClass::Output) return false;
  const Type& block = *entry.type->element;
  for (uint32_t i = 0; block.members != nullptr && i < block.length; ++i) {
    c.spend(1);
    if (is_invariant(c, block.members[i].placement) && (index == 0 || c.constant(index) == i)) return true;
  }
  return false;
}

bool Slice::is_needed(Id pointer) {
  return is_marked(pointer) || is_marked(c.entry(pointer).root) || has_invariant_member(pointer, 0);
}

bool Slice::mark_outputs() {
  bool any = false;
  for (const Pointer* pointer : c.variables) {
    const Variable& variable = *pointer->variable;
    if (variable.storage != spv::StorageClass::Output) continue;
    if (is_invariant(c, placement_of(c, variable.id))) mark(variable.id);
    any |= is_needed(variable.id);
  }
  return any;
}

// A pointer carries values both into a call and out of it.
void Slice::visit_call(Instruction in) {
  if (is_marked(in[2])) mark(in[3]);
  const Function& callee = *c.entry(in[3], Kind::function, "is not a function").function;
  if (callee.first_block == nullptr) return;
  uint32_t argument = 4;
  for (Instruction parameter(callee.start); parameter.opcode() != OpLabel; parameter = Instruction(parameter.end())) {
    c.spend(1);
    if (parameter.opcode() != OpFunctionParameter) continue;
    const Id given = in[argument++];
    if (is_marked(parameter[2])) mark(given);
    if (c.type(parameter[1]).kind == TypeKind::pointer && is_needed(given)) mark(parameter[2]);
  }
}

void Slice::visit(const Step& step) {
  const Instruction in = step.instruction;
  switch (in.opcode()) {
    case OpStore:
    case OpCopyMemory:
      if (is_needed(in[1])) mark(in[2]);
      return;
    case OpAccessChain:
    case OpInBoundsAccessChain:
      // One member of an output block does not make the others invariant, unless the shader reads them back.
      if (is_marked(in[3])) mark_words(in, 2, in.size());
      if (in.size() > 4 && has_invariant_member(in[3], in[4])) return mark(in[2]);
      if (is_marked(in[2])) mark_words(in, 3, in.size());
      return;
    case OpBranchConditional:
    case OpSwitch: return mark(in[1]);
    case OpReturnValue:
      if (is_marked(step.function)) mark(in[1]);
      return;
    case OpFunctionCall: return visit_call(in);
    case OpFunction: return;
    case OpExtInst:
      if (const Id pointer = second_result_pointer(c, in); pointer != 0 && is_needed(pointer)) mark(in[2]);
      if (is_marked(in[2])) mark_words(in, 5, in.size());
      return;
    default: break;
  }
  if (in.size() < 3 || !is_marked(in[2]) || !has_result_and_type(in.opcode())) return;
  // Literals must not pass for ids where they are common.
  const bool takes_one = in.opcode() == OpLoad || in.opcode() == OpCompositeExtract;
  const bool takes_two = in.opcode() == OpVectorShuffle || in.opcode() == OpCompositeInsert;
  if (in.opcode() != OpVariable) mark_words(in, 3, takes_one ? 4 : takes_two ? 5 : in.size());
}

void Slice::run(const uint32_t* position, const uint32_t* end) {
  std::vector<Step> steps;
  for (Id function = 0; position != end; position = Instruction(position).end()) {
    const Instruction in(position);
    if (in.opcode() == OpFunction) function = in[2];
    steps.push_back({in, function});
  }
  changed_ = true;
  for (unsigned sweep = 0; changed_ && sweep < kMostSweeps; ++sweep) {
    changed_ = false;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) visit(*step);
  }
  // If it has not settled, everything is exact.
  for (Id id = 0; id < marked_.size(); ++id) {
    if (changed_ || marked_[id]) c.entry(id).traits |= kExact | kInvariant;
  }
}

}  // namespace

void mark_invariant_sources(Context& c, const uint32_t* position, const uint32_t* end) {
  if ((c.module.declared_traits & kInvariant) == 0 && !c.source.workarounds.invariant_geometry) return;
  Slice slice(c);
  if (slice.mark_outputs()) slice.run(position, end);
}

}  // namespace vkgraft::spirv
