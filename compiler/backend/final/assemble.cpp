// Writes out the blocks with their waits, clauses, hazard separators and branches.
#include <algorithm>
#include <memory>
#include <optional>

#include "compiler/backend/final/alu_delays.h"
#include "compiler/backend/final/code.h"
#include "compiler/backend/final/linker.h"
#include "compiler/isa/encode.h"
#include "compiler/isa/registers.h"

namespace vkgraft::backend::final {
namespace {

using isa::Instruction;
using isa::Opcode;

class Assembler {
 public:
  Assembler(const Code& code, const FinalOptions& options) : code_(code), options_(options) {
    out_.generation = code.generation;
    if (options.alu_delays && code.generation == isa::Generation::gfx11)
      delays_ = std::make_unique<AluDelays>(code.wave_size);
  }

  // Returns what is wrong with the program, or null.
  const char* run(Unlinked& out) {
    const auto count = static_cast<uint32_t>(code_.blocks.size());
    out_.labels.resize(count);
    out_.words.reserve(code_.instructions.size() * 2 + kSpareWords);
    for (uint32_t index = 0; index < count && error_ == nullptr;) {
      uint32_t following = index + 1;
      while (following < count && !code_.blocks[following].is_reachable) ++following;
      out_.labels[index] = position();
      open_delay_.reset();
      emit_block(code_.blocks[index], following);
      index = following;
    }
    out = std::move(out_);
    return error_;
  }

 private:
  static constexpr size_t kSpareWords = 16;

  // An s_delay_alu whose second half is free.
  struct OpenDelay {
    uint32_t position;
    uint32_t first_instruction;  // the number of the one after it
  };

  uint32_t position() const { return static_cast<uint32_t>(out_.words.size()); }

  void emit(const Instruction& instruction) {
    uint32_t words[isa::kMaxInstructionWords];
    const unsigned count = isa::encode(instruction, words, code_.generation);
    out_.words.push_back(words[0]);
    for (unsigned i = 1; i < count; ++i) out_.words.push_back(words[i]);
    previous_ = &instruction;
    ++emitted_;
  }

  void emit_control(Opcode opcode, uint16_t imm = 0) {
    emit(opcode == Opcode::s_waitcnt_vscnt ? isa::make(opcode, {}, {isa::kNull}, {.imm = imm})
                                           : isa::make(opcode, {}, {}, {.imm = imm}));
    previous_ = nullptr;
  }

  void emit_wait(const Wait& wait) {
    if (wait.is_empty()) return;
    using isa::WaitCounts;
    const WaitCounts counts{std::min(wait.most[kVm], WaitCounts::kMaxVm),
                            std::min(wait.most[kExp], WaitCounts::kMaxExp),
                            std::min(wait.most[kLgkm], WaitCounts::kMaxLgkm)};
    if (counts != WaitCounts{}) emit_control(Opcode::s_waitcnt, counts.pack());
    if (wait.most[kVs] != Wait::kNone) emit_control(Opcode::s_waitcnt_vscnt, wait.most[kVs]);
  }

  void emit_dependencies(const isa::Dependencies& dependencies) {
    if (dependencies == isa::Dependencies{}) return;
    emit_control(Opcode::s_waitcnt_depctr, dependencies.pack());
    if (delays_ && dependencies.va_vdst == 0) delays_->drain();
  }

  // A single delay goes into the last s_delay_alu, if that has room and is near enough.
  void emit_delays(AluDelays::Delays delays) {
    if (delays.first == isa::AluDelay::none) return;
    const bool is_single = delays.second == isa::AluDelay::none;
    if (is_single && open_delay_ && emitted_ - open_delay_->first_instruction <= isa::kMaxDelaySkip) {
      out_.words[open_delay_->position] |=
          isa::alu_delays(isa::AluDelay::none, emitted_ - open_delay_->first_instruction, delays.first);
      open_delay_.reset();
      return;
    }
    emit_control(Opcode::s_delay_alu, isa::alu_delays(delays.first, 0, delays.second));
    open_delay_.reset();
    if (is_single) open_delay_ = {position() - 1, emitted_};
  }

  // The comparison reads the register that `following`, a jump, has its address in.
  void emit_separator(Separator separator, const Instruction& following) {
    Instruction filler = isa::make(Opcode::v_nop);
    if (separator == Separator::scalar_read) {
      filler = isa::make(Opcode::v_cmp_eq_u32, {isa::kNull}, {{following.sources[0].reg(), 1}, isa::inline_integer(0)});
      filler.encoding = isa::Format::vop3;
    }
    emit(filler);
    previous_ = nullptr;
  }

  void emit_gfx11_prefix(const Prefix& prefix, const Instruction& instruction) {
    emit_dependencies(prefix.dependencies);
    if (prefix.separator != Separator::none) emit_separator(prefix.separator, instruction);
    if (prefix.frees_vgprs) {
      emit_control(Opcode::s_nop);
      emit_control(Opcode::s_sendmsg, static_cast<uint16_t>(isa::Message::dealloc_vgprs));
    }
    if (instruction.encoding == isa::Format::mimg &&
        isa::image_operands(instruction).addresses.size() > isa::max_image_addresses(code_.generation)) {
      error_ = "an image instruction has too many separate addresses";
    }
    if (delays_) emit_delays(delays_->issue(instruction));
  }

