#include "compiler/backend/schedule/graph.h"

#include <algorithm>
#include <utility>

namespace vkgraft::backend {
namespace {

constexpr unsigned kShared = 1;
constexpr unsigned kOther = 2;
// The edges that order a unit: one to the end of quads and one from it, one to the last ordered unit, and for each
// memory one to the last write and one from the next.
constexpr unsigned kMostOrderEdges = 7;

unsigned memories_of(const Instruction& instruction) {
  const isa::Format format = instruction.info().format;
  if (instruction.order < Order::read || format == isa::Format::exp || isa::is_salu(format)) {
    return instruction.opcode == Opcode::s_waitcnt_vscnt ? kOther : 0;
  }
  return format == isa::Format::ds ? kShared : isa::is_vmem(format) ? kOther : kShared | kOther;
}

}  // namespace

struct BlockGraph::Bounds {
  explicit Bounds(const Program& program) {
    for (const Block& block : program.blocks) instructions = std::max<size_t>(instructions, block.end - block.begin);
    for (const Operand& operand : program.operand_pool) dwords += operand.dwords;
  }

  size_t instructions = 0;
  size_t dwords = 0;
};

BlockGraph::BlockGraph(const Program& program) : BlockGraph(program, Bounds(program)) {}

BlockGraph::BlockGraph(const Program& program, const Bounds& bounds)
    : program_(program),
      units_(bounds.instructions + 1),
      reads_(bounds.dwords),
      writes_(bounds.dwords),
      predecessors_(bounds.dwords + kMostOrderEdges * bounds.instructions),
      registers_(program.virtuals.size()),
      last_access_(program.virtuals.size()) {}

inline void BlockGraph::start_unit(uint32_t instruction) {
  units_.push_back(
      {reads_.end(), writes_.end(), predecessors_.end(), instruction, 0, Order::free, Fetch::none, 0, false});
}

inline void BlockGraph::follow(uint32_t predecessor) {
  if (predecessor == kNone) return;
  predecessors_.push_back(predecessor);
  ++units_[predecessor].successor_count;
  units_.back().awaits_load |= units_[predecessor].awaits_load;
}

inline void BlockGraph::add_registers(const Instruction& instruction, uint32_t unit) {
  const uint32_t first_number = first_number_;
  const uint32_t region_number = first_number + region_begin_;
  const uint32_t number = first_number + unit;
  uint32_t followed = 0;  // The dwords of a wide operand mostly have one writer.
  program_.for_each_read(instruction, [&](VirtualId id) {
    const LastAccess last = last_access_[id];
    if (last.any == number) return;
    if (last.any < first_number) registers_.push_back(id);
    last_access_[id].any = number;
    reads_.push_back(id);
    if (last.writer >= region_number && last.writer != followed) follow((followed = last.writer) - first_number);
  });
  program_.for_each_write(instruction, [&](VirtualId id) {
    const LastAccess last = std::exchange(last_access_[id], {number, number});
    if (last.any < first_number) registers_.push_back(id);
    if (last.writer != number) writes_.push_back(id);
  });
}

void BlockGraph::build(const Block& block) {
  first_number_ += units_.size();
  units_.clear();
  reads_.clear();
  writes_.clear();
  predecessors_.clear();
  registers_.clear();
  start_region();
  const Instruction* const instructions = program_.instructions.data();
  const unsigned vector_cycles = program_.mask_dwords();
  for (uint32_t i = block.begin, unit = 0; i < block.end; ++unit) {
    start_unit(i);
    Order order = Order::free;
    Fetch fetch = Fetch::none;
    unsigned cycles = 0;
    unsigned touched_memories = 0;
    do {
      const Instruction& instruction = instructions[i++];
      add_registers(instruction, unit);
      order = std::max(order, instruction.order);
      fetch = std::min(fetch, fetch_of(instruction));
      touched_memories |= memories_of(instruction);
      // Most copies vanish.
      if (instruction.pseudo == Pseudo::none) cycles += isa::is_vector(instruction.info().format) ? vector_cycles : 1;
    } while (i < block.end && instructions[i].glued);
    Unit& added = units_.back();
    added.order = order;
    added.fetch = fetch;
    added.awaits_load |= fetch == Fetch::vector_memory;
    added.cycles = std::min<unsigned>(cycles, UINT8_MAX);
    if (order != Order::free) order_unit(unit, touched_memories);
  }
  start_unit(block.end);
}

void BlockGraph::start_region() {
  region_begin_ = units_.size();
  last_ordered_ = leaves_quads_ = kNone;
  for (Memory& memory : memories_) {
    memory.last_write = kNone;
    memory.reads.clear();
  }
}

void BlockGraph::order_unit(uint32_t unit, unsigned touched_memories) {
  const Order order = units_[unit].order;
  if (order == Order::fence) return start_region();
  follow(leaves_quads_);
  if (order == Order::leaves_quads) {
    for (uint32_t earlier = leaves_quads_ == kNone ? region_begin_ : leaves_quads_ + 1; earlier < unit; ++earlier)
      follow(earlier);
    leaves_quads_ = unit;
  }
  if (order == Order::ordered) follow(std::exchange(last_ordered_, unit));
  for (unsigned which = 0; which < std::size(memories_); ++which) {
    if ((touched_memories >> which & 1) == 0) continue;
    Memory& memory = memories_[which];
    if (order == Order::read) {
      follow(memory.last_write);
      memory.reads.push_back(unit);
    } else {
      for (const uint32_t read : memory.reads) follow(read);
      memory.reads.clear();
      memory.last_write = unit;
    }
  }
}

}  // namespace vkgraft::backend
