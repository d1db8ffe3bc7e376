#include "compiler/backend/select/shuffles.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Value;
using Sources = std::array<Operand, 4>;

isa::ExportTarget target_of(const Context& context, Value value) {
  return static_cast<isa::ExportTarget>(context.function[value].as<ir::Export>().target);
}

Sources sources_of(Context& context, Value value) {
  Sources sources;
  for (unsigned i = 0; i < sources.size(); ++i) sources[i] = context.vector_operand(context.function.operand(value, i));
  return sources;
}

void emit_export(Context& context, Value value, const Sources& sources) {
  const auto payload = context.function[value].as<ir::Export>();
  isa::Modifiers modifiers;
  modifiers.target = target_of(context, value);
  modifiers.dmask = payload.enable_mask;
  modifiers.compressed = payload.compressed != 0;
  modifiers.done = payload.done != 0;
  modifiers.valid_mask = payload.valid_mask != 0;
  context.raw(exp, {}, sources, modifiers, Order::ordered);
}

// The first export carries both sources of the even lanes, and the second those of the odd lanes. So a pixel needs its
// neighbour's lane, whether that is live or not.
void export_blend_sources(Context& context, Value first, Value second) {
  constexpr uint64_t kEvenLanes = 0x5555555555555555;
  Sources exported[] = {sources_of(context, first), sources_of(context, second)};
  const Operand even = context.in_scalar(context.mask_constant(kEvenLanes));
  const Operand live = context.new_mask();
  context.fence(context.masks().mov, live, {context.exec()});
  context.fence(context.masks().wqm, context.exec(), {context.exec()});
  for (unsigned i = 0; i < exported[0].size(); ++i) {
    const Operand own[] = {exported[0][i], exported[1][i]};
    if (own[0].is_off()) continue;
    const Operand of_neighbour[] = {swizzled(context, own[0], isa::dpp::row_xmask(1)),
                                    swizzled(context, own[1], isa::dpp::row_xmask(1))};
    context.raw(v_cndmask_b32, {exported[0][i] = context.new_unspillable()}, {of_neighbour[1], own[0], even});
    context.raw(v_cndmask_b32, {exported[1][i] = context.new_unspillable()}, {own[1], of_neighbour[0], even});
  }
  context.fence(context.masks().mov, context.exec(), {live});
  emit_export(context, first, exported[0]);
  emit_export(context, second, exported[1]);
}

}  // namespace

void select_export(Context& context) {
  const isa::ExportTarget target = target_of(context, context.current);
  if (target == isa::ExportTarget::dual_source0) return;
  if (target != isa::ExportTarget::dual_source1) {
    return emit_export(context, context.current, sources_of(context, context.current));
  }
  uint32_t first = ir::index(context.current) - 1;
  while (first != 0 && context.function[Value{first}].op != ir::Op::hw_export) --first;
  if (first == 0) context.reject();
  export_blend_sources(context, Value{first}, context.current);
}

}  // namespace vkgraft::backend
