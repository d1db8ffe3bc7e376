// Every untyped load, store and atomic of the instruction table, against a model that reads only its mnemonic.
// The compiler makes many that ACO's code in the other tests never executes.

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstring>

#include "compiler/isa/print.h"
#include "tests/simulator/cases.h"

namespace vkgraft::test {
namespace {

using isa::Format;
using isa::Opcode;
using Quad = std::array<uint32_t, 4>;

// One lane runs each case. These VGPRs hold the address, the data, the result, and memory before and after.
constexpr unsigned kAddress = 1, kData = 4, kLoaded = 8, kMemory = 12;
constexpr uint32_t kOutputBytes = 2 * sizeof(Quad);
constexpr uint32_t kBufferAddress = Bench::kBufferBytes - sizeof(Quad);

struct State {
  Quad memory, data, result;
};

// The sign bits differ in every width. In the last case memory equals the first operand, and in the one before it
// the second, of 32 bits and then of 64.
constexpr Quad kOld = {0x40108185, 0x40208283, 0x33333333, 0x44444444};
constexpr Quad kUntouchedQuad = {0xaaaa5555, 0xbbbb6666, 0xcccc7777, 0xdddd8888};
constexpr State kCases[] = {
    {kOld, {0xc0017e02, 0xc0304050, 0x50607080, 0x10203040}, kUntouchedQuad},
    {{0xc0007f01, 0xc0100000, 1, 2}, {0x40800000, 0x40300000, 3, 4}, kUntouchedQuad},
    {kOld, {0x3f800000, kOld[0], kOld[0], kOld[1]}, kUntouchedQuad},
    {kOld, {kOld[0], kOld[1], 0x3f800000, 0x3ff00000}, kUntouchedQuad},
};

class Mnemonic {
 public:
  explicit Mnemonic(Opcode opcode) : row_(isa::info(opcode)), words_(std::string(isa::name(opcode)) + "_") {}

  bool is_modelled() const {
    return row_.has(isa::kLoad | isa::kStore | isa::kAtomic) && !row_.has(isa::kTwoOffsets | isa::kReadsM0) &&
           !has("format");
  }

  State apply(State state) const {
    if (row_.has(isa::kAtomic))
      return has("x2") || has_part("64") ? atomic<uint64_t, double>(state) : atomic<uint32_t, float>(state);
    return row_.has(isa::kLoad) ? load(state) : store(state);
  }

 private:
  bool has(const std::string& word) const { return has_part("_" + word + "_"); }
  bool has_part(const std::string& part) const { return words_.find(part) != std::string::npos; }

  size_t bytes() const {
    if (has_part("byte") || has("u8") || has("i8") || has("b8")) return 1;
    if (has_part("short") || has("u16") || has("i16") || has("b16")) return 2;
    return has("dwordx4") || has("b128")  ? 16
           : has("dwordx3") || has("b96") ? 12
           : has("dwordx2") || has("b64") ? 8
                                          : 4;
  }

  State load(State state) const {
    const bool is_signed = has("sbyte") || has("sshort") || has("i8") || has("i16");
    if (bytes() >= 4) {
      std::memcpy(state.result.data(), state.memory.data(), bytes());
      return state;
    }
    const size_t shift = 32 - 8 * bytes();
    const uint32_t top = state.memory[0] << shift;
    const uint32_t value = is_signed ? static_cast<int32_t>(top) >> shift : top >> shift;
    uint32_t& result = state.result[0];
    result = !has("d16") ? value
             : has("hi") ? value << 16 | (result & 0xffff)
                         : (result & 0xffff0000) | (value & 0xffff);
    return state;
  }

  State store(State state) const {
    Quad data = state.data;
    if (has("hi")) data[0] >>= 16;
    std::memcpy(state.memory.data(), data.data(), bytes());
    return state;
  }

  // LDS compares with its first operand; the others compare with their second.
  template <typename Bits, typename Float>
  Bits combine(Bits old, Bits a, Bits b) const {
    using Signed = std::make_signed_t<Bits>;
    const auto real = [](Bits bits) { return std::bit_cast<Float>(bits); };
    const bool is_float = has("f32") || has("f64") || has("fmin") || has("fmax");
    const bool is_signed = has("i32") || has("i64") || has("smin") || has("smax");
    const bool a_is_less = is_float    ? real(a) < real(old)
                           : is_signed ? static_cast<Signed>(a) < static_cast<Signed>(old)
                                       : a < old;
    if (has_part("min_")) return a_is_less ? a : old;
    if (has_part("max_")) return a_is_less ? old : a;
    if (has("add")) return is_float ? std::bit_cast<Bits>(real(old) + real(a)) : old + a;
    if (has("sub")) return old - a;
    if (has("rsub")) return a - old;
    if (has("csub")) return old < a ? 0 : old - a;
    if (has("inc")) return old >= a ? 0 : old + 1;
    if (has("dec")) return old == 0 || old > a ? a : old - 1;
    if (has("and")) return old & a;
    if (has("or")) return old | a;
    if (has("xor")) return old ^ a;
    if (has("mskor")) return (old & ~a) | b;
    if (has("cmpst")) return old == a ? b : old;
    if (has_part("cmpswap")) return old == b ? a : old;
    EXPECT_TRUE(has("swap") || has("wrxchg")) << words_;
    return a;
  }

