#include "tests/compiler/audit/llvm_mc.h"

#include <set>
#include <sstream>

#include "compiler/isa/decode.h"
#include "compiler/isa/encode.h"
#include "compiler/isa/print.h"
#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

// Follows each instruction, so that one which LLVM rejects leaves an empty entry.
constexpr const char* kMarkerText = "s_sleep 0x7777";

std::vector<std::string> run_llvm_mc(const char* mode, const std::string& input, unsigned wave_size,
                                     isa::Generation generation) {
  const ProcessResult result = run_process(
      {"llvm-mc-19", mode, "-triple=amdgcn", generation == isa::Generation::gfx11 ? "-mcpu=gfx1100" : "-mcpu=gfx1030",
       "-mattr=+wavefrontsize" + std::to_string(wave_size)},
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

// The nearest instruction that LLVM 19 knows. It can select halves only where GFX10 could, and lacks the 16-bit moves.
isa::Instruction nearest_known(isa::Instruction instruction, isa::Generation generation) {
  using isa::Opcode;
  const isa::OpcodeInfo& row = instruction.info();
  if (generation != isa::Generation::gfx11 || row.has(isa::kOpsel) || row.format == isa::Format::vinterp)
    return instruction;
  instruction.modifiers.opsel &= ~row.half_operands;
  if (instruction.opcode == Opcode::v_mov_b16) instruction.opcode = Opcode::v_not_b16;
  if (instruction.opcode == Opcode::v_swap_b16) instruction.opcode = Opcode::v_swap_b32;
  return instruction;
}

}  // namespace

std::vector<std::string> differences_from_llvm(std::span<const uint32_t> code, unsigned wave_size,
                                               isa::Generation generation) {
  const std::string marker_bytes = generation == isa::Generation::gfx11 ? "0x77,0x77,0x83,0xbf" : "0x77,0x77,0x8e,0xbf";
  std::set<std::vector<uint32_t>> seen;
  std::vector<std::string> texts;
  std::string source;
  std::string bytes;
  for (const isa::Decoded& decoded : isa::decode_all(code, wave_size, generation)) {
    auto words = code.subspan(decoded.offset, std::min<size_t>(decoded.words, code.size() - decoded.offset));
    if (!seen.emplace(words.begin(), words.end()).second) continue;
    isa::Instruction instruction = nearest_known(decoded.instruction, generation);
    uint32_t known_words[isa::kMaxInstructionWords];
    if (instruction != decoded.instruction) words = {known_words, isa::encode(instruction, known_words, generation)};
    // LLVM takes every source of v_fma_mix* for a half, and shows only that much of a literal.
    if (isa::is_mixed_precision(instruction.opcode)) instruction.literal &= UINT16_MAX;
    texts.push_back(isa::to_string(instruction, generation));
    source += texts.back() + "\n" + kMarkerText + "\n";
    bytes += "[" + byte_list(words) + "]\n" + marker_bytes + "\n";
  }
  const std::vector<std::string> ours = run_llvm_mc("--assemble", source, wave_size, generation);
  const std::vector<std::string> theirs = run_llvm_mc("--disassemble", bytes, wave_size, generation);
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
