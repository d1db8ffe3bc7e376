#pragma once

#include <span>
#include <vector>

#include "compiler/backend/mir.h"
#include "compiler/ir/bounded_list.h"
#include "compiler/ir/zeroed_array.h"

namespace vkgraft::backend {

enum class Fetch : uint8_t { vector_memory, shared_memory, scalar_memory, none };
inline constexpr unsigned kFetchKinds = static_cast<unsigned>(Fetch::none);

inline Fetch fetch_of(const Instruction& instruction) {
  if (instruction.definition_count == 0) return Fetch::none;
  switch (instruction.info().cost) {
    case isa::CostClass::vmem: return Fetch::vector_memory;
    case isa::CostClass::lds:
    case isa::CostClass::lds_direct: return Fetch::shared_memory;
    case isa::CostClass::smem: return Fetch::scalar_memory;
    default: return Fetch::none;
  }
}

// A run of glued instructions. Its lists end where the next unit's begin.
struct Unit {
  const VirtualId* reads;
  const VirtualId* writes;
  const uint32_t* predecessors;
  uint32_t first_instruction;
  uint32_t successor_count;
  Order order;
  Fetch fetch;  // If it loads something.
  uint8_t cycles;
  bool awaits_load;  // It is a vector load, or must come after one.
};

// The units of one block and what each must come after. Only fences write a register that another unit has written,
// and nothing crosses them, so the edges between them are from writes to reads and among memory accesses.
class BlockGraph {
 public:
  explicit BlockGraph(const Program& program);

  void build(const Block& block);

  uint32_t size() const { return units_.size() - 1; }
  const Unit& operator[](uint32_t unit) const { return units_[unit]; }
  // All that the block reads or writes, each once.
  std::span<const VirtualId> registers() const { return {registers_.begin(), registers_.end()}; }
  // Each register once, and only those whose values come from outside the unit.
  std::span<const VirtualId> reads(uint32_t unit) const { return slice(&Unit::reads, unit); }
  std::span<const VirtualId> writes(uint32_t unit) const { return slice(&Unit::writes, unit); }
  std::span<const uint32_t> predecessors(uint32_t unit) const { return slice(&Unit::predecessors, unit); }

 private:
  struct Bounds;
  // Units are numbered on across blocks here, so that nothing needs clearing.
  struct LastAccess {
    uint32_t writer = 0;
    uint32_t any = 0;
  };
  // Shared memory and the rest.
  struct Memory {
    uint32_t last_write = kNone;
    std::vector<uint32_t> reads;
  };

  BlockGraph(const Program& program, const Bounds& bounds);

  std::span<const uint32_t> slice(const uint32_t* Unit::*list, uint32_t unit) const {
    return {units_[unit].*list, units_[unit + 1].*list};
  }

  void start_unit(uint32_t instruction);
  void add_registers(const Instruction& instruction, uint32_t unit);
  void order_unit(uint32_t unit, unsigned touched_memories);
  void start_region();
  void follow(uint32_t predecessor);

  const Program& program_;
  ir::BoundedList<Unit> units_;
  ir::BoundedList<VirtualId> reads_;
  ir::BoundedList<VirtualId> writes_;
  ir::BoundedList<uint32_t> predecessors_;
  ir::BoundedList<VirtualId> registers_;
  ir::ZeroedArray<LastAccess> last_access_;
  uint32_t first_number_ = 1;
  uint32_t region_begin_ = 0;
  uint32_t last_ordered_ = kNone;
  uint32_t leaves_quads_ = kNone;
  Memory memories_[2];
};

}  // namespace vkgraft::backend
