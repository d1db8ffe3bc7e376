// Writes the stores and reloads of a spill plan. None of them touches scc.
#include "compiler/backend/allocate/spill.h"

#include <algorithm>

namespace vkgraft::backend {
namespace {

// A reloaded value serves the next reads too, within these limits.
constexpr unsigned kKeptDwords = 8;
constexpr uint32_t kKeptGaps = 48;

constexpr uint32_t kScratchOffsetRange = 1U << 11;

class Rewriter {
 public:
  Rewriter(Program& program, SpillPlan plan, bool of_vectors)
      : program_(program), plan_(std::move(plan)), of_vectors_(of_vectors) {}

  void run() {
    reserve_slots();
    const std::vector<Instruction> old = std::move(program_.instructions);
    program_.instructions.clear();
    program_.instructions.reserve(old.size() + plan_.most_transfers);
    for (uint32_t b = 0; b < program_.blocks.size(); ++b) {
      const Block block = program_.blocks[b];
      program_.blocks[b].begin = program_.instructions.size();
      kept_.clear();
      for (uint32_t i = block.begin; i < block.end; ++i) {
        gap_ = gap_after(i, b);
        reload_sources(old[i]);
        program_.instructions.push_back(old[i]);
        if (writes_exec(old[i])) kept_.clear();
        // Arguments are stored once the helper lanes are on.
        if (old[i].pseudo == Pseudo::entry && old[i + 1].pseudo == Pseudo::enter_quads) continue;
        if (old[i].pseudo == Pseudo::enter_quads) store_results(old[entry_index(old)]);
        store_results(old[i]);
      }
      program_.blocks[b].end = program_.instructions.size();
    }
  }

 private:
  struct Kept {
    Operand original;
    Operand copy;
    uint32_t gap;
  };

  static size_t entry_index(const std::vector<Instruction>& instructions) {
    return std::find_if(instructions.begin(), instructions.end(),
                        [](const Instruction& i) { return i.pseudo == Pseudo::entry; }) -
           instructions.begin();
  }

  void reserve_slots() {
    const auto stored =
        std::count_if(plan_.entries.begin(), plan_.entries.end(), [](auto e) { return e.slot != kNone; });
    (of_vectors_ ? program_.spilled_vectors : program_.spilled_scalars) += stored;
    if (of_vectors_) {
      first_scratch_byte_ = (program_.scratch_bytes + 3) / 4 * 4;
      program_.scratch_bytes = first_scratch_byte_ + plan_.slot_count * 4;
      return;
    }
    for (uint32_t slot = 0; slot < plan_.slot_count; slot += program_.wave_size) {
      lane_registers_.push_back(new_unspillable(Operand::Kind::vector, 1));
      program_.whole_wave.push_back({lane_registers_.back(), 0, static_cast<uint32_t>(program_.blocks.size() - 1)});
    }
  }

  Operand new_unspillable(Operand::Kind kind, unsigned dwords) {
    const Operand result = program_.new_registers(kind, dwords);
    for (unsigned i = 0; i < dwords; ++i) program_.virtuals[result.value + i].unspillable = true;
    return result;
  }

  bool writes_exec(const Instruction& instruction) const {
    const auto definitions = program_.definitions(instruction);
    return of_vectors_ &&
           (instruction.info().has(isa::kWritesExec) || (!definitions.empty() && definitions[0].is(isa::Reg::exec)));
  }

  bool is_in_memory(VirtualId id) const { return id < plan_.entries.size() && plan_.entries[id].reload_from < gap_; }

  bool needs_reload(Operand operand) const {
    for (unsigned i = 0; operand.is_virtual() && i < operand.dwords; ++i) {
      if (is_in_memory(operand.value + i)) return true;
    }
    return false;
  }

  void reload_sources(const Instruction& instruction) {
    // By value: emitting moves the pool.
    const Operand result = instruction.definition_count != 0 ? program_.definitions(instruction)[0] : Operand{};
    if (instruction.keeps_definition && needs_reload(result)) fill(result, result);
    for (unsigned i = 0; i < instruction.source_count; ++i) {
      const Operand source = program_.sources(instruction)[i];
      if (!needs_reload(source)) continue;
      if (overlap(source, result)) {
        fill(source, source);
      } else {
        const Operand copy = reloaded(source);
        program_.sources(instruction)[i] = copy;
      }
    }
  }

