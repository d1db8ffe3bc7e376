#include "compiler/opt/reorder.h"

#include <vector>

#include "compiler/ir/zeroed_array.h"

namespace vkgraft::opt {

using namespace ir;

void reorder(Function& function, std::span<const Value> places) {
  const uint32_t size = function.size();
  struct Gathered {
    uint32_t next_free;
    uint32_t end;
  };
  ZeroedArray<Gathered> gathered(size);  // By place.
  for (const Value place : places) ++gathered[index(place)].end;
  uint32_t total = 0;
  for (Gathered& run : gathered) {
    run.next_free = total;
    total += run.end;
    run.end = total;
  }

  gathered[0].next_free = 1;  // Value::none stays the first.
  ZeroedArray<Value> moved_to(size);
  const std::vector<Instruction> given = function.instructions;
  for (uint32_t at = 1; at < size; ++at) {
    Gathered& run = gathered[index(places[at])];
    moved_to[at] = Value{index(places[at]) == at ? run.end - 1 : run.next_free++};
    function[moved_to[at]] = given[at];
  }
  for (const Construct& construct : function.constructs) {
    for (Value at = construct.last_break; at != Value::none; at = given[index(at)].as<Break>().previous) {
      const auto [target, previous] = given[index(at)].as<Break>();
      function[moved_to[index(at)]].payload = to_bits(Break{target, moved_to[index(previous)]});
    }
  }
  for (Value& operand : function.operand_pool) operand = moved_to[index(operand)];
  for (Construct& construct : function.constructs) {
    for (Value* marker : {&construct.begin, &construct.middle, &construct.end, &construct.last_break})
      *marker = moved_to[index(*marker)];
  }
}

}  // namespace vkgraft::opt
