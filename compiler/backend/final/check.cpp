// On purpose this shares nothing with the passes that place waits, and works the other way round: it follows each
// memory operation on its own along every path, until a wait proves it complete.
#include "compiler/backend/final/check.h"

#include <algorithm>
#include <vector>

#include "compiler/backend/final/check_hazards.h"
#include "compiler/isa/flow.h"
#include "compiler/isa/print.h"

namespace vkgraft::backend {
namespace {

using isa::Decoded;
using isa::Format;
using isa::Instruction;
using isa::Opcode;
using isa::Operand;

// Operations of one stream complete in order, except scalar loads.
enum class Stream : uint8_t {
  none,
  vector_loads,
  scalar_loads,
  lds,
  lds_direct,
  gds,
  gds_sources,
  colours,
  positions,
  parameters
};

Stream stream_of(const Instruction& in) {
  const bool returns_message = in.info().cost == isa::CostClass::message && in.definition_count != 0;
  if (in.encoding == Format::smem || returns_message) return Stream::scalar_loads;
  if (in.encoding == Format::ldsdir) return Stream::lds_direct;
  if (in.encoding == Format::ds) return in.modifiers.gds ? Stream::gds : Stream::lds;
  if (isa::is_vmem(in.encoding)) return in.definition_count != 0 ? Stream::vector_loads : Stream::none;
  if (in.encoding != Format::exp) return Stream::none;
  if (in.modifiers.target <= isa::ExportTarget::null) return Stream::colours;
  return isa::is_position(in.modifiers.target) ? Stream::positions : Stream::parameters;
}

bool reads_late(Stream stream) { return stream >= Stream::gds_sources; }

// An operation that is followed, with the registers that it has yet to write, or to read if reads_late().
struct Operation {
  Stream stream;
  bool samples;
  std::vector<Operand> registers;

  bool holds(Operand operand) const {
    return std::any_of(registers.begin(), registers.end(), [=](Operand own) { return own.overlaps(operand); });
  }

  bool is_overwritten_by(const Instruction& in) const { return holds(in.definitions[0]) || holds(in.definitions[1]); }

  bool is_followed_by(const Instruction& in) const {
    return stream != Stream::scalar_loads && stream_of(in) == (stream == Stream::gds_sources ? Stream::gds : stream);
  }

  bool is_complete_after(const Instruction& in, unsigned later_operations) const {
    using isa::WaitCounts;
    const WaitCounts counts = in.opcode == Opcode::s_waitcnt ? WaitCounts::unpack(in.modifiers.imm)
                                                             : WaitCounts{.exp = in.modifiers.wait_exp};
    if (stream == Stream::vector_loads) return counts.vm <= std::min(later_operations, WaitCounts::kMaxVm - 1U);
    if (reads_late(stream) || stream == Stream::lds_direct)
      return counts.exp <= std::min(later_operations, WaitCounts::kMaxExp - 1U);
    return counts.lgkm <= std::min(later_operations, WaitCounts::kMaxLgkm - 1U);
  }
};

class Checker {
 public:
  explicit Checker(const CheckedShader& shader)
      : shader_(shader),
        code_(isa::decode_all(shader.code, shader.wave_size, shader.generation)),
        blocks_(isa::find_blocks(code_)) {}

  std::string run() {
    if (std::string fault = check_form(); !fault.empty()) return fault;
    visits_.resize(blocks_.size());
    if (std::string fault = check_prolog_loads(); !fault.empty()) return fault;
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      for (uint32_t index = blocks_[block].begin; index < blocks_[block].end; ++index) {
        if (std::string fault = check_instruction(block, index); !fault.empty()) return fault;
      }
    }
    const std::optional<Hazard> hazard = is_gfx11() ? find_gfx11_hazard(code_, blocks_, shader_) : std::nullopt;
    if (!hazard) return {};
    return hazard->name + (": " + describe(code_[hazard->victim])) + " is too close to " +
           describe(code_[hazard->cause]);
  }

 private:
  // A place on a path, and how many operations of the same stream were issued on the way.
  struct Point {
    uint32_t block;
    uint32_t index;
    unsigned later_operations;
  };

  struct Visit {
    uint32_t search = 0;
    unsigned later_operations = 0;
  };

  bool is_gfx11() const { return shader_.generation == isa::Generation::gfx11; }

  std::string describe(const Decoded& decoded) const {
    return "'" + isa::to_string(decoded.instruction, shader_.generation) + "' at byte " +
           std::to_string(decoded.offset * 4);
  }

  std::string check_form() const {
    if (code_.empty() || blocks_.back().falls_through) return "the code runs off its end";
    for (const Decoded& decoded : code_) {
      if (!decoded.is_valid()) return "no known instruction at byte " + std::to_string(decoded.offset * 4);
    }
    for (const isa::FlowBlock& block : blocks_) {
      const Decoded& last = code_[block.end - 1];
      if (last.instruction.info().has(isa::kBranch) && block.taken == isa::FlowBlock::kNone) {
        return describe(last) + " does not go to an instruction";
      }
    }
    return {};
  }

  std::string check_prolog_loads() {
    for (unsigned i = 0; i < shader_.loading_vgprs; ++i) {
      const Operation load{Stream::vector_loads, false, {isa::vgpr(shader_.first_loading_vgpr + i)}};
      const unsigned later_attributes = (shader_.loading_vgprs - 1) / 4 - i / 4;
      if (const Decoded* user = find_early_use(load, {0, 0, later_attributes})) {
        return describe(*user) + " does not wait for the prolog's loads";
      }
    }
    return {};
  }

  bool sets_exec(const Instruction& in) const {
    return in.info().has(isa::kWritesExec) || (in.definition_count != 0 && in.definitions[0].overlaps(isa::exec(64)));
  }

