#include <algorithm>
#include <vector>

#include "compiler/ir/unsupported.h"
#include "compiler/radv/lowering.h"
#include "compiler/radv/partial_quads.h"
#include "compiler/radv/pixel_exports.h"

// A fragment shader's inputs, and what the driver must know to feed them.
namespace vkgraft::radv {
namespace {

using ir::Interpolation;
using ir::SamplePoint;

// Of the ancillary VGPR. A rate is the logarithm of the fragment's width or height.
constexpr BitField kRateX = {2, 2};
constexpr BitField kRateY = {4, 2};
constexpr BitField kSampleId = {8, 4};
constexpr BitField kLayer = {16, 13};
// Of the pixel state.
constexpr BitField kSamples = {0, 4};
constexpr BitField kLineMode = {4, 2};
constexpr BitField kSamplesOfFirstInvocation = {6, 16};
constexpr BitField kLastCorner = {22, 2};  // 0 for points, 1 for lines and 2 for triangles.

constexpr uint32_t kSmoothLineMode = 3;
constexpr float kSmoothLineSamples = 4;
// The ring table holds the positions for 1, 2, 4 and 8 samples, one list after the other.
constexpr uint32_t kSamplePositionsOffset = 11 * 16;
constexpr uint32_t kSamplePositionBytes = 8;
constexpr uint32_t kMostSamples = 8;
constexpr unsigned kMostAttributes = 32;

using Pair = std::array<Value, 2>;

PixelInput offset(PixelInput first, unsigned by) { return static_cast<PixelInput>(static_cast<unsigned>(first) + by); }

class FragmentLowering final : public Lowering {
 public:
  FragmentLowering(const ir::Function& function, const Environment& environment)
      : Lowering(function, environment, HardwareStage::pixel),
        usage_(context_.usage),
        arguments_(context_.arguments),
        state_(environment.graphics.fragment),
        info_(context_.info.pixel) {
    context_.info.api_stages = stage_bit(ApiStage::fragment);
    arguments_.enable(SystemSgpr::primitive_mask);
    describe_tests();
    number_attributes();
  }

 private:
  unsigned own_user_sgprs() const override { return 2; }  // The epilog's address and the pixel state.

  void describe_tests() {
    const ir::ShaderFacts& facts = source.facts;
    info_.kills = usage_.kills;
    info_.writes_memory = usage_.writes_memory;
    info_.early_fragment_tests = facts.early_fragment_tests;
    info_.post_depth_coverage = facts.post_depth_coverage;
    if (facts.depth_layout == ir::DepthLayout::less) info_.conservative_depth = ConservativeDepth::less;
    if (facts.depth_layout == ir::DepthLayout::greater) info_.conservative_depth = ConservativeDepth::greater;
    info_.sample_shading =
        facts.sample_shading || usage_.reads(Builtin::sample_id) || usage_.reads(Builtin::sample_position);
  }

  uint8_t add_attribute(const InputUsage& input) {
    if (info_.attribute_count == kMostAttributes) throw ir::Unsupported("more than 32 interpolated attributes");
    if (int{input.interpolated_32} + int{input.interpolated_16} + int{input.per_vertex} > 1) {
      throw ir::Unsupported("a location whose components are interpolated in different ways");
    }
    const uint32_t bit = 1U << info_.attribute_count;
    if (input.interpolated_32) info_.interpolated_32_mask |= bit;
    if (input.interpolated_16) info_.interpolated_16_mask |= bit;
    if (input.per_vertex) info_.per_vertex_mask |= bit;
    return info_.attribute_count++;
  }

