// The core instructions on floats.
#include <limits>

#include "compiler/spirv/maths.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

template <typename Formula>
void float_binary(Context& c, Instruction in, Formula formula) {
  const Type& type = c.float_result(in);
  const Value* x = c.value(in[3], type.scalar, type.scalar_count);
  const Value* y = c.value(in[4], type.scalar, type.scalar_count);
  c.define_each(in, type, [&](uint32_t i) { return formula(x[i], y[i]); });
}

void float_negate(Context& c, Instruction in) {
  const Type& type = c.float_result(in);
  const Value* x = c.value(in[3], type);
  c.define_each(in, type, [&](uint32_t i) { return c.b.fneg(x[i]); });
}

void remainder(Context& c, Instruction in, Op rounding) {
  Maths m(c);
  float_binary(c, in, [&](Value x, Value y) { return c.b.fsub(x, c.b.fmul(y, c.b.alu(rounding, m.divide(x, y)))); });
}

void times_scalar(Context& c, Instruction in) {
  const Type& type = c.float_result(in);
  const Value* x = c.value(in[3], type);
  const Value factor = c.scalar(in[4], type.scalar);
  c.define_each(in, type, [&](uint32_t i) { return c.b.fmul(x[i], factor); });
}

void dot(Context& c, Instruction in) {
  const Type& type = c.float_result(in);
  const Operand x = c.value(in[3]);
  if (!x.type->is_vector_or_scalar() || x.type->scalar != type.scalar) Context::wrong_type(in[3]);
  c.define_result(in, Maths(c).dot(x.span(), {c.value(in[4], *x.type), x.size()}));
}

// A vector is a matrix of one row or one column. Each sum starts at its last term.
void matrix_product(Context& c, Instruction in) {
  const Type& type = c.float_result(in);
  const Operand left = c.value(in[3]);
  const bool is_outer = in.opcode() == OpOuterProduct;
  const TypeKind left_kind = is_outer || in.opcode() == OpVectorTimesMatrix ? TypeKind::vector : TypeKind::matrix;
  if (left.type->kind != left_kind || left.type->scalar != type.scalar) Context::wrong_type(in[3]);
  const uint32_t terms = is_outer ? 1 : left.type->length;
  const uint32_t rows = left.size() / terms;
  require(type.scalar_count % rows == 0, "the result type is wrong");
  const Value* right = c.value(in[4], type.scalar, type.scalar_count / rows * terms);
  Maths m(c);
  c.define_each(in, type, [&](uint32_t i) {
    const Value* row = left.values + i % rows;
    const Value* column = right + i / rows * terms;
    Value sum = c.b.fmul(row[(terms - 1) * rows], column[terms - 1]);
    for (uint32_t k = terms - 1; k-- > 0;) sum = m.fma(row[k * rows], column[k], sum);
    return sum;
  });
}

// Each comparison is one of the ordered ones, with its operands swapped or its result inverted.
struct Comparison {
  Op op;
  bool swapped = false;
  bool inverted = false;
};

void float_compare(Context& c, Instruction in, Comparison how) {
  const Type& type = c.boolean_result(in);
  const Operand x = c.numbers(in[how.swapped ? 4 : 3], type.scalar_count);
  const Value* y = c.value(in[how.swapped ? 3 : 4], *x.type);
  c.set_float_flags(in[2], x.type->scalar);
  if (how.inverted) c.b.float_flags.preserve_specials = true;
  c.define_each(in, type, [&](uint32_t i) {
    const Value holds = c.b.alu(how.op, x[i], y[i]);
    return how.inverted ? c.b.bit_not(holds) : holds;
  });
}

void classify(Context& c, Instruction in) {
  ir::Builder& b = c.b;
  const Type& type = c.boolean_result(in);
  const Operand x = c.numbers(in[3], type.scalar_count);
  c.set_float_flags(in[2], x.type->scalar);
  b.float_flags = {.exact = true, .preserve_specials = true};
  const Value infinity = b.float_constant(x.type->scalar, std::numeric_limits<double>::infinity());
  c.define_each(in, type, [&](uint32_t i) {
    return in.opcode() == OpIsInf ? b.alu(Op::feq, b.fabs(x[i]), infinity) : b.bit_not(b.alu(Op::fordered, x[i], x[i]));
  });
}

