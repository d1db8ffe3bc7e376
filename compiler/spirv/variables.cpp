#include <algorithm>

#include "compiler/spirv/pointers.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

using Storage = spv::StorageClass;

constexpr uint32_t kWidestSharedAccess = 16;

const Type& without_arrays(Context& c, const Type* type) {
  for (; type->kind == TypeKind::array; type = type->element) c.spend(1);
  return *type;
}

void bind(Context& c, Pointer& pointer, Place place) {
  Variable& variable = *pointer.variable;
  const uint32_t set = find_decoration(c, variable.id, spv::Decoration::DescriptorSet);
  const uint32_t binding = find_decoration(c, variable.id, spv::Decoration::Binding);
  variable.set = set == kAbsent ? 0 : set;
  variable.binding = binding == kAbsent ? 0 : binding;
  pointer.place = place;
  pointer.part.packing = Packing::declared;
  pointer.chooses_descriptor = variable.type->kind == TypeKind::array;
}

// An array that is only ever given one constant is read straight from that. Before the store it may hold anything.
const Value* constant_table(Context& c, const Variable& variable) {
  constexpr uint32_t kMostScalarsInRegisters = 4;
  const Type& type = *variable.type;
  if (!is_integer(type.scalar) || type.scalar_count <= kMostScalarsInRegisters) return nullptr;
  const Entry& entry = c.entry(variable.id);
  const Id only_value = entry.references == 0 ? variable.initialiser : variable.initialiser == 0 ? entry.only_store : 0;
  const Entry& value = c.entry(only_value);
  if (value.kind != Kind::value || value.node != Dominators::kRoot || !same_scalars(*value.type, type)) return nullptr;
  c.spend(type.scalar_count);
  const auto is_constant = [&](Value scalar) { return c.b.is_constant(scalar); };
  return std::all_of(value.values, value.values + type.scalar_count, is_constant) ? value.values : nullptr;
}

void initialise_local(Context& c, Pointer& pointer) {
  Variable& variable = *pointer.variable;
  if (!variable.type->has_values) unsupported("a variable that is opaque or too large");
  if (variable.storage != Storage::Output) variable.table = constant_table(c, variable);
  if (variable.table != nullptr) {
    pointer.place = Place::table;
  } else if (variable.initialiser != 0) {
    store(c, pointer, c.value(variable.initialiser, *variable.type));
  }
}

uint32_t declared_size(Context& c, const Type& type) {
  uint64_t end = 0;
  Part part{.type = &type, .packing = Packing::declared};
  // Only the part that starts last can reach the end.
  while (part.type->is_composite() && part.type->length != 0) {
    uint32_t last = part.type->length - 1;
    for (uint32_t i = 0; part.type->members != nullptr && i < part.type->length; ++i) {
      if (part.type->members[i].placement.offset > part.type->members[last].placement.offset) last = i;
    }
    c.spend(part.type->members != nullptr ? part.type->length : 1);
    end += part.type->members != nullptr ? part.type->members[last].placement.offset
                                         : uint64_t{last} * part.element_stride();
    if (end > kMaxSharedBytes) break;
    part = part.child(last);
  }
  return std::min<uint64_t>(end + part.type->natural_size, UINT32_MAX);
}

// The workgroup clears the shared memory that has been given out so far, 16 bytes to an invocation at a time.
void zero_shared_memory(Context& c) {
  ir::Builder& b = c.b;
  ir::ShaderFacts& facts = c.facts();
  const uint32_t size = facts.shared_bytes = align_up(facts.shared_bytes, kWidestSharedAccess);
  const Value zero = b.u32(0);
  const Value first = b.imul(load_builtin(c, spv::BuiltIn::LocalInvocationIndex, 0), kWidestSharedAccess);
  const ir::ConstructId done = b.begin_block();
  const Value offset = b.begin_loop(Values(&first, 1))[0];
  b.break_if(b.bit_not(b.ult(offset, size)), done);
  b.emit(Op::store, ir::Type::none, {Value::none, offset, b.tuple({zero, zero, zero, zero})},
         ir::MemoryAccess{.space = ir::Space::shared, .alignment = kWidestSharedAccess});
  const Value next = b.iadd(offset, facts.invocations() * kWidestSharedAccess);
  b.end_loop(Values(&next, 1));
  b.end_block();
  constexpr ir::Scope kWorkgroup = ir::Scope::workgroup;
  b.emit(Op::barrier, ir::Type::none, {},
         ir::Barrier{.execution = kWorkgroup, .memory = kWorkgroup, .acquire = 1, .release = 1, .shared = 1});
}

}  // namespace

