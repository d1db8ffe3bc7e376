#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "compiler/ir/ir.h"

namespace vkgraft::opt {

// The bits of a value from before the loop, if it is a constant.
using ConstantLookup = std::function<std::optional<uint64_t>(ir::Value)>;

// How often a loop goes back to its start before `watched` reaches `threshold`, as an unsigned number. Found by running
// what the value depends on; nothing if that is not known or takes over `limit` rounds.
std::optional<uint32_t> count_trips(const ir::Function& function, ir::ConstructId loop, ir::Value watched,
                                    uint64_t threshold, uint32_t limit, const ConstantLookup& constant);

}  // namespace vkgraft::opt
