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

constexpr Operand single(float value) { return Operand::constant(std::bit_cast<uint32_t>(value)); }
constexpr Operand kHalfOne = Operand::constant(0x3c00);
constexpr Operand kHalfMinusOne = Operand::constant(0xbc00);

bool is_exact(const Context& context) { return context.instruction().as<ir::FloatFlags>().exact != 0; }

// v_fma_mix_f32 widens halves as it reads them. Off unless that saves a conversion.
Operand mixed_fma(Context& context, std::span<SignedValue, 3> terms) {
  const ir::FloatMode mode = context.function.facts.float_mode;
  if (context.instruction().type != Type::b32 || !context.is_on(ir::Switch::modifiers) || !mode.keep_denormals_16_64) {
    return {};
  }
  const auto is_widened = [&](Value value) {
    return context.made_by(value, Op::f2f) && context.type_of(context.function.operand(value, 0)) == Type::b16;
  };
  bool saves = false;
  for (const SignedValue& term : terms) saves |= is_widened(term.value) && context.survey[term.value].uses <= 4;
  if (!saves) return {};
  const bool is_product = terms[2].value == Value::none;
  FloatSources sources(context);
  for (unsigned i = 0; i < terms.size(); ++i) {
    SignedValue term = terms[i];
    if (term.value == Value::none) {
      // Adding -0 and multiplying by 1 change nothing.
      sources.add(is_product ? single(0) : single(1));
      if (is_product) sources.modifiers.neg |= 1U << i;
      continue;
    }
    if (is_widened(term.value)) {
      term.value = context.function.operand(term.value, 0);
      sources.modifiers.opsel_hi |= 1U << i;
      if (context.made_by(term.value, Op::half)) {
        sources.modifiers.opsel |= context.function[term.value].as<ir::Index>().index << i;
        term.value = context.function.operand(term.value, 0);
      }
    }
    sources.add(term);
  }
  return sources.emit(v_fma_mix_f32);
}

// The short forms take no modifiers, so signs go where they cost nothing.
FloatSources factors(Context& context, SignedValue a, SignedValue b) {
  if (a.neg && (b.neg || context.constant_of(b.value))) {
    a.neg = false;
    b.neg = !b.neg;
  }
  return FloatSources(context).add(a).add(b);
}

Operand multiply_add(Context& context, SignedValue a, SignedValue b, SignedValue c) {
  SignedValue terms[] = {a, b, c};
  if (const Operand mixed = mixed_fma(context, terms); !mixed.is_off()) return mixed;
  return factors(context, a, b).add(c).emit(alu_row(Op::ffma).vector(context.instruction().type));
}

Operand select_add(Context& context) {
  SignedValue terms[] = {strip_signs(context, context.input(0)), strip_signs(context, context.input(1))};
  const auto fuses = [&](SignedValue term) {
    return !is_exact(context) && !term.abs && will_be_fused(context, term.value);
  };
  if (fuses(terms[0]) || fuses(terms[1])) {
    const auto uses = [&](unsigned side) { return context.survey[terms[side].value].uses; };
    const bool prefers_second = uses(1) != uses(0) ? uses(1) < uses(0) : terms[1].value > terms[0].value;
    const bool second_is_better = fuses(terms[1]) && (!fuses(terms[0]) || prefers_second);

    if (second_is_better) std::swap(terms[0], terms[1]);
    SignedValue factor = strip_signs(context, context.function.operand(terms[0].value, 0));
    factor.neg ^= terms[0].neg;
    return multiply_add(context, factor, strip_signs(context, context.function.operand(terms[0].value, 1)), terms[1]);
  }
  SignedValue as_fma[] = {terms[0], {}, terms[1]};
  if (const Operand mixed = mixed_fma(context, as_fma); !mixed.is_off()) return mixed;
  const Type type = context.instruction().type;
  if (terms[0].neg && !terms[1].neg) std::swap(terms[0], terms[1]);
  Opcode opcode = alu_row(Op::fadd).vector(type);
  if (terms[1].neg && type != Type::b64) {
    terms[1].neg = false;
    opcode = type == Type::b32 ? v_sub_f32 : v_sub_f16;
  }
  return FloatSources(context).add(terms[0]).add(terms[1]).emit(opcode);
}

// The hardware scales a result by 2, 4 or 1/2 only while it flushes denormals, and loses the sign of zero then.
bool fold_scale(Context& context) {
  const ir::Instruction& instruction = context.instruction();
  const auto flags = instruction.as<ir::FloatFlags>();
  if (instruction.type != Type::b32 || ir::to_bits(flags) != 0 || context.function.facts.float_mode.keep_denormals_32 ||
      !context.is_on(ir::Switch::modifiers) || will_be_fused(context, context.current)) {
    return false;
  }
  const Operand factor = context.source(1);
  const isa::Omod omod = factor == single(2)      ? isa::Omod::mul2
                         : factor == single(4)    ? isa::Omod::mul4
                         : factor == single(0.5F) ? isa::Omod::div2
                                                  : isa::Omod::none;
  Instruction* maker = omod == isa::Omod::none ? nullptr : context.private_maker(context.input(0));
  if (maker == nullptr || !maker->info().has(isa::kOmod) || maker->info().definitions[0].type != isa::Type::f32 ||
      maker->modifiers.clamp || maker->modifiers.omod != isa::Omod::none ||
      maker->modifiers.extension != isa::Extension::none) {
    return false;
  }
  maker->modifiers.omod = omod;
  context.define_as_changed(context.input(0));
  return true;
}

// A product with a boolean as 1.0 or 0.0 is a select. This comes so late because a multiply-add is cheaper still.
Operand multiply_by_boolean(Context& context) {
  const ir::Instruction& product = context.instruction();
  if (product.type != Type::b32 || product.payload != 0 || context.function.facts.float_mode.must_flush ||
      !context.is_on(ir::Switch::algebraic)) {
    return {};
  }
  for (unsigned side = 0; side < 2; ++side) {
    if (!context.made_by(context.input(side), Op::select)) continue;
    const auto choice = context.function.operands(context.input(side));
    const auto is = [&](Value value, float number) { return context.constant_of(value) == single(number).bits(); };
    const bool when_true = is(choice[1], 1) && is(choice[2], 0);
    if (!when_true && !(is(choice[1], 0) && is(choice[2], 1))) continue;
    const Value factor = context.input(1 - side);
    FloatSources sources(context);
    sources.add(when_true ? choice[2] : factor).add(when_true ? factor : choice[1]).add(context.operand(choice[0]));
    return sources.emit(v_cndmask_b32);
  }
  return {};
}

Operand select_multiply(Context& context) {
  if (const Operand chosen = multiply_by_boolean(context); !chosen.is_off()) return chosen;
  SignedValue terms[] = {strip_signs(context, context.input(0)), strip_signs(context, context.input(1)), {}};
  if (const Operand mixed = mixed_fma(context, terms); !mixed.is_off()) return mixed;
  return factors(context, terms[0], terms[1]).emit(alu_row(Op::fmul).vector(context.instruction().type));
}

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
  const auto term = [&](unsigned position) { return strip_signs(context, context.input(position)); };
  switch (instruction.op) {
    case Op::fadd: return context.define(select_add(context));
    case Op::fmul:
      if (!fold_scale(context)) context.define(select_multiply(context));
      return;
    case Op::ffma: return context.define(multiply_add(context, term(0), term(1), term(2)));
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
