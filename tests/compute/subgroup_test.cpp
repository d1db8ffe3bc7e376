// Subgroup operations in both wave sizes. lavapipe has neither size, so each result is defined by a plain loop over
// the lanes, which ACO compiles.

#include <gtest/gtest.h>

#include <sstream>

#include "tests/harness/harness.h"

namespace vkgraft::test {
namespace {

struct Operation {
  std::string real;       // An expression of x, this lane's value.
  std::string reference;  // One of value(lane) and is_active(lane), or statements that set `r` if it ends in ';'.
};

// The first wave has all lanes active, the others some; the last is not full.
constexpr const char* kCommon = R"(
layout(local_size_x = 176) in;
#define self gl_LocalInvocationIndex
#define me (self % WAVE)
#define EACH for (uint lane = 0u; lane < WAVE; ++lane) if (is_active(lane))
uint source(uint lane) { return self - me + lane; }
bool is_active(uint lane) { return source(lane) < WAVE || (source(lane) < 176u && inputs[source(lane) + 512u] % 4u != 0u); }
T value(uint lane) { uint a = inputs[INDEX]; return MAKE; }
)";

struct Variant {
  std::string type, make;
  uint32_t wave;
  bool uniform = false;
};

Job subgroup_job(const Variant& variant, const std::vector<Operation>& operations, bool reference) {
  constexpr size_t kLanes = 176;
  std::ostringstream source;
  source << kStandardHeader << "#define INDEX " << (variant.uniform ? "push[0]" : "source(lane)") << "\n#define T "
         << variant.type << "\n#define MAKE " << variant.make << "\n#define WAVE " << variant.wave << "u\n"
         << kCommon << "void main() {\nif (!is_active(me)) return;\nT x = value(me);\n";
  for (size_t i = 0; i < operations.size(); ++i) {
    const std::string& code = reference ? operations[i].reference : operations[i].real;
    source << "{ T r; " << (code.ends_with(';') ? code : "r = T(" + code + ");")
           << " int64_t wide = int64_t(r); results[self + " << i * kLanes
           << "u] = uint(wide) + uint(wide >> 32) * 3u; }\n";
  }
  source << "}\n";
  const std::string name = variant.type + (variant.uniform ? ", uniform" : "") + ", wave" +
                           std::to_string(variant.wave) + " (176 words an operation)";
  Job job = standard_job(name, compile_compute(source.str()), operations.size() * kLanes);
  job.subgroup_size = variant.wave;
  return job;
}

class Subgroups : public testing::Test {
 protected:
  void add(const Variant& variant, const std::vector<Operation>& operations) {
    references_.push_back(subgroup_job(variant, operations, true));
    jobs_.push_back(subgroup_job(variant, operations, false));
  }
  std::string differences() const {
    const std::vector<JobResult> expected = run_jobs(Way::aco, references_);
    return compare_with(expected, Way::aco, jobs_) + compare_with(expected, Way::ours, jobs_);
  }

