#pragma once

#include <span>
#include <vector>

#include "compiler/backend/mir.h"

namespace vkgraft::backend {

enum class Fetch : uint8_t { vector_memory, shared_memory, scalar_memory, none };
inline constexpr unsigned kFetchKinds = static_cast<unsigned>(Fetch::none);

Fetch fetch_of(const Instruction& instruction);

// A run of glued instructions.
struct Unit {
  uint32_t first_instruction = 0;
  uint32_t first_read = 0;
  uint32_t first_write = 0;
  uint32_t first_predecessor = 0;
  uint32_t successor_count = 0;
  Order order = Order::free;
  Fetch fetch = Fetch::none;  // If it loads something.
  uint8_t cycles = 0;
};

// The units of one block and what each must come after. Only fences write a register that another unit has written,
// and nothing crosses them, so the edges between them are from writes to reads and among memory accesses.
class BlockGraph {
 public:
  explicit BlockGraph(const Program& program) : program_(program), last_access_(program.virtuals.size()) {}

  void build(const Block& block);

  uint32_t size() const { return units_.size() - 1; }
  const Unit& operator[](uint32_t unit) const { return units_[unit]; }
  // All that the block reads or writes, each once.
  std::span<const VirtualId> registers() const { return registers_; }
  std::span<const Instruction> instructions(uint32_t unit) const {
    return slice(program_.instructions, &Unit::first_instruction, unit);
  }
  // Each register once, and only those whose values come from outside the unit.
  std::span<const VirtualId> reads(uint32_t unit) const { return slice(reads_, &Unit::first_read, unit); }
  std::span<const VirtualId> writes(uint32_t unit) const { return slice(writes_, &Unit::first_write, unit); }
  std::span<const uint32_t> predecessors(uint32_t unit) const {
    return slice(predecessors_, &Unit::first_predecessor, unit);
  }

 private:
  // Units are numbered on across blocks here, so that nothing needs clearing.
  struct LastAccess {
    uint32_t writer = 0;
    uint32_t reader = 0;
  };
  // Shared memory and the rest.
  struct Memory {
    uint32_t last_write = kNone;
    std::vector<uint32_t> reads;
  };

  template <typename T>
  std::span<const T> slice(const std::vector<T>& all, uint32_t Unit::*first, uint32_t unit) const {
    return {all.data() + units_[unit].*first, all.data() + units_[unit + 1].*first};
  }

  void start_unit(uint32_t instruction);
  void add_instruction(const Instruction& instruction);
  void order_unit();
  void start_region();
  void follow(uint32_t predecessor);

  const Program& program_;
  std::vector<Unit> units_;
  std::vector<VirtualId> reads_;
  std::vector<VirtualId> writes_;
  std::vector<uint32_t> predecessors_;
  std::vector<LastAccess> last_access_;
  uint32_t first_number_ = 1;
  uint32_t region_begin_ = 0;
  uint32_t last_ordered_ = kNone;
  uint32_t leaves_quads_ = kNone;
  Memory memories_[2];
  unsigned touched_ = 0;  // A bit for each of those that the present unit touches.
  std::vector<VirtualId> registers_;
};

}  // namespace vkgraft::backend
