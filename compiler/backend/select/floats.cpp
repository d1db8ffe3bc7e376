// Float arithmetic and conversions.
#include <bit>

#include "compiler/backend/select/alu_table.h"
#include "compiler/backend/select/float_sources.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr Operand kHalfOne = Operand::constant(0x3c00);
constexpr Operand kHalfMinusOne = Operand::constant(0xbc00);

void select_saturate(Context& context) {
  const Type type = context.instruction().type;
  const isa::Type wanted = type == Type::b16 ? isa::Type::f16 : type == Type::b32 ? isa::Type::f32 : isa::Type::f64;
  Instruction* maker = context.is_on(ir::Switch::modifiers) ? context.private_maker(context.input(0)) : nullptr;
  if (maker != nullptr && maker->info().has(isa::kClamp) && maker->info().definitions[0].type == wanted &&
      maker->modifiers.extension != isa::Extension::dpp16) {
    maker->modifiers.clamp = true;
    return context.define_as_changed(context.input(0));
  }
  FloatSources sources(context);
  sources.add(context.input(0)).add(context.input(0)).modifiers.clamp = true;
  context.define(sources.emit(alu_row(Op::fmax).vector(type)));
}

// For where no instruction takes the sign as a modifier.
Operand select_sign(Context& context) {
  const bool negate = context.instruction().op == Op::fneg;
  const Type type = context.instruction().type;
  const Operand source = context.source(0);
  if (source.is_vector() && type != Type::b64) {
    SignedValue value = strip_signs(context, context.input(0));
    if (!negate) value = {value.value, false, true};
    const Operand factor = type == Type::b32 ? single(negate ? -1 : 1) : negate ? kHalfMinusOne : kHalfOne;
    return FloatSources(context).add(factor).add(value).emit(alu_row(Op::fmul).vector(type));
  }
  const uint32_t sign = type == Type::b16 ? 1U << 15 : 1U << 31;
  const AluRow& row = alu_row(negate ? Op::bit_xor : Op::bit_and);
  const Operand top = context.alu(source.is_vector() ? row.vector32 : row.scalar32,
                                  {Operand::constant(negate ? sign : ~sign), source.part(source.dwords - 1)});
  return type == Type::b64 ? context.concatenate({source.part(0), top}, top.kind) : top;
}

// The extreme of `inner_op`'s result and a third value. Off if there is no such instruction.
Operand extreme_of_three(Context& context, Op inner_op, Opcode opcode) {
  for (unsigned side = 0; context.has(opcode) && side < 2; ++side) {
    const Value inner = context.input(side);
    if (!context.made_only_for_this_by(inner, inner_op)) continue;
    FloatSources sources(context);
    for (const Value operand : context.function.operands(inner)) sources.add(operand);
    return sources.add(context.input(1 - side)).emit(opcode);
  }
  return {};
}

// min(max(x, low), high) with constant bounds in order, or off. With a NaN, v_med3_f32 gives the lower bound too.
Operand clamp_as_median(Context& context) {
  const Value inner = context.input(0);
  if (!context.made_only_for_this_by(inner, Op::fmax)) return {};
  const auto low = context.constant_of(context.function.operand(inner, 1));
  const auto high = context.constant_of(context.input(1));
  const auto number = [](uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); };
  if (!low || !high || !(number(*low) < number(*high))) return {};
  FloatSources sources(context);
  sources.add(context.function.operand(inner, 0)).add(Operand::constant(*low)).add(Operand::constant(*high));
  return sources.emit(v_med3_f32);
}

Operand combine_extremes(Context& context) {
  const bool is_half = context.instruction().type == Type::b16;
  if (context.instruction().op == Op::fmax) {
    const Operand alike = extreme_of_three(context, Op::fmax, is_half ? v_max3_f16 : v_max3_f32);
    return alike.is_off() ? extreme_of_three(context, Op::fmin, is_half ? v_minmax_f16 : v_minmax_f32) : alike;
  }
  Operand result = extreme_of_three(context, Op::fmin, is_half ? v_min3_f16 : v_min3_f32);
  if (result.is_off()) result = extreme_of_three(context, Op::fmax, is_half ? v_maxmin_f16 : v_maxmin_f32);
  return result.is_off() && !is_half ? clamp_as_median(context) : result;
}

