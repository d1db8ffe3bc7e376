#include "tools/verify/inputs.h"

#include <algorithm>

namespace vkgraft::tools::verify {
namespace {

struct Style {
  uint32_t parameters[4];       // An integer parameter is one of these.
  uint32_t data_limit;          // A word of integer data is below this; zero means a float's bits.
  uint32_t negative_percent;    // Of floats. Without any, roots and powers are defined.
  uint32_t word_float_percent;  // How much of a block of plain words is taken for floats.
  double float_scale = 1;       // Some floats are texel sizes, or scale an index.
};

constexpr Style kStyles[kInputStyles] = {
    {{1, 2, 3, 4}, 16, 25, 100}, {{0, 1, 1, 2}, 4, 0, 100},           {{32, 32, 32, 32}, 0, 25, 75},
    {{1, 1, 1, 1}, 2, 0, 0},     {{256, 256, 256, 256}, 8, 25, 100},  {{1, 4, 8, 16}, 0, 0, 90},
    {{0, 0, 0, 1}, 1, 0, 100},   {{2, 2, 2, 2}, 2, 0, 90, 1.0 / 512},
};

// SplitMix64: the same on every machine, which the standard library's distributions are not.
uint64_t next(uint64_t& state) {
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

bool chance(uint64_t& state, uint32_t percent) { return next(state) % 100 < percent; }

}  // namespace

Inputs::Inputs(const InputSet& set) : set_(set), values_(set.seed), nudges_(set.nudge) {
  values_ = next(values_) + set.style;
}

// Between 1/8 and 2 before scaling. Eleven significant bits, the last of them set, convert to a half float exactly and
// lie on no boundary that a shader is likely to test.
uint64_t Inputs::floating(const Slot& slot, bool may_nudge) {
  constexpr double kBinades[] = {0.125, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5, 1};
  const Style& style = kStyles[set_.style % kInputStyles];
  const uint64_t random = next(values_);
  const double size =
      (1 + (random % 1024 | 1) / 1024.0) * kBinades[(random >> 10) % std::size(kBinades)] * style.float_scale;
  const bool negative = chance(values_, style.negative_percent);
  const uint64_t bits = bits_of(slot, negative ? -size : size);
  if (set_.nudge == 0 || !may_nudge || slot.bits < 32) return bits;
  return chance(nudges_, 50) ? bits + 1 : bits - 1;
}

uint64_t Inputs::integer(const Slot& slot, Role role, bool untyped) {
  const Style& style = kStyles[set_.style % kInputStyles];
  if (role == Role::parameters) {
    if (untyped && chance(values_, style.word_float_percent)) return floating(slot);
    return style.parameters[next(values_) % std::size(style.parameters)];
  }
  if (role == Role::attributes) return next(values_) % std::max(style.data_limit, 1U);
  if (slot.bits < 32) return next(values_);
  if (style.data_limit != 0) return next(values_) % style.data_limit;
  // These may well be integers after all, and any copy of them would look unstable. So the first nudge, which is all
  // that an agreeing result gets, leaves them alone.
  return floating(slot, set_.nudge > 1);
}

void Inputs::fill(std::span<char> memory, const Layout& layout, Role role) {
  const bool untyped = layout.plain_words && role == Role::parameters;
  layout.for_each(memory.size(), [&](const Slot& slot) {
    switch (slot.encoding) {
      case Encoding::floating: return store(memory, slot, untyped ? integer(slot, role, true) : floating(slot));
      case Encoding::unorm:
      case Encoding::snorm: return store(memory, slot, next(values_));
      case Encoding::signed_integer:
      case Encoding::unsigned_integer: return store(memory, slot, integer(slot, role, untyped));
      case Encoding::pointer: return;
    }
  });
}

}  // namespace vkgraft::tools::verify
