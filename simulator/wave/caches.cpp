#include "simulator/wave/caches.h"

#include <cinttypes>

#include "compiler/isa/fields.h"
#include "simulator/fault.h"
#include "simulator/gpu/memory.h"

namespace vkgraft::simulator {

void Caches::reset(unsigned wave_count, bool wgp_mode) {
  spans_compute_units_ = wgp_mode && wave_count > 1;
  if (spans_compute_units_) vector_ = {};
  scalar_ = {};
  unwaited_.resize(spans_compute_units_ ? wave_count : 0);
  for (auto& stores : unwaited_) stores.clear();
  in_flight_.clear();
}

void Caches::begin_store(unsigned wave) {
  if (!spans_compute_units_) return;
  unwaited_[wave].emplace_back();
  wait_for_stores(wave, isa::WaitCounts::kMaxVs);
}

void Caches::wait_for_stores(unsigned wave, size_t outstanding) {
  while (spans_compute_units_ && unwaited_[wave].size() > outstanding) unwaited_[wave].pop_front();
}

void Caches::barrier() {
  ++phase_;
  in_flight_.clear();
  for (unsigned wave = 0; wave < unwaited_.size(); ++wave) {
    for (const std::vector<uint64_t>& words : unwaited_[wave]) {
      for (const uint64_t word : words) in_flight_[word] = wave;
    }
  }
}

void Caches::check_arrival(unsigned wave, uint64_t address) const {
  const auto found = in_flight_.find((address & Memory::kAddressMask) / 4);
  if (found != in_flight_.end() && found->second % 2 != wave % 2) {
    fault("%#" PRIx64 " is read, but wave %u entered the barrier without a wait for its store (vscnt)", address,
          found->second);
  }
}

void Caches::load(Cache& cache, unsigned wave, uint64_t address) const {
  const uint64_t tag = (address & Memory::kAddressMask) / kLineBytes;
  Line& line = cache[tag % kLines];
  if (line.tag != tag) line = {.tag = tag};
  const bool stale = (line.stale_words >> (address % kLineBytes / 4) & 1) != 0;
  if (stale && (line.writer == wave || line.phase != phase_)) {
    fault("the load of %#" PRIx64 " may miss an earlier store, since it does not bypass the %s cache", address,
          &cache == &scalar_ ? "scalar" : "compute unit's");
  }
}

void Caches::mark_stale(Cache& cache, unsigned wave, uint64_t address) const {
  const uint64_t tag = (address & Memory::kAddressMask) / kLineBytes;
  Line& line = cache[tag % kLines];
  if (line.tag != tag) return;
  line = {tag, line.stale_words | 1u << (address % kLineBytes / 4), static_cast<uint16_t>(wave), phase_};
}

void Caches::store(unsigned wave, uint64_t address, bool counted) {
  mark_stale(scalar_, wave, address);
  if (!spans_compute_units_) return;
  if (counted) unwaited_[wave].back().push_back((address & Memory::kAddressMask) / 4);
  mark_stale(vector_[1 - wave % 2], wave, address);
  // A unit's own store is visible to it.
  const uint64_t tag = (address & Memory::kAddressMask) / kLineBytes;
  Line& own = vector_[wave % 2][tag % kLines];
  if (own.tag == tag) own = {};
}

}  // namespace vkgraft::simulator