  void number_attributes() {
    constexpr InputUsage kInterpolated = {.interpolated_32 = true};
    info_.reads_point_coord = usage_.reads(Builtin::point_coord);
    info_.distance_mask = usage_.components(Builtin::clip_distance) | usage_.components(Builtin::cull_distance)
                                                                          << source.facts.clip_distances;
    info_.reads_viewport_index = usage_.reads(Builtin::viewport_index);
    info_.reads_primitive_id = usage_.reads(Builtin::primitive_id);

    if (info_.reads_point_coord) add_attribute(kInterpolated);
    for (unsigned which = 0; which < 2; ++which) {
      if ((info_.distance_mask >> 4 * which & 0xf) == 0) continue;
      attributes_[varying_distances_0 + which] = add_attribute(kInterpolated);
    }
    for (unsigned location = 0; location < kMaxLocations; ++location) {
      if (usage_.inputs[location].components == 0) continue;
      info_.location_mask |= 1U << location;
      attributes_[location] = add_attribute(usage_.inputs[location]);
    }
    if (info_.reads_viewport_index) attributes_[varying_viewport_index] = add_attribute({});
    if (info_.reads_primitive_id) attributes_[varying_primitive_id] = add_attribute({});
  }

  Value primitive_mask() { return arguments_.system(SystemSgpr::primitive_mask); }
  Value ancillary(BitField which) { return context_.field(arguments_.pixel(PixelInput::ancillary), which); }
  Value pixel_state(BitField which) { return context_.field(arguments_.user(UserData::pixel_state), which); }
  Pair pixel_pair(PixelInput input) { return {arguments_.pixel(input, 0), arguments_.pixel(input, 1)}; }
  Value derivative(Value value, bool along_y, bool fine = false) {
    return b.emit(Op::derivative, Type::b32, {value}, ir::Derivative{along_y, fine});
  }

  Pair centre(bool linear) { return pixel_pair(linear ? PixelInput::linear_centre : PixelInput::perspective_centre); }

  // With the centre enabled too, the hardware skips the centroid in a wave of fully covered pixels, and says so.
  Pair centroid(bool linear) {
    Pair result = pixel_pair(linear ? PixelInput::linear_centroid : PixelInput::perspective_centroid);
    const bool built_in_at_centre = info_.reads_point_coord || info_.distance_mask != 0;
    if (!(linear ? usage_.linear_centre : usage_.perspective_centre || built_in_at_centre)) return result;
    const Value skipped = b.ilt(primitive_mask(), b.u32(0));
    for (unsigned i = 0; i < 2; ++i) result[i] = b.select(skipped, centre(linear)[i], result[i]);
    return result;
  }

  Pair at_offset(bool linear, Value x, Value y) {
    Pair result = centre(linear);
    for (Value& weight : result) {
      const Value moved_in_x = b.ffma(derivative(weight, false), x, weight);
      weight = b.ffma(derivative(weight, true), y, moved_in_x);
    }
    return result;
  }

  Pair at_sample(bool linear, Value sample) {
    if (state_.samples == 1) return centre(linear);
    info_.needs_sample_positions = true;
    const Value samples = state_.samples != 0 ? b.u32(state_.samples) : pixel_state(kSamples);
    const Value entry = b.iadd(b.alu(Op::umin, sample, b.u32(kMostSamples - 1)), samples);
    const Value position =
        context_.load_constant(Type::dwords2, arguments_.ring_table(), b.imul(entry, kSamplePositionBytes),
                               kSamplePositionsOffset - kSamplePositionBytes, kSamplePositionBytes);
    Pair shift{};
    for (unsigned i = 0; i < 2; ++i) {
      shift[i] = b.select(b.ieq(samples, 1), b.f32(0), b.fadd(b.extract(position, i), b.f32(-0.5F)));
    }
    return at_offset(linear, shift[0], shift[1]);
  }

  Pair weights(const ir::InterfaceSlot& slot, ir::Values operands) {
    const bool linear = slot.interpolation == Interpolation::linear;
    switch (slot.point) {
      case SamplePoint::centroid: return centroid(linear);
      case SamplePoint::sample: return pixel_pair(linear ? PixelInput::linear_sample : PixelInput::perspective_sample);
      case SamplePoint::at_offset: return at_offset(linear, operands[0], operands[1]);
      case SamplePoint::at_sample: return at_sample(linear, operands[0]);
      default: return centre(linear);
    }
  }

  Value interpolate(Type type, const Pair& weights, uint8_t attribute, uint8_t component) {
    return b.emit(Op::hw_interpolate, type, {weights[0], weights[1], primitive_mask()},
                  ir::Attribute{attribute, component});
  }

  Value of_vertex(unsigned varying, uint8_t component, uint8_t vertex = 0) {
    return b.emit(Op::hw_attribute, Type::b32, {primitive_mask()},
                  ir::Attribute{attributes_[varying], component, vertex});
  }

