#include <algorithm>
#include <bit>

#include "compiler/ir/validate.h"

namespace vkgraft::ir {
namespace {

using enum Type;

bool is_float(Type type) { return type >= b16 && type <= b16x2; }
bool is_integer(Type type) { return type >= b8 && type <= b16x2; }
bool is_dword(Type type) { return type == b32 || type == b16x2; }
bool is_offset(Type type) { return type == none || type == b32; }

// An instruction's type, and those of its first operands; none where there is no operand.
struct Signature {
  Type result;
  Type x, y, z, w;

  bool is(Type r, Type a = none, Type b = none, Type c = none) const {
    return result == r && x == a && y == b && z == c;
  }
  bool is_uniform(unsigned operands) const { return is(x, x, operands > 1 ? x : none, operands > 2 ? x : none); }
};

bool moves_fit(const Function& function, const Instruction& instruction, Signature s) {
  switch (instruction.op) {
    case Op::tuple: {
      const auto parts = function.operands(instruction);
      return is_tuple(s.result) && parts.size() == dword_count(s.result) &&
             std::all_of(parts.begin(), parts.end(), [&](Value part) { return is_dword(function[part].type); });
    }
    case Op::extract: return is_tuple(s.x) && is_dword(s.result) && instruction.as<Index>().index < dword_count(s.x);
    case Op::pack64: return s.is(b64, b32, b32);
    case Op::low32:
    case Op::high32: return s.is(b32, b64);
    case Op::pack16: return is_dword(s.result) && s.x == b16 && s.y == b16;
    case Op::half: return s.result == b16 && is_dword(s.x) && instruction.as<Index>().index < 2;
    case Op::bitcast: return is_dword(s.result) && is_dword(s.x);
    case Op::zext:
    case Op::sext: return s.x >= b8 && s.x < s.result && s.result <= b64;
    case Op::trunc: return s.result >= b8 && s.result < s.x && s.x <= b64;
    default: return s.result != none && s.is(s.y, b1, s.y, s.y);
  }
}

bool integers_fit(Op op, Signature s) {
  switch (op) {
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::bit_not: return (s.x == b1 || is_integer(s.x)) && s.is_uniform(info(op).operand_count);
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return is_integer(s.x) && s.is(s.x, s.x, s.x == b16x2 ? b16x2 : b32);
    case Op::umul24:
    case Op::imul24: return s.is(b32, b32, b32);
    case Op::ubfe:
    case Op::sbfe:
    case Op::bit_select:
    case Op::udot4:
    case Op::sdot4: return s.is(b32, b32, b32, b32);
    case Op::udot2:
    case Op::sdot2: return s.result == b32 && is_dword(s.x) && is_dword(s.y) && s.z == b32;
    case Op::bit_count:
    case Op::find_lsb:
    case Op::find_umsb:
    case Op::find_smsb: return is_integer(s.x) && s.result == b32;
    default: return is_integer(s.x) && (op >= Op::ieq ? s.is(b1, s.x, s.x) : s.is_uniform(info(op).operand_count));
  }
}

bool floats_fit(Op op, Signature s) {
  switch (op) {
    case Op::fldexp: return is_float(s.x) && s.is(s.x, s.x, b32);
    case Op::frexp_exp: return is_float(s.x) && s.result == b32;
    case Op::feq:
    case Op::flt:
    case Op::fge:
    case Op::flg:
    case Op::fordered: return is_float(s.x) && s.is(b1, s.x, s.x);
    case Op::f2f: return is_float(s.x) && is_float(s.result) && s.x != s.result;
    case Op::pack_half_rtz: return is_dword(s.result) && s.x == b32 && s.y == b32;
    case Op::f2i:
    case Op::f2u: return is_float(s.x) && is_integer(s.result);
    case Op::i2f:
    case Op::u2f: return is_integer(s.x) && is_float(s.result);
    default: return is_float(s.x) && s.is_uniform(info(op).operand_count);
  }
}

bool access_fits(const Instruction& instruction, Signature s) {
  const auto access = instruction.as<MemoryAccess>();
  const Type base = access.space == Space::buffer ? dwords4 : access.space == Space::global ? b64 : none;
  if (s.x != base || !is_offset(s.y) || !std::has_single_bit(access.alignment)) return false;
  if (instruction.op == Op::load) return s.result >= b8;
  if (instruction.op == Op::store) return s.result == none && s.z >= b8;
  return (s.z == b32 || s.z == b64) && (s.result == s.z || s.result == none) &&
         s.w == (access.atomic == AtomicOp::compare_exchange ? s.z : none);
}

bool local_fits(const Function& function, const Instruction& instruction, Signature s) {
  const auto access = instruction.as<LocalAccess>();
  return access.local < function.locals.size() && access.slot < function.locals[access.local].slot_count &&
         is_offset(s.x) && (instruction.op == Op::load_local ? s.result : s.y) != none;
}

bool others_fit(const Function& function, const Instruction& instruction, Signature s) {
  switch (instruction.op) {
    case Op::constant:
      return s.result == b64 ||
             (s.result != none && !is_tuple(s.result) && instruction.payload >> bit_size(s.result) == 0);
    case Op::if_begin:
    case Op::demote:
    case Op::terminate: return s.is(none, b1);
    case Op::lane_index: return s.is(b32);
    case Op::mask_count: return s.is(b32, b64);
    case Op::first_lanes: return s.is(b1, b32);
    case Op::inverse_ballot: return s.is(b1, b64);
    case Op::ballot: return s.is(b64, b1);
    case Op::elect:
    case Op::is_helper: return s.is(b1);
    case Op::read_first:
    case Op::assume_uniform:
    case Op::quad_swizzle:
    case Op::reduce:
    case Op::derivative: return s.x != none && s.is_uniform(1);
    case Op::read_lane:
    case Op::shuffle: return s.x != none && s.is(s.x, s.x, b32);
    case Op::load:
    case Op::store:
    case Op::atomic: return access_fits(instruction, s);
    case Op::load_local:
    case Op::store_local: return local_fits(function, instruction, s);
    case Op::load_input: return (s.result == b16 || s.result == b32) && is_offset(s.x) && is_offset(s.y);
    case Op::store_output: return s.x == b16 || s.x == b32;
    case Op::descriptor: return (s.result == dwords4 || s.result == dwords8) && is_offset(s.x);
    case Op::buffer_size: return s.is(b32, dwords4);
    case Op::image_read:
    case Op::image_write:
      return instruction.operand_count == static_cast<unsigned>(ImageOperand::count) && is_tuple(s.x);
    default: return true;
  }
}

}  // namespace

const char* find_type_fault(const Function& function, const Instruction& instruction) {
  const auto type = [&](unsigned position) {
    return position < instruction.operand_count ? function[function.operands(instruction)[position]].type : none;
  };
  const Signature s{instruction.type, type(0), type(1), type(2), type(3)};
  const Op op = instruction.op;
  const bool fits = op >= Op::tuple && op <= Op::select ? moves_fit(function, instruction, s)
                    : op >= Op::iadd && op <= Op::uge   ? integers_fit(op, s)
                    : op >= Op::fadd && op <= Op::u2f   ? floats_fit(op, s)
                                                        : others_fit(function, instruction, s);
  return fits ? nullptr : "its types or its payload do not fit";
}

}  // namespace vkgraft::ir
