#include "compiler/backend/allocate/allocate.h"

#include <algorithm>

#include "compiler/backend/allocate/bundles.h"
#include "compiler/backend/allocate/register_file.h"
#include "compiler/backend/allocate/spill.h"
#include "compiler/ir/unsupported.h"

namespace vkgraft::backend {
namespace {

constexpr uint16_t kUnplaced = UINT16_MAX;
constexpr unsigned kVcc = isa::code(isa::Reg::vcc);
// Masks that live no longer than this get the first choice of vcc.
constexpr uint32_t kBriefGaps = 6;

// Whether it has a short form when its result takes the place of its last source.
bool accumulates(const Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (modifiers.neg != 0 || modifiers.abs != 0 || modifiers.clamp) return false;
  return instruction.opcode == Opcode::v_fma_f32 || instruction.opcode == Opcode::v_fma_f16 ||
         instruction.opcode == Opcode::v_pk_fma_f16 || instruction.opcode == Opcode::v_dot4_i32_i8;
}

// The mask that a vector instruction writes, or off.
inline Operand written_mask(const Program& program, const Instruction& instruction) {
  if (instruction.definition_count == 0 || !program.definitions(instruction).back().is_scalar()) return {};
  const isa::OpcodeInfo& info = instruction.info();
  const bool is_mask =
      info.definition_count != 0 && info.definitions[info.definition_count - 1].type == isa::Type::mask;
  return is_mask ? program.definitions(instruction).back() : Operand{};
}

struct Strategy {
  bool wide_first = true;  // Single registers then fill the holes.
  bool use_hints = true;
  // Single vector registers below this are taken in turn, which leaves the final scheduler free to reorder.
  unsigned rotate_below = 0;
};

// Gives each bundle the lowest registers that are free throughout its life, unless others save code.
class Placer {
 public:
  Placer(const Program& program, const Liveness& liveness, const Bundles& bundles, unsigned vector_limit,
         Strategy strategy)
      : program_(program),
        liveness_(liveness),
        bundles_(bundles),
        vector_limit_(vector_limit),
        strategy_(strategy),
        scalars_(liveness.gap_count()),
        vectors_(liveness.gap_count()) {
    result.registers.assign(program.virtuals.size(), kUnplaced);
  }

  void place_all() {
    for (const Operand arguments : {program_.scalar_arguments, program_.vector_arguments}) {
      if (!arguments.is_off()) commit(arguments.value, 0);
    }

    for (const Instruction& instruction : program_.instructions) place_selecting_mask(instruction);
    for (const Instruction& instruction : program_.instructions) place_awkward(instruction);
    if (strategy_.use_hints) trace_accumulators();
    for (const Instruction& instruction : program_.instructions) {
      for (const Operand& definition : program_.definitions(instruction)) {
        if (definition.is_virtual() && !is_placed(definition.value))
          place(definition.value, hints_for(instruction, definition));
      }
    }
  }

  Allocation result;
  bool scalars_ran_out = false;
  bool vectors_ran_out = false;

 private:
  using Hints = std::array<unsigned, 2>;
  static constexpr Hints kNoHints = {kUnplaced, kUnplaced};

  bool is_placed(VirtualId id) const { return result.registers[id] != kUnplaced; }
  RegisterFile& file_of(VirtualId id) { return program_.virtuals[id].is_vector ? vectors_ : scalars_; }
  int distance_from_lowest(VirtualId id) const { return bundles_.member(id).offset - bundles_.bundle_of(id).lowest; }

  void try_vcc_if_brief(Operand mask) {
    if (!mask.is_scalar() || is_placed(mask.value)) return;
    const auto segments = liveness_.segments(mask.value);
    if (segments.back().end - segments.front().begin <= kBriefGaps) try_place(mask.value, kVcc);
  }

  // A select is short only with its mask in vcc, even if a scalar instruction made that from other masks.
  void place_selecting_mask(const Instruction& instruction) {
    if (instruction.opcode == Opcode::v_cndmask_b32 && program_.sources(instruction)[1].is_vector())
      try_vcc_if_brief(program_.sources(instruction)[2]);
  }

