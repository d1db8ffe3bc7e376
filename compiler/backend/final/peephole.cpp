// Removes scalar instructions that turn out to be needless once registers and the order of instructions are known.
#include <algorithm>

#include "compiler/backend/final/code.h"
#include "compiler/backend/final/scalar_liveness.h"

namespace vkgraft::backend::final {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Operand;
using enum isa::Opcode;

// How far back a rule looks for the instruction that makes a value.
constexpr uint32_t kReach = 12;
constexpr uint32_t kNotFound = UINT32_MAX;
// From the number of a v_cmp to that of its v_cmpx.
constexpr unsigned kExecFormDistance = 0x10;

bool is_pure_scalar(const Instruction& in) {
  return in.info().cost == isa::CostClass::salu && !in.info().has(isa::kSideEffect) && in.opcode != s_getpc_b64;
}

// Whether it sets scc to "the result is not zero".
bool flags_nonzero_result(Opcode opcode) {
  return (opcode >= s_and_b32 && opcode <= s_ashr_i64) || (opcode >= s_bfe_u32 && opcode <= s_bfe_i64) ||
         (opcode >= s_not_b32 && opcode <= s_wqm_b64) || (opcode >= s_bcnt0_i32_b32 && opcode <= s_bcnt1_i32_b64);
}

bool is_select(Opcode opcode) { return opcode == s_cselect_b32 || opcode == s_cselect_b64; }
bool is_zero(Operand operand) { return operand.reg() == isa::Reg::zero; }
bool is_nonzero_constant(Operand operand) { return operand.is_inline_constant() && !is_zero(operand); }

// Walks a block backwards, so that it knows at each instruction what is live after it. A rule may change earlier
// instructions, and returns whether the present one can go.
class Peephole {
 public:
  Peephole(Code& code, std::vector<ScalarUse>& uses) : code_(code), uses_(uses), exec_(isa::exec(code.wave_size)) {}

  void run(Block& block, ScalarSet live_on_exit) {
    block_ = &block;
    live_ = live_on_exit | branch_reads(block, code_.wave_size);
    selects_.clear();
    branch_reads_scc_ = isa::info(block.condition).has(isa::kReadsScc);
    may_invert_scc_ = (live_on_exit & kSccSet) == 0;
    bool has_gaps = false;
    for (at_ = block.end; at_-- > block.begin;) {
      if (is_pure_scalar(current()) && is_needless()) replace(at_, {});
      has_gaps |= current().opcode == invalid;
      step_over();
    }
    if (has_gaps) close_gaps(code_, block);
  }

 private:
  Instruction& current() const { return code_.instructions[at_]; }
  bool is_live(ScalarSet registers) const { return (live_ & registers) != 0; }

  void replace(uint32_t index, const Instruction& instruction) {
    code_.instructions[index] = instruction;
    uses_[index] = scalar_use(instruction, code_.wave_size);
  }

  void step_over() {
    const ScalarUse& use = uses_[at_];
    live_ = (live_ & ~use.writes) | use.reads;
    if ((use.writes & kSccSet) != 0) {
      selects_.clear();
      branch_reads_scc_ = false;
      may_invert_scc_ = true;
    }
    if ((use.reads & kSccSet) == 0) return;
    may_invert_scc_ &= is_select(current().opcode);
    selects_.push_back(at_);
  }

  // The nearest earlier instruction that writes any of `registers`, and in `between` what those after it touch.
  uint32_t find_writer(ScalarSet registers, ScalarUse& between) const {
    for (uint32_t index = at_; index-- > block_->begin && at_ - index <= kReach;) {
      if ((uses_[index].writes & registers) != 0) return index;
      between = {between.reads | uses_[index].reads, between.writes | uses_[index].writes};
    }
    return kNotFound;
  }

