#pragma once

// Loops over whole registers, written so that they compile to vector instructions.

#include <cstddef>

#include "simulator/wave/lanes.h"

namespace vkgraft::simulator {

inline constexpr size_t kHalfWave = 32;

// Calls `step` for each of `count` lanes, 32 or 64. A step must touch its own lane only.
template <typename Step>
[[gnu::always_inline]] inline void for_lanes(size_t count, Step step) {
  for (size_t base = 0; base < count; base += kHalfWave) {
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (size_t lane = 0; lane < kHalfWave; ++lane) step(base + lane);
  }
}

// Sets the lanes of the mask to `set`, and the others to zero.
void expand_mask(LaneMask mask, uint32_t set, Lanes& lanes);
LaneMask nonzero_lanes(const Lanes& lanes);
LaneMask differing_lanes(const Lanes& a, const Lanes& b, uint32_t bit_mask = ~0u);
// Copies `bit_mask` in the given lanes.
void blend(Lanes& target, const Lanes& source, LaneMask lanes, uint32_t bit_mask);

// Between the low halves and floats, in place. Narrowing follows the host's rounding mode.
void widen_halves(Lanes& lanes);
void narrow_to_halves(Lanes& lanes);
float half_to_float(uint32_t half);
uint32_t float_to_half(float value);  // Rounds to nearest even.
uint32_t float_to_half_toward_zero(float value);

}  // namespace vkgraft::simulator