  void place_awkward(const Instruction& instruction) {
    if (instruction.pseudo == Pseudo::jump_to_epilog) place_epilog_inputs(instruction);
    const Operand mask = written_mask(program_, instruction);
    try_vcc_if_brief(mask);
    for (const Operand& definition : program_.definitions(instruction)) {
      if (!definition.is_virtual() || definition == mask || is_placed(definition.value)) continue;
      if (bundles_.bundle_of(definition.value).span() > 1 && (strategy_.wide_first || definition.is_scalar()))
        place(definition.value, kNoHints);
    }
  }

  void place_epilog_inputs(const Instruction& jump) {
    const auto inputs = program_.sources(jump).subspan(1);
    for (unsigned reg = 0; reg < inputs.size(); ++reg) {
      if (inputs[reg].is_vector() && !is_placed(inputs[reg].value)) try_place(inputs[reg].value, reg);
    }
  }

  // A chain of accumulations that ends in a placed register should begin there.
  void trace_accumulators() {
    chain_end_.assign(program_.virtuals.size(), kUnplaced);
    for (size_t i = program_.instructions.size(); i-- > 0;) {
      const Instruction& instruction = program_.instructions[i];
      if (!accumulates(instruction) || !program_.sources(instruction)[2].is_vector()) continue;
      const VirtualId sum = program_.definitions(instruction)[0].value;
      chain_end_[program_.sources(instruction)[2].value] = is_placed(sum) ? result.registers[sum] : chain_end_[sum];
    }
  }

  Hints hints_for(const Instruction& instruction, Operand definition) const {
    if (definition.is_scalar() && definition == written_mask(program_, instruction)) return {kVcc, kUnplaced};
    if (!strategy_.use_hints) return kNoHints;
    const bool follows = accumulates(instruction) && program_.sources(instruction)[2].is_vector();
    return {follows ? result.registers[program_.sources(instruction)[2].value] : kUnplaced,
            chain_end_[definition.value]};
  }

  // Whether the bundle's lowest register can be `base`.
  bool fits(VirtualId of, unsigned base) {
    const Bundle& bundle = bundles_.bundle_of(of);
    const RegisterFile& file = file_of(of);
    for (VirtualId id = bundle.first_member; id != kNone; id = bundles_.member(id).next) {
      const unsigned reg = base + bundles_.member(id).offset - bundle.lowest;
      for (const Segment segment : liveness_.segments(id)) {
        if (!file.is_free(reg, segment)) return false;
      }
    }
    return true;
  }

  // The lowest aligned base from `base` on that fits. It may lie beyond the limit.
  unsigned first_fit(VirtualId id, unsigned base) {
    const Bundle& bundle = bundles_.bundle_of(id);
    const RegisterFile& file = file_of(id);
    const unsigned distance = distance_from_lowest(id);
    const Segment first = liveness_.segments(id).front();
    for (;; base += bundle.alignment) {
      base = file.first_candidate(base + distance, bundle.alignment, first) - distance;
      if (fits(id, base)) return base;
    }
  }

  bool try_place(VirtualId id, unsigned reg) {
    const Bundle& bundle = bundles_.bundle_of(id);
    const int base = static_cast<int>(reg) - distance_from_lowest(id);
    const bool is_vcc = !program_.virtuals[id].is_vector && base == kVcc && bundle.span() <= 2;
    if (base < 0 || (!is_vcc && base + bundle.span() > limit_of(id))) return false;
    if (((base - bundle.lowest + bundle.phase) & (bundle.alignment - 1)) != 0 || !fits(id, base)) return false;
    commit(id, base);
    return true;
  }

  int limit_of(VirtualId id) const { return program_.virtuals[id].is_vector ? vector_limit_ : isa::kSgprCount; }

  void place(VirtualId id, Hints hints) {
    for (const unsigned hint : hints) {
      if (hint != kUnplaced && try_place(id, hint)) return;
    }
    const Bundle& bundle = bundles_.bundle_of(id);
    const bool rotates = program_.virtuals[id].is_vector && bundle.span() == 1 && strategy_.rotate_below != 0;
    unsigned base = rotates ? first_fit(id, next_in_turn_) : kUnplaced;
    if (base >= strategy_.rotate_below) base = first_fit(id, (bundle.lowest - bundle.phase) & (bundle.alignment - 1));
    if (rotates) next_in_turn_ = base + 1 < strategy_.rotate_below ? base + 1 : 0;
    if (static_cast<int>(base) + bundle.span() <= limit_of(id)) return commit(id, base);
    (program_.virtuals[id].is_vector ? vectors_ran_out : scalars_ran_out) = true;
    commit(id, 0);
  }

