// Float additions and multiplications, and how they fuse.
#include "compiler/backend/select/alu_table.h"
#include "compiler/backend/select/float_sources.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Op;
using ir::Type;
using ir::Value;

bool is_exact(const Context& context) { return context.instruction().as<ir::FloatFlags>().exact != 0; }

// Whether the value is a boolean as 1.0 or 0.0, and the present instruction may take 0.0 times a NaN to be zero.
bool is_boolean_factor(const Context& context, Value value) {
  const ir::Instruction& user = context.instruction();
  if (!context.made_by(value, Op::select) || user.type != Type::b32 || user.payload != 0) return false;
  const auto choice = context.function.operands(value);
  const auto is = [&](Value side, float number) { return context.constant_of(side) == single(number).bits(); };
  return context.is_on(ir::Switch::algebraic) &&
         ((is(choice[1], 1) && is(choice[2], 0)) || (is(choice[1], 0) && is(choice[2], 1)));
}

// Games switch off a term that may be a NaN by multiplying it with a boolean, which mostly works with RADV. With the
// legacy product it always does.
Opcode fma_opcode(const Context& context, SignedValue a, SignedValue b) {
  const bool has_boolean = is_boolean_factor(context, a.value) || is_boolean_factor(context, b.value);
  return alu_row(has_boolean ? Op::ffma_legacy : Op::ffma).vector(context.instruction().type);
}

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
  const Opcode opcode = fma_opcode(context, a, b);
  if (const Operand mixed = opcode == v_fma_f32 ? mixed_fma(context, terms) : Operand{}; !mixed.is_off()) return mixed;
  return factors(context, a, b).add(c).emit(opcode);
}

// A value's operand, with the value's own negation.
SignedValue signed_operand(const Context& context, SignedValue of, unsigned position) {
  SignedValue result = strip_signs(context, context.function.operand(of.value, position));
  result.neg ^= of.neg;
  return result;
}

std::array<SignedValue, 2> split_product(const Context& context, SignedValue product) {
  return {signed_operand(context, product, 0), strip_signs(context, context.function.operand(product.value, 1))};
}

// The products of a sum that nothing else needs and that begins with a plain multiplication.
class ProductChain {
 public:
  ProductChain(Context& context, SignedValue sum) : context_(context) {
    while (count_ < kLongest && !sum.abs && is_own(sum.value)) {
      const ir::Instruction& link = context.function[sum.value];
      if (link.op == Op::fmul || link.op == Op::ffma) add_product(sum);
      is_whole_ = link.op == Op::fmul;
      if (is_whole_) return;
      sum = link.op == Op::ffma ? signed_operand(context, sum, 2) : other_term(sum);
    }
  }

  bool is_whole() const { return is_whole_; }

  Operand add_to(SignedValue addend) const {
    Operand sum = multiply_add(context_, products_[count_ - 1][0], products_[count_ - 1][1], addend);
    for (unsigned i = count_ - 1; i-- > 0;) {
      const auto [a, b] = products_[i];
      sum = factors(context_, a, b).add(sum).emit(fma_opcode(context_, a, b));
    }
    return sum;
  }

 private:
  static constexpr unsigned kLongest = 4;
  static constexpr int kFarthest = 16;  // The factors must live on to here.

  // From another block it might come into a loop that it has been taken out of.
  bool is_own(Value value) const {
    const ir::Instruction& link = context_.function[value];
    if ((link.op != Op::fmul && link.op != Op::ffma && link.op != Op::fadd) || link.payload != 0) return false;
    const Instruction* maker = context_.private_maker(value);
    return maker != nullptr && maker->opcode != v_fma_mix_f32 && maker->modifiers.omod == isa::Omod::none &&
           maker >= context_.program().instructions.data() + context_.block().begin &&
           &context_.last() - maker < kFarthest;
  }

  void add_product(SignedValue product) { products_[count_++] = split_product(context_, product); }

  // Takes the sum's product. The result is no value if it has none.
  SignedValue other_term(SignedValue sum) {
    for (const unsigned side : {1, 0}) {
      const SignedValue product = signed_operand(context_, sum, side);
      if (product.abs || !will_be_fused(context_, product.value)) continue;
      add_product(product);
      return signed_operand(context_, sum, 1 - side);
    }
    return {};
  }

  Context& context_;
  std::array<std::array<SignedValue, 2>, kLongest> products_;
  unsigned count_ = 0;
  bool is_whole_ = false;
};

// (a*b + c*d) + e is one instruction shorter as a*b + (c*d + e). Off if the addition is not like that.
Operand add_within_chain(Context& context, std::span<const SignedValue, 2> terms) {
  if (context.instruction().payload != 0 || !context.is_on(ir::Switch::reassociate) ||
      !context.is_on(ir::Switch::contract) || !context.function.facts.may_reassociate()) {
    return {};
  }
  for (const unsigned side : {1, 0}) {
    if (const ProductChain chain(context, terms[side]); chain.is_whole()) return chain.add_to(terms[1 - side]);
  }
  return {};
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
    const auto [a, b] = split_product(context, terms[0]);
    return multiply_add(context, a, b, terms[1]);
  }
  if (const Operand chained = add_within_chain(context, terms); !chained.is_off()) return chained;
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
  if (context.function.facts.float_mode.must_flush) return {};
  for (unsigned side = 0; side < 2; ++side) {
    if (!is_boolean_factor(context, context.input(side))) continue;
    const auto choice = context.function.operands(context.input(side));
    const bool when_true = context.constant_of(choice[2]) == 0;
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

}  // namespace

void select_multiply_add(Context& context) {
  const Op op = context.instruction().op;
  const auto term = [&](unsigned position) { return strip_signs(context, context.input(position)); };
  if (op == Op::fadd) return context.define(select_add(context));
  if (op == Op::ffma) return context.define(multiply_add(context, term(0), term(1), term(2)));
  if (!fold_scale(context)) context.define(select_multiply(context));
}

}  // namespace vkgraft::backend
