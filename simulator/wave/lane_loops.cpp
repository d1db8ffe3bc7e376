#include "simulator/wave/lane_loops.h"

#include <immintrin.h>

namespace vkgraft::simulator {
namespace {

constexpr unsigned kStep = 8;

__m256i load_step(const Lanes& lanes, unsigned first) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&lanes[first]));
}

void store_step(Lanes& lanes, unsigned first, __m256i values) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(&lanes[first]), values);
}

__m256i spread(LaneMask mask, unsigned first, uint32_t set) {
  const __m256i positions = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
  const __m256i chosen = _mm256_set1_epi32(static_cast<int>(mask >> first)) & positions;
  return _mm256_cmpeq_epi32(chosen, positions) & _mm256_set1_epi32(static_cast<int>(set));
}

LaneMask zero_lanes(__m256i values, unsigned first) {
  const __m256i zero = _mm256_cmpeq_epi32(values, _mm256_setzero_si256());
  return static_cast<LaneMask>(_mm256_movemask_ps(_mm256_castsi256_ps(zero))) << first;
}

}  // namespace

void expand_mask(LaneMask mask, uint32_t set, Lanes& lanes) {
  for (unsigned first = 0; first < kMaxLanes; first += kStep) store_step(lanes, first, spread(mask, first, set));
}

LaneMask nonzero_lanes(const Lanes& lanes) {
  LaneMask zero = 0;
  for (unsigned first = 0; first < kMaxLanes; first += kStep) zero |= zero_lanes(load_step(lanes, first), first);
  return ~zero;
}

LaneMask differing_lanes(const Lanes& a, const Lanes& b, uint32_t bit_mask) {
  const __m256i compared = _mm256_set1_epi32(static_cast<int>(bit_mask));
  LaneMask same = 0;
  for (unsigned first = 0; first < kMaxLanes; first += kStep) {
    same |= zero_lanes((load_step(a, first) ^ load_step(b, first)) & compared, first);
  }
  return ~same;
}

void blend(Lanes& target, const Lanes& source, LaneMask lanes, uint32_t bit_mask) {
  if (lanes == ~LaneMask{0} && bit_mask == ~0u) {
    for (unsigned first = 0; first < kMaxLanes; first += kStep) store_step(target, first, load_step(source, first));
    return;
  }
  for (unsigned first = 0; first < kMaxLanes && (lanes >> first) != 0; first += kStep) {
    const __m256i old = load_step(target, first);
    store_step(target, first, old ^ ((old ^ load_step(source, first)) & spread(lanes, first, bit_mask)));
  }
}

void widen_halves(Lanes& lanes) {
  for (unsigned first = 0; first < kMaxLanes; first += kStep) {
    const __m256i low = load_step(lanes, first) & _mm256_set1_epi32(0xffff);
    const __m128i halves = _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
    store_step(lanes, first, _mm256_castps_si256(_mm256_cvtph_ps(halves)));
  }
}

void narrow_to_halves(Lanes& lanes) {
  for (unsigned first = 0; first < kMaxLanes; first += kStep) {
    const __m128i halves = _mm256_cvtps_ph(_mm256_castsi256_ps(load_step(lanes, first)), _MM_FROUND_CUR_DIRECTION);
    store_step(lanes, first, _mm256_cvtepu16_epi32(halves));
  }
}

float half_to_float(uint32_t half) { return _cvtsh_ss(static_cast<uint16_t>(half)); }
uint32_t float_to_half(float value) { return _cvtss_sh(value, _MM_FROUND_TO_NEAREST_INT); }
uint32_t float_to_half_toward_zero(float value) { return _cvtss_sh(value, _MM_FROUND_TO_ZERO); }

}  // namespace vkgraft::simulator
