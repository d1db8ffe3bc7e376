#include "tests/compute/expressions.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <sstream>

#include "tests/harness/harness.h"

namespace vkgraft::test {
namespace {

constexpr size_t kDivergentSlots = 64, kUniformSlots = 12, kSlots = 80;

// Floats become the bits of a float, so that a tolerance can apply; with none, a double keeps all its bits.
constexpr const char* kConversions = R"(
layout(local_size_x = 64) in;
uint word(bool x) { return uint(x); }
uint word(uint x) { return x; }
uint word(int x) { return uint(x); }
uint word(uint8_t x) { return uint(x); }
uint word(int8_t x) { return uint(x); }
uint word(uint16_t x) { return uint(x); }
uint word(int16_t x) { return uint(x); }
uint word(uint64_t x) { return uint(x) + uint(x >> 32) * 2654435761u; }
uint word(int64_t x) { return word(uint64_t(x)); }
uint word(float x) { return x == 0.0 ? 0u : floatBitsToUint(x); }
uint word(float16_t x) { return word(float(x)); }
uint word(double x) { return kExact && x != 0.0 ? word(doubleBitsToUint64(x)) : word(float(x)); }
)";

constexpr const char* kMain = R"(
void main() {
  const uint self = gl_LocalInvocationIndex;
  evaluate(self, inputs[self], inputs[self + 64u], inputs[self + 128u]);
  if (self != 0u) return;
  [[dont_unroll]] for (uint i = 0u; i < push[0] * 4u; ++i) evaluate(64u + i, table[i].x, table[i].y, table[i].z);
  evaluate(76u, 0x9e3779b9u, 0x7f4a7c15u, 0x2545f491u);
  evaluate(77u, 0x80000000u, 0xffffffffu, 1u);
  evaluate(78u, 0x12345678u, 3u, 0xfedc8001u);
  evaluate(79u, 0u, 0xc0ffee11u, 0x7fffffffu);
}
)";

Job make_job(const ExpressionGroup& group) {
  const size_t count = group.expressions.size();
  std::ostringstream source;
  source << kStandardHeader << group.declarations << "\nconst bool kExact = " << std::boolalpha << (group.tolerance == 0)
         << ";" << kConversions << "void evaluate(uint slot, uint a, uint b, uint c) {\n"
         << group.setup << "\n";
  for (size_t i = 0; i < count; ++i) source << "results[slot + " << i * kSlots << "u] = word(" << group.expressions[i] << ");\n";
  source << "}" << kMain;
  return standard_job(group.name, compile_compute(source.str()), count * kSlots);
}

bool agree(uint32_t expected, uint32_t actual, float tolerance) {
  const float wanted = std::bit_cast<float>(expected), got = std::bit_cast<float>(actual);
  return expected == actual || (tolerance != 0 && std::abs(got - wanted) <= tolerance * std::max(1.0F, std::abs(wanted)));
}

void report_group(const ExpressionGroup& group, Way way, const JobResult& expected, const JobResult& actual, std::ostream& report) {
  if (!expected.error.empty() || !actual.error.empty()) {
    report << group.name << ", " << name(way) << ": " << difference(expected, actual) << "\n";
    return;
  }
  const Words &wanted = expected.buffers[kResultsBinding], &got = actual.buffers[kResultsBinding];
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (agree(wanted[i], got[i], group.tolerance)) continue;
    const size_t slot = i % kSlots;
    const char* operands = slot < kDivergentSlots ? "divergent" : slot < kDivergentSlots + kUniformSlots ? "uniform" : "constant";
    report << group.name << ", " << name(way) << ": " << group.expressions[i / kSlots] << " of " << operands << " operands "
           << std::dec << slot << " is 0x" << std::hex << got[i] << ", not 0x" << wanted[i] << "\n";
    i += kSlots - 1 - slot;
  }
}

}  // namespace

std::string compare_expressions(const std::vector<ExpressionGroup>& groups) {
  std::vector<Job> jobs(groups.size());
  std::transform(groups.begin(), groups.end(), jobs.begin(), make_job);
  const std::vector<JobResult> reference = run_jobs(Way::lavapipe, jobs);
  std::ostringstream report;
  for (const Way way : {Way::aco, Way::ours}) {
    const std::vector<JobResult> results = run_jobs(way, jobs);
    for (size_t i = 0; i < groups.size(); ++i) report_group(groups[i], way, reference[i], results[i], report);
  }
  return report.str();
}

}  // namespace vkgraft::test
