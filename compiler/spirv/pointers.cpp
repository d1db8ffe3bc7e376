#include "compiler/spirv/pointers.h"

#include <algorithm>
#include <numeric>

namespace vkgraft::spirv {
namespace {

// Larger constant offsets are added at run time, so that sums of them cannot overflow.
constexpr uint64_t kMaxConstantOffset = 1 << 24;

const Pointer& pointer_from_values(Context& c, const Type& type, const Value* values) {
  Pointer pointer{.part = {.type = type.element, .packing = Packing::declared}, .offset_multiple = 1};
  switch (type.storage) {
    case spv::StorageClass::PhysicalStorageBuffer:
      pointer.place = Place::global;
      pointer.base = values[0];
      pointer.offset_multiple = 0;
      break;
    case spv::StorageClass::Workgroup:
      pointer.place = Place::shared;
      pointer.offset = values[0];
      if (!c.module.shared_layout_declared) pointer.part.packing = Packing::natural;
      break;
    default:
      // Which variable it came from is no longer known, so it might be any.
      pointer.place = Place::storage_buffer;
      pointer.base = values[0];
      pointer.offset = values[1];
      pointer.part.traits = c.module.declared_traits & (kCoherent | kVolatile);
      break;
  }
  return *c.arena.make(pointer);
}

void add_offset(Context& c, Pointer& pointer, Value index, uint32_t stride) {
  const Value scaled = c.b.imul(index, stride);
  pointer.offset = pointer.offset == Value::none ? scaled : c.b.iadd(pointer.offset, scaled);
  pointer.offset_multiple = std::gcd(pointer.offset_multiple, stride);
}

// An index into global memory is signed and needs 64 bits, unless the array is known to be small.
void add_global_index(Context& c, Pointer& pointer, Id id, uint32_t stride, uint32_t length) {
  const Value index = c.numbers(id, 1)[0];
  uint64_t bound = length != 0 ? length : UINT32_MAX;
  if (c.b.type(index) == ir::Type::b32) bound = std::min<uint64_t>(bound, c.b.upper_bound(index));
  if (bound * stride <= kMaxConstantOffset) return add_offset(c, pointer, c.integer(id, Op::sext), stride);
  pointer.base = c.b.iadd(pointer.base, c.b.imul(resize(c.b, index, ir::Type::b64, Op::sext), stride));
}

// Moves by `index` strides among `length` elements; 0 if their number is not known.
void add_index(Context& c, Pointer& pointer, Id id, uint32_t stride, uint32_t length) {
  const auto constant = c.b.constant_bits(c.numbers(id, 1)[0]);
  if (constant && pointer.part.packing == Packing::scalars) {
    // Out of bounds the result is undefined, but it must stay inside the variable.
    pointer.part.offset += std::min<uint64_t>(*constant, std::max(length, 1U) - 1) * stride;
    return;
  }
  const Value index = c.integer(id, Op::sext);
  const bool small = constant && *constant <= kMaxConstantOffset && c.b.is_constant(index, *constant);
  if (small && pointer.part.offset + *constant * stride <= kMaxConstantOffset) {
    pointer.part.offset += *constant * stride;
  } else if (pointer.place == Place::global) {
    add_global_index(c, pointer, id, stride, constant ? 0 : length);
  } else if (stride != 0) {
    const bool in_local = pointer.part.packing == Packing::scalars;
    add_offset(c, pointer, in_local ? c.b.emit(Op::array_index, ir::Type::b32, {index}, ir::Index{length}) : index,
               stride);
    pointer.highest_offset += (std::max(length, 1U) - 1) * stride;
  }
}

void choose_descriptor(Context& c, Pointer& pointer, Id id) {
  const Type& array = *pointer.part.type;
  const Value index = c.integer(id);
  pointer.array_index =
      pointer.array_index == Value::none ? index : c.b.iadd(c.b.imul(pointer.array_index, array.length), index);
  pointer.part.traits |= c.entry(id).traits & kNonUniform;
  pointer.part.type = array.element;
  pointer.chooses_descriptor = array.element->kind == TypeKind::array;
}

void step_into(Context& c, Pointer& pointer, Id index) {
  const Type& type = *pointer.part.type;
  if (pointer.chooses_descriptor) return choose_descriptor(c, pointer, index);
  require(type.is_composite(), "an access chain has too many indexes");
  if (type.kind == TypeKind::structure) {
    const uint32_t member = c.constant(index);
    require(member < type.length, "an access chain names a member that does not exist");
    pointer.part = pointer.part.child(member);
  } else {
    add_index(c, pointer, index, pointer.part.element_stride(), type.length);
    pointer.part.type = type.element;
  }
}

// OpPtrAccessChain's first index takes the pointer to be one element of an array.
void step_along(Context& c, Pointer& pointer, const Type& type, Id index) {
  if (c.b.is_constant(c.numbers(index, 1)[0], 0)) return;
  const bool is_block = (pointer.part.type->traits & (kBlock | kBufferBlock)) != 0;
  if (pointer.place == Place::storage_buffer && is_block && pointer.array_index != Value::none) {
    pointer.array_index = c.b.iadd(pointer.array_index, c.integer(index));
    return;
  }
  if (pointer.part.packing == Packing::scalars || pointer.place == Place::opaque) {
    unsupported("pointer arithmetic outside buffers and shared memory");
  }
  const bool natural = pointer.part.packing == Packing::natural;
  add_index(c, pointer, index, natural ? pointer.part.type->natural_size : type.array_stride, 0);
}

Value whole_offset(Context& c, const Pointer& pointer, uint32_t start) {
  const Value constant = c.b.u32(start + pointer.part.offset);
  return pointer.offset == Value::none ? constant : c.b.iadd(pointer.offset, constant);
}

}  // namespace

const Pointer& pointer_of(Context& c, Id id) {
  const Entry& entry = c.use(id);
  if (entry.kind != Kind::pointer) {
    const Type& type = *entry.type;
    if (entry.kind != Kind::value || type.kind != TypeKind::pointer || !type.element) invalid(id, "is not a pointer");
    return pointer_from_values(c, type, entry.values);
  }
  if ((entry.traits & ~entry.pointer->part.traits & kNonUniform) == 0) return *entry.pointer;
  Pointer& marked = *c.arena.make(*entry.pointer);
  marked.part.traits |= kNonUniform;
  return marked;
}

const Value* pointer_values(Context& c, const Pointer& pointer, const Type& type) {
  using enum spv::StorageClass;
  if (pointer.place == Place::global && type.storage == PhysicalStorageBuffer) {
    return c.arena.make(c.b.iadd(pointer.base, c.b.convert(Op::zext, ir::Type::b64, whole_offset(c, pointer, 0))));
  }
  if ((pointer.part.traits & kRowMajor) != 0 || pointer.part.matrix_stride != 0) {
    unsupported("a variable pointer to a matrix");
  }
  if (pointer.place == Place::shared && type.storage == Workgroup) {
    return c.arena.make(whole_offset(c, pointer, pointer.variable ? shared_start(c, *pointer.variable) : 0));
  }
  if (pointer.place == Place::storage_buffer && type.storage == StorageBuffer) {
    return c.arena.make(std::array{buffer_descriptor(c, pointer), whole_offset(c, pointer, 0)})->data();
  }
  unsupported("a variable pointer outside buffers and shared memory");
}

void translate_access_chain(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  require(type.kind == TypeKind::pointer, "the result is not a pointer");
  Pointer& pointer = *c.arena.make(pointer_of(c, in[3]));
  uint32_t word = 4;
  if (in.opcode() == OpPtrAccessChain || in.opcode() == OpInBoundsPtrAccessChain) {
    step_along(c, pointer, *c.entry(in[3]).type, in[word++]);
  }
  for (; word < in.size(); ++word) step_into(c, pointer, in[word]);
  pointer.part.traits |= c.entry(in[2]).traits & kNonUniform;
  c.define(in[2], Kind::pointer, type).pointer = &pointer;
}

Value descriptor_of(Context& c, const Pointer& pointer, ir::DescriptorKind kind, bool non_uniform) {
  using enum ir::DescriptorKind;
  if (pointer.variable == nullptr) return pointer.base;
  if (pointer.chooses_descriptor) unsupported("an array of descriptors that is used as a whole");
  const Variable& variable = *pointer.variable;
  if (variable.set >= kMaxSets) unsupported("descriptor set", variable.set);
  non_uniform |= (pointer.part.traits & kNonUniform) != 0;
  const bool is_variable = pointer.array_index != Value::none && !c.b.is_constant(pointer.array_index);
  const ir::DescriptorAccess access{.binding = variable.binding,
                                    .set = static_cast<uint8_t>(variable.set),
                                    .kind = kind,
                                    .non_uniform = non_uniform && is_variable,
                                    .uniform_block = pointer.place == Place::uniform_buffer};
  const bool is_small = kind == buffer || kind == texel_buffer || kind == sampler;
  return c.b.emit(Op::descriptor, is_small ? ir::Type::dwords4 : ir::Type::dwords8, {pointer.array_index}, access);
}

Value buffer_descriptor(Context& c, const Pointer& pointer) {
  const bool forced = c.source.workarounds.non_uniform_buffers && pointer.place == Place::storage_buffer;
  return descriptor_of(c, pointer, ir::DescriptorKind::buffer, forced);
}

}  // namespace vkgraft::spirv
