#include "compiler/backend/select/emitter.h"

#include <algorithm>

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;

constexpr MaskOpcodes kWave32 = {
    s_mov_b32,  s_and_b32, s_or_b32,      s_xor_b32,          s_andn2_b32,       s_orn2_b32, s_not_b32,     s_xnor_b32,
    s_nand_b32, s_nor_b32, s_cselect_b32, s_and_saveexec_b32, s_or_saveexec_b32, s_wqm_b32,  s_ff1_i32_b32, s_lshl_b32};
constexpr MaskOpcodes kWave64 = {
    s_mov_b64,  s_and_b64, s_or_b64,      s_xor_b64,          s_andn2_b64,       s_orn2_b64, s_not_b64,     s_xnor_b64,
    s_nand_b64, s_nor_b64, s_cselect_b64, s_and_saveexec_b64, s_or_saveexec_b64, s_wqm_b64,  s_ff1_i32_b64, s_lshl_b64};

// A copy in a register is used again for so many instructions; beyond that it costs more than it saves.
constexpr uint32_t kCopyReuseDistance = 256;

}  // namespace

Emitter::Emitter(Program& program, bool use_sdwa)
    : program_(program), masks_(program.wave_size == 64 ? kWave64 : kWave32), use_sdwa_(use_sdwa) {
  program_.blocks.emplace_back();
}

Emitter::Glue::Glue(Emitter& emitter) : emitter_(emitter) {
  if (emitter_.glue_depth_++ == 0) emitter_.glue_start_ = emitter_.program_.instructions.size();
}

Emitter::Glue::~Glue() { --emitter_.glue_depth_; }

Operand Emitter::new_unspillable(unsigned dwords) {
  const Operand result = new_vector(dwords);
  for (unsigned i = 0; i < dwords; ++i) program_.virtuals[result.value + i].unspillable = true;
  return result;
}

Instruction& Emitter::raw(Opcode opcode, std::span<const Operand> definitions, std::span<const Operand> sources,
                          const isa::Modifiers& modifiers, Order order) {
  const uint32_t position = program_.instructions.size();
  Instruction& instruction = program_.instructions.emplace_back(program_.make(opcode, definitions, sources));
  instruction.glued = glue_depth_ != 0 && position != glue_start_ && position != block().begin;
  instruction.modifiers = modifiers;
  instruction.order = order;
  return instruction;
}

Instruction& Emitter::pseudo(Pseudo which, std::span<const Operand> definitions, std::span<const Operand> sources,
                             Order order) {
  Instruction& instruction = raw(Opcode::invalid, definitions, sources, {}, order);
  instruction.pseudo = which;
  return instruction;
}

Instruction& Emitter::alu_into(Opcode opcode, Operands definitions, std::span<const Operand> sources,
                               const isa::Modifiers& modifiers) {
  std::array<Operand, std::extent_v<decltype(isa::OpcodeInfo::sources)>> storage;
  const std::span legal(storage.data(), sources.size());
  std::copy(sources.begin(), sources.end(), storage.begin());
  if (opcode == v_cvt_f32_u32 || opcode == v_cvt_f32_i32) opcode = convert_byte(opcode, legal[0]);
  const isa::OpcodeInfo& info = isa::info(opcode);
  isa::Modifiers final_modifiers = modifiers;
  if (isa::is_valu(info.format)) {
    if (!parts_.empty()) select_parts(info, legal, final_modifiers);
    legalise_vector(info, legal, final_modifiers);
  } else {
    legalise_scalar(info, legal);
  }
  return raw(opcode, std::span(definitions), legal, final_modifiers);
}

Operand Emitter::alu(Opcode opcode, std::span<const Operand> sources, const isa::Modifiers& modifiers) {
  const isa::OpcodeInfo& info = isa::info(opcode);
  const unsigned dwords = isa::dwords(info.definitions[0].type, program_.wave_size);
  const Operand result = info.definitions[0].bank == isa::Bank::scalar ? new_scalar(dwords) : new_vector(dwords);
  if (info.definition_count == 2) {
    alu_into(opcode, {result, no_mask()}, sources, modifiers);
  } else {
    alu_into(opcode, {result}, sources, modifiers);
  }
  return result;
}

void Emitter::fence(Opcode opcode, Operand definition, Operands sources) {
  alu_into(opcode, {definition}, sources).order = Order::fence;
}

