#pragma once

#include "compiler/spirv/locals.h"

namespace vkgraft::spirv {

inline constexpr uint32_t kNullSharedOffset = UINT32_MAX;

enum class Place : uint8_t {
  local,  // Function, Private and Output variables.
  table,  // One of those that only ever holds one constant.
  input,
  uniform_buffer,
  storage_buffer,
  push_constants,
  shared,
  global,
  opaque,  // Images and samplers.
  texel,
};

// One scalar of an input or output.
struct InterfaceScalar {
  ir::InterfaceSlot slot;
  spv::BuiltIn builtin;
  ir::Type type;
  uint8_t builtin_component;
  uint8_t builtin_size;
};

struct Variable {
  Id id = 0;
  spv::StorageClass storage = spv::StorageClass::Function;
  const Type* type = nullptr;
  Id initialiser = 0;
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t start = kAbsent;  // In shared memory or the constant data, once it has been given room.
  Local local;
  const Value* table = nullptr;
  const InterfaceScalar* interface = nullptr;  // Made at the first use.
};

struct Texel;

// Where a pointer leads, worked out while reading. Offsets count scalars in locals, tables and inputs, else bytes.
struct Pointer {
  Part part;
  Variable* variable = nullptr;  // None if the pointer came from a value.
  const Texel* texel = nullptr;
  Value base = Value::none;         // An address or a descriptor, if there is no variable.
  Value array_index = Value::none;  // Into an array of descriptors.
  Value offset = Value::none;       // The part of the offset that is not constant.
  uint32_t offset_multiple = 0;     // What that is a multiple of.
  uint32_t highest_offset = 0;      // The most that it can be within bounds, where scalars are counted.
  Place place = Place::local;
  bool chooses_descriptor = false;  // It points to an array of them, so the next index is into that.
};

// A loaded image, sampler or both. Descriptors are fetched where they are used, when all is known about NonUniform.
// One that passes through a phi, a select or a variable becomes a value: its descriptors.
struct Texture {
  const Pointer* image = nullptr;
  const Pointer* sampler = nullptr;
};

struct Texel {
  const Pointer* image;
  Operand coordinates;
  Value sample;
};

// The operands of a load, store or copy.
struct MemoryOperands {
  spv::MemoryAccessMask mask = spv::MemoryAccessMask::MaskNone;
  uint32_t alignment = 0;
};

// variables.cpp
void declare_variable(Context& c, Instruction in);
uint32_t shared_start(Context& c, Variable& variable);

// pointers.cpp
const Pointer& pointer_of(Context& c, Id id);
const Value* pointer_values(Context& c, const Pointer& pointer, const Type& type);
void translate_access_chain(Context& c, Instruction in);
Value descriptor_of(Context& c, const Pointer& pointer, ir::DescriptorKind kind, bool non_uniform);
Value buffer_descriptor(Context& c, const Pointer& pointer);

// memory.cpp
const Value* load(Context& c, const Pointer& pointer, MemoryOperands operands = {});
void store(Context& c, const Pointer& pointer, const Value* values, MemoryOperands operands = {});
ir::MemoryFlags memory_flags(const Context& c, Traits traits);

// What all scalars that are reached through one pointer into memory have in common.
class Access {
 public:
  Access(Context& c, const Pointer& pointer, MemoryOperands operands = {});
  ir::MemoryAccess of(const Part& leaf) const;

  Value base = Value::none;
  Value offset = Value::none;

 private:
  const Context& c_;
  const Pointer& pointer_;
  MemoryOperands operands_;
  ir::Space space_ = ir::Space::buffer;
  uint32_t start_ = 0;
  uint32_t alignment_ = 0;  // Of the address without its constant offset.
};

// interface.cpp
struct SampleAt {
  ir::SamplePoint point;
  Value x = Value::none;
  Value y = Value::none;
};
const Value* load_input(Context& c, const Pointer& pointer, const SampleAt* at = nullptr);
bool is_invariant(const Context& c, const Placement& placement);

// builtins.cpp
Value load_builtin(Context& c, spv::BuiltIn name, uint32_t component);
ir::Builtin output_builtin(Context& c, spv::BuiltIn name, uint32_t component);

// textures.cpp
const Texture& texture_of(Context& c, Id id);
const Type& image_type_of(const Pointer* pointer);
ir::DescriptorKind descriptor_kind(const ImageType& shape);
const Value* texture_values(Context& c, const Entry& texture);
void translate_texture(Context& c, Instruction in);
void translate_texel_pointer(Context& c, Instruction in);

// images.cpp

Value access_texel(Context& c, const Pointer& pointer, ir::ImageOp op, ir::AtomicOp atomic, Value data,
                   Value comparand);

}  // namespace vkgraft::spirv
