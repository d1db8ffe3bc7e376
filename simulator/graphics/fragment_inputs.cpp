#include "simulator/graphics/fragment_inputs.h"

#include <bit>

#include "simulator/graphics/blend.h"
#include "simulator/graphics/register_fields.h"
#include "simulator/image/format.h"
#include "simulator/wave/lane_loops.h"

namespace vkgraft::simulator::graphics {

// The bits of SPI_PS_INPUT_ENA, in the order of their registers.
enum class FragmentInputs::Input : uint8_t {
  perspective_sample,
  perspective_centre,
  perspective_centroid,
  pull_model,
  linear_sample,
  linear_centre,
  linear_centroid,
  line_stipple,
  position_x,
  position_y,
  position_z,
  position_w,
  front_face,
  ancillary,
  coverage,
  fixed_position,
};

namespace {

constexpr unsigned kInputVgprs[] = {2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1};
constexpr uint32_t kPerspectiveInputs = 0x0f, kInterpolationInputs = 0xff;
constexpr uint32_t kParameterLdsOffset = 0x1200;  // Arbitrary, so that a made-up m0 does not match.
constexpr unsigned kAtSample = 2;                 // A value of kPositionLocation.

constexpr unsigned kNewPrimitiveBits = 15;  // In m0, bit 15 + n marks quad n as the first of a primitive.
constexpr unsigned kAncillarySample = 8, kAncillaryLayer = 16;

uint32_t float_bits(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }

uint32_t difference(uint32_t to, uint32_t from, bool is_halves) {
  if (!is_halves) return std::bit_cast<uint32_t>(std::bit_cast<float>(to) - std::bit_cast<float>(from));
  const auto half = [&](unsigned shift) -> uint32_t {
    return float_to_half(half_to_float(to >> shift) - half_to_float(from >> shift));
  };
  return half(0) | half(16) << 16;
}

}  // namespace

LaneMask FragmentBatch::live_lanes() const {
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < entries.size() * kQuadPixels; ++lane) {
    if (entries[lane / kQuadPixels].quad.coverage[lane % kQuadPixels] != 0) lanes |= lane_bit(lane);
  }
  return lanes;
}

FragmentInputs::FragmentInputs(const Registers& registers, const SamplePattern& pattern)
    : registers_(registers),
      pattern_(pattern),
      enabled_(registers.read(kEnabledInputs)),
      allocated_(registers.read(kAllocatedInputs)),
      barycentric_control_(registers[SPI_BARYC_CNTL]),
      vertex_attributes_(registers.read(kVertexAttributes)),
      primitive_attributes_(registers.read(kPrimitiveAttributes)),
      reports_turns_(registers.has(kLoadsProvokingVertex)) {
  if ((enabled_ & kInterpolationInputs) == 0)
    fault("SPI_PS_INPUT_ENA enables no barycentric input, which hangs the GPU");
  if (bit(enabled_, static_cast<unsigned>(Input::position_w)) && (enabled_ & kPerspectiveInputs) == 0) {
    fault("SPI_PS_INPUT_ENA enables position W without a perspective input, which hangs the GPU");
  }
  if ((enabled_ & ~allocated_) != 0) fault("SPI_PS_INPUT_ENA enables an input that SPI_PS_INPUT_ADDR lacks");
}

// The hardware may turn a triangle's vertices round, so that the first is its second or third. That shows only to a
// shader which asks, and for those it is done in a fixed pattern.
unsigned FragmentInputs::turns_of(const Shape& shape, unsigned place_in_batch) const {
  return reports_turns_ && shape.kind == PrimitiveKind::triangle ? (place_in_batch + 1) % 3 : 0;
}

