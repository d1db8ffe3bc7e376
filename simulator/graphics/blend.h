// The blend equation of one colour target.
#pragma once

#include <array>
#include <cstdint>

#include "simulator/gpu/chips.h"

namespace vkgraft::simulator::graphics {

using Colour = std::array<float, 4>;
constexpr unsigned kAlpha = 3;

struct BlendInputs {
  Colour source, second_source, destination, constant;
};

class Blend {
 public:
  Blend(uint32_t control, Generation generation);  // CB_BLENDn_CONTROL

  bool is_enabled() const { return is_enabled_; }
  // The channels of the first or second source that reach the channels in `written`.
  unsigned channels_read(unsigned written, bool of_second_source) const;
  Colour apply(const BlendInputs& inputs) const;

 private:
  enum class Factor : uint8_t {
    zero,
    one,
    source,
    one_minus_source,
    source_alpha,
    one_minus_source_alpha,
    destination_alpha,
    one_minus_destination_alpha,
    destination,
    one_minus_destination,
    source_alpha_saturate,
    constant = 13,
    one_minus_constant,
    second_source,
    one_minus_second_source,
    second_source_alpha,
    one_minus_second_source_alpha,
    constant_alpha,
    one_minus_constant_alpha,
  };
  enum class Function : uint8_t { add, subtract, minimum, maximum, reverse_subtract };
  struct Equation {
    Factor source, destination;
    Function function;
  };

  static float weight(Factor factor, const BlendInputs& inputs, unsigned channel);

  bool is_enabled_;
  Equation colour_, alpha_;
};

}  // namespace vkgraft::simulator::graphics
