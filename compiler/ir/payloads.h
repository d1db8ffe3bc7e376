#pragma once

#include <cstdint>

#include "compiler/ir/ops.h"

// The constant part of each instruction. Every payload fills its 1, 2, 4 or 8 bytes with named members, so that
// instructions compare and hash by their bits.
namespace vkgraft::ir {

enum class Value : uint32_t { none = 0 };
enum class ConstructId : uint32_t { none = 0 };

struct Index {
  uint32_t index;
};

struct Saturate {
  bool saturate;
};

struct FloatFlags {
  uint8_t exact : 1;              // `precise` or feeding an invariant: neither fused nor regrouped.
  uint8_t preserve_specials : 1;  // Infinities and NaNs keep their meaning.
  uint8_t preserve_signed_zeros : 1;
  uint8_t unused : 5;
};

struct Marker {
  ConstructId construct;
  uint32_t unreachable;  // On if_else, if_end, loop_end and block_end: nothing falls into it, and it has no operands.
};

struct Break {
  ConstructId target;
  Value previous;  // The break to the same target before this one.
};

struct Phi {
  ConstructId construct;
  uint32_t position;  // Which operand of the markers and breaks that lead here.
};

struct QuadSwizzle {
  uint8_t source_lane[4];
};

enum class Scan : uint8_t { reduce, inclusive, exclusive };

struct Reduction {
  Op op;  // iadd, imul, fadd, fmul, a minimum, a maximum, bit_and, bit_or or bit_xor.
  Scan scan;
  uint16_t cluster_size;  // 0 for the whole wave.
};

struct Derivative {
  bool along_y;
  bool fine;
};

enum class Space : uint8_t {
  buffer,
  global,
  shared,
  scratch,
  constant_data,   // Function::constant_data.
  gds,             // Atomics only.
  push_constants,  // Lowering for the driver removes it.
};

enum class AtomicOp : uint8_t {
  none,
  add,
  sub,
  imin,
  umin,
  imax,
  umax,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  compare_exchange,
  fadd,
  fmin,
  fmax,
};

struct MemoryFlags {
  uint8_t readonly : 1;     // Nothing writes it while the shader runs.
  uint8_t coherent : 1;     // Other workgroups see it: it bypasses the caches that are not shared.
  uint8_t is_volatile : 1;  // Never merged or removed.
  uint8_t nontemporal : 1;
  uint8_t robust : 1;  // The offset may wrap or leave the buffer, and must be checked as a whole.
  uint8_t unused : 3;
};

// The type of the result or of the stored value gives the size: b8, b16, b32, b16x2, b64 or a tuple.
struct MemoryAccess {
  uint32_t offset;  // Bytes, added to the offset operand.
  Space space;
  MemoryFlags flags;
  uint8_t alignment;  // Bytes, of the whole address, but for a buffer's base; a power of two up to 64.
  AtomicOp atomic;
};

enum class Scope : uint8_t { invocation, subgroup, workgroup, device };

struct Barrier {
  Scope execution;
  Scope memory;
  uint16_t acquire : 1;
  uint16_t release : 1;
  uint16_t shared : 1;
  uint16_t buffers_and_images : 1;
  uint16_t unused : 12;
};

struct Clock {
  Scope scope;
};

// Reaches slot `slot + index` of a local. A dynamic index is a multiple of `stride`, or none.
struct LocalAccess {
  uint64_t local : 24;
  uint64_t slot : 20;
  uint64_t stride : 20;
};

enum class Builtin : uint8_t {
  none,
  // Inputs: b32, but for front_facing, which is b1.
  workgroup_id,
  workgroup_count,
  local_id,
  local_index,
  subgroup_id,
  subgroup_count,
  vertex_index,
  instance_index,
  base_vertex,
  base_instance,
  draw_index,
  view_index,
  frag_coord,
  front_facing,
  point_coord,
  sample_id,
  sample_position,
  shading_rate,
  barycentric,
  barycentric_linear,
  // Outputs, or both. The component is the array index of the distances and of the sample mask.
  position,
  point_size,
  clip_distance,
  cull_distance,
  layer,
  viewport_index,
  primitive_id,
  frag_depth,
  frag_stencil,
  sample_mask,
};

struct BuiltinAccess {
  Builtin builtin;
  uint8_t component;
};

enum class Interpolation : uint8_t { flat, perspective, linear, vertex0, vertex1, vertex2 };
enum class SamplePoint : uint8_t { center, centroid, sample, at_offset, at_sample };
enum class NumberKind : uint8_t { floating, sint, uint };

// One b16 or b32 of a stage's interface. A 64-bit value is two b32 slots.
struct InterfaceSlot {
  Builtin builtin;  // Outputs only; inputs use the op `builtin`. With none, the location counts.
  uint8_t location;
  uint8_t component;
  uint8_t blend_index;
  NumberKind kind;
  Interpolation interpolation;  // Of a fragment shader's input.
  SamplePoint point;
  bool invariant;
};

// A buffer, texel buffer or sampler gives a dwords4; an image, a dwords8.
enum class DescriptorKind : uint8_t { buffer, texel_buffer, sampler, sampled_image, storage_image, input_attachment };

struct DescriptorAccess {
  uint32_t binding;
  uint8_t set;
  DescriptorKind kind;
  bool non_uniform;
  bool uniform_block;  // A buffer that the shader declares as a uniform block.
};

enum class ImageOp : uint8_t { sample, gather, fetch, load, store, atomic, size, levels, samples, query_lod };
enum class ImageDim : uint8_t { d1, d2, d3, cube, buffer, subpass };

// The operands of image_read and image_write. A sample without `lod` or gradients takes implicit derivatives.
// The array layer is the coordinate after the last of the dimension. All are b32, but for descriptors and 64-bit data.
enum class ImageOperand : uint8_t {
  image,
  sampler,
  x,
  y,
  z,
  w,
  lod,
  bias,
  min_lod,
  compare,
  sample,
  offset_x,
  offset_y,
  offset_z,
  ddx_x,
  ddx_y,
  ddx_z,
  ddy_x,
  ddy_y,
  ddy_z,
  data_x,
  data_y,
  data_z,
  data_w,
  comparand,
  count,
};

struct ImageAccess {
  ImageOp op;
  ImageDim dim;
  bool arrayed;
  bool multisampled;
  NumberKind kind;
  MemoryFlags flags;
  AtomicOp atomic;
  uint8_t gather_component : 2;
  uint8_t wide : 1;  // 64-bit texels: an atomic gives a b64, a load the two halves in dwords 0 and 1.
  uint8_t unused : 5;

