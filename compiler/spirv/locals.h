#pragma once

#include "compiler/spirv/context.h"

namespace vkgraft::spirv {

// An IR local that remembers the last value of each slot. A load that this value reaches on every path emits nothing,
// which spares later passes most of a shader's loads and lets constants decide branches while it is read.
class Local {
 public:
  Local() = default;
  explicit Local(uint32_t slot_count) : slot_count_(slot_count) {}

  // A run-time index is a multiple of `stride`, and is added to the slot.
  struct Index {
    Value value = Value::none;
    uint32_t stride = 0;
    uint32_t highest = 0;
  };

  Value load(Context& c, uint32_t slot, ir::Type type, Index index);
  void store(Context& c, uint32_t slot, Value value, Index index);
  Value load(Context& c, uint32_t slot, ir::Type type) { return load(c, slot, type, {}); }
  void store(Context& c, uint32_t slot, Value value) { store(c, slot, value, {}); }

  uint32_t size() const { return slot_count_; }
  bool may_be_written(uint32_t slot) const { return slots_ != nullptr && slots_[slot].written; }

 private:
  struct Slot {
    Value value;
    Dominators::Node node : 31;
    uint32_t written : 1;

    bool is_known(const Context& c) const;
  };

  ir::LocalAccess access(Context& c, uint32_t slot, uint32_t stride);

  Slot* slots_ = nullptr;  // Made at the first access.
  uint32_t slot_count_ = 0;
  uint32_t number_ = 0;
};

}  // namespace vkgraft::spirv