void declare_variable(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  require(type.kind == TypeKind::pointer && type.element != nullptr, "a variable's type is not a pointer");
  require(type.storage == in.as<Storage>(3), "a variable's storage class differs from its type's");
  const bool in_function = c.dominators.current() != Dominators::kRoot;
  require(in_function == (type.storage == Storage::Function), "a variable is declared in the wrong place");
  const Type& pointee = *type.element;
  Variable* variable = c.arena.make(Variable{.id = in[2],
                                             .storage = type.storage,
                                             .type = &pointee,
                                             .initialiser = in.size() > 4 ? in[4] : 0,
                                             .local = Local(pointee.scalar_count)});
  Entry& entry = c.entry(in[2]);
  if (!in_function && entry.kind != Kind::none) invalid(in[2], "is defined twice");
  const Traits traits = entry.traits & kMemoryTraits;
  Pointer& pointer = *c.arena.make(Pointer{.part = {.type = &pointee, .traits = traits}, .variable = variable});
  switch (type.storage) {
    case Storage::Function: initialise_local(c, pointer); break;
    case Storage::Private:
    case Storage::Output: c.variables.push_back(&pointer); break;
    case Storage::Input: pointer.place = Place::input; break;
    case Storage::UniformConstant: bind(c, pointer, Place::opaque); break;
    case Storage::StorageBuffer: bind(c, pointer, Place::storage_buffer); break;
    case Storage::Uniform: {
      const bool is_storage = (without_arrays(c, &pointee).traits & kBufferBlock) != 0;
      bind(c, pointer, is_storage ? Place::storage_buffer : Place::uniform_buffer);
      break;
    }
    case Storage::PushConstant:
      pointer.place = Place::push_constants;
      pointer.part.packing = Packing::declared;
      break;
    case Storage::Workgroup:
      c.module.shared_layout_declared |= (pointee.traits & kBlock) != 0;
      pointer.place = Place::shared;
      pointer.part.packing = (pointee.traits & kBlock) != 0 ? Packing::declared : Packing::natural;
      c.variables.push_back(&pointer);
      break;
    default: unsupported(type.storage);
  }
  c.define(in[2], Kind::pointer, type).pointer = &pointer;
}

// Only variables that are used take room. Those with a declared layout all start at zero.
uint32_t shared_start(Context& c, Variable& variable) {
  if (variable.start != kAbsent) return variable.start;
  require(c.source.stage == ir::Stage::compute, "only a compute shader has shared memory");
  const Type& type = *variable.type;
  const bool declared = (type.traits & kBlock) != 0;
  if (declared != c.module.shared_layout_declared) unsupported("shared variables both with and without a layout");
  uint32_t& used = c.facts().shared_bytes;
  const uint32_t size = declared ? declared_size(c, type) : type.natural_size;
  const uint32_t alignment = 1U << std::countr_zero(size | kWidestSharedAccess);
  variable.start = declared ? 0 : align_up(used, alignment);
  if (uint64_t{variable.start} + size > kMaxSharedBytes) unsupported("more than 64 KiB of shared memory");
  used = std::max(used, variable.start + size);
  return variable.start;
}

void initialise_variables(Context& c) {
  for (Pointer* pointer : c.variables) {
    if (pointer->place == Place::local) {
      initialise_local(c, *pointer);
    } else if (c.source.stage == ir::Stage::compute &&
               (pointer->variable->initialiser != 0 || c.source.workarounds.zero_shared_memory)) {
      shared_start(c, *pointer->variable);
    }
  }
  if (c.facts().shared_bytes != 0) zero_shared_memory(c);
}

}  // namespace vkgraft::spirv
