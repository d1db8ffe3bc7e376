#include "compiler/ir/print_fields.h"

#include <cstddef>

namespace vkgraft::ir {
namespace {

constexpr std::string_view kScanNames[] = {"reduce", "inclusive", "exclusive"};
constexpr std::string_view kSpaceNames[] = {"buffer",        "global", "shared",        "scratch",
                                            "constant_data", "gds",    "push_constants"};
constexpr std::string_view kAtomicOpNames[] = {"none", "add",     "sub",    "imin",    "umin",     "imax",
                                               "umax", "bit_and", "bit_or", "bit_xor", "exchange", "compare_exchange",
                                               "fadd", "fmin",    "fmax"};
constexpr std::string_view kScopeNames[] = {"invocation", "subgroup", "workgroup", "device"};
constexpr std::string_view kBuiltinNames[] = {
    "none",           "workgroup_id", "workgroup_count",    "local_id",     "local_index",   "subgroup_id",
    "subgroup_count", "vertex_index", "instance_index",     "base_vertex",  "base_instance", "draw_index",
    "view_index",     "frag_coord",   "front_facing",       "point_coord",  "sample_id",     "sample_position",
    "shading_rate",   "barycentric",  "barycentric_linear", "position",     "point_size",    "clip_distance",
    "cull_distance",  "layer",        "viewport_index",     "primitive_id", "frag_depth",    "frag_stencil",
    "sample_mask"};
constexpr std::string_view kInterpolationNames[] = {"flat", "perspective", "linear", "vertex0", "vertex1", "vertex2"};
constexpr std::string_view kSamplePointNames[] = {"center", "centroid", "sample", "at_offset", "at_sample"};
constexpr std::string_view kNumberKindNames[] = {"floating", "sint", "uint"};
constexpr std::string_view kDescriptorKindNames[] = {"buffer",        "texel_buffer",  "sampler",
                                                     "sampled_image", "storage_image", "input_attachment"};
constexpr std::string_view kImageOpNames[] = {"sample", "gather", "fetch",  "load",    "store",
                                              "atomic", "size",   "levels", "samples", "query_lod"};
constexpr std::string_view kImageDimNames[] = {"d1", "d2", "d3", "cube", "buffer", "subpass"};
constexpr std::string_view kOpNames[] = {
#define X(name, operands, effect, commutes) #name,
    VKGRAFT_IR_OPS(X)
#undef X
};

// clang-format off
#define NUMBER(Payload, member) {#member, 8 * offsetof(Payload, member), 8 * sizeof(Payload::member)}
#define NAMED(Payload, member, names) {#member, 8 * offsetof(Payload, member), 8 * sizeof(Payload::member), names}
#define FLAG(Payload, member) {#member, 8 * offsetof(Payload, member), 1}
// Bit-fields have no offset of their own, so they are counted from the member before them.
#define AFTER(Payload, member) (8 * (offsetof(Payload, member) + sizeof(Payload::member)))
#define MEMORY_FLAGS(Payload) \
  {"readonly", 8 * offsetof(Payload, flags), 1}, {"coherent", 8 * offsetof(Payload, flags) + 1, 1}, \
  {"volatile", 8 * offsetof(Payload, flags) + 2, 1}, {"nontemporal", 8 * offsetof(Payload, flags) + 3, 1}, \
  {"robust", 8 * offsetof(Payload, flags) + 4, 1}

constexpr Field kIndexFields[] = {NUMBER(Index, index)};
constexpr Field kSaturate[] = {FLAG(Saturate, saturate)};
constexpr Field kFloatFlags[] = {{"exact", 0, 1}, {"preserve_specials", 1, 1}, {"preserve_signed_zeros", 2, 1}};
constexpr Field kMarker[] = {NUMBER(Marker, construct), FLAG(Marker, unreachable)};
constexpr Field kBreak[] = {NUMBER(Break, target)};
constexpr Field kQuadSwizzle[] = {{"lane0", 0, 8}, {"lane1", 8, 8}, {"lane2", 16, 8}, {"lane3", 24, 8}};
constexpr Field kReduction[] = {
    NAMED(Reduction, op, kOpNames), NAMED(Reduction, scan, kScanNames), NUMBER(Reduction, cluster_size)};
constexpr Field kDerivative[] = {FLAG(Derivative, along_y), FLAG(Derivative, fine)};
constexpr Field kMemoryAccess[] = {
    NUMBER(MemoryAccess, offset), NAMED(MemoryAccess, space, kSpaceNames), MEMORY_FLAGS(MemoryAccess),
    NUMBER(MemoryAccess, alignment), NAMED(MemoryAccess, atomic, kAtomicOpNames)};
constexpr Field kBarrier[] = {
    NAMED(Barrier, execution, kScopeNames), NAMED(Barrier, memory, kScopeNames),
    {"acquire", AFTER(Barrier, memory), 1}, {"release", AFTER(Barrier, memory) + 1, 1},
    {"shared", AFTER(Barrier, memory) + 2, 1}, {"buffers_and_images", AFTER(Barrier, memory) + 3, 1}};
constexpr Field kClock[] = {NAMED(Clock, scope, kScopeNames)};
constexpr Field kLocalAccess[] = {{"local", 0, 24}, {"slot", 24, 20}, {"stride", 44, 20}};
constexpr Field kBuiltinAccess[] = {NAMED(BuiltinAccess, builtin, kBuiltinNames), NUMBER(BuiltinAccess, component)};
constexpr Field kInterfaceSlot[] = {
    NAMED(InterfaceSlot, builtin, kBuiltinNames), NUMBER(InterfaceSlot, location), NUMBER(InterfaceSlot, component),
    NUMBER(InterfaceSlot, blend_index), NAMED(InterfaceSlot, kind, kNumberKindNames),
    NAMED(InterfaceSlot, interpolation, kInterpolationNames), NAMED(InterfaceSlot, point, kSamplePointNames),
    FLAG(InterfaceSlot, invariant)};
constexpr Field kDescriptorAccess[] = {
    NUMBER(DescriptorAccess, set), NUMBER(DescriptorAccess, binding),
    NAMED(DescriptorAccess, kind, kDescriptorKindNames), FLAG(DescriptorAccess, non_uniform),
    FLAG(DescriptorAccess, uniform_block)};
constexpr Field kImageAccess[] = {
    NAMED(ImageAccess, op, kImageOpNames), NAMED(ImageAccess, dim, kImageDimNames), FLAG(ImageAccess, arrayed),
    FLAG(ImageAccess, multisampled), NAMED(ImageAccess, kind, kNumberKindNames), MEMORY_FLAGS(ImageAccess),
    NAMED(ImageAccess, atomic, kAtomicOpNames), {"gather_component", AFTER(ImageAccess, atomic), 2},
    {"wide", AFTER(ImageAccess, atomic) + 2, 1}};
constexpr Field kArgument[] = {
    NUMBER(Argument, first_register), FLAG(Argument, is_vector), NUMBER(Argument, upper_bound)};
constexpr Field kHardwareAlu[] = {NUMBER(HardwareAlu, opcode)};
constexpr Field kAttribute[] = {
    NUMBER(Attribute, attribute), NUMBER(Attribute, component), NUMBER(Attribute, vertex)};
constexpr Field kHardwareBuffer[] = {
    NUMBER(HardwareBuffer, opcode), NUMBER(HardwareBuffer, offset), NUMBER(HardwareBuffer, format),
    MEMORY_FLAGS(HardwareBuffer)};
constexpr Field kHardwareImage[] = {
    NUMBER(HardwareImage, opcode), NUMBER(HardwareImage, dmask), NUMBER(HardwareImage, dim),
    MEMORY_FLAGS(HardwareImage), FLAG(HardwareImage, needs_quads), FLAG(HardwareImage, unnormalised), FLAG(HardwareImage, halves)};
constexpr Field kExport[] = {
    NUMBER(Export, target), NUMBER(Export, enable_mask), {"compressed", AFTER(Export, enable_mask), 1},
    {"done", AFTER(Export, enable_mask) + 1, 1}, {"valid_mask", AFTER(Export, enable_mask) + 2, 1}};
// clang-format on

}  // namespace

std::span<const Field> fields_of(Op op) {
  switch (op) {
    case Op::if_begin:
    case Op::if_else:
    case Op::if_end:
    case Op::loop_begin:
    case Op::loop_end:
    case Op::block_begin:
    case Op::block_end: return kMarker;
    case Op::block_break: return kBreak;
    case Op::extract:
    case Op::half:
    case Op::hw_message: return kIndexFields;
    case Op::udot4:
    case Op::sdot4:
    case Op::udot2:
    case Op::sdot2: return kSaturate;
    case Op::quad_swizzle: return kQuadSwizzle;
    case Op::reduce: return kReduction;
    case Op::derivative: return kDerivative;
    case Op::load:
    case Op::store:
    case Op::atomic: return kMemoryAccess;
    case Op::barrier: return kBarrier;
    case Op::clock: return kClock;
    case Op::load_local:
    case Op::store_local: return kLocalAccess;
    case Op::builtin: return kBuiltinAccess;
    case Op::load_input:
    case Op::store_output: return kInterfaceSlot;
    case Op::descriptor: return kDescriptorAccess;
    case Op::image_read:
    case Op::image_write: return kImageAccess;
    case Op::argument: return kArgument;
    case Op::hw_alu: return kHardwareAlu;
    case Op::hw_interpolate:
    case Op::hw_attribute: return kAttribute;
    case Op::hw_buffer_read:
    case Op::hw_buffer_write: return kHardwareBuffer;
    case Op::hw_image_read:
    case Op::hw_image_write: return kHardwareImage;
    case Op::hw_export: return kExport;
    default: return op >= Op::fadd && op <= Op::u2f ? kFloatFlags : std::span<const Field>();
  }
}

}  // namespace vkgraft::ir
