// A stage's inputs and outputs.
#include <utility>

#include "compiler/spirv/pointers.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

constexpr uint32_t kTriangleVertices = 3;

// Gives each scalar of a variable its built-in, or its location and component.
class InterfaceLayout {
 public:
  InterfaceLayout(Context& context, const Variable& variable) : c(context), variable_(variable) {}
  const InterfaceScalar* build();

 private:
  struct Pending {
    const Type* type;
    Placement placement;
  };

  void add_whole(const Type& type, const Placement& placement);
  void add_builtin(const Type& type, const Placement& placement);
  void add_vector(const Type& type, const Placement& placement);
  ir::InterfaceSlot slot_for(const Type& type, const Placement& placement) const;

  Context& c;
  const Variable& variable_;
  InterfaceScalar* next_ = nullptr;
  uint32_t location_ = kAbsent;
  uint32_t vertex_ = 0;
};

const InterfaceScalar* InterfaceLayout::build() {
  const Type& type = *variable_.type;
  if (!type.has_values) unsupported("an input or output that is opaque or too large");
  c.spend(type.scalar_count);
  const InterfaceScalar* scalars = next_ = c.arena.allocate<InterfaceScalar>(type.scalar_count);
  const Placement placement = placement_of(c, variable_.id);
  if ((placement.traits & kPerVertex) == 0) {
    add_whole(type, placement);
    return scalars;
  }
  require(type.kind == TypeKind::array && type.length <= kTriangleVertices, "a per-vertex input has the wrong type");
  for (; vertex_ < type.length; ++vertex_) add_whole(*type.element, placement);
  return scalars;
}

void InterfaceLayout::add_whole(const Type& whole, const Placement& whole_placement) {
  if (whole.is_vector_or_scalar() && whole_placement.builtin == spv::BuiltIn::Max) {
    location_ = whole_placement.location;
    return add_vector(whole, whole_placement);
  }
  std::vector<Pending> pending = {{&whole, whole_placement}};
  while (!pending.empty()) {
    auto [type, placement] = pending.back();
    pending.pop_back();
    c.spend(1 + type->length);
    if (placement.location != kAbsent) location_ = std::exchange(placement.location, kAbsent);
    if (placement.builtin != spv::BuiltIn::Max) {
      add_builtin(*type, placement);
    } else if (type->is_vector_or_scalar()) {
      add_vector(*type, placement);
    } else if (type->kind == TypeKind::structure) {
      for (uint32_t i = type->length; i-- > 0;) {
        pending.push_back({type->members[i].type, type->members[i].placement});
        pending.back().placement.traits |= placement.traits;
      }
    } else {
      require(type->is_composite(), "an input or output is a pointer");
      pending.insert(pending.end(), type->length, {type->element, placement});
    }
  }
}

void InterfaceLayout::add_builtin(const Type& type, const Placement& placement) {
  require(type.scalar_count <= kMaxDistances, "a built-in is too large");
  const uint8_t count = type.scalar_count;
  const bool is_weight =
      placement.builtin == spv::BuiltIn::BaryCoordKHR || placement.builtin == spv::BuiltIn::BaryCoordNoPerspKHR;
  if (is_weight && (placement.traits & (kCentroid | kSample)) != 0) {
    unsupported("barycentric coordinates away from the pixel's centre");
  }
  const ir::InterfaceSlot slot{.kind = type.number, .invariant = is_invariant(c, placement)};
  for (uint8_t i = 0; i < count; ++i) *next_++ = {slot, placement.builtin, type.scalar_type(i), i, count};
}

ir::InterfaceSlot InterfaceLayout::slot_for(const Type& type, const Placement& placement) const {
  using enum ir::Interpolation;
  require(placement.blend_index < 2, "a blend index is above 1");
  ir::InterfaceSlot slot{.blend_index = static_cast<uint8_t>(placement.blend_index), .kind = type.number};
  if (variable_.storage == spv::StorageClass::Output) slot.invariant = is_invariant(c, placement);
  if (variable_.storage == spv::StorageClass::Output || c.source.stage != ir::Stage::fragment) return slot;
  const Traits traits = placement.traits;
  if ((traits & kPerVertex) != 0) {
    slot.interpolation = std::array{vertex0, vertex1, vertex2}[vertex_];
  } else if ((traits & kFlat) == 0 && type.number == ir::NumberKind::floating && type.scalar != ir::Type::b64) {
    slot.interpolation = (traits & kNoPerspective) != 0 ? linear : perspective;
    if ((traits & kCentroid) != 0) slot.point = ir::SamplePoint::centroid;
    if ((traits & kSample) != 0) slot.point = ir::SamplePoint::sample;
  }
  return slot;
}

void InterfaceLayout::add_vector(const Type& type, const Placement& placement) {
  require(c.source.stage != ir::Stage::compute, "a compute shader has an input or output");
  require(location_ != kAbsent, "an input or output has no location");
  if (!is_float(type.scalar)) unsupported("an input or output of Booleans or bytes");
  const uint32_t width = dword_count(type.scalar);
  const uint64_t end = uint64_t{placement.component} + type.scalar_count * width;
  require(placement.component % width == 0 && (end <= kMaxComponents || (width == 2 && placement.component == 0)),
          "an input or output does not fit its location");
  const uint32_t locations = end > kMaxComponents ? 2 : 1;
  const bool is_colour = c.source.stage == ir::Stage::fragment && variable_.storage == spv::StorageClass::Output;
  require(location_ <= (is_colour ? kMaxColourOutputs : kMaxLocations) - locations, "a location is too high");

  ir::InterfaceSlot slot = slot_for(type, placement);
  for (uint32_t component = placement.component; component < end; component += width) {
    slot.location = location_ + component / kMaxComponents;
    slot.component = component % kMaxComponents;
    *next_++ = {slot, spv::BuiltIn::Max, type.scalar};
  }
  location_ += locations;
}

