#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "compiler/ir/ir.h"

namespace vkgraft::opt {

// The bits of a value from before the loop, if it is a constant.
using ConstantLookup = std::function<std::optional<uint64_t>(ir::Value)>;

// A loop ends once the value lies in this range, as an unsigned number.
struct EndCondition {
  ir::Value watched;
  uint64_t least = 0;
  uint64_t most = UINT64_MAX;
};

// How often a loop goes back to its start before that. Found by running what the value depends on; nothing if that is
// not known or takes over `limit` rounds.
std::optional<uint32_t> count_trips(const ir::Function& function, ir::ConstructId loop, EndCondition end,
                                    uint32_t limit, const ConstantLookup& constant);

}  // namespace vkgraft::opt
