#include "compiler/ir/value_table.h"

namespace vkgraft::ir {

void ValueTable::grow() {
  ZeroedArray<Slot> larger(slots_.size() * 4);
  const uint32_t mask = larger.size() - 1;
  for (const Slot& slot : slots_) {
    if (slot.value == Value::none) continue;
    uint32_t at = slot.hash & mask;
    while (larger[at].value != Value::none) at = (at + 1) & mask;
    larger[at] = slot;
  }
  slots_ = std::move(larger);
}

}  // namespace vkgraft::ir
