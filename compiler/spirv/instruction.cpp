#include "compiler/spirv/instruction.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "compiler/ir/unsupported.h"

namespace vkgraft::spirv {
namespace {

template <typename Enum>
[[noreturn]] void unsupported_enumerator(const char* kind, const char* name, Enum value) {
  if (std::string_view(name) == "Unknown") unsupported(kind, static_cast<uint32_t>(value));
  unsupported(kind, name);
}

}  // namespace

void invalid(const char* cause) { throw ir::InvalidInput(cause); }
void invalid(Id id, const char* cause) { throw ir::InvalidInput("%" + std::to_string(id) + " " + cause); }

void unsupported(const char* what) { throw ir::Unsupported(what); }
void unsupported(const char* kind, uint32_t number) { unsupported(kind, std::to_string(number)); }

void unsupported(const char* kind, std::string_view name) {
  constexpr size_t kLongestName = 80;
  std::string shown(name.substr(0, kLongestName));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  throw ir::Unsupported("SPIR-V " + std::string(kind) + " " + shown);
}

void unsupported(spv::Op opcode) { unsupported_enumerator("instruction", spv::OpToString(opcode), opcode); }
void unsupported(spv::Capability capability) {
  unsupported_enumerator("capability", spv::CapabilityToString(capability), capability);
}
void unsupported(spv::Decoration decoration) {
  unsupported_enumerator("decoration", spv::DecorationToString(decoration), decoration);
}
void unsupported(spv::BuiltIn builtin) { unsupported_enumerator("built-in", spv::BuiltInToString(builtin), builtin); }
void unsupported(spv::ExecutionMode mode) {
  unsupported_enumerator("execution mode", spv::ExecutionModeToString(mode), mode);
}
void unsupported(spv::StorageClass storage) {
  unsupported_enumerator("storage class", spv::StorageClassToString(storage), storage);
}

const char* name_of(spv::Op opcode) { return spv::OpToString(opcode); }

bool has_result_and_type(spv::Op opcode) {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(opcode, &has_result, &has_type);
  return has_result && has_type;
}

std::string_view Instruction::string(uint32_t position) const {
  require(position < size_, "a string is missing");
  const auto* text = reinterpret_cast<const char*>(words_ + position);
  const size_t room = (size_ - position) * sizeof(uint32_t);
  const size_t length = strnlen(text, room);
  require(length < room, "a string has no end");
  return {text, length};
}

}  // namespace vkgraft::spirv