  void commit(VirtualId of, unsigned base) {
    const Bundle& bundle = bundles_.bundle_of(of);
    RegisterFile& file = file_of(of);
    for (VirtualId id = bundle.first_member; id != kNone; id = bundles_.member(id).next) {
      const unsigned reg = result.registers[id] = base + bundles_.member(id).offset - bundle.lowest;
      for (const Segment segment : liveness_.segments(id)) file.take(reg, segment);
    }
    unsigned& count = program_.virtuals[of].is_vector ? result.vector_count : result.scalar_count;
    if (program_.virtuals[of].is_vector || base != kVcc) count = std::max(count, base + bundle.span());
  }

  const Program& program_;
  const Liveness& liveness_;
  const Bundles& bundles_;
  unsigned vector_limit_;
  Strategy strategy_;
  unsigned next_in_turn_ = 0;
  RegisterFile scalars_;
  RegisterFile vectors_;
  std::vector<uint16_t> chain_end_;
};

struct Attempt {
  Allocation allocation;
  bool scalars_ran_out = false;
  bool vectors_ran_out = false;
};

// Tries tighter strategies for as long as holes cost waves.
Attempt place(const Program& program, const Liveness& liveness, const RegisterBudget& budget, ir::Switches switches) {
  const Pressure peak = peak_of(liveness.measure_pressure(program));
  // Copies that share a register count twice, so only a clear excess spares the attempt.
  constexpr unsigned kClearExcess = 16;
  const unsigned needed = peak.vectors;
  if (static_cast<unsigned>(peak.scalars) > isa::kSgprCount + kClearExcess) return {.scalars_ran_out = true};
  if (needed > budget.limit() + kClearExcess) return {.vectors_ran_out = true};

  const bool affinity = switches[ir::Switch::affinity];
  Bundles bundles(program, liveness, budget.limit());
  bundles.coalesce(affinity);
  const unsigned enough = budget.round_up(needed);
  const Strategy strategies[] = {{true, affinity, std::min(budget.round_to_granule(needed + 2), enough)},
                                 {true, affinity},
                                 {false, affinity},
                                 {true, false}};
  Attempt best;
  for (const Strategy& strategy : strategies) {
    Placer placer(program, liveness, bundles, budget.limit(), strategy);
    placer.place_all();
    const bool is_better =
        best.vectors_ran_out || (!placer.vectors_ran_out && budget.round_up(placer.result.vector_count) <
                                                                budget.round_up(best.allocation.vector_count));
    if (&strategy == strategies || is_better)
      best = {std::move(placer.result), placer.scalars_ran_out, placer.vectors_ran_out};
    if (best.scalars_ran_out || needed > budget.limit() ||
        (!best.vectors_ran_out && best.allocation.vector_count <= enough))
      break;
  }
  return best;
}

}  // namespace

Allocation allocate_registers(Program& program, const RegisterBudget& budget, ir::Switches switches) {
  // Spilling leaves room for reloads and for holes. If that was too little, it leaves more.
  constexpr unsigned kRoomStep = 12;
  unsigned scalar_room = 0;
  unsigned vector_room = 0;
  while (scalar_room + kRoomStep < isa::kSgprCount && vector_room + kRoomStep < budget.limit()) {
    const Liveness liveness(program);
    Attempt attempt = place(program, liveness, budget, switches);
    if (!attempt.scalars_ran_out && !attempt.vectors_ran_out) return std::move(attempt.allocation);

    // Scalars first, since they go to the lanes of vector registers.
    SpillGoal goal{.of_vectors = !attempt.scalars_ran_out, .rematerialise = switches[ir::Switch::rematerialise]};
    unsigned& room = goal.of_vectors ? vector_room : scalar_room;
    room += std::max(kRoomStep, room / 2);
    goal.most_live = std::max<int>((goal.of_vectors ? budget.limit() : isa::kSgprCount) - room, kRoomStep);
    spill(program, liveness, goal);
  }
  throw ir::Unsupported("the shader's values do not fit the registers");
}

}  // namespace vkgraft::backend