  template <typename Bits, typename Float>
  State atomic(State state) const {
    Bits old, operands[2];
    std::memcpy(&old, state.memory.data(), sizeof old);
    std::memcpy(operands, state.data.data(), sizeof operands);
    const Bits next = combine<Bits, Float>(old, operands[0], operands[1]);
    std::memcpy(state.memory.data(), &next, sizeof next);
    if (row_.tied_source != isa::kNotTied) state.result = state.data;
    if (row_.definition_count != 0) std::memcpy(state.result.data(), &old, sizeof old);
    return state;
  }

  const isa::OpcodeInfo& row_;
  std::string words_;
};

// The opcode with its data from `data`, and its result to `result`. A buffer atomic has both in `result`.
std::string access(Opcode opcode, unsigned data, unsigned result, isa::Generation generation) {
  const isa::OpcodeInfo& row = isa::info(opcode);
  isa::Instruction in =
      isa::make(opcode, {}, {}, {.glc = row.format != Format::ds, .offen = row.format == Format::mubuf});
  if (row.definition_count != 0) in.add_definition(isa::vgpr(result, isa::dwords(row.definitions[0].type, 64)));
  for (unsigned i = 0; i < row.source_count; ++i) {
    const isa::OperandInfo source = row.sources[i];
    const unsigned size = isa::dwords(source.type, 64);
    if (source.bank == isa::Bank::scalar) {
      const isa::Operand base = row.format == Format::global ? isa::sgpr(2, 2) : isa::kOff;
      in.add_source(size == 0 ? base : size == 4 ? isa::sgpr(4, 4) : isa::inline_integer(0));
    } else if (size == 0 || (row.format == Format::ds && i == 0)) {
      in.add_source(isa::vgpr(kAddress));
    } else {
      in.add_source(isa::vgpr(i == row.tied_source ? result : data, size));
      data += size;
    }
  }
  return isa::to_string(in, generation) + "; s_waitcnt 0; s_waitcnt_vscnt null, 0;";
}

std::string set_quad(unsigned first, const Quad& values) { return set_vgprs(first, {values.begin(), values.end()}); }

std::string output(unsigned first, size_t offset) {
  return "s_movk_i32 s9, " + std::to_string(offset) + "; buffer_store_dwordx4 v[" + std::to_string(first) + ":" +
         std::to_string(first + 3) + "], off, s[4:7], s9;";
}

// `store` and `load` reach the same memory as the format does.
void expect_format(const char* chip, Format format, Opcode store, Opcode load, uint32_t address) {
  Bench bench(chip);
  const isa::Generation generation = bench.gpu.generation();
  std::string program = "s_mov_b64 exec, 1; v_mov_b32 v1, " + std::to_string(address) + ";";
  if (generation == isa::Generation::gfx10_3) {
    program +=
        "s_add_u32 s0, s0, s8; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s0; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s1;";
  }
  std::vector<std::pair<Opcode, State>> expected;
  for (size_t index = 1; index < isa::kOpcodeCount; ++index) {
    const auto opcode = static_cast<Opcode>(index);
    const isa::OpcodeInfo& row = isa::info(opcode);
    if (row.format != format || !row.exists_on(generation) || row.has(isa::kSideEffect) ||
        !Mnemonic(opcode).is_modelled())
      continue;
    const bool data_is_result = row.has(isa::kAtomic) && row.tied_source != isa::kNotTied;
    for (const State& state : kCases) {
      const size_t offset = expected.size() * kOutputBytes;
      program += set_quad(kMemory, state.memory) + set_quad(kData, state.data) +
                 set_quad(kLoaded, data_is_result ? state.data : state.result) + access(store, kMemory, 0, generation) +
                 access(opcode, kData, kLoaded, generation) + access(load, 0, kMemory, generation) +
                 output(kLoaded, offset) + output(kMemory, offset + sizeof(Quad));
      expected.emplace_back(opcode, Mnemonic(opcode).apply(state));
    }
  }
  ASSERT_FALSE(expected.empty());
  ASSERT_EQ(bench.run(program, {.scratch_bytes_per_wave = 1024}), "");
  for (size_t i = 0; i < expected.size(); ++i) {
    Quad actual[2];
    std::memcpy(actual, &bench.data[i * kOutputBytes / 4], sizeof actual);
    const auto& [opcode, state] = expected[i];
    EXPECT_EQ(actual[0], state.result) << isa::name(opcode) << ", case " << i % std::size(kCases);
    EXPECT_EQ(actual[1], state.memory) << isa::name(opcode) << ", case " << i % std::size(kCases);
  }
}

class MemoryOpcodes : public testing::TestWithParam<const char*> {};

TEST_P(MemoryOpcodes, Lds) { expect_format(GetParam(), Format::ds, Opcode::ds_write_b128, Opcode::ds_read_b128, 16); }
TEST_P(MemoryOpcodes, Buffer) {
  expect_format(GetParam(), Format::mubuf, Opcode::buffer_store_dwordx4, Opcode::buffer_load_dwordx4, kBufferAddress);
}
TEST_P(MemoryOpcodes, Global) {
  expect_format(GetParam(), Format::global, Opcode::buffer_store_dwordx4, Opcode::buffer_load_dwordx4, kBufferAddress);
}
TEST_P(MemoryOpcodes, Scratch) {
  expect_format(GetParam(), Format::scratch, Opcode::scratch_store_dwordx4, Opcode::scratch_load_dwordx4, 0);
}

ON_EACH_GENERATION(MemoryOpcodes);

}  // namespace
}  // namespace vkgraft::test
