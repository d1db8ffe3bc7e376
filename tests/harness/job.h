#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace vkgraft::test {

using Words = std::vector<uint32_t>;

// One dispatch of a compute shader.
struct Job {
  std::string name;
  Words spirv;
  std::vector<Words> buffers;     // Set 0, bindings 0 and up. Storage buffers, unless named below.
  uint32_t uniform_bindings = 0;  // A bit for each binding that is a uniform buffer.
  uint32_t pushed_addresses = 0;  // A bit for each buffer whose device address goes in front of the push constants.
  Words push_constants;
  Words specialisation;        // The 32-bit constants with ids 0 and up.
  uint32_t subgroup_size = 0;  // Required where the GPU offers it. lavapipe has 8 only.
  std::array<uint32_t, 3> groups = {1, 1, 1};
};

struct JobResult {
  std::string error;  // A simulator fault, a crash, or a fallback to the driver. Empty when all went well.
  std::vector<Words> buffers;
  uint64_t modelled_cycles = 0;
};

// How jobs and results travel between processes. A reader consumes one record, and is false when it is cut short.
void append(Words& stream, const Job& job);
void append(Words& stream, const JobResult& result);
bool consume(std::span<const uint32_t>& stream, Job& job);
bool consume(std::span<const uint32_t>& stream, JobResult& result);

Words to_words(std::string_view bytes);

}  // namespace vkgraft::test
