#include "simulator/gpu/clock.h"

#include <cmath>
#include <numbers>

namespace vkgraft::simulator {
namespace {

// A random walk that is pulled back to zero.
struct Wander {
  double spread;       // Its standard deviation.
  double correlation;  // Between one step and the next.
};

constexpr Wander kDrift{0.08, 0.999};
constexpr Wander kJitter{0.02, 0.7};

// Between 0 and 1. The generator is SplitMix64, so a seed means the same with every standard library.
double uniform(uint64_t& state) {
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return std::ldexp(((bits ^ bits >> 31) >> 12) + 0.5, -52);
}

double step(double value, Wander wander, uint64_t& state) {
  const double radius = std::sqrt(-2 * std::log(uniform(state)));
  const double normal = radius * std::cos(2 * std::numbers::pi * uniform(state));
  return wander.correlation * value + wander.spread * std::sqrt(1 - wander.correlation * wander.correlation) * normal;
}

}  // namespace

void Clock::begin_submission(uint64_t cycles) {
  if (!state_) return;
  time_ = time(cycles);
  cycles_ = cycles;
  drift_ = step(drift_, kDrift, *state_);
  jitter_ = step(jitter_, kJitter, *state_);
  slowness_ = std::exp(drift_ + jitter_);
}

}  // namespace vkgraft::simulator
