// Loads and stores, one scalar at a time.
#include <algorithm>

#include "compiler/spirv/pointers.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

using AccessMask = spv::MemoryAccessMask;

constexpr uint32_t kMaxAlignment = 64;
constexpr uint32_t kBufferAlignment = 4;  // The least that the driver asks of a buffer's offset.

uint32_t lowest_bit(uint32_t bits) { return 1U << std::countr_zero(bits | kMaxAlignment); }

// Reads the operands at `word`, if there are any, and moves past them.
MemoryOperands read_memory_operands(Instruction in, uint32_t& word) {
  constexpr AccessMask kKnown = AccessMask::Volatile | AccessMask::Aligned | AccessMask::Nontemporal |
                                AccessMask::MakePointerAvailable | AccessMask::MakePointerVisible |
                                AccessMask::NonPrivatePointer;
  if (word >= in.size()) return {};
  MemoryOperands operands{in.as<AccessMask>(word++)};
  if (has(operands.mask, ~kKnown)) unsupported("memory operand", static_cast<uint32_t>(operands.mask & ~kKnown));
  if (has(operands.mask, AccessMask::Aligned)) operands.alignment = in[word++];
  word += has(operands.mask, AccessMask::MakePointerAvailable) + has(operands.mask, AccessMask::MakePointerVisible);
  return operands;
}

uint32_t table_start(Context& c, Variable& variable) {
  constexpr size_t kTableAlignment = 16;
  if (variable.start != kAbsent) return variable.start;
  const Type& type = *variable.type;
  std::vector<uint8_t> bytes(type.scalar_count * type.natural_alignment);
  for (uint32_t i = 0; i < type.scalar_count; ++i) {
    std::memcpy(&bytes[i * type.natural_alignment], &c.b.function()[variable.table[i]].payload, type.natural_alignment);
  }
  // glslang makes a new variable for each use of a constant array.
  std::vector<uint8_t>& data = c.b.function().constant_data;
  c.spend(data.size() / kTableAlignment);
  for (size_t start = 0; start + bytes.size() <= data.size(); start += kTableAlignment) {
    if (std::memcmp(&data[start], bytes.data(), bytes.size()) == 0) return variable.start = start;
  }
  data.resize(align_up(data.size(), kTableAlignment));
  variable.start = data.size();
  data.insert(data.end(), bytes.begin(), bytes.end());
  return variable.start;
}

const Value* load_table(Context& c, const Pointer& pointer) {
  Variable& variable = *pointer.variable;
  if (pointer.offset == Value::none) return variable.table + pointer.part.offset;
  const Type& type = *pointer.part.type;
  const uint32_t bytes = variable.type->natural_alignment;
  const Value offset = c.b.imul(pointer.offset, bytes);
  Value* values = c.new_values(type);
  for (uint32_t i = 0; i < type.scalar_count; ++i) {
    const uint32_t start = table_start(c, variable) + (pointer.part.offset + i) * bytes;
    const auto alignment = static_cast<uint8_t>(lowest_bit(start | pointer.offset_multiple * bytes | 16));
    values[i] = c.b.emit(Op::load, variable.type->scalar, {Value::none, offset},
                         ir::MemoryAccess{start, ir::Space::constant_data, {.readonly = true}, alignment});
  }
  return values;
}

const Value* load_memory(Context& c, const Pointer& pointer, MemoryOperands operands) {
  Value* values = c.new_values(*pointer.part.type);
  const Access access(c, pointer, operands);
  Value* next = values;
  for (const Part& leaf : leaves(c, pointer.part)) {
    const bool is_bool = leaf.type->scalar == ir::Type::b1;
    const Value loaded =
        c.b.emit(Op::load, is_bool ? ir::Type::b32 : leaf.type->scalar, {access.base, access.offset}, access.of(leaf));
    *next++ = is_bool ? c.b.ine(loaded, 0) : loaded;
  }
  return values;
}

void store_memory(Context& c, const Pointer& pointer, const Value* values, MemoryOperands operands) {
  const Access access(c, pointer, operands);
  for (const Part& leaf : leaves(c, pointer.part)) {
    Value value = *values++;
    if (leaf.type->scalar == ir::Type::b1) value = c.b.select(value, c.b.u32(1), c.b.u32(0));
    ir::MemoryAccess where = access.of(leaf);
    where.flags.readonly = false;
    c.b.emit(Op::store, ir::Type::none, {access.base, access.offset, value}, where);
  }
}

