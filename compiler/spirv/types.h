#pragma once

#include <cstdint>
#include <span>

#include "compiler/ir/ir.h"
#include "compiler/spirv/decorations.h"

namespace vkgraft::spirv {

enum class TypeKind : uint8_t {
  none,  // Void and function types.
  scalar,
  pointer,
  vector,
  matrix,
  array,
  structure,
  image,
  sampler,
  sampled_image,
};

struct Type;

struct Member {
  const Type* type = nullptr;
  uint32_t first_scalar = 0;
  uint32_t natural_offset = 0;
  Placement placement;
};

struct ImageType {
  ir::ImageDim dim = ir::ImageDim::d2;
  bool arrayed = false;
  bool multisampled = false;
  bool storage = false;
  uint8_t channels = 4;  // Of its declared format.
};

// A value of any type is a row of scalars. A pointer is one too where it can be held in a variable: an address, an
// offset into shared memory, or a descriptor and an offset.
struct Type {
  TypeKind kind = TypeKind::none;
  ir::Type scalar = ir::Type::none;  // Of all its scalars, if they are alike.
  ir::NumberKind number = ir::NumberKind::uint;
  bool has_values = false;  // False if it is opaque, endless or too large to be loaded whole.
  Traits traits = 0;
  uint8_t natural_alignment = 1;
  uint32_t natural_size = 0;  // In shared memory without a declared layout. Saturates.
  uint32_t scalar_count = 0;
  uint32_t length = 0;  // Elements or members; 0 for a run-time array.
  uint32_t array_stride = 0;
  spv::StorageClass storage = spv::StorageClass::Max;
  ImageType image;
  const Type* element = nullptr;  // Also what a pointer points to, an image's texel, and a sampled image's image.
  const Member* members = nullptr;
  const ir::Type* scalar_types = nullptr;  // If they are not alike.

  bool is_composite() const { return kind >= TypeKind::vector && kind <= TypeKind::structure; }
  bool is_vector_or_scalar() const { return kind == TypeKind::scalar || kind == TypeKind::vector; }
  ir::Type scalar_type(uint32_t position) const { return scalar != ir::Type::none ? scalar : scalar_types[position]; }
};

// How a variable's parts are laid out: in scalars, in bytes without gaps, or in bytes as the decorations say.
enum class Packing : uint8_t { scalars, natural, declared };

// A part of a variable, and what its way there has told about its layout.
struct Part {
  const Type* type = nullptr;
  uint32_t offset = 0;
  uint32_t matrix_stride = 0;
  Traits traits = 0;
  Packing packing = Packing::scalars;

  uint32_t element_stride() const;   // Of a vector, matrix or array.
  Part child(uint32_t index) const;  // The index of a member must be valid.
};

// Reads an OpType instruction; false for any other.
bool read_type(Context& c, Instruction in);

// The scalars and pointers of a part whose type has values, in order. They last until the next call.
std::span<const Part> leaves(Context& c, const Part& whole);

// Whether the values of two types are rows of the same scalars.
bool same_scalars(const Type& a, const Type& b);

}  // namespace vkgraft::spirv
