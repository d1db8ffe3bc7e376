#include "tools/verify/module_edits.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string_view>

#include "tools/verify/index_edits.h"
#include "tools/verify/module_text.h"

namespace vkgraft::tools::verify {
namespace {

bool can_contract(spv::Op opcode) {
  switch (opcode) {
    case spv::Op::OpFAdd:
    case spv::Op::OpFSub:
    case spv::Op::OpFMul:
    case spv::Op::OpFDiv:
    case spv::Op::OpFRem:
    case spv::Op::OpFMod:
    case spv::Op::OpFNegate:
    case spv::Op::OpFConvert:
    case spv::Op::OpVectorTimesScalar:
    case spv::Op::OpMatrixTimesScalar:
    case spv::Op::OpVectorTimesMatrix:
    case spv::Op::OpMatrixTimesVector:
    case spv::Op::OpMatrixTimesMatrix:
    case spv::Op::OpOuterProduct:
    case spv::Op::OpDot:
    case spv::Op::OpExtInst: return true;
    default: return false;
  }
}

// The types that OpConstantNull can make, and the pointers that lead to them.
class NullableTypes {
 public:
  void note(const Instruction& type) {
    const std::vector<uint32_t>& operands = type.operands;
    switch (type.opcode) {
      case spv::Op::OpTypeBool:
      case spv::Op::OpTypeInt:
      case spv::Op::OpTypeFloat:
      case spv::Op::OpTypeVector:
      case spv::Op::OpTypeMatrix: types_.insert(operands.at(0)); break;
      case spv::Op::OpTypeArray:
        if (contains(operands.at(1))) types_.insert(operands[0]);
        break;
      case spv::Op::OpTypeStruct:
        if (std::all_of(operands.begin() + 1, operands.end(), [&](uint32_t member) { return contains(member); })) {
          types_.insert(operands[0]);
        }
        break;
      case spv::Op::OpTypePointer:
        if (contains(operands.at(2))) pointees_[operands[0]] = operands[2];
        break;
      default: break;
    }
  }

  bool contains(uint32_t type) const { return types_.contains(type); }
  // Zero unless the type is such a pointer.
  uint32_t pointee(uint32_t type) const { return pointees_.contains(type) ? pointees_.at(type) : 0; }

 private:
  std::set<uint32_t> types_;
  std::map<uint32_t, uint32_t> pointees_;
};

// A built-in output such as the sample mask means something else when written than when left alone.
bool starts_undefined(const Instruction& variable, const std::set<uint32_t>& located) {
  constexpr size_t kOperandsWithoutInitializer = 3;
  if (variable.opcode != spv::Op::OpVariable || variable.operands.size() != kOperandsWithoutInitializer) return false;
  const spv::StorageClass storage{variable.operands[2]};
  return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private ||
         (storage == spv::StorageClass::Output && located.contains(variable.operands[1]));
}

std::set<uint32_t> decorated_with(const std::vector<Instruction>& instructions, spv::Decoration decoration) {
  std::set<uint32_t> targets;
  for (const auto& [opcode, operands] : instructions) {
    if (opcode == spv::Op::OpDecorate && spv::Decoration{operands.at(1)} == decoration) targets.insert(operands[0]);
  }
  return targets;
}

// FMin, FMax and FClamp may give anything for a NaN. Their twins give the other operand.
void define_extremes(std::vector<Instruction>& instructions) {
  constexpr std::string_view kGlsl = "GLSL.std.450";
  std::set<uint32_t> glsl_sets;
  for (auto& [opcode, operands] : instructions) {
    if (opcode == spv::Op::OpExtInstImport && operands.size() > 1) {
      const std::string_view name(reinterpret_cast<const char*>(&operands[1]), (operands.size() - 1) * 4);
      if (name.starts_with(kGlsl)) glsl_sets.insert(operands[0]);
    }
    if (opcode != spv::Op::OpExtInst || !glsl_sets.contains(operands.at(2))) continue;
    uint32_t& function = operands.at(3);
    if (function == GLSLstd450FMin) function = GLSLstd450NMin;
    if (function == GLSLstd450FMax) function = GLSLstd450NMax;
    if (function == GLSLstd450FClamp) function = GLSLstd450NClamp;
  }
}

}  // namespace

void define_values(std::vector<uint32_t>& code) {
  keep_indexes_in_bounds(code);
  std::vector<Instruction> instructions = parse(code);
  define_extremes(instructions);
  const std::set<uint32_t> located = decorated_with(instructions, spv::Decoration::Location);
  code.resize(kHeaderWords);
  // New constants join the declarations, so the functions are kept apart until the end.
  std::vector<uint32_t> functions;
  NullableTypes nullable;
  for (Instruction& instruction : instructions) {
    std::vector<uint32_t>& operands = instruction.operands;
    nullable.note(instruction);
    if (instruction.opcode == spv::Op::OpUndef && nullable.contains(operands.at(0))) {
      append(code, {spv::Op::OpConstantNull, operands});
      continue;
    }
    if (starts_undefined(instruction, located) && nullable.pointee(operands[0]) != 0) {
      operands.push_back(code[kBoundWord]++);
      append(code, {spv::Op::OpConstantNull, {nullable.pointee(operands[0]), operands.back()}});
    }
    append(functions.empty() && instruction.opcode != spv::Op::OpFunction ? code : functions, instruction);
  }
  code.insert(code.end(), functions.begin(), functions.end());
}

void define_values_and_forbid_contraction(std::vector<uint32_t>& code) {
  define_values(code);
  const std::vector<Instruction> instructions = parse(code);
  const std::set<uint32_t> marked = decorated_with(instructions, spv::Decoration::NoContraction);
  code.resize(kHeaderWords);
  const auto types =
      std::find_if(instructions.begin(), instructions.end(), [](const auto& each) { return is_type(each.opcode); });
  for (const Instruction& instruction : std::span(instructions.begin(), types)) append(code, instruction);
  for (const auto& [opcode, operands] : instructions) {
    if (!can_contract(opcode) || marked.contains(operands.at(1))) continue;
    append(code, {spv::Op::OpDecorate, {operands[1], static_cast<uint32_t>(spv::Decoration::NoContraction)}});
  }
  for (const Instruction& instruction : std::span(types, instructions.end())) append(code, instruction);
}

}  // namespace vkgraft::tools::verify
