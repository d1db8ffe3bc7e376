// One target of the colour block: blending, logic operations, write masks and FMASK.
#pragma once

#include <optional>

#include "simulator/gpu/registers.h"
#include "simulator/graphics/attachment.h"
#include "simulator/graphics/blend.h"
#include "simulator/graphics/shape.h"
#include "simulator/image/format.h"

namespace vkgraft::simulator::graphics {

constexpr unsigned kMaxColourTargets = 8;

class ColourTarget {
 public:
  static bool is_bound(const Registers& registers, unsigned index);
  ColourTarget(Memory& memory, const Registers& registers, unsigned index);

  unsigned samples() const { return texels_.samples(); }
  // The channels of the first or second source that can change the image.
  unsigned channels_read(bool of_second_source) const { return blend_.channels_read(written_, of_second_source); }

  // Colours are red, green, blue and alpha, as floats or integers.
  void write(const Pixel& pixel, SampleMask coverage, const image::Texel& colour, const image::Texel& second_source);
  // Writes the mean of the pixel's samples to `destination`.
  void resolve(const Pixel& pixel, ColourTarget& destination);

 private:
  using Element = std::array<uint8_t, image::kMaxElementBytes>;

  Colour load(const uint8_t* element) const;
  Element encode(const image::Texel& colour) const;
  Colour clamped(Colour colour) const;
  void merge(const Element& value, uint8_t* element) const;
  void scramble(const Pixel& pixel, uint8_t* elements);
  unsigned place_of(const Pixel& pixel, unsigned sample);

  image::Format format_;
  std::array<uint8_t, 4> order_;  // Which of red, green, blue and alpha each channel in memory holds.
  Attachment texels_;
  std::optional<Attachment> fmask_;
  Blend blend_;
  Colour blend_constant_{};
  unsigned written_ = 0;  // Of red, green, blue and alpha.
  Element written_bits_{};
  uint8_t logic_op_;
  bool has_no_alpha_;
  bool replaces_ = false;  // A write leaves nothing of the old element.
};

}  // namespace vkgraft::simulator::graphics
