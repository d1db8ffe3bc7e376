#pragma once

#include <algorithm>

#include "compiler/ir/markers.h"
#include "compiler/ir/uniformity.h"

// Small questions about a function's control flow.
namespace vkgraft::opt {

inline ir::ConstructId construct_of(const ir::Instruction& marker) { return marker.as<ir::Marker>().construct; }
inline ir::ConstructId target_of(const ir::Instruction& block_break) { return block_break.as<ir::Break>().target; }

inline bool has_loops(const ir::Function& function) {
  return std::any_of(function.constructs.begin(), function.constructs.end(),
                     [](const ir::Construct& construct) { return construct.kind == ir::ConstructKind::loop; });
}

// For passes that seldom need it.
class LazyUniformity {
 public:
  explicit LazyUniformity(const ir::Function& function) : function_(function) {}

  const ir::Uniformity* operator->() {
    if (uniformity_.values.empty()) uniformity_ = ir::analyse_uniformity(function_);
    return &uniformity_;
  }

 private:
  const ir::Function& function_;
  ir::Uniformity uniformity_;
};

template <typename Visit>
void for_each_break(const ir::Function& function, const ir::Construct& block, const Visit& visit) {
  for (ir::Value at = block.last_break; at != ir::Value::none; at = function[at].as<ir::Break>().previous) visit(at);
}

// Visits the markers and breaks that pass values to a construct's phis.
template <typename Visit>
void for_each_incoming(const ir::Function& function, const ir::Construct& construct, const Visit& visit) {
  if (construct.kind == ir::ConstructKind::loop) visit(construct.begin);
  if (construct.kind == ir::ConstructKind::branch && is_reached(function[construct.middle])) visit(construct.middle);
  for_each_break(function, construct, visit);
  if (is_reached(function[construct.end])) visit(construct.end);
}

}  // namespace vkgraft::opt