void load_texture(Context& c, Instruction in, const Pointer& pointer) {
  const Type& type = *pointer.part.type;
  if (type.kind < TypeKind::image) unsupported("a load of several images or samplers at once");
  const Texture texture{type.kind != TypeKind::sampler ? &pointer : nullptr,
                        type.kind != TypeKind::image ? &pointer : nullptr};
  c.define(in[2], Kind::texture, type).texture = c.arena.make(texture);
}

void translate_load(Context& c, Instruction in) {
  const Pointer& pointer = pointer_of(c, in[3]);
  if (pointer.place == Place::opaque) return load_texture(c, in, pointer);
  const Type& type = c.type(in[1]);
  require(same_scalars(type, *pointer.part.type), "the result's type is not what the pointer points to");
  uint32_t word = 4;
  c.define(in[2], type, load(c, pointer, read_memory_operands(in, word)));
}

void translate_store(Context& c, Instruction in) {
  const Pointer& pointer = pointer_of(c, in[1]);
  if (pointer.place == Place::table && c.entry(in[1]).only_store == in[2]) return;
  uint32_t word = 3;
  store(c, pointer, c.value(in[2], *pointer.part.type), read_memory_operands(in, word));
}

void translate_copy(Context& c, Instruction in) {
  const Pointer& target = pointer_of(c, in[1]);
  const Pointer& source = pointer_of(c, in[2]);
  require(same_scalars(*target.part.type, *source.part.type), "a copy is between different types");
  uint32_t word = 3;
  const MemoryOperands writing = read_memory_operands(in, word);
  const MemoryOperands reading = word < in.size() ? read_memory_operands(in, word) : writing;
  store(c, target, load(c, source, reading), writing);
}

void translate_array_length(Context& c, Instruction in) {
  const Pointer& pointer = pointer_of(c, in[3]);
  const Type& block = *pointer.part.type;
  require(pointer.place == Place::storage_buffer && block.kind == TypeKind::structure && in[4] < block.length,
          "the operand is not a member of a storage buffer");
  const Part array = pointer.part.child(in[4]);
  require(array.type->array_stride != 0, "the array has no stride");
  ir::Builder& b = c.b;
  const Value size = b.emit(Op::buffer_size, ir::Type::b32, {buffer_descriptor(c, pointer)});
  const Value bytes = b.alu(Op::usub_sat, size, b.u32(array.offset));
  c.define_result(in, b.alu(Op::udiv, bytes, b.u32(array.type->array_stride)));
}

void translate_pointer_comparison(Context& c, Instruction in) {
  ir::Builder& b = c.b;
  const Operand left = c.value(in[3]);
  require(left.type->kind == TypeKind::pointer && left.type->element != nullptr, "an operand is not a pointer");
  const Value* right = c.value(in[4], *left.type);
  const uint32_t last = left.size() - 1;
  if (in.opcode() == OpPtrDiff) {
    const uint32_t stride = left.type->array_stride != 0 ? left.type->array_stride : left.type->element->natural_size;
    const Value steps = b.alu(Op::sdiv, b.isub(left[last], right[last]), b.constant(b.type(left[last]), stride));
    return c.define_result(in, resize(b, steps, c.integer_result(in).scalar, Op::sext));
  }
  Value equal = b.ieq(left[last], right[last]);
  // The first two dwords of a descriptor hold the buffer's address.
  for (unsigned i = 0; last != 0 && i < 2; ++i) {
    equal = b.bit_and(equal, b.ieq(b.extract(left[0], i), b.extract(right[0], i)));
  }
  c.define_result(in, in.opcode() == OpPtrEqual ? equal : b.bit_not(equal));
}

}  // namespace

ir::MemoryFlags memory_flags(const Context& c, Traits traits) {
  const bool coherent = (traits & kCoherent) != 0;
  return {.readonly = !coherent && ((traits & kNonWritable) != 0 || !c.module.writes_memory),
          .coherent = coherent,
          .is_volatile = (traits & kVolatile) != 0};
}

