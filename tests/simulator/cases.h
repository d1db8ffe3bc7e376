// Runs many short programs on a Bench, for the tests that go through every opcode of a kind.
#pragma once

#include <gtest/gtest.h>

#include <array>

#include "compiler/isa/instruction.h"
#include "tests/simulator/bench.h"

namespace vkgraft::test {

// A case starts with one quad active, and with kUntouched in the registers from kResult on. Lane 0 is observed.
inline constexpr unsigned kResult = 16;
inline constexpr uint32_t kUntouched = 0x5a5a5a5a;
inline constexpr uint64_t kUnboundPage = 0x900000;
using Results = std::array<uint32_t, 6>;

// The second half of Bench::data is the cases' own.
inline constexpr uint64_t kCaseMemory = Bench::kData + Bench::kBufferBytes;

// With kUntouched behind them.
Results results_of(const Words& words);

// The instruction as a word directive, and a wait for all that it does.
std::string encoded(const isa::Instruction& instruction, isa::Generation generation);
std::string set_vgprs(unsigned first, const Words& values);
std::string set_sgprs(unsigned first, const Words& values);

uint32_t float_bits(double value);
uint32_t half_bits(double value);
Words paired_halves(const Words& halves);

// Whether the mnemonic has this word between underscores, or at an end.
bool has_word(isa::Opcode opcode, const std::string& word);

class OpcodeCases : public testing::TestWithParam<const char*> {
 protected:
  std::vector<isa::Opcode> opcodes() const;
  std::vector<Results> run(const std::vector<std::string>& programs, uint32_t wave_size = 64);

  // `setup` comes before the instruction and `after` behind it.
  void add(const std::string& setup, const isa::Instruction& instruction, const Words& expected,
           const std::string& after = "");
  void expect_all();

  Bench bench{GetParam()};
  isa::Generation generation = bench.gpu.generation();

 private:
  std::vector<std::string> names_, programs_;
  std::vector<Results> expected_;
};

#define ON_EACH_GENERATION(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("navi21", "navi31"), [](const auto& info) { return info.param; })

}  // namespace vkgraft::test
