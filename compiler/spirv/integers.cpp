// Arithmetic on integers, bits and Booleans.
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

using ir::Type::b32;

void unary(Context& c, Instruction in, const Type& type, Op op) {
  const Value* x = c.value(in[3], type);
  c.define_each(in, type, [&](uint32_t i) { return c.b.alu(op, x[i]); });
}

void binary(Context& c, Instruction in, const Type& type, Op op) {
  const Value* x = c.value(in[3], type.scalar, type.scalar_count);
  const Value* y = c.value(in[4], type.scalar, type.scalar_count);
  c.define_each(in, type, [&](uint32_t i) { return c.b.emit(op, type.scalar, {x[i], y[i]}); });
}

void arithmetic(Context& c, Instruction in, Op op) { binary(c, in, c.integer_result(in), op); }
void logical(Context& c, Instruction in, Op op) { binary(c, in, c.boolean_result(in), op); }

void negate(Context& c, Instruction in) {
  const Type& type = c.integer_result(in);
  const Value* x = c.value(in[3], type);
  c.define_each(in, type, [&](uint32_t i) { return c.b.ineg(x[i]); });
}

void shift(Context& c, Instruction in, Op op) {
  const Type& type = c.integer_result(in);
  const Value* x = c.value(in[3], type);
  const Operand count = c.numbers(in[4], type.scalar_count);
  c.define_each(in, type, [&](uint32_t i) { return c.b.alu(op, x[i], resize(c.b, count[i], b32, Op::zext)); });
}

enum class Order : bool { as_given, swapped };

void compare(Context& c, Instruction in, Op op, Order order = Order::as_given) {
  const Type& type = c.boolean_result(in);
  const Operand x = c.numbers(in[order == Order::swapped ? 4 : 3], type.scalar_count);
  const Value* y = c.value(in[order == Order::swapped ? 3 : 4], x.type->scalar, x.size());
  c.define_each(in, type, [&](uint32_t i) { return c.b.emit(op, ir::Type::b1, {x[i], y[i]}); });
}

void logical_equal(Context& c, Instruction in) {
  const Type& type = c.boolean_result(in);
  const Value* x = c.value(in[3], type);
  const Value* y = c.value(in[4], type);
  c.define_each(in, type, [&](uint32_t i) { return c.b.bit_not(c.b.bit_xor(x[i], y[i])); });
}

void any_or_all(Context& c, Instruction in, Op op) {
  const Operand x = c.value(in[3]);
  if (x.type->scalar != ir::Type::b1 || !x.type->is_vector_or_scalar()) Context::wrong_type(in[3]);
  Value result = x[0];
  for (uint32_t i = 1; i < x.size(); ++i) result = c.b.alu(op, result, x[i]);
  c.define_result(in, result);
}

// The result is a structure of two members of the operands' type.
void extended(Context& c, Instruction in) {
  ir::Builder& b = c.b;
  const Operand x = c.value(in[3]);
  if (!x.type->is_vector_or_scalar() || !is_integer(x.type->scalar)) Context::wrong_type(in[3]);
  const Value* y = c.value(in[4], *x.type);
  const auto bit = [&](Value set) {
    return b.select(set, b.constant(x.type->scalar, 1), b.constant(x.type->scalar, 0));
  };
  std::array<Value, 2 * kMaxComponents> result;
  for (uint32_t i = 0; i < x.size(); ++i) {
    Value& low = result[i];
    Value& high = result[x.size() + i];
    if (in.opcode() == OpIAddCarry) {
      low = b.iadd(x[i], y[i]);
      high = bit(b.ult(low, x[i]));
    } else if (in.opcode() == OpISubBorrow) {
      low = b.isub(x[i], y[i]);
      high = bit(b.ult(x[i], y[i]));
    } else {
      low = b.imul(x[i], y[i]);
      high = b.alu(in.opcode() == OpUMulExtended ? Op::umul_high : Op::imul_high, x[i], y[i]);
    }
  }
  c.define_result(in, Values(result.data(), 2 * x.size()));
}

// A field may be as wide as its operand, which the hardware's counts cannot say.
Value is_whole(ir::Builder& b, Value count, ir::Type type) { return b.alu(Op::uge, count, b.u32(bit_size(type))); }

Value extract_field(ir::Builder& b, Value x, Value offset, Value count, bool is_signed) {
  const ir::Type type = b.type(x);
  if (type == ir::Type::b64) {
    const Value unused = b.isub(b.u32(64), count);
    const Value field = b.alu(is_signed ? Op::ashr : Op::lshr, b.shl(x, b.isub(unused, offset)), unused);
    return b.select(b.ieq(count, 0), b.u64(0), field);
  }
  const Value wide = b.convert(Op::zext, b32, x);
  const Value field = b.alu(is_signed ? Op::sbfe : Op::ubfe, wide, offset, count);
  return b.convert(Op::trunc, type, b.select(is_whole(b, count, b32), wide, field));
}

