#include "compiler/backend/schedule/graph.h"

#include <algorithm>
#include <utility>

namespace vkgraft::backend {
namespace {

constexpr unsigned kShared = 1;
constexpr unsigned kOther = 2;

unsigned memories_of(const Instruction& instruction) {
  const isa::Format format = instruction.info().format;
  if (instruction.order < Order::read || format == isa::Format::exp || isa::is_salu(format)) {
    return instruction.opcode == Opcode::s_waitcnt_vscnt ? kOther : 0;
  }
  return format == isa::Format::ds ? kShared : isa::is_vmem(format) ? kOther : kShared | kOther;
}

}  // namespace

Fetch fetch_of(const Instruction& instruction) {
  if (instruction.definition_count == 0) return Fetch::none;
  switch (instruction.info().cost) {
    case isa::CostClass::vmem: return Fetch::vector_memory;
    case isa::CostClass::lds: return Fetch::shared_memory;
    case isa::CostClass::smem: return Fetch::scalar_memory;
    default: return Fetch::none;
  }
}

void BlockGraph::build(const Block& block) {
  first_number_ += units_.size();
  units_.clear();
  reads_.clear();
  writes_.clear();
  predecessors_.clear();
  registers_.clear();
  start_region();
  for (uint32_t i = block.begin; i < block.end;) {
    start_unit(i);
    do {
      add_instruction(program_.instructions[i++]);
    } while (i < block.end && program_.instructions[i].glued);
    order_unit();
  }
  start_unit(block.end);
}

void BlockGraph::start_unit(uint32_t instruction) {
  units_.push_back({instruction, static_cast<uint32_t>(reads_.size()), static_cast<uint32_t>(writes_.size()),
                    static_cast<uint32_t>(predecessors_.size())});
  touched_ = 0;
}

void BlockGraph::start_region() {
  region_begin_ = units_.size();
  last_ordered_ = leaves_quads_ = kNone;
  for (Memory& memory : memories_) {
    memory.last_write = kNone;
    memory.reads.clear();
  }
}

void BlockGraph::follow(uint32_t predecessor) {
  if (predecessor == kNone) return;
  predecessors_.push_back(predecessor);
  ++units_[predecessor].successor_count;
}

void BlockGraph::add_instruction(const Instruction& instruction) {
  const uint32_t number = first_number_ + units_.size() - 1;
  program_.for_each_read(instruction, [&](VirtualId id) {
    LastAccess& last = last_access_[id];
    if (last.writer == number || last.reader == number) return;
    if (std::max(last.writer, last.reader) < first_number_) registers_.push_back(id);
    last.reader = number;
    reads_.push_back(id);
    if (last.writer >= first_number_ + region_begin_) follow(last.writer - first_number_);
  });
  program_.for_each_write(instruction, [&](VirtualId id) {
    LastAccess& last = last_access_[id];
    if (std::max(last.writer, last.reader) < first_number_) registers_.push_back(id);
    if (last.writer != number) writes_.push_back(id);
    last.writer = number;
  });
  Unit& unit = units_.back();
  unit.order = std::max(unit.order, instruction.order);
  unit.fetch = std::min(unit.fetch, fetch_of(instruction));

  touched_ |= memories_of(instruction);
  // Most copies vanish.
  const unsigned cycles = instruction.pseudo != Pseudo::none          ? 0
                          : isa::is_vector(instruction.info().format) ? program_.mask_dwords()
                                                                      : 1;
  unit.cycles = std::min(unit.cycles + cycles, 255U);
}

void BlockGraph::order_unit() {
  const uint32_t unit = units_.size() - 1;
  const Order order = units_.back().order;
  if (order == Order::free) return;
  if (order == Order::fence) return start_region();
  follow(leaves_quads_);
  if (order == Order::leaves_quads) {
    for (uint32_t earlier = region_begin_; earlier < unit; ++earlier) follow(earlier);
    leaves_quads_ = unit;
  }
  if (order == Order::ordered) follow(std::exchange(last_ordered_, unit));
  for (unsigned which = 0; which < std::size(memories_); ++which) {
    if ((touched_ >> which & 1) == 0) continue;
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
