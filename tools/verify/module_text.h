#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <vector>

#include "tools/reflect/validate.h"

// A module as a list of instructions, for editing. Its framing must be sound.
namespace vkgraft::tools::verify {

inline constexpr size_t kBoundWord = 3;

struct Instruction {
  spv::Op opcode;
  std::vector<uint32_t> operands;
};

inline bool is_type(spv::Op opcode) { return opcode >= spv::Op::OpTypeVoid && opcode <= spv::Op::OpTypeForwardPointer; }

inline std::vector<Instruction> parse(std::span<const uint32_t> code) {
  std::vector<Instruction> instructions;
  for (size_t at = kHeaderWords; at < code.size(); at += code[at] >> spv::WordCountShift) {
    const auto words = code.subspan(at, code[at] >> spv::WordCountShift);
    instructions.push_back({spv::Op{words.front() & spv::OpCodeMask}, {words.begin() + 1, words.end()}});
  }
  return instructions;
}

inline void append(std::vector<uint32_t>& code, const Instruction& instruction) {
  code.push_back((instruction.operands.size() + 1) << spv::WordCountShift | static_cast<uint32_t>(instruction.opcode));
  code.insert(code.end(), instruction.operands.begin(), instruction.operands.end());
}

}  // namespace vkgraft::tools::verify
