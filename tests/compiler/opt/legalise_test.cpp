// Each expansion must give what the operation itself gives, on the operands where that is hardest.

#include "compiler/opt/legalise.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "compiler/ir/parse.h"
#include "compiler/ir/print.h"
#include "compiler/ir/validate.h"
#include "tests/compiler/opt/interpreter.h"

namespace vkgraft::test {
namespace {

using Operands = std::vector<std::vector<uint64_t>>;

// `body` makes %r from %x and %y, which are of `type`.
ir::Function function_of(const std::string& type, const std::string& body) {
  return ir::parse("%d = dwords4 argument\n%x = " + type + " load %d, _ [alignment=8]\n%y = " + type +
                   " load %d, _ [offset=8 alignment=8]\n" + body + "\nstore %d, _, %r [offset=16 alignment=8]");
}

void expect_same_results(const ir::Function& original, const Operands& operands) {
  ir::Function legal = original;
  opt::legalise(legal, {});
  ir::validate(legal);
  for (const std::vector<uint64_t>& pair : operands) {
    std::vector<uint8_t> buffer(32);
    std::memcpy(buffer.data(), pair.data(), 16);
    ASSERT_EQ(interpret(legal, {0}, buffer).buffer, interpret(original, {0}, buffer).buffer)
        << std::hex << pair[0] << ", " << pair[1] << " in\n"
        << ir::print(original);
  }
}

// Numbers around the powers of two and their negatives, and dividends around multiples. No divisor is zero.
Operands hard_integers(unsigned bits) {
  std::mt19937_64 random(bits);
  const auto pick = [&] {
    const uint64_t number =
        random() % 2 == 0 ? (uint64_t{1} << random() % bits) + random() % 3 - 1 : random() >> random() % 64;
    return (random() % 3 == 0 ? 0 - number : number) & (UINT64_MAX >> (64 - bits));
  };
  Operands operands;
  while (operands.size() < 200) {
    const uint64_t y = pick();
    if (y != 0) operands.push_back({random() % 3 == 0 ? y * pick() - random() % 2 : pick(), y});
  }
  return operands;
}

TEST(Legalise, IntegersOfEveryWidth) {
  for (const unsigned bits : {8, 16, 32, 64}) {
    const std::string type = "b" + std::to_string(bits);
    const Operands operands = hard_integers(bits);
    for (const char* op : {"udiv", "urem", "sdiv", "srem", "smod", "imul", "umul_high", "imul_high", "imin", "imax",
                           "umin", "umax", "uadd_sat", "usub_sat", "iadd_sat"}) {
      // The difference leaves other bits above a byte.
      std::string body = "%s = ";
      body.append(type).append(" isub %x, %y\n%r = ").append(type).append(" ").append(op).append(" %s, %y");
      expect_same_results(function_of(type, body), operands);
    }
    for (const std::string& rest :
         {type + " iabs %x", type + " bit_reverse %x", type + " ashr %x, b32:11", std::string("b32 find_umsb %x"),
          std::string("b32 find_smsb %x"), std::string("b32 bit_count %x"), std::string("b32 i2f %x"),
          std::string("b32 u2f %x"), std::string("b64 i2f %x"), std::string("b64 u2f %x")}) {
      expect_same_results(function_of(type, "%r = " + rest), operands);
    }
  }
}

TEST(Legalise, ALongIntegerIsRoundedToAFloatOnce) {
  const uint64_t just_above_a_tie = (uint64_t{1} << 62) + (uint64_t{1} << 38) + 1;
  for (const char* op : {"i2f", "u2f"}) {
    expect_same_results(function_of("b64", std::string("%r = b32 ") + op + " %x"),
                        {{just_above_a_tie, 0}, {0 - just_above_a_tie, 0}});
  }
}

TEST(Legalise, BytesThroughPhis) {
  expect_same_results(function_of("b8", R"(%c = b1 ilt %x, %y
                                           if_begin %c
                                             %s = b8 imul %x, %y
                                           if_else %s
                                           if_end b8:0xf3
                                           %p = b8 phi
                                           %r = b64 sext %p)"),
                      hard_integers(8));
}

TEST(Legalise, UnalignedAccessesAreSplit) {
  ir::Function function =
      function_of("b64", "%r = b64 load %d, _ [offset=3 alignment=1]\nstore %d, _, %r [offset=22 alignment=2]");
  opt::legalise(function, {});
  std::vector<uint8_t> buffer(32);
  std::iota(buffer.begin(), buffer.end(), 0xa0);
  std::vector<uint8_t> expected = buffer;
  for (const size_t offset : {22, 16}) std::memcpy(&expected[offset], &buffer[3], 8);
  EXPECT_EQ(interpret(function, {0}, buffer).buffer, expected);
}

}  // namespace
}  // namespace vkgraft::test
