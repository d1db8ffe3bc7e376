#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

namespace vkgraft::simulator {

// Finds loads that hardware could serve from a stale cache line, within one workgroup. Each of the two compute units
// that a WGP-mode group spans has a vector cache, and neither sees the other's stores. The scalar cache sees none.
// Also finds loads of what the other unit may still be storing, since a barrier does not wait for stores.
class Caches {
 public:
  void reset(unsigned wave_count, bool wgp_mode);

  // A load with glc bypasses the cache.
  void vector_load(unsigned wave, uint64_t address, bool glc) {
    if (!in_flight_.empty()) check_arrival(wave, address);
    if (spans_compute_units_ && !glc) load(vector_[wave % 2], wave, address);
  }
  void scalar_load(unsigned wave, uint64_t address, bool glc) {
    if (!in_flight_.empty()) check_arrival(wave, address);
    if (!glc) load(scalar_, wave, address);
  }
  // An instruction that vscnt counts. The stores that follow are its own.
  void begin_store(unsigned wave);
  void store(unsigned wave, uint64_t address, bool counted);
  void wait_for_stores(unsigned wave, size_t outstanding);
  void barrier();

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

  void check_arrival(unsigned wave, uint64_t address) const;

  std::vector<std::deque<std::vector<uint64_t>>> unwaited_;  // Word addresses, by wave and instruction.
  std::unordered_map<uint64_t, unsigned> in_flight_;         // Those at the last barrier, and their waves.
  std::array<Cache, 2> vector_{};
  Cache scalar_{};
  bool spans_compute_units_ = false;
  uint16_t phase_ = 0;
};

}  // namespace vkgraft::simulator
