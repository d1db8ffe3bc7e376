#pragma once

// Storage that knows what was never written.
//
// Each register, LDS and scratch bit has a twin. Both start as garbage, each the complement of the other, and every
// instruction works on both. A bit that differs from its twin depends on something unwritten. So masks, shifts and
// selects that drop the garbage need no rules of their own, and raise no false alarm.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "simulator/wave/lanes.h"

namespace vkgraft::simulator {

// Arbitrary, but the same in every run.
uint32_t garbage(uint32_t position);

struct Scalar {
  constexpr Scalar() = default;
  constexpr explicit Scalar(uint64_t known) : value(known), twin(known) {}
  constexpr Scalar(uint64_t first, uint64_t second) : value(first), twin(second) {}
  constexpr bool is_known() const { return value == twin; }

  uint64_t value = 0;
  uint64_t twin = 0;
};

// A register's worth of results.
struct alignas(32) Vector {
  const Lanes& twins() const { return unwritten != 0 ? twin : value; }
  // Makes these lanes of `value` count as unwritten.
  void spoil(LaneMask lanes);
  // Sets `unwritten` after both arrays were filled in.
  void compare_twins(LaneMask lanes);
  // Takes `bit_mask` of the given lanes from another.
  void merge(const Vector& source, LaneMask lanes, uint32_t bit_mask);

  Lanes value;
  Lanes twin;  // Meaningless while `unwritten` is empty.
  LaneMask unwritten = 0;
};

// LDS or scratch.
class TrackedBytes {
 public:
  void reset(size_t size);
  size_t size() const { return value_.size(); }

  // Little-endian, up to 8 bytes.
  Scalar read(size_t offset, unsigned size) const;
  void write(size_t offset, unsigned size, Scalar data);

 private:
  std::vector<uint8_t> value_, twin_;
};

}  // namespace vkgraft::simulator