enum class Along : uint8_t { x, y, both };

void derivative(Context& c, Instruction in, Along along, bool fine) {
  require(c.has_derivatives(), "this stage has no derivatives");
  ir::Builder& b = c.b;
  const Type& type = c.float_result(in);
  require(type.scalar != ir::Type::b64, "a derivative is of a double");
  const Value* x = c.value(in[3], type);
  c.define_each(in, type, [&](uint32_t i) {
    const Value first = b.emit(Op::derivative, type.scalar, {x[i]}, ir::Derivative{along == Along::y, fine});
    if (along != Along::both) return first;
    const Value second = b.fabs(b.emit(Op::derivative, type.scalar, {x[i]}, ir::Derivative{true, fine}));
    return b.fadd(b.fabs(first), second);
  });
}

}  // namespace

bool translate_float(Context& c, Instruction in) {
  switch (in.opcode()) {
    case OpFAdd: float_binary(c, in, [&](Value x, Value y) { return c.b.fadd(x, y); }); break;
    case OpFSub: float_binary(c, in, [&](Value x, Value y) { return c.b.fsub(x, y); }); break;
    case OpFMul: float_binary(c, in, [&](Value x, Value y) { return c.b.fmul(x, y); }); break;
    case OpFDiv: float_binary(c, in, [&](Value x, Value y) { return Maths(c).divide(x, y); }); break;
    case OpFMod: remainder(c, in, Op::ffloor); break;
    case OpFRem: remainder(c, in, Op::ftrunc); break;
    case OpFNegate: float_negate(c, in); break;
    case OpVectorTimesScalar:
    case OpMatrixTimesScalar: times_scalar(c, in); break;
    case OpDot: dot(c, in); break;
    case OpVectorTimesMatrix:
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix:
    case OpOuterProduct: matrix_product(c, in); break;
    case OpIsNan:
    case OpIsInf: classify(c, in); break;
    case OpFOrdEqual: float_compare(c, in, {Op::feq}); break;
    case OpFOrdNotEqual: float_compare(c, in, {Op::flg}); break;
    case OpFOrdLessThan: float_compare(c, in, {Op::flt}); break;
    case OpFOrdGreaterThanEqual: float_compare(c, in, {Op::fge}); break;
    case OpFOrdGreaterThan: float_compare(c, in, {.op = Op::flt, .swapped = true}); break;
    case OpFOrdLessThanEqual: float_compare(c, in, {.op = Op::fge, .swapped = true}); break;
    case OpFUnordEqual: float_compare(c, in, {.op = Op::flg, .inverted = true}); break;
    case OpFUnordNotEqual: float_compare(c, in, {.op = Op::feq, .inverted = true}); break;
    case OpFUnordLessThan: float_compare(c, in, {.op = Op::fge, .inverted = true}); break;
    case OpFUnordGreaterThanEqual: float_compare(c, in, {.op = Op::flt, .inverted = true}); break;
    case OpFUnordGreaterThan: float_compare(c, in, {.op = Op::fge, .swapped = true, .inverted = true}); break;
    case OpFUnordLessThanEqual: float_compare(c, in, {.op = Op::flt, .swapped = true, .inverted = true}); break;
    case OpDPdx:
    case OpDPdxCoarse:
    case OpDPdxFine: derivative(c, in, Along::x, in.opcode() == OpDPdxFine); break;
    case OpDPdy:
    case OpDPdyCoarse:
    case OpDPdyFine: derivative(c, in, Along::y, in.opcode() == OpDPdyFine); break;
    case OpFwidth:
    case OpFwidthCoarse:
    case OpFwidthFine: derivative(c, in, Along::both, in.opcode() == OpFwidthFine); break;
    default: return false;
  }
  return true;
}

}  // namespace vkgraft::spirv
