#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace vkgraft::simulator {

inline constexpr unsigned kMaxLanes = 64;

inline constexpr uint32_t kFloatOne = 0x3f800000;

using LaneMask = uint64_t;
// One vector register. A wave32 uses the first half.
using Lanes = std::array<uint32_t, kMaxLanes>;

constexpr LaneMask first_lanes(unsigned count) {
  return count >= kMaxLanes ? ~LaneMask{0} : (LaneMask{1} << count) - 1;
}
constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask mask, unsigned lane) { return ((mask >> lane) & 1) != 0; }

inline constexpr LaneMask kQuadStarts = 0x1111111111111111;
// The first lane, and all lanes, of each quad that has one in the mask.
constexpr LaneMask any_in_quad(LaneMask mask) { return (mask | mask >> 1 | mask >> 2 | mask >> 3) & kQuadStarts; }
constexpr LaneMask whole_quads(LaneMask mask) { return any_in_quad(mask) * 0xf; }

// for (unsigned lane : EachLane(mask))
class EachLane {
 public:
  explicit constexpr EachLane(LaneMask mask) : mask_(mask) {}
  constexpr EachLane begin() const { return *this; }
  constexpr EachLane end() const { return EachLane(0); }
  constexpr unsigned operator*() const { return std::countr_zero(mask_); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr bool operator!=(const EachLane& other) const { return mask_ != other.mask_; }

 private:
  LaneMask mask_;
};

}  // namespace vkgraft::simulator
