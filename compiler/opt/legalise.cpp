#include "compiler/opt/legalise.h"

#include <algorithm>

#include "compiler/ir/rebuilder.h"
#include "compiler/opt/legalise_expansions.h"

namespace vkgraft::opt {
namespace {

using namespace ir;
using enum Type;

enum class Need : uint8_t { nothing, bytes, narrow, wide, division, float_division, conversion, lanes, alignment };

Type first_operand_type(const Function& function, const Instruction& instruction) {
  return function[function.operands(instruction)[0]].type;
}

Type memory_type(const Function& function, const Instruction& access) {
  return access.op == Op::load ? access.type : function[function.operands(access)[2]].type;
}

Need conversion_need(Op op, Type from, Type to) {
  bool legal = false;
  switch (op) {
    case Op::f2f: legal = from == b32 || to == b32; break;
    case Op::f2i:
    case Op::f2u: legal = from == b16 ? to == b16 : to == b32; break;
    case Op::i2f:
    case Op::u2f: legal = to == b16 ? from == b16 : from == b32; break;
    default: legal = from != b64 && to != b64; break;
  }
  return legal ? Need::nothing : Need::conversion;
}

Need reduction_need(Op op, Type type) {
  const bool of_floats = op == Op::fadd || op == Op::fmul || op == Op::fmin || op == Op::fmax;
  const bool legal = of_floats || type == b32 || (type == b64 && op != Op::imul && !is_min_or_max(op));
  return legal ? Need::nothing : Need::lanes;
}

Need width_need(Type type, bool has_16, bool has_64) {
  if (type == b8 || (type == b16 && !has_16)) return Need::narrow;
  return type == b64 && !has_64 ? Need::wide : Need::nothing;
}

Need need_of(const Function& function, const Instruction& instruction) {
  const Type type = instruction.type;
  switch (instruction.op) {
    case Op::iadd:
    case Op::isub:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::bit_not:
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return width_need(type, true, true);
    case Op::imul:
    case Op::imin:
    case Op::imax:
    case Op::umin:
    case Op::umax:
    case Op::uadd_sat:
    case Op::usub_sat:
    case Op::iadd_sat: return width_need(type, true, false);
    case Op::iabs:
    case Op::umul_high:
    case Op::imul_high:
    case Op::bit_reverse: return width_need(type, false, false);
    case Op::ieq:
    case Op::ine:
    case Op::ilt:
    case Op::ige:
    case Op::ult:
    case Op::uge: return width_need(first_operand_type(function, instruction), true, true);
    case Op::bit_count:
    case Op::find_lsb: return width_need(first_operand_type(function, instruction), false, true);
    case Op::find_umsb:
    case Op::find_smsb: return width_need(first_operand_type(function, instruction), false, false);
    case Op::udiv:
    case Op::urem:
    case Op::sdiv:
    case Op::srem:
    case Op::smod: return type < b32 ? Need::narrow : Need::division;
    case Op::fdiv: return Need::float_division;
    case Op::frcp:
    case Op::frsq:
    case Op::fsqrt: return type == b64 ? Need::float_division : Need::nothing;
    case Op::zext:
    case Op::sext:
    case Op::trunc:
    case Op::f2f:
    case Op::f2i:
    case Op::f2u:
    case Op::i2f:
    case Op::u2f: return conversion_need(instruction.op, first_operand_type(function, instruction), type);
    case Op::assume_uniform: return type == b1 ? Need::lanes : type == b8 ? Need::bytes : Need::nothing;
    case Op::read_first:
    case Op::read_lane:
    case Op::shuffle:
    case Op::quad_swizzle: return type == b1 || type == b64 ? Need::lanes : type == b8 ? Need::bytes : Need::nothing;
    case Op::reduce: return reduction_need(instruction.as<Reduction>().op, type);
    case Op::load:
    case Op::store: {
      const unsigned bytes = std::min(bit_size(memory_type(function, instruction)) / 8, 4U);
      return instruction.as<MemoryAccess>().alignment < bytes ? Need::alignment : Need::nothing;
    }
    default: return type == b8 ? Need::bytes : Need::nothing;
  }
}

bool reads_sign(Op op) {
  switch (op) {
    case Op::ashr:
    case Op::imin:
    case Op::imax:
    case Op::iadd_sat:
    case Op::iabs:
    case Op::imul_high:
    case Op::ilt:
    case Op::ige:
    case Op::find_smsb:
    case Op::sdiv:
    case Op::srem:
    case Op::smod:
    case Op::sext:
    case Op::i2f: return true;
    default: return false;
  }
}

// The low bits of these results depend only on the low bits of the operands.
bool ignores_high_bits(Op op) {
  return op == Op::iadd || op == Op::isub || op == Op::imul || op == Op::shl || op == Op::bit_and || op == Op::bit_or ||
         op == Op::bit_xor || op == Op::bit_not;
}

// Every b8 becomes a b32 whose higher bits may be anything.
class Legaliser : public Rebuilder {
 public:
  Legaliser(const Function& function, Switches switches);

