#include "simulator/wave/storage.h"

#include <cstring>

#include "simulator/wave/lane_loops.h"

namespace vkgraft::simulator {
namespace {

// The usual size gets a copy of fixed length, which needs no call.
void copy(void* target, const void* source, unsigned size) {
  if (size == 4) {
    std::memcpy(target, source, 4);
  } else {
    std::memcpy(target, source, size);
  }
}

}  // namespace

uint32_t garbage(uint32_t position) {
  const uint32_t mixed = (position + 1) * 0x9E3779B1u;
  return (mixed ^ mixed >> 15) * 0x85EBCA77u;
}

void Vector::spoil(LaneMask lanes) {
  if (lanes == 0) return;
  if (unwritten == 0) twin = value;
  for (const unsigned lane : EachLane(lanes)) twin[lane] = ~value[lane];
  unwritten |= lanes;
}

void Vector::compare_twins(LaneMask lanes) { unwritten = differing_lanes(value, twin) & lanes; }

void Vector::merge(const Vector& source, LaneMask lanes, uint32_t bit_mask) {
  const bool whole = bit_mask == ~0u;
  const LaneMask suspect = (source.unwritten & lanes) | (whole ? unwritten & ~lanes : unwritten);
  if (suspect != 0) {
    if (unwritten == 0) twin = value;
    blend(twin, source.twins(), lanes, bit_mask);
  }
  blend(value, source.value, lanes, bit_mask);
  unwritten = whole || suspect == 0 ? suspect : differing_lanes(value, twin) & suspect;
}

void TrackedBytes::reset(size_t size) {
  static std::vector<uint8_t> pattern, complement;
  while (pattern.size() < size) {
    pattern.push_back(garbage(pattern.size()) >> 24);
    complement.push_back(~pattern.back());
  }
  value_.assign(pattern.data(), pattern.data() + size);
  twin_.assign(complement.data(), complement.data() + size);
}

Scalar TrackedBytes::read(size_t offset, unsigned size) const {
  Scalar data;
  copy(&data.value, &value_[offset], size);
  copy(&data.twin, &twin_[offset], size);
  return data;
}

void TrackedBytes::write(size_t offset, unsigned size, Scalar data) {
  copy(&value_[offset], &data.value, size);
  copy(&twin_[offset], &data.twin, size);
}

}  // namespace vkgraft::simulator
