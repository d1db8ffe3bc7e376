#include "compiler/backend/lower.h"

#include <algorithm>

#include "compiler/ir/unsupported.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;

class Lowering {
 public:
  Lowering(const Program& program, const Allocation& allocation, const Options& options)
      : program_(program), allocation_(allocation), options_(options), exec_(isa::exec(program.wave_size)) {}

  FinalProgram run() {
    result_.wave_size = program_.wave_size;
    result_.generation = program_.generation;
    result_.instructions.reserve(program_.instructions.size() + 8);
    result_.blocks.reserve(program_.blocks.size());
    for (uint32_t b = 0; b < program_.blocks.size(); ++b) lower_block(b);
    return std::move(result_);
  }

 private:
  Opcode by_wave(Opcode wave32, Opcode wave64) const { return program_.wave_size == 64 ? wave64 : wave32; }

  void emit(Opcode opcode, std::initializer_list<isa::Operand> definitions, std::initializer_list<isa::Operand> sources,
            const isa::Modifiers& modifiers = {}, uint32_t literal = 0) {
    result_.instructions.push_back(isa::make(opcode, definitions, sources, modifiers, literal));
  }

  isa::Operand physical(Operand operand) const {
    switch (operand.kind) {
      case Operand::Kind::scalar: return isa::sgpr(allocation_.registers[operand.value], operand.dwords);
      case Operand::Kind::vector: return isa::vgpr(allocation_.registers[operand.value], operand.dwords);
      case Operand::Kind::fixed: return {static_cast<isa::Reg>(operand.value), operand.dwords};
      default: return isa::kOff;
    }
  }

  void add_source(isa::Instruction& to, Operand source) const {
    if (!source.is_constant()) return to.add_source(physical(source));
    const isa::Type type = source_type(to.info(), to.source_count, program_.wave_size);
    if (const auto reg = isa::inline_constant(source.bits(), type)) return to.add_source({*reg, source.dwords});
    const auto word = isa::literal_word(source.bits(), type);
    if (!word) throw ir::InternalError("a constant of " + std::string(isa::name(to.opcode)) + " has no encoding");
    to.literal = *word;
    to.add_source({isa::Reg::literal, source.dwords});
  }

  bool vanishes(const Instruction& instruction) const {
    return instruction.pseudo == Pseudo::undefine ||
           (instruction.pseudo == Pseudo::copy &&
            physical(program_.definitions(instruction)[0]) == physical(program_.sources(instruction)[0]));
  }

  bool is_empty(const Block& block) const {
    return std::all_of(program_.instructions.begin() + block.begin, program_.instructions.begin() + block.end,
                       [&](const Instruction& instruction) { return vanishes(instruction); });
  }

  void lower_block(uint32_t index) {
    Block block = program_.blocks[index];
    if (block.role == Role::switch_to_else && block.wave_successors[1] == index + 2 &&
        is_empty(program_.blocks[index + 1])) {
      block.end = block.begin;
    }
    if (block.role == Role::after_break && shorten_break(index)) ++block.begin;
    block_begin_ = result_.instructions.size();
    for (uint32_t i = block.begin; i < block.end; ++i) {
      const Instruction& instruction = program_.instructions[i];
      if (instruction.pseudo == Pseudo::none) {
        lower_instruction(instruction);
      } else if (!vanishes(instruction)) {
        expand(instruction);
      }
    }
    result_.blocks.push_back({block_begin_, static_cast<uint32_t>(result_.instructions.size())});
  }

  // Before this block stand `s_and_saveexec; s_cbranch_execz` and a then-side that turned out empty, and it begins by
  // switching to the other lanes. One instruction does all that.
  bool shorten_break(uint32_t index) {
    FinalBlock& head = result_.blocks[index - 2];
    FinalBlock& then_side = result_.blocks[index - 1];
    const Instruction& first = program_.instructions[program_.blocks[index].begin];
    if (then_side.begin != then_side.end || head.end - head.begin < 2 ||
        first.opcode != by_wave(s_andn2_b32, s_andn2_b64))
      return false;
    isa::Instruction& save = result_.instructions[head.end - 2];
    if (save.opcode != by_wave(s_and_saveexec_b32, s_and_saveexec_b64) || result_.instructions.back().literal != index)
      return false;
    save = isa::make(first.opcode, {exec_}, {exec_, save.sources[0]}, {}, save.literal);
    result_.instructions.pop_back();
    then_side.begin = then_side.end = --head.end;
    return true;
  }