  Value input(Type type, const ir::InterfaceSlot& slot, ir::Values operands) override {
    if (slot.interpolation == Interpolation::perspective || slot.interpolation == Interpolation::linear) {
      return interpolate(type, weights(slot, operands), attributes_[slot.location], slot.component);
    }
    const uint8_t vertex = slot.interpolation == Interpolation::vertex2   ? 2
                           : slot.interpolation == Interpolation::vertex1 ? 1
                                                                          : 0;
    return b.convert(Op::trunc, type, of_vertex(slot.location, slot.component, vertex));
  }

  // The hardware may turn a triangle's vertices round. Two bits for each quad say where the first one went.
  Value barycentric(bool linear, unsigned vertex) {
    info_.needs_provoking_vertex = true;
    const Value quad = b.lshr(b.emit(Op::lane_index, Type::b32), 2);
    const Value turns = b.alu(Op::ubfe, arguments_.system(SystemSgpr::provoking_vertices), b.shl(quad, 1), b.u32(2));
    const auto [i, j] = centre(linear);
    const Value others = b.fadd(i, j);
    const std::array weights = {b.fsub(b.f32(1), others), i, j};
    Value of_triangle = weights[vertex];
    for (unsigned turn = 1; turn < weights.size(); ++turn) {
      of_triangle = b.select(b.ieq(turns, turn), weights[(vertex + turn) % weights.size()], of_triangle);
    }
    const std::array of_line = {weights[0], others, b.f32(0)};
    const Value last_corner = pixel_state(kLastCorner);
    const Value of_point_or_line = b.select(b.ieq(last_corner, 0), b.f32(vertex == 0 ? 1 : 0), of_line[vertex]);
    return b.select(b.ieq(last_corner, 2), of_triangle, of_point_or_line);
  }

  Value distance(unsigned position) {
    if (position >= 8) throw ir::InvalidInput("more than eight clip and cull distances");
    return interpolate(Type::b32, centre(false), attributes_[varying_distances_0 + position / 4], position % 4);
  }

  Value frag_coord(unsigned component) {
    const Value value = arguments_.pixel(offset(PixelInput::position_x, component));
    if (component == 3) return b.alu(Op::frcp, value);
    if (component < 2 || !state_.may_shade_coarsely || !context_.environment.target.coarse_shading_shifts_depth) {
      return value;
    }
    // These chips take the depth of a two-pixel-wide fragment a sixteenth of its width too far left.
    const Value corrected = b.ffma(derivative(value, false, true), b.f32(1.0F / 16), value);
    return b.select(b.ieq(ancillary(kRateX), 1), corrected, value);
  }

  // The hardware gives every invocation the coverage of the whole pixel.
  Value sample_mask() {
    info_.reads_sample_mask = true;
    const Value coverage = arguments_.pixel(PixelInput::coverage);
    if (!info_.sample_shading && !state_.sample_shading) return coverage;
    return b.bit_and(coverage, b.shl(pixel_state(kSamplesOfFirstInvocation), ancillary(kSampleId)));
  }

  Value shading_rate() {
    constexpr uint32_t kTwoWide = 4;
    constexpr uint32_t kTwoTall = 1;
    info_.reads_shading_rate = true;
    const Value wide = b.select(b.ieq(ancillary(kRateX), 1), b.u32(kTwoWide), b.u32(0));
    return b.bit_or(wide, b.select(b.ieq(ancillary(kRateY), 1), b.u32(kTwoTall), b.u32(0)));
  }

