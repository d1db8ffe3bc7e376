// Separates the instructions that GFX11 does not keep apart by itself, on every path.
#include <algorithm>

#include "compiler/backend/final/code.h"
#include "compiler/backend/final/hazard_state.h"

namespace vkgraft::backend::final {
namespace {

using isa::Dependencies;
using isa::Instruction;
using isa::Opcode;

bool is_permlane(Opcode opcode) {
  return opcode == Opcode::v_permlane16_b32 || opcode == Opcode::v_permlanex16_b32 ||
         opcode == Opcode::v_permlane64_b32;
}

bool touches(const Instruction& instruction, isa::Operand vgpr) {
  const auto overlaps = [vgpr](isa::Operand operand) { return operand.overlaps(vgpr); };
  const std::span<const isa::Operand> sources = instruction.used_sources();
  return overlaps(instruction.definitions[0]) || overlaps(instruction.definitions[1]) ||
         std::any_of(sources.begin(), sources.end(), overlaps);
}

// Blocks are visited again while what enters them grows. What was decided in an earlier visit stays, so this ends.
class HazardResolver {
 public:
  explicit HazardResolver(Code& code) : code_(code), entries_(code.blocks.size(), {HazardState(code.wave_size)}) {}

  void run() {
    entries_[0].is_reached = entries_[0].is_stale = true;
    for (uint32_t index = 0; index < entries_.size();) index = entries_[index].is_stale ? visit(index) : index + 1;
  }

 private:
  struct Entry {
    HazardState state;
    bool is_reached = false;
    bool is_stale = false;
  };

  // Returns whether the block has to be visited.
  bool flow_into(uint32_t index, const HazardState& state) {
    if (index >= entries_.size()) return false;
    Entry& entry = entries_[index];
    if (!entry.is_reached) {
      entry = {state, true, true};
    } else if (entry.state.merge(state)) {
      entry.is_stale = true;
    }
    return entry.is_stale;
  }

  // How many vector ALU instructions may still run when LDS writes to the register. They finish in order, except
  // for the transcendental ones. The search ends at `first`, before which all are complete if `starts_idle`.
  unsigned harmless_vector_work(uint32_t first, bool starts_idle, uint32_t load) const {
    constexpr uint32_t kReach = 48;
    const isa::Operand result = code_.instructions[load].definitions[0];
    unsigned most = Dependencies::kMaxVectorResults;
    unsigned later = 0;
    bool is_in_order = true;
    for (uint32_t index = load; index-- > first;) {
      const Instruction& earlier = code_.instructions[index];
      if (load - index > kReach) return 0;
      if (!isa::is_valu(earlier.encoding)) continue;
      is_in_order &= !is_transcendental(earlier);
      if (touches(earlier, result)) most = std::min(most, is_in_order ? later : 0);
      if (++later == Dependencies::kMaxVectorResults) return most;
    }
    return starts_idle ? most : 0;
  }

  // A separator only ends hazards, so the state need not know of it.
  static void separate(const Instruction& instruction, Prefix& prefix, const HazardState& state) {
    // An epilog may start with anything.
    const bool leaves = instruction.opcode == Opcode::s_setpc_b64;
    if (state.follows_cmpx() && (leaves || is_permlane(instruction.opcode))) {
      prefix.separator = std::max(prefix.separator, Separator::vector_nop);
    }
    if (leaves && state.holds_lane_mask()) prefix.separator = Separator::scalar_read;
    if (leaves) state.require_all(prefix.dependencies);
  }

  // Returns the first block that may be stale.
  uint32_t visit(uint32_t block_index) {
    entries_[block_index].is_stale = false;
    HazardState state = entries_[block_index].state;
    Block& block = code_.blocks[block_index];
    uint32_t busy_since = block.begin;
    bool starts_idle = false;
    for (uint32_t index = block.begin; index < block.end; ++index) {
      Instruction& instruction = code_.instructions[index];
      Prefix& prefix = code_.prefixes[index];
      const Footprint footprint(instruction);
      state.require(instruction, footprint, prefix.dependencies);
      if (state.follows_cmpx() || instruction.opcode == Opcode::s_setpc_b64) separate(instruction, prefix, state);
      if (prefix.dependencies != Dependencies{}) state.complete(prefix.dependencies);
      if (!state.has_vector_work()) {
        busy_since = index;
        starts_idle = true;
      } else if (instruction.encoding == isa::Format::ldsdir) {
        const unsigned most = harmless_vector_work(busy_since, starts_idle, index);
        instruction.modifiers.wait_vdst = std::min<unsigned>(instruction.modifiers.wait_vdst, most);
      }
      state.issue(instruction, footprint);
    }
    if (isa::info(block.condition).has(isa::kReadsVcc)) {
      const Instruction branch = isa::make(block.condition);
      state.require(branch, Footprint(branch), block.final_dependencies);
      state.complete(block.final_dependencies);
    }
    uint32_t next = block_index + 1;
    for (const uint32_t successor : {block.taken, block.next}) {
      if (flow_into(successor, state)) next = std::min(next, successor);
    }
    return next;
  }

  Code& code_;
  std::vector<Entry> entries_;
};

}  // namespace

void resolve_hazards(Code& code) { HazardResolver(code).run(); }

}  // namespace vkgraft::backend::final
