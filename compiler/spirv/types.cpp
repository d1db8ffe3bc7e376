#include "compiler/spirv/types.h"

#include <algorithm>

#include "compiler/spirv/context.h"

namespace vkgraft::spirv {
namespace {

uint32_t saturate(uint64_t size) { return std::min<uint64_t>(size, UINT32_MAX); }

Type scalar_type(ir::Type scalar, ir::NumberKind number) {
  const uint8_t bytes = scalar == ir::Type::b1 ? 4 : bit_size(scalar) / 8;
  return {.kind = TypeKind::scalar,
          .scalar = scalar,
          .number = number,
          .has_values = true,
          .natural_alignment = bytes,
          .natural_size = bytes,
          .scalar_count = 1};
}

Type number_type(Instruction in) {
  const bool is_float = in.opcode() == OpTypeFloat;
  if (is_float && in.size() > 3) unsupported("floating-point encoding", in[3]);
  const auto number = is_float ? ir::NumberKind::floating : in[3] != 0 ? ir::NumberKind::sint : ir::NumberKind::uint;
  for (const ir::Type scalar : {ir::Type::b32, ir::Type::b16, ir::Type::b64, ir::Type::b8}) {
    if (in[2] == bit_size(scalar) && !(is_float && scalar == ir::Type::b8)) return scalar_type(scalar, number);
  }
  unsupported("number width", in[2]);
}

// Types whose scalars differ keep a list of them.
void list_scalar_types(Context& c, Type& type) {
  if (!type.has_values || type.scalar != ir::Type::none) return;
  c.spend(type.scalar_count + type.length);
  auto* next = c.arena.allocate<ir::Type>(type.scalar_count);
  type.scalar_types = next;
  for (uint32_t i = 0; i < type.length; ++i) {
    const Type& part = type.members != nullptr ? *type.members[i].type : *type.element;
    for (uint32_t k = 0; k < part.scalar_count; ++k) *next++ = part.scalar_type(k);
  }
}

Type sequence_type(Context& c, TypeKind kind, const Type& element, uint32_t length) {
  const uint64_t scalars = uint64_t{element.scalar_count} * length;
  const bool has_values = element.has_values && scalars != 0 && scalars <= kMaxScalars;
  Type type{.kind = kind,
            .scalar = element.scalar,
            .number = element.number,
            .has_values = has_values,
            .natural_alignment = element.natural_alignment,
            .natural_size = saturate(uint64_t{element.natural_size} * length),
            .scalar_count = has_values ? static_cast<uint32_t>(scalars) : 0,
            .length = length,
            .element = &element};
  list_scalar_types(c, type);
  return type;
}

Type vector_or_matrix_type(Context& c, Instruction in, TypeKind kind, TypeKind element_kind) {
  const Type& element = c.type(in[2]);
  require(element.kind == element_kind, "the element type is wrong");
  if (in[3] < 2 || in[3] > kMaxComponents) unsupported("vector or matrix size", in[3]);
  return sequence_type(c, kind, element, in[3]);
}

uint32_t array_stride(Context& c, Id id) {
  const uint32_t stride = find_decoration(c, id, spv::Decoration::ArrayStride);
  return stride == kAbsent ? 0 : stride;
}

Type array_type(Context& c, Instruction in) {
  // Programs specialise the length of an array that they do not use to zero.
  const uint32_t length = in.opcode() == OpTypeArray ? std::max(c.constant(in[3]), 1U) : 0;
  Type type = sequence_type(c, TypeKind::array, c.type(in[2]), length);
  type.array_stride = array_stride(c, in[1]);
  return type;
}

Type struct_type(Context& c, Instruction in) {
  const Entry& entry = c.entry(in[1]);
  Type type{.kind = TypeKind::structure, .has_values = true, .traits = entry.traits, .length = in.size() - 2};
  auto* members = c.arena.make_array<Member>(type.length);
  type.members = members;
  uint64_t scalars = 0;
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < type.length; ++i) {
    const Type& part = c.type(in[i + 2]);
    bytes = align_up<uint64_t>(bytes, part.natural_alignment);
    members[i] = {&part, saturate(scalars), saturate(bytes)};
    scalars += part.scalar_count;
    bytes += part.natural_size;
    type.scalar = i == 0 || type.scalar == part.scalar ? part.scalar : ir::Type::none;
    type.has_values &= part.has_values;
    type.natural_alignment = std::max(type.natural_alignment, part.natural_alignment);
  }
  type.has_values &= scalars <= kMaxScalars;
  type.scalar_count = type.has_values ? scalars : 0;
  type.natural_size = saturate(align_up<uint64_t>(bytes, type.natural_alignment));
  list_scalar_types(c, type);

