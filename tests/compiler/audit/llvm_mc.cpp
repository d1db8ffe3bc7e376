#include "tests/compiler/audit/llvm_mc.h"

#include <set>
#include <sstream>

#include "compiler/isa/decode.h"
#include "compiler/isa/print.h"
#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

// Follows each instruction, so that one which LLVM rejects leaves an empty entry.
constexpr const char* kMarkerText = "s_sleep 0x7777";
constexpr const char* kMarkerBytes = "0x77,0x77,0x8e,0xbf";

std::vector<std::string> run_llvm_mc(const char* mode, const std::string& input, unsigned wave_size) {
  const ProcessResult result = run_process(
      {"llvm-mc-19", mode, "-triple=amdgcn", "-mcpu=gfx1030", "-mattr=+wavefrontsize" + std::to_string(wave_size)},
      {.input = input});
  std::vector<std::string> entries(1);
  std::istringstream lines(result.out);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    if (line == kMarkerText) {
      entries.emplace_back();
    } else if (line != ".text") {
      entries.back() += line.substr(0, line.find_last_not_of(' ') + 1);
    }
  }
  entries.pop_back();
  return entries;
}

std::string byte_list(std::span<const uint32_t> words) {
  std::string text;
  for (const std::byte byte : std::as_bytes(words))
    text += (text.empty() ? "" : ",") + std::to_string(static_cast<int>(byte));
  return text;
}

}  // namespace

std::vector<std::string> differences_from_llvm(std::span<const uint32_t> code, unsigned wave_size) {
  std::set<std::vector<uint32_t>> seen;
  std::vector<std::string> texts;
  std::string source;
  std::string bytes;
  for (const isa::Decoded& decoded : isa::decode_all(code, wave_size)) {
    const auto words = code.subspan(decoded.offset, std::min<size_t>(decoded.words, code.size() - decoded.offset));
    if (!seen.emplace(words.begin(), words.end()).second) continue;
    isa::Instruction instruction = decoded.instruction;
    // LLVM takes every source of v_fma_mix* for a half, and shows only that much of a literal.
    if (isa::is_mixed_precision(instruction.opcode)) instruction.literal &= UINT16_MAX;
    texts.push_back(isa::to_string(instruction));
    source += texts.back() + "\n" + kMarkerText + "\n";
    bytes += "[" + byte_list(words) + "]\n" + kMarkerBytes + "\n";
  }
  const std::vector<std::string> ours = run_llvm_mc("--assemble", source, wave_size);
  const std::vector<std::string> theirs = run_llvm_mc("--disassemble", bytes, wave_size);
  if (ours.size() != texts.size() || theirs.size() != texts.size()) return {"llvm-mc-19 did not run to its end"};

  std::vector<std::string> differences;
  for (size_t i = 0; i < texts.size(); ++i) {
    if (ours[i].empty() || ours[i] != theirs[i]) {
      differences.push_back("we read '" + texts[i] + "'" + (ours[i].empty() ? " (rejected)" : "") + ", LLVM '" +
                            theirs[i] + "'");
    }
  }
  return differences;
}

}  // namespace vkgraft::test
