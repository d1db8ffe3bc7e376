#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "compiler/ir/ir.h"

namespace vkgraft::opt {

// The bits of a value from before the loop, if it is a constant.
using ConstantLookup = std::function<std::optional<uint64_t>(ir::Value)>;

// How often a loop goes back to its start before it leaves by `exit`: a branch in its top level whose then-side always
// breaks out of it. Found by running what the condition depends on; nothing if that takes over `limit` rounds.
std::optional<uint32_t> count_trips(const ir::Function& function, ir::ConstructId loop, ir::ConstructId exit,
                                    uint32_t limit, const ConstantLookup& constant);

}  // namespace vkgraft::opt