void FragmentInputs::launch(Wave wave, const FragmentBatch& batch) {
  primitive_mask_ = kParameterLdsOffset;
  for (unsigned i = 1; i < batch.entries.size(); ++i) {
    if (batch.entries[i].shape != batch.entries[i - 1].shape) primitive_mask_ |= 1u << (kNewPrimitiveBits + i);
  }
  const uint32_t rsrc2 = registers_[SPI_SHADER_PGM_RSRC2_PS];
  const unsigned user_sgprs = user_sgpr_count(rsrc2);
  wave.set_user_sgprs(0, registers_, SPI_SHADER_USER_DATA_PS_0, user_sgprs);
  wave.set_sgpr(user_sgprs, primitive_mask_);
  unsigned next_sgpr = user_sgprs + 1;
  if (reports_turns_) {
    uint32_t turns = 0;
    for (unsigned i = 0; i < batch.entries.size(); ++i) {
      turns |= turns_of(batch.shapes[batch.entries[i].shape], batch.entries[i].shape) << 2 * i;
    }
    wave.set_sgpr(next_sgpr++, turns);
  }
  wave.set_scratch_offset(next_sgpr);
  wave.set_exec(batch.live_lanes());

  const unsigned lanes = batch.entries.size() * kQuadPixels;
  std::array<Lanes, 3> vgprs{};
  unsigned first_vgpr = 0;
  for (const unsigned input : EachLane(allocated_)) {
    if (bit(enabled_, input)) {
      for (unsigned lane = 0; lane < lanes; ++lane) {
        const FragmentBatch::Entry& entry = batch.entries[lane / kQuadPixels];
        const auto values = values_of(static_cast<Input>(input), batch.shapes[entry.shape], entry, lane % kQuadPixels);
        for (unsigned i = 0; i < values.size(); ++i) vgprs[i][lane] = values[i];
      }
      for (unsigned i = 0; i < kInputVgprs[input]; ++i) wave.set_vgpr(first_vgpr + i, vgprs[i], first_lanes(lanes));
    }
    first_vgpr += kInputVgprs[input];
  }
}

[[gnu::always_inline]] inline std::array<uint32_t, 3> FragmentInputs::values_of(Input input, const Shape& shape,
                                                                                const FragmentBatch::Entry& entry,
                                                                                unsigned pixel) const {
  const unsigned x = entry.quad.x_of(pixel), y = entry.quad.y_of(pixel);
  const SampleMask coverage = entry.coverage[pixel];
  PixelOffset offset;
  const bool is_position = input >= Input::position_x && input <= Input::position_w;
  if (input == Input::perspective_sample || input == Input::linear_sample ||
      (is_position && kPositionLocation.in(barycentric_control_) == kAtSample)) {
    offset = pattern_.position(pixel, entry.sample);
  } else if (input == Input::perspective_centroid || input == Input::linear_centroid) {
    offset = pattern_.centroid(pixel, coverage);
  }
  const auto value = [&](Varying varying) { return shape.value(varying, x + offset.x, y + offset.y); };
  const auto turned = [&](double i, double j, double sum) -> std::array<uint32_t, 3> {
    const unsigned turns = turns_of(shape, entry.shape);
    const double weights[] = {sum - i - j, i, j};
    return {float_bits(weights[(4 - turns) % 3]), float_bits(weights[(5 - turns) % 3]), float_bits(sum)};
  };

  switch (input) {
    case Input::perspective_sample:
    case Input::perspective_centre:
    case Input::perspective_centroid: {
      const double w = 1 / value(kInverseW);
      return turned(value(kIOverW) * w, value(kJOverW) * w, 1);
    }
    case Input::pull_model: return turned(value(kIOverW), value(kJOverW), value(kInverseW));
    case Input::linear_sample:
    case Input::linear_centre:
    case Input::linear_centroid: return turned(value(kLinearI), value(kLinearJ), 1);
    case Input::line_stipple: return {};
    case Input::position_x: return {float_bits(x + offset.x)};
    case Input::position_y: return {float_bits(y + offset.y)};
    case Input::position_z: return {float_bits(value(kDepth))};
    case Input::position_w: return {float_bits(1 / value(kInverseW))};
    case Input::front_face:
      return {kFrontFaceIsInteger.in(barycentric_control_) != 0 ? uint32_t{shape.is_front}
                                                                : float_bits(shape.is_front ? 1 : -1)};
    case Input::ancillary:
      return {static_cast<uint32_t>(shape.kind) | entry.sample << kAncillarySample | shape.layer << kAncillaryLayer};
    case Input::coverage: return {pattern_.is_multisampled() ? coverage : uint32_t{coverage != 0}};
    case Input::fixed_position: return {x | y << 16};
  }
  return {};
}