  Operand reloaded(Operand source) {
    std::erase_if(kept_, [&](const Kept& kept) { return gap_ - kept.gap > kKeptGaps; });
    const auto found =
        std::find_if(kept_.begin(), kept_.end(), [&](const Kept& kept) { return kept.original == source; });
    const Operand copy = found != kept_.end() ? found->copy : new_unspillable(source.kind, source.dwords);
    if (found != kept_.end()) {
      kept_.erase(found);
    } else {
      fill(copy, source);
    }
    kept_.push_back({source, copy, gap_});
    unsigned dwords = 0;
    for (const Kept& kept : kept_) dwords += kept.copy.dwords;
    while (dwords > kKeptDwords) {
      dwords -= kept_.front().copy.dwords;
      kept_.erase(kept_.begin());
    }
    return copy;
  }

  void fill(Operand to, Operand from) {
    for (unsigned i = 0; i < from.dwords; ++i) {
      const VirtualId id = from.value + i;
      if (!is_in_memory(id)) {
        if (to != from) program_.instructions.push_back(program_.make_copy(to.part(i), from.part(i)));
      } else if (plan_.entries[id].slot == kNone) {
        program_.instructions.push_back(program_.make_copy(to.part(i), Operand::constant(plan_.entries[id].constant)));
      } else {
        transfer(to.part(i), plan_.entries[id].slot, false);
      }
    }
  }

  void store_results(const Instruction& instruction) {
    for (unsigned d = 0; d < instruction.definition_count; ++d) {
      const Operand result = program_.definitions(instruction)[d];
      if (!result.is_virtual()) continue;
      std::erase_if(kept_, [&](const Kept& kept) { return overlap(kept.original, result); });
      for (unsigned i = 0; i < result.dwords && result.value < plan_.entries.size(); ++i) {
        const uint32_t slot = plan_.entries[result.value + i].slot;
        if (slot != kNone && instruction.pseudo != Pseudo::undefine) transfer(result.part(i), slot, true);
      }
    }
  }

  Instruction& emit(Opcode opcode, std::initializer_list<Operand> definitions, std::initializer_list<Operand> sources) {
    return program_.instructions.emplace_back(program_.make(opcode, definitions, sources));
  }

  void transfer(Operand value, uint32_t slot, bool to_memory) {
    if (!of_vectors_) {
      const Operand lanes = lane_registers_[slot / program_.wave_size];
      const Operand lane = Operand::constant(slot % program_.wave_size);
      if (to_memory) emit(Opcode::v_writelane_b32, {lanes}, {value, lane, lanes});
      if (!to_memory) emit(Opcode::v_readlane_b32, {value}, {lanes, lane});
      return;
    }
    const uint32_t address = first_scratch_byte_ + slot * 4;
    Operand base;
    if (address >= kScratchOffsetRange) {
      base = new_unspillable(Operand::Kind::scalar, 1);
      program_.instructions.push_back(
          program_.make_copy(base, Operand::constant(address - address % kScratchOffsetRange)));
    }
    Instruction& access = to_memory ? emit(Opcode::scratch_store_dword, {}, {Operand{}, value, base})
                                    : emit(Opcode::scratch_load_dword, {value}, {Operand{}, base});
    access.modifiers.offset = address % kScratchOffsetRange;
  }

  Program& program_;
  SpillPlan plan_;
  bool of_vectors_;
  uint32_t gap_ = 0;
  uint32_t first_scratch_byte_ = 0;
  std::vector<Operand> lane_registers_;
  std::vector<Kept> kept_;
};

}  // namespace

void spill(Program& program, const Liveness& liveness, SpillGoal goal) {
  Rewriter(program, plan_spills(program, liveness, goal), goal.of_vectors).run();
}

}  // namespace vkgraft::backend
