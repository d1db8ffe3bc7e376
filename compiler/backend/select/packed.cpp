// Arithmetic on two halves at once.
#include "compiler/backend/select/alu_table.h"
#include "compiler/backend/select/float_sources.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Op;
using ir::Type;
using ir::Value;

// One half of a register.
struct Half {
  Value value = Value::none;
  bool high = false;
  bool neg = false;
};

// What feeds the low and the high result. An instruction reads both from one register.
struct Pair {
  Half low;
  Half high;
};

// Steps from a b16 to the register that it is a half of.
Half scalar_half(const Context& context, Value value, bool is_float) {
  Half half{value};
  if (is_float && context.made_by(half.value, Op::fneg)) {
    half = {context.function.operand(half.value, 0), false, true};
  }
  if (context.made_by(half.value, Op::half)) {
    half.high = context.function[half.value].as<ir::Index>().index != 0;
    half.value = context.function.operand(half.value, 0);
    if (is_float && context.type_of(half.value) == Type::b16x2 && context.made_by(half.value, Op::fneg)) {
      half = {context.function.operand(half.value, 0), half.high, !half.neg};
    }
  }
  return half;
}

Pair negated(Pair pair, bool low, bool high) {
  pair.low.neg ^= low;
  pair.high.neg ^= high;
  return pair;
}

Pair pair_of(const Context& context, Value value, bool is_float) {
  if (!context.is_on(ir::Switch::modifiers)) return {{value}, {value, true}};
  const bool neg = is_float && context.made_by(value, Op::fneg);
  if (neg) value = context.function.operand(value, 0);
  if (context.made_by(value, Op::pack16)) {
    const Half low = scalar_half(context, context.function.operand(value, 0), is_float);
    const Half high = scalar_half(context, context.function.operand(value, 1), is_float);
    if (low.value == high.value) return negated({low, high}, neg, neg);
  }
  return {{value, false, neg}, {value, true, neg}};
}

class PackedSources {
 public:
  PackedSources(Context& context, bool is_float) : context_(context), is_float_(is_float) {
    // The bits of absent sources stay set.
    modifiers.opsel_hi = isa::kOpselHiPacked;
  }

  void add(Pair pair) {
    Operand operand = context_.operand(pair.low.value);
    if (operand.is_constant()) operand = constant(pair, operand.value);
    const unsigned bit = 1U << count_;
    if (pair.low.high) modifiers.opsel |= bit;
    if (!pair.high.high) modifiers.opsel_hi &= ~bit;
    if (pair.low.neg) modifiers.neg |= bit;
    if (pair.high.neg) modifiers.neg_hi |= bit;
    operands_[count_++] = operand;
  }

  Operand emit(Opcode opcode) { return context_.alu(opcode, std::span(operands_.data(), count_), modifiers); }

  isa::Modifiers modifiers;

 private:
  // The same value in both halves is read twice from the low half of an inline constant, if there is one.
  Operand constant(Pair& pair, uint32_t word) const {
    const auto pick = [&](Half half) { return static_cast<uint16_t>(half.high ? word >> 16 : word); };
    const uint16_t low = pick(pair.low);
    const uint16_t high = pick(pair.high);
    pair.low.high = false;
    pair.high.high = low != high;
    if (low == high) return Operand::constant(is_float_ ? low : static_cast<int16_t>(low));
    return Operand::constant(low | uint32_t{high} << 16);
  }

  Context& context_;
  bool is_float_;
  std::array<Operand, 3> operands_;
  unsigned count_ = 0;
};

bool is_fusable_product(const Context& context, Value value, bool is_float) {
  // It may be read once for each half.
  const bool is_private = context.made_by(value, is_float ? Op::fmul : Op::imul) && context.survey[value].uses <= 2;
  if (!is_private && !(is_float && will_be_fused(context, value))) return false;
  if (!is_float) return true;
  for (const Value factor : context.function.operands(value)) {
    if (strip_signs(context, factor).abs) return false;
  }
  return context.function[value].as<ir::FloatFlags>().exact == 0;
}

// A factor of a packed or a scalar product, as the addition reads that product.
Pair factor_of(const Context& context, Pair product, unsigned position, bool is_float) {
  const Value factor = context.function.operand(product.low.value, position);
  if (context.type_of(factor) == Type::b16) {
    const Half half = scalar_half(context, factor, is_float);
    return {half, half};
  }
  const Pair pair = pair_of(context, factor, is_float);
  return {product.low.high ? pair.high : pair.low, product.high.high ? pair.high : pair.low};
}

Operand fuse(Context& context, bool is_float) {
  if (!context.is_on(ir::Switch::packed_fma)) return {};
  if (is_float && (!context.is_on(ir::Switch::contract) || context.instruction().as<ir::FloatFlags>().exact != 0))
    return {};
  for (unsigned side = 0; side < 2; ++side) {
    const Pair product = pair_of(context, context.input(side), is_float);
    if (context.type_of(product.low.value) == Type::b32 || !is_fusable_product(context, product.low.value, is_float))
      continue;
    PackedSources sources(context, is_float);
    sources.add(negated(factor_of(context, product, 0, is_float), product.low.neg, product.high.neg));
    sources.add(factor_of(context, product, 1, is_float));
    sources.add(pair_of(context, context.input(1 - side), is_float));
    return sources.emit(is_float ? v_pk_fma_f16 : v_pk_mad_u16);
  }
  return {};
}

}  // namespace

void select_packed(Context& context) {
  const Op op = context.instruction().op;
  const bool is_float = op >= Op::fadd;
  if (op == Op::fneg) {
    const Operand source = context.source(0);
    constexpr Operand kSigns = Operand::constant(0x80008000);
    return context.define(context.alu(source.is_vector() ? v_xor_b32 : s_xor_b32, {kSigns, source}));
  }
  if (op == Op::fadd || op == Op::iadd) {
    if (const Operand fused = fuse(context, is_float); !fused.is_off()) return context.define(fused);
  }
  if (op == Op::fsat && context.is_on(ir::Switch::modifiers)) {
    Instruction* maker = context.private_maker(context.input(0));
    if (maker != nullptr && maker->info().format == isa::Format::vop3p &&
        maker->info().definitions[0].type == isa::Type::pk_f16) {
      maker->modifiers.clamp = true;
      return context.define_as_changed(context.input(0));
    }
  }
  const AluRow& row = alu_row(op == Op::fsat ? Op::fmax : op);
  if (row.packed == invalid) context.reject();
  PackedSources sources(context, is_float);
  const unsigned count = isa::info(row.packed).source_count;
  for (unsigned i = 0; i < count; ++i) {
    const unsigned position = op == Op::fsat ? 0 : row.is(AluRow::reversed) ? 1 - i : i;
    sources.add(pair_of(context, context.input(position), is_float));
  }
  sources.modifiers.clamp = op == Op::fsat || row.is(AluRow::saturates);
  context.define(sources.emit(row.packed));
}

}  // namespace vkgraft::backend
