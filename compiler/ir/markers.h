#pragma once

#include "compiler/ir/ir.h"

// Finding one's way among a construct's markers.
namespace vkgraft::ir {

// Of if_else, if_end, loop_end and block_end.
inline bool is_reached(const Instruction& marker) { return marker.as<Marker>().unreachable == 0; }

inline Value first_phi(const Construct& construct) {
  return after(construct.kind == ConstructKind::loop ? construct.begin : construct.end);
}

// The first instruction from `at` on that is not floating; it may be the function's size.
inline Value skip_floating(const Function& function, Value at) {
  while (index(at) < function.size() && info(function[at].op).effect == Effect::floating) at = after(at);
  return at;
}

inline bool else_is_empty(const Function& function, const Construct& branch) {
  return skip_floating(function, after(branch.middle)) == branch.end;
}

}  // namespace vkgraft::ir
