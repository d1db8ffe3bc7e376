#include <csignal>
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/readers.h"

#pragma GCC visibility push(default)
extern "C" {

// Their headers come only with the runtimes, which an ordinary build and lint do without.
size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);
void __sanitizer_report_error_summary(const char* summary);

// libFuzzer's own limit is in wall time. At the soft limit on CPU time, this asks it to stop and print its totals.
int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  vkgraft::fuzz::VKGRAFT_FUZZ_READER.read({reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const std::exception& error) {
  __sanitizer_report_error_summary(error.what());  // Standard error is closed to the readers' warnings.
  std::abort();
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  vkgraft::fuzz::Mutator mutator(seed, [](std::string& bytes) {
    constexpr size_t kGrowth = 128;
    const size_t before = bytes.size();
    bytes.resize(before + kGrowth);
    bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), before, bytes.size()));
  });
  std::string bytes(reinterpret_cast<const char*>(data), size);
  vkgraft::fuzz::VKGRAFT_FUZZ_READER.mutate(bytes, mutator);
  return bytes.copy(reinterpret_cast<char*>(data), room);
}
}
#pragma GCC visibility pop
