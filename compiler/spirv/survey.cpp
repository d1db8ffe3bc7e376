// One quick walk over all functions, before any is translated.
#include "compiler/spirv/functions.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

constexpr uint8_t kMany = 2;

class Survey {
 public:
  explicit Survey(Context& context) : c(context) {}

  void visit(Instruction in);
  void finish() const { require(function_ == nullptr, "the module ends inside a function"); }

 private:
  void visit_outside_block(Instruction in);
  void note_pointer(Instruction in, Id base);
  void note_write(Id pointer, Id object = 0);
  void note_escape(Id pointer);
  void note_branch(Id target);
  void end_block(Instruction in);

  Context& c;
  Function* function_ = nullptr;
  Label* block_ = nullptr;
};

void Survey::visit_outside_block(Instruction in) {
  switch (in.opcode()) {
    case OpFunction:
      require(function_ == nullptr, "a function begins inside another");
      function_ = c.declare(in[2], Kind::function).function = c.arena.make(Function{.start = in.begin()});
      break;
    case OpFunctionParameter: note_pointer(in, 0); break;
    case OpLabel:
      require(function_ != nullptr, "a block stands outside a function");
      block_ = c.arena.make(Label{.id = in[1], .function = function_, .body = in.end()});
      c.declare(in[1], Kind::label).label = block_;
      if (function_->first_block == nullptr) function_->first_block = block_;
      break;
    case OpFunctionEnd: function_ = nullptr; break;
    case OpLine:
    case OpNoLine:
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR: break;
    default: invalid("an instruction stands outside a block");
  }
}

// Records a pointer's type ahead of its definition, so that a store through it tells which memory it writes.
void Survey::note_pointer(Instruction in, Id base) {
  Entry& entry = c.entry(in[2]);
  if (entry.kind != Kind::none) invalid(in[2], "is defined twice");
  entry.type = &c.type(in[1]);
  if (base != 0) entry.root = c.entry(base).root != 0 ? c.entry(base).root : base;
}

void Survey::note_write(Id pointer, Id object) {
  using enum spv::StorageClass;
  Entry& entry = c.entry(pointer);
  const spv::StorageClass storage = entry.type != nullptr ? entry.type->storage : StorageBuffer;
  c.module.writes_memory |= storage != Function && storage != Private && storage != Output && storage != Workgroup;
  if (entry.root != 0 || object == 0 || entry.references != 0) return note_escape(pointer);
  entry.references = 1;
  entry.only_store = object;
}

// The variable may be written in ways that the survey does not follow.
void Survey::note_escape(Id pointer) {
  Entry& entry = c.entry(pointer);
  Entry& variable = entry.root != 0 ? c.entry(entry.root) : entry;
  variable.references = kMany;
  variable.only_store = 0;
}

void Survey::note_branch(Id target) { c.entry(target).references = 1; }

void Survey::end_block(Instruction in) {
  block_->terminator = in.begin();
  block_ = nullptr;
}

void Survey::visit(Instruction in) {
  if (block_ == nullptr) return visit_outside_block(in);
  switch (in.opcode()) {
    case OpVariable: note_pointer(in, 0); break;
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain:
    case OpCopyObject: note_pointer(in, in[3]); break;
    case OpStore: note_write(in[1], in[2]); break;
    case OpCopyMemory:
    case OpAtomicStore: note_write(in[1]); break;
    case OpAtomicExchange:
    case OpAtomicCompareExchange:
    case OpAtomicIIncrement:
    case OpAtomicIDecrement:
    case OpAtomicIAdd:
    case OpAtomicISub:
    case OpAtomicSMin:
    case OpAtomicUMin:
    case OpAtomicSMax:
    case OpAtomicUMax:
    case OpAtomicAnd:
    case OpAtomicOr:
    case OpAtomicXor:
    case OpAtomicFAddEXT:
    case OpAtomicFMinEXT:
    case OpAtomicFMaxEXT: note_write(in[3]); break;
    case OpImageWrite: c.module.writes_memory = true; break;
    case OpExtInst:
      if (const Id pointer = second_result_pointer(c, in)) note_write(pointer);
      break;
    case OpFunctionCall:
      for (uint32_t i = 4; i < in.size(); ++i) note_escape(in[i]);
      break;
    case OpPhi: block_->has_phis = true; break;
    case OpSelectionMerge:
    case OpLoopMerge: block_->merge = in.begin(); break;
    case OpBranch:
      note_branch(in[1]);
      end_block(in);
      break;
    case OpBranchConditional:
      note_branch(in[2]);
      note_branch(in[3]);
      end_block(in);
      break;
    case OpDemoteToHelperInvocation:
    case OpKill:
      c.facts().needs_helpers |= c.module.reconverges;
      if (in.opcode() == OpKill) end_block(in);
      break;
    case OpSwitch:
    case OpReturn:
    case OpReturnValue:

    case OpTerminateInvocation:
    case OpUnreachable: end_block(in); break;
    case OpLabel:
    case OpFunction:
    case OpFunctionEnd: invalid("a block has no terminator");
    default: break;
  }
}

}  // namespace

void survey_functions(Context& c, const uint32_t* position, const uint32_t* end) {
  Survey survey(c);
  while (position != end) {
    c.position = position;
    const Instruction in = checked_instruction(position, end);
    survey.visit(in);
    position = in.end();
  }
  c.position = nullptr;
  survey.finish();
}

}  // namespace vkgraft::spirv
