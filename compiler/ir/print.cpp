#include "compiler/ir/print.h"

#include <algorithm>
#include <charconv>

#include "compiler/ir/print_fields.h"

namespace vkgraft::ir {
namespace {

constexpr size_t kDeepestIndent = 32;

std::string hex(uint64_t number) {
  std::array<char, 16> digits = {};
  return "0x" + std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr);
}

std::string name_of(Type type) { return std::string(kTypeNames[static_cast<unsigned>(type)]); }

std::string operand_text(const Function& function, Value value) {
  if (value == Value::none) return "_";
  if (index(value) < function.size()) {
    const Instruction& instruction = function[value];
    if (instruction.op == Op::constant) return name_of(instruction.type) + ":" + hex(instruction.payload);
    if (instruction.op == Op::undef) return name_of(instruction.type) + ":undef";
  }
  return "%" + std::to_string(index(value));
}

std::string operands_text(const Function& function, const Instruction& instruction) {
  const bool is_named = instruction.op == Op::image_read || instruction.op == Op::image_write;
  std::string text;
  for (unsigned i = 0; i < instruction.operand_count; ++i) {
    const Value operand = function.operands(instruction)[i];
    if (is_named && operand == Value::none) continue;
    text += text.empty() ? " " : ", ";
    if (is_named && i < std::size(kImageOperandNames)) text.append(kImageOperandNames[i]).append("=");
    text += operand_text(function, operand);
  }
  return text;
}

std::string payload_text(const Function& function, const Instruction& instruction) {
  if (instruction.op == Op::phi) return "";
  std::string text;
  uint64_t unnamed = instruction.op == Op::block_break ? 0 : instruction.payload;
  for (const Field& field : fields_of(instruction.op)) {
    const uint64_t value = field.of(instruction.payload);
    unnamed &= ~(value << field.first_bit);
    if (value == 0) continue;
    text.append(" ").append(field.name);
    if (value < field.values.size()) {
      text.append("=").append(field.values[value]);
    } else if (field.bits != 1) {
      text.append("=").append(std::to_string(value));
    }
  }
  if (unnamed != 0) text += " bits=" + hex(unnamed);
  if (instruction.op == Op::if_begin || instruction.op == Op::loop_begin) {
    const uint32_t id = index(instruction.as<Marker>().construct);
    const ControlHint hint = id < function.constructs.size() ? function.constructs[id].hint : ControlHint::none;
    if (hint != ControlHint::none) text.append(" ").append(kHintNames[static_cast<unsigned>(hint)]);
  }
  return text.empty() ? text : " [" + text.substr(1) + "]";
}

std::string heading(const Function& function) {
  const ShaderFacts& facts = function.facts;
  std::string text(kStageNames[static_cast<unsigned>(facts.stage)]);
  text += " wave=" + std::to_string(facts.wave_size);
  for (unsigned axis = 0; facts.stage == Stage::compute && axis < 3; ++axis) {
    text += std::string(" ") + "xyz"[axis] + "=" + std::to_string(facts.workgroup_size[axis]);
  }
  if (facts.shared_bytes != 0) text += " shared=" + std::to_string(facts.shared_bytes);
  if (facts.distinct_bindings) text += " distinct=1";
  if (facts.scratch_bytes != 0) text += " scratch=" + std::to_string(facts.scratch_bytes);
  text += "\n";
  if (function.locals.empty()) return text;
  text += "locals";
  for (const Local& local : function.locals) text += " " + std::to_string(local.slot_count);
  return text + "\n";
}

}  // namespace

std::string print(const Function& function, Value value) {
  const Instruction& instruction = function[value];
  std::string text;
  if (instruction.type != Type::none)
    text = "%" + std::to_string(index(value)) + " = " + name_of(instruction.type) + " ";
  return text.append(info(instruction.op).name) + operands_text(function, instruction) +
         payload_text(function, instruction);
}

std::string print(const Function& function) {
  std::string text = heading(function);
  size_t depth = 0;
  for (Value value{1}; index(value) < function.size(); value = after(value)) {
    const Op op = function[value].op;
    if (op == Op::nop || op == Op::constant || op == Op::undef) continue;
    if (depth != 0 && (op == Op::if_else || op == Op::if_end || op == Op::loop_end || op == Op::block_end)) --depth;
    text.append(2 * std::min(depth, kDeepestIndent), ' ').append(print(function, value)).append("\n");
    if (op == Op::if_begin || op == Op::if_else || op == Op::loop_begin || op == Op::block_begin) ++depth;
  }
  return text;
}

}  // namespace vkgraft::ir