  for (const Decoration* d = entry.decorations; d != nullptr; d = d->next) {
    if (d->member == kAbsent) continue;
    require(d->member < type.length, "a decoration names a member that does not exist");
    members[d->member].placement.apply(*d);
  }
  return type;
}

Type pointer_type(spv::StorageClass storage) {
  static constexpr ir::Type kDescriptorAndOffset[] = {ir::Type::dwords4, ir::Type::b32};
  Type type;
  if (storage == spv::StorageClass::PhysicalStorageBuffer) type = scalar_type(ir::Type::b64, ir::NumberKind::uint);
  if (storage == spv::StorageClass::Workgroup) type = scalar_type(ir::Type::b32, ir::NumberKind::uint);
  if (storage == spv::StorageClass::StorageBuffer) {
    type = {.has_values = true, .scalar_count = 2, .scalar_types = kDescriptorAndOffset};
  }
  type.kind = TypeKind::pointer;
  type.storage = storage;
  return type;
}

// A pointer that was announced is completed in place, since other types refer to it already.
void declare_pointer(Context& c, Instruction in) {
  const Type& pointee = c.type(in[3]);
  const Entry& entry = c.entry(in[1]);
  const bool announced = entry.kind == Kind::type && entry.type->kind == TypeKind::pointer && !entry.type->element;
  if (!announced) c.declare(in[1], Kind::type).type = c.arena.make(pointer_type(in.as<spv::StorageClass>(2)));
  Type& type = const_cast<Type&>(*entry.type);
  type.element = &pointee;
  type.array_stride = array_stride(c, in[1]);
}

ir::ImageDim image_dim(spv::Dim dim) {
  switch (dim) {
    case spv::Dim::Dim1D: return ir::ImageDim::d1;
    case spv::Dim::Dim2D: return ir::ImageDim::d2;
    case spv::Dim::Dim3D: return ir::ImageDim::d3;
    case spv::Dim::Cube: return ir::ImageDim::cube;
    case spv::Dim::Buffer: return ir::ImageDim::buffer;
    case spv::Dim::SubpassData: return ir::ImageDim::subpass;
    default: unsupported("image dimension", static_cast<uint32_t>(dim));
  }
}

Type descriptor_type(TypeKind kind, ir::Type descriptor) {
  return {.kind = kind, .scalar = descriptor, .has_values = true, .scalar_count = 1};
}

uint8_t channels_of(spv::ImageFormat format) {
  using enum spv::ImageFormat;
  constexpr spv::ImageFormat kOne[] = {R32f, R16f, R16, R8, R16Snorm, R8Snorm, R32i, R16i, R8i, R32ui, R16ui, R8ui};
  constexpr spv::ImageFormat kTwo[] = {Rg32f, Rg16f, Rg16, Rg8,    Rg16Snorm, Rg8Snorm,
                                       Rg32i, Rg16i, Rg8i, Rg32ui, Rg16ui,    Rg8ui};
  if (format == Unknown) return 4;
  if (std::ranges::count(kOne, format) != 0) return 1;
  if (std::ranges::count(kTwo, format) != 0) return 2;
  return format == R11fG11fB10f ? 3 : 4;
}

Type image_type(Context& c, Instruction in) {
  constexpr uint32_t kWithoutSampler = 2;
  const Type& texel = c.type(in[2]);
  require(texel.kind == TypeKind::scalar, "an image's texel is not a scalar");
  const ImageType image{image_dim(in.as<spv::Dim>(3)), in[5] != 0, in[6] != 0, in[7] == kWithoutSampler,
                        channels_of(in.as<spv::ImageFormat>(8))};
  require(!image.multisampled || image.dim == ir::ImageDim::d2 || image.dim == ir::ImageDim::subpass,
          "a multisampled image is not two-dimensional");
  require(!image.arrayed || (image.dim != ir::ImageDim::d3 && image.dim != ir::ImageDim::buffer),
          "a 3D or buffer image has layers");
  Type type =
      descriptor_type(TypeKind::image, image.dim == ir::ImageDim::buffer ? ir::Type::dwords4 : ir::Type::dwords8);
  type.number = texel.number;
  type.image = image;
  type.element = &texel;
  return type;
}

Type sampled_image_type(Context& c, Instruction in) {
  const Type& image = c.type(in[2]);
  require(image.kind == TypeKind::image, "a sampled image holds no image");
  static constexpr ir::Type kImageAndSampler[] = {ir::Type::dwords8, ir::Type::dwords4};
  Type type{.kind = TypeKind::sampled_image, .has_values = true, .scalar_count = 2, .scalar_types = kImageAndSampler};
  // A texel buffer needs no sampler, and has none.
  if (image.image.dim == ir::ImageDim::buffer) type = descriptor_type(TypeKind::sampled_image, image.scalar);
  type.element = &image;
  return type;
}

}  // namespace

