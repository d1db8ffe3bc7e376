// Buffers, shared memory, atomics and addresses.

#include <gtest/gtest.h>

#include "tests/harness/harness.h"
#include "tests/support/text.h"

namespace vkgraft::test {
namespace {

Job job_of(const std::string& name, const std::string& declarations, const std::string& body, uint32_t lanes = 128) {
  const std::string source = std::string(kStandardHeader) + R"(
    #extension GL_EXT_scalar_block_layout : require
    #extension GL_EXT_buffer_reference2 : require
    #extension GL_EXT_buffer_reference_uvec2 : require
    #extension GL_EXT_shader_atomic_float : require
    #extension GL_EXT_shader_atomic_float2 : require
    #extension GL_KHR_memory_scope_semantics : require
    #define self gl_LocalInvocationIndex
    layout(local_size_x = )" +
                             std::to_string(lanes) + ") in;\n" + declarations + "\nvoid main() {\n" + body + "\n}\n";
  return standard_job(name, compile_compute(source), 8192);
}

// Words 0 to 7 are common to all lanes; each lane then has 16 of its own, where the returned values are defined.
constexpr const char* kAtomicBody = R"(
  T x = MAKE(inputs[self]), y = MAKE(inputs[self + 128u]), same = MAKE(push[2]), seen = T(0);
  uint own = 8u + self * 16u;
  if (self < 8u) cells[self] = MAKE(inputs[self + 300u]);
  for (uint i = 0u; i < 16u; ++i) cells[own + i] = y;
  memoryBarrier(); barrier();
  if (inputs[self] % 4u != 0u) {
    atomicAdd(cells[0], x); atomicAdd(cells[1], same); atomicMin(cells[2], x); atomicMax(cells[3], x);
    seen += atomicAdd(cells[own], x) + atomicMin(cells[own + 1u], x) + atomicMax(cells[own + 2u], x) + atomicExchange(cells[own + 3u], x);
#if INTEGER
    atomicAnd(cells[4], x | ~(T(1) << self % 8u)); atomicOr(cells[5], x & T(0x01010101)); atomicXor(cells[6], x); atomicXor(cells[7], same);
    seen += atomicAnd(cells[own + 4u], x) + atomicOr(cells[own + 5u], x) + atomicXor(cells[own + 6u], x);
    seen += atomicCompSwap(cells[own + 7u], y, x) + atomicCompSwap(cells[own + 8u], y + T(1), x);
#endif
    atomicStore(cells[own + 9u], x, gl_ScopeWorkgroup, 0, 0);
    seen += atomicLoad(cells[own + 9u], gl_ScopeWorkgroup, 0, 0);
  }
  cells[own + 10u] = seen;
  memoryBarrier(); barrier();
  for (uint i = self; i < 8u + 128u * 16u; i += 128u) copy[i] = cells[i];
)";

TEST(Memory, Atomics) {
  std::vector<Job> jobs;
  const std::pair<std::string, std::string> kTypes[] = {{"uint", "a"},
                                                        {"int", "int(a)"},
                                                        {"uint64_t", "uint64_t(a) * 0x123456789ul"},
                                                        {"int64_t", "int64_t(a) * 0x123456789l"},
                                                        {"float", "float(a % 64u) - 31.5"}};
  for (const auto& [type, make] : kTypes) {
    const std::string common =
        joined({"#define T ", type, "\n#define MAKE(a) (", make, ")\n#define INTEGER ", type == "float" ? "0" : "1",
                "\nlayout(binding = 1) buffer Copy { T copy[]; };\n"});
    jobs.push_back(job_of("shared " + type, common + "shared T cells[8 + 128 * 16];", kAtomicBody));
    // GFX10.3 cannot add floats in a buffer.
    const std::string no_add = type == "float" ? "#define atomicAdd atomicMax\n" : "";
    jobs.push_back(job_of("buffer " + type,
                          common + no_add + "layout(binding = 3) coherent buffer Cells { T cells[]; };", kAtomicBody));
    jobs.back().buffers[3].resize(8192);
  }
  // Whatever order the lanes come in, the tickets are 0 to n - 1.
  jobs.push_back(job_of("tickets", "shared uint next;", R"(
    if (self == 0u) next = 0u;
    barrier();
    if (inputs[self] % 3u != 0u) { results[atomicAdd(totals[0], 1u)] = 1u; results[1000u + atomicAdd(next, push[0])] = 2u; })"));
  EXPECT_EQ(compare_three_ways(jobs), "");
}

// One workgroup of at most a wave, whose lanes come in order on every driver here.
TEST(Memory, AtomicsOnOneAddressGiveEachLaneWhatTheEarlierOnesLeft) {
  const std::string body = R"(
    if (self < 16u) cells[self] = T(inputs[self + 300u]);
    memoryBarrier(); barrier();
    T x = T(inputs[self]), same = T(push[2]);
    #define BOTH(n, f) results[128u * n + self] = uint(f(cells[2 * n], x)); results[128u * n + 64u + self] = uint(f(cells[2 * n + 1], same));
    if (inputs[self + 64u] % 4u != 0u) {
      BOTH(0, atomicAdd) BOTH(1, atomicMin) BOTH(2, atomicMax) BOTH(3, atomicAnd) BOTH(4, atomicOr) BOTH(5, atomicXor)
      atomicMin(cells[12], same); atomicOr(cells[13], same);
    }
    memoryBarrier(); barrier();
    if (self < 16u) results[1024u + self] = uint(cells[self]);)";
  std::vector<Job> jobs;
  for (const uint32_t lanes : {29, 64}) {
    jobs.push_back(job_of("shared", "#define T int\nshared T cells[16];", body, lanes));
    jobs.push_back(
        job_of("buffer", "#define T uint\nlayout(binding = 3) coherent buffer Cells { T cells[]; };", body, lanes));
    jobs.back().buffers[3].resize(16);
  }
  EXPECT_EQ(compare_three_ways(jobs), "");
}

TEST(Memory, LayoutsAndNarrowTypes) {
  const std::string record = R"(
    struct Record { uint8_t a; u16vec3 b; i8vec3 c; uvec3 d; int16_t e[3]; uint64_t f; u8vec4 g; uvec2 h[2]; };
    uint digest(Record r) {
      return r.a + r.b.z * 3u + uint(r.c.y) * 5u + r.d.z * 7u + uint(r.e[self % 3u]) + uint(r.f >> 20) + r.g.w + r.h[push[0] & 1u].y;
    })";
  const std::string copy = R"(
    Record r = from[self % 32u];
    r.c.z += int8_t(self); r.e[self % 3u] = int16_t(-3); r.g.y = r.a; r.d.xz = r.d.zx;
    to[self] = r;
    barrier();
    results[7000u + self] = digest(to[self]) + digest(from[push[1]]);)";
  std::vector<Job> jobs;
  for (const std::string layout : {"scalar", "std430", "std140"}) {
    const std::string from =
        joined({record, "layout(binding = 0, ", layout, ") readonly buffer From { Record from[]; };\n"});
    jobs.push_back(
        job_of(layout, joined({from, "layout(binding = 1, ", layout, ") buffer To { Record to[]; };"}), copy, 96));
    jobs.back().buffers[0].resize(2048, 0x87654321);
    if (layout == "scalar") jobs.push_back(job_of("shared records", from + "shared Record to[96];", copy, 96));
  }
  jobs.push_back(job_of("matrices", R"(
    layout(binding = 1, std430) buffer To { layout(row_major) mat3x2 rows[64]; mat2x3 columns[64]; layout(row_major) dmat2 wide[64]; };
    layout(binding = 2) uniform From { layout(row_major) mat4x3 unused; uvec2 pairs[8]; u16vec4 narrow[8]; };)",
                        R"(
    rows[self] = mat3x2(self, 1, 2, 3, pairs[self % 8u].y % 9u, narrow[push[0]].z);
    columns[self] = transpose(rows[self]);
    rows[self][self % 3u][self % 2u] = 7.0;
    wide[self] = dmat2(rows[self][self % 3u], columns[self][push[0] % 2u].yz);
    totals[self] = inputs.length() + results.length();)",
                        64));
  EXPECT_EQ(compare_three_ways(jobs), "");
}

