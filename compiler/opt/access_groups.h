#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"

namespace vkgraft::opt {

// A load or store of one scalar.
struct Access {
  ir::Value instruction;
  ir::Value base;
  ir::Value varying;  // The offset operand without a constant that is added to it.
  uint32_t period;    // Accesses of one period may change places.
  uint16_t kind;      // The operation, the space and the flags.
  uint8_t bytes;
  uint8_t alignment;
  int64_t offset;  // From `varying`.

  int64_t end() const { return offset + bytes; }
};

// Accesses that become one. It starts at its first member's address.
struct AccessGroup {
  uint32_t first;  // In AccessGroups::accesses.
  uint32_t count;
  ir::Type type;
};

struct AccessGroups {
  std::vector<Access> accesses;
  std::vector<AccessGroup> groups;

  std::span<const Access> members(const AccessGroup& group) const { return {&accesses[group.first], group.count}; }
};

AccessGroups group_accesses(const ir::Function& function, ir::Switches switches);

}  // namespace vkgraft::opt
