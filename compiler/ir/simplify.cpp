#include "compiler/ir/simplify.h"

#include <algorithm>

namespace vkgraft::ir {
namespace {

// A tuple of all the parts of another, in order, is that one.
Value simplify_tuple(Builder& b, Type type, Values parts) {
  if (std::all_of(parts.begin(), parts.end(), [&](Value part) { return b.op(part) == Op::undef; }))
    return b.undef(type);
  if (b.op(parts[0]) != Op::extract) return Value::none;
  const Value whole = b.operand(parts[0], 0);
  if (b.type(whole) != type) return Value::none;
  for (unsigned i = 0; i < parts.size(); ++i) {
    const Value part = parts[i];
    if (b.op(part) != Op::extract || b.operand(part, 0) != whole || b.function()[part].payload != i) return Value::none;
  }
  return whole;
}

Value simplify_extract(Builder& b, Type type, Value tuple, uint64_t dword) {
  if (b.op(tuple) == Op::undef) return b.undef(type);
  if (b.op(tuple) != Op::tuple || dword >= b.function()[tuple].operand_count) return Value::none;
  return b.convert(Op::bitcast, type, b.operand(tuple, dword));
}

Value simplify_select(const Builder& b, Value condition, Value if_true, Value if_false) {
  if (const std::optional<bool> holds = b.truth(condition)) return *holds ? if_true : if_false;
  if (if_true == if_false || b.op(if_false) == Op::undef) return if_true;
  return b.op(if_true) == Op::undef ? if_false : Value::none;
}

bool same_in_all_lanes(const Builder& b, Value value) {
  const Op op = b.op(value);
  return op == Op::constant || op == Op::undef;
}

}  // namespace

Value simplify_arithmetic(Builder& b, const Expression& e) {
  const auto [first, second, third] = e.operands;
  switch (e.op) {
    case Op::select: return simplify_select(b, first, second, third);
    case Op::low32:
    case Op::high32: return b.op(first) == Op::pack64 ? b.operand(first, e.op == Op::high32) : Value::none;
    case Op::half:
      if (b.op(first) == Op::bitcast) return b.half(b.operand(first, 0), e.payload);
      return b.op(first) == Op::pack16 ? b.operand(first, e.payload) : Value::none;
    case Op::pack16:
      if (b.op(first) != Op::half || b.op(second) != Op::half || b.operand(first, 0) != b.operand(second, 0))
        return Value::none;
      return b.function()[first].payload < b.function()[second].payload
                 ? b.convert(Op::bitcast, e.type, b.operand(first, 0))
                 : Value::none;
    case Op::bitcast:
      if (b.type(first) == e.type) return first;
      if (b.op(first) == Op::pack16) return b.emit(Op::pack16, e.type, {b.operand(first, 0), b.operand(first, 1)});
      return b.op(first) == Op::bitcast ? b.operand(first, 0) : Value::none;
    case Op::zext:
    case Op::sext:
    case Op::trunc:
    case Op::f2f: return b.type(first) == e.type ? first : Value::none;
    case Op::fmul:
    case Op::ffma:
      return b.op(first) == Op::select || b.op(second) == Op::select ? as_legacy_product(b, e) : Value::none;
    case Op::udiv:
    case Op::urem:
    case Op::sdiv:
    case Op::srem:
    case Op::smod:
      if (!b.is_constant(second) || !b.switches()[Switch::divide_by_constant]) return Value::none;
      return divide_by_constant(b, e.op, first, b.function()[second].payload);
    default: return Value::none;
  }
}

Value simplify(Builder& b, Op op, Type type, Values operands, uint64_t payload) {
  switch (op) {
    case Op::tuple: return simplify_tuple(b, type, operands);
    case Op::extract: return simplify_extract(b, type, operands[0], payload);
    case Op::array_index: return b.is_constant(operands[0]) ? operands[0] : Value::none;
    case Op::ballot: return b.is_constant(operands[0], 0) ? b.constant(type, 0) : Value::none;
    case Op::read_first:
    case Op::assume_uniform:
    case Op::read_lane:
    case Op::shuffle:
    case Op::quad_swizzle: return same_in_all_lanes(b, operands[0]) ? operands[0] : Value::none;
    case Op::builtin: {
      const auto access = Instruction{.payload = payload}.as<BuiltinAccess>();
      const auto& size = b.function().facts.workgroup_size;
      const bool is_zero = access.builtin == Builtin::local_id && size[access.component % size.size()] == 1;
      return is_zero ? b.u32(0) : Value::none;
    }
    default: return Value::none;
  }
}

bool has_no_effect(const Builder& b, Op write, Values operands) {
  return (write == Op::demote || write == Op::terminate) && b.is_constant(operands[0], 0);
}

}  // namespace vkgraft::ir
