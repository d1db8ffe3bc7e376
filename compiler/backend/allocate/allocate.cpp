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
Operand written_mask(const Program& program, const Instruction& instruction) {
  const isa::OpcodeInfo& info = instruction.info();
  if (instruction.definition_count == 0 || info.definition_count == 0) return {};
  const Operand last = program.definitions(instruction).back();
  return info.definitions[info.definition_count - 1].type == isa::Type::mask && last.is_scalar() ? last : Operand{};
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

  void place_awkward(const Instruction& instruction) {
    if (instruction.pseudo == Pseudo::jump_to_epilog) place_epilog_inputs(instruction);
    const Operand mask = written_mask(program_, instruction);
    if (!mask.is_off() && !is_placed(mask.value)) {
      const auto segments = liveness_.segments(mask.value);
      if (segments.back().end - segments.front().begin <= kBriefGaps)
        try_place(mask.value, kVcc, blocked_bases(mask.value));
    }
    for (const Operand& definition : program_.definitions(instruction)) {
      if (!definition.is_virtual() || definition == mask || is_placed(definition.value)) continue;
      if (bundles_.bundle_of(definition.value).span() > 1 && (strategy_.wide_first || definition.is_scalar()))
        place(definition.value, kNoHints);
    }
  }

  void place_epilog_inputs(const Instruction& jump) {
    const auto inputs = program_.sources(jump).subspan(1);
    for (unsigned reg = 0; reg < inputs.size(); ++reg) {
      if (inputs[reg].is_vector() && !is_placed(inputs[reg].value))
        try_place(inputs[reg].value, reg, blocked_bases(inputs[reg].value));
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
    if (definition == written_mask(program_, instruction)) return {kVcc, kUnplaced};
    if (!strategy_.use_hints) return kNoHints;
    const bool follows = accumulates(instruction) && program_.sources(instruction)[2].is_vector();
    return {follows ? result.registers[program_.sources(instruction)[2].value] : kUnplaced,
            chain_end_[definition.value]};
  }

  // Where the lowest register of the bundle cannot be.
  RegisterSet blocked_bases(VirtualId of) {
    RegisterSet blocked;
    const RegisterFile& file = file_of(of);
    for (VirtualId id = bundles_.bundle_of(of).first_member; id != kNone; id = bundles_.member(id).next) {
      RegisterSet taken;
      for (const Segment segment : liveness_.segments(id)) file.add_taken(segment, taken);
      blocked |= taken.shifted_down(distance_from_lowest(id));
    }
    return blocked;
  }

  bool try_place(VirtualId id, unsigned reg, const RegisterSet& blocked) {
    const Bundle& bundle = bundles_.bundle_of(id);
    const int base = static_cast<int>(reg) - distance_from_lowest(id);
    const bool is_vcc = !program_.virtuals[id].is_vector && base == kVcc && bundle.span() <= 2;
    if (base < 0 || (!is_vcc && base + bundle.span() > limit_of(id))) return false;
    if ((base - bundle.lowest + bundle.phase) % bundle.alignment != 0 || blocked.contains(base)) return false;
    commit(id, base);
    return true;
  }

  int limit_of(VirtualId id) const { return program_.virtuals[id].is_vector ? vector_limit_ : isa::kSgprCount; }

  void place(VirtualId id, Hints hints) {
    const RegisterSet blocked = blocked_bases(id);
    for (const unsigned hint : hints) {
      if (hint != kUnplaced && try_place(id, hint, blocked)) return;
    }
    const Bundle& bundle = bundles_.bundle_of(id);
    if (program_.virtuals[id].is_vector && bundle.span() == 1 && strategy_.rotate_below != 0) {
      const unsigned later = next_in_turn_ + blocked.shifted_down(next_in_turn_).first_missing(~uint64_t{0});
      const unsigned reg = later < strategy_.rotate_below ? later : blocked.first_missing(~uint64_t{0});
      next_in_turn_ = reg + 1 < strategy_.rotate_below ? reg + 1 : 0;
      if (reg < vector_limit_) return commit(id, reg);
    }
    constexpr uint64_t kEvery[] = {0, ~uint64_t{0}, 0x5555555555555555, 0, 0x1111111111111111};
    const int base =
        blocked.first_missing(kEvery[bundle.alignment] << ((bundle.lowest - bundle.phase) & (bundle.alignment - 1)));
    if (base + bundle.span() <= limit_of(id)) return commit(id, base);
    (program_.virtuals[id].is_vector ? vectors_ran_out : scalars_ran_out) = true;
    commit(id, 0);
  }

  void commit(VirtualId of, unsigned base) {
    const Bundle& bundle = bundles_.bundle_of(of);
    RegisterFile& file = file_of(of);
    for (VirtualId id = bundle.first_member; id != kNone; id = bundles_.member(id).next) {
      const unsigned reg = result.registers[id] = base + distance_from_lowest(id);
      for (const Segment segment : liveness_.segments(id)) file.take(segment, reg);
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
  const auto most_live = [&](bool of_vectors) -> unsigned {
    const std::vector<int32_t> pressure = measure_pressure(program, liveness, of_vectors);
    return *std::max_element(pressure.begin(), pressure.end());
  };
  // Copies that share a register count twice, so only a clear excess spares the attempt.
  constexpr unsigned kClearExcess = 16;
  const unsigned needed = most_live(true);
  if (most_live(false) > isa::kSgprCount + kClearExcess) return {.scalars_ran_out = true};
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