  bool is_sampled() const { return op == ImageOp::sample || op == ImageOp::gather || op == ImageOp::query_lod; }
  // Without the array layer.
  unsigned dimensions() const {
    if (dim == ImageDim::d1 || dim == ImageDim::buffer) return 1;
    return dim == ImageDim::d3 || dim == ImageDim::cube ? 3 : 2;
  }
};

// Registers that hold a value when the wave starts; the type says how many.
struct Argument {
  uint16_t first_register;
  uint16_t is_vector;
  uint32_t upper_bound = 0;  // Of a b32 as an unsigned number; 0 if there is none.
};

// The opcodes below are isa::Opcode numbers, which the IR only carries.
struct HardwareAlu {
  uint16_t opcode;
};

struct Attribute {
  uint8_t attribute;
  uint8_t component;
  uint8_t vertex;  // hw_attribute: 0, 1 or 2.
  uint8_t unused;
};

struct HardwareBuffer {
  uint16_t opcode;
  uint16_t offset;
  uint8_t format;  // Of a typed access.
  MemoryFlags flags;
  uint16_t unused;
};

struct HardwareImage {
  uint16_t opcode;
  uint8_t dmask;  // A read gives one dword for each bit, or four from a gather.
  uint8_t dim;    // The instruction's field.
  MemoryFlags flags;
  bool needs_quads;  // It takes derivatives.
  bool unnormalised;
  bool halves;  // Its data has two channels to a dword.
};

struct Export {
  uint8_t target;  // The instruction's field.
  uint8_t enable_mask;
  uint16_t compressed : 1;  // The first two operands hold two halves each.
  uint16_t done : 1;
  uint16_t valid_mask : 1;
  uint16_t unused : 13;
};

}  // namespace vkgraft::ir
