#include "compiler/radv/pixel_exports.h"

#include <algorithm>
#include <string>

#include "compiler/ir/unsupported.h"
#include "compiler/radv/formats.h"

namespace vkgraft::radv {
namespace {

using isa::ExportTarget;
using isa::Opcode;

constexpr unsigned kAlpha = 3;
constexpr uint8_t kAllComponents = 0xf;

// A field of SPI_SHADER_COL_FORMAT.
enum class ExportFormat : uint8_t { none, r32, rg32, ra32, float16, unorm16, snorm16, uint16, sint16, rgba32 };

uint8_t components_of(ExportFormat format) {
  switch (format) {
    case ExportFormat::none: return 0;
    case ExportFormat::r32: return 0x1;
    case ExportFormat::rg32: return 0x3;
    case ExportFormat::ra32: return 0x9;
    default: return kAllComponents;
  }
}

// RB+ needs exactly these, and the driver's blend optimisations are set up for them.
ExportFormat export_format(const Format& format, bool blends, bool needs_alpha, bool rb_plus) {
  const bool normalised_16 = format.channel_bytes == 2 && format.numeric <= Numeric::snorm;
  const bool lone_byte = format.channel_bytes == 1 && format.channels == 1 && format.numeric != Numeric::srgb;
  if (format.channel_bytes == 4 || (normalised_16 && blends) || (lone_byte && !rb_plus && !needs_alpha)) {
    if (format.channels == 1) return needs_alpha ? ExportFormat::ra32 : ExportFormat::r32;
    return format.channels == 2 && !needs_alpha ? ExportFormat::rg32 : ExportFormat::rgba32;
  }
  if (normalised_16) return format.numeric == Numeric::unorm ? ExportFormat::unorm16 : ExportFormat::snorm16;
  if (format.is_integer()) return format.numeric == Numeric::uint ? ExportFormat::uint16 : ExportFormat::sint16;
  return ExportFormat::float16;
}

// What one colour target takes from the shader.
struct ColourTarget {
  ExportFormat format = ExportFormat::none;
  uint8_t location = 0;
  uint8_t components = 0;  // Those that can have an effect.
  bool is_float32 = false;
};

ColourTarget colour_target(const FragmentState& state, unsigned index, bool rb_plus) {
  const ColourAttachment& attachment = state.attachments[index];
  const bool for_coverage = index == 0 && state.alpha_to_coverage != Setting::off;
  const bool used = attachment.format != 0 && attachment.write_mask != 0 && attachment.location < kMaxColours;
  if (!used) return for_coverage ? ColourTarget{ExportFormat::ra32, 0, 1U << kAlpha} : ColourTarget{};

  const std::optional<Format> format = describe_format(attachment.format);
  if (!format || format->channel_bytes == 8)
    throw ir::Unsupported("colour format " + std::to_string(attachment.format));
  const bool needs_alpha = for_coverage || (attachment.blends && attachment.blend_reads_source_alpha);
  // The shared exponent depends on all three channels.
  const bool channels_mix = format->packing == Packing::other && format->numeric == Numeric::floating;
  const uint8_t stored = format->component_mask() & (channels_mix ? kAllComponents : attachment.write_mask);
  return {export_format(*format, attachment.blends, needs_alpha, rb_plus), attachment.location,
          static_cast<uint8_t>(stored | (needs_alpha ? 1U << kAlpha : 0)),
          format->channel_bytes == 4 && format->numeric == Numeric::floating};
}

std::array<ColourTarget, kMaxColours> colour_targets(const FragmentState& state, bool rb_plus) {
  std::array<ColourTarget, kMaxColours> targets{};
  for (unsigned i = 0; i < (state.dual_source ? 1 : kMaxColours); ++i) targets[i] = colour_target(state, i, rb_plus);
  if (state.dual_source) {
    targets[0].components = kAllComponents;
    targets[1] = targets[0];
    targets[1].location = 1;
  }
  return targets;
}

uint8_t present_mask(const Vector& values) {
  uint8_t mask = 0;
  for (unsigned i = 0; i < values.size(); ++i) mask |= present(values[i]) ? 1U << i : 0;
  return mask;
}

class PixelExports {
 public:
  PixelExports(Context& context, const Outputs& outputs)
      : context_(context),
        b(context.b),
        outputs_(outputs),
        state_(context.environment.graphics.fragment),
        info_(context.info.pixel) {}