Access::Access(Context& c, const Pointer& pointer, MemoryOperands operands)
    : offset(pointer.offset), c_(c), pointer_(pointer), operands_(operands), alignment_(kBufferAlignment) {
  switch (pointer.place) {
    case Place::uniform_buffer:
    case Place::storage_buffer: base = buffer_descriptor(c, pointer); break;
    case Place::push_constants: space_ = ir::Space::push_constants; break;
    case Place::global:
      space_ = ir::Space::global;
      base = pointer.base;
      alignment_ = 1;
      break;
    case Place::shared:
      space_ = ir::Space::shared;
      start_ = pointer.variable != nullptr ? shared_start(c, *pointer.variable) : 0;
      alignment_ = kMaxAlignment;
      break;
    default: invalid("the pointer does not lead to memory");
  }
  if (offset != Value::none) {
    const uint32_t proven = 1U << std::min(c.b.trailing_zeros(offset), 6U);
    alignment_ = std::min(alignment_, std::max(lowest_bit(pointer.offset_multiple), proven));
  }
}

ir::MemoryAccess Access::of(const Part& leaf) const {
  const uint32_t constant = start_ + leaf.offset;
  uint32_t alignment = lowest_bit(alignment_ | constant);
  if (operands_.alignment != 0) {
    alignment = std::max(alignment, lowest_bit(operands_.alignment | (leaf.offset - pointer_.part.offset)));
  }
  // Vulkan aligns every scalar to its size, but for what a physical pointer says otherwise.
  if (space_ != ir::Space::global || operands_.alignment == 0) {
    alignment = std::max<uint32_t>(alignment, leaf.type->natural_alignment);
  }

  Traits traits = leaf.traits;
  if (has(operands_.mask,
          AccessMask::NonPrivatePointer | AccessMask::MakePointerAvailable | AccessMask::MakePointerVisible)) {
    traits |= kCoherent;
  }
  if (has(operands_.mask, AccessMask::Volatile)) traits |= kCoherent | kVolatile;
  ir::MemoryFlags flags = memory_flags(c_, traits);
  flags.nontemporal = has(operands_.mask, AccessMask::Nontemporal);
  switch (pointer_.place) {
    case Place::shared: flags = {.is_volatile = flags.is_volatile}; break;
    case Place::push_constants: flags = {.readonly = true}; break;
    case Place::uniform_buffer: flags = {.readonly = true, .robust = c_.source.robust_uniform_buffers}; break;
    case Place::storage_buffer: flags.robust = c_.source.robust_storage_buffers; break;
    default: break;
  }
  return {constant, space_, flags, static_cast<uint8_t>(alignment), ir::AtomicOp::none};
}

const Value* load(Context& c, const Pointer& pointer, MemoryOperands operands) {
  if (pointer.place == Place::table) return load_table(c, pointer);
  if (pointer.place == Place::input) return load_input(c, pointer);
  if (pointer.place != Place::local) return load_memory(c, pointer, operands);
  const Type& type = *pointer.part.type;
  Value* values = c.new_values(type);
  const Local::Index index{pointer.offset, pointer.offset_multiple, pointer.highest_offset};
  for (uint32_t i = 0; i < type.scalar_count; ++i) {
    values[i] = pointer.variable->local.load(c, pointer.part.offset + i, type.scalar_type(i), index);
  }
  return values;
}

void store(Context& c, const Pointer& pointer, const Value* values, MemoryOperands operands) {
  if (pointer.place != Place::local) {
    require(pointer.place == Place::storage_buffer || pointer.place == Place::shared || pointer.place == Place::global,
            "a store goes to read-only memory");
    return store_memory(c, pointer, values, operands);
  }
  const uint32_t count = pointer.part.type->scalar_count;
  c.spend(count);
  const Local::Index index{pointer.offset, pointer.offset_multiple, pointer.highest_offset};
  for (uint32_t i = 0; i < count; ++i) pointer.variable->local.store(c, pointer.part.offset + i, values[i], index);
}

bool translate_memory(Context& c, Instruction in) {
  switch (in.opcode()) {
    case OpLoad: translate_load(c, in); break;
    case OpStore: translate_store(c, in); break;
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain: translate_access_chain(c, in); break;
    case OpVariable: declare_variable(c, in); break;
    case OpCopyMemory: translate_copy(c, in); break;
    case OpArrayLength: translate_array_length(c, in); break;
    case OpPtrEqual:
    case OpPtrNotEqual:
    case OpPtrDiff: translate_pointer_comparison(c, in); break;
    default: return false;
  }
  return true;
}

}  // namespace vkgraft::spirv
