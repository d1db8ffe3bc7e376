#include "tools/reflect/validate.h"

#include <fmt/core.h>
#include <spirv-tools/libspirv.h>

#include <memory>
#include <spirv/unified1/spirv.hpp>

namespace vkgraft::tools {
namespace {

// The validator rejects a source language that is newer than itself, such as Slang. It means nothing for the code.
std::vector<uint32_t> without_source_language(std::span<const uint32_t> framed) {
  std::vector<uint32_t> code(framed.begin(), framed.end());
  for (size_t at = kHeaderWords; at < code.size(); at += code[at] >> spv::WordCountShift) {
    const bool has_operand = code[at] >> spv::WordCountShift > 1;
    if ((code[at] & spv::OpCodeMask) == spv::OpSource && has_operand) code[at + 1] = spv::SourceLanguageUnknown;
  }
  return code;
}

}  // namespace

std::vector<uint32_t> to_words(std::string_view bytes) {
  constexpr std::string_view kSwappedMagic = "\x07\x23\x02\x03";
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
  if (bytes.starts_with(kSwappedMagic)) {
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  }
  return words;
}

std::string check_spirv_framing(std::span<const uint32_t> code) {
  if (code.empty() || code.front() != spv::MagicNumber) return "it does not begin with SPIR-V's magic number";
  bool has_function = false;
  bool in_function = false;
  for (size_t at = kHeaderWords, length = 0; at < code.size(); at += length) {
    length = code[at] >> spv::WordCountShift;
    if (length == 0) return fmt::format("the instruction at word {} has length zero", at);
    if (length > code.size() - at) return fmt::format("it is truncated in the instruction at word {}", at);
    const auto opcode = static_cast<spv::Op>(code[at] & spv::OpCodeMask);
    if (opcode == spv::Op::OpFunction) has_function = in_function = true;
    if (opcode == spv::Op::OpFunctionEnd) in_function = false;
  }
  if (in_function) return "it is truncated inside a function";
  return has_function ? "" : "it ends before its first function";
}

std::string validate_spirv(std::span<const uint32_t> code) {
  if (std::string fault = check_spirv_framing(code); !fault.empty()) return fault;
  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_VULKAN_1_3),
                                                                      spvContextDestroy);
  const std::unique_ptr<spv_validator_options_t, void (*)(spv_validator_options)> options(spvValidatorOptionsCreate(),
                                                                                          spvValidatorOptionsDestroy);
  // Device features allow these.
  spvValidatorOptionsSetScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetWorkgroupScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetAllowLocalSizeId(options.get(), true);

  const std::vector<uint32_t> checked = without_source_language(code);
  spv_const_binary_t binary{checked.data(), checked.size()};
  spv_diagnostic diagnostic = nullptr;
  if (spvValidateWithOptions(context.get(), options.get(), &binary, &diagnostic) == SPV_SUCCESS) return "";
  std::string fault = diagnostic ? diagnostic->error : "the validator gave no reason";
  spvDiagnosticDestroy(diagnostic);
  fault.erase(fault.find_last_not_of(" \n") + 1);
  return fault;
}

}  // namespace vkgraft::tools
