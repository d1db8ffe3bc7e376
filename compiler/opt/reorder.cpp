#include "compiler/opt/reorder.h"

#include <vector>

namespace vkgraft::opt {

using namespace ir;

void reorder(Function& function, std::span<const Value> places) {
  const uint32_t size = function.size();
  std::vector<uint32_t> next_free(size + 1);
  for (const Value place : places) ++next_free[index(place) + 1];
  for (uint32_t at = 0; at < size; ++at) next_free[at + 1] += next_free[at];

  next_free[0] = 1;  // Value::none stays the first.
  std::vector<Value> moved_to(size);
  for (uint32_t at = 0; at < size; ++at) {
    if (index(places[at]) != at) moved_to[at] = static_cast<Value>(next_free[index(places[at])]++);
  }
  std::vector<Instruction> instructions(size);
  for (uint32_t at = 1; at < size; ++at) {
    if (index(places[at]) == at) moved_to[at] = static_cast<Value>(next_free[at]);
    Instruction& instruction = instructions[index(moved_to[at])] = function.instructions[at];
    if (instruction.op != Op::block_break) continue;
    const auto [target, previous] = instruction.as<Break>();
    instruction.payload = to_bits(Break{target, moved_to[index(previous)]});
  }
  function.instructions.swap(instructions);
  for (Value& operand : function.operand_pool) operand = moved_to[index(operand)];
  for (Construct& construct : function.constructs) {
    for (Value* marker : {&construct.begin, &construct.middle, &construct.end, &construct.last_break})
      *marker = moved_to[index(*marker)];
  }
}

}  // namespace vkgraft::opt
