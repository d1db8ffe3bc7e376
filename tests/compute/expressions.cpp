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
layout(local_size_x = 80) in;
#ifdef REFERENCE
// lavapipe rounds doubles wrongly, except with floor.
#define trunc(x) (sign(x) * floor(abs(x)))
double round_even(double x) { double r = floor(x) + double(x - floor(x) >= 0.5); return r - x == 0.5 && r != floor(r * 0.5) * 2.0 ? r - 1.0 : r; }
float round_even(float x) { return roundEven(x); }
float16_t round_even(float16_t x) { return roundEven(x); }
#define roundEven round_even
#endif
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

constexpr const char* kConstants = R"(
const uvec3 kConstants[4] = {uvec3(0x9e3779b9u, 0x7f4a7c15u, 0x2545f491u), uvec3(0x80000000u, 0xffffffffu, 1u),
                             uvec3(0x12345678u, 3u, 0xfedc8001u), uvec3(0u, 0xc0ffee11u, 0x7fffffffu)};
#define self gl_LocalInvocationIndex
#define DIVERGENT uvec3(inputs[self], inputs[self + 80u], inputs[self + 160u])
void run(uint slot, uvec3 operands) { evaluate(slot, operands.x, operands.y, operands.z); }
)";

constexpr const char* kMain = R"(
void main() {
  if (self < 64u) run(self, DIVERGENT);
  if (self != 0u) return;
  [[dont_unroll]] for (uint i = 0u; i < push[0] * 4u; ++i) run(64u + i, table[i].xyz);
  run(76u, kConstants[0]); run(77u, kConstants[1]); run(78u, kConstants[2]); run(79u, kConstants[3]);
})";

// The same results from one copy of the expressions, since lavapipe's compile time grows steeply with the code.
constexpr const char* kReferenceMain = R"(
void main() { run(self, self < 64u ? DIVERGENT : self < 76u ? table[self - 64u].xyz : kConstants[self - 76u]); })";

Job expression_job(const ExpressionGroup& group, bool reference) {
  const size_t count = group.expressions.size();
  std::ostringstream source;
  source << kStandardHeader << (reference ? "#define REFERENCE\n" : "") << group.declarations
         << "\nconst bool kExact = " << std::boolalpha << (group.tolerance == 0) << ";" << kConversions
         << "void evaluate(uint slot, uint a, uint b, uint c) {\n"
         << group.setup << "\n";
  for (size_t i = 0; i < count; ++i)
    source << "results[slot + " << i * kSlots << "u] = word(" << group.expressions[i] << ");\n";
  source << "}" << kConstants << (reference ? kReferenceMain : kMain);
  return standard_job(group.name, compile_compute(source.str()), count * kSlots);
}

bool agree(uint32_t expected, uint32_t actual, float tolerance) {
  const float wanted = std::bit_cast<float>(expected), got = std::bit_cast<float>(actual);
  return expected == actual ||
         (tolerance != 0 && std::abs(got - wanted) <= tolerance * std::max(1.0F, std::abs(wanted)));
}

void report_group(const ExpressionGroup& group, Way way, const JobResult& expected, const JobResult& actual,
                  std::ostream& report) {
  if (!expected.error.empty() || !actual.error.empty()) {
    report << group.name << ", " << name(way) << ": " << difference(expected, actual) << "\n";
    return;
  }
  const Words &wanted = expected.buffers[kResultsBinding], &got = actual.buffers[kResultsBinding];
  for (size_t i = 0; i < wanted.size(); ++i) {
    const size_t slot = i % kSlots;
    // What the driver folds never reaches the simulator, and Mesa 25.0 folds some of it wrongly.
    const bool folded_by_driver = way == Way::aco && slot >= kDivergentSlots + kUniformSlots;
    if (folded_by_driver || agree(wanted[i], got[i], group.tolerance)) continue;
    const char* operands = slot < kDivergentSlots                   ? "divergent"
                           : slot < kDivergentSlots + kUniformSlots ? "uniform"
                                                                    : "constant";
    report << group.name << ", " << name(way) << ": " << group.expressions[i / kSlots] << " of " << operands
           << " operands " << std::dec << slot << " is 0x" << std::hex << got[i] << ", not 0x" << wanted[i] << "\n";
    i += kSlots - 1 - slot;
  }
}

}  // namespace

std::string compare_expressions(const std::vector<ExpressionGroup>& groups) {
  std::vector<Job> jobs, reference_jobs;
  for (const ExpressionGroup& group : groups) {
    jobs.push_back(expression_job(group, false));
    reference_jobs.push_back(expression_job(group, true));
  }
  const std::vector<JobResult> reference = run_jobs(Way::lavapipe, reference_jobs);
  std::ostringstream report;
  for (const Way way : {Way::aco, Way::ours}) {
    const std::vector<JobResult> results = run_jobs(way, jobs);
    for (size_t i = 0; i < groups.size(); ++i) report_group(groups[i], way, reference[i], results[i], report);
  }
  return report.str();
}

}  // namespace vkgraft::test