  Value builtin(Builtin which, unsigned component) override {
    switch (which) {
      case Builtin::frag_coord: return frag_coord(component);
      case Builtin::front_facing: return b.alu(Op::flt, b.f32(0), arguments_.pixel(PixelInput::front_face));
      case Builtin::point_coord: return interpolate(Type::b32, centre(false), 0, component);
      case Builtin::clip_distance: return distance(component);
      case Builtin::cull_distance: return distance(source.facts.clip_distances + component);
      case Builtin::sample_id: return ancillary(kSampleId);
      case Builtin::sample_position:
        return b.alu(Op::ffract, arguments_.pixel(offset(PixelInput::position_x, component)));
      case Builtin::sample_mask: return component == 0 ? sample_mask() : b.u32(0);
      case Builtin::shading_rate: return shading_rate();
      case Builtin::barycentric: return barycentric(false, component);
      case Builtin::barycentric_linear: return barycentric(true, component);
      case Builtin::view_index:
      case Builtin::layer: return ancillary(kLayer);
      case Builtin::viewport_index: return of_vertex(varying_viewport_index, 0);
      case Builtin::primitive_id: return of_vertex(varying_primitive_id, 0);
      default: return Value::none;
    }
  }

  Vector subpass_origin() override {
    info_.reads_input_attachment = true;
    const Value pixel = arguments_.pixel(PixelInput::pixel_xy);
    return {b.bit_and(pixel, 0xffff), b.lshr(pixel, 16), ancillary(kLayer)};
  }

  // The driver draws a smooth line with four samples; the share that it covers scales the alpha.
  void smooth_lines(Outputs& outputs) {
    std::vector<Value*> alphas;
    std::vector<Value> plain;
    for (unsigned location = 0; location < kMaxColours; ++location) {
      Value& alpha = outputs.locations[location][3];
      if (!present(alpha) || outputs.kinds[location] != ir::NumberKind::floating || b.type(alpha) != Type::b32)
        continue;
      alphas.push_back(&alpha);
      if (std::ranges::count(plain, alpha) == 0) plain.push_back(alpha);
    }
    if (alphas.empty()) return;
    info_.smooths_lines = true;
    b.begin_if(b.ieq(pixel_state(kLineMode), kSmoothLineMode), ir::ControlHint::keep);
    const Value covered = b.convert(Op::u2f, Type::b32, b.alu(Op::bit_count, sample_mask()));
    const Value share = b.fmul(covered, b.f32(1 / kSmoothLineSamples));
    std::vector<Value> scaled = plain;
    for (Value& alpha : scaled) alpha = b.fmul(alpha, share);
    b.begin_else(scaled);
    const ir::Values merged = b.end_if(plain);
    for (Value* alpha : alphas) *alpha = merged[std::ranges::find(plain, *alpha) - plain.begin()];
  }

  uint32_t enabled_inputs() const {
    uint32_t mask = 0;
    for (unsigned bit = 0; bit < static_cast<unsigned>(PixelInput::count); ++bit) {
      if (arguments_.enabled(static_cast<PixelInput>(bit))) mask |= 1U << bit;
    }
    return mask;
  }

  void describe_inputs() {
    const auto bit = [](PixelInput input) { return 1U << static_cast<unsigned>(input); };
    const uint32_t used = enabled_inputs();
    info_.allows_flat_shading =
        (used & ~bit(PixelInput::front_face)) == 0 && !usage_.writes_memory && !usage_.needs_quads;
    info_.forbids_coarse_shading = usage_.reads(Builtin::sample_mask);

    // The hardware hangs without any weights, and on W without perspective ones.
    const bool perspective = (used & (bit(PixelInput::linear_sample) - 1)) != 0;
    const bool any_weights = (used & (bit(PixelInput::line_stipple) - 1)) != 0;
    if (!any_weights || (!perspective && (used & bit(PixelInput::position_w)) != 0)) {
      arguments_.enable(PixelInput::perspective_centre);
    }
    info_.input_enable = info_.input_address = enabled_inputs();
  }

  void end(const Outputs& written) override {
    Outputs outputs = written;
    if (context_.environment.target.smooth_lines && state_.lines_may_be_smooth) smooth_lines(outputs);
    export_pixel(context_, outputs);
    describe_inputs();
  }

  const Usage& usage_;
  Arguments& arguments_;
  const FragmentState& state_;
  PixelInfo& info_;
  std::array<uint8_t, varying_count> attributes_{};
};

}  // namespace

LoweredShader lower_fragment(const ir::Function& function, const Environment& environment) {
  const std::optional<ir::Function> repaired = take_derivatives_early(function, environment.switches);
  return FragmentLowering(repaired ? *repaired : function, environment).lower();
}

}  // namespace vkgraft::radv
