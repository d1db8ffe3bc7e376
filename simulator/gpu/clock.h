#pragma once

#include <cstdint>
#include <optional>

namespace vkgraft::simulator {

// Turns modelled cycles into time. With noise, the GPU's speed changes from one submission to the next as a real one's
// does: a slow drift, like heat, and a jitter in which neighbours are alike.
class Clock {
 public:
  void add_noise(uint64_t seed) { state_ = seed; }

  // `cycles` is the count of modelled cycles so far.
  void begin_submission(uint64_t cycles);
  uint64_t time(uint64_t cycles) const { return time_ + static_cast<uint64_t>((cycles - cycles_) * slowness_); }

 private:
  std::optional<uint64_t> state_;
  uint64_t cycles_ = 0;  // When the speed last changed, like `time_`.
  uint64_t time_ = 0;
  double slowness_ = 1;
  double drift_ = 0;
  double jitter_ = 0;
};

}  // namespace vkgraft::simulator
