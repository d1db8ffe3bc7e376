#include "compiler/radv/resources.h"

#include <bit>

#include "compiler/ir/unsupported.h"

namespace vkgraft::radv {
namespace {

constexpr unsigned kBufferDescriptorBytes = 16;
constexpr unsigned kFmaskOffset = 32;
constexpr unsigned kMostInlineDwords = 32;
// When the rest must be loaded anyway, more than these would only hold registers.
constexpr unsigned kMostInlineDwordsBesidePointer = 8;

uint64_t lowest_bits(uint64_t mask, unsigned count) {
  while (static_cast<unsigned>(std::popcount(mask)) > count) mask ^= std::bit_floor(mask);
  return mask;
}

Value set_pointer(Context& context, unsigned set) {
  if (context.info.user_data[UserData::set_table].count == 0) return context.arguments.set_pointer(set);
  const Value table = context.address(context.arguments.user(UserData::set_table));
  return context.load_constant(Type::b32, table, Value::none, set * 4, 4);
}

Value push_constant_address(Context& context) {
  return context.address(context.arguments.user(UserData::push_constants));
}

Value element_offset(ir::Builder& b, const ir::DescriptorAccess& access, Value index, unsigned stride) {
  if (!present(index)) return index;
  if (!access.non_uniform && !b.is_constant(index)) index = b.emit(Op::assume_uniform, Type::b32, {index});
  return b.imul(index, stride);
}

Value load_from_set(Context& context, const ir::DescriptorAccess& access, const Binding& binding, Value index,
                    Type type, unsigned within) {
  const Value offset = element_offset(context.b, access, index, binding.stride);
  const Value set = context.address(set_pointer(context, access.set));
  return context.load_constant(type, set, offset, binding.offset + within, kBufferDescriptorBytes);
}

// A library's layout may lack the sets before its own, so only the driver knows where their dynamic buffers start.
bool reads_dynamic_buffer_starts(const Context& context) {
  return context.release.dynamic_buffer_pointer && context.info.stage != HardwareStage::compute &&
         context.environment.graphics.other_stages_unknown;
}

// Their descriptors are in one table, numbered across the sets.
Value load_dynamic_buffer(Context& context, const ir::DescriptorAccess& access, const Binding& binding, Value index) {
  ir::Builder& b = context.b;
  const LayoutSizes& sizes = context.environment.layout.sizes;
  Value offset = element_offset(b, access, index, kBufferDescriptorBytes);
  unsigned number = binding.offset;
  if (reads_dynamic_buffer_starts(context)) {
    const Value starts = context.address(context.arguments.user(UserData::dynamic_buffer_starts));
    const Value first = context.load_constant(Type::b32, starts, Value::none, access.set * 4, 4);
    const Value start = b.imul(first, kBufferDescriptorBytes);
    offset = present(offset) ? b.iadd(start, offset) : start;
  } else {
    number += sizes.first_dynamic_buffer[access.set];
  }
  const bool own_table = context.release.dynamic_buffer_pointer;
  const Value table = context.arguments.user(own_table ? UserData::dynamic_buffers : UserData::push_constants);
  return context.load_constant(Type::dwords4, context.address(table), offset,
                               (own_table ? 0 : sizes.push_constant_bytes) + number * kBufferDescriptorBytes,
                               kBufferDescriptorBytes);
}

Value inline_block_descriptor(Context& context, const Binding& binding) {
  ir::Builder& b = context.b;
  return b.tuple({b.iadd(set_pointer(context, binding.set), binding.offset),
                  b.u32(context.environment.target.address_high & 0xffff), b.u32(UINT32_MAX),
                  b.u32(context.generation.raw_buffer_flags)});
}

// The description gives the words of those samplers that are in no set.
Value load_sampler(Context& context, const ir::DescriptorAccess& access, const Binding& binding, Value index) {
  ir::Builder& b = context.b;
  const auto element = present(index) ? b.constant_bits(index) : 0;
  const Array<SamplerWords>& samplers = context.environment.layout.samplers;
  if (binding.has_immutable_samplers && element && *element < binding.count) {
    if (binding.first_sampler + *element >= samplers.size) throw ir::InvalidInput("the layout lacks a sampler");
    const SamplerWords& words = samplers.data[binding.first_sampler + *element];
    return b.tuple({b.u32(words[0]), b.u32(words[1]), b.u32(words[2]), b.u32(words[3])});
  }
  const bool combined = binding.kind == BindingKind::combined;
  return load_from_set(context, access, binding, index, Type::dwords4,
                       combined ? context.environment.target.combined_sampler_offset : 0);
}

Value inline_dword(Context& context, unsigned dword) {
  const uint64_t below = context.info.user_data.inline_push_constant_mask & ((uint64_t{1} << dword) - 1);
  return context.arguments.user(UserData::inline_push_constants, std::popcount(below));
}

// Gives Value::none unless the bytes are all in registers.
Value inline_push_constant(Context& context, Type type, uint64_t byte) {
  ir::Builder& b = context.b;
  if (!may_be_inline(type, byte)) return Value::none;
  const unsigned dwords = ir::dword_count(type);
  const uint64_t needed = ((uint64_t{1} << dwords) - 1) << byte / 4;
  if ((context.info.user_data.inline_push_constant_mask & needed) != needed) return Value::none;

  std::array<Value, 16> parts{};
  for (unsigned i = 0; i < dwords; ++i) parts[i] = inline_dword(context, byte / 4 + i);
  switch (type) {
    case Type::b8: return b.convert(Op::trunc, type, b.lshr(parts[0], byte % 4 * 8));
    case Type::b16: return b.half(parts[0], byte % 4 / 2);
    case Type::b16x2: return b.convert(Op::bitcast, type, parts[0]);
    case Type::b64: return b.pack64(parts[0], parts[1]);
    default: return b.tuple(ir::Values(parts.data(), dwords));
  }
}

}  // namespace

void plan_resources(Context& context, unsigned free_sgprs) {
  const Usage& usage = context.usage;
  UserDataMap& map = context.info.user_data;
  map.sets_used = usage.sets;
  map.reads_dynamic_buffers = usage.dynamic_buffers;
  map.push_constant_bytes = usage.indexes_push_constants ? context.environment.layout.sizes.push_constant_bytes
                                                         : 4 * std::bit_width(usage.push_constant_dwords);

  const bool own_table = usage.dynamic_buffers && context.release.dynamic_buffer_pointer;
  if (own_table) free_sgprs -= reads_dynamic_buffer_starts(context) ? 2 : 1;
  const bool needs_pointer = (usage.dynamic_buffers && !own_table) || usage.indexes_push_constants;
  const unsigned pointer_sgprs = needs_pointer || usage.push_constant_dwords != 0 ? 1 : 0;
  unsigned set_sgprs = std::popcount(usage.sets);
  if (set_sgprs + pointer_sgprs > free_sgprs) {
    map[UserData::set_table].count = set_sgprs = 1;
    context.arguments.reserve(UserData::set_table, 1);
  }
  if (!context.environment.switches[ir::Switch::inline_push_constants]) return;

  free_sgprs -= set_sgprs;
  const unsigned wanted = std::popcount(usage.push_constant_dwords);
  const bool all_fit = wanted <= kMostInlineDwords && wanted + (needs_pointer ? 1 : 0) <= free_sgprs;
  const unsigned inlined = all_fit ? wanted : std::min({wanted, free_sgprs - 1, kMostInlineDwordsBesidePointer});
  map.inline_push_constant_mask = lowest_bits(usage.push_constant_dwords, inlined);
  context.arguments.reserve(UserData::inline_push_constants, inlined);
}

Value load_descriptor(Context& context, const ir::DescriptorAccess& access, Value index) {
  const Binding& binding = find_binding(context.environment.layout, access);
  const bool buffer_only = binding.kind == BindingKind::dynamic_buffer || binding.kind == BindingKind::inline_block;
  if (buffer_only && access.kind != ir::DescriptorKind::buffer) {
    throw ir::InvalidInput("the shader uses a buffer's binding as an image or a sampler");
  }
  switch (access.kind) {
    case ir::DescriptorKind::buffer:
      if (binding.kind == BindingKind::dynamic_buffer) return load_dynamic_buffer(context, access, binding, index);
      if (binding.kind == BindingKind::inline_block) return inline_block_descriptor(context, binding);
      [[fallthrough]];
    case ir::DescriptorKind::texel_buffer: return load_from_set(context, access, binding, index, Type::dwords4, 0);
    case ir::DescriptorKind::sampler: return load_sampler(context, access, binding, index);
    default: return load_from_set(context, access, binding, index, Type::dwords8, 0);
  }
}

Value load_fmask_descriptor(Context& context, const ir::DescriptorAccess& image, Value index) {
  const Binding& binding = find_binding(context.environment.layout, image);
  return load_from_set(context, image, binding, index, Type::dwords8, kFmaskOffset);
}

Value load_push_constant(Context& context, Type type, const ir::MemoryAccess& access, Value offset) {
  if (const auto constant = present(offset) ? context.b.constant_bits(offset) : 0) {
    const Value value = inline_push_constant(context, type, access.offset + *constant);
    if (present(value)) return value;
  }
  return context.load_constant(type, push_constant_address(context), offset, access.offset,
                               std::min<uint8_t>(access.alignment, kBufferDescriptorBytes));
}

Value without_field(ir::Builder& b, Value descriptor, BitField field) {
  const unsigned dwords = ir::dword_count(b.type(descriptor));
  std::array<Value, 8> parts{};
  for (unsigned i = 0; i < dwords; ++i) parts[i] = b.extract(descriptor, i);
  parts[field.dword] = b.bit_and(parts[field.dword], ~field.mask());
  return b.tuple(ir::Values(parts.data(), dwords));
}

}  // namespace vkgraft::radv
