#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "compiler/ir/payloads.h"
#include "compiler/ir/zeroed_array.h"

namespace vkgraft::ir {

// A hash set of values with open addressing. The user hashes and compares what the values stand for.
class ValueTable {
 public:
  explicit ValueTable(uint32_t expected_size) : slots_(std::bit_ceil(std::max(expected_size, 32U) * 2)) {}

  // The entry that `equal` accepts, or else a new one holding Value::none, which the caller must fill.
  template <typename Equal>
  Value& find(uint32_t hash, const Equal& equal) {
    if (used_ * 2 >= slots_.size()) grow();
    const uint32_t mask = slots_.size() - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
      Slot& slot = slots_[at];
      if (slot.value == Value::none) {
        slot.hash = hash;
        ++used_;
        return slot.value;
      }
      if (slot.hash == hash && equal(slot.value)) return slot.value;
    }
  }

 private:
  struct Slot {
    uint32_t hash;
    Value value;
  };

  void grow();

  ZeroedArray<Slot> slots_;
  uint32_t used_ = 0;
};

// The high half of the result is the well-mixed one.
constexpr uint64_t mix_hash(uint64_t hash, uint64_t bits) { return (std::rotl(hash, 23) ^ bits) * 0x9E3779B97F4A7C15; }

}  // namespace vkgraft::ir
