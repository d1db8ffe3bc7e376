#pragma once

#include <cstdint>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>

namespace vkgraft::spirv {

using enum spv::Op;
using Id = uint32_t;

// These throw ir::InvalidInput and ir::Unsupported.
[[noreturn, gnu::cold]] void invalid(const char* cause);
[[noreturn, gnu::cold]] void invalid(Id id, const char* cause);
[[noreturn, gnu::cold]] void unsupported(const char* what);
[[noreturn, gnu::cold]] void unsupported(const char* kind, std::string_view name);
[[noreturn, gnu::cold]] void unsupported(const char* kind, uint32_t number);
[[noreturn, gnu::cold]] void unsupported(spv::Op opcode);
[[noreturn, gnu::cold]] void unsupported(spv::Capability capability);
[[noreturn, gnu::cold]] void unsupported(spv::Decoration decoration);
[[noreturn, gnu::cold]] void unsupported(spv::BuiltIn builtin);
[[noreturn, gnu::cold]] void unsupported(spv::ExecutionMode mode);
[[noreturn, gnu::cold]] void unsupported(spv::StorageClass storage);

inline void require(bool holds, const char* cause) {
  if (!holds) invalid(cause);
}

const char* name_of(spv::Op opcode);
bool has_result_and_type(spv::Op opcode);

template <typename Mask>
constexpr bool has(Mask mask, Mask bits) {
  return (static_cast<uint32_t>(mask) & static_cast<uint32_t>(bits)) != 0;
}

// A view of one instruction that is known to lie inside the module. Word 0 holds the opcode.
class Instruction {
 public:
  explicit Instruction(const uint32_t* words) : words_(words), size_(words[0] >> spv::WordCountShift) {}

  spv::Op opcode() const { return static_cast<spv::Op>(words_[0] & spv::OpCodeMask); }
  uint32_t size() const { return size_; }
  const uint32_t* begin() const { return words_; }
  const uint32_t* end() const { return words_ + size_; }

  uint32_t operator[](uint32_t position) const {
    require(position < size_, "an operand is missing");
    return words_[position];
  }
  template <typename Enum>
  Enum as(uint32_t position) const {
    return static_cast<Enum>((*this)[position]);
  }
  std::string_view string(uint32_t position) const;

 private:
  const uint32_t* words_;
  uint32_t size_;
};

// The instruction at `position`, which must not run past `end`.
inline Instruction checked_instruction(const uint32_t* position, const uint32_t* end) {
  const Instruction instruction(position);
  require(instruction.size() != 0, "an instruction has no words");
  require(instruction.size() <= end - position, "the module ends inside an instruction");
  return instruction;
}

}  // namespace vkgraft::spirv
