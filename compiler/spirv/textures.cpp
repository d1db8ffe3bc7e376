// Images and samplers on their way from a variable to the instruction that uses them.
#include "compiler/spirv/pointers.h"

namespace vkgraft::spirv {
namespace {

// Which variables the descriptors came from is no longer known, so they might be any.
const Texture& texture_from_values(Context& c, const Type& type, const Value* values) {
  const auto pointer_to = [&](Value descriptor) -> const Pointer* {
    const Traits traits = c.module.declared_traits & (kCoherent | kVolatile);
    return c.arena.make(Pointer{.part = {.type = &type, .traits = traits}, .base = descriptor, .place = Place::opaque});
  };
  Texture texture;
  if (type.kind != TypeKind::sampler) texture.image = pointer_to(values[0]);
  if (type.kind != TypeKind::image) texture.sampler = pointer_to(values[type.scalar_count - 1]);
  return *c.arena.make(texture);
}

}  // namespace

const Texture& texture_of(Context& c, Id id) {
  const Entry& entry = c.use(id);
  if (entry.kind == Kind::texture) return *entry.texture;
  if (entry.kind != Kind::value || entry.type->kind < TypeKind::image) invalid(id, "is not an image or a sampler");
  return texture_from_values(c, *entry.type, entry.values);
}

ir::DescriptorKind descriptor_kind(const ImageType& shape) {
  using enum ir::DescriptorKind;
  if (shape.dim == ir::ImageDim::buffer) return texel_buffer;
  if (shape.dim == ir::ImageDim::subpass) return input_attachment;
  return shape.storage ? storage_image : sampled_image;
}

const Type& image_type_of(const Pointer* pointer) {
  require(pointer != nullptr && pointer->place == Place::opaque, "an operand is not an image");
  const Type* type = pointer->part.type;
  if (type->kind == TypeKind::sampled_image) type = type->element;
  require(type->kind == TypeKind::image, "an operand is not an image");
  return *type;
}

// Joins an image and a sampler, or takes the image alone. NonUniform on either operand stays with that one.
void translate_texture(Context& c, Instruction in) {
  const auto marked = [&](Id id, const Pointer* pointer) {
    require(pointer != nullptr, "an operand is not the image or sampler that is needed");
    if ((c.entry(id).traits & kNonUniform) == 0) return pointer;
    Pointer* copy = c.arena.make(*pointer);
    copy->part.traits |= kNonUniform;
    return static_cast<const Pointer*>(copy);
  };
  Texture texture{marked(in[3], texture_of(c, in[3]).image)};
  if (in.opcode() == OpSampledImage) texture.sampler = marked(in[4], texture_of(c, in[4]).sampler);
  c.define(in[2], Kind::texture, c.type(in[1])).texture = c.arena.make(texture);
}

void translate_texel_pointer(Context& c, Instruction in) {
  const Pointer& image = pointer_of(c, in[3]);
  const Traits non_uniform = c.entry(in[2]).traits & kNonUniform;
  const Pointer pointer{.part = {.type = image_type_of(&image).element, .traits = non_uniform},
                        .texel = c.arena.make(Texel{&image, c.value(in[4]), c.integer(in[5])}),
                        .place = Place::texel};
  c.define(in[2], Kind::pointer, c.type(in[1])).pointer = c.arena.make(pointer);
}

// Nothing is known yet of where the value will go, so its index is taken for non-uniform.
const Value* texture_values(Context& c, const Entry& texture) {
  const Type& type = *texture.type;
  require(type.kind >= TypeKind::image, "an image or a sampler has another type");
  Value* values = c.new_values(type);
  uint32_t count = 0;
  if (type.kind != TypeKind::sampler) {
    const ir::DescriptorKind kind = descriptor_kind(image_type_of(texture.texture->image).image);
    values[count++] = descriptor_of(c, *texture.texture->image, kind, true);
  }
  if (count < type.scalar_count) {
    require(texture.texture->sampler != nullptr, "the image has no sampler");
    values[count] = descriptor_of(c, *texture.texture->sampler, ir::DescriptorKind::sampler, true);
  }
  require(c.b.type(values[0]) == type.scalar_type(0), "an image or a sampler has another type");
  return values;
}

}  // namespace vkgraft::spirv
