// many_pipelines COUNT ODD: runs COUNT pipelines, of which only number ODD has an exclusive or, and checks the result.

#include <cstdlib>

#include "samples/compute/device.h"

namespace {

constexpr uint32_t kShader[] = {
#include "step.inc"
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const uint32_t count = std::strtoul(argv[1], nullptr, 10);
  const uint32_t odd = std::strtoul(argv[2], nullptr, 10);
  vkgraft::compute::Device device;
  bool right = true;
  for (uint32_t number = 1; number <= count; ++number) {
    const uint32_t constants[] = {number, number == odd};
    std::vector<std::vector<uint32_t>> buffers = {{number}};
    device.run({.spirv = kShader, .specialisation = constants}, buffers);
    right &= buffers[0][0] == (number == odd ? 0 : 2 * number);
  }
  return right ? 0 : 1;
}