  bool turns_to_other_side(const Instruction& in) const {
    return sets_exec(in) && isa::name(in.opcode).starts_with("s_andn");
  }

  // A clause is of loads of one kind, all within one block. GFX11 has clauses of stores too, and tells more kinds
  // apart.
  bool is_sound_clause(uint32_t block, uint32_t index) const {
    const unsigned length = code_[index].instruction.modifiers.imm + 1;
    if (index + 1 + length > blocks_[block].end || length > (is_gfx11() ? 32 : 63)) return false;
    const Instruction& first = code_[index + 1].instruction;
    const auto is_alike = [&](const Decoded& member) {
      const Instruction& in = member.instruction;
      if (first.encoding == Format::smem || !isa::is_vmem(in.encoding))
        return in.encoding == first.encoding && in.encoding == Format::smem;
      if (!is_gfx11()) return in.definition_count != 0;
      const uint32_t differences = in.info().flags ^ first.info().flags;
      return (differences & (isa::kLoad | isa::kAtomic | isa::kSampler)) == 0 &&
             (in.encoding == Format::mimg) == (first.encoding == Format::mimg);
    };
    return std::all_of(code_.begin() + index + 1, code_.begin() + index + 1 + length, is_alike);
  }

  std::string check_instruction(uint32_t block, uint32_t index) {
    const Decoded& decoded = code_[index];
    const Instruction& in = decoded.instruction;
    if (in.encoding == Format::mimg && decoded.words >= 4 && index > 0 && sets_exec(code_[index - 1].instruction)) {
      return describe(decoded) + " directly follows a write of exec";
    }
    if (in.opcode == Opcode::s_clause && !is_sound_clause(block, index))
      return describe(decoded) + " covers more than one kind of access";

    const Stream stream = stream_of(in);
    if (stream == Stream::none) return {};
    const Point after{block, index + 1, 0};
    const Decoded* user = nullptr;
    if (in.definition_count != 0)
      user = find_early_use({stream, in.info().has(isa::kSampler), {in.definitions[0]}}, after);
    if (user == nullptr && (reads_late(stream) || stream == Stream::gds)) {
      Operation send{stream == Stream::gds ? Stream::gds_sources : stream, false, {isa::exec(shader_.wave_size)}};
      send.registers.insert(send.registers.end(), in.sources, in.sources + in.source_count);
      user = find_early_use(send, after);
    }
    return user == nullptr ? "" : describe(*user) + " does not wait for " + describe(decoded);
  }

  bool conflicts(const Operation& operation, const Instruction& in) const {
    const isa::OpcodeInfo& row = in.info();
    if (in.opcode == Opcode::s_setpc_b64) return true;
    if (reads_late(operation.stream)) return operation.is_overwritten_by(in) || row.has(isa::kWritesExec);
    const bool lands_later = operation.is_followed_by(in) && row.has(isa::kSampler) == operation.samples;
    if (!lands_later && operation.is_overwritten_by(in)) return true;
    // A load of half a register does not read the other half.
    const unsigned sources = in.source_count - (lands_later && row.has(isa::kLoad) && row.tied_source != isa::kNotTied);
    return std::any_of(in.sources, in.sources + sources, [&](Operand source) { return operation.holds(source); }) ||
           (row.has(isa::kReadsVcc) && operation.holds(isa::vcc(shader_.wave_size))) ||
           (row.has(isa::kReadsM0) && operation.holds(isa::kM0));
  }

  // A block is entered again only by a path on which the operation is younger.
  void enter(uint32_t block, const Point& from) {
    Visit& visit = visits_[block];
    if (visit.search == search_ && visit.later_operations <= from.later_operations) return;
    visit = {search_, from.later_operations};
    paths_.push_back({block, blocks_[block].begin, from.later_operations});
  }

  // Where a block's branch leads, or the other side of that branch if the wave is known to run it.
  uint32_t after_skip(const isa::FlowBlock& from) const {
    const auto skips = [this](const isa::FlowBlock& block) {
      return code_[block.end - 1].instruction.opcode == Opcode::s_cbranch_execz;
    };
    const isa::FlowBlock& to = blocks_[from.taken];
    const bool only_turns = to.end - to.begin == 2 && turns_to_other_side(code_[to.begin].instruction);
    return shader_.grants_aco_assumptions && skips(from) && only_turns && skips(to) ? from.taken + 1 : from.taken;
  }

  const Decoded* find_early_use(const Operation& operation, Point start) {
    const bool trusts = shader_.grants_aco_assumptions && operation.registers[0].is_vgpr();
    ++search_;
    paths_.assign(1, start);
    while (!paths_.empty()) {
      Point at = paths_.back();
      paths_.pop_back();
      const isa::FlowBlock& block = blocks_[at.block];
      for (; at.index < block.end; ++at.index) {
        const Instruction& in = code_[at.index].instruction;
        if (operation.is_complete_after(in, at.later_operations)) break;
        if (trusts && turns_to_other_side(in)) break;
        if (conflicts(operation, in)) return &code_[at.index];
        if (operation.is_followed_by(in) && at.later_operations < isa::WaitCounts::kMaxVm) ++at.later_operations;
      }
      if (at.index < block.end) continue;
      if (block.falls_through) enter(at.block + 1, at);
      if (block.taken != isa::FlowBlock::kNone) enter(after_skip(block), at);
    }
    return nullptr;
  }

  const CheckedShader& shader_;
  std::vector<Decoded> code_;
  std::vector<isa::FlowBlock> blocks_;
  std::vector<Visit> visits_;  // by block
  std::vector<Point> paths_;
  uint32_t search_ = 0;
};

}  // namespace

std::string check_waits_and_hazards(const CheckedShader& shader) { return Checker(shader).run(); }

}  // namespace vkgraft::backend
