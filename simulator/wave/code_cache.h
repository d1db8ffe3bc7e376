#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "simulator/gpu/chips.h"
#include "simulator/gpu/memory.h"
#include "simulator/wave/op.h"

namespace vkgraft::simulator {

// Decoded programs, by address and wave size.
class CodeCache {
 public:
  explicit CodeCache(Memory& memory) : memory_(memory) {}

  // The result stays valid until the next call of memory_may_have_changed.
  const Program& find(uint64_t address, unsigned wave_size, Generation generation);
  // Between submissions, the driver may put other code at the same address.
  void memory_may_have_changed();

 private:
  struct Entry {
    Program program;
    uint64_t checked_in = 0;
  };

  Memory& memory_;
  std::map<std::pair<uint64_t, unsigned>, Entry> entries_;
  uint64_t epoch_ = 1;
  size_t decoded_ops_ = 0;
};

}  // namespace vkgraft::simulator