TEST(Memory, DeviceAddresses) {
  const std::string source = R"(#version 460
    #extension GL_EXT_buffer_reference2 : require
    #extension GL_EXT_buffer_reference_uvec2 : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x = 64) in;
    layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
    layout(buffer_reference, buffer_reference_align = 1) buffer Bytes { uint8_t at[]; };
    layout(buffer_reference, buffer_reference_align = 16) readonly buffer Quad { uvec4 value; };
    layout(buffer_reference) buffer Node;
    layout(buffer_reference, buffer_reference_align = 16) coherent buffer Node { Node next; uint value; };
    layout(push_constant) uniform Push { Words inputs; Words results; uint three; };
    void main() {
      const uint self = gl_LocalInvocationIndex;
      Quad quads = Quad(inputs);
      uint sum = (quads + self).value.w + quads[three].value.y + Bytes(uint64_t(inputs) + 4000ul).at[int(self) - 3000];
      Words either = self % 3u == 0u ? inputs : Words(uvec2(inputs) + uvec2(2048u, 0u));
      for (Quad walker = quads; uint64_t(walker) < uint64_t(quads + self % 5u); walker += 1) sum ^= walker.value.x;
      Node nodes = Node(uint64_t(results) + 8192ul);
      nodes[self].next = nodes + (self * 5u + 1u) % 64u;
      nodes[self].value = either.at[self];
      memoryBarrierBuffer(); barrier();
      sum += nodes[self].next.next.value;
      barrier();
      nodes[self].next = Node(0ul);
      results.at[self] = sum;
      Bytes(results).at[1024u + self * 3u] = uint8_t(sum);
      atomicAdd(results.at[100u + self % 2u], sum);
      atomicMax(results.at[102], sum);
    })";
  std::vector<Job> jobs;
  for (const SpirvForm form : {SpirvForm::plain, SpirvForm::optimised}) {
    jobs.push_back(standard_job("addresses", compile_compute(source, form)));
    jobs.back().pushed_addresses = 0b11;
  }
  EXPECT_EQ(compare_three_ways(jobs), "");
}

