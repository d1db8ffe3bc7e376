#include "compiler/spirv/pointers.h"

namespace vkgraft::spirv {
namespace {

using B = spv::BuiltIn;
using ir::Builtin;
using ir::Stage;

struct DirectBuiltin {
  B name;
  Stage stage;
  Builtin builtin;
  uint8_t components;
};

constexpr DirectBuiltin kInputs[] = {
    {B::WorkgroupId, Stage::compute, Builtin::workgroup_id, 3},
    {B::NumWorkgroups, Stage::compute, Builtin::workgroup_count, 3},
    {B::SubgroupId, Stage::compute, Builtin::subgroup_id, 1},
    {B::NumSubgroups, Stage::compute, Builtin::subgroup_count, 1},
    {B::VertexIndex, Stage::vertex, Builtin::vertex_index, 1},
    {B::VertexId, Stage::vertex, Builtin::vertex_index, 1},
    {B::InstanceIndex, Stage::vertex, Builtin::instance_index, 1},
    {B::BaseVertex, Stage::vertex, Builtin::base_vertex, 1},
    {B::BaseInstance, Stage::vertex, Builtin::base_instance, 1},
    {B::DrawIndex, Stage::vertex, Builtin::draw_index, 1},
    {B::ViewIndex, Stage::vertex, Builtin::view_index, 1},
    {B::ViewIndex, Stage::fragment, Builtin::view_index, 1},
    {B::FragCoord, Stage::fragment, Builtin::frag_coord, 4},
    {B::FrontFacing, Stage::fragment, Builtin::front_facing, 1},
    {B::PointCoord, Stage::fragment, Builtin::point_coord, 2},
    {B::SampleId, Stage::fragment, Builtin::sample_id, 1},
    {B::SamplePosition, Stage::fragment, Builtin::sample_position, 2},
    {B::SampleMask, Stage::fragment, Builtin::sample_mask, 1},
    {B::ShadingRateKHR, Stage::fragment, Builtin::shading_rate, 1},
    {B::BaryCoordKHR, Stage::fragment, Builtin::barycentric, 3},
    {B::BaryCoordNoPerspKHR, Stage::fragment, Builtin::barycentric_linear, 3},
    {B::ClipDistance, Stage::fragment, Builtin::clip_distance, kMaxDistances},
    {B::CullDistance, Stage::fragment, Builtin::cull_distance, kMaxDistances},
    {B::Layer, Stage::fragment, Builtin::layer, 1},
    {B::ViewportIndex, Stage::fragment, Builtin::viewport_index, 1},
    {B::PrimitiveId, Stage::fragment, Builtin::primitive_id, 1},
};

constexpr DirectBuiltin kOutputs[] = {
    {B::Position, Stage::vertex, Builtin::position, 4},
    {B::PointSize, Stage::vertex, Builtin::point_size, 1},
    {B::ClipDistance, Stage::vertex, Builtin::clip_distance, kMaxDistances},
    {B::CullDistance, Stage::vertex, Builtin::cull_distance, kMaxDistances},
    {B::Layer, Stage::vertex, Builtin::layer, 1},
    {B::ViewportIndex, Stage::vertex, Builtin::viewport_index, 1},
    {B::FragDepth, Stage::fragment, Builtin::frag_depth, 1},
    {B::FragStencilRefEXT, Stage::fragment, Builtin::frag_stencil, 1},
    {B::SampleMask, Stage::fragment, Builtin::sample_mask, 1},
};

// Only a sample mask may be longer than the hardware's; the rest of it is Builtin::none.
Builtin find(const Context& c, std::span<const DirectBuiltin> table, B name, uint32_t component) {
  for (const DirectBuiltin& row : table) {
    if (row.name != name || row.stage != c.source.stage) continue;
    require(component < row.components || name == B::SampleMask, "a built-in is too large");
    return component < row.components ? row.builtin : Builtin::none;
  }
  unsupported(name);
}

Value emit(Context& c, Builtin builtin, uint32_t component = 0) {
  const ir::Type type = builtin == Builtin::front_facing ? ir::Type::b1 : ir::Type::b32;
  return c.b.emit(Op::builtin, type, {}, ir::BuiltinAccess{builtin, static_cast<uint8_t>(component)});
}

// The hardware numbers invocations row by row, and takes derivatives among each four lanes.
Value id_in_squares(Context& c, uint32_t axis) {
  ir::Builder& b = c.b;
  const auto size = c.facts().workgroup_size;
  const Value in_layer = b.iadd(b.imul(emit(c, Builtin::local_id, 1), size[0]), emit(c, Builtin::local_id, 0));
  const Value square = b.alu(axis == 0 ? Op::urem : Op::udiv, b.lshr(in_layer, 2), b.u32(size[0] / 2));
  return b.bit_or(b.shl(square, 1), b.bit_and(b.lshr(in_layer, axis), 1));
}

Value local_id(Context& c, uint32_t axis) {
  if (c.module.ids_in_squares && axis < 2) return id_in_squares(c, axis);
  return c.facts().workgroup_size[axis] == 1 ? c.b.u32(0) : emit(c, Builtin::local_id, axis);
}

Value local_index(Context& c) {
  const auto size = c.facts().workgroup_size;
  const bool is_line = (size[0] != 1) + (size[1] != 1) + (size[2] != 1) <= 1;
  if (!is_line && !c.module.ids_in_squares) return emit(c, Builtin::local_index);
  Value index = local_id(c, 2);
  for (const uint32_t axis : {1, 0}) {
    index = c.b.imul(index, size[axis]);
    index = c.b.iadd(index, local_id(c, axis));
  }
  return index;
}

Value compute_builtin(Context& c, B name, uint32_t axis) {
  if (c.source.stage != Stage::compute) unsupported(name);
  require(axis < 3, "a built-in is too large");
  const uint32_t size = c.facts().workgroup_size[axis];
  if (name == B::WorkgroupSize) return c.b.u32(size);
  if (name == B::LocalInvocationIndex) return local_index(c);
  const Value id = local_id(c, axis);
  if (name == B::LocalInvocationId) return id;
  const Value group = emit(c, Builtin::workgroup_id, axis);
  return size == 1 ? group : c.b.iadd(c.b.imul(group, size), id);
}

Value subgroup_mask(Context& c, B name, uint32_t component) {
  ir::Builder& b = c.b;
  if (component >= c.source.subgroup_size / 32U) return b.u32(0);
  const uint64_t in_lane_zero = name == B::SubgroupEqMask                                ? 1
                                : name == B::SubgroupGeMask || name == B::SubgroupLtMask ? ~uint64_t{0}
                                                                                         : ~uint64_t{1};
  const Value mask = b.extract(b.shl(b.u64(in_lane_zero), b.emit(Op::lane_index, ir::Type::b32)), component);
  return name == B::SubgroupLtMask || name == B::SubgroupLeMask ? b.bit_not(mask) : mask;
}

}  // namespace

Value load_builtin(Context& c, spv::BuiltIn name, uint32_t component) {
  switch (name) {
    case B::GlobalInvocationId:
    case B::LocalInvocationId:
    case B::LocalInvocationIndex:
    case B::WorkgroupSize: return compute_builtin(c, name, component);
    case B::SubgroupEqMask:
    case B::SubgroupGeMask:
    case B::SubgroupGtMask:
    case B::SubgroupLeMask:
    case B::SubgroupLtMask: return subgroup_mask(c, name, component);
    case B::SubgroupSize: return c.b.u32(c.source.subgroup_size);
    case B::SubgroupLocalInvocationId: return c.b.emit(Op::lane_index, ir::Type::b32);
    case B::DeviceIndex: return c.b.u32(0);
    case B::HelperInvocation:
      if (c.source.stage != Stage::fragment) unsupported(name);
      return c.b.emit(Op::is_helper, ir::Type::b1);
    case B::InstanceId: {
      const Value index = load_builtin(c, B::InstanceIndex, component);
      return c.b.isub(index, emit(c, Builtin::base_instance));
    }
    case B::SampleId:
    case B::SamplePosition: c.facts().sample_shading = true; break;
    default: break;
  }
  const Builtin builtin = find(c, kInputs, name, component);
  return builtin == Builtin::none ? c.b.u32(0) : emit(c, builtin, component);
}

ir::Builtin output_builtin(Context& c, spv::BuiltIn name, uint32_t component) {
  return find(c, kOutputs, name, component);
}

}  // namespace vkgraft::spirv