 private:
  std::vector<Job> references_, jobs_;
};

// Where an exclusive scan has no lanes below, the result is the identity, which the real form swaps for 0.
void add_reductions(std::vector<Operation>& operations, const std::string& name, const std::string& combine,
                    const std::string& cluster) {
  const auto over = [&](const std::string& lanes) {
    return "bool first = true; r = T(0); EACH if (" + lanes + ") { T y = value(lane); r = first ? y : " + combine +
           "; first = false; };";
  };
  operations.push_back({"subgroup" + name + "(x)", over("true")});
  operations.push_back({"subgroupInclusive" + name + "(x)", over("lane <= me")});
  operations.push_back({"r = subgroupExclusive" + name + "(x); if (subgroupElect()) r = T(0);", over("lane < me")});
  operations.push_back(
      {"subgroupClustered" + name + "(x, " + cluster + ")", over("lane / " + cluster + " == me / " + cluster)});
}

TEST_F(Subgroups, ReductionsAndScans) {
  const Variant kVariants[] = {{"uint", "a", 64},
                               {"int", "int(a)", 32},
                               {"uint", "a", 64, true},
                               {"int8_t", "int8_t(a)", 64},
                               {"uint16_t", "uint16_t(a)", 32},
                               {"int64_t", "int64_t(a) * 0x123456789l", 64},
                               {"uint64_t", "uint64_t(a) * 0x123456789ul", 32},
                               {"float", "float(a % 3u) - 1.0", 64},
                               {"float", "-1.0 - float(a == 7u)", 32, true},
                               {"float16_t", "float16_t(int(a % 3u) - 1)", 64},
                               {"double", "double(int(a % 3u) - 1)", 32}};
  for (const Variant& variant : kVariants) {
    std::vector<Operation> operations;
    add_reductions(operations, "Add", "r + y", "16u");
    add_reductions(operations, "Mul", "r * y", "2u");
    add_reductions(operations, "Min", "min(r, y)", "32u");
    add_reductions(operations, "Max", "max(r, y)", "8u");
    if (variant.type.find("int") != std::string::npos) {
      add_reductions(operations, "And", "r & y", "4u");
      add_reductions(operations, "Or", "r | y", "1u");
      add_reductions(operations, "Xor", "r ^ y", "32u");
    }
    add(variant, operations);
  }
  for (const uint32_t wave : {32, 64}) {
    std::vector<Operation> operations;
    add_reductions(operations, "And", "r && y", "4u");
    add_reductions(operations, "Or", "r || y", "8u");
    add_reductions(operations, "Xor", "r != y", "16u");
    add({"bool", "a % 3u != 0u", wave}, operations);
  }
  EXPECT_EQ(differences(), "");
}

// Reading an inactive lane is undefined, so such results count as 0.
Operation reading(const std::string& real, const std::string& lane) {
  const std::string valid = "(" + lane + ") < WAVE && is_active(" + lane + ")";
  return {"r = " + real + "; if (!(" + valid + ")) r = T(0);", valid + " ? value(" + lane + ") : T(0)"};
}

TEST_F(Subgroups, MovesBetweenLanes) {
  const std::vector<Operation> operations = {
      reading("subgroupShuffle(x, inputs[self + 256u] % WAVE)", "inputs[self + 256u] % WAVE"),
      reading("subgroupShuffle(x, push[1])", "push[1]"),
      reading("subgroupShuffleXor(x, 1u)", "me ^ 1u"),
      reading("subgroupShuffleXor(x, 13u)", "me ^ 13u"),
      reading("subgroupShuffleXor(x, WAVE / 2u)", "me ^ (WAVE / 2u)"),
      reading("subgroupShuffleXor(x, WAVE / 2u + 2u)", "me ^ (WAVE / 2u + 2u)"),
      reading("subgroupShuffleXor(x, push[1])", "me ^ push[1]"),
      reading("subgroupShuffleUp(x, 1u)", "me - 1u"),
      reading("subgroupShuffleUp(x, push[0])", "me - push[0]"),
      reading("subgroupShuffleDown(x, 17u)", "me + 17u"),
      reading("subgroupBroadcast(x, WAVE - 3u)", "WAVE - 3u"),
      reading("subgroupQuadBroadcast(x, 2u)", "me / 4u * 4u + 2u"),
      reading("subgroupQuadBroadcast(x, push[0])", "me / 4u * 4u + push[0]"),
      reading("subgroupQuadSwapHorizontal(x)", "me ^ 1u"),
      reading("subgroupQuadSwapVertical(x)", "me ^ 2u"),
      reading("subgroupQuadSwapDiagonal(x)", "me ^ 3u"),
      {"subgroupBroadcastFirst(x)", "EACH { r = value(lane); break; };"},
      {"subgroupAllEqual(x)", "r = T(true); EACH if (value(lane) != x) r = T(false);"},
  };
  for (const uint32_t wave : {32, 64}) {
    add({"uint", "a", wave}, operations);
    add({"bool", "a % 3u != 0u", wave}, operations);
  }
  add({"uint64_t", "uint64_t(a) * 0x123456789ul", 64}, operations);
  add({"int8_t", "int8_t(a)", 32}, operations);
  add({"float16_t", "float16_t(a % 100u)", 64}, operations);
  add({"uint", "a", 64, true}, operations);
  EXPECT_EQ(differences(), "");
}

TEST_F(Subgroups, VotesBallotsAndBuiltIns) {
  const std::string ballot = "subgroupBallot(x % 3u == 0u)";
  const auto tally = [](const std::string& start, const std::string& step) {
    return "r = " + start + "; EACH if (value(lane) % 3u == 0u) " + step + ";";
  };
  const std::vector<Operation> operations = {
      {"gl_SubgroupSize", "WAVE"},
      {"gl_SubgroupInvocationID", "me"},
      {"gl_SubgroupID", "self / WAVE"},
      {"gl_NumSubgroups", "(175u + WAVE) / WAVE"},
      {"pack64(gl_SubgroupEqMask.xy)", "1ul << me"},
      {"pack64(gl_SubgroupLtMask.xy)", "(1ul << me) - 1ul"},
      {"pack64(gl_SubgroupLeMask.xy)", "(2ul << me) - 1ul"},
      {"pack64(gl_SubgroupGeMask.xy)", "~0ul << me & ~0ul >> 64u - WAVE"},
      {"pack64(gl_SubgroupGtMask.xy)", "~1ul << me & ~0ul >> 64u - WAVE"},
      {"subgroupElect()", "EACH { r = T(lane == me); break; };"},
      {"subgroupAny(x % 40u == 7u)", "r = 0u; EACH if (value(lane) % 40u == 7u) r = 1u;"},
      {"subgroupAll(x % 40u != 7u)", "r = 1u; EACH if (value(lane) % 40u == 7u) r = 0u;"},
      {"pack64(subgroupBallot(true).xy)", "r = 0u; EACH r |= 1ul << lane;"},
      {"pack64(subgroupBallot(push[0] == 3u).xy)", "r = 0u; EACH r |= 1ul << lane;"},
      {"pack64(" + ballot + ".xy) + " + ballot + ".z", tally("0u", "r |= 1ul << lane")},
      {"subgroupBallotBitCount(" + ballot + ")", tally("0u", "++r")},
      {"subgroupBallotInclusiveBitCount(" + ballot + ")", tally("0u", "r += T(lane <= me)")},
      {"subgroupBallotExclusiveBitCount(" + ballot + ")", tally("0u", "r += T(lane < me)")},
      {"subgroupBallotFindLSB(" + ballot + " | uvec4(1u << 31, 0u, 0u, 0u))", tally("31u", "r = min(r, T(lane))")},
      {"subgroupBallotFindMSB(" + ballot + " | uvec4(1u, 0u, 0u, 0u))", tally("0u", "r = lane")},
      {"subgroupBallotBitExtract(table[1], me ^ 5u)", "pack64(table[1].xy) >> (me ^ 5u) & 1ul"},
      {"subgroupInverseBallot(table[2])", "pack64(table[2].xy) >> me & 1ul"},
      {"subgroupBallotBitCount(table[3])", "bitCount(table[3].x) + (WAVE == 64u ? bitCount(table[3].y) : 0)"},
      // Lanes leave the loop at different times, and each keeps the count of its own last round.
      {"for (uint i = 0u;; ++i) { r = subgroupBallotBitCount(subgroupBallot(true)); if (i == x % 4u) break; };",
       "r = 0u; EACH r += T(value(lane) % 4u >= x % 4u);"},
  };
  for (const uint32_t wave : {32, 64}) add({"uint64_t", "uint64_t(a)", wave}, operations);
  EXPECT_EQ(differences(), "");
}

}  // namespace
}  // namespace vkgraft::test
