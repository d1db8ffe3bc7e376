// Places each wait as late as possible, with the highest counts that are safe on every path.
#include <algorithm>
#include <memory>
#include <utility>

#include "compiler/backend/final/code.h"
#include "compiler/backend/final/scoreboard.h"

namespace vkgraft::backend::final {
namespace {

using isa::Instruction;
using isa::Opcode;

// Each sweep carries what is in flight around one more level of loops. After this many, back edges wait for
// everything, which ends the search whatever the nesting.
constexpr unsigned kExactSweeps = 8;

constexpr unsigned kVgprsPerAttribute = 4;

// Freeing the VGPRs frees the wave's scratch memory too.
bool gains_from_freeing_vgprs(const FinalProgram& program) {
  const auto uses_scratch = [](const Instruction& in) { return in.encoding == isa::Format::scratch; };
  return program.generation == isa::Generation::gfx11 && program.vgprs_limit_waves &&
         std::none_of(program.instructions.begin(), program.instructions.end(), uses_scratch);
}

// Moves each wait on the export counter into its instruction, if that has a field for it.
void build_in_waits(Code& code) {
  for (const Block& block : code.blocks) {
    for (uint32_t index = block.begin; index < block.end; ++index) {
      uint8_t& most = code.prefixes[index].wait.most[kExp];
      if (most == Wait::kNone || code.instructions[index].encoding != isa::Format::vinterp) continue;
      code.instructions[index].modifiers.wait_exp = std::exchange(most, Wait::kNone);
    }
  }
}

class WaitPlacer {
 public:
  WaitPlacer(Code& code, const FinalProgram& program, const FinalOptions& options)
      : code_(code),
        counted_(options.counted_waits),
        may_free_vgprs_(options.free_vgprs && gains_from_freeing_vgprs(program)),
        board_(code.wave_size),
        entries_(code.blocks.size()) {}

  void run(const FinalProgram& program) {
    // A prolog issues at least one load for each attribute, in order.
    for (unsigned i = 0; i < program.loading_vgprs; i += kVgprsPerAttribute) {
      const unsigned count = std::min(kVgprsPerAttribute, program.loading_vgprs - i);
      board_.issue(Event::vector_load, isa::vgpr(program.first_loading_vgpr + i, count));
    }
    flow_into(0);
    for (unsigned sweep = 0; stale_count_ != 0; ++sweep) {
      for (uint32_t index = 0; index < entries_.size(); ++index) {
        if (entries_[index].is_stale) visit(index, sweep >= kExactSweeps);
      }
    }
  }

 private:
  struct Entry {
    InFlight in_flight;
    bool is_reached = false;
    bool is_stale = false;  // the block's waits were placed for an earlier `in_flight`
  };

  void flow_into(uint32_t index) {
    if (index >= entries_.size()) return;
    Entry& entry = entries_[index];
    const bool changed = board_.merge_into(entry.in_flight) || !entry.is_reached;
    entry.is_reached = true;
    if (!changed || entry.is_stale) return;
    entry.is_stale = true;
    ++stale_count_;
  }

  void require_all_idle(Wait& wait) const {
    for (const Counter counter : {kVm, kExp, kLgkm, kVs}) board_.require_idle(counter, wait);
  }

  void require_memory_order(const Instruction& request, Wait& wait) const {
    if (request.opcode == Opcode::s_waitcnt_vscnt) return board_.require_idle(kVs, wait);
    const isa::WaitCounts counts = isa::WaitCounts::unpack(request.modifiers.imm);
    if (counts.vm < isa::WaitCounts::kMaxVm) board_.require_idle(kVm, wait);
    if (counts.exp < isa::WaitCounts::kMaxExp) board_.require_idle(kExp, wait);
    if (counts.lgkm < isa::WaitCounts::kMaxLgkm) board_.require_idle(kLgkm, wait);
  }

  // Moves `wait` to its place in the code.
  void settle(Wait& wait, Wait& place) {
    if (!wait.is_empty()) {
      for (uint8_t& most : wait.most) {
        if (!counted_ && most != Wait::kNone) most = 0;
      }
      board_.complete(wait);
    }
    place = wait;
    wait = {};
  }

  void visit(uint32_t block_index, bool drain_back_edges) {
    entries_[block_index].is_stale = false;
    --stale_count_;
    board_.load(entries_[block_index].in_flight);
    Block& block = code_.blocks[block_index];
    Wait wait;
    for (uint32_t index = block.begin; index < block.end; index += code_.prefixes[index].group) {
      const std::span<const Instruction> group = code_.instructions.subspan(index, code_.prefixes[index].group);
      if (is_memory_wait(group[0])) {
        require_memory_order(group[0], wait);
        continue;
      }
      // An epilog knows nothing of what is in flight.
      if (group[0].opcode == Opcode::s_setpc_b64) require_all_idle(wait);
      // The message would wait for exports, which take about as long as stores.
      if (may_free_vgprs_ && group[0].opcode == Opcode::s_endpgm) {
        code_.prefixes[index].frees_vgprs = board_.is_busy(kVs) && !board_.is_exporting();
      }
      for (const Instruction& instruction : group) board_.require(instruction, wait);
      settle(wait, code_.prefixes[index].wait);
      if (isa::is_valu(group[0].encoding)) continue;
      for (const Instruction& instruction : group) board_.issue(instruction);
    }
    if (isa::info(block.condition).has(isa::kReadsVcc)) board_.require(isa::make(block.condition), wait);
    if (drain_back_edges && std::min(block.taken, block.next) <= block_index) require_all_idle(wait);
    settle(wait, block.final_wait);
    flow_into(block.taken);
    flow_into(block.next);
  }

  Code& code_;
  bool counted_;
  bool may_free_vgprs_;
  Scoreboard board_;
  std::vector<Entry> entries_;
  uint32_t stale_count_ = 0;
};

}  // namespace

void place_waits(Code& code, const FinalProgram& program, const FinalOptions& options) {
  // On the heap, since a game may compile on a thread with a small stack.
  std::make_unique<WaitPlacer>(code, program, options)->run(program);
  if (options.built_in_waits && code.generation == isa::Generation::gfx11) build_in_waits(code);
}

// A wait that moves up over a few ALU instructions loses at most their cycles of overlap, and saves its own. The
// counts stay right, since no memory operation is issued in between.
void merge_waits(Code& code) {
  constexpr unsigned kMostDelayed = 4;
  for (const Block& block : code.blocks) {
    Wait* earlier = nullptr;
    unsigned between = 0;
    for (uint32_t index = block.begin; index < block.end; ++index) {
      Wait& wait = code.prefixes[index].wait;
      if (!wait.is_empty() && earlier != nullptr && between <= kMostDelayed) {
        for (unsigned counter = 0; counter < kCounterCount; ++counter) {
          earlier->most[counter] = std::min(earlier->most[counter], wait.most[counter]);
        }
        wait = {};
      } else if (!wait.is_empty()) {
        earlier = &wait;
        between = 0;
      }
      ++between;
      if (earlier == nullptr) continue;
      const isa::CostClass cost = code.instructions[index].info().cost;
      if (cost != isa::CostClass::valu && cost != isa::CostClass::salu) earlier = nullptr;
    }
  }
}

}  // namespace vkgraft::backend::final
