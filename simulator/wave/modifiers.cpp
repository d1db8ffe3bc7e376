#include "simulator/wave/modifiers.h"

#include <cfenv>
#include <cmath>
#include <utility>

namespace vkgraft::simulator {
namespace {

using isa::Select;
using isa::Type;

struct FloatLayout {
  uint32_t sign, exponent;  // In the word that holds them.
};
constexpr FloatLayout kHalf{0x8000, 0x7c00};
constexpr FloatLayout kSingle{0x80000000, 0x7f800000};
constexpr FloatLayout kDouble{0x80000000, 0x7ff00000};

struct Part {
  unsigned first, width;
};

Part part_of(Select select) {
  if (select == Select::dword) return {0, 32};
  const auto number = static_cast<unsigned>(select);
  return select >= Select::word0 ? Part{(number - static_cast<unsigned>(Select::word0)) * 16, 16} : Part{number * 8, 8};
}

void extract(const Lanes& from, Lanes& to, Part part, bool sign_extends, unsigned lanes) {
  const unsigned up = 32 - part.first - part.width, down = 32 - part.width;
  if (sign_extends) {
    for_lanes(lanes, [&](size_t lane) { to[lane] = static_cast<int32_t>(from[lane] << up) >> down; });
  } else {
    for_lanes(lanes, [&](size_t lane) { to[lane] = from[lane] << up >> down; });
  }
}

void change_sign(const Lanes& from, Lanes& to, const SourceForm& form, uint32_t sign, unsigned lanes) {
  const uint32_t kept = form.absolute ? ~sign : ~0u, flipped = form.negated ? sign : 0;
  for_lanes(lanes, [&](size_t lane) { to[lane] = (from[lane] & kept) ^ flipped; });
}

void flush(const Lanes& from, Lanes& to, FloatLayout layout, unsigned lanes) {
  const uint32_t kept = ~(layout.sign - 1);
  for_lanes(lanes, [&](size_t lane) { to[lane] = from[lane] & ((from[lane] & layout.exponent) == 0 ? kept : ~0u); });
}

void flush_doubles(Lanes& low, Lanes& high, unsigned lanes) {
  for_lanes(lanes, [&](size_t lane) { low[lane] = (high[lane] & kDouble.exponent) == 0 ? 0 : low[lane]; });
  flush(high, high, kDouble, lanes);
}

void flush_half_pairs(Lanes& pairs, unsigned lanes) {
  for_lanes(lanes, [&](size_t lane) {
    const uint32_t low = (pairs[lane] & kHalf.exponent) == 0 ? kHalf.sign : 0xffff;
    const uint32_t high = (pairs[lane] >> 16 & kHalf.exponent) == 0 ? kHalf.sign : 0xffff;
    pairs[lane] &= low | high << 16;
  });
}

SourceLanes modify_wide(SourceLanes raw, const SourceForm& form, bool flushes, unsigned lanes, WideLanes& room) {
  if (!form.absolute && !form.negated && !flushes) return raw;
  room.low = *raw.low;
  change_sign(*raw.high, room.high, form, kDouble.sign, lanes);
  if (flushes) flush_doubles(room.low, room.high, lanes);
  return {&room.low, &room.high};
}

// `factor` is 1 without an output modifier. With one, -0 becomes +0.
template <typename T>
T scale_and_clamp(T value, T factor, bool clamps, FloatMode mode) {
  if (factor != 1) value = value == 0 ? 0 : value * factor;
  if (!clamps || (std::isnan(value) && !mode.clamps_nan_to_zero)) return value;
  return value > 0 ? std::min(value, T{1}) : 0;
}

}  // namespace

SourceLanes apply_source_modifiers(SourceLanes raw, const SourceForm& form, Sources convention, FloatMode mode,
                                   unsigned lanes, WideLanes& room) {
  const Type type = form.type;
  const bool flushes = isa::is_float(type) && convention != Sources::classified && mode.flushes_sources(type);
  if (isa::is_64_bit(type)) return modify_wide(raw, form, flushes, lanes, room);

  const Lanes* value = raw.low;
  const auto changed = [&]() -> const Lanes& { return *std::exchange(value, &room.low); };
  if (form.select != Select::dword) extract(changed(), room.low, part_of(form.select), form.sign_extends, lanes);
  if (isa::is_16_bit(type)) {
    extract(changed(), room.low, {0, 16}, type == Type::b16 && convention == Sources::signed16, lanes);
  }
  const FloatLayout layout = isa::is_16_bit(type) ? kHalf : kSingle;
  if (form.absolute || form.negated) change_sign(changed(), room.low, form, layout.sign, lanes);
  if (flushes && type != Type::pk_f16) flush(changed(), room.low, layout, lanes);
  if (type == Type::f16 && convention <= Sources::signed16) widen_halves(room.low);
  return {value, nullptr};
}

void finish_float_result(Lanes& low, Lanes& high, Type type, const isa::Modifiers& modifiers, FloatMode mode,
                         unsigned lanes) {
  if (!isa::is_float(type)) return;
  const bool flushes = mode.flushes_results(type);
  // Hardware ignores the output modifier when it keeps denormal results.
  constexpr float kFactors[] = {1, 2, 4, 0.5};
  const float factor = flushes ? kFactors[static_cast<size_t>(modifiers.omod)] : 1;
  const bool clamps = modifiers.clamp;

  if (type == Type::pk_f16) {
    if (clamps) unmodelled("a clamp on this instruction");
    if (flushes) flush_half_pairs(low, lanes);
  } else if (type == Type::f64) {
    for (unsigned lane = 0; lane < lanes && (clamps || factor != 1); ++lane) {
      const auto value = std::bit_cast<double>(low[lane] | uint64_t{high[lane]} << 32);
      const auto result = std::bit_cast<uint64_t>(scale_and_clamp<double>(value, factor, clamps, mode));
      low[lane] = static_cast<uint32_t>(result);
      high[lane] = result >> 32;
    }
    if (flushes) flush_doubles(low, high, lanes);
  } else {
    if (clamps || factor != 1) {
      if (flushes && type == Type::f32) flush(low, low, kSingle, lanes);
      for_lanes(lanes, [&](size_t lane) {
        low[lane] = std::bit_cast<uint32_t>(scale_and_clamp(std::bit_cast<float>(low[lane]), factor, clamps, mode));
      });
    }
    if (type == Type::f16) narrow_to_halves(low);
    if (flushes) flush(low, low, type == Type::f16 ? kHalf : kSingle, lanes);
  }
}

uint32_t place_result(Lanes& result, Select select, isa::Unused unused, unsigned lanes) {
  if (select == Select::dword) return ~0u;
  const Part part = part_of(select);
  extract(result, result, {0, part.width}, unused == isa::Unused::sign_extend, lanes);
  for_lanes(lanes, [&](size_t lane) { result[lane] <<= part.first; });
  return unused == isa::Unused::preserve ? bits(~0u, 0, part.width) << part.first : ~0u;
}

void ScopedRounding::set(Rounding rounding) {
  constexpr int kHostModes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  std::fesetround(kHostModes[static_cast<size_t>(rounding)]);
}

}  // namespace vkgraft::simulator
