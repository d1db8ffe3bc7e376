#include "compiler/radv/vertex_input.h"

#include <algorithm>
#include <bit>
#include <string>
#include <tuple>

#include "compiler/ir/unsupported.h"
#include "compiler/radv/formats.h"

namespace vkgraft::radv {
namespace {

using isa::BufferFormat;
using isa::Opcode;

constexpr unsigned kVertexIdVgpr = 5;
constexpr unsigned kInstanceIdVgpr = 8;
constexpr unsigned kDescriptorBytes = 16;
constexpr uint32_t kOffsetFieldMask = 0xfff;

constexpr Opcode kUntypedLoads[] = {Opcode::buffer_load_dword, Opcode::buffer_load_dwordx2, Opcode::buffer_load_dwordx3,
                                    Opcode::buffer_load_dwordx4};
constexpr Opcode kTypedLoads[] = {Opcode::tbuffer_load_format_x, Opcode::tbuffer_load_format_xy,
                                  Opcode::tbuffer_load_format_xyz, Opcode::tbuffer_load_format_xyzw};

Format vertex_format(const VertexAttribute& attribute) {
  const std::optional<Format> format = describe_format(attribute.format);
  if (!format || format->packing == Packing::other || format->numeric == Numeric::srgb) {
    throw ir::Unsupported("vertex format " + std::to_string(attribute.format));
  }
  return *format;
}

// An array has hardware formats of one, two and four channels.
BufferFormat hardware_format(const Format& format, unsigned channels) {
  constexpr BufferFormat kArrays[2][3] = {
      {BufferFormat::x8_unorm, BufferFormat::x8y8_unorm, BufferFormat::x8y8z8w8_unorm},
      {BufferFormat::x16_unorm, BufferFormat::x16y16_unorm, BufferFormat::x16y16z16w16_unorm}};
  if (format.packing == Packing::x11y11z10) return BufferFormat::x11y11z10_float;
  const BufferFormat unorm = format.packing == Packing::x10y10z10w2
                                 ? BufferFormat::x10y10z10w2_unorm
                                 : kArrays[format.channel_bytes - 1][std::countr_zero(channels)];
  return static_cast<BufferFormat>(static_cast<unsigned>(unorm) + static_cast<unsigned>(format.numeric));
}

unsigned channel_of(const Format& format, unsigned component) {
  return format.blue_first && component < 3 ? 2 - component : component;
}

}  // namespace

VertexInput::VertexInput(Context& context)
    : context_(context), state_(context.environment.graphics.vertex), info_(context.info.vertex) {
  for (unsigned location = 0; location < kMaxLocations; ++location) {
    if (context.usage.inputs[location].components != 0) info_.input_location_mask |= 1U << location;
  }
  info_.has_prolog = state_.from_prolog && info_.input_location_mask != 0;
  info_.descriptor_per_attribute = info_.has_prolog || context.environment.stage.vertex_inputs != Robustness::none;
  info_.uses_draw_index = info_.has_prolog || context.usage.reads(Builtin::draw_index);
  context.arguments.reserve(UserData::draw_parameters, info_.uses_draw_index ? 2 : 1);
  context.info.resources.vgprs = kVertexIdVgpr + 1;
  if (!info_.has_prolog) return;

  const unsigned locations = std::bit_width(info_.input_location_mask);
  info_.buffer_descriptor_mask = (uint64_t{1} << locations) - 1;
  info_.uses_instance_id = info_.uses_base_instance = true;
  context.arguments.reserve(UserData::prolog_inputs, 2);
  context.arguments.reserve(UserData::vertex_buffers, 1);
  context.arguments.reserve(UserData::draw_parameters, 3);
  context.info.resources.vgprs = kFirstPrologVgpr + prolog_vgprs(info_);
}

Value VertexInput::builtin(Builtin which) {
  Arguments& arguments = context_.arguments;
  switch (which) {
    case Builtin::base_vertex: return arguments.user(UserData::draw_parameters, 0);
    case Builtin::draw_index: return arguments.user(UserData::draw_parameters, 1);
    case Builtin::base_instance:
      info_.uses_base_instance = true;
      return arguments.user(UserData::draw_parameters, info_.uses_draw_index ? 2 : 1);
    case Builtin::vertex_index: {
      const Value base = arguments.user(UserData::draw_parameters, 0);
      return context_.b.iadd(base, arguments.fixed_vgpr(kVertexIdVgpr));
    }
    case Builtin::instance_index: return index({.divisor = 1, .per_instance = true});
    default: return Value::none;
  }
}

Value VertexInput::index(const VertexAttribute& attribute) {
  ir::Builder& b = context_.b;
  if (!attribute.per_instance) return builtin(Builtin::vertex_index);
  const Value base = builtin(Builtin::base_instance);
  if (attribute.divisor == 0) return base;
  info_.uses_instance_id = true;
  const Value instance = context_.arguments.fixed_vgpr(kInstanceIdVgpr);
  return b.iadd(base, attribute.divisor == 1 ? instance : b.alu(Op::udiv, instance, b.u32(attribute.divisor)));
}

// An attribute of three or four 64-bit channels fills the next location too.
unsigned VertexInput::attribute_location(unsigned location) const {
  if (location == 0 || state_.attributes[location].format != 0) return location;
  const std::optional<Format> before = describe_format(state_.attributes[location - 1].format);
  return before && before->channel_bytes * before->channels > 16 ? location - 1 : location;
}

unsigned VertexInput::descriptor_bit(unsigned location) const {
  const unsigned bit = info_.descriptor_per_attribute ? location : state_.attributes[location].binding;
  if (bit >= kMaxLocations) throw ir::InvalidInput("a vertex binding's number is too high");
  return bit;
}

Value VertexInput::load(unsigned location, Opcode opcode, unsigned dwords, uint32_t offset, BufferFormat format) {
  ir::Builder& b = context_.b;
  const unsigned position = std::popcount(info_.buffer_descriptor_mask & ((1U << descriptor_bit(location)) - 1));
  const Value table = context_.address(context_.arguments.user(UserData::vertex_buffers));
  const Value descriptor =
      context_.load_constant(Type::dwords4, table, Value::none, position * kDescriptorBytes, kDescriptorBytes);
  const Value element = index(state_.attributes[location]);
  const Value excess = offset > kOffsetFieldMask ? b.u32(offset & ~kOffsetFieldMask) : Value::none;
  return b.emit(Op::hw_buffer_read, ir::dwords_type(dwords), {descriptor, element, excess, Value::none},
                ir::HardwareBuffer{.opcode = static_cast<uint16_t>(opcode),
                                   .offset = static_cast<uint16_t>(offset & kOffsetFieldMask),
                                   .format = static_cast<uint8_t>(format),
                                   .flags = {.readonly = 1}});
}

// Attributes that share a descriptor share their index too, so one load may serve several.
void VertexInput::fetch_dwords(std::span<Dword> dwords) {
  std::ranges::sort(dwords, {}, [](const Dword& d) { return std::tuple(d.descriptor, d.offset, d.location); });
  const bool across_attributes = context_.environment.switches[ir::Switch::wide_memory];
  while (!dwords.empty()) {
    const Dword& first = dwords.front();
    const auto joins = [&](const Dword& next) {
      const uint32_t distance = next.offset - first.offset;
      return next.descriptor == first.descriptor && distance % 4 == 0 && distance < 16 &&
             (across_attributes || next.location == first.location);
    };
    const std::span run(dwords.begin(), std::ranges::find_if_not(dwords, joins));
    const unsigned count = (run.back().offset - first.offset) / 4 + 1;
    const Value loaded = load(first.location, kUntypedLoads[count - 1], count, first.offset);
    for (const Dword& dword : run) *dword.result = context_.b.extract(loaded, (dword.offset - first.offset) / 4);
    dwords = dwords.subspan(run.size());
  }
}

// Vulkan has each attribute aligned to its channels, which tells how the buffer's address and stride are aligned.
unsigned VertexInput::binding_alignment(unsigned binding) const {
  unsigned result = 1;
  for (const VertexAttribute& attribute : state_.attributes) {
    if (attribute.format == 0 || attribute.binding != binding) continue;
    const std::optional<Format> format = describe_format(attribute.format);
    if (!format || format->packing == Packing::other) continue;
    const unsigned alignment = format->packing == Packing::array ? format->channel_bytes : 4;
    if (attribute.offset % alignment == 0) result = std::max(result, alignment);
  }
  return result;
}

// A typed load that is not aligned to its whole size can hang the GPU, so an array may take several.
void VertexInput::fetch_typed(unsigned location) {
  const VertexAttribute& attribute = state_.attributes[location];
  const Format format = vertex_format(attribute);
  unsigned wanted = 0;
  for (unsigned component = 0; component < format.channels; ++component) {
    wanted |= (context_.usage.inputs[location].components >> component & 1U) << channel_of(format, component);
  }
  const unsigned alignment = binding_alignment(attribute.binding);
  const auto is_safe = [&](unsigned first, unsigned count) {
    const unsigned bytes = count * format.channel_bytes;
    return first + count <= format.channels && alignment % bytes == 0 &&
           (attribute.offset + first * format.channel_bytes) % bytes == 0;
  };

  Vector channels{};
  while (wanted != 0) {
    unsigned first = 0;
    unsigned count = 4;
    if (format.packing == Packing::array) {
      const unsigned lowest = std::countr_zero(wanted);
      while (count > 1 && !is_safe(lowest & -count, count)) count /= 2;
      first = lowest & -count;
    }
    const unsigned covered = ((1U << count) - 1) << first;
    const unsigned results = std::bit_width(wanted & covered) - first;
    const Value loaded = load(location, kTypedLoads[results - 1], results,
                              attribute.offset + first * format.channel_bytes, hardware_format(format, count));
    for (unsigned i = 0; i < results; ++i) channels[first + i] = context_.b.extract(loaded, i);
    wanted &= ~covered;
  }
  for (unsigned component = 0; component < format.channels; ++component) {
    values_[location][component] = channels[channel_of(format, component)];
  }
}

void VertexInput::fetch() {
  if (info_.has_prolog) return;
  std::array<Dword, 4 * kMaxLocations> dwords;
  unsigned dword_count = 0;
  uint32_t typed = 0;
  for (uint32_t rest = info_.input_location_mask; rest != 0; rest &= rest - 1) {
    const unsigned location = std::countr_zero(rest);
    const unsigned owner = attribute_location(location);
    const VertexAttribute& attribute = state_.attributes[owner];
    if (attribute.format == 0) continue;
    const Format format = vertex_format(attribute);
    const unsigned descriptor = descriptor_bit(owner);
    info_.buffer_descriptor_mask |= 1U << descriptor;
    if (format.channel_bytes < 4) {
      typed |= 1U << location;
      continue;
    }
    for (unsigned component = 0; component < 4; ++component) {
      const unsigned byte = 16 * (location - owner) + 4 * component;
      if ((context_.usage.inputs[location].components >> component & 1) == 0) continue;
      if (byte >= unsigned{format.channel_bytes} * format.channels) continue;
      dwords[dword_count++] = {static_cast<uint8_t>(descriptor), static_cast<uint8_t>(owner), attribute.offset + byte,
                               &values_[location][component]};
    }
  }
  if (info_.buffer_descriptor_mask != 0) context_.arguments.reserve(UserData::vertex_buffers, 1);
  fetch_dwords({dwords.data(), dword_count});
  for (; typed != 0; typed &= typed - 1) fetch_typed(std::countr_zero(typed));
}

Value VertexInput::attribute(Type type, const ir::InterfaceSlot& slot) {
  ir::Builder& b = context_.b;
  const bool is_float = slot.kind == ir::NumberKind::floating;
  Value value = info_.has_prolog ? context_.arguments.fixed_vgpr(kFirstPrologVgpr + 4 * slot.location + slot.component)
                                 : values_[slot.location][slot.component];
  if (!present(value)) value = slot.component < 3 ? b.u32(0) : is_float ? b.f32(1) : b.u32(1);
  return b.convert(is_float ? Op::f2f : Op::trunc, type, value);
}

}  // namespace vkgraft::radv
