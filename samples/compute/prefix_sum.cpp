// Runs prefix_sum.comp and checks every result against the CPU's.

#include <cstdio>
#include <exception>
#include <numeric>

#include "samples/compute/device.h"

namespace {

constexpr uint32_t kGroupSize = 256;
constexpr uint32_t kGroups = 16;
constexpr uint32_t kShader[] = {
#include "prefix_sum.comp.inc"
};

uint32_t collatz_steps(uint32_t number) {
  uint32_t steps = 0;
  for (; number != 1; ++steps) number = number % 2 == 0 ? number / 2 : 3 * number + 1;
  return steps;
}

}  // namespace

int main() try {
  std::vector<std::vector<uint32_t>> buffers(1, std::vector<uint32_t>(size_t{kGroupSize} * kGroups));
  std::vector<uint32_t>& numbers = buffers[0];
  std::iota(numbers.begin(), numbers.end(), 1);
  vkgraft::compute::Device device;
  device.run({.spirv = kShader, .groups = {kGroups, 1, 1}}, buffers);

  uint32_t total = 0;
  for (uint32_t i = 0; i < numbers.size(); ++i) {
    total = (i % kGroupSize == 0 ? 0 : total) + collatz_steps(i + 1);
    if (numbers[i] != total) {
      std::fprintf(stderr, "prefix sum %u is %u, but should be %u\n", i, numbers[i], total);
      return 1;
    }
  }
  std::printf("%s: all %zu prefix sums of Collatz steps match the CPU's; the last is %u\n", device.name().c_str(),
              numbers.size(), total);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
