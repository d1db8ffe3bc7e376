#include <cstdint>

#include "tests/fuzz/readers.h"

extern "C" [[gnu::visibility("default")]] int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  vkgraft::fuzz::VKGRAFT_FUZZ_READER({reinterpret_cast<const char*>(data), size});
  return 0;
}