LaneMask FragmentInputs::parameter(const Wave& wave, const FragmentBatch& batch, unsigned attribute, unsigned channel,
                                   Parameter which, Lanes& values) const {
  if (bits(wave.m0(), 0, 31) != primitive_mask_) fault("m0 does not hold the wave's primitive mask");
  if (attribute >= vertex_attributes_ + primitive_attributes_) {
    fault("attribute %u is read, but SPI_PS_IN_CONTROL declares %u", attribute,
          vertex_attributes_ + primitive_attributes_);
  }
  LaneMask unwritten = ~first_lanes(batch.entries.size() * kQuadPixels);
  Word word;
  for (unsigned i = 0; i < batch.entries.size(); ++i) {
    const unsigned shape = batch.entries[i].shape;
    if (i == 0 || shape != batch.entries[i - 1].shape)
      word = parameter_of(batch.shapes[shape], turns_of(batch.shapes[shape], shape), attribute, channel, which);
    std::fill_n(&values[i * kQuadPixels], kQuadPixels, word.bits);
    if (!word.is_written) unwritten |= first_lanes(kQuadPixels) << i * kQuadPixels;
  }
  return unwritten;
}

FragmentInputs::Word FragmentInputs::parameter_of(const Shape& shape, unsigned turns, unsigned attribute,
                                                  unsigned channel, Parameter which) const {
  const uint32_t control = registers_[SPI_PS_INPUT_CNTL_0 + 4 * attribute];
  const auto has = [control](Field flag) { return flag.in(control) != 0; };
  const unsigned corner = which == Parameter::p0 ? 0 : which == Parameter::p10 ? 1 : 2;
  const auto read = [&](const Parameters* source) {
    const unsigned slot = kParameterSlot.in(control);
    return Word{source->values[slot][channel], bit(source->written[slot], channel)};
  };
  AttributeSource source = shape.attributes;
  if (!has(kKeepsVertexOrder)) {
    for (unsigned i = 0; i < 3; ++i) source.corners[(i + turns) % 3] = shape.attributes.corners[i];
  }

  if (has(kIsPointCoordinate) && shape.kind == PrimitiveKind::point) {  // (I, J, 0, 1)
    return {float_bits(channel == (corner + 3) % 4 ? 1 : 0)};
  }
  if (has(kHasNoParameter)) {
    if (has(kIsFlat)) return read(source.corners[corner]);  // Each vertex's own value.
    const bool is_one = corner == 0 && has(channel == kAlpha ? kDefaultAlphaIsOne : kDefaultColourIsOne);
    return {!is_one ? 0 : has(kHoldsHalves) ? float_to_half(1) : float_bits(1)};
  }
  const bool is_per_primitive =
      registers_.generation() < Generation::gfx11 ? attribute >= vertex_attributes_ : has(kIsPerPrimitive);
  if (is_per_primitive) return corner == 0 ? read(source.primitive) : Word{};
  if (has(kIsFlat)) return corner == 0 ? read(source.provoking) : Word{};
  const Word first = read(source.corners[0]);
  if (corner == 0) return first;
  if (source.corners[corner] == source.corners[0]) return {};
  const Word other = read(source.corners[corner]);
  return {difference(other.bits, first.bits, has(kHoldsHalves)), first.is_written && other.is_written};
}

}  // namespace vkgraft::simulator::graphics
