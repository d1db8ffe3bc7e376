#include "simulator/graphics/colour_target.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "simulator/graphics/register_fields.h"
#include "simulator/wave/lanes.h"

namespace vkgraft::simulator::graphics {
namespace {

using image::Numeric;
using image::Texel;

constexpr unsigned kTargetStride = 0x3c;  // Of the registers from CB_COLOR0_BASE on; the others are 4 apart.
constexpr uint8_t kCopy = 0xc;            // A logic operation's truth table, indexed by 2 * source + destination.
constexpr unsigned k3dResource = 2;

image::Format format_of(const Registers& registers, unsigned index) {
  const uint32_t code = registers.read(kColourFormat, index * kTargetStride);
  const image::Format format =
      image::colour_format(code, static_cast<Numeric>(registers.read(kColourNumeric, index * kTargetStride)));
  if (!format.valid()) unmodelled("colour format %u", code);
  if (registers.has(kColourHasDcc, index * kTargetStride))
    unmodelled("a colour target with DCC compression (RADV_DEBUG=nodcc turns it off)");
  return format;
}

std::array<uint8_t, 4> channel_order(unsigned channels, unsigned swap) {
  constexpr std::array<uint8_t, 4> kOrders[4][4] = {{{0}, {1}, {2}, {3}},
                                                    {{0, 1}, {0, 3}, {1, 0}, {3, 0}},
                                                    {{0, 1, 2}, {0, 1, 3}, {2, 1, 0}, {3, 1, 0}},
                                                    {{0, 1, 2, 3}, {2, 1, 0, 3}, {3, 2, 1, 0}, {3, 0, 1, 2}}};
  return kOrders[channels - 1][swap];
}

unsigned sample_count(const Registers& registers, unsigned index) {
  return 1u << registers.read(kColourLog2Samples, index * kTargetStride);
}

// Each sample's place in FMASK takes this many bits.
unsigned fmask_bits(unsigned samples) { return samples / 2; }
unsigned fmask_bytes(unsigned samples) { return samples == kMaxSamples ? 4 : 1; }

// `plane` gives what differs between the colours and FMASK.
Attachment make_attachment(Memory& memory, const Registers& registers, unsigned index, image::SurfaceShape plane) {
  const uint32_t size = registers[CB_COLOR0_ATTRIB2 + 4 * index];
  const uint32_t view = registers[CB_COLOR0_VIEW + index * kTargetStride];
  plane.width = kColourLastX.in(size) + 1;
  plane.height = kColourLastY.in(size) + 1;
  plane.levels = kColourLastLevel.in(size) + 1;
  plane.is_3d = registers.read(kColourResourceType, 4 * index) == k3dResource;
  return {memory, plane, kColourLevel.in(view), kColourFirstSlice.in(view), kColourLastSlice.in(view)};
}

}  // namespace

bool ColourTarget::is_bound(const Registers& registers, unsigned index) {
  return registers.read(kColourFormat, index * kTargetStride) != 0;
}

ColourTarget::ColourTarget(Memory& memory, const Registers& registers, unsigned index)
    : format_(format_of(registers, index)),
      order_(channel_order(format_.channels, registers.read(kColourSwap, index * kTargetStride))),
      texels_(make_attachment(
          memory, registers, index,
          {.address = registers.read_address(CB_COLOR0_BASE + index * kTargetStride, CB_COLOR0_BASE_EXT + 4 * index),
           .swizzle_mode = registers.read(kColourSwizzle, 4 * index),
           .samples = sample_count(registers, index),
           .element_bytes = format_.bytes})),
      blend_(format_.is_integer() ? 0 : registers[CB_BLEND0_CONTROL + 4 * index], registers.generation()),
      logic_op_(registers.read(kLogicOp)),
      has_no_alpha_(registers.has(kColourHasNoAlpha, index * kTargetStride)) {
  if (registers.has(kColourHasFmask, index * kTargetStride) && samples() > 1) {
    fmask_ = make_attachment(memory, registers, index,
                             {.address = registers.read_address(CB_COLOR0_FMASK + index * kTargetStride,
                                                                CB_COLOR0_FMASK_BASE_EXT + 4 * index),
                              .swizzle_mode = registers.read(kFmaskSwizzle, 4 * index),
                              .element_bytes = fmask_bytes(samples())});
  }
  const bool has_no_logic_ops = format_.numeric == Numeric::floating || format_.numeric == Numeric::srgb;
  if (has_no_logic_ops || registers.has(kSkipsLogicOp, 4 * index)) logic_op_ = kCopy;
  for (unsigned i = 0; i < 4; ++i) blend_constant_[i] = read_float(registers, CB_BLEND_RED + 4 * i);

  const unsigned enabled = registers.read(kTargetChannels.nth(index)) & registers.read(kShaderChannels.nth(index));
  for (unsigned channel = 0, position = 0; channel < format_.channels; position += format_.bits[channel++]) {
    if (!bit(enabled, order_[channel])) continue;
    written_ |= 1u << order_[channel];
    for (unsigned i = position; i < position + format_.bits[channel]; ++i) written_bits_[i / 8] |= 1u << i % 8;
  }
  replaces_ = std::popcount(written_) == format_.channels && logic_op_ == kCopy;
}

void ColourTarget::write(const Pixel& pixel, SampleMask coverage, const Texel& colour, const Texel& second_source) {
  uint8_t* elements = texels_.at(pixel);
  if (elements == nullptr) return;
  if (fmask_) scramble(pixel, elements);
  Element value = blend_.is_enabled() ? Element{} : encode(colour);
  for (const unsigned sample : EachLane(samples() == 1 ? 1 : coverage & first_lanes(samples()))) {
    uint8_t* element = elements + place_of(pixel, sample) * format_.bytes;
    if (blend_.is_enabled()) {
      value = encode(std::bit_cast<Texel>(
          blend_.apply({clamped(std::bit_cast<Colour>(colour)), clamped(std::bit_cast<Colour>(second_source)),
                        load(element), clamped(blend_constant_)})));
    }
    merge(value, element);
  }
}

void ColourTarget::resolve(const Pixel& pixel, ColourTarget& destination) {
  const uint8_t* elements = texels_.at(pixel);
  uint8_t* resolved = destination.texels_.at(pixel);
  if (elements == nullptr || resolved == nullptr) return;
  if (format_.is_integer()) fault("the colour block cannot resolve integers");
  Colour mean{};
  for (unsigned sample = 0; sample < samples(); ++sample) {
    const Colour colour = load(elements + place_of(pixel, sample) * format_.bytes);
    for (unsigned i = 0; i < 4; ++i) mean[i] += colour[i] / static_cast<float>(samples());
  }
  std::memcpy(resolved, destination.encode(std::bit_cast<Texel>(mean)).data(), destination.format_.bytes);
}

Colour ColourTarget::load(const uint8_t* element) const {
  const Texel texel = image::unpack(format_, element);
  Colour colour{0, 0, 0, 1};
  for (unsigned i = 0; i < format_.channels; ++i) colour[order_[i]] = std::bit_cast<float>(texel[i]);
  if (has_no_alpha_) colour[kAlpha] = 1;
  return colour;
}

ColourTarget::Element ColourTarget::encode(const Texel& colour) const {
  Texel texel{colour[order_[0]], colour[order_[1]], colour[order_[2]], colour[order_[3]]};
  image::Format format = format_;
  if (format.is_integer()) {  // The colour block drops an integer's high bits: clamping is left to the shader.
    format.numeric = Numeric::uint;
    for (unsigned i = 0; i < format.channels; ++i) texel[i] = bits(texel[i], 0, format.bits[i]);
  }
  Element element;
  image::pack(format, texel, element.data());
  return element;
}

Colour ColourTarget::clamped(Colour colour) const {
  if (format_.numeric == Numeric::floating) return colour;
  const float lowest = format_.numeric == Numeric::snorm ? -1 : 0;
  for (float& channel : colour) channel = std::isnan(channel) ? 0 : std::clamp(channel, lowest, 1.0f);
  return colour;
}

void ColourTarget::merge(const Element& value, uint8_t* element) const {
  if (replaces_) {
    image::copy_element(element, value.data(), format_.bytes);
    return;
  }
  for (unsigned i = 0; i < format_.bytes; ++i) {
    unsigned result = 0;
    for (const unsigned row : EachLane(logic_op_)) {
      result |= (bit(row, 1) ? value[i] : ~value[i]) & (bit(row, 0) ? element[i] : ~element[i]);
    }
    element[i] = (result & written_bits_[i]) | (element[i] & ~written_bits_[i]);
  }
}

// Hardware stores a pixel's distinct colours in any order. Here each sample moves to the next one's place, so a
// shader that skips the FMASK lookup always reads a wrong sample.
void ColourTarget::scramble(const Pixel& pixel, uint8_t* elements) {
  std::array<uint8_t, kMaxSamples * image::kMaxElementBytes> moved;
  uint32_t word = 0;
  for (unsigned sample = 0; sample < samples(); ++sample) {
    const unsigned place = (sample + 1) % samples();
    std::memcpy(&moved[place * format_.bytes], elements + place_of(pixel, sample) * format_.bytes, format_.bytes);
    word |= place << sample * fmask_bits(samples());
  }
  std::memcpy(elements, moved.data(), samples() * format_.bytes);
  if (fmask_) std::memcpy(fmask_->at(pixel), &word, fmask_bytes(samples()));
}

unsigned ColourTarget::place_of(const Pixel& pixel, unsigned sample) {
  if (!fmask_) return sample;
  const unsigned position = sample * fmask_bits(samples());
  return fmask_->at(pixel)[position / 8] >> position % 8 & (samples() - 1);
}

}  // namespace vkgraft::simulator::graphics