  void lower_instruction(const Instruction& from) {
    isa::Instruction& to = result_.instructions.emplace_back();
    to.opcode = from.opcode;
    to.encoding = from.info().format;
    to.modifiers = from.modifiers;
    if (from.target != kNone) to.literal = from.target;
    for (const Operand& definition : program_.definitions(from)) to.add_definition(physical(definition));
    for (const Operand& source : program_.sources(from)) add_source(to, source);
  }

  void expand(const Instruction& instruction) {
    const auto definitions = program_.definitions(instruction);
    switch (instruction.pseudo) {
      case Pseudo::entry: return start_wave();
      case Pseudo::copy: return move(physical(definitions[0]), program_.sources(instruction)[0]);
      case Pseudo::jump_to_epilog: return jump_to_epilog(program_.sources(instruction));
      case Pseudo::swap_halves:
        return swap_halves(physical(definitions[0]), physical(program_.sources(instruction)[0]));
      case Pseudo::enter_quads:
        if (!definitions.empty()) emit(by_wave(s_mov_b32, s_mov_b64), {physical(definitions[0])}, {exec_});
        return emit(by_wave(s_wqm_b32, s_wqm_b64), {exec_}, {exec_});
      default: {
        const isa::Operand low = physical(definitions[0].part(0));
        const isa::Operand high = physical(definitions[0].part(1));
        emit(s_getpc_b64, {physical(definitions[0])}, {}, {.imm = kAddressesConstantData});
        emit(s_add_u32, {low}, {low, isa::kLiteral});
        return emit(s_addc_u32, {high}, {high, isa::inline_integer(0)});
      }
    }
  }

  void move(isa::Operand to, Operand from) {
    isa::Instruction instruction = isa::make(to.is_vgpr() ? v_mov_b32 : s_mov_b32, {to});
    add_source(instruction, from);
    if (!widen_last_move(instruction)) result_.instructions.push_back(instruction);
  }

  // Both halves of a wave see the same 32 dwords in a shared VGPR.
  void swap_halves(isa::Operand to, isa::Operand from) {
    const auto move_half = [&](isa::Operand result, isa::Operand source, bool upper) {
      isa::Modifiers modifiers;
      modifiers.extension = isa::Extension::dpp16;
      modifiers.dpp = isa::dpp::quad_perm(0, 1, 2, 3);
      modifiers.row_mask = upper ? 0xc : 0x3;
      emit(v_mov_b32, {result}, {source}, modifiers);
    };
    const unsigned first = own_vgprs(program_, allocation_, options_);
    move_half(isa::vgpr(first), from, false);
    move_half(isa::vgpr(first + 1), from, true);
    move_half(to, isa::vgpr(first + 1), false);
    move_half(to, isa::vgpr(first), true);
  }

  // Two scalar moves between aligned pairs are one.
  bool widen_last_move(const isa::Instruction& high) {
    if (high.opcode != s_mov_b32 || result_.instructions.size() == block_begin_) return false;
    isa::Instruction& low = result_.instructions.back();
    const auto is_pair = [](isa::Operand a, isa::Operand b) {
      return a.is_scalar_register() && a.index() % 2 == 0 && a.reg() != isa::Reg::m0 && b.reg() == a.reg() + 1;
    };
    if (low.opcode != s_mov_b32 || !is_pair(low.definitions[0], high.definitions[0])) return false;
    const bool both_zero = low.sources[0].reg() == isa::Reg::zero && high.sources[0].reg() == isa::Reg::zero;
    if (!both_zero && !is_pair(low.sources[0], high.sources[0])) return false;
    low = isa::make(s_mov_b64, {{low.definitions[0].reg(), 2}}, {{low.sources[0].reg(), 2}});
    return true;
  }