void bit_field_extract(Context& c, Instruction in) {
  const Type& type = c.integer_result(in);
  const Value* x = c.value(in[3], type);
  const Value offset = c.integer(in[4]);
  const Value count = c.integer(in[5]);
  const bool is_signed = in.opcode() == OpBitFieldSExtract;
  c.define_each(in, type, [&](uint32_t i) { return extract_field(c.b, x[i], offset, count, is_signed); });
}

void bit_field_insert(Context& c, Instruction in) {
  ir::Builder& b = c.b;
  const Type& type = c.integer_result(in);
  const Value* base = c.value(in[3], type);
  const Value* field = c.value(in[4], type);
  const Value offset = c.integer(in[5]);
  const Value count = c.integer(in[6]);
  const Value one = b.constant(type.scalar, 1);
  const Value mask = b.shl(b.isub(b.shl(one, count), one), offset);
  const Value whole = is_whole(b, count, type.scalar);
  c.define_each(in, type, [&](uint32_t i) {
    const Value moved = b.shl(field[i], offset);
    const Value merged = type.scalar == b32 ? b.alu(Op::bit_select, mask, moved, base[i])
                                            : b.bit_xor(base[i], b.bit_and(mask, b.bit_xor(moved, base[i])));
    return b.select(whole, field[i], merged);
  });
}

void bit_count(Context& c, Instruction in) {
  const Type& type = c.integer_result(in);
  const Operand x = c.numbers(in[3], type.scalar_count);
  c.define_each(in, type, [&](uint32_t i) { return resize(c.b, c.b.alu(Op::bit_count, x[i]), type.scalar, Op::zext); });
}

}  // namespace

bool translate_integer(Context& c, Instruction in) {
  switch (in.opcode()) {
    case OpIAdd: arithmetic(c, in, Op::iadd); break;
    case OpISub: arithmetic(c, in, Op::isub); break;
    case OpIMul: arithmetic(c, in, Op::imul); break;
    case OpUDiv: arithmetic(c, in, Op::udiv); break;
    case OpSDiv: arithmetic(c, in, Op::sdiv); break;
    case OpUMod: arithmetic(c, in, Op::urem); break;
    case OpSRem: arithmetic(c, in, Op::srem); break;
    case OpSMod: arithmetic(c, in, Op::smod); break;
    case OpBitwiseAnd: arithmetic(c, in, Op::bit_and); break;
    case OpBitwiseOr: arithmetic(c, in, Op::bit_or); break;
    case OpBitwiseXor: arithmetic(c, in, Op::bit_xor); break;
    case OpSNegate: negate(c, in); break;
    case OpNot: unary(c, in, c.integer_result(in), Op::bit_not); break;
    case OpBitReverse: unary(c, in, c.integer_result(in), Op::bit_reverse); break;
    case OpBitCount: bit_count(c, in); break;
    case OpShiftLeftLogical: shift(c, in, Op::shl); break;
    case OpShiftRightLogical: shift(c, in, Op::lshr); break;
    case OpShiftRightArithmetic: shift(c, in, Op::ashr); break;
    case OpBitFieldInsert: bit_field_insert(c, in); break;
    case OpBitFieldSExtract:
    case OpBitFieldUExtract: bit_field_extract(c, in); break;
    case OpIAddCarry:
    case OpISubBorrow:
    case OpUMulExtended:
    case OpSMulExtended: extended(c, in); break;
    case OpIEqual: compare(c, in, Op::ieq); break;
    case OpINotEqual: compare(c, in, Op::ine); break;
    case OpULessThan: compare(c, in, Op::ult); break;
    case OpSLessThan: compare(c, in, Op::ilt); break;
    case OpUGreaterThanEqual: compare(c, in, Op::uge); break;
    case OpSGreaterThanEqual: compare(c, in, Op::ige); break;
    case OpUGreaterThan: compare(c, in, Op::ult, Order::swapped); break;
    case OpSGreaterThan: compare(c, in, Op::ilt, Order::swapped); break;
    case OpULessThanEqual: compare(c, in, Op::uge, Order::swapped); break;
    case OpSLessThanEqual: compare(c, in, Op::ige, Order::swapped); break;
    case OpLogicalAnd: logical(c, in, Op::bit_and); break;
    case OpLogicalOr: logical(c, in, Op::bit_or); break;
    case OpLogicalNotEqual: logical(c, in, Op::bit_xor); break;
    case OpLogicalEqual: logical_equal(c, in); break;
    case OpLogicalNot: unary(c, in, c.boolean_result(in), Op::bit_not); break;
    case OpAny: any_or_all(c, in, Op::bit_or); break;
    case OpAll: any_or_all(c, in, Op::bit_and); break;
    default: return false;
  }
  return true;
}

}  // namespace vkgraft::spirv
