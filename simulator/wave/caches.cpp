#include "simulator/wave/caches.h"

#include <cinttypes>

#include "simulator/fault.h"
#include "simulator/gpu/memory.h"

namespace vkgraft::simulator {

void Caches::reset(bool spans_compute_units) {
  spans_compute_units_ = spans_compute_units;
  if (spans_compute_units) vector_ = {};
  scalar_ = {};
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

void Caches::store(unsigned wave, uint64_t address) {
  mark_stale(scalar_, wave, address);
  if (!spans_compute_units_) return;
  mark_stale(vector_[1 - wave % 2], wave, address);
  // A unit's own store is visible to it.
  const uint64_t tag = (address & Memory::kAddressMask) / kLineBytes;
  Line& own = vector_[wave % 2][tag % kLines];
  if (own.tag == tag) own = {};
}

}  // namespace vkgraft::simulator