  void emit_branch(Opcode opcode, uint32_t target) {
    if (target >= code_.blocks.size()) error_ = "the program runs off its end";
    out_.branches.push_back({position(), target});
    emit_control(opcode);
    if (delays_ && opcode == Opcode::s_branch) delays_->drain();
  }

  // The one hazard of GFX10.3: an image instruction of four words or more may hang directly after exec turns
  // non-zero. A taken branch is an instruction between the two, so only the layout order matters.
  bool needs_separator(const Instruction& instruction) const {
    return instruction.encoding == isa::Format::mimg && previous_ != nullptr && isa::writes_exec(*previous_) &&
           isa::encoded_words(instruction) >= 4;
  }

  void note_relay_site() {
    if (position() < next_relay_site_) return;
    if (previous_ != nullptr && previous_->opcode == Opcode::s_getpc_b64) return;
    out_.relay_sites.push_back(position());
    next_relay_site_ = position() + kRelaySpacing;
  }

  void start_data_address(const Block& block, uint32_t index) {
    const bool has_sum = index + 1 < block.end && code_.instructions[index + 1].opcode == Opcode::s_add_u32 &&
                         code_.instructions[index + 1].has_literal();
    if (!has_sum) error_ = "no s_add_u32 follows the s_getpc_b64 that addresses constant data";
    after_getpc_ = position() + 1;
  }

  // For the s_add_u32 that was just written. Waits may lie between it and the place whose address it adds to.
  void finish_data_address() {
    const uint32_t sum = position() - 2;
    out_.words.back() += (sum - *after_getpc_) * sizeof(uint32_t);
    out_.data_addresses.push_back(sum);
    after_getpc_.reset();
  }

  void emit_group(const Block& block, uint32_t index) {
    const Prefix& prefix = code_.prefixes[index];
    const Instruction& first = code_.instructions[index];
    if (is_memory_wait(first)) return;
    if (first.info().has(isa::kBranch)) error_ = "a branch is not last in its block";
    note_relay_site();
    emit_wait(prefix.wait);
    if (needs_separator(first)) emit_control(Opcode::s_nop);
    if (code_.generation == isa::Generation::gfx11) emit_gfx11_prefix(prefix, first);
    const bool addresses_data = first.opcode == Opcode::s_getpc_b64 && first.modifiers.imm == kAddressesConstantData;
    if (addresses_data) start_data_address(block, index);
    if (prefix.group > 1 && first.definition_count != 0 && first.encoding != isa::Format::ds) {
      emit_control(Opcode::s_clause, prefix.group - 1);
    }
    for (const Instruction& instruction : code_.instructions.subspan(index, prefix.group)) emit(instruction);
    if (after_getpc_ && !addresses_data && error_ == nullptr) finish_data_address();
  }

  // Whether running on into `following` comes to the same as a branch to `target`.
  bool falls_to(uint32_t target, uint32_t following) const {
    if (following >= code_.blocks.size()) return false;
    const Block& block = code_.blocks[following];
    return target == following || (block.begin == block.end && !block.is_conditional() && block.next == target);
  }

  void emit_block(const Block& block, uint32_t following) {
    for (uint32_t index = block.begin; index < block.end; index += code_.prefixes[index].group)
      emit_group(block, index);
    note_relay_site();
    emit_wait(block.final_wait);
    emit_dependencies(block.final_dependencies);
    if (block.is_conditional()) {
      if (options_.thread_jumps && block.taken == following) {
        return emit_branch(isa::info(block.condition).inverse, block.next);
      }
      emit_branch(block.condition, block.taken);
    }
    if (block.next != kNoBlock && !falls_to(block.next, following)) emit_branch(Opcode::s_branch, block.next);
  }

  const Code& code_;
  const FinalOptions& options_;
  Unlinked out_;
  const Instruction* previous_ = nullptr;  // the last one written, unless the assembler made it
  uint32_t emitted_ = 0;                   // instructions
  uint32_t next_relay_site_ = kRelaySpacing;
  std::optional<uint32_t> after_getpc_;
  std::unique_ptr<AluDelays> delays_;
  std::optional<OpenDelay> open_delay_;
  const char* error_ = nullptr;
};

}  // namespace

MachineCode assemble(const Code& code, std::span<const uint32_t> constant_data, const FinalOptions& options) {
  Unlinked unlinked;
  if (const char* error = Assembler(code, options).run(unlinked)) return {.error = error};
  if (options.align_loops) align_loops(unlinked);
  if (!link_branches(unlinked)) return {.error = "too many branches are out of range"};
  const auto exec_words = static_cast<uint32_t>(unlinked.words.size());
  append_constant_data(unlinked, constant_data);
  return {.words = std::move(unlinked.words), .exec_words = exec_words};
}

}  // namespace vkgraft::backend::final