Operand select_extreme(Context& context) {
  const ir::Instruction& instruction = context.instruction();
  if (instruction.type != Type::b64 && context.is_on(ir::Switch::three_operand)) {
    if (const Operand combined = combine_extremes(context); !combined.is_off()) return combined;
  }
  FloatSources sources(context);
  return sources.add(context.input(0)).add(context.input(1)).emit(alu_row(instruction.op).vector(instruction.type));
}

// The transcendental unit flushes denormals whatever the mode, so small inputs are scaled up, and the result back.
Operand scaled_transcendental(Context& context, Opcode opcode) {
  constexpr uint32_t kDenormalClasses = 1U << 4 | 1U << 7;
  constexpr int kScale = 24;
  const Operand source = context.in_vector(context.source(0));
  const Operand is_denormal = context.alu(v_cmp_class_f32, {source, Operand::constant(kDenormalClasses)});
  const auto where_denormal = [&](Operand value) {
    return context.alu(v_cndmask_b32, {Operand::constant(0), value, is_denormal});
  };
  const Operand result =
      context.alu(opcode, {context.alu(v_ldexp_f32, {source, where_denormal(Operand::constant(kScale))})});
  if (opcode == v_log_f32) return context.alu(v_sub_f32, {result, where_denormal(single(kScale))});
  const int back = opcode == v_rcp_f32 ? kScale : opcode == v_rsq_f32 ? kScale / 2 : -kScale / 2;
  return context.alu(v_ldexp_f32, {result, where_denormal(Operand::constant(static_cast<uint32_t>(back)))});
}

Operand from_integer(Context& context, bool is_signed) {
  const Type type = context.instruction().type;
  const Opcode opcode = type == Type::b16   ? (is_signed ? v_cvt_f16_i16 : v_cvt_f16_u16)
                        : type == Type::b32 ? (is_signed ? v_cvt_f32_i32 : v_cvt_f32_u32)
                                            : (is_signed ? v_cvt_f64_i32 : v_cvt_f64_u32);
  return context.alu(opcode, {context.source(0)});
}

Opcode resize_opcode(Type from, Type to) {
  if (to == Type::b32) return from == Type::b16 ? v_cvt_f32_f16 : v_cvt_f32_f64;
  return to == Type::b16 ? v_cvt_f16_f32 : v_cvt_f64_f32;
}

Operand select_ldexp(Context& context) {
  const Type type = context.instruction().type;
  Operand exponent = context.source(1);
  if (type == Type::b16) {
    // Only 16 bits of it are read. These bounds take any half to zero or infinity.
    exponent =
        context.alu(v_med3_i32, {exponent, Operand::constant(static_cast<uint32_t>(-64)), Operand::constant(64)});
  }
  return FloatSources(context).add(context.input(0)).add(exponent).emit(alu_row(Op::fldexp).vector(type));
}

Operand select_by_table(Context& context) {
  const ir::Instruction& instruction = context.instruction();
  const Type from = context.type_of(context.input(0));
  const Opcode opcode =
      instruction.op == Op::f2f ? resize_opcode(from, instruction.type) : alu_row(instruction.op).vector(from);
  if (opcode == invalid) context.reject();
  if (context.function.facts.float_mode.keep_denormals_32 &&
      (opcode == v_rcp_f32 || opcode == v_rsq_f32 || opcode == v_sqrt_f32 || opcode == v_log_f32)) {
    return scaled_transcendental(context, opcode);
  }
  FloatSources sources(context);
  for (const Value operand : context.function.operands(instruction)) sources.add(operand);
  const Operand result = sources.emit(opcode);
  if (opcode != v_frexp_exp_i16_f16) return result;
  return context.alu(v_bfe_i32, {result, Operand::constant(0), Operand::constant(16)});
}

}  // namespace

void select_float(Context& context) {
  const ir::Instruction& instruction = context.instruction();
  if (instruction.type == Type::b16x2 && instruction.op != Op::pack_half_rtz) return select_packed(context);
  switch (instruction.op) {
    case Op::fadd:
    case Op::fmul:
    case Op::ffma: return select_multiply_add(context);
    case Op::fsat: return select_saturate(context);
    case Op::fneg:
    case Op::fabs: return context.define(select_sign(context));
    case Op::fmin:
    case Op::fmax: return context.define(select_extreme(context));
    case Op::fldexp: return context.define(select_ldexp(context));
    case Op::i2f: return context.define(from_integer(context, true));
    case Op::u2f: return context.define(from_integer(context, false));
    default: return context.define(select_by_table(context));
  }
}

}  // namespace vkgraft::backend
