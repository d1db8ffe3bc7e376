#pragma once

#include <array>
#include <cstdint>

namespace vkgraft::simulator {

// Finds loads that hardware could serve from a stale cache line, within one workgroup. Each of the two compute units
// that a WGP-mode group spans has a vector cache, and neither sees the other's stores. The scalar cache sees none.
class Caches {
 public:
  void reset(bool spans_compute_units);

  // For loads that use the cache, that is, without glc.
  void vector_load(unsigned wave, uint64_t address) {
    if (spans_compute_units_) load(vector_[wave % 2], wave, address);
  }
  void scalar_load(unsigned wave, uint64_t address) { load(scalar_, wave, address); }
  void store(unsigned wave, uint64_t address);
  void barrier() { ++phase_; }

  void invalidate_vector(unsigned wave) { vector_[wave % 2] = {}; }
  void invalidate_scalar() { scalar_ = {}; }

 private:
  static constexpr unsigned kLineBytes = 128;
  static constexpr unsigned kLines = 128;

  struct Line {
    uint64_t tag = 0;
    uint32_t stale_words = 0;
    // Of the latest store. Another wave's store must be seen only after a barrier; before one, it is a race.
    uint16_t writer = 0;
    uint16_t phase = 0;
  };
  using Cache = std::array<Line, kLines>;

  void load(Cache& cache, unsigned wave, uint64_t address) const;
  void mark_stale(Cache& cache, unsigned wave, uint64_t address) const;

  std::array<Cache, 2> vector_{};
  Cache scalar_{};
  bool spans_compute_units_ = false;
  uint16_t phase_ = 0;
};

}  // namespace vkgraft::simulator