  void run() {
    describe();
    if (!info_.depth_through_epilog) add_depth();
    if (!state_.to_epilog) add_colours();
    if (count_ == 0 && !info_.has_epilog) add_empty_export();
    for (unsigned i = 0; i < count_; ++i) {
      const bool last = i + 1 == count_ && !info_.has_epilog;
      const Pending& pending = exports_[i];
      context_.export_vector(pending.target, pending.values,
                             {.compressed = pending.compressed, .done = last, .valid_mask = last});
    }
    if (info_.has_epilog) jump_to_epilog();
  }

 private:
  struct Pending {
    ExportTarget target{};
    Vector values{};
    bool compressed = false;
  };

  void describe() {
    info_.writes_depth = present(outputs_.depth);
    info_.writes_stencil = present(outputs_.stencil);
    info_.writes_sample_mask = present(outputs_.sample_mask);
    info_.colour_0_components = present_mask(outputs_.locations[0]);
    for (unsigned location = 0; state_.to_epilog && location < kMaxColours; ++location) {
      if (present_mask(outputs_.locations[location]) != 0) info_.colours_written |= 0xfU << 4 * location;
    }
    info_.has_epilog = info_.colours_written != 0;

    // With alpha to one as well, the alpha that makes the coverage travels with the depth.
    const Setting needs_room = context_.generation.coverage_alpha_with_depth ? Setting::on : state_.alpha_to_one;
    const bool travels = state_.alpha_to_coverage != Setting::off && needs_room != Setting::off &&
                         present(outputs_.locations[0][kAlpha]);
    const bool known = state_.alpha_to_coverage == Setting::on && needs_room == Setting::on;
    info_.depth_through_epilog = travels && !known && info_.has_epilog;
    info_.writes_alpha_with_depth = travels && !info_.depth_through_epilog;
  }

  // Without a null target, one is made only to tell which pixels live: the driver then gives the first colour room.
  void add_empty_export() {
    if (context_.generation.export_flags) {
      exports_[count_++] = {ExportTarget::null};
    } else if (info_.kills) {
      exports_[count_++] = {ExportTarget::mrt0};
    }
  }

  Value widen(Value value, ir::NumberKind kind) {
    if (!present(value)) return value;
    const Op op = kind == ir::NumberKind::floating ? Op::f2f : kind == ir::NumberKind::sint ? Op::sext : Op::zext;
    return b.convert(op, Type::b32, value);
  }

  // The layouts are those of the SPI_SHADER_Z_FORMAT that follows from what is written.
  void add_depth() {
    const Value alpha =
        info_.writes_alpha_with_depth ? widen(outputs_.locations[0][kAlpha], outputs_.kinds[0]) : Value::none;
    Pending depth = {ExportTarget::mrtz, {outputs_.depth, outputs_.stencil, outputs_.sample_mask, alpha}};
    if (present_mask(depth.values) == 0) return;
    if (present(alpha) && !info_.writes_stencil && !info_.writes_sample_mask) {
      depth.values = {outputs_.depth, alpha};
    } else if (info_.writes_sample_mask && !info_.writes_depth && !present(alpha)) {
      depth.values = {info_.writes_stencil ? b.shl(outputs_.stencil, 16) : Value::none, outputs_.sample_mask};
      depth.compressed = true;
    }
    exports_[count_++] = depth;
  }

  Vector colour_for(const ColourTarget& target) {
    Vector colour = outputs_.locations[target.location];
    const bool is_float = outputs_.kinds[target.location] == ir::NumberKind::floating;
    if (state_.alpha_to_one == Setting::on && is_float && present_mask(colour) != 0) colour[kAlpha] = b.f32(1);
    for (unsigned i = 0; i < colour.size(); ++i) {
      if ((target.components >> i & 1) == 0) colour[i] = Value::none;
      if (present(colour[i]) && target.is_float32 && context_.environment.target.workarounds.zero_nan_colours) {
        const Value is_number =
            b.emit(Op::fordered, Type::b1, {colour[i], colour[i]}, ir::FloatFlags{.exact = 1, .preserve_specials = 1});
        colour[i] = b.select(is_number, colour[i], b.constant(b.type(colour[i]), 0));
      }
    }
    return colour;
  }