  void start_wave() {
    if (options_.exec_undefined_on_entry)
      emit(by_wave(s_mov_b32, s_mov_b64), {exec_}, {isa::inline_integer(-1, exec_.dwords())});
    // On GFX11 the hardware does this.
    if (program_.scratch_bytes != 0 && program_.generation == isa::Generation::gfx10_3) point_to_scratch();
  }

  // The driver gives the address as the start of a buffer descriptor. vcc is free this early.
  void point_to_scratch() {
    constexpr uint32_t kAddressBits = 0xffff;
    const isa::Operand low{isa::Reg::vcc, 1};
    const isa::Operand high{isa::Reg::vcc_hi, 1};
    const bool indirect = options_.scratch.through_ring_table;
    if (indirect) emit(s_load_dwordx2, {{isa::Reg::vcc, 2}}, {isa::sgpr(0, 2), isa::kNull});
    emit(s_and_b32, {high}, {indirect ? high : isa::sgpr(1), isa::kLiteral}, {}, kAddressBits);
    emit(s_add_u32, {low}, {indirect ? low : isa::sgpr(0), isa::sgpr(options_.scratch.wave_offset_sgpr)});
    emit(s_addc_u32, {high}, {high, isa::inline_integer(0)});
    emit(s_setreg_b32, {}, {low}, {.imm = isa::hwreg(isa::HardwareRegister::flat_scratch_lo)});
    emit(s_setreg_b32, {}, {high}, {.imm = isa::hwreg(isa::HardwareRegister::flat_scratch_hi)});
  }

  // All inputs move at once: each as soon as nothing needs what is in its place, and cycles by swapping.
  void jump_to_epilog(std::span<const Operand> sources) {
    const auto inputs = sources.subspan(1);
    std::vector<std::pair<isa::Operand, isa::Operand>> moves;
    for (unsigned reg = 0; reg < inputs.size(); ++reg) {
      if (inputs[reg].is_vector()) moves.emplace_back(isa::vgpr(reg), physical(inputs[reg]));
    }
    const auto is_needed = [&](isa::Operand reg) {
      return std::any_of(moves.begin(), moves.end(), [&](auto move) { return move.second == reg; });
    };
    while (std::erase_if(moves, [](auto move) { return move.first == move.second; }), !moves.empty()) {
      const auto ready = std::find_if(moves.begin(), moves.end(), [&](auto move) { return !is_needed(move.first); });
      const auto [to, from] = ready != moves.end() ? *ready : moves.front();
      if (ready != moves.end()) {
        emit(v_mov_b32, {to}, {from});
        moves.erase(ready);
        continue;
      }
      emit(v_swap_b32, {to, from}, {from, to});
      for (auto& move : moves) move.second = move.second == to ? from : move.second == from ? to : move.second;
    }
    for (unsigned reg = 0; reg < inputs.size(); ++reg) {
      if (!inputs[reg].is_vector() && !inputs[reg].is_off()) move(isa::vgpr(reg), inputs[reg]);
    }
    emit(s_setpc_b64, {}, {physical(sources[0])});
  }

  const Program& program_;
  const Allocation& allocation_;
  const Options& options_;
  isa::Operand exec_;
  FinalProgram result_;
  uint32_t block_begin_ = 0;
};

}  // namespace

unsigned own_vgprs(const Program& program, const Allocation& allocation, const Options& options) {
  constexpr unsigned kGranule = 8;
  const unsigned count = std::max<unsigned>(allocation.vector_count, options.fewest_vgprs);
  return program.shared_vgprs == 0 ? count : (count + kGranule - 1) / kGranule * kGranule;
}

FinalProgram lower(const Program& program, const Allocation& allocation, const Options& options) {
  return Lowering(program, allocation, options).run();
}

}  // namespace vkgraft::backend