bool read_type(Context& c, Instruction in) {
  Type type;
  switch (in.opcode()) {
    case OpTypeVoid:
    case OpTypeFunction: break;
    case OpTypeBool: type = scalar_type(ir::Type::b1, ir::NumberKind::uint); break;
    case OpTypeInt:
    case OpTypeFloat: type = number_type(in); break;
    case OpTypeVector: type = vector_or_matrix_type(c, in, TypeKind::vector, TypeKind::scalar); break;
    case OpTypeMatrix: type = vector_or_matrix_type(c, in, TypeKind::matrix, TypeKind::vector); break;
    case OpTypeArray:
    case OpTypeRuntimeArray: type = array_type(c, in); break;
    case OpTypeStruct: type = struct_type(c, in); break;
    case OpTypeImage: type = image_type(c, in); break;
    case OpTypeSampler: type = descriptor_type(TypeKind::sampler, ir::Type::dwords4); break;
    case OpTypeSampledImage: type = sampled_image_type(c, in); break;
    case OpTypeForwardPointer: type = pointer_type(in.as<spv::StorageClass>(2)); break;
    case OpTypePointer: declare_pointer(c, in); return true;
    default: return false;
  }
  c.declare(in[1], Kind::type).type = c.arena.make(type);
  return true;
}

uint32_t Part::element_stride() const {
  if (packing == Packing::scalars) return type->element->scalar_count;
  if (packing == Packing::natural) return type->element->natural_size;
  if (type->kind == TypeKind::array) return type->array_stride;
  const bool row_major = (traits & kRowMajor) != 0;
  if (type->kind == TypeKind::matrix) return row_major ? type->natural_alignment : matrix_stride;
  return row_major && matrix_stride != 0 ? matrix_stride : type->natural_alignment;
}

Part Part::child(uint32_t index) const {
  if (type->kind != TypeKind::structure) {
    return {type->element, offset + index * element_stride(), matrix_stride, traits, packing};
  }
  const Member& member = type->members[index];
  const uint32_t start = packing == Packing::scalars   ? member.first_scalar
                         : packing == Packing::natural ? member.natural_offset
                                                       : member.placement.offset;
  const Traits inherited = (traits & kMemoryTraits) | member.placement.traits;
  return {member.type, offset + start, member.placement.matrix_stride, inherited, packing};
}

std::span<const Part> leaves(Context& c, const Part& whole) {
  std::vector<Part>& found = c.leaves;
  std::vector<Part>& pending = c.pending_parts;
  found.clear();
  pending.assign(1, whole);
  while (!pending.empty()) {
    const Part part = pending.back();
    pending.pop_back();
    c.spend(1 + part.type->length);
    if (part.type->kind == TypeKind::vector) {
      for (uint32_t i = 0; i < part.type->length; ++i) found.push_back(part.child(i));
    } else if (part.type->is_composite()) {
      for (uint32_t i = part.type->length; i-- > 0;) pending.push_back(part.child(i));
    } else {
      require(part.type->kind < TypeKind::image, "an image or a sampler lies in memory");
      if (part.type->scalar_count != 1) unsupported("a pointer to a storage buffer, kept in memory");
      found.push_back(part);
    }
  }
  return found;
}

bool same_scalars(const Type& a, const Type& b) {
  if (&a == &b) return true;
  if (!a.has_values || !b.has_values || a.scalar_count != b.scalar_count) return false;
  if (a.scalar != ir::Type::none && b.scalar != ir::Type::none) return a.scalar == b.scalar;
  for (uint32_t i = 0; i < a.scalar_count; ++i) {
    if (a.scalar_type(i) != b.scalar_type(i)) return false;
  }
  return true;
}

}  // namespace vkgraft::spirv