  bool is_needless() {
    const Instruction& in = current();
    if (at_ > block_->begin && code_.instructions[at_ - 1].opcode == s_getpc_b64) return false;
    if (!is_live(uses_[at_].writes)) return true;
    switch (in.opcode) {
      case s_cmp_eq_i32:
      case s_cmp_eq_u32:
      case s_cmp_eq_u64: return reuse_scc(true);
      case s_cmp_lg_i32:
      case s_cmp_lg_u32:
      case s_cmp_lg_u64: return reuse_scc(false);
      case s_mov_b32: return write_in_place() || pair_moves();
      case s_mov_b64: return write_in_place();
      case s_and_b32:
      case s_and_b64: return branch_on_vcc() || compare_into_exec();
      case s_and_saveexec_b32:
      case s_and_saveexec_b64: return compare_into_exec();
      default: return false;
    }
  }

  // A comparison with zero, where scc still tells from the making of the value.
  bool reuse_scc(bool is_equality) {
    const Operand value = current().sources[0];
    if (!is_zero(current().sources[1]) || !value.is_scalar_register()) return false;
    ScalarUse between;
    const uint32_t index = find_writer(set_of(value) | kSccSet, between);
    if (index == kNotFound || code_.instructions[index].definitions[0] != value) return false;
    const Instruction& maker = code_.instructions[index];
    const auto selects = [&](unsigned nonzero) {
      return is_select(maker.opcode) && is_nonzero_constant(maker.sources[nonzero]) &&
             is_zero(maker.sources[1 - nonzero]);
    };
    if (!flags_nonzero_result(maker.opcode) && !selects(0) && !selects(1)) return false;
    if (is_equality == selects(1)) return true;
    if (!may_invert_scc_) return false;
    for (const uint32_t select : selects_)
      std::swap(code_.instructions[select].sources[0], code_.instructions[select].sources[1]);
    if (branch_reads_scc_) block_->condition = isa::info(block_->condition).inverse;
    return true;
  }

  // A move of a value that nothing else reads: its maker can write the destination.
  bool write_in_place() {
    const Operand from = current().sources[0];
    const Operand to = current().definitions[0];
    if (!from.is_scalar_register() || is_live(set_of(from))) return false;
    ScalarUse between;
    const uint32_t index = find_writer(set_of(from), between);
    if (index == kNotFound || (between.reads & set_of(from)) != 0 ||
        ((between.reads | between.writes) & set_of(to)) != 0) {
      return false;
    }
    Instruction maker = code_.instructions[index];
    if (!is_pure_scalar(maker) || maker.definitions[0] != from || maker.info().tied_source != isa::kNotTied ||
        maker.info().has(isa::kWritesExec)) {
      return false;
    }
    maker.definitions[0] = to;
    replace(index, maker);
    return true;
  }

  // Two moves that fill an aligned pair from another.
  bool pair_moves() {
    if (at_ == block_->begin || code_.instructions[at_ - 1].opcode != s_mov_b32) return false;
    const Instruction* low = &code_.instructions[at_ - 1];
    const Instruction* high = &current();
    if (low->definitions[0].reg() > high->definitions[0].reg()) std::swap(low, high);
    const auto is_pair = [](Operand a, Operand b) {
      return a.reg() < isa::Reg::ttmp0 && a.index() % 2 == 0 && b.reg() == a.reg() + 1;
    };
    const Operand source = low->sources[0];
    const bool is_small_number =
        source.reg() >= isa::Reg::zero && source.reg() < isa::Reg::minus_one && is_zero(high->sources[0]);
    if (!is_pair(low->definitions[0], high->definitions[0]) || !(is_small_number || is_pair(source, high->sources[0])))
      return false;
    replace(at_ - 1, isa::make(s_mov_b64, {{low->definitions[0].reg(), 2}}, {{source.reg(), 2}}));
    return true;
  }

  // The mask that the present instruction ANDs with exec, or off.
  Operand mask_operand() const {
    const Instruction& in = current();
    if (in.source_count == 1) return in.sources[0];
    return in.sources[0] == exec_ ? in.sources[1] : in.sources[1] == exec_ ? in.sources[0] : isa::kOff;
  }