const InterfaceScalar* interface_of(Context& c, Variable& variable) {
  if (variable.interface == nullptr) variable.interface = InterfaceLayout(c, variable).build();
  return variable.interface;
}

void note_distances(Context& c, const InterfaceScalar& scalar) {
  ir::ShaderFacts& facts = c.facts();
  if (scalar.builtin == spv::BuiltIn::ClipDistance) facts.clip_distances = scalar.builtin_size;
  if (scalar.builtin == spv::BuiltIn::CullDistance) facts.cull_distances = scalar.builtin_size;
  require(facts.clip_distances + facts.cull_distances <= kMaxDistances, "there are more than 8 distances");
}

// The second half of a 64-bit value.
ir::InterfaceSlot high_slot(ir::InterfaceSlot slot) {
  ++slot.component;
  return slot;
}

Value load_scalar(Context& c, const InterfaceScalar& scalar, const SampleAt* at) {
  ir::Builder& b = c.b;
  if (scalar.builtin != spv::BuiltIn::Max) {
    if (at != nullptr) unsupported("interpolation of a built-in");
    note_distances(c, scalar);
    const Value value = load_builtin(c, scalar.builtin, scalar.builtin_component);
    require(b.type(value) == scalar.type, "a built-in has the wrong type");
    return value;
  }
  ir::InterfaceSlot slot = scalar.slot;
  c.facts().sample_shading |= slot.point == ir::SamplePoint::sample;
  const bool varies =
      slot.interpolation == ir::Interpolation::perspective || slot.interpolation == ir::Interpolation::linear;
  const SampleAt where = at != nullptr && varies ? *at : SampleAt{slot.point};
  slot.point = where.point;
  const auto load = [&](ir::Type type, ir::InterfaceSlot from) {
    return b.emit(Op::load_input, type, {where.x, where.y}, from);
  };
  if (scalar.type != ir::Type::b64) return load(scalar.type, slot);
  const Value low = load(ir::Type::b32, slot);
  return b.pack64(low, load(ir::Type::b32, high_slot(slot)));
}

void store_scalar(Context& c, const InterfaceScalar& scalar, Value value) {
  ir::Builder& b = c.b;
  ir::InterfaceSlot slot = scalar.slot;
  if (scalar.builtin != spv::BuiltIn::Max) {
    require(scalar.type == ir::Type::b32, "a built-in has the wrong type");
    note_distances(c, scalar);
    slot.builtin = output_builtin(c, scalar.builtin, scalar.builtin_component);
    slot.component = scalar.builtin_component;
    if (slot.builtin == ir::Builtin::none) return;
  }
  if (scalar.type == ir::Type::b64) {
    b.emit(Op::store_output, ir::Type::none, {b.low32(value)}, slot);
    value = b.high32(value);
    slot = high_slot(slot);
  }
  b.emit(Op::store_output, ir::Type::none, {value}, slot);
}

}  // namespace

bool is_invariant(const Context& c, const Placement& placement) {
  using enum spv::BuiltIn;
  const spv::BuiltIn builtin = placement.builtin;
  const bool is_geometry =
      builtin == Position || builtin == PointSize || builtin == ClipDistance || builtin == CullDistance;
  return (placement.traits & kInvariant) != 0 || (is_geometry && c.source.workarounds.invariant_geometry);
}

// A run-time index chooses among all the scalars that it could reach.
const Value* load_input(Context& c, const Pointer& pointer, const SampleAt* at) {
  const InterfaceScalar* scalars = interface_of(c, *pointer.variable);
  const Type& type = *pointer.part.type;
  Value* values = c.new_values(type);
  for (uint32_t i = 0; i < type.scalar_count; ++i) {
    const uint32_t first = pointer.part.offset + i;
    values[i] = load_scalar(c, scalars[first], at);
    if (pointer.offset == Value::none) continue;
    c.spend(pointer.highest_offset);
    const uint32_t stride = pointer.offset_multiple;
    for (uint32_t other = first + stride; other <= first + pointer.highest_offset; other += stride) {
      if (scalars[other].type != scalars[first].type) continue;
      const Value candidate = load_scalar(c, scalars[other], at);
      values[i] = c.b.select(c.b.ieq(pointer.offset, other - first), candidate, values[i]);
    }
  }
  return values;
}

void store_outputs(Context& c) {
  for (const Pointer* pointer : c.variables) {
    Variable& variable = *pointer->variable;
    if (variable.storage != spv::StorageClass::Output) continue;
    for (uint32_t slot = 0; slot < variable.local.size(); ++slot) {
      if (!variable.local.may_be_written(slot)) continue;
      const InterfaceScalar& scalar = interface_of(c, variable)[slot];
      store_scalar(c, scalar, variable.local.load(c, slot, scalar.type));
    }
  }
}

}  // namespace vkgraft::spirv