TEST(Memory, RobustAccessReadsZeroAndDropsWrites) {
  const Job job = job_of("robust", R"(
    layout(binding = 0) readonly buffer Vectors { uvec4 vectors[]; };
    layout(binding = 0) readonly buffer Bytes { uint8_t bytes[]; };
    layout(binding = 2) uniform Long { uvec4 beyond[4096]; };)",
                         R"(
    uint sum = inputs[960u + self] + inputs[961u + self] * 3u + inputs[1023u + push[0]] + inputs[push[0] << 28] + inputs[2000];
    sum += vectors[200u + self].w + bytes[4032u + self] + beyond[self].z + beyond[61u + push[0]].x + beyond[100].y;
    totals[self] = sum;
    results[self] = sum + atomicAdd(totals[64u + self], 5u);
    results[8128u + self] = sum;)");
  EXPECT_EQ(compare_three_ways({job}, {.robust = true}), "");
}

// Each wave first caches the words that other waves then overwrite.
TEST(Memory, StoresReachOtherWavesAcrossABarrier) {
  const std::string exchange = R"(
    uint sum = 0u;
    for (uint round = 0u; round < push[0]; ++round) {
      sum += cells[(self + 64u) % 256u] + cells[round];
      SYNCHRONISE;
      cells[self] = sum + self;
      SYNCHRONISE;
    }
    results[1000u + self] = sum + cells[255u - self];)";
  const std::vector<Job> jobs = {
      job_of("coherent",
             "layout(binding = 1) coherent buffer Cells { uint cells[]; };\n#define SYNCHRONISE memoryBarrierBuffer(); "
             "barrier()",
             exchange, 256),
      job_of("memory model", R"(#pragma use_vulkan_memory_model
        layout(binding = 1) nonprivate buffer Cells { uint cells[]; };
        #define SYNCHRONISE controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible))",
             exchange, 256),
      job_of("own store", "",
             "uint before = results[push[0]]; results[push[1] - 2u] = before + 9u; totals[0] = results[push[0]];", 1),
      job_of("largest group", "shared uint cells[8192];", R"(
        for (uint i = self; i < 8192u; i += 1024u) cells[i] = inputs[i % 1024u] + i;
        barrier();
        results[self] = cells[inputs[self] % 8192u] + gl_NumWorkGroups.x;)",
             1024),
  };
  EXPECT_EQ(compare_three_ways(jobs), "");
}

