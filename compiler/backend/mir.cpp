#include "compiler/backend/mir.h"

#include <charconv>

namespace vkgraft::backend {

Operand Program::new_registers(Operand::Kind kind, unsigned dwords) {
  const VirtualId first = virtuals.size();
  const auto size = static_cast<uint8_t>(dwords);
  for (unsigned i = 0; i < dwords; ++i) virtuals.push_back({first, size, kind == Operand::Kind::vector});
  return {first, 0, kind, size};
}

Instruction Program::make(Opcode opcode, std::span<const Operand> definitions, std::span<const Operand> sources) {
  Instruction instruction;
  instruction.opcode = opcode;
  instruction.definition_count = definitions.size();
  instruction.source_count = sources.size();
  instruction.first_operand = operand_pool.size();
  for (const Operand& operand : definitions) operand_pool.push_back(operand);
  for (const Operand& operand : sources) operand_pool.push_back(operand);
  return instruction;
}

Instruction Program::make_copy(Operand to, Operand from) {
  Instruction instruction = make(Opcode::invalid, {&to, 1}, {&from, 1});
  instruction.pseudo = Pseudo::copy;
  return instruction;
}

isa::Type source_type(const isa::OpcodeInfo& info, unsigned position, unsigned wave_size) {
  const isa::Type type = position < info.source_count ? info.sources[position].type : isa::Type::b32;
  if (type == isa::Type::mask) return wave_size == 64 ? isa::Type::b64 : isa::Type::b32;
  return type;
}

namespace {

std::string hexadecimal(uint64_t bits) {
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, digits + sizeof digits, bits, 16).ptr);
}

std::string to_string(const Operand& operand) {
  if (operand.is_off()) return "off";
  if (operand.is_constant()) return hexadecimal(operand.bits());
  if (operand.is(isa::Reg::exec)) return "exec";
  if (operand.is(isa::Reg::m0)) return "m0";
  if (operand.is(isa::Reg::null)) return "null";
  std::string text = (operand.is_vector() ? "%v" : operand.is_scalar() ? "%s" : "r") + std::to_string(operand.value);
  return operand.dwords > 1 ? text + ":" + std::to_string(operand.value + operand.dwords - 1) : text;
}

std::string to_string(const Program& program, const Instruction& instruction) {
  constexpr const char* kPseudoNames[] = {"",         "entry",        "enter_quads", "copy",
                                          "undefine", "data_address", "swap_halves", "jump_to_epilog"};
  std::string text = instruction.glued ? "  + " : "    ";
  for (const Operand& definition : program.definitions(instruction)) text += to_string(definition) + " ";
  if (instruction.definition_count != 0) text += "= ";
  text += instruction.pseudo == Pseudo::none ? isa::name(instruction.opcode)
                                             : kPseudoNames[static_cast<unsigned>(instruction.pseudo)];
  for (const Operand& source : program.sources(instruction)) text += " " + to_string(source);
  if (instruction.modifiers.offset != 0) text += " offset:" + std::to_string(instruction.modifiers.offset);
  if (instruction.target != kNone) text += " block" + std::to_string(instruction.target);
  return text + "\n";
}

}  // namespace

std::string to_string(const Program& program) {
  std::string text;
  for (size_t b = 0; b < program.blocks.size(); ++b) {
    const Block& block = program.blocks[b];
    text += "block" + std::to_string(b) + ":  ; lanes go to";
    for (const uint32_t successor : block.lane_successors) {
      if (successor != kNone) text += " " + std::to_string(successor);
    }
    text += "\n";
    for (uint32_t i = block.begin; i < block.end; ++i) text += to_string(program, program.instructions[i]);
  }
  return text;
}

}  // namespace vkgraft::backend
