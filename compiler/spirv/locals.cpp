#include "compiler/spirv/locals.h"

namespace vkgraft::spirv {

constexpr uint32_t kSlotsForgottenPerWork = 16;

ir::LocalAccess Local::access(Context& c, uint32_t slot, uint32_t stride) {
  require(slot < slot_count_, "an access leaves its variable");
  if (slots_ == nullptr) {
    c.spend(slot_count_);
    slots_ = c.arena.make_array<Slot>(slot_count_);
    number_ = c.b.add_local(slot_count_);
  }
  return {.local = number_, .slot = slot, .stride = stride};
}

// Blocks are translated in program order, so the latest access is the one that counts if it dominates this one. The
// exception is a loop that began since, as a store further on in it comes round again.
bool Local::Slot::is_known(const Context& c) const {
  return value != Value::none && node >= c.innermost_loop && c.dominators.dominates(node);
}

Value Local::load(Context& c, uint32_t slot, ir::Type type, Index index) {
  const ir::LocalAccess where = access(c, slot, index.stride);
  if (index.value != Value::none) return c.b.emit(Op::load_local, type, {index.value}, where);
  Slot& last = slots_[slot];
  if (!last.is_known(c)) {
    const bool is_unset = !last.written && c.innermost_loop == Dominators::kRoot;
    last.value = is_unset ? c.b.undef(type) : c.b.emit(Op::load_local, type, {Value::none}, where);
    last.node = c.dominators.current();
  }
  return last.value;
}

void Local::store(Context& c, uint32_t slot, Value value, Index index) {
  const ir::LocalAccess where = access(c, slot, index.stride);
  if (index.value == Value::none) {
    Slot& last = slots_[slot];
    last.written = true;
    // Shaders from Direct3D write a whole vector to change one component.
    if (last.value == value && last.is_known(c)) return;
    c.b.emit(Op::store_local, ir::Type::none, {Value::none, value}, where);
    last.value = value;
    last.node = c.dominators.current();
    return;
  }
  c.b.emit(Op::store_local, ir::Type::none, {index.value, value}, where);
  const uint32_t last = std::min(slot + index.highest, slot_count_ - 1);
  c.spend((last - slot) / index.stride / kSlotsForgottenPerWork);
  for (; slot <= last; slot += index.stride) slots_[slot] = {Value::none, Dominators::kRoot, true};
}

}  // namespace vkgraft::spirv