// Loads from LDS and from a buffer may finish in either order, so two that share a register need a wait between them.
// A data race by the specification, which games that know the wave's size rely on.
TEST(Memory, LanesOfAWaveSeeEachOthersStoresWithoutABarrier) {
  const std::string body = R"(
    cells[self] = inputs[self];
    cells[32] = 0u;                    STEP
    uint before = cells[self + 1u];    STEP
    cells[self] = before * 3u;         STEP
    uint after = cells[self + 1u];     STEP
    cells[self + 1u] = after * 5u;     STEP
    results[self] = before + after + cells[self];)";
  const auto with_step = [&](const std::string& step) {
    return std::vector{job_of("exchange", "shared uint cells[33];\n#define STEP " + step, body, 32)};
  };
  EXPECT_EQ(compare_with(run_jobs(Way::lavapipe, with_step("barrier();")), Way::ours, with_step("")), "");
}

TEST(Memory, MixedLoadsToOneValue) {
  std::vector<Job> jobs;
  for (const char* code : {"x = cells[127u - self]; if (CHOICE) x = inputs[self + 1u];",
                           "x = inputs[self + 1u]; if (CHOICE) x = cells[127u - self];",
                           "if (CHOICE) x = cells[127u - self]; else x = inputs[self + 1u];",
                           "if (CHOICE) x = inputs[self + 1u]; else x = cells[127u - self];"}) {
    for (const std::string choice : {"self % 3u == 0u", "push[0] == 3u"}) {
      jobs.push_back(
          job_of(code, "shared uint cells[128];\n#define CHOICE " + choice,
                 std::string("cells[self] = self * 7u; barrier(); uint x; ") + code + " results[self] = x;"));
    }
  }
  EXPECT_EQ(compare_three_ways(jobs), "");
}

TEST(Memory, InvocationIdsAndSpecialisedSizes) {
  const std::string source = std::string(kStandardHeader) + R"(
    layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
    layout(constant_id = 3) const int kLength = 1;
    layout(constant_id = 4) const bool kDouble = false;
    const int kTwice = kDouble ? kLength * 2 : kLength;
    void main() {
      uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, id = gl_GlobalInvocationID;
      uint local[kTwice];
      for (int i = 0; i < kTwice; ++i) local[i] = inputs[i];
      uvec3 mixed = gl_LocalInvocationID + gl_WorkGroupID * 16u;
      results[(id.z * size.y + id.y) * size.x + id.x] =
          mixed.x + (mixed.y << 8) + (mixed.z << 16) + (gl_LocalInvocationIndex << 24) + local[id.x % kTwice];
    })";
  std::vector<Job> jobs;
  for (const Words& size : {Words{5, 3, 7}, Words{8, 8, 1}, Words{1, 16, 2}, Words{1, 1, 1}}) {
    jobs.push_back(
        standard_job("size " + std::to_string(size[0]) + "x" + std::to_string(size[1]), compile_compute(source)));
    jobs.back().specialisation = {size[0], size[1], size[2], 3, 1};
    jobs.back().groups = {2, 3, 4};
  }
  EXPECT_EQ(compare_three_ways(jobs), "");
  EXPECT_EQ(compare_three_ways(jobs, {.pairing = chosen_pairing("vangogh")}), "");
}

}  // namespace
}  // namespace vkgraft::test
