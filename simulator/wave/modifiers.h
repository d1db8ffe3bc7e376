#pragma once

// What happens to a vector ALU instruction's values on their way into and out of its kernel.

#include "compiler/isa/modifiers.h"
#include "simulator/wave/kernel.h"
#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {

struct SourceForm {
  isa::Type type = isa::Type::b32;
  isa::Select select = isa::Select::dword;
  bool sign_extends = false;  // The selected part.
  bool absolute = false;
  bool negated = false;
};

// Room for a value of up to 64 bits.
struct alignas(32) WideLanes {
  Lanes low, high;
};

// Points to the value, which is in `room` if it had to change.
struct SourceLanes {
  const Lanes* low = nullptr;
  const Lanes* high = nullptr;
};

SourceLanes apply_source_modifiers(SourceLanes raw, const SourceForm& form, Sources convention, FloatMode mode,
                                   unsigned lanes, WideLanes& room);

// Output modifier, clamp, narrowing to a half, and denormal flushing. Does nothing to integers.
void finish_float_result(Lanes& low, Lanes& high, isa::Type type, const isa::Modifiers& modifiers, FloatMode mode,
                         unsigned lanes);

// Moves a result to the selected part of a register, and returns the bits that are to be written.
uint32_t place_result(Lanes& result, isa::Select select, isa::Unused unused, unsigned lanes);

// Sets the host's rounding mode for a scope.
class ScopedRounding {
 public:
  explicit ScopedRounding(Rounding rounding) : changed_(rounding != Rounding::nearest) {
    if (changed_) set(rounding);
  }
  ~ScopedRounding() {
    if (changed_) set(Rounding::nearest);
  }

 private:
  static void set(Rounding rounding);

  bool changed_;
};

}  // namespace vkgraft::simulator
