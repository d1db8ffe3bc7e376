// The result of each ALU opcode and modifier, worked out from AMD's RDNA 2 instruction set reference. This covers
// what ACO's code never executes, and so the comparison with lavapipe cannot.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <set>
#include <sstream>

#include "compiler/isa/instruction.h"
#include "simulator/wave/op.h"
#include "tests/simulator/bench.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

namespace vkgraft::test {
namespace {

using isa::Generation;

// The rows of a .txt file beside this one: "INSTRUCTIONS | a b c -> RESULT [FLAG]".
struct Row {
  std::string text, code;
  std::vector<uint64_t> inputs, outputs;
};

// 1.5f, 1.5h and 1.5d are floats, x:y is a pair of halves with x in the low one, and the rest are integers.
uint64_t parse_value(const std::string& word) {
  if (const size_t colon = word.find(':'); colon != std::string::npos) {
    return (parse_value(word.substr(0, colon)) & 0xffff) | (parse_value(word.substr(colon + 1)) & 0xffff) << 16;
  }
  if (word.starts_with("0x")) return std::stoull(word, nullptr, 16);
  if (word.ends_with('d')) return std::bit_cast<uint64_t>(std::stod(word));
  if (!word.ends_with('f') && !word.ends_with('h')) return std::stoll(word);
  const auto single = std::bit_cast<uint32_t>(std::stof(word));
  if (word.ends_with('f')) return single;
  constexpr uint32_t kExponentBiasDifference = (127 - 15) << 10;
  return (single >> 16 & 0x8000) | ((single << 1) == 0 ? 0 : ((single & 0x7fffffff) >> 13) - kExponentBiasDifference);
}

std::vector<Row> read_rows(const std::string& file) {
  std::vector<Row> rows;
  std::istringstream lines(read_file(source_dir() + "/tests/simulator/" + file));
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    Row& row = rows.emplace_back(Row{line, line.substr(0, line.rfind(" | "))});
    std::istringstream values(line.substr(row.code.size() + 3));
    std::vector<uint64_t>* list = &row.inputs;
    for (std::string word; values >> word;) {
      if (word == "->") {
        list = &row.outputs;
      } else {
        list->push_back(parse_value(word));
      }
    }
  }
  return rows;
}

std::string register_name(char file, unsigned first, unsigned count) {
  return count == 1 ? file + std::to_string(first)
                    : file + ("[" + std::to_string(first) + ":" + std::to_string(first + 1) + "]");
}

isa::Opcode find_opcode(const std::string& name) {
  for (size_t i = 1; i < isa::kOpcodeCount; ++i) {
    if (isa::name(static_cast<isa::Opcode>(i)) == name) return static_cast<isa::Opcode>(i);
  }
  return isa::Opcode::invalid;
}

// A bare opcode, perhaps with modifiers after a '+', gets its operands: sources from registers 10, 12 and 14, the
// result in 16, and masks in vcc. A tied source is the result's register, which starts as the third input.
std::string complete(const std::string& code, Generation generation = Generation::gfx10_3) {
  const std::string name = code.substr(0, code.find(" +"));
  const isa::Opcode opcode = find_opcode(name);
  if (opcode == isa::Opcode::invalid) return code;
  const isa::OpcodeInfo& info = isa::info(opcode);
  std::string operands;
  const auto add = [&](isa::OperandInfo operand, unsigned first) {
    const char file = operand.bank == isa::Bank::scalar ? 's' : 'v';
    operands += operands.empty() ? " " : ", ";
    operands += operand.type == isa::Type::mask ? "vcc" : register_name(file, first, isa::dwords(operand.type, 64));
  };
  for (unsigned i = 0; i < info.definition_count; ++i) add(info.definitions[i], 16);
  for (unsigned i = 0; i < info.source_count; ++i) {
    if (i != info.tied_source) add(info.sources[i], 10 + 2 * i);
  }
  return std::string(isa::mnemonic(opcode, generation)) + operands +
         (name.size() < code.size() ? " " + code.substr(name.size() + 2) : "");
}

// Lane 5 is observed. Its bit in vcc starts as the third input's lowest, and so does scc.
std::string program_for(const Row& row, size_t index, char file, Generation generation) {
  std::ostringstream out;
  out << "s_mov_b64 exec, -1; s_denorm_mode 12; s_round_mode 0;";
  for (unsigned i = 0; i < 8; ++i) {
    const size_t input = std::min(i / 2, 2u);
    const auto word = static_cast<uint32_t>(input < row.inputs.size() ? row.inputs[input] >> (i % 2 * 32) : 0);
    out << "s_mov_b32 s" << 10 + i << ", " << word << "; v_mov_b32 v" << 10 + i << ", s" << 10 + i << ";";
  }
  out << "s_bitcmp1_b32 s14, 0; s_cselect_b64 vcc, -1, 0;" << complete(row.code, generation)
      << "; s_waitcnt 0; s_mov_b64 exec, 32;";
  if (file == 's') out << "s_cselect_b64 vcc, -1, 0; v_mov_b32 v16, s16; v_mov_b32 v17, s17;";
  out << "v_cndmask_b32 v18, 0, 1, vcc; s_movk_i32 s9, " << index * 12
      << "; buffer_store_dwordx3 v[16:18], off, s[4:7], s9\n";
  return out.str();
}

// A lone instruction with a 64-bit result is compared in full, and all else in the low register alone.
void expect_rows(const std::vector<Row>& rows, char file, const char* chip = "navi21") {
  Bench bench(chip);
  std::string program;
  for (size_t i = 0; i < rows.size(); ++i) program += program_for(rows[i], i, file, bench.gpu.generation());
  ASSERT_EQ(bench.run(program, {.vgprs = 24}), "");
  for (size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    const isa::Opcode opcode = find_opcode(row.code.substr(0, row.code.find(' ')));
    const bool wide = row.code.find(';') == std::string::npos && isa::is_64_bit(isa::info(opcode).definitions[0].type);
    const uint64_t result = bench.data[i * 3] | (wide ? uint64_t{bench.data[i * 3 + 1]} << 32 : 0);
    EXPECT_EQ(result, wide ? row.outputs[0] : row.outputs[0] & 0xffffffff)
        << row.text << std::hex << " gives 0x" << result;
    if (row.outputs.size() > 1) {
      EXPECT_EQ(bench.data[i * 3 + 2], row.outputs[1]) << row.text;
    }
  }
}

bool holds(const std::string& relation, double a, double b) {
  if (relation.starts_with('n') && relation != "ne") return !holds(relation == "neq" ? "eq" : relation.substr(1), a, b);
  if (relation == "o" || relation == "u") return std::isunordered(a, b) == (relation == "u");
  const bool unequal = relation == "lg" || relation == "ne";
  return (a < b && (relation[0] == 'l' || unequal)) || (a > b && (relation[0] == 'g' || unequal)) ||
         (a == b && !unequal && relation.find('e') != std::string::npos);
}

// Comparisons are named FAMILY_RELATION_TYPE. As unsigned, -2 is the larger operand.
void add_comparisons(isa::Opcode opcode, std::vector<Row>& rows) {
  const std::string name(isa::name(opcode)), type = name.substr(name.rfind('_') + 1);
  const size_t start = name.find('_', 2) + 1;
  const std::string relation = name.substr(start, name.rfind('_') - start);
  const std::string suffix = type == "f16" ? "h" : type == "f32" ? "f" : type == "f64" ? "d" : "";
  for (const double a : {-2.0, 1.0, 3.0, std::nan("")}) {
    if (std::isnan(a) && suffix.empty()) continue;
    const uint64_t first = std::isnan(a) ? ~uint64_t{0} : parse_value(std::to_string(static_cast<int>(a)) + suffix);
    std::string code = name.starts_with("s_cmpk") ? name + " s10, 1" : complete(name);
    if (name.starts_with("v_cmpx")) code += "; s_mov_b64 vcc, exec";
    const bool result = holds(relation, type[0] == 'u' && a < 0 ? 1e9 : a, 1);
    rows.push_back({code + " of " + std::to_string(a), code, {first, parse_value("1" + suffix)}, {0, result}});
  }
}

bool is_plain_comparison(std::string_view name) {
  return name.substr(1).starts_with("_cmp") && name.find("class") == std::string_view::npos;
}

TEST(Opcodes, Scalar) { expect_rows(read_rows("scalar.txt"), 's'); }
TEST(Opcodes, Vector) { expect_rows(read_rows("vector.txt"), 'v'); }
TEST(Opcodes, Memory) { expect_rows(read_rows("memory.txt"), 'v'); }

TEST(Opcodes, OnlyOnGfx11) { expect_rows(read_rows("gfx11.txt"), 'v', "navi31"); }

// GFX11 lacks SDWA, and LLVM 19 has few forms of op_sel for it.
bool suits_gfx11(const Row& row) {
  std::istringstream words(row.code);
  for (std::string word; words >> word;) {
    const isa::Opcode opcode = find_opcode(word);
    if (opcode != isa::Opcode::invalid && !isa::info(opcode).exists_on(Generation::gfx11)) return false;
  }
  return row.code.find("_sel") == std::string::npos;
}

TEST(Opcodes, MostAreTheSameOnGfx11) {
  for (const char* file : {"scalar.txt", "vector.txt"}) {
    std::vector<Row> rows = read_rows(file);
    std::erase_if(rows, [](const Row& row) { return !suits_gfx11(row); });
    EXPECT_GT(rows.size(), 50u);
    expect_rows(rows, file[0], "navi31");
  }
}

TEST(Opcodes, OnlyGfx11GivesAnInlineConstantToBothHalvesOfAnAccumulation) {
  constexpr uint32_t kTwo = 0x4000;
  for (const auto& [gpu, store, high] :
       {std::tuple{"navi21", "buffer_store_dword", 0U}, {"navi31", "buffer_store_b32", kTwo}}) {
    Bench bench(gpu);
    ASSERT_EQ(bench.run(std::string("v_mov_b32 v2, 0; v_mov_b32 v3, 0x3c003c00; v_pk_fmac_f16 v2, 2.0, v3; ") + store +
                        " v2, off, s[4:7], 0"),
              "");
    EXPECT_EQ(bench.data[0], high << 16 | kTwo) << gpu;
  }
}

TEST(Opcodes, BothHalvesOfAPairReadBeforeEitherWrites) {
  Bench bench("navi31");
  ASSERT_EQ(bench.run("v_mov_b32 v2, 5; v_mov_b32 v3, 7; v_dual_mov_b32 v2, v3 :: v_dual_add_nc_u32 v3, 100, v2; "
                      "buffer_store_b64 v[2:3], off, s[4:7], 0",
                      {.wave_size = 32}),
            "");
  EXPECT_EQ(bench.data[0], 7);
  EXPECT_EQ(bench.data[1], 105);
}

TEST(Opcodes, Comparisons) {
  for (const char file : {'s', 'v'}) {
    std::vector<Row> rows;
    for (size_t i = 1; i < isa::kOpcodeCount; ++i) {
      const std::string_view name = isa::name(static_cast<isa::Opcode>(i));
      if (name[0] == file && is_plain_comparison(name)) add_comparisons(static_cast<isa::Opcode>(i), rows);
    }
    expect_rows(rows, file);
    std::erase_if(rows, [](const Row& row) { return !suits_gfx11(row); });
    expect_rows(rows, file, "navi31");
  }
}

TEST(Opcodes, EveryModelledAluOpcodeHasARow) {
  std::set<std::string, std::less<>> tested;
  for (const char* file : {"scalar.txt", "vector.txt", "gfx11.txt"}) {
    for (const Row& row : read_rows(file)) {
      std::istringstream words(row.code);
      for (std::string word; words >> word;) tested.insert(word);
    }
  }
  for (size_t i = 1; i < isa::kOpcodeCount; ++i) {
    simulator::Op op{.instruction = isa::make(static_cast<isa::Opcode>(i), {}, {}, {.opsel_hi = isa::kOpselHiPacked})};
    const std::string_view name = isa::name(op.instruction.opcode);
    const bool modelled =
        simulator::prepare_cross_lane(op) != nullptr || simulator::prepare_vector_alu(op) != nullptr ||
        (name[0] == 's' && simulator::prepare_control(op) == nullptr && simulator::prepare_scalar_alu(op) != nullptr);
    // LLVM 19 cannot assemble v_swap_b16, so its row has the word.
    EXPECT_TRUE(!modelled || name == "v_swap_b16" || is_plain_comparison(name) || tested.contains(name) ||
                tested.contains(isa::mnemonic(op.instruction.opcode, Generation::gfx11)))
        << name;
  }
}

}  // namespace
}  // namespace vkgraft::test
