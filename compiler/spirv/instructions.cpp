// Hands each instruction to its group.
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

void translate_extended(Context& c, Instruction in) {
  switch (c.entry(in[3], Kind::instruction_set, "is not an instruction set").instruction_set) {
    case InstructionSet::glsl: return translate_glsl(c, in);
    case InstructionSet::trinary_min_max: return translate_trinary_min_max(c, in);
    case InstructionSet::non_semantic: return;
  }
}

bool translate_other(Context& c, Instruction in) {
  switch (in.opcode()) {
    case OpNop:
    case OpLine:
    case OpNoLine:
    case OpSelectionMerge:
    case OpLoopMerge:
    case OpAssumeTrueKHR: break;
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR: translate_extended(c, in); break;
    case OpPhi: invalid("a phi is not at the start of its block");
    case OpDemoteToHelperInvocation:
      require(c.source.stage == ir::Stage::fragment, "only a fragment shader can be demoted");
      c.b.emit(Op::demote, ir::Type::none, {c.b.boolean(true)});
      break;
    case OpIsHelperInvocationEXT:
      require(c.source.stage == ir::Stage::fragment, "only a fragment shader has helpers");
      c.define_result(in, c.b.emit(Op::is_helper, ir::Type::b1));
      break;
    default: return false;
  }
  return true;
}

}  // namespace

// The most frequent groups come first.
void translate_instruction(Context& c, Instruction in) {
  const bool known = translate_memory(c, in) || translate_composite(c, in) || translate_float(c, in) ||
                     translate_integer(c, in) || translate_other(c, in) || translate_conversion(c, in) ||
                     translate_image(c, in) || translate_synchronisation(c, in) || translate_subgroup(c, in) ||
                     translate_integer_dot(c, in);
  if (!known) unsupported(in.opcode());
  c.check_size();
}

}  // namespace vkgraft::spirv
