// Runs the program backwards on symbols: each physical register carries the virtual ones that later reads expect in it.
#include <algorithm>
#include <numeric>

#include "compiler/backend/allocate/allocate.h"
#include "compiler/ir/unsupported.h"

namespace vkgraft::backend {
namespace {

class Checker {
 public:
  Checker(const Program& program, const Allocation& allocation)
      : program_(program),
        allocation_(allocation),
        first_write_(program.virtuals.size(), kNone),
        symbol_(program.virtuals.size()),
        on_entry_(program.blocks.size()) {}

  void run() {
    name_symbols();
    check_operands();
    for (bool changed = true; changed;) {
      changed = false;
      for (size_t b = program_.blocks.size(); b-- > 0;) changed |= run_block(b);
    }
  }

 private:
  // A copy of a register has its symbol, if neither is written again.
  void name_symbols() {
    std::iota(symbol_.begin(), symbol_.end(), 0);
    std::vector<uint32_t> writes(symbol_.size());
    for (uint32_t i = 0; i < program_.instructions.size(); ++i) {
      program_.for_each_write(program_.instructions[i], [&](VirtualId id) {
        if (writes[id]++ == 0) first_write_[id] = i;
      });
    }
    for (const Instruction& instruction : program_.instructions) {
      if (instruction.pseudo != Pseudo::copy) continue;
      const Operand to = program_.definitions(instruction)[0];
      const Operand from = program_.sources(instruction)[0];
      if (to.kind == from.kind && writes[to.value] == 1 && writes[from.value] == 1)
        symbol_[to.value] = symbol_[from.value];
    }
  }

  void check_operands() const {
    for (const Instruction& instruction : program_.instructions) {
      for (const Operand& operand : std::span(program_.definitions(instruction).data(),
                                              instruction.definition_count + instruction.source_count)) {
        for (unsigned i = 0; operand.is_virtual() && i < operand.dwords; ++i) {
          if (first_write_[operand.value + i] == kNone) fail("is never written", operand.value + i);
          if (physical(operand.value + i) != physical(operand.value) + i)
            fail("is apart from its neighbours", operand.value + i);
        }
      }
    }
  }

  unsigned physical(VirtualId id) const {
    return allocation_.registers[id] + (program_.virtuals[id].is_vector ? isa::code(isa::Reg::v0) : 0);
  }

  void expect(VirtualId id) {
    std::vector<VirtualId>& expected = expected_[physical(id)];
    if (std::find(expected.begin(), expected.end(), id) == expected.end()) expected.push_back(id);
  }

  void gather_from_successors(const Block& block) {
    for (const bool of_lanes : {false, true}) {
      for (const uint32_t successor : of_lanes ? block.lane_successors : block.wave_successors) {
        if (successor == kNone) continue;
        for (const VirtualId id : on_entry_[successor]) {
          // Before its first write it holds nothing: the wave gets there only with no lane that needs it.
          if (program_.virtuals[id].lives_per_lane() == of_lanes && first_write_[id] < block.end) expect(id);
        }
      }
    }
  }

  bool run_block(size_t index) {
    const Block& block = program_.blocks[index];
    gather_from_successors(block);
    for (uint32_t i = block.end; i-- > block.begin;) {
      const Instruction& instruction = program_.instructions[i];
      program_.for_each_write(instruction, [&](VirtualId written) {
        std::erase(expected_[physical(written)], written);
        for (const VirtualId other : expected_[physical(written)]) {
          if (symbol_[other] != symbol_[written]) fail("is overwritten by %" + std::to_string(written), other);
        }
      });
      program_.for_each_read(instruction, [&](VirtualId id) {
        if (first_write_[id] != i) expect(id);
      });
    }
    std::vector<VirtualId> all;
    for (std::vector<VirtualId>& expected : expected_) {
      all.insert(all.end(), expected.begin(), expected.end());
      expected.clear();
    }
    std::swap(all, on_entry_[index]);
    return all.size() != on_entry_[index].size();
  }

  [[noreturn]] static void fail(const std::string& what, VirtualId id) {
    throw ir::InternalError("register allocation: %" + std::to_string(id) + " " + what);
  }

  const Program& program_;
  const Allocation& allocation_;
  std::vector<uint32_t> first_write_;
  std::vector<VirtualId> symbol_;
  std::vector<std::vector<VirtualId>> on_entry_;
  std::vector<std::vector<VirtualId>> expected_ = std::vector<std::vector<VirtualId>>(isa::kRegCodeCount);
};

}  // namespace

void check_allocation(const Program& program, const Allocation& allocation) { Checker(program, allocation).run(); }

}  // namespace vkgraft::backend