  // The vector comparison that made the mask, under the present exec. Its inactive lanes are then zero.
  uint32_t find_comparison(Operand mask, ScalarUse& between) const {
    if (!mask.is_scalar_register()) return kNotFound;
    const uint32_t index = find_writer(set_of(mask) | set_of(exec_), between);
    if (index == kNotFound) return kNotFound;
    const Instruction& maker = code_.instructions[index];
    return maker.info().format == isa::Format::vopc && maker.definitions[0] == mask ? index : kNotFound;
  }

  bool branch_on_vcc() {
    const bool feeds_only_branch = at_ + 1 == block_->end && branch_reads_scc_ && may_invert_scc_;
    if (!feeds_only_branch || is_live(set_of(current().definitions[0]))) return false;
    const Operand vcc = isa::vcc(code_.wave_size);
    ScalarUse between;
    if (mask_operand() != vcc || find_comparison(vcc, between) == kNotFound) return false;
    block_->condition = block_->condition == s_cbranch_scc0 ? s_cbranch_vccz : s_cbranch_vccnz;
    branch_reads_scc_ = false;
    live_ = (live_ & ~kSccSet) | set_of(vcc);
    return true;
  }

  bool sources_survive(uint32_t index) const {
    for (const Instruction& later : code_.instructions.subspan(index + 1, at_ - index - 1)) {
      for (const Operand source : code_.instructions[index].used_sources()) {
        if (later.definitions[0].overlaps(source) || later.definitions[1].overlaps(source)) return false;
      }
    }
    return true;
  }

  // A comparison that only narrows exec becomes v_cmpx here. Saving the old exec takes its former place.
  bool compare_into_exec() {
    const bool saves = current().source_count == 1;
    const Operand result = current().definitions[0];
    const Operand mask = mask_operand();
    const ScalarSet saved = saves ? set_of(result) : 0;
    if ((!saves && result != exec_) || is_live(kSccSet | (set_of(mask) & ~saved))) return false;
    ScalarUse between;
    const uint32_t index = find_comparison(mask, between);
    if (index == kNotFound || (between.reads & set_of(mask)) != 0 || !sources_survive(index) ||
        ((between.reads | between.writes | uses_[index].reads) & saved) != 0) {
      return false;
    }
    Instruction comparison = code_.instructions[index];
    // DPP would read lanes that the comparison is turning off.
    if (comparison.modifiers.extension == isa::Extension::dpp16 ||
        comparison.modifiers.extension == isa::Extension::dpp8)
      return false;
    comparison.opcode = isa::find_opcode(isa::Format::vopc, comparison.info().number + kExecFormDistance);
    comparison.definition_count = 0;
    comparison.definitions[0] = isa::kOff;
    replace(index, saves ? isa::make(code_.wave_size == 64 ? s_mov_b64 : s_mov_b32, {result}, {exec_}) : Instruction{});
    replace(at_, comparison);
    return false;
  }

  Code& code_;
  std::vector<ScalarUse>& uses_;
  Operand exec_;
  Block* block_ = nullptr;
  uint32_t at_ = 0;
  ScalarSet live_ = 0;

  // Who reads the scc that is there after the present instruction.
  std::vector<uint32_t> selects_;
  bool branch_reads_scc_ = false;
  bool may_invert_scc_ = false;  // nothing else does
};

}  // namespace

void close_gaps(Code& code, Block& block) {
  const std::span<Instruction> body = code.body(block);
  const auto is_gap = [](const Instruction& in) { return in.opcode == invalid; };
  block.end = block.begin + (std::remove_if(body.begin(), body.end(), is_gap) - body.begin());
}

void apply_peepholes(Code& code) {
  std::vector<ScalarUse> uses = scalar_uses(code);
  const std::vector<ScalarSet> live = live_on_exit(code, uses);
  Peephole peephole(code, uses);
  for (size_t index = 0; index < code.blocks.size(); ++index) peephole.run(code.blocks[index], live[index]);
}

}  // namespace vkgraft::backend::final