 private:
  Value rewrite(Value old, const Instruction& instruction, Values operands) override;
  Value with_wide_bytes(const Instruction& instruction, Values operands);
  Value extended(Value x, Type original, Op user);
  Value narrow(const Instruction& instruction, Values operands);
  Value conversion(const Instruction& instruction, Value x);
  Value load_unaligned(const Instruction& instruction, Values operands);
  Value store_unaligned(const Instruction& instruction, Values operands);
};

Legaliser::Legaliser(const Function& function, Switches switches) : Rebuilder(function, switches) {
  for (Value value{1}; index(value) < source.size(); value = after(value)) {
    const Instruction& instruction = source[value];
    if (instruction.type != b8) continue;
    if (instruction.op == Op::constant) set_mapped(value, b.u32(instruction.payload));
    if (instruction.op == Op::undef) set_mapped(value, b.undef(b32));
  }
}

Value Legaliser::rewrite(Value old, const Instruction& instruction, Values operands) {
  const Op op = instruction.op;
  switch (need_of(source, instruction)) {
    case Need::narrow: return narrow(instruction, operands);
    case Need::wide: return expand_64_bit(b, op, operands);
    case Need::division: return expand_division(b, op, operands[0], operands[1], bit_size(instruction.type));
    case Need::conversion: return conversion(instruction, operands[0]);
    case Need::float_division:
      if (instruction.type == b64) return expand_double(b, op, operands);
      return b.fmul(operands[0], b.alu(Op::frcp, operands[1]));
    case Need::lanes:
      if (op != Op::reduce) return expand_lane_move(b, op, operands, instruction.payload);
      return expand_reduction(b, instruction.as<Reduction>(), instruction.type, operands[0]);
    case Need::alignment:
      return op == Op::load ? load_unaligned(instruction, operands) : store_unaligned(instruction, operands);
    default: break;
  }
  if (op == Op::zext || op == Op::sext || op == Op::trunc) return conversion(instruction, operands[0]);
  const bool has_bytes = instruction.type == b8 || (op == Op::store && source[source.operand(old, 2)].type == b8);
  return has_bytes ? with_wide_bytes(instruction, operands) : copy(instruction, operands);
}

Value Legaliser::with_wide_bytes(const Instruction& instruction, Values operands) {
  if (instruction.op == Op::store) {
    return copy(instruction, std::array{operands[0], operands[1], b.convert(Op::trunc, b8, operands[2])});
  }
  if (info(instruction.op).effect == Effect::read) return b.convert(Op::zext, b32, copy(instruction, operands));
  return b.emit(instruction.op, b32, operands, instruction.payload);
}

Value Legaliser::extended(Value x, Type original, Op user) {
  if (original == b16) return b.convert(reads_sign(user) ? Op::sext : Op::zext, b32, x);
  if (original != b8 || ignores_high_bits(user) || user == Op::trunc) return x;
  // A load extends its byte by itself.
  if (b.op(x) == Op::zext && b.type(b.operand(x, 0)) == b8) {
    return reads_sign(user) ? b.convert(Op::sext, b32, b.operand(x, 0)) : x;
  }
  return reads_sign(user) ? b.sbfe(x, 0, 8) : b.bit_and(x, UINT8_MAX);
}

Value Legaliser::narrow(const Instruction& instruction, Values operands) {
  std::array<Value, 2> wide = {};
  for (size_t i = 0; i < operands.size(); ++i) {
    wide[i] = extended(operands[i], source[source.operands(instruction)[i]].type, instruction.op);
  }
  const unsigned bits = bit_size(first_operand_type(source, instruction));
  const Value result = expand_narrow(b, instruction.op, bits, Values(wide.data(), operands.size()));
  return instruction.type == b16 ? b.convert(Op::trunc, b16, result) : result;
}

Value Legaliser::conversion(const Instruction& instruction, Value x) {
  const Op op = instruction.op;
  const Type to = instruction.type == b8 ? b32 : instruction.type;
  if (first_operand_type(source, instruction) == b8) x = extended(x, b8, op);
  switch (op) {
    case Op::f2f: return resize_float(b, to, x);
    case Op::f2i:
    case Op::f2u: return float_to_integer(b, op, to, x);
    case Op::i2f:
    case Op::u2f: return integer_to_float(b, op, to, x);
    default: return resize_integer(b, op == Op::sext ? Op::sext : Op::zext, to, x);
  }
}

Value Legaliser::load_unaligned(const Instruction& instruction, Values operands) {
  MemoryAccess access = instruction.as<MemoryAccess>();
  const unsigned step = access.alignment == 2 ? 2 : 1;
  std::array<Value, dword_count(dwords16)> dwords = {};
  dwords.fill(b.u32(0));
  for (unsigned byte = 0; byte < bit_size(instruction.type) / 8; byte += step, access.offset += step) {
    const Value part = b.convert(Op::zext, b32, b.emit(Op::load, step == 2 ? b16 : b8, operands, access));
    dwords[byte / 4] = b.bit_or(dwords[byte / 4], b.shl(part, byte % 4 * 8));
  }
  if (instruction.type == b64) return b.pack64(dwords[0], dwords[1]);
  if (is_tuple(instruction.type)) return b.tuple(Values(dwords.data(), dword_count(instruction.type)));
  return b.convert(instruction.type == b16 ? Op::trunc : Op::bitcast, instruction.type, dwords[0]);
}

Value Legaliser::store_unaligned(const Instruction& instruction, Values operands) {
  MemoryAccess access = instruction.as<MemoryAccess>();
  const unsigned step = access.alignment == 2 ? 2 : 1;
  const Type type = b.type(operands[2]);
  const Value whole = type == b16     ? b.convert(Op::zext, b32, operands[2])
                      : type == b16x2 ? b.convert(Op::bitcast, b32, operands[2])
                                      : operands[2];
  for (unsigned byte = 0; byte < bit_size(type) / 8; byte += step, access.offset += step) {
    const Value part = b.convert(Op::trunc, step == 2 ? b16 : b8, b.lshr(b.extract(whole, byte / 4), byte % 4 * 8));
    b.emit(Op::store, none, {operands[0], operands[1], part}, access);
  }
  return Value::none;
}

}  // namespace

void legalise(Function& function, Switches switches) {
  const auto is_legal = [&](const Instruction& instruction) { return need_of(function, instruction) == Need::nothing; };
  if (std::all_of(function.instructions.begin(), function.instructions.end(), is_legal)) return;
  function = Legaliser(function, switches).run();
}

}  // namespace vkgraft::opt
