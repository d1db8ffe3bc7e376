// Instructions that only move scalars about.
#include <algorithm>

#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

// The part of a type that the literal indexes from `word` on name.
Part literal_part(const Type& type, Instruction in, uint32_t word) {
  Part part{.type = &type};
  for (; word < in.size(); ++word) {
    require(part.type->is_composite() && in[word] < part.type->length, "an index is out of range");
    part = part.child(in[word]);
  }
  return part;
}

void construct(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  Value* values = c.new_values(type);
  uint32_t count = 0;
  for (uint32_t word = 3; word < in.size(); ++word) {
    const Operand part = c.value(in[word]);
    require(part.size() <= type.scalar_count - count, "there are too many constituents");
    for (uint32_t i = 0; i < part.size(); ++i, ++count) {
      if (part.type->scalar_type(i) != type.scalar_type(count)) Context::wrong_type(in[word]);
      values[count] = part[i];
    }
  }
  require(count == type.scalar_count, "there are too few constituents");
  c.define(in[2], type, values);
}

void replicate(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  const Operand part = c.value(in[3]);
  require(part.size() != 0, "the constituent is empty");
  c.define_each(in, type, [&](uint32_t i) {
    if (part.type->scalar_type(i % part.size()) != type.scalar_type(i)) Context::wrong_type(in[3]);
    return part[i % part.size()];
  });
}

void extract(Context& c, Instruction in) {
  const Operand whole = c.value(in[3]);
  const Part part = literal_part(*whole.type, in, 4);
  const Type& type = c.type(in[1]);
  require(same_scalars(type, *part.type), "the result type is wrong");
  c.define(in[2], type, whole.values + part.offset);
}

void insert(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  const Part part = literal_part(type, in, 5);
  Value* values = c.new_values(type);
  std::copy_n(c.value(in[4], type), type.scalar_count, values);
  std::copy_n(c.value(in[3], *part.type), part.type->scalar_count, values + part.offset);
  c.define(in[2], type, values);
}

Operand vector_of(Context& c, Id id, ir::Type scalar) {
  const Operand vector = c.value(id);
  if (!vector.type->is_vector_or_scalar() || vector.type->scalar != scalar) Context::wrong_type(id);
  return vector;
}

void shuffle(Context& c, Instruction in) {
  constexpr uint32_t kUndefinedComponent = UINT32_MAX;
  const Type& type = c.type(in[1]);
  const Operand first = vector_of(c, in[3], type.scalar);
  const Operand second = vector_of(c, in[4], type.scalar);
  c.define_each(in, type, [&](uint32_t i) {
    const uint32_t component = in[5 + i];
    if (component < first.size()) return first[component];
    if (component == kUndefinedComponent) return c.b.undef(type.scalar);
    require(component - first.size() < second.size(), "a component is out of range");
    return second[component - first.size()];
  });
}

void extract_dynamic(Context& c, Instruction in) {
  const Operand vector = vector_of(c, in[3], c.type(in[1]).scalar);
  const Value index = c.integer(in[4]);
  Value chosen = vector[0];
  for (uint32_t i = 1; i < vector.size(); ++i) chosen = c.b.select(c.b.ieq(index, i), vector[i], chosen);
  c.define_result(in, chosen);
}

void insert_dynamic(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  const Value* vector = c.value(in[3], type);
  const Value component = vector_of(c, in[4], type.scalar)[0];
  const Value index = c.integer(in[5]);
  c.define_each(in, type, [&](uint32_t i) { return c.b.select(c.b.ieq(index, i), component, vector[i]); });
}

void transpose(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  require(type.kind == TypeKind::matrix, "the result is not a matrix");
  const Value* matrix = c.value(in[3], type);
  const uint32_t rows = type.element->length;
  c.define_each(in, type, [&](uint32_t i) { return matrix[i % rows * type.length + i / rows]; });
}

void select(Context& c, Instruction in) {
  const Operand condition = vector_of(c, in[3], ir::Type::b1);
  const Type& type = c.type(in[1]);
  const bool for_all = condition.size() == 1;
  if (!for_all && condition.size() != type.scalar_count) Context::wrong_type(in[3]);
  const Value* if_true = c.value(in[4], type);
  const Value* if_false = c.value(in[5], type);
  c.define_each(in, type, [&](uint32_t i) { return c.b.select(condition[for_all ? 0 : i], if_true[i], if_false[i]); });
}

void undefined(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  // Optimisers leave undefined images and pointers behind. Using one is an error.
  if (type.has_values) c.define_each(in, type, [&](uint32_t i) { return c.b.undef(type.scalar_type(i)); });
}

}  // namespace

bool translate_composite(Context& c, Instruction in) {
  switch (in.opcode()) {
    case OpCompositeExtract: extract(c, in); break;
    case OpCompositeInsert: insert(c, in); break;
    case OpCompositeConstruct:
    case OpConstantComposite:
    case OpSpecConstantComposite: construct(c, in); break;
    case OpCompositeConstructReplicateEXT:
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT: replicate(c, in); break;
    case OpVectorShuffle: shuffle(c, in); break;
    case OpVectorExtractDynamic: extract_dynamic(c, in); break;
    case OpVectorInsertDynamic: insert_dynamic(c, in); break;
    case OpTranspose: transpose(c, in); break;
    case OpSelect: select(c, in); break;
    case OpUndef: undefined(c, in); break;
    case OpCopyObject:
    case OpExpectKHR: c.define_copy(in[2], c.use(in[3])); break;
    case OpCopyLogical: c.define(in[2], c.type(in[1]), c.value(in[3], c.type(in[1]))); break;
    default: return false;
  }
  return true;
}

}  // namespace vkgraft::spirv
