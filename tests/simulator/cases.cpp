#include "tests/simulator/cases.h"

#include <bit>
#include <cstring>

#include "compiler/isa/encode.h"
#include "compiler/isa/print.h"
#include "simulator/wave/lane_loops.h"

namespace vkgraft::test {
namespace {

constexpr size_t kCasesPerProgram = 150;
constexpr const char* kWait = "s_waitcnt_depctr 0; s_waitcnt 0; s_waitcnt_vscnt null, 0;";

std::string moves(const char* start, unsigned first, const Words& values) {
  std::string code;
  for (const uint32_t value : values)
    code.append(start).append(std::to_string(first++) + ", ").append(std::to_string(value) + ";");
  return code;
}

}  // namespace

Results results_of(const Words& words) {
  Results results;
  results.fill(kUntouched);
  std::ranges::copy(words, results.begin());
  return results;
}

std::string encoded(const isa::Instruction& instruction, isa::Generation generation) {
  uint32_t words[isa::kMaxInstructionWords];
  std::string code = kWait;
  for (const uint32_t word : std::span(words, isa::encode(instruction, words, generation))) {
    code.append(".long ").append(std::to_string(word)).append(";");
  }
  return code + kWait;
}

std::string set_vgprs(unsigned first, const Words& values) { return moves("v_mov_b32 v", first, values); }
std::string set_sgprs(unsigned first, const Words& values) { return moves("s_mov_b32 s", first, values); }

uint32_t float_bits(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }
uint32_t half_bits(double value) { return simulator::float_to_half(static_cast<float>(value)); }

Words paired_halves(const Words& halves) {
  Words words((halves.size() + 1) / 2);
  for (size_t i = 0; i < halves.size(); ++i) words[i / 2] |= (halves[i] & 0xffff) << i % 2 * 16;
  return words;
}

bool has_word(isa::Opcode opcode, const std::string& word) {
  return ("_" + std::string(isa::name(opcode)) + "_").find("_" + word + "_") != std::string::npos;
}

std::vector<isa::Opcode> OpcodeCases::opcodes() const {
  std::vector<isa::Opcode> all;
  for (size_t i = 1; i < isa::kOpcodeCount; ++i) {
    if (isa::info(static_cast<isa::Opcode>(i)).exists_on(generation)) all.push_back(static_cast<isa::Opcode>(i));
  }
  return all;
}

std::vector<Results> OpcodeCases::run(const std::vector<std::string>& programs, uint32_t wave_size) {
  const std::string before = "s_mov_b32 exec_lo, 15;" + set_vgprs(kResult, Words(Results().size(), kUntouched));
  const std::string after = std::string(kWait) + R"(s_mov_b32 exec_lo, 1
    buffer_store_dwordx4 v[16:19], off, s[4:7], s9; buffer_store_dwordx2 v[20:21], off, s[4:7], s9 offset:16
    s_add_u32 s9, s9, 24;)" +
                            kWait;
  std::vector<Results> results(programs.size());
  for (size_t first = 0; first < programs.size(); first += kCasesPerProgram) {
    const size_t count = std::min(kCasesPerProgram, programs.size() - first);
    std::string code = "s_mov_b64 exec, 0; s_mov_b32 s9, 0;";
    for (size_t i = 0; i < count; ++i) code.append(before).append(programs[first + i]).append(after);
    EXPECT_EQ(bench.run(code, {.wave_size = wave_size, .invocations = 4, .vgprs = 64}), "");
    std::memcpy(&results[first], bench.data.data(), count * sizeof(Results));
  }
  return results;
}

void OpcodeCases::add(const std::string& setup, const isa::Instruction& instruction, const Words& expected,
                      const std::string& after) {
  names_.push_back(isa::to_string(instruction, generation));
  programs_.push_back(setup + encoded(instruction, generation) + after);
  expected_.push_back(results_of(expected));
}

void OpcodeCases::expect_all() {
  constexpr unsigned kFailuresShown = 10;
  ASSERT_FALSE(programs_.empty());
  const std::vector<Results> found = run(programs_);
  unsigned failures = 0;
  for (size_t i = 0; i < found.size() && failures < kFailuresShown; ++i) {
    failures += found[i] != expected_[i] ? 1 : 0;
    EXPECT_EQ(found[i], expected_[i]) << "case " << i << ": " << names_[i];
  }
  names_.clear();
  programs_.clear();
  expected_.clear();
}

}  // namespace vkgraft::test
