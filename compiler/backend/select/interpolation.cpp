// A fragment shader's inputs. GFX10.3 reads them from LDS as it interpolates. GFX11 first loads an attribute's three
// parameters into the lanes of each quad.
#include "compiler/backend/select/shuffles.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;

isa::Modifiers attribute_modifiers(ir::Attribute attribute) {
  isa::Modifiers modifiers;
  modifiers.attribute = attribute.attribute;
  modifiers.channel = attribute.component;
  return modifiers;
}

Operand interpolate_from_lds(Context& context, ir::Attribute attribute, Operand i, Operand j) {
  const isa::Modifiers modifiers = attribute_modifiers(attribute);
  const Operand result = context.new_vector();
  if (context.instruction().type == ir::Type::b16) {
    const Operand partial = context.new_vector();
    context.raw(v_interp_p1ll_f16, {partial}, {i}, modifiers);
    context.raw(v_interp_p2_f16, {result}, {j, partial}, modifiers);
  } else {
    const Emitter::Glue glue(context);
    context.raw(v_interp_p1_f32, {result}, {i}, modifiers);
    context.raw(v_interp_p2_f32, {result}, {j, result}, modifiers);
  }
  return result;
}

Operand read_from_lds(Context& context, ir::Attribute attribute) {
  constexpr isa::InterpParameter kByVertex[] = {isa::InterpParameter::p0, isa::InterpParameter::p10,
                                                isa::InterpParameter::p20};
  isa::Modifiers modifiers = attribute_modifiers(attribute);
  modifiers.parameter = kByVertex[attribute.vertex];
  const Operand result = context.new_vector();
  context.raw(v_interp_mov_f32, {result}, {}, modifiers);
  return result;
}

Operand interpolate_in_registers(Context& context, Operand parameters, Operand i, Operand j) {
  const bool is_half = context.instruction().type == ir::Type::b16;
  const Operand partial = context.new_vector();
  const Operand result = context.new_vector();
  context.raw(is_half ? v_interp_p10_f16_f32 : v_interp_p10_f32, {partial}, {parameters, i, parameters});
  context.raw(is_half ? v_interp_p2_f16_f32 : v_interp_p2_f32_inreg, {result}, {parameters, j, partial});
  return result;
}

Operand read_vertex(Context& context, ir::Attribute attribute, Operand parameters) {
  const unsigned lane = attribute.vertex;
  return context.alu(v_mov_b32, {parameters}, swizzle(isa::dpp::quad_perm(lane, lane, lane, lane)));
}

}  // namespace

void select_input(Context& context) {
  const auto attribute = context.instruction().as<ir::Attribute>();
  const bool interpolates = context.instruction().op == ir::Op::hw_interpolate;
  const Operand i = interpolates ? context.in_vector(context.source(0)) : Operand{};
  const Operand j = interpolates ? context.in_vector(context.source(1)) : Operand{};
  if (!context.has(lds_param_load)) {
    return context.define(interpolates ? interpolate_from_lds(context, attribute, i, j)
                                       : read_from_lds(context, attribute));
  }
  // The load writes the inactive lanes of a quad too. If those hold values, it takes a register that others reuse.
  std::optional<Emitter::Glue> glue;
  if (context.lanes_wait) glue.emplace(context);
  const Operand parameters = context.lanes_wait ? context.next_whole_quad_register() : context.new_unspillable();
  context.raw(lds_param_load, {parameters}, {}, attribute_modifiers(attribute));
  context.define(interpolates ? interpolate_in_registers(context, parameters, i, j)
                              : read_vertex(context, attribute, parameters));
}

}  // namespace vkgraft::backend
