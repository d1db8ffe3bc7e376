#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/ir/ir.h"

namespace vkgraft::opt {

inline bool is_local_access(ir::Op op) { return op == ir::Op::load_local || op == ir::Op::store_local; }

inline ir::Type accessed_type(const ir::Function& function, const ir::Instruction& access) {
  return access.op == ir::Op::load_local ? access.type : function[function.operands(access)[1]].type;
}

inline bool has_dynamic_index(const ir::Function& function, const ir::Instruction& access) {
  return function[function.operands(access)[0]].op > ir::Op::undef;
}

// Of an access without a dynamic index. It may lie beyond the local.
inline uint32_t fixed_slot(const ir::Function& function, const ir::Instruction& access) {
  return access.as<ir::LocalAccess>().slot + function[function.operands(access)[0]].payload;
}

// Numbers the slots of the locals that can be promoted, and finds which of them need a phi where.
class LocalSlots {
 public:
  static constexpr uint32_t kNotPromoted = UINT32_MAX;
  static constexpr uint32_t kOutside = 0;  // Stands for every slot beyond its local's end.

  explicit LocalSlots(const ir::Function& function);

  bool any() const { return slots_.size() > 1; }
  uint32_t count() const { return slots_.size(); }
  uint32_t slot_of(const ir::Instruction& access) const;
  ir::Type type(uint32_t slot) const { return slots_[slot].type; }

  // The slots that a construct writes and that something may read later. The first of them need its phis.
  std::span<const uint32_t> written(ir::ConstructId id) const {
    return std::span(lists_).subspan(constructs_[index(id)].first, constructs_[index(id)].written_count);
  }
  std::span<const uint32_t> merged(ir::ConstructId id) const {
    return written(id).first(constructs_[index(id)].merged_count);
  }

 private:
  struct Slot {
    // Outside these positions of the list, its value is never read.
    ir::Value live_from = static_cast<ir::Value>(UINT32_MAX);
    ir::Value live_to = ir::Value::none;
    ir::Type type = ir::Type::none;
  };

  struct Lists {
    uint32_t first = 0;
    uint32_t merged_count = 0;
    uint32_t written_count = 0;
  };

  void number_slots();
  void find_live_ranges();
  void find_written();
  void close_lists(ir::ConstructId id, std::vector<uint32_t>& written, std::vector<ir::ConstructId>& listed_by);

  const ir::Function& function_;
  std::vector<uint32_t> first_slot_;  // By local.
  std::vector<Slot> slots_;
  std::vector<Lists> constructs_;
  std::vector<uint32_t> lists_;
};

}  // namespace vkgraft::opt
