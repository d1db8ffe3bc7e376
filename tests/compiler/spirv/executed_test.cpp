#include <gtest/gtest.h>

#include "tests/compiler/spirv/modules.h"
#include "tests/harness/harness.h"

namespace vkgraft::test {
namespace {

std::vector<Job> jobs_of(const std::vector<Snippet>& snippets) {
  std::vector<Job> jobs;
  jobs.reserve(snippets.size());
  for (const Snippet& snippet : snippets) jobs.push_back(standard_job(snippet.name, assemble(snippet)));
  return jobs;
}

TEST(SpirvExecuted, ControlFlow) { EXPECT_EQ(compare_three_ways(jobs_of(control_flow_snippets())), ""); }
TEST(SpirvExecuted, Pointers) { EXPECT_EQ(compare_three_ways(jobs_of(pointer_snippets())), ""); }

// Each module that breaks the rules of structure must give what its well-formed twin gives.
TEST(SpirvExecuted, InvalidButShipped) {
  const std::string ending = "%end = OpLabel\n%r = OpLoad %uint %x\nOpStore %out %r\nOpReturn\nOpFunctionEnd";
  const auto nested = [&](const std::string& inner_merge, const std::string& extra) {
    return "OpSelectionMerge %end None\nOpBranchConditional %p %outer %end\n%outer = OpLabel\nOpStore %x %a\n"
           "OpSelectionMerge " +
           inner_merge + " None\nOpBranchConditional %q %inner " + inner_merge +
           "\n%inner = OpLabel\nOpStore %x %b\nOpBranch " + inner_merge + "\n" + extra + ending;
  };
  const auto looping = [&](const std::string& selection_merge) {
    return R"(OpBranch %loop
      %loop = OpLabel
      OpLoopMerge %end %latch None
      OpBranch %body
      %body = OpLabel
      %i = OpLoad %uint %x
      %next = OpIAdd %uint %i %c2
      OpStore %x %next
      %more = OpULessThan %bool %i %small
      OpSelectionMerge )" +
           selection_merge + R"( None
      OpBranchConditional %more %stay %end
      %stay = OpLabel
      OpBranch %latch
      %latch = OpLabel
      OpBranch %loop
      )" + ending;
  };
  const auto reference = run_jobs(
      Way::lavapipe,
      jobs_of({{"nested", nested("%join", "%join = OpLabel\nOpBranch %end\n")}, {"looping", looping("%stay")}}));
  EXPECT_EQ(compare_with(reference, Way::ours,
                         jobs_of({{"one merge block for two headers", nested("%end", "")},
                                  {"a merge block outside the loop", looping("%end")}})),
            "");
}

// Arithmetic on a scan is right even if it passes for uniform. An address and a loop's bound are not.
TEST(SpirvExecuted, AScanDiffersBetweenLanes) {
  const Words spirv = compile_compute(std::string(kStandardHeader) + R"(
    layout(local_size_x = 64) in;
    void main() {
      uint count = subgroupInclusiveAdd(1u), steps = 0;
      for (uint i = 0; i < count; ++i) steps += 3;
      uint lane = gl_SubgroupInvocationID;
      results[gl_LocalInvocationIndex] = table[count - 1].x - table[lane].x + steps - 3 * lane;
    })");
  EXPECT_EQ(compare_three_ways({standard_job("scan", spirv)}), "");
}

// The reader passes a variable's last value on to its loads, and reads constant arrays from memory.
TEST(SpirvExecuted, Variables) {
  const std::pair<const char*, const char*> kShaders[] = {
      {"values in and around loops", R"(
        uint global = 3;
        uint bump() { return global += 2; }
        void main() {
          uint id = gl_LocalInvocationIndex, x = 1, y = 2, z = 5;
          for (uint i = 0; i < inputs[id] % 5; ++i) {
            y += x + global;
            if (y % 3 == 0) { x = i; continue; }
            z = x;
            do { z += bump(); x = z; } while (z % 4 != 1 && z < 50);
            if (x > 40) break;
          }
          results[id] = x + 100 * y + 10000 * z + global;
        })"},
      {"stores by index among stores to fixed elements", R"(
        struct Mixed { uint before; uint row[3]; bool flag; uvec2 pairs[2]; uint after; };
        void main() {
          uint id = gl_LocalInvocationIndex, a = inputs[id];
          Mixed m = Mixed(1, uint[](2, 3, 4), true, uvec2[](uvec2(5, 6), uvec2(7, 8)), 9);
          m.row[a % 3] = a;
          m.pairs[a >> 8 & 1][a >> 9 & 1] += m.row[2];
          m.row[0] += 1;
          results[id] = m.before + m.row[0] * 3 + m.row[1] * 5 + m.row[a % 2 + 1] + m.pairs[1].y * 7 + m.pairs[0].x + m.after;
        })"},
      {"cases that fall into and out of the default", R"(
        void main() {
          uint id = gl_LocalInvocationIndex, w = inputs[id];
          switch (id % 7) { case 6: w += 1; case 2: case 0: w *= 3; default: w ^= 9; break; case 1: w = 4; }
          switch (id % 9) {
            case 8: w += 2;
            case 3: if (w % 2 == 0) break; w *= 5;
            default: for (uint i = 0; i < id % 3; ++i) w += i;
            case 1: w -= 7;
            case 5: w *= 11; break;
            case 7: w = ~w;
            case 0: w >>= 1;
          }
          results[id] = w;
        })"},
      {"constant arrays", R"(
        const uint8_t kBytes[7] = uint8_t[](uint8_t(3), uint8_t(1), uint8_t(4), uint8_t(1), uint8_t(5), uint8_t(9), uint8_t(200));
        const u64vec2 kWide[3] = u64vec2[](u64vec2(1, 2ul << 40), u64vec2(3ul << 33, 4), u64vec2(5, 6));
        const mat2 kTurns[2] = mat2[](mat2(0, 1, -1, 0), mat2(2, 3, 5, 7));
        void change(inout uint row[5], uint i) { row[i] = 77; }
        void main() {
          uint id = gl_LocalInvocationIndex, a = inputs[id];
          uint row[5] = uint[](1, 2, 3, 4, 5);
          change(row, a % 5);
          results[id] = kBytes[a % 7] + 256 * kBytes[id % 7] + uint(kWide[a % 3][id & 1] >> 30);
          results[id + 64] = uint(kTurns[a & 1][id & 1].y + 9) + row[id % 5];
        })"},
      {"shared memory that starts as zero", R"(
        shared uint zeroed[300] = {};
        shared bool flags[64];
        void main() {
          uint id = gl_LocalInvocationIndex;
          flags[id] = inputs[id] % 2 == 0;
          atomicAdd(zeroed[inputs[id] % 300], 1);
          barrier();
          results[id] = zeroed[299 - id] + zeroed[id] + (flags[63 - id] ? 16 : 0);
        })"},
  };
  std::vector<Job> jobs;
  for (const auto& [name, text] : kShaders) {
    const std::string header = "\n#extension GL_EXT_null_initializer : require\nlayout(local_size_x = 64) in;\n";
    jobs.push_back(standard_job(name, compile_compute(kStandardHeader + header + text)));
  }
  EXPECT_EQ(compare_three_ways(jobs), "");
}

}  // namespace
}  // namespace vkgraft::test
