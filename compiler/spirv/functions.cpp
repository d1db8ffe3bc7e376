#include "compiler/spirv/functions.h"

namespace vkgraft::spirv {
namespace {

// Calls `visit` with each phi of a block, its type and its first slot. Returns the instruction after them.
template <typename Visit>
const uint32_t* for_each_phi(Context& c, const Label& block, Visit visit) {
  uint32_t slot = 0;
  for (const uint32_t* position = block.body;;) {
    const Instruction phi(skip_debug_lines(c, position));
    if (phi.opcode() != OpPhi) return position;
    const Type& type = c.type(phi[1]);
    c.spend(phi.size() + type.scalar_count);
    visit(phi, type, slot);
    slot += type.scalar_count;
    position = phi.end();
  }
}

}  // namespace

const uint32_t* skip_debug_lines(Context& c, const uint32_t* position) {
  for (;; position = Instruction(position).end()) {
    const Instruction in(position);
    if (in.opcode() == OpExtInst) {
      const Entry& set = c.entry(in[3]);
      if (set.kind != Kind::instruction_set || set.instruction_set != InstructionSet::non_semantic) return position;
    } else if (in.opcode() != OpLine && in.opcode() != OpNoLine) {
      return position;
    }
    c.spend(1);
  }
}

void begin_phis(Context& c, Label& block) {
  uint32_t slot_count = 0;
  for_each_phi(c, block, [&](Instruction, const Type& type, uint32_t) { slot_count += type.scalar_count; });
  if (slot_count > kMaxScalars) unsupported("a block with too many phis");
  block.phis = Local(slot_count);
}

void store_phis(Context& c, const Label& from, Label& to) {
  for_each_phi(c, to, [&](Instruction phi, const Type& type, uint32_t slot) {
    uint32_t pair = 3;
    while (pair < phi.size() && phi[pair + 1] != from.id) pair += 2;
    if (pair >= phi.size()) invalid(phi[2], "has no value for one of the branches to it");
    const Value* values = c.value(phi[pair], type);
    for (uint32_t i = 0; i < type.scalar_count; ++i) to.phis.store(c, slot + i, values[i]);
  });
}

const uint32_t* load_phis(Context& c, Label& block) {
  return for_each_phi(c, block, [&](Instruction phi, const Type& type, uint32_t slot) {
    c.define_each(phi, type, [&](uint32_t i) { return block.phis.load(c, slot + i, type.scalar_type(i)); });
  });
}

void bind_parameters(Context& c, const Function& function, Instruction call) {
  uint32_t argument = 4;
  for (Instruction in(function.start); in.opcode() != OpLabel; in = Instruction(in.end())) {
    c.spend(1);
    if (in.opcode() == OpFunctionParameter) c.define_copy(in[2], c.use(call[argument++]));
  }
  require(argument == call.size(), "a call has too many arguments");
}

}  // namespace vkgraft::spirv
