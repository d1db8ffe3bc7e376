#include "tools/reflect/specialise.h"

#include <map>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <utility>

#include "store/hash.h"
#include "tools/reflect/validate.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

std::map<uint64_t, uint64_t> parse_values(std::string_view text) {
  std::map<uint64_t, uint64_t> values;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() == 2)
      values[store::from_hex(words[0]).value_or(UINT64_MAX)] = store::from_hex(words[1]).value_or(0);
  }
  return values;
}

// Decorations and types precede the constants, so one pass does it.
class Specialiser {
 public:
  explicit Specialiser(std::string_view values) : by_id_(parse_values(values)) {}

  void visit(std::span<uint32_t> words) {
    constexpr uint32_t kWordBits = 32;
    const auto opcode = static_cast<spv::Op>(words[0] & spv::OpCodeMask);
    if (words.size() < 3) return;
    const bool has_literal = words.size() > 3;
    if (opcode == spv::Op::OpDecorate && has_literal && words[2] == spv::DecorationSpecId &&
        by_id_.contains(words[3])) {
      by_result_[words[1]] = by_id_[words[3]];
    }
    if (opcode == spv::Op::OpTypeInt && has_literal && words[2] > 0 && words[2] < kWordBits && words[3] != 0) {
      sign_bits_[words[1]] = uint64_t{1} << (words[2] - 1);
    }
    if (!by_result_.contains(words[2])) return;
    uint64_t value = by_result_[words[2]];
    if (opcode == spv::Op::OpSpecConstantTrue || opcode == spv::Op::OpSpecConstantFalse) {
      words[0] += static_cast<uint32_t>(value ? spv::Op::OpSpecConstantTrue : spv::Op::OpSpecConstantFalse) -
                  static_cast<uint32_t>(opcode);
    } else if (opcode == spv::Op::OpSpecConstant) {
      // A narrow signed literal fills its word with its sign.
      value = (value ^ sign_bits_[words[1]]) - sign_bits_[words[1]];
      for (uint32_t& word : words.subspan(3)) word = static_cast<uint32_t>(std::exchange(value, value >> kWordBits));
    }
  }

 private:
  std::map<uint64_t, uint64_t> by_id_;
  std::map<uint32_t, uint64_t> by_result_;
  std::map<uint32_t, uint64_t> sign_bits_;  // By type.
};

}  // namespace

std::string specialise(std::string_view spirv, std::string_view values) {
  std::vector<uint32_t> words = to_words(spirv);
  if (values.empty() || !check_spirv_framing(words).empty()) return std::string(spirv);
  Specialiser specialiser(values);
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    specialiser.visit(std::span(words).subspan(at, words[at] >> spv::WordCountShift));
  }
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

}  // namespace vkgraft::tools
