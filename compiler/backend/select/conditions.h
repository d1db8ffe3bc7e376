#pragma once

#include "compiler/backend/select/context.h"

namespace vkgraft::backend {

// A boolean behind its negations.
struct Condition {
  ir::Value value = ir::Value::none;
  bool negated = false;
};

Condition strip_negation(const Context& context, ir::Value value);

// Sets scc from a uniform boolean, and returns whether scc is its opposite. Its reader must be in the same glue.
bool set_scc(Context& context, ir::Value value);

// Sets the first `count` bits of a 64-bit mask.
void mask_first_lanes(Context& context, Operand mask, ir::Value count);

// Leaves in exec the lanes where the boolean is `wanted`.
void narrow_exec(Context& context, ir::Value value, bool wanted);

}  // namespace vkgraft::backend