  Value pack_pair(ExportFormat format, ir::NumberKind kind, Value low, Value high) {
    if (!present(low) && !present(high)) return Value::none;
    if (!present(low)) low = b.constant(b.type(high), 0);
    if (!present(high)) high = b.constant(b.type(low), 0);
    const bool normalised = format == ExportFormat::unorm16 || format == ExportFormat::snorm16;
    if (b.type(low) == Type::b16 && b.type(high) == Type::b16 && !normalised) return b.pack16(low, high);
    low = widen(low, kind);
    high = widen(high, kind);
    switch (format) {
      case ExportFormat::unorm16: return context_.hardware_alu(Opcode::v_cvt_pknorm_u16_f32, {low, high});
      case ExportFormat::snorm16: return context_.hardware_alu(Opcode::v_cvt_pknorm_i16_f32, {low, high});
      case ExportFormat::uint16: return context_.hardware_alu(Opcode::v_cvt_pk_u16_u32, {low, high});
      case ExportFormat::sint16: return context_.hardware_alu(Opcode::v_cvt_pk_i16_i32, {low, high});
      default: return b.emit(Op::pack_half_rtz, Type::b32, {low, high});
    }
  }

  Pending convert(const ColourTarget& target, Vector colour) {
    const ir::NumberKind kind = outputs_.kinds[target.location];
    if (target.format >= ExportFormat::float16 && target.format <= ExportFormat::sint16) {
      const Value first = pack_pair(target.format, kind, colour[0], colour[1]);
      return {{}, {first, pack_pair(target.format, kind, colour[2], colour[3])}, true};
    }
    for (unsigned i = 0; i < colour.size(); ++i) {
      colour[i] = (components_of(target.format) >> i & 1) != 0 ? widen(colour[i], kind) : Value::none;
    }
    return {{}, target.format == ExportFormat::ra32 ? Vector{colour[0], colour[kAlpha]} : colour};
  }

  // The formats keep the attachments' positions, but the exports are numbered without holes.
  void add_colours() {
    const auto targets = colour_targets(state_, context_.environment.target.rb_plus);
    info_.dual_source = state_.dual_source;
    unsigned next = 0;
    for (unsigned i = 0; i < kMaxColours; ++i) {
      if (targets[i].format == ExportFormat::none) continue;
      Vector colour = colour_for(targets[i]);
      if (present_mask(colour) == 0) {
        if (!state_.dual_source) continue;
        colour[0] = b.u32(0);  // The blender waits for both sources.
      }
      info_.colours_written |= 0xfU << 4 * i;
      info_.colour_formats |= static_cast<uint32_t>(targets[i].format) << 4 * i;
      info_.colour_shader_mask |= uint32_t{components_of(targets[i].format)} << 4 * i;
      exports_[count_] = convert(targets[i], colour);
      exports_[count_++].target = ExportTarget::mrt0 + next++;
    }
    if (state_.dual_source && next == 2 && context_.generation.paired_blend_sources) {
      pair_blend_sources(exports_[count_ - 2], exports_[count_ - 1]);
    }
  }

  // The backend interleaves their lanes, so both need the same components.
  void pair_blend_sources(Pending& first, Pending& second) {
    first.target = ExportTarget::dual_source0;
    second.target = ExportTarget::dual_source1;
    for (unsigned i = 0; i < first.values.size(); ++i) {
      if (present(first.values[i]) == present(second.values[i])) continue;
      (present(first.values[i]) ? second : first).values[i] = b.u32(0);
    }
  }

  void jump_to_epilog() {
    std::vector<Value> operands = {context_.address(context_.arguments.user(UserData::epilog_address))};
    for (const Value value : {outputs_.depth, outputs_.stencil, outputs_.sample_mask}) {
      if (info_.depth_through_epilog && present(value)) operands.push_back(value);
    }
    for (unsigned location = 0; location < kMaxColours; ++location) {
      for (const Value value : outputs_.locations[location]) operands.push_back(widen(value, outputs_.kinds[location]));
    }
    while (!present(operands.back())) operands.pop_back();
    b.emit(Op::hw_epilog, Type::none, operands);
  }

  Context& context_;
  ir::Builder& b;
  const Outputs& outputs_;
  const FragmentState& state_;
  PixelInfo& info_;
  std::array<Pending, kMaxColours + 1> exports_{};
  unsigned count_ = 0;
};

}  // namespace

std::array<uint8_t, kMaxColours> needed_colour_components(const FragmentState& state) {
  std::array<uint8_t, kMaxColours> needed{};
  if (state.to_epilog) {
    needed.fill(kAllComponents);
    return needed;
  }
  for (const ColourTarget& target : colour_targets(state, true)) needed[target.location] |= target.components;
  return needed;
}

void export_pixel(Context& context, const Outputs& outputs) { PixelExports(context, outputs).run(); }

}  // namespace vkgraft::radv