void Emitter::copy(Operand to, Operand from, Order order) {
  if (to.dwords == 2 && !to.is_vector() && from.is_constant() && isa::inline_constant(from.bits(), isa::Type::b64)) {
    raw(s_mov_b64, {to}, {from}, {}, order);
    return;
  }
  for (unsigned i = 0; i < to.dwords; ++i) {
    const Operand part = to.part(i);
    const Operand source = from.part(i);
    if (source.is_vector() && !to.is_vector()) {
      raw(v_readfirstlane_b32, {part}, {source}, {}, std::max(order, Order::lanes));
    } else {
      pseudo(Pseudo::copy, {&part, 1}, {&source, 1}, order);
    }
  }
}

Operand Emitter::concatenate(std::span<const Operand> parts, Operand::Kind kind) {
  unsigned dwords = 0;
  for (const Operand& part : parts) dwords += part.dwords;
  const Operand result = program_.new_registers(kind, dwords);
  const Glue glue(*this);
  unsigned next = 0;
  for (const Operand& part : parts) {
    copy(result.part(next, part.dwords), part);
    next += part.dwords;
  }
  return result;
}

Operand Emitter::in_vector(Operand operand, std::span<const Operand> dwords) {
  return operand.is_vector() || operand.is_off() ? operand : shared_copy(operand, Operand::Kind::vector, dwords);
}

Operand Emitter::shared_copy(Operand operand, Operand::Kind kind, std::span<const Operand> dwords) {
  const uint32_t position = program_.instructions.size();
  constexpr uint32_t kGoldenRatio = 0x9e3779b1;
  // Only the product's top bits depend on those of a float.
  SharedCopy& known = shared_copies_[uint64_t{operand.value * kGoldenRatio} * shared_copies_.size() >> 32];
  if (known.block == block_index() && known.from == operand && known.to.kind == kind &&
      position - known.position < kCopyReuseDistance) {
    known.position = position;
    return known.to;
  }
  const Operand result = program_.new_registers(kind, operand.dwords);
  if (dwords.empty()) copy(result, operand);
  for (unsigned i = 0; i < dwords.size(); ++i) copy(result.part(i), dwords[i]);
  // Within glue exec may be narrower than afterwards.
  if (glue_depth_ == 0 && operand.kind != Operand::Kind::fixed) known = {operand, result, block_index(), position};
  return result;
}

Operand Emitter::in_scalar(Operand operand) {
  if (!operand.is_vector() && !operand.is_constant()) return operand;
  const Operand result = new_scalar(operand.dwords);
  copy(result, operand);
  return result;
}

Label Emitter::new_label() {
  label_blocks_.push_back(kNone);
  return static_cast<Label>(label_blocks_.size() - 1);
}

void Emitter::place(Label label) {
  if (block().begin != program_.instructions.size()) end_block(Opcode::invalid, Label::none, label);
  label_blocks_[static_cast<uint32_t>(label)] = block_index();
}

void Emitter::end_block(Opcode branch, Label target, Label lanes, Label other_lanes) {
  if (branch != Opcode::invalid) raw(branch, {}, {}, {}, Order::fence).target = static_cast<uint32_t>(target);
  block().lane_successors[0] = static_cast<uint32_t>(lanes);
  block().lane_successors[1] = static_cast<uint32_t>(other_lanes);
  start_block();
}

void Emitter::start_block() {
  const uint32_t position = block().end = program_.instructions.size();
  const Block next = {.begin = position, .outermost_loop = block().outermost_loop, .loop_depth = block().loop_depth};
  program_.blocks.push_back(next);
}

void Emitter::set_loop(uint16_t depth, uint32_t outermost) {
  block().loop_depth = depth;
  block().outermost_loop = outermost;
}

void Emitter::finish() {
  program_.blocks.pop_back();  // The empty one behind the last end of the program.
  for (uint32_t b = 0; b < program_.blocks.size(); ++b) {
    Block& block = program_.blocks[b];
    for (uint32_t& successor : block.lane_successors) {
      if (successor != kNone) successor = label_blocks_[successor];
    }
    block.wave_successors[0] = b + 1;
    if (block.begin == block.end) continue;
    Instruction& closing = program_.instructions[block.end - 1];
    if (closing.target != kNone) block.wave_successors[1] = closing.target = label_blocks_[closing.target];
    if (closing.info().has(isa::kEndsFlow) || closing.pseudo == Pseudo::jump_to_epilog)
      block.wave_successors[0] = kNone;
  }
}

}  // namespace vkgraft::backend
