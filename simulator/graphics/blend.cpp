#include "simulator/graphics/blend.h"

#include <algorithm>
#include <cmath>

#include "simulator/gpu/registers.h"
#include "simulator/graphics/register_fields.h"
#include "simulator/wave/lanes.h"

namespace vkgraft::simulator::graphics {

Blend::Blend(uint32_t control, Generation generation) : is_enabled_(kBlends.in(control) != 0) {
  constexpr Field kSourceFactor{0, 0, 5}, kFunction{0, 5, 3}, kDestinationFactor{0, 8, 5};
  // GFX11 closed the gap of two before the constant factors.
  const auto factor = [&](uint32_t code) {
    const bool is_moved =
        generation >= Generation::gfx11 && code > static_cast<uint32_t>(Factor::source_alpha_saturate);
    return static_cast<Factor>(is_moved ? code + 2 : code);
  };
  const auto equation = [&](unsigned index) {
    const uint32_t half = kBlendEquation.nth(index).in(control);
    return Equation{factor(kSourceFactor.in(half)), factor(kDestinationFactor.in(half)),
                    static_cast<Function>(kFunction.in(half))};
  };
  colour_ = equation(0);
  alpha_ = equation(kBlendsAlphaApart.in(control));
}

unsigned Blend::channels_read(unsigned written, bool of_second_source) const {
  unsigned read = of_second_source ? 0 : written;
  for (const unsigned channel : EachLane(is_enabled_ ? written : 0)) {
    const Equation& equation = channel == kAlpha ? alpha_ : colour_;
    for (const Factor factor : {equation.source, equation.destination}) {
      if (of_second_source) {
        if (factor == Factor::second_source || factor == Factor::one_minus_second_source) read |= 1u << channel;
        if (factor == Factor::second_source_alpha || factor == Factor::one_minus_second_source_alpha)
          read |= 1u << kAlpha;
      } else if (factor == Factor::source_alpha || factor == Factor::one_minus_source_alpha ||
                 factor == Factor::source_alpha_saturate) {
        read |= 1u << kAlpha;
      }
    }
  }
  return read;
}

float Blend::weight(Factor factor, const BlendInputs& in, unsigned channel) {
  switch (factor) {
    case Factor::zero: return 0;
    case Factor::one: return 1;
    case Factor::source: return in.source[channel];
    case Factor::one_minus_source: return 1 - in.source[channel];
    case Factor::source_alpha: return in.source[kAlpha];
    case Factor::one_minus_source_alpha: return 1 - in.source[kAlpha];
    case Factor::destination_alpha: return in.destination[kAlpha];
    case Factor::one_minus_destination_alpha: return 1 - in.destination[kAlpha];
    case Factor::destination: return in.destination[channel];
    case Factor::one_minus_destination: return 1 - in.destination[channel];
    case Factor::source_alpha_saturate:
      return channel == kAlpha ? 1 : std::min(in.source[kAlpha], 1 - in.destination[kAlpha]);
    case Factor::constant: return in.constant[channel];
    case Factor::one_minus_constant: return 1 - in.constant[channel];
    case Factor::second_source: return in.second_source[channel];
    case Factor::one_minus_second_source: return 1 - in.second_source[channel];
    case Factor::second_source_alpha: return in.second_source[kAlpha];
    case Factor::one_minus_second_source_alpha: return 1 - in.second_source[kAlpha];
    case Factor::constant_alpha: return in.constant[kAlpha];
    case Factor::one_minus_constant_alpha: return 1 - in.constant[kAlpha];
  }
  unmodelled("blend factor %u", static_cast<unsigned>(factor));
}

Colour Blend::apply(const BlendInputs& inputs) const {
  Colour result{};
  for (unsigned channel = 0; channel < result.size(); ++channel) {
    const Equation& equation = channel == kAlpha ? alpha_ : colour_;
    const float source = inputs.source[channel], destination = inputs.destination[channel];
    // In the colour block, zero times anything is zero.
    const auto scaled = [&](float value, Factor factor) {
      const float scale = weight(factor, inputs, channel);
      return scale == 0 ? 0 : value * scale;
    };
    const float from = scaled(source, equation.source), onto = scaled(destination, equation.destination);
    switch (equation.function) {
      case Function::add: result[channel] = from + onto; break;
      case Function::subtract: result[channel] = from - onto; break;
      case Function::minimum: result[channel] = std::fmin(source, destination); break;
      case Function::maximum: result[channel] = std::fmax(source, destination); break;
      case Function::reverse_subtract: result[channel] = onto - from; break;
    }
  }
  return result;
}

}  // namespace vkgraft::simulator::graphics
